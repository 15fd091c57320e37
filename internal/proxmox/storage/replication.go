package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// replications manages replication jobs. A delete only marks a job; the guest's node removes the job and
// the replica on its next run.
type replications struct {
	generic.Store
	client *engine.Client
}

func (s replications) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	job, err := s.Store.Read(ctx, req)
	if job.Has("remove_job") {
		return nil, fmt.Errorf("%w: the job is being removed", generic.ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	job["actual_target"] = job.String("target")
	// The cluster swaps source and target when the guest moves to the target, and it is still the same job.
	if declared := req.Values.String("target"); declared != "" && declared == job.String("source") {
		job["target"] = declared
	}
	warnOfSkippedDisks(ctx, s.client, req.Values.String("id"), req.Diagnostics)
	return job, nil
}

func planReplication(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if plan.Prior == nil {
		if c != nil {
			warnOfSkippedDisks(ctx, c, plan.Planned.String("id"), plan.Diagnostics)
		}
		return
	}
	if target := plan.Planned.String("target"); target != "" && target == plan.Prior.String("actual_target") {
		plan.Replace = slices.DeleteFunc(plan.Replace, func(name string) bool { return name == "target" })
	}
}

func replicationDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("the replica on node %q", values.String("actual_target"))
	return effect.List{{Kind: effect.DeleteData, ID: values.String("id"), Name: name}}
}

// warnOfSkippedDisks names the guest's standalone disks, since a job copies only the guest's own volumes.
// It is only advice, so a guest that cannot be read gets none.
func warnOfSkippedDisks(ctx context.Context, c *engine.Client, job string, diags *diag.Diagnostics) {
	number, _, _ := strings.Cut(job, "-")
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return
	}
	guest, found, _ := c.Locate(ctx, id)
	if !found {
		return
	}
	uses, _ := c.GuestVolumes(ctx, guest)
	var volumes []string
	for _, use := range uses {
		if !use.Unused() && !strings.Contains(use.Drive, "replicate=0") {
			volumes = append(volumes, use.Volume)
		}
	}
	if skipped, _ := disk.Carried(ctx, c, guest.Node, volumes); len(skipped) > 0 {
		diags.AddWarning(fmt.Sprintf("Replication job %q skips %s", job, strings.Join(skipped, " and ")), fmt.Sprintf(
			"A job copies only the guest's own volumes, and never a proxmox_disk, "+
				"so guest %d cannot start on the target after a failover. Put the disk on shared storage. "+
				"To accept this, set replicate = false in its disk block.",
			id,
		))
	}
}

func (s replications) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if err := s.awaitRemoval(ctx, req); err != nil {
		return nil, err
	}
	return s.Store.Create(ctx, req)
}

func (s replications) Delete(ctx context.Context, req *generic.Request) error {
	if err := s.Store.Delete(ctx, req); err != nil {
		return err
	}
	return s.awaitRemoval(ctx, req)
}

// awaitRemoval returns once no marked job has the request's id.
func (s replications) awaitRemoval(ctx context.Context, req *generic.Request) error {
	what := fmt.Sprintf("replication job %q to be removed", req.Values.String("id"))
	return wait.Until(ctx, what, func(ctx context.Context) (bool, error) {
		job, err := s.Store.Read(ctx, req)
		if errors.Is(err, generic.ErrNotFound) {
			return true, nil
		}
		return !job.Has("remove_job"), err
	})
}

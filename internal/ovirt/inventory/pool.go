package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	poolSize  = "size"
	useLatest = "use_latest_template_version"
)

// poolStore treats a pool's size as a minimum. A pool that someone grew by hand cannot shrink again,
// and a plan that failed for that reason would also block a destroy.
type poolStore struct {
	generic.Store
	client *engine.Client
}

func (s poolStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	pool, err := s.Store.Read(ctx, req)
	if err != nil || !req.Type.Effects {
		return pool, err
	}
	if req.Values.Known(poolSize) {
		pool.Set(poolSize, min(pool.Int(poolSize), req.Values.Int(poolSize)))
	}
	// A pool that uses the latest template version reports that version, not the configured one.
	configured := req.Values.String("template_id")
	unchanged := req.Prior == nil || req.Prior.String("template_id") == configured
	if pool.Bool(useLatest) && req.Values.Bool(useLatest) && configured != "" && unchanged {
		pool.Set("template.id", configured)
	}
	return pool, s.addVMs(ctx, pool)
}

// addVMs adds the pool's VMs, with their disks, to its document.
func (s poolStore) addVMs(ctx context.Context, pool wire.Object) error {
	// Of the characters that a pool's name may have, only "?" is unsafe in a search.
	search := "pool=" + strings.ReplaceAll(pool.String("name"), "?", "*")
	list := api.ListVms(api.ListVmsParams{Search: &search, Follow: new("disk_attachments.disk")})
	vms, err := s.client.List(ctx, list.Call)
	inOtherPool := func(vm wire.Object) bool { return vm.String("vm_pool.id") != pool.String("id") }
	pool.Set(containedVMs, slices.DeleteFunc(vms, inOtherPool))
	return err
}

func (s poolStore) Update(ctx context.Context, req *generic.Request) error {
	pool, err := s.Store.Read(ctx, req)
	if err != nil {
		return err
	}
	if req.Body.Int(poolSize) <= pool.Int(poolSize) {
		req.Take(poolSize)
	}
	togglesLatest := req.Body.Has(useLatest) && req.Body.Bool(useLatest) != pool.Bool(useLatest)
	if req.Body.Has("template") || togglesLatest {
		if err := checkEffects(ctx, poolRemovalEffects(req.Values, req.Current)); err != nil {
			return err
		}
	}
	if req.Empty() {
		return nil
	}
	return s.Store.Update(ctx, req)
}

func (s poolStore) Delete(ctx context.Context, req *generic.Request) error {
	pool, err := s.Read(ctx, req)
	if err != nil {
		return err
	}
	if err := checkEffects(ctx, poolRemovalEffects(req.Values, pool)); err != nil {
		return err
	}
	return s.Store.Delete(ctx, req)
}

func poolRemovalEffects(_ tfvalue.Object, pool wire.Object) effect.List {
	var effects effect.List
	for _, vm := range rest.DecodeAll[*api.Vm](pool.Objects(containedVMs)) {
		effects = append(effects, vmDeletion(vm))
		for _, attachment := range vm.GetDiskAttachments().GetDiskAttachment() {
			kind := effect.DeleteData
			if attachment.GetDisk().GetShareable() {
				kind = effect.Detach
			}
			effects = append(effects, diskEffect(kind, attachment.GetDisk()))
		}
	}
	return sortedEffects(effects)
}

func planPool(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if plan.Prior == nil || len(plan.Replace) > 0 {
		return
	}
	pool := fmt.Sprintf("VM pool %q", plan.Prior.String("name"))
	before, after := plan.Prior.Int(poolSize), plan.Planned.Int(poolSize)
	if plan.Planned.Known(poolSize) && after < before {
		plan.Diagnostics.AddAttributeError(path.Root(poolSize), pool+" cannot shrink", fmt.Sprintf(
			"Its size is %d and the configuration asks for %d. "+
				"Set size back, or first detach VMs from the pool on the engine.", before, after))
	}
	templateMayChange, templateChanges := attributeChange(plan, "template_id")
	latestMayChange, latestChanges := attributeChange(plan, useLatest)
	if templateMayChange || latestMayChange {
		certain := templateChanges || latestChanges
		addEffects(plan, certain, effect.OnDestroy(plan.Prior)...)
		warnOfPlan(plan, certain, "rebuilds the VMs of "+pool, "may rebuild the VMs of "+pool,
			"To change a VM's template version, the engine deletes the VM with its disks and makes it again. "+
				"It does that to a running VM when the VM next stops.")
	}
}

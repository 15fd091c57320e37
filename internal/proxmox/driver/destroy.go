package driver

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// otherOrigin names the attributes that ask for another guest. The engine cannot
// report a clone's source, so one that state lacks is only recorded.
func (p *Plan) otherOrigin() []string {
	var names []string
	if !tfvalue.Equal(p.Values["vm_id"], p.Prior["vm_id"]) {
		names = append(names, "vm_id")
	}
	differs := func(name string) bool { return !tfvalue.Equal(p.Values.Get(name), p.Prior.Get(name)) }
	switch {
	case !IsClone(p.Values):
	case !IsClone(p.Prior):
		if p.Record.Origin == Made && p.Record.Confirmed {
			names = append(names, "clone")
		}
	case differs("clone.vm_id") || differs("clone.full"):
		names = append(names, "clone")
	}
	return names
}

func (r *Resource) planReplacement(p *Plan, diags *diag.Diagnostics) path.Paths {
	name, causes := r.name(p.Prior), list(p.Replaces)
	var all, precious []string
	for _, volume := range r.Overlay.Volumes(p.Have, p.Prior, p.Record) {
		if all = append(all, volume.String()); volume.Precious {
			precious = append(precious, volume.String())
		}
	}
	if len(precious) > 0 {
		diags.AddError(fmt.Sprintf("Replacing %s would delete its data: %s", name, list(precious)), fmt.Sprintf(
			"A change of %s needs another guest, and Proxmox VE frees these volumes with the old one. To keep the guest, add %[1]s to "+
				"ignore_changes in its lifecycle block. To keep the data, move it to a standalone disk (proxmox_disk). "+
				"To give the data up, run `tofu taint` on the guest, or first apply delete_on_remove = true.", causes))
	}
	diags.AddWarning(fmt.Sprintf("%s will be replaced to change %s, and its disks go with it", name, causes), freed(all, p.Have.ID))
	var paths path.Paths
	for _, attribute := range p.Replaces {
		paths = append(paths, path.Root(attribute))
	}
	return paths
}

func freed(volumes []string, id int64) string {
	text := fmt.Sprintf("Proxmox VE frees every volume named with id %d, detached ones too. Disks named with another id are kept.", id)
	if len(volumes) > 0 {
		text = "These are deleted: " + list(volumes) + ". " + text
	}
	return text
}

func (r *Resource) planDestroy(state tfvalue.Object, record *Record, diags *diag.Diagnostics) {
	if record.Seen == nil {
		return
	}
	var volumes []string
	for _, volume := range r.Overlay.Volumes(record.Seen, state, record) {
		volumes = append(volumes, volume.String())
	}
	if len(volumes) > 0 {
		diags.AddWarning(fmt.Sprintf("Destroying %s deletes its disks", r.name(state)), freed(volumes, record.Seen.ID))
	}
}

// Delete implements [resource.Resource].
func (r *Resource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	ctx = engine.WithWarnings(ctx, &resp.Diagnostics)
	state := tfvalue.AsObject(req.State.Raw)
	record := r.Overlay.Layout().loadRecord(ctx, req.Private, state)
	m := r.machine(state, record)
	have, err := m.destroy(ctx, record)
	if err == nil || errors.Is(err, errGone) {
		err = r.Overlay.Destroyed(ctx, m, have)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot destroy "+m.Name, err.Error())
	}
}

// unlessOff reads a boolean that counts as true where it is not set.
func unlessOff(values tfvalue.Object, name string) bool {
	return values.Null(name) || values.Bool(name)
}

// destroy gives the guest as it was before.
func (m *Machine) destroy(ctx context.Context, record *Record) (have *Guest, err error) {
	if err = m.Limits.Write.Bound(ctx, func(ctx context.Context) error { have, err = m.unlocked(ctx); return err }); err != nil {
		return nil, err
	}
	if m.isAnother(ctx, record, have) {
		return nil, m.someoneElses()
	}
	status, err := m.status(ctx)
	purge := unlessOff(m.Values, "purge_on_destroy")
	switch {
	case err != nil:
	case have.Is("protection"):
		err = errors.New("it is protected, and was left as it is. Apply protection = false first")
	case status.HA && !purge:
		err = errors.New("it is managed by HA, and was left as it is. Remove it from HA, or apply purge_on_destroy = true first")
	case m.power == Stopped || m.power == Hibernated:
	case m.Values.Bool("stop_on_destroy"):
		err = m.powerOff(ctx)
	default:
		err = m.shutDown(ctx, unlessOff(m.Values, "force_stop"))
	}
	if err != nil {
		return have, err
	}
	params := wire.Object{"purge": purge, "destroy-unreferenced-disks": unlessOff(m.Values, "delete_unreferenced_disks_on_destroy")}
	m.have = have
	return have, m.Ensure(ctx, m.Limits.Write, func(now *Guest) (*Request, error) {
		// After a lost answer, another guest may have taken the id already.
		if now != have && (&Record{Identity: m.layout.Identity(have)}).isAnother(now) {
			return nil, nil
		}
		return &Request{Method: http.MethodDelete, Path: m.At(""), Params: params}, nil
	})
}

package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wait"
)

var errProtected = errors.New("it has delete protection, which the provider never lifts by itself. Apply delete_protected = false first")

// spared reports whether a disk must be detached, or the engine would delete it with the VM.
func (d Disk) spared() bool { return d.Presence == attached && !d.Owned && !d.Shareable }

// fate says what destroying the VM does to its disks.
func fate(disks []Disk) string {
	text := "Deleted with it: " + cmp.Or(listDisks(disksWhere(disks, Disk.doomed)), "no disk") + "."
	if kept := disksWhere(disks, func(d Disk) bool { return d.Presence != deleted && !d.doomed() }); len(kept) > 0 {
		text += " Detached and kept: " + listDisks(kept) + "."
	}
	return text
}

// checkUnprotected fails the plan, before anything that depends on the VM is destroyed.
func checkUnprotected(prior tfvalue.Object, diags *diag.Diagnostics) {
	if prior.Bool("delete_protected") {
		diags.AddAttributeError(path.Root("delete_protected"), title(prior.String("name"))+" cannot be destroyed", "The VM stays, because "+errProtected.Error()+".")
	}
}

func planDestroy(prior tfvalue.Object, rec *record, diags *diag.Diagnostics) {
	checkUnprotected(prior, diags)
	if len(rec.Disks) > 0 && !diags.HasError() {
		diags.AddWarning("Destroying "+title(prior.String("name"))+" deletes its own disks", fate(rec.Disks))
	}
}

// Delete implements [resource.Resource].
func (r *vmResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	prior := tfvalue.AsObject(req.State.Raw)
	rec := loadRecord(ctx, req.Private, &resp.Diagnostics)
	if !rec.Seen && prior.Known("owned_disk_ids") {
		// Core withholds private state when it replaces a tainted resource.
		rec.Seen = true
		for _, id := range prior.Strings("owned_disk_ids") {
			rec.Disks = append(rec.Disks, Disk{ID: id, Key: id, Lineage: Lineage{Owned: true}})
		}
	}
	m := newMachine(r.Engine, prior, prior, rec)
	if !r.ready(&resp.Diagnostics) {
		return
	}
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, prior, "delete")
	defer cancel()
	unlock, err := r.Engine.Lock(ctx, m.id)
	if err == nil {
		defer unlock()
		err = m.destroy(ctx)
	}
	if err != nil && !errors.Is(err, errGone) {
		resp.Diagnostics.AddError("Cannot destroy "+title(prior.String("name")), err.Error())
	}
}

func (m *Machine) destroy(ctx context.Context) error {
	if err := m.lookSettled(ctx, true); err != nil {
		return err
	}
	if err := m.checkDestroyable(ctx); err != nil {
		return err
	}
	if m.have.alive() {
		if err := m.shutDown(ctx, m.prior.Null("force_stop") || m.prior.Bool("force_stop")); err != nil {
			return fmt.Errorf("could not shut it down: %w", err)
		}
	}
	for _, d := range m.have.Disks {
		var err error
		switch {
		case d.spared():
			err = m.client.DetachDisk(ctx, m.id, d.ID)
		case d.doomed() && d.Presence == detached:
			err = m.client.DeleteDisk(ctx, d.ID)
		}
		if err != nil {
			return fmt.Errorf("could not take care of disk %s: %w", d, err)
		}
	}
	if err := m.client.Delete(ctx, engine.Call{Op: "RemoveVm", Args: []string{m.id}}); err != nil {
		return err
	}
	for _, d := range disksWhere(m.have.Disks, func(d Disk) bool { return d.doomed() && d.Presence == attached }) {
		if err := m.awaitDeletion(ctx, d); err != nil {
			return fmt.Errorf("the VM is gone, but not its disk %s: %w", d, err)
		}
	}
	return nil
}

// checkDestroyable finds what would make the removal fail, before the guest is stopped for it.
func (m *Machine) checkDestroyable(ctx context.Context) error {
	spared := disksWhere(m.have.Disks, Disk.spared)
	switch {
	case m.have.Settings.Bool("delete_protected"):
		return errProtected
	case m.have.power() == powerUnknown:
		return m.unreachable(ctx)
	case len(spared) == 0:
		return nil
	}
	snapshots, err := m.client.List(ctx, engine.Call{Op: "ListVmSnapshots", Args: []string{m.id}})
	for _, snapshot := range snapshots {
		if kind := snapshot.String("snapshot_type"); kind != "regular" && kind != "preview" {
			continue
		}
		disks, err := m.client.List(ctx, engine.Call{Op: "ListVmSnapshotDisks", Args: []string{m.id, snapshot.String("id")}})
		if err != nil {
			return err
		}
		if held := disksWhere(spared, func(d Disk) bool { return slices.Contains(column(disks, "id"), d.ID) }); len(held) > 0 {
			return fmt.Errorf("the disk %s must outlive it, and cannot be detached while it is in the snapshot %q. Delete that snapshot first",
				listDisks(held), snapshot.String("description"))
		}
	}
	return err
}

// awaitDeletion lets a storage domain or a template be removed next. The VM
// vanishes at once, while its disks stay locked until they are wiped.
func (m *Machine) awaitDeletion(ctx context.Context, d Disk) error {
	return wait.Until(ctx, "it to be deleted", func(ctx context.Context) (bool, error) {
		disk, err := m.client.Disk(ctx, d.ID)
		switch {
		case err != nil:
			return true, engine.IgnoreNotFound(err)
		case disk.String("status") == "locked":
			return false, nil
		}
		return true, m.client.DeleteDisk(ctx, d.ID)
	})
}

package ovirt

import "github.com/virtform/virtform/internal/sim/server"

// recordEvent adds an event to the journal, if the object is a VM, a disk, or a VM's NIC or snapshot.
func (o *object) recordEvent(what server.EventKind) {
	event := server.Event{Kind: what, ID: o.id}
	onVM := o.parent.kind == vms
	switch {
	case o.engine.seeding:
		return
	case o.kind == vms:
		event.Object, event.Guest = "guest", o.id
	case o.kind == disks:
		event.Object, event.Guest = "disk", o.deletedFrom
		if vm := first(vmsOf(o)); vm != nil {
			event.Guest = vm.id
		}
	case o.kind == diskAttachments && onVM && what == server.Detached:
		event.Object, event.Guest = "disk", o.parent.id
	case o.kind == nics && onVM:
		event.Object, event.Guest = "nic", o.parent.id
	case o.kind == snapshots && onVM && o.is("snapshot_type", "regular"):
		event.Object, event.Guest = "snapshot", o.parent.id
	default:
		return
	}
	o.engine.server.Events.Record(event)
}

// recordRemoval records an object's removal, unless the removal of another object implies it.
func (o *object) recordRemoval() {
	switch {
	case o.kind == diskAttachments:
		if disk := o.linked("disk", disks); disk != nil && disk.deletedFrom == "" {
			o.recordEvent(server.Detached)
		}
	case o.parent.removed:
	case o.kind == nics:
		o.recordEvent(server.Detached)
	default:
		o.recordEvent(server.Deleted)
	}
}

// noteDeletion remembers which VM has a disk that is being deleted, since the VM may be removed first.
func noteDeletion(disk *object) {
	if vm := first(vmsOf(disk)); vm != nil {
		disk.deletedFrom = vm.id
	}
}

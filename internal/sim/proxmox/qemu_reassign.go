package proxmox

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
)

// reassignment is a validated request to move a disk to another VM.
type reassignment struct {
	*request
	source, target *guest
	drive          drive
	targetKey      string
}

func reassignDisk(r *request, source *guest) (any, error) {
	checked, err := r.checkReassignment(source)
	if err != nil {
		return nil, err
	}
	targetID := checked.target.id
	id := fmt.Sprintf("%d-%s>%d-%s", source.id, checked.drive.key, targetID, checked.targetKey)
	return r.forkTask("qmmove", id, func(t *task) error {
		return t.withGuestLock(qemu, source.id, lockTimeout, func() error {
			return t.withGuestLock(qemu, targetID, lockTimeout, func() error {
				checked, err := t.checkReassignment(source)
				if err != nil {
					return err
				}
				return checked.run()
			})
		})
	}), nil
}

func (r *request) checkReassignment(source *guest) (*reassignment, error) {
	key := r.params["disk"]
	a := &reassignment{
		request: r, source: source, target: r.guests[r.params.number("target-vmid")],
		drive: parseDrive(key, source.config[key]), targetKey: cmp.Or(r.params["target-disk"], key),
	}
	if err := a.checkGuests(); err != nil {
		return nil, err
	}
	return a, a.checkDrive()
}

func (a *reassignment) checkGuests() error {
	source, target := a.source, a.target
	switch err := a.require("/vms/"+a.params["target-vmid"], "VM.Config.Disk"); {
	case err != nil:
		return err
	case target == source:
		return badParam("target-vmid", "must be different than source VMID to reassign disk")
	case a.guests[source.id] != source:
		return failf("could not find VM %d", source.id)
	case target == nil || target.kind != qemu:
		return failf("could not find target VM %s", a.params["target-vmid"])
	case target.node != source.node:
		return failf("Both VMs need to be on the same node (%s != %s)", source.node.name, target.node.name)
	}
	if err := firstError(a.checkUnlocked(source), a.checkUnlocked(target)); err != nil {
		return err
	}
	if source.config.flag("template") || target.config.flag("template") {
		return failf("Can't move disks from or to template VMs")
	}
	return firstError(
		prefixError("VM "+source.vmid()+": ", checkDigest(a.params["digest"], source.digest())),
		prefixError("VM "+target.vmid()+": ", checkDigest(a.params["target-digest"], target.digest())),
	)
}

func (a *reassignment) checkDrive() error {
	d := a.drive
	fitsTarget := schema.Check(a.vmOptions(), values{a.targetKey: d.String()})[a.targetKey] == ""
	switch {
	case !a.source.config.has(d.key):
		return failf("Disk '%s' for VM '%d' does not exist", d.key, a.source.id)
	case a.target.config.has(a.targetKey):
		return failf("Target disk key '%s' is already in use for VM '%d'", a.targetKey, a.target.id)
	case d.isPlainCDROM():
		return failf("CD drive contents can't be moved to another VM")
	case !d.hasVolume():
		return failf("Volume '%s' not managed by PVE", d.file())
	case a.source.usesElsewhere(d):
		return failf("Can't move disk used by a snapshot to another VM")
	case a.source.running && baseKey(d.key) != "unused":
		return failf("Cannot move disk to another VM while the source VM is running - detach first")
	case baseKey(a.targetKey) != "unused" && !fitsTarget:
		return failf("failed to parse source disk for target disk format - format error")
	}
	ref, err := a.parseVolumeID(a.node, d.file())
	if err != nil {
		return err
	}
	if len(a.replicationsOf(a.target.vmid())) > 0 && !ref.storage.is("zfspool") {
		return failf("Cannot move disk to a replicated VM. Storage does not support replication!")
	}
	return a.require(ref.storage.aclPath(), "Datastore.AllocateSpace")
}

// run renames the volume and edits the source first. As in the engine, a failure to edit the target undoes neither.
func (a *reassignment) run() error {
	v, err := a.activeVolume(a.node, a.drive.file())
	if err != nil {
		return err
	}
	recordDetached := a.watchDevices(a.source)
	v.moveTo(v.storage, a.target.id)
	if order := bootOrder(a.source.config); slices.Contains(order, a.drive.key) {
		order = slices.DeleteFunc(order, func(key string) bool { return key == a.drive.key })
		a.source.config["boot"] = printBootOrder(order)
	}
	delete(a.source.config, a.drive.key)
	recordDetached()
	if baseKey(a.targetKey) == "unused" {
		a.target.config[a.targetKey] = v.id()
		return nil
	}
	edit := a.asRoot(a.target)
	edit.params[a.targetKey] = a.drive.withVolume(v).String()
	update, err := edit.newVMUpdate()
	if err != nil {
		return err
	}
	return update.run()
}

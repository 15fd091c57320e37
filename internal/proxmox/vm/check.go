package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/driver"
)

// Check implements [driver.GuestType].
func (vmType) Check(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	for _, disk := range plannedDisks(cs) {
		if image := imageOf(disk.block); disk.desired == "" && image != "" {
			attribute := "import_from"
			if image == disk.block.String("file_id") {
				attribute = "file_id"
			}
			m.CheckFile(ctx, cs, disk.label()+"."+attribute, image, image != imageOf(disk.prior))
			checkWorkingStorage(ctx, m, cs, disk)
		}
		if disk.moves && disk.block.Known("datastore_id") {
			checkLiveMove(ctx, m, cs, disk)
		}
	}
	checkCDROMs(ctx, m, cs)
	checkMigration(ctx, m, cs)
	checkRebuild(ctx, m, cs)
	checkCloudInitStorage(ctx, m, cs)
	checkISOStorage(ctx, m, cs)
}

// checkWorkingStorage refuses a disk from an OVA that the node has nowhere to unpack.
func checkWorkingStorage(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet, disk plannedDisk) {
	image := imageOf(disk.block)
	if driver.OVAOf(image) == "" || m.IsPlanned(driver.StorageOf(image)) || m.IsPlanned(disk.storage) {
		return
	}
	if _, err := m.WorkingStorage(ctx, cs.Node(), image); errors.Is(err, driver.ErrNoWorkingStorage) {
		summary := fmt.Sprintf("%s cannot import %s from an OVA", cs.Name, disk.label())
		cs.RefuseEdit(image != imageOf(disk.prior), summary, err.Error()+".")
	}
}

// checkCloudInitStorage checks the storage of a cloud-init drive that the plan creates.
func checkCloudInitStorage(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	const attribute = "initialization.datastore_id"
	if cs.Config.Unknown(attribute) || cs.IsNew() && driver.IsCopy(cs.Values) && cs.Config.Null(attribute) {
		return
	}
	for _, edit := range cs.Edits() {
		if storage, isDrive := strings.CutSuffix(edit.Set["file"], ":cloudinit"); isDrive {
			applied := cs.Applied()
			drives := applied.Keys(isCloudInitDrive)
			isEdit := len(drives) == 0 || storage != volumeIn(applied, drives[0]).storage()
			m.CheckStorage(ctx, cs, attribute, storage, isEdit)
		}
	}
}

// avoidsIOUring lists the storage types to which the engine refuses to move a running disk that uses io_uring.
var avoidsIOUring = []string{"lvm", "cifs"}

func checkLiveMove(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet, disk plannedDisk) {
	if !m.Running() || !cs.Values.Bool("started") || disk.kind != "disk" || disk.changesAIO(cs) {
		return
	}
	aio := cs.Current.Live().Text(disk.slot, "aio")
	// From version 9 on, a drive that does not name its mode gets the one that suits the storage.
	if version, _ := m.Client.Version(ctx); strings.HasPrefix(version, "8.") {
		aio = cmp.Or(aio, "io_uring")
	}
	storage, _, _ := m.Client.FindStorage(ctx, m.Node, disk.storage)
	if aio == "io_uring" && storage != nil && slices.Contains(avoidsIOUring, storage.Type) {
		cs.RefuseEdit(disk.storage != volumeIn(cs.Applied(), disk.slot).storage(),
			fmt.Sprintf("%s cannot move %s to storage %q while it runs", cs.Name, disk.label(), disk.storage),
			fmt.Sprintf(`Proxmox VE refuses that for aio = "io_uring" on a storage of the type %s. Set aio = "native" `+
				`or "threads" too, and the disk moves during the restart that this needs.`, storage.Type))
	}
}

// changesAIO reports whether the disk will stop using io_uring, which takes a restart.
func (disk plannedDisk) changesAIO(cs *driver.ChangeSet) bool {
	running := cmp.Or(cs.Current.Live().Text(disk.slot, "aio"), "io_uring")
	return running == "io_uring" && disk.block.Known("aio") && disk.block.String("aio") != running
}

package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/driver"
)

// Check implements [driver.Overlay].
func (overlay) Check(ctx context.Context, m *driver.Machine, d *driver.Draft) {
	for _, k := range plannedDisks(d) {
		if image := imageOf(k.block); k.wanted == "" && image != "" {
			attribute := "import_from"
			if image == k.block.String("file_id") {
				attribute = "file_id"
			}
			m.CheckFile(ctx, d, k.label()+"."+attribute, image, image != imageOf(k.prior))
		}
		if k.moves && k.block.Known("datastore_id") {
			checkLiveMove(ctx, m, d, k)
		}
	}
	if file := d.Values.String("cdrom.file_id"); file != d.Prior.String("cdrom.file_id") && d.Values.Bool("started") {
		slot := d.Values.String("cdrom.interface")
		m.CheckFile(ctx, d, "cdrom.file_id", file, file != string(volumeIn(d.Applied(), slot)))
	}
	checkCloudInitStorage(ctx, m, d)
	checkSeedStorage(ctx, m, d)
}

// checkCloudInitStorage checks the storage of a cloud-init drive that the plan creates.
func checkCloudInitStorage(ctx context.Context, m *driver.Machine, d *driver.Draft) {
	const attribute = "initialization.datastore_id"
	if d.Config.Unknown(attribute) || d.New() && driver.IsClone(d.Values) && d.Config.Null(attribute) {
		return
	}
	for _, edit := range d.Edits() {
		if storage, isDrive := strings.CutSuffix(edit.Set["file"], ":cloudinit"); isDrive {
			applied := d.Applied()
			drives := applied.Keys(isCloudInitDrive)
			isEdit := len(drives) == 0 || storage != volumeIn(applied, drives[0]).storage()
			m.CheckStorage(ctx, d, attribute, storage, isEdit)
		}
	}
}

// avoidsIOUring lists the storage types to which the engine refuses to move a running disk that uses io_uring.
var avoidsIOUring = []string{"lvm", "cifs"}

func checkLiveMove(ctx context.Context, m *driver.Machine, d *driver.Draft, k disk) {
	if !m.Running() || !d.Values.Bool("started") || k.kind != "disk" || k.changesAIO(d) {
		return
	}
	aio := d.Have.Live().Text(k.slot, "aio")
	// From version 9 on, a drive that does not name its mode gets the one that suits the storage.
	if version, _ := m.Client.Version(ctx); strings.HasPrefix(version, "8.") {
		aio = cmp.Or(aio, "io_uring")
	}
	storage, _, _ := m.Client.FindStorage(ctx, m.Node, k.storage)
	if aio == "io_uring" && storage != nil && slices.Contains(avoidsIOUring, storage.Type) {
		d.RefuseEdit(k.storage != volumeIn(d.Applied(), k.slot).storage(),
			fmt.Sprintf("%s cannot move %s to storage %q while it runs", d.Name, k.label(), k.storage),
			fmt.Sprintf(`Proxmox VE refuses that for aio = "io_uring" on a storage of the type %s. Set aio = "native" `+
				`or "threads" too, and the disk moves during the restart that this needs.`, storage.Type))
	}
}

// changesAIO reports whether the disk is to stop using io_uring, which takes a restart.
func (k disk) changesAIO(d *driver.Draft) bool {
	running := cmp.Or(d.Have.Live().Text(k.slot, "aio"), "io_uring")
	return running == "io_uring" && k.block.Known("aio") && k.block.String("aio") != running
}

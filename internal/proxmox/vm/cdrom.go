package vm

import (
	"context"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

const (
	// nodeDrive is the file name that selects the node's physical CD drive.
	nodeDrive  = "cdrom"
	emptyDrive = "none,media=cdrom"
)

func describeCDROM(l *driver.Layout) {
	l.Blocks["cdrom"] = driver.Block{SlotAttribute: "interface", Holds: isCDROM}
	l.Quirks["cdrom.file_id"] = driver.Quirk{Canonical: driver.UnsetIf(nodeDrive)}
}

// isOptical reports whether a slot holds any CD drive, that of cloud-init included.
func isOptical(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && (g.Text(key, "media") == "cdrom" || isCloudInitDrive(g, key))
}

func isCDROM(g *driver.Guest, key string) bool { return isOptical(g, key) && !isMedium(g, key) }

func cdromAt(values tfvalue.Object, slot string) tfvalue.Object {
	for _, block := range values.Objects("cdrom") {
		if block.String("interface") == slot {
			return block
		}
	}
	return nil
}

func diffCDROM(cs *driver.ChangeSet) {
	for _, block := range cs.Values.Objects("cdrom") {
		if slot := block.String("interface"); slot != "" && cs.Changes(slot) {
			completeCDEdit(cs, slot)
		}
	}
	for _, slot := range cs.Current.Keys(isCDROM) {
		if cs.Migrates() && cs.Changes(slot) {
			// The drive is edited only after the migration, which its old image could prevent.
			cs.Add(driver.Release, driver.Step{
				Name: "eject the CD in " + slot,
				Run:  func(ctx context.Context, m *driver.Machine) error { return swapMedium(ctx, m, slot, emptyDrive) },
			})
		}
	}
}

// checkCDROMs refuses a new image that the node lacks, because the VM would not start.
func checkCDROMs(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	for _, block := range cs.Values.Objects("cdrom") {
		slot, file := block.String("interface"), block.String("file_id")
		if file != cdromAt(cs.Prior, slot).String("file_id") && cs.Values.Bool("started") {
			m.CheckFile(ctx, cs, "cdrom.file_id", file, file != string(volumeIn(cs.Applied(), slot)))
		}
	}
}

// completeCDEdit adds to a drive's edit what the engine needs besides the image.
func completeCDEdit(cs *driver.ChangeSet, slot string) {
	edit := cs.Edit(slot)
	if file, set := edit.Set["file"]; file == "" && (set || cs.Creates(slot)) {
		edit.Put(driver.Label("cdrom", slot)+".file_id", "file", nodeDrive)
	}
	if isMedium(cs.Current, slot) {
		// The cloud-init medium is ejected first, and the resulting empty drive must not be mistaken for this
		// one.
		edit.Exists = func(g *driver.Guest) bool { return g.Text(slot, "file") == edit.Set["file"] }
	}
	if len(edit.Set) > 0 {
		edit.Set["media"] = "cdrom"
		edit.Set["size"] = "" // The engine records the size of each image itself.
	}
}

package vm

import (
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

func diffCDROM(cs *driver.ChangeSet) {
	slot := cs.Values.String("cdrom.interface")
	if slot == "" || !cs.Changes(slot) {
		return
	}
	edit := cs.Edit(slot)
	if file, set := edit.Set["file"]; file == "" && (set || cs.Creates(slot)) {
		edit.Put("cdrom.file_id", "file", nodeDrive)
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

package vm

import (
	"context"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// isNodeDevice reports whether a key passes a device of the node through without a mapping.
func isNodeDevice(g *driver.Guest, key string) bool {
	switch driver.Family(key) {
	case "hostpci", "usb":
		return g.Text(key, "host") != "" && !strings.EqualFold(g.Text(key, "host"), "spice")
	case "serial", "parallel":
		return g.Settings[key] != "socket"
	}
	return isCDROM(g, key) && g.Text(key, "file") == nodeDrive
}

// blocksLiveMigration reports whether a key holds a device with which only a stopped VM can migrate.
func blocksLiveMigration(g *driver.Guest, key string) bool {
	switch driver.Family(key) {
	case "hostpci", "usb":
		return g.Text(key, "mapping") != "" || isNodeDevice(g, key)
	case "virtiofs", "amd-sev", "intel-tdx":
		return true
	}
	return false
}

// diffMigration makes a VM restart in order to leave its node, if a device rules out a live migration. With
// node_name the engine decides, because some mapped devices can migrate live.
func diffMigration(cs *driver.ChangeSet) {
	if driver.HasNodeSet(cs.Values) && len(cs.Current.Live().Keys(blocksLiveMigration)) > 0 {
		cs.MigrationCost = guest.Offline
	}
}

// checkMigration refuses a migration that one of the VM's devices rules out.
func checkMigration(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	if !cs.Migrates() {
		return
	}
	for _, key := range cs.Current.Keys(isNodeDevice) {
		if !cs.Changes(key) {
			cs.RefuseMigration(fmt.Sprintf(
				"%s is a device of node %q. Remove it, or use a hardware mapping instead.", key, m.Node))
		}
	}
	for _, slot := range cs.Current.Keys(isOptical) {
		image := volumeIn(cs.Current, slot)
		isEjected := cs.Changes(slot) || isMedium(cs.Current, slot) && !keepsImportedISO(cs.Desired, cs.Current)
		if image.storage() == "" || isEjected {
			continue
		}
		if storage, _, _ := m.Client.FindStorage(ctx, m.Node, image.storage()); storage != nil && !storage.Shared {
			cs.RefuseMigration(fmt.Sprintf(`The CD drive %s holds %s, which is not on a shared storage. `+
				`Set its file_id to "none", or to an image on a shared storage.`, slot, image))
		}
	}
}

package vm

import (
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/driver"
)

// machineVersion matches the type and the version in "pc-q35-9.2+pve1".
var machineVersion = regexp.MustCompile(`pc-(i440fx|q35)-[\d.]+(\+pve\d+)?`)

func isWindows(g *driver.Guest) bool { return strings.HasPrefix(g.Settings["ostype"], "w") }

// acceptsPinned accepts any version of a machine type that was declared without one, if the VM runs Windows.
// The engine pins the version for Windows, which is sensitive to hardware changes.
func acceptsPinned(g *driver.Guest, declared, actual string) bool {
	match := machineVersion.FindStringSubmatch(actual)
	if match == nil || !isWindows(g) {
		return false
	}
	unpinned := strings.Replace(actual, match[0], strings.Replace(match[1], "i440fx", "pc", 1), 1)
	return declared == unpinned || declared == "" && unpinned == "pc"
}

// diffMachine removes the pinned version when the VM stops being a Windows VM, so that one restart covers
// both changes.
func diffMachine(cs *driver.ChangeSet) {
	if !cs.Changes("ostype") || !cs.Values.Known("machine") {
		return
	}
	declared := cs.Values.String("machine")
	if acceptsPinned(cs.Current, declared, cs.Current.Settings["machine"]) && !isWindows(cs.After()) {
		cs.Edit("machine").Put("machine", driver.WholeValue, declared)
	}
}

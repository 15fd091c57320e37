package vm

import (
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/driver"
)

// machineVersion matches the type and the version in "pc-q35-9.2+pve1".
var machineVersion = regexp.MustCompile(`pc-(i440fx|q35)-[\d.]+(\+pve\d+)?`)

func isWindows(g *driver.Guest) bool { return strings.HasPrefix(g.Config["ostype"], "w") }

// acceptsPinned takes a machine without a version for any version of it on
// Windows. The engine pins one there, since Windows minds a change of hardware.
func acceptsPinned(g *driver.Guest, declared, actual string) bool {
	match := machineVersion.FindStringSubmatch(actual)
	if match == nil || !isWindows(g) {
		return false
	}
	unpinned := strings.Replace(actual, match[0], strings.Replace(match[1], "i440fx", "pc", 1), 1)
	return declared == unpinned || declared == "" && unpinned == "pc"
}

// draftMachine takes the pin away with Windows, so that one restart serves both.
func draftMachine(d *driver.Draft) {
	declared := d.Values.String("machine")
	if d.Changes("ostype") && d.Values.Known("machine") && acceptsPinned(d.Have, declared, d.Have.Config["machine"]) && !isWindows(d.After()) {
		d.Edit("machine").Put("machine", driver.Whole, declared)
	}
}

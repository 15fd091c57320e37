package vm

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// The engine has one list of time zones for Windows and one for all other systems, and refuses
// a VM whose zone is from the other list. These are its defaults.
const (
	defaultWindowsZone = "GMT Standard Time"
	defaultZone        = "Etc/GMT"
)

func isWindows(osType string) bool { return strings.HasPrefix(strings.ToLower(osType), "windows") }

// zoneFits reports whether a time zone can be in the list for an OS type.
func zoneFits(zone, osType string) bool {
	if isWindows(osType) {
		return !strings.Contains(zone, "/")
	}
	return !strings.Contains(zone, " ")
}

func defaultZoneFor(osType string) string {
	if isWindows(osType) {
		return defaultWindowsZone
	}
	return defaultZone
}

// impliedTimeZone returns the default time zone of the declared OS family, if the family changes and the time
// zone is not declared.
func impliedTimeZone(have VM, want Desired) (value tftypes.Value, implied bool) {
	if _, declared := want.Settings["timezone"]; declared {
		return value, false
	}
	if want.Settings.Unknown("os_type") {
		return tfvalue.UnknownOf(tftypes.String), true
	}
	osType := want.Settings.String("os_type")
	if osType == "" || isWindows(osType) == isWindows(have.Settings.String("os_type")) {
		return value, false
	}
	return tfvalue.String(defaultZoneFor(osType)), true
}

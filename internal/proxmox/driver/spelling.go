package driver

import (
	"slices"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

// AnyOrder is the [Quirk.Canonical] of a list whose order, case and repeats mean
// nothing to the engine, such as tags.
func AnyOrder(list string) string {
	items := property.SplitList(strings.ToLower(list))
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ";")
}

// Trimmed is the [Quirk.Canonical] of text that loses its trailing white space.
func Trimmed(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

// StartupFormat names the order, as the web interface does. Other clients do
// not read it bare.
type StartupFormat struct{ property.Format }

// Print implements [Format].
func (f StartupFormat) Print(members wire.Object) (string, error) {
	text, err := f.Format.Print(members)
	if members.Has("order") && !strings.HasPrefix(text, "order=") {
		text = "order=" + text
	}
	return text, err
}

// NothingFor is the [Quirk.Canonical] of an attribute with one value that means the same as none.
func NothingFor(value string) func(string) string {
	return func(text string) string {
		if text == value {
			return ""
		}
		return text
	}
}

// Generated is the [Quirk.Accepts] of a member that the engine makes up where it gets none.
func Generated(_ *Guest, declared, _ string) bool { return declared == "" }

// IsBlank is the [Quirk.Resolves] of such a member.
func IsBlank(declared string) bool { return declared == "" }

// MACAddress is the quirk of a NIC's address, which the engine takes only with colons.
var MACAddress = Quirk{Accepts: Generated, Resolves: IsBlank, Normalize: withColons}

// withColons keeps the case of an address that has colons already, since a container's is stored as it is sent.
func withColons(text string) string {
	if normal := mac.Normalize(text); !strings.EqualFold(normal, text) {
		return strings.ToUpper(normal)
	}
	return text
}

package driver

import (
	"slices"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

// AnyOrder is a [Quirk.Canonical] for a list, such as tags, in which the engine ignores order, case and
// duplicates.
func AnyOrder(list string) string {
	items := property.SplitList(strings.ToLower(list))
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ";")
}

// Trimmed is a [Quirk.Canonical] for text whose trailing white space the engine removes.
func Trimmed(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

// StartupFormat always writes the "order=" prefix, as the web interface does. Other clients cannot parse the
// value without it.
type StartupFormat struct{ property.Format }

// Print implements [Format].
func (f StartupFormat) Print(fields wire.Object) (string, error) {
	text, err := f.Format.Print(fields)
	if fields.Has("order") && !strings.HasPrefix(text, "order=") {
		text = "order=" + text
	}
	return text, err
}

// UnsetIf returns a [Quirk.Canonical] that treats one value as unset.
func UnsetIf(value string) func(string) string {
	return func(text string) string {
		if text == value {
			return ""
		}
		return text
	}
}

// AcceptsGenerated is a [Quirk.Accepts] for a field that the engine generates when it is omitted.
func AcceptsGenerated(_ *Guest, declared, _ string) bool { return declared == "" }

// IsBlank is a [Quirk.IsPlaceholder] for a field that the engine generates when it is blank.
func IsBlank(declared string) bool { return declared == "" }

// MACAddress is the quirk of a NIC's address, which the engine takes only with colons.
var MACAddress = Quirk{Accepts: AcceptsGenerated, IsPlaceholder: IsBlank, Normalize: withColons}

// withColons formats a MAC address with colons. One that already has them keeps its case, because the engine
// stores a container's address as it is sent.
func withColons(text string) string {
	if normal := mac.Normalize(text); !strings.EqualFold(normal, text) {
		return strings.ToUpper(normal)
	}
	return text
}

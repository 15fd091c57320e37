package guest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/proxmox/property"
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

package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/cli/display"
)

// Report is what a run did and did not do.
type Report struct {
	// Written counts the resources that were written, and Rewritten those of them that replaced a block.
	Written, Rewritten int
	// Held counts the chosen objects that the folder manages already.
	Held int
	// Lacking describes each object that a dry run would write, in cells that are separated by tabs.
	Lacking []string
	// Variables counts the new variables, and Required names those that have no default.
	Variables int
	Required  []string
	Warnings  []string

	// leftOut holds the names of objects by reason and type. The name "" stands for all objects of the type.
	leftOut map[string]map[string][]string
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Report) leaveOut(reason string, k *kind, name string) {
	if r.leftOut == nil {
		r.leftOut = map[string]map[string][]string{}
	}
	if r.leftOut[reason] == nil {
		r.leftOut[reason] = map[string][]string{}
	}
	r.leftOut[reason][k.Name] = append(r.leftOut[reason][k.Name], name)
}

func (r *Report) list(objects []*object) {
	for _, o := range objects {
		r.Lacking = append(r.Lacking, o.address()+"\t"+o.title()+"\t"+display.Printable(o.ImportID))
	}
}

// LeftOut says what was left out, and why. It is empty if nothing was.
func (r *Report) LeftOut() string {
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(r.leftOut)) {
		fmt.Fprintf(&text, "Left out, because %s:\n", strings.TrimSuffix(reason, "."))
		for _, typ := range slices.Sorted(maps.Keys(r.leftOut[reason])) {
			switch names := r.leftOut[reason][typ]; {
			case names[0] == "":
				fmt.Fprintf(&text, "  %s\n", typ)
			case reason == reasonFiltered:
				fmt.Fprintf(&text, "  %d of %s\n", len(names), typ)
			default:
				fmt.Fprintf(&text, "  %s: %s\n", typ, abbreviate(names))
			}
		}
	}
	return text.String()
}

// mostNames is the largest number of names that one line lists.
const mostNames = 10

func abbreviate(names []string) string {
	names = slices.Sorted(slices.Values(names))
	if more := len(names) - mostNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), more)
	}
	return strings.Join(names, ", ")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return display.Printable(line)
}

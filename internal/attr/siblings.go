package attr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Requirement is a condition on another root attribute, without which the engine ignores or refuses a value.
type Requirement struct {
	Attribute string
	// Values lists what the attribute may be. If it is empty, any value will do.
	Values []string
}

// String writes the requirement as a configuration would.
func (r Requirement) String() string {
	if len(r.Values) == 0 {
		return r.Attribute
	}
	return fmt.Sprintf(`%s = "%s"`, r.Attribute, strings.Join(r.Values, `" or "`))
}

func (r Requirement) MetBy(values tfvalue.Object) bool {
	text := values.String(r.Attribute)
	return text != "" && (len(r.Values) == 0 || slices.Contains(r.Values, text))
}

func (changes Changes) Include(name string) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Name == name })
}

func (f Field) EngineDecides() bool { return f.Mode == Inherited && !tfvalue.Known(f.Default) }

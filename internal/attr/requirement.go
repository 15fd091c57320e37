package attr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Requirement is a condition on another top-level attribute. If it is not met, the engine ignores or rejects
// the value that depends on it.
type Requirement struct {
	Attribute string
	// Values lists the values that the attribute may have. If it is empty, the attribute only has to be set.
	Values []string
}

// String formats the requirement as it would be written in a configuration.
func (r Requirement) String() string {
	if len(r.Values) == 0 {
		return r.Attribute
	}
	return fmt.Sprintf(`%s = "%s"`, r.Attribute, strings.Join(r.Values, `" or "`))
}

// MetBy reports whether the values satisfy the requirement.
func (r Requirement) MetBy(values tfvalue.Object) bool {
	text := values.String(r.Attribute)
	return text != "" && (len(r.Values) == 0 || slices.Contains(r.Values, text))
}

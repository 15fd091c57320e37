package generic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// RequireOne returns a Validate hook that requires exactly one of the named top-level attributes to be set. An
// unknown value may turn out to be null or not, so it never causes an error.
func RequireOne(names ...string) func(tfvalue.Object, *diag.Diagnostics) {
	return func(config tfvalue.Object, diags *diag.Diagnostics) {
		set := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !config.Known(name) })
		advice := fmt.Sprintf("Set exactly one of %s.", strings.Join(names, ", "))
		switch {
		case len(set) > 1:
			diags.AddAttributeError(path.Root(set[1]), fmt.Sprintf("%s conflicts with %s", set[1], set[0]), advice)
		case len(set) == 0 && !slices.ContainsFunc(names, config.Unknown):
			diags.AddError("Missing argument", advice)
		}
	}
}

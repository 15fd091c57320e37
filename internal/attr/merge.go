package attr

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Merge combines the plan's change (prior to planned) with a change made outside Terraform (prior to actual).
// It returns a [StalePlanError] if the two conflict.
func (f Field) Merge(planned, prior, actual tftypes.Value) (tftypes.Value, error) {
	plannedObject, priorObject := first(f.Objects(planned)), first(f.Objects(prior))
	actualObject := first(f.Objects(actual))
	switch {
	case f.Mode == Computed, tfvalue.Unknown(planned), f.Same(actual, prior):
		return planned, nil
	case f.Same(planned, prior):
		return actual, nil
	case f.single() && plannedObject != nil && priorObject != nil && actualObject != nil:
		for _, child := range f.Fields {
			name := child.Name
			merged, err := child.Merge(plannedObject[name], priorObject[name], actualObject[name])
			if err != nil {
				return planned, StalePlanError(join(f.Name, name))
			}
			plannedObject[name] = merged
		}
		return f.Value(plannedObject), nil
	}
	// A value that merely vanished is no conflict: deleting an object in the same apply clears the
	// references to it.
	overwrites := slices.ContainsFunc(f.Items(actual), func(item tftypes.Value) bool {
		return !f.Contains(prior, item) && !f.Contains(planned, item)
	})
	restores := slices.ContainsFunc(f.Items(prior), func(item tftypes.Value) bool {
		return f.Contains(planned, item) && !f.Contains(actual, item)
	})
	if overwrites || restores {
		return planned, StalePlanError(f.Name)
	}
	return planned, nil
}

// StalePlanError returns the error for an attribute that someone changed after the plan was made.
func StalePlanError(attribute string) error {
	return fmt.Errorf("someone changed %s after this plan was made, so nothing was written; "+
		"plan again with a refresh, and apply the new plan", attribute)
}

package adopt

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

const (
	reasonFreeText = "these settings often hold a secret; the engine keeps them"
	reasonNoBlock  = "a block for these secrets would make the first apply an update; the engine keeps them"
)

// secret is an attribute that a variable supplies.
type secret struct {
	// attribute is a dotted path.
	attribute, variable string
	// ignored is true if changes to the attribute are ignored. A variable that is not set would otherwise clear a
	// value that the engine reports, and one that is set would update a guest.
	ignored bool
	// required is true if the resource is not valid without a value.
	required bool
}

// place returns the path of the block that has the attribute, which is empty or ends in a dot, and its name.
func (s secret) place() (prefix, name string) {
	i := strings.LastIndex(s.attribute, ".") + 1
	return s.attribute[:i], s.attribute[i:]
}

// ignoredChanges returns the items of the object's ignore_changes.
func (o *object) ignoredChanges() []string {
	var items []string
	for _, s := range o.secrets {
		if !s.ignored {
			continue
		}
		steps, fields := strings.Split(s.attribute, "."), o.kind.Fields
		for i, name := range steps {
			f := fields.Get(name)
			if fields = f.Fields; f.Nesting == attr.List && i < len(steps)-1 {
				steps[i] += "[0]"
			}
		}
		items = append(items, strings.Join(steps, "."))
	}
	return items
}

// findSecrets gives a guest's secrets to variables. It returns the attributes that are left out, by reason.
func (r *run) findSecrets(ctx context.Context, o *object, state resource.ReadResponse) (map[string][]string, error) {
	var private struct{ Driver json.RawMessage }
	data, _ := state.Private.GetKey(ctx, generic.PrivateKey) // It fails only for a reserved key.
	if err := json.Unmarshal(data, &private); err != nil {
		return nil, err
	}
	values := tfvalue.AsObject(state.State.Raw)
	paths, err := r.Fleet.Secrets(values, private.Driver)
	omitted := map[string][]string{}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		s := secret{attribute: path, ignored: true}
		if prefix, _ := s.place(); prefix == "" || values.Object(strings.TrimSuffix(prefix, ".")) != nil {
			o.secrets = append(o.secrets, s)
		} else {
			omitted[reasonNoBlock] = append(omitted[reasonNoBlock], path)
		}
	}
	for _, path := range o.kind.FreeText {
		if !tfvalue.Empty(values.Get(path)) {
			omitted[reasonFreeText] = append(omitted[reasonFreeText], path)
		}
	}
	return omitted, err
}

package review

import (
	"bytes"
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
)

// resourceChange is an element of resource_changes or resource_drift.
type resourceChange struct {
	Address         string              `json:"address"`
	PreviousAddress string              `json:"previous_address"`
	Deposed         string              `json:"deposed"`
	Mode            tfjson.ResourceMode `json:"mode"`
	Type            string              `json:"type"`
	Reason          string              `json:"action_reason"`
	Change          struct {
		Actions         tfjson.Actions `json:"actions"`
		Importing       *struct{}      `json:"importing"`
		ReplacePaths    [][]any        `json:"replace_paths"`
		Before          any            `json:"before"`
		After           any            `json:"after"`
		AfterUnknown    any            `json:"after_unknown"`
		BeforeSensitive any            `json:"before_sensitive"`
		AfterSensitive  any            `json:"after_sensitive"`
	} `json:"change"`
}

// resource is a change with its values.
type resource struct {
	*resourceChange
	// typ is nil for a type that these providers do not have.
	typ *generic.Type
	// plain has the values as the plan has them. In before and after, they are marked.
	plain         tfjson.Change
	before, after map[string]any
}

// decode reads a value that the plan's decoder has already found to be valid JSON. A missing one is nil.
func decode(data json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// open decodes a change's values, and learns their secrets and names.
func (r *reviewer) open(c *resourceChange) *resource {
	res := &resource{resourceChange: c, typ: r.typeNamed(c.Type), plain: tfjson.Change{
		Before: c.Change.Before, After: c.Change.After, AfterUnknown: c.Change.AfterUnknown,
	}}
	// What is sensitive on one side of a change is treated so on both.
	masks := []any{c.Change.BeforeSensitive, c.Change.AfterSensitive}
	res.before = r.marked(c.Address, res.plain.Before, res.fields(), masks...)
	res.after = r.marked(c.Address, markUnknown(res.plain.After, res.plain.AfterUnknown), res.fields(), masks...)
	return res
}

// marked returns an object with its sensitive values marked, and learns those and its names.
func (r *reviewer) marked(address string, values any, fields attr.Fields, masks ...any) map[string]any {
	for _, mask := range masks {
		values = markSecret(values, mask)
	}
	r.texts.learn(address, values, fields)
	return asObject(values)
}

func (res *resource) fields() attr.Fields {
	if res.typ == nil {
		return nil
	}
	return res.typ.Fields
}

func (res *resource) does(action tfjson.Action) bool {
	return slices.Contains(res.Change.Actions, action)
}

// isGuest reports whether the resource is a VM or a container.
func (res *resource) isGuest() bool {
	_, found := res.fields().Find("restart_count")
	return found
}

// stateResource is a resource or a data source in the prior state or the planned values.
type stateResource struct {
	Address   string              `json:"address"`
	Mode      tfjson.ResourceMode `json:"mode"`
	Type      string              `json:"type"`
	Values    json.RawMessage     `json:"values"`
	Sensitive json.RawMessage     `json:"sensitive_values"`
}

// identity has the attributes that name an object. In a mask of sensitive values, each may be true.
type identity struct{ ID, Name, Alias any }

func readIdentity(data json.RawMessage) map[string]any {
	var found identity
	_ = json.Unmarshal(data, &found) // What is not an object has no name.
	return map[string]any{"id": found.ID, "name": found.Name, "alias": found.Alias}
}

// addNames learns the names of objects that the plan does not change.
func (r *reviewer) addNames(res *stateResource) error {
	switch {
	case !isOurs(res.Type):
	case res.Mode == tfjson.DataResourceMode:
		// A data source may list many objects.
		r.marked(res.Address, decode(res.Values), nil, decode(res.Sensitive))
	default:
		r.marked(res.Address, readIdentity(res.Values), nil, readIdentity(res.Sensitive))
	}
	return nil
}

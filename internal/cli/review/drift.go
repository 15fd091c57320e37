package review

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/cli/tfaddress"
)

// driftFinder matches what the refresh found changed with what the plan changes. Only a value that is in both
// is drift: the others are computed, undeclared, ignored, or an edit of the configuration.
type driftFinder struct {
	refreshed []refreshed
	// planned has the differences that the plan makes, for each resource that it covers.
	planned map[string]differences
}

// refreshed is a resource that the refresh found changed or deleted.
type refreshed struct {
	address string
	fields  attr.Fields
	deleted bool
	changes differences
}

func newDriftFinder() driftFinder { return driftFinder{planned: map[string]differences{}} }

func (r *reviewer) addDrift(c *resourceChange) error {
	if !isOurs(c.Type) || c.Mode == tfjson.DataResourceMode || c.Deposed != "" {
		return nil
	}
	res := r.open(c)
	found := refreshed{address: c.Address, fields: res.fields(), deleted: res.does(tfjson.ActionDelete)}
	if !found.deleted {
		found.changes = slices.DeleteFunc(differencesOf(res), namesNewVolume)
	}
	r.drift.refreshed = append(r.drift.refreshed, found)
	return nil
}

// namesNewVolume reports whether a refresh has only put a container's volume in the place of the storage
// that it was made on.
func namesNewVolume(d difference) bool {
	return strings.HasSuffix(d.path, ".volume") && strings.HasPrefix(d.to, strings.TrimSuffix(d.from, `"`)+":")
}

// configModule is the part of a plan's configuration that tells what is declared, and what is sensitive.
type configModule struct {
	Resources []struct {
		Address     string             `json:"address"`
		Expressions map[string]ignored `json:"expressions"`
	} `json:"resources"`
	Calls map[string]struct {
		Module configModule `json:"module"`
	} `json:"module_calls"`
	Variables map[string]struct {
		Sensitive bool `json:"sensitive"`
	} `json:"variables"`
}

// ignored decodes any JSON value, and keeps nothing.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// collect adds the top-level attributes that each resource block sets.
func (m configModule) collect(prefix string, blocks map[string]map[string]ignored) {
	for _, block := range m.Resources {
		blocks[prefix+block.Address] = block.Expressions
	}
	for name, call := range m.Calls {
		call.Module.collect(prefix+"module."+name+".", blocks)
	}
}

func (f driftFinder) find(configuration configModule) []Drift {
	blocks := map[string]map[string]ignored{}
	configuration.collect("", blocks)
	found := []Drift{}
	for _, res := range f.refreshed {
		written, inConfiguration := blocks[tfaddress.WithoutKeys(res.address)]
		planned, covered := f.planned[res.address]
		var drift differences
		switch {
		case res.deleted && (covered || inConfiguration):
			drift = differences{{from: "deleted", to: "exists"}}
		case covered:
			drift = res.repairedBy(planned, written)
		case inConfiguration:
			drift = res.declaredChanges(written)
		}
		for _, d := range drift {
			found = append(found, Drift{Address: res.address, Attribute: d.path, Declared: d.to, Found: d.from})
		}
	}
	return found
}

// repairedBy returns those of a plan's differences that undo what the refresh found.
func (res refreshed) repairedBy(planned differences, written map[string]ignored) differences {
	var declared, computed differences
	for _, d := range planned {
		i := slices.IndexFunc(res.changes, d.overlaps)
		if i < 0 {
			continue
		}
		cause := res.changes[i]
		if cause.from == secretText || cause.to == secretText {
			d.from, d.to = secretText, secretText
		}
		_, isWritten := written[d.root()]
		switch {
		case d.to == noneText && len(cause.path) > len(d.path):
			// The configuration no longer has the part that has changed.
		case isDeletedPart(cause):
			declared = append(declared, deletedPart(cause))
		case !d.computed && (d.to != unknownText || isWritten && d.parent == ""):
			declared = append(declared, d)
		case d.computed && d.to != unknownText && d.to == cause.from:
			computed = append(computed, d)
		}
	}
	// A computed value that the plan puts back, such as a disk's "active", counts if nothing else explains it.
	for _, d := range computed {
		if !slices.ContainsFunc(declared, func(other difference) bool { return strings.HasPrefix(other.path, d.parent) }) {
			declared = append(declared, d)
		}
	}
	return withoutPartsOfDeleted(declared)
}

// declaredChanges is for a refresh-only plan, which does not say what it would repair. State stands in for
// the declared values.
func (res refreshed) declaredChanges(written map[string]ignored) differences {
	var declared differences
	for _, d := range res.changes {
		_, isWritten := written[d.root()]
		// A plan's configuration leaves dynamic blocks out.
		field, _ := res.fields.Find(d.root())
		switch {
		case isDeletedPart(d):
			declared = append(declared, deletedPart(d))
		case d.computed && !strings.HasSuffix(d.path, ".active"):
		case isWritten || field.Block || field.Mode == attr.Clears || field.Default.Type() != nil:
			d.from, d.to = d.to, d.from
			declared = append(declared, d)
		}
	}
	return withoutPartsOfDeleted(declared)
}

// isDeletedPart reports whether the refresh found that a disk, a NIC or a cloud-init image no longer exists.
// State keeps such a part, without its id.
func isDeletedPart(d difference) bool {
	name := strings.TrimPrefix(d.path, d.parent+".")
	isID := name == "id" || name == "path_in_datastore" || name == "iso_file_id"
	return d.parent != "" && isID && (d.to == noneText || d.to == `""`)
}

func deletedPart(id difference) difference {
	return difference{path: id.parent, from: "deleted", to: "exists"}
}

// withoutPartsOfDeleted leaves out the attributes of a part that is itself reported as deleted.
func withoutPartsOfDeleted(drift differences) differences {
	return slices.DeleteFunc(slices.Clone(drift), func(d difference) bool {
		return d.parent != "" && slices.Contains(drift, deletedPart(d))
	})
}

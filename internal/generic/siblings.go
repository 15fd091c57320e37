package generic

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/tfvalue"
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

func (r Requirement) metBy(values tfvalue.Object) bool {
	text := values.String(r.Attribute)
	return text != "" && (len(r.Values) == 0 || slices.Contains(r.Values, text))
}

// Complete adds the unchanged values that the engine must receive with an update's changes: those
// that every update carries, and the rest of each group that is sent together.
func (t *Type) Complete(changes Changes, desired, current tfvalue.Object) Changes {
	for _, f := range t.Fields {
		if !f.Always || changes.include(f.Name) {
			continue
		}
		if v := Fill(desired[f.Name], current[f.Name]); !tfvalue.Null(v) && !blank(v) {
			changes = append(changes, Change{f, v})
		}
	}
	for _, group := range t.Together {
		if !slices.ContainsFunc(group, changes.include) {
			continue
		}
		unchanged := t.Fields.Changes(current, nil).Where(func(c Change) bool {
			return slices.Contains(group, c.Name) && !changes.include(c.Name) && !c.Clears()
		})
		changes = append(changes, unchanged...)
	}
	return changes
}

func (changes Changes) include(name string) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Name == name })
}

// CheckMarks reports the parts of a planned change that the engine would ignore, and plans a
// replacement where only that can unset a value. It sends no request.
func (p *Planning) CheckMarks() {
	for _, f := range p.Type.Fields {
		unset := blank(p.Planned[f.Name]) && p.Prior.String(f.Name) != ""
		if f.ReplaceToUnset && unset {
			p.Replace = append(p.Replace, f.Name)
		}
		if f.RequiredToCreate && p.Prior == nil && p.Config.Null(f.Name) {
			p.Diagnostics.AddAttributeError(path.Root(f.Name), "Missing "+f.Name,
				fmt.Sprintf("Set %s to create this %s. Only an imported one can leave it out.", f.Name, p.Type.Name))
		}
		if f.CreateOnly {
			p.checkUnchanged(f)
		}
		if f.Merged {
			p.warnOfKeptKeys(f)
		}
		for _, requirement := range f.Needs {
			p.checkRequirement(f, requirement)
		}
	}
}

func (p *Planning) checkUnchanged(f Field) {
	if len(p.Replace) > 0 || !p.Prior.Known(f.Name) || !p.Planned.Known(f.Name) {
		return
	}
	if !f.Same(p.Planned[f.Name], p.Prior[f.Name]) {
		p.Diagnostics.AddAttributeError(path.Root(f.Name), f.Name+" cannot be changed", fmt.Sprintf(
			"The engine takes it only when it creates the object. Set it back to %s, "+
				"or run \"tofu taint\" on this resource to replace it.", p.Prior.String(f.Name)))
	}
}

func (p *Planning) checkRequirement(f Field, r Requirement) {
	value := p.Config[f.Name]
	if !tfvalue.Known(value) || tfvalue.Empty(value) || p.Config.Unknown(r.Attribute) || r.metBy(p.Planned) {
		return
	}
	unchanged := func(name string) bool { return tfvalue.Equal(p.Planned[name], p.Prior[name]) }
	if p.Prior != nil && unchanged(f.Name) && unchanged(r.Attribute) {
		return
	}
	summary := fmt.Sprintf("%s needs %s", f.Name, r)
	detail := fmt.Sprintf("The engine does not take %s otherwise. Set %s, or remove %[1]s.", f.Name, r)
	// Someone may have changed an undeclared attribute on the engine, which must not block a destroy.
	if p.Prior != nil && p.Config.Null(r.Attribute) && p.Type.Fields.Get(r.Attribute).engineDecides() {
		p.Diagnostics.AddAttributeWarning(path.Root(f.Name), summary, detail)
		return
	}
	p.Diagnostics.AddAttributeError(path.Root(f.Name), summary, detail)
}

func (f Field) engineDecides() bool { return f.Mode == Inherited && !tfvalue.Known(f.Default) }

// warnOfKeptKeys cannot be an error, because state also holds the keys that the engine added while
// the attribute was omitted, or before an import.
func (p *Planning) warnOfKeptKeys(f Field) {
	if !p.Config.Known(f.Name) {
		return
	}
	kept := tfvalue.AsObject(p.Prior[f.Name])
	for key := range tfvalue.AsObject(p.Config[f.Name]) {
		delete(kept, key)
	}
	if len(kept) == 0 {
		return
	}
	keys := strings.Join(slices.Sorted(maps.Keys(kept)), ", ")
	p.Diagnostics.AddAttributeWarning(path.Root(f.Name), fmt.Sprintf("The engine keeps %s in %s", keys, f.Name),
		"Its API cannot remove a key, so the value stays in force and is no longer managed. "+
			"To change it, keep the key and set the value that you want.")
}

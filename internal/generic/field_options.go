package generic

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// CheckFieldOptions applies the fields' options to a planned change. It reports what the engine would ignore, and
// plans a replacement if only that can unset a value. It sends no request.
func (p *Planning) CheckFieldOptions() {
	for _, f := range p.Type.Fields {
		unset := attr.Blank(p.Planned[f.Name]) && p.Prior.String(f.Name) != ""
		if f.ReplaceToUnset && unset {
			p.Replace = append(p.Replace, f.Name)
		}
		if f.RequiredToCreate {
			p.checkPresent(f)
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

// checkPresent requires the field of a new object. A secret must also stay, because omitting it would unset it.
func (p *Planning) checkPresent(f attr.Field) {
	names := []string{f.Name}
	if f.Secret {
		names = append(names, f.Name+"_wo")
	}
	needed := p.Prior == nil || f.Secret && p.Prior.Known(f.Name)
	if needed && !slices.ContainsFunc(names, func(name string) bool { return !p.Config.Null(name) }) {
		p.Diagnostics.AddAttributeError(path.Root(f.Name), "Missing "+f.Name, fmt.Sprintf(
			"Set %s to create this %s. Only an imported one can leave it out.", strings.Join(names, " or "), p.Type.Name))
	}
}

func (p *Planning) checkUnchanged(f attr.Field) {
	if len(p.Replace) > 0 || !p.Prior.Known(f.Name) || !p.Planned.Known(f.Name) {
		return
	}
	if !f.Same(p.Planned[f.Name], p.Prior[f.Name]) {
		p.Diagnostics.AddAttributeError(path.Root(f.Name), f.Name+" cannot be changed", fmt.Sprintf(
			"The engine takes it only when it creates the object. Set it back to %s, "+
				"or run \"tofu taint\" on this resource to replace it.", p.Prior.String(f.Name)))
	}
}

func (p *Planning) checkRequirement(f attr.Field, r attr.Requirement) {
	value := p.Config[f.Name]
	if !tfvalue.Known(value) || tfvalue.Empty(value) || p.Config.Unknown(r.Attribute) || r.MetBy(p.Planned) {
		return
	}
	unchanged := func(name string) bool { return tfvalue.Equal(p.Planned[name], p.Prior[name]) }
	if p.Prior != nil && unchanged(f.Name) && unchanged(r.Attribute) {
		return
	}
	summary := fmt.Sprintf("%s needs %s", f.Name, r)
	detail := fmt.Sprintf("The engine does not take %s otherwise. Set %s, or remove %[1]s.", f.Name, r)
	// Someone may have changed an undeclared attribute on the engine, which must not block a destroy.
	if p.Prior != nil && p.Config.Null(r.Attribute) && p.Type.Fields.Get(r.Attribute).EngineDecides() {
		p.Diagnostics.AddAttributeWarning(path.Root(f.Name), summary, detail)
		return
	}
	p.Diagnostics.AddAttributeError(path.Root(f.Name), summary, detail)
}

// warnOfKeptKeys warns about keys that were removed from a merged map, which the engine keeps. This cannot be
// an error, because state also holds keys that the engine added while the attribute was omitted, or before an
// import.
func (p *Planning) warnOfKeptKeys(f attr.Field) {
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

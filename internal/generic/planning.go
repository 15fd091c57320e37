package generic

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// Planning is a plan while it is being computed.
type Planning struct {
	Type *Type
	// Prior is nil for a new object.
	Config, Prior tfvalue.Object
	// Planned holds the planned values. A hook may change them.
	Planned tfvalue.Object
	// Replace lists the top-level attributes that force a replacement. A hook may change it.
	Replace []string
	// Effects lists what the create or update will do, for a type with effects. Core plans again
	// during apply and the two plans must agree, so derive them from Prior and Planned, and mark
	// as Possible what depends on an unknown value.
	Effects     effect.List
	Diagnostics *diag.Diagnostics
}

// Changed reports whether the plan does anything.
func (p *Planning) Changed() bool { return p.Prior == nil || p.Type.Fields.Changed(p.Planned, p.Prior) }

// WarnOfFinding warns of something that the plan has found outside state, and that decides a planned value.
// Core plans again during apply. If the finding is new by then, core stops with an error that blames the provider.
// A provider cannot tell the two plans apart, so the warning explains that error in both.
func (p *Planning) WarnOfFinding(summary, detail string) {
	p.Diagnostics.AddWarning(summary, detail+"\n\nIf this is new since the plan was made, the apply stops with "+
		`"inconsistent final plan" before it writes this resource. That is not a bug: plan again.`)
}

// keepImportedSecrets makes the plan empty if all that it does is omit secrets that an import has read. In any
// other plan they only leave the state.
func (p *Planning) keepImportedSecrets() {
	kept := maps.Clone(p.Planned)
	for _, f := range p.Type.Fields.Where(attr.Field.ReportedSecret) {
		if p.Config.Null(f.Name) && p.Config.Null(f.Name+"_wo") {
			kept[f.Name] = p.Prior[f.Name]
		}
	}
	if p.Prior != nil && !p.Type.Fields.Changed(kept, p.Prior) {
		p.Planned = kept
	}
}

// planConsequences plans what follows from a change: the id, the volatile attributes and any replacement.
func (p *Planning) planConsequences(imported bool) {
	t := p.Type
	t.Fields.MarkVolatileUnknown(p.Planned, p.Config)
	if id, complete := t.ID.Expand(p.Planned); t.ID != "" && complete {
		p.Planned["id"] = tfvalue.String(id)
	} else if t.ID != "" {
		p.Planned["id"] = tfvalue.UnknownOf(tftypes.String)
	}
	for _, f := range t.Fields {
		if p.Prior != nil && f.Replaces(p.Planned[f.Name], p.Prior[f.Name], imported) {
			p.Replace = append(p.Replace, f.Name)
		}
	}
}

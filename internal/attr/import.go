package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// SkippedWhenNull reports whether [Field.Decode] may ignore the engine's value for the field, or for one of
// its children, when state has no value for it. An import must read such values separately.
func (f Field) SkippedWhenNull() bool {
	switch {
	case !f.Mapped() || f.Unread || f.Mode == Computed:
		return false
	case f.Nesting == Single && !f.Block && f.Mode == Clears:
		return true
	case f.Nesting != Leaf:
		return slices.ContainsFunc(f.Fields, Field.SkippedWhenNull)
	}
	return f.Mode == Clears && (f.Secret || f.Type.Is(tftypes.Bool) || f.Type.Is(tftypes.Number))
}

// ReportedSecret reports whether the field is a secret that the engine reports, and that is unset when omitted.
// Generated configuration always omits it, so after an import that leaves the engine's value alone.
func (f Field) ReportedSecret() bool { return f.Secret && f.Mode == Clears && f.Mapped() && !f.Unread }

// WithSkippedValues returns a copy of the fields that also decodes the values described at
// [Field.SkippedWhenNull].
func (fs Fields) WithSkippedValues() Fields {
	fields := slices.Clone(fs)
	for i, f := range fields {
		if f.Nesting != Leaf {
			fields[i].Fields = f.Fields.WithSkippedValues()
		} else if f.SkippedWhenNull() {
			fields[i].Mode = Inherited
		}
	}
	return fields
}

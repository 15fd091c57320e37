package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// SkippedWhenNull reports whether [Field.Decode] can pass over a value that the
// engine holds for the field, or for one of its children, because state has none.
func (f Field) SkippedWhenNull() bool {
	switch {
	case f.Local || f.Unread || f.Mode == Computed:
		return false
	case f.Nesting == Single && !f.Block && f.Mode == Clears:
		return true
	case f.Nesting != Leaf:
		return slices.ContainsFunc(f.Fields, Field.SkippedWhenNull)
	}
	return f.Mode == Clears && (f.Secret || f.Type.Is(tftypes.Bool) || f.Type.Is(tftypes.Number))
}

// ReadingSkipped returns a copy of the fields that decodes those values too.
func (fs Fields) ReadingSkipped() Fields {
	fields := slices.Clone(fs)
	for i, f := range fields {
		if f.Nesting != Leaf {
			fields[i].Fields = f.Fields.ReadingSkipped()
		} else if f.SkippedWhenNull() {
			fields[i].Mode = Inherited
		}
	}
	return fields
}

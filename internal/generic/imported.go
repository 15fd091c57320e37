package generic

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/tfvalue"
)

// readForImport adds to an import's values those that a refresh leaves out when
// state lacks them: a false or a 0 that the engine holds, and a secret that it
// reports. A failure is left for the refresh that follows every import to report.
func (r *plainResource[E]) readForImport(ctx context.Context, values tfvalue.Object) {
	t := r.Definition.Type()
	fields := t.Fields.Where(Field.skippedWhenNull)
	if len(fields) == 0 {
		return
	}
	o := r.object(values.Value(t.Fields.ObjectType()), new(diag.Diagnostics))
	ctx, cancel := t.WithTimeout(ctx, values, "read")
	defer cancel()
	doc, err := o.read(ctx)
	if err != nil {
		return
	}
	for _, f := range fields.readingSkipped() {
		prior := values[f.Name]
		if f.Nesting == Single && !f.Block && f.Wire != "" && len(doc.Object(f.Wire)) > 0 {
			// Without a prior object, one that holds only false or 0 would read as null.
			prior = f.Value(tfvalue.Object{})
		}
		if value := f.Decode(doc, prior); tfvalue.Known(value) {
			values[f.Name] = value
		}
	}
}

// skippedWhenNull reports whether [Field.Decode] can pass over a value that the
// engine holds for the field, or for one of its children, because state has none.
func (f Field) skippedWhenNull() bool {
	switch {
	case f.Local || f.Unread || f.Mode == Computed:
		return false
	case f.Nesting == Single && !f.Block && f.Mode == Clears:
		return true
	case f.Nesting != Leaf:
		return slices.ContainsFunc(f.Fields, Field.skippedWhenNull)
	}
	return f.Mode == Clears && (f.Secret || f.Type.Is(tftypes.Bool) || f.Type.Is(tftypes.Number))
}

// readingSkipped returns a copy of the fields that decodes those values too.
func (fs Fields) readingSkipped() Fields {
	fields := slices.Clone(fs)
	for i, f := range fields {
		if f.Nesting != Leaf {
			fields[i].Fields = f.Fields.readingSkipped()
		} else if f.skippedWhenNull() {
			fields[i].Mode = Inherited
		}
	}
	return fields
}

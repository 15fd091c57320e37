package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// readForImport adds to an import's values those that a refresh leaves out when
// state lacks them: a false or a 0 that the engine holds, and a secret that it
// reports. A failure is left for the refresh that follows every import to report.
func (r *plainResource[E]) readForImport(ctx context.Context, values tfvalue.Object) {
	t := r.Definition.Type()
	fields := t.Fields.Where(attr.Field.SkippedWhenNull)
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
	for _, f := range fields.ReadingSkipped() {
		prior := values[f.Name]
		if f.Nesting == attr.Single && !f.Block && f.Wire != "" && len(doc.Object(f.Wire)) > 0 {
			// Without a prior object, one that holds only false or 0 would read as null.
			prior = f.Value(tfvalue.Object{})
		}
		if value := f.Decode(doc, prior); tfvalue.Known(value) {
			values[f.Name] = value
		}
	}
}

package attr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Declared is a value that the configuration sets, with its field and its path.
type Declared struct {
	Field
	Written  tftypes.Value
	At       path.Path
	siblings tfvalue.Object
}

// Walk visits every value that the configuration sets, at any depth.
func (fs Fields) Walk(config tfvalue.Object, parent path.Path, visit func(Declared)) {
	for _, f := range fs {
		v := config[f.Name]
		if f.Omitted(v) {
			continue
		}
		at := parent.AtName(f.Name)
		visit(Declared{f, v, at, config})
		switch f.Nesting {
		case Leaf:
		case Map:
			for key, entry := range tfvalue.AsObject(v) {
				f.Fields.Walk(tfvalue.AsObject(entry), at.AtMapKey(key), visit)
			}
		case List:
			for i, object := range f.Objects(v) {
				f.Fields.Walk(object, at.AtListIndex(i), visit)
			}
		case Single, Set:
			for _, object := range f.Objects(v) {
				f.Fields.Walk(object, at, visit)
			}
		}
	}
}

// Validate checks what the generated validators cannot: each value can be encoded, no collection holds null,
// no block is repeated or missing, and no secret is set in both of its forms.
func (fs Fields) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	fs.requireBlocks(config, path.Empty(), diags)
	fs.Walk(config, path.Empty(), func(d Declared) {
		invalid := func(detail string) { diags.AddAttributeError(d.At, fmt.Sprintf("Invalid %s", d.At), detail) }
		objects := d.Objects(d.Written)
		switch {
		case d.hasNullElement():
			invalid(fmt.Sprintf("%s must not contain null. Leave that element out, for example with a for expression "+
				`that ends in "if value != null".`, d.At))
		case d.Secret && d.Written.IsKnown() && !d.siblings.Null(d.Name+"_wo"):
			invalid(fmt.Sprintf("Set either %s or %[1]s_wo, not both.", d.Name))
		case d.One && len(objects) > 1:
			invalid(fmt.Sprintf("There are %d %s blocks; write at most one.", len(objects), d.Name))
		case d.Nesting != Leaf:
			for _, object := range objects {
				d.Fields.requireBlocks(object, d.At, diags)
			}
		case d.Codec != "" && d.Written.IsFullyKnown():
			if _, err := d.Encode(d.Written); err != nil {
				invalid(err.Error() + ".")
			}
		}
	})
}

func (d Declared) hasNullElement() bool {
	if _, isMap := d.Type.(tftypes.Map); !isMap {
		return slices.ContainsFunc(tfvalue.AsList(d.Written), tfvalue.Null)
	}
	// For the pairs codec, null means a key without a value. A map of triggers is only compared, never sent.
	isTriggers := d.Nesting == Leaf && d.Local && d.Mode == Clears && !d.WriteOnly
	if strings.HasPrefix(d.Codec, "pairs") || isTriggers {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(tfvalue.AsObject(d.Written))), tfvalue.Null)
}

func (fs Fields) requireBlocks(config tfvalue.Object, parent path.Path, diags *diag.Diagnostics) {
	for _, f := range fs {
		if config != nil && f.Block && f.Mode == Required && f.Omitted(config[f.Name]) {
			detail := fmt.Sprintf("Write at least one %s block.", f.Name)
			diags.AddAttributeError(parent.AtName(f.Name), "Missing block", detail)
		}
	}
}

package adopt

import (
	"cmp"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// worthWriting returns the fields to write, in order. That includes every block, even one with only default
// values, because core plans an update for a block that is in state but not in the configuration.
func (s Style) worthWriting(prefix string, fields attr.Fields, values tfvalue.Object) attr.Fields {
	fields = fields.Where(func(f attr.Field) bool {
		switch v := values[f.Name]; {
		case !tfvalue.Known(v), slices.Contains(s.Hidden, prefix+f.Name):
			return false
		case f.Mode == attr.Computed, f.Secret, f.WriteOnly:
			return false
		case f.Block, f.Mode == attr.Required:
			return true
		case f.Mode == attr.Clears && !tfvalue.Known(f.Default):
			return true // leaving it out would unset it
		case f.Nesting == attr.Single:
			return len(s.worthWriting(prefix+f.Name+".", f.Fields, tfvalue.AsObject(v))) > 0
		case attr.Blank(v):
			return false
		default:
			return slices.Contains(s.Leading, prefix+f.Name) || !tfvalue.Equal(v, f.Default)
		}
	})
	rank := func(f attr.Field) int {
		if i := slices.Index(s.Leading, prefix+f.Name); i >= 0 {
			return i
		}
		return len(s.Leading)
	}
	slices.SortStableFunc(fields, func(a, b attr.Field) int { return cmp.Compare(rank(a), rank(b)) })
	return fields
}

// configuration returns the values that core would read from what is written of an object.
func (s Style) configuration(prefix string, fields attr.Fields, values tfvalue.Object) tfvalue.Object {
	config := tfvalue.Object{}
	for _, f := range s.worthWriting(prefix, fields, values) {
		if f.Nesting == attr.Leaf || f.Nesting == attr.Map {
			config[f.Name] = values[f.Name]
			continue
		}
		var objects []tfvalue.Object
		for _, object := range f.Objects(values[f.Name]) {
			objects = append(objects, s.configuration(prefix+f.Name+".", f.Fields, object))
		}
		config[f.Name] = f.Value(objects...)
	}
	return config
}

package attr

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/effect"
)

// WithEffectFields adds the attributes that hold effects, keeping the fields sorted by name.
func (fs Fields) WithEffectFields() Fields {
	all := slices.Concat(fs, Fields{
		reportedField(effect.PlannedAttribute, effect.PlannedType),
		reportedField(effect.DestroyAttribute, effect.DestroyType),
	})
	slices.SortFunc(all, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// reportedField describes an attribute that the provider fills in by itself.
func reportedField(name string, typ tftypes.Type) Field {
	field := Field{Name: name, Type: typ, Mode: Computed, Local: true}
	if list, ok := typ.(tftypes.List); ok {
		field.Nesting = List
		typ = list.ElementType
	} else if typ.Is(tftypes.Object{}) {
		field.Nesting = Single
	}
	object, _ := typ.(tftypes.Object)
	for _, child := range slices.Sorted(maps.Keys(object.AttributeTypes)) {
		field.Fields = append(field.Fields, reportedField(child, object.AttributeTypes[child]))
	}
	return field
}

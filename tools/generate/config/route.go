package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
)

// ParentAttributes lists the attributes in the paths of the option "parents".
func (e *Entry) ParentAttributes() []string {
	names := generic.Template(strings.Join(e.Parents, "")).Names()
	slices.Sort(names)
	return slices.Compact(names)
}

// addRouteAttributes adds the attributes that choose among parents or kinds.
func (e *Entry) addRouteAttributes() {
	for _, name := range e.ParentAttributes() {
		e.Attributes[name] = &Attribute{
			Wire: strings.TrimSuffix(name, "_id") + ".id", Extra: true, Clears: true, Replace: true,
		}
	}
	if e.Kinds != nil {
		e.Attributes[generic.KindAttribute] = e.kindAttribute()
		e.Attributes[generic.KindAttribute].Replace = true
	}
}

func (e *Entry) kindAttribute() *Attribute {
	return &Attribute{Local: true, Required: true, Enum: slices.Sorted(maps.Keys(e.Kinds))}
}

// addRouteInputs returns a resource's data source the arguments that choose a parent or a kind.
func (e *Entry) addRouteInputs(source *Entry) {
	source.By = slices.Concat(source.By, e.ParentAttributes())
	if e.Kinds != nil {
		source.Attributes = map[string]*Attribute{generic.KindAttribute: e.kindAttribute()}
	}
}

package adopt

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// EditObjects calls edit for each object in a list or map attribute, with its index or key, and stores the
// edited objects. It is a helper for [Fleet.Trim].
func EditObjects(values tfvalue.Object, name string, edit func(key string, object tfvalue.Object)) {
	if !values.Known(name) {
		return
	}
	typ := values[name].Type()
	edited := func(key string, v tftypes.Value) tftypes.Value {
		object := tfvalue.AsObject(v)
		edit(key, object)
		return object.Value(v.Type())
	}
	if typ.Is(tftypes.Map{}) {
		entries := tfvalue.Object{}
		for key, entry := range values.Object(name) {
			entries[key] = edited(key, entry)
		}
		values[name] = entries.Value(typ)
		return
	}
	var items []tftypes.Value
	for i, item := range tfvalue.AsList(values[name]) {
		items = append(items, edited(strconv.Itoa(i), item))
	}
	values[name] = tfvalue.List(typ, items...)
}

// Drop removes the values that equal the usual ones.
func Drop(values, usual tfvalue.Object) {
	for name, value := range usual {
		if tfvalue.Equal(values[name], value) {
			delete(values, name)
		}
	}
}

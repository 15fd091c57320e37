package attr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// encodeNamed encodes a map as a list of objects that each have a name and a value.
func encodeNamed(_ Field, v tftypes.Value) (wire.Value, error) {
	entries := tfvalue.AsObject(v)
	list := []wire.Object{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		list = append(list, wire.Object{"name": name, "value": tfvalue.AsText(entries[name])})
	}
	return wire.Of(list), nil
}

func decodeNamed(f Field, apiValue wire.Value) tftypes.Value {
	entries := tfvalue.Object{}
	for _, item := range listOf(apiValue) {
		entries[item.Object().String("name")] = tfvalue.String(item.Object().String("value"))
	}
	return entries.Value(f.Type)
}

var majorMinor = regexp.MustCompile(`^([0-9]+)\.([0-9]+)$`)

func encodeVersion(_ Field, v tftypes.Value) (wire.Value, error) {
	parts := majorMinor.FindStringSubmatch(tfvalue.AsText(v))
	if parts == nil {
		return wire.Value{}, fmt.Errorf(`%q is not a version; write one such as "4.7"`, tfvalue.AsText(v))
	}
	return wire.Of(wire.Object{"major": parts[1], "minor": parts[2]}), nil
}

func decodeVersion(_ Field, apiValue wire.Value) tftypes.Value {
	return tfvalue.String(apiValue.Object().String("major") + "." + apiValue.Object().String("minor"))
}

// exceptCodec returns the codec for a list to which the engine adds an item of its own. State omits that item.
func exceptCodec(item string) codec {
	return codec{Field.encodePlain, func(f Field, apiValue wire.Value) tftypes.Value {
		kept := slices.DeleteFunc(slices.Clone(listOf(apiValue)), wire.Of(item).Equal)
		return decodePlain(f.Type, wire.Of(kept), "")
	}}
}

// plusCodec is like except, but state shows the engine's item unless the configuration leaves it out.
func plusCodec(item string) codec {
	return codec{Field.encodePlain, func(f Field, apiValue wire.Value) tftypes.Value {
		items := listOf(apiValue)
		if !slices.ContainsFunc(items, wire.Of(item).Equal) {
			items = append(slices.Clone(items), wire.Of(item))
		}
		return decodePlain(f.Type, wire.Of(items), "")
	}}
}

package attr

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// FromState decodes the JSON of a stored state, which may have more, fewer or differently typed attributes
// than the schema. Peer is true if another provider for the same engine wrote that state.
func (fs Fields) FromState(doc wire.Object, peer bool) tfvalue.Object {
	values := tfvalue.Object{}
	for _, f := range fs {
		v := f.FromState(wire.Of(doc[f.Name]), peer)
		switch {
		case f.WriteOnly:
			v = f.None()
		case tfvalue.Null(v), peer && f.Mode == Clears && Blank(v):
			// The older plugin SDK stores "" and [] for what was omitted.
			v = f.priorOrDefault(tftypes.Value{})
		}
		values[f.Name] = v
	}
	return values
}

// FromState decodes one attribute of a stored state; see [Fields.FromState].
func (f Field) FromState(apiValue wire.Value, peer bool) tftypes.Value {
	switch {
	case apiValue.Absent():
		return tfvalue.NullOf(f.Type)
	case f.Nesting == Leaf:
		return decodePlain(f.Type, apiValue, "")
	case f.Nesting == Map:
		entries := tfvalue.Object{}
		for key, entry := range apiValue.Object() {
			entries[key] = f.Fields.FromState(wire.Of(entry).Object(), peer).Value(tfvalue.ElementType(f.Type))
		}
		return entries.Value(f.Type)
	}
	var objects []tfvalue.Object
	for _, item := range listOf(apiValue) {
		objects = append(objects, f.Fields.FromState(item.Object(), peer))
	}
	return f.Value(objects...)
}

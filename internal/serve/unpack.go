package serve

import (
	"bytes"
	"errors"
	"sort"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

type unpacker struct{ *msgpack.Decoder }

var errShape = errors.New("the value does not fit the schema")

// unpack decodes a configuration or a state. Like the framework, it turns an empty list of blocks into null.
func unpack(data []byte, typ tftypes.Type, fields attr.Fields) (tftypes.Value, error) {
	return unpacker{msgpack.NewDecoder(bytes.NewReader(data))}.value(typ, fields)
}

func (u unpacker) value(typ tftypes.Type, fields attr.Fields) (tftypes.Value, error) {
	switch code, err := u.PeekCode(); {
	case err != nil:
		return tftypes.Value{}, err
	case code == msgpcode.Nil:
		return tfvalue.NullOf(typ), u.Skip()
	case msgpcode.IsExt(code):
		return tfvalue.UnknownOf(typ), u.Skip()
	}
	switch typ.(type) {
	case tftypes.Object, tftypes.Map:
		return u.objectOrMap(typ, fields)
	case tftypes.List, tftypes.Set:
		n, err := u.DecodeArrayLen()
		items := make([]tftypes.Value, max(n, 0))
		for i := 0; i < n && err == nil; i++ {
			items[i], err = u.value(tfvalue.ElementType(typ), fields)
		}
		if err != nil {
			return tftypes.Value{}, err
		}
		return tfvalue.List(typ, items...), nil
	}
	switch {
	case typ.Is(tftypes.String):
		text, err := u.DecodeString()
		return tfvalue.String(text), err
	case typ.Is(tftypes.Bool):
		b, err := u.DecodeBool()
		return tfvalue.Bool(b), err
	}
	raw, err := u.DecodeRaw()
	if err != nil {
		return tftypes.Value{}, err
	}
	return tfprotov6.DynamicValue{MsgPack: raw}.Unmarshal(typ)
}

func (u unpacker) objectOrMap(typ tftypes.Type, fields attr.Fields) (tftypes.Value, error) {
	n, err := u.DecodeMapLen()
	_, isObject := typ.(tftypes.Object)
	if err != nil || isObject && n != len(fields) {
		return tftypes.Value{}, errors.Join(err, errShape)
	}
	values := make(map[string]tftypes.Value, n)
	for range n {
		name, err := u.DecodeString()
		if err == nil && isObject {
			values[name], err = u.attribute(name, fields)
		} else if err == nil {
			values[name], err = u.value(tfvalue.ElementType(typ), fields)
		}
		if err != nil {
			return tftypes.Value{}, err
		}
	}
	return tftypes.NewValue(typ, values), nil
}

func (u unpacker) attribute(name string, fields attr.Fields) (tftypes.Value, error) {
	// The generator sorts fields by name.
	i := sort.Search(len(fields), func(i int) bool { return fields[i].Name >= name })
	if i == len(fields) || fields[i].Name != name {
		return tftypes.Value{}, errShape
	}
	f := &fields[i]
	v, err := u.value(f.Type, f.Fields)
	if err == nil && repeatedBlock(f) && tfvalue.Empty(v) {
		v = f.None()
	}
	return v, err
}

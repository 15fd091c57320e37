package serve

import (
	"errors"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// repack converts the JSON of a state file to MessagePack. It reports false if a value does not fit the
// schema.
func repack(state []byte, fields attr.Fields) ([]byte, bool) {
	doc, err := wire.Decode(state)
	if err != nil || doc == nil {
		return nil, false
	}
	p := newPacker()
	err = p.storedObject(doc, fields)
	return p.buffer.Bytes(), err == nil
}

func (p packer) storedObject(doc wire.Object, fields attr.Fields) error {
	err := p.EncodeMapLen(len(fields))
	for i := range fields {
		f := &fields[i]
		err = errors.Join(err, p.EncodeString(f.Name))
		if value := wire.Of(doc[f.Name]); f.WriteOnly || value.Absent() {
			err = errors.Join(err, p.none(f))
		} else {
			err = errors.Join(err, p.stored(value, f.Type, f.Fields))
		}
	}
	return err
}

func (p packer) stored(value wire.Value, typ tftypes.Type, fields attr.Fields) error {
	if value.Absent() {
		return p.EncodeNil()
	}
	object, list := value.Object(), value.List()
	switch typ.(type) {
	case tftypes.Object:
		if object == nil {
			return errShape
		}
		return p.storedObject(object, fields)
	case tftypes.Map:
		if object == nil {
			return errShape
		}
		err := p.EncodeMapLen(len(object))
		for key, entry := range object {
			err = errors.Join(err, p.EncodeString(key), p.stored(wire.Of(entry), tfvalue.ElementType(typ), fields))
		}
		return err
	case tftypes.List, tftypes.Set:
		if list == nil {
			return errShape
		}
		err := p.EncodeArrayLen(len(list))
		for _, item := range list {
			err = errors.Join(err, p.stored(item, tfvalue.ElementType(typ), fields))
		}
		return err
	}
	return p.storedScalar(value, typ)
}

func (p packer) storedScalar(value wire.Value, typ tftypes.Type) error {
	text, ok := value.Text()
	switch {
	case !ok:
		return errShape
	case typ.Is(tftypes.Bool):
		b, err := strconv.ParseBool(text)
		return errors.Join(err, p.EncodeBool(b))
	case typ.Is(tftypes.Number):
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return p.EncodeInt(n)
		}
		// Any other number is sent as text, which keeps it exact.
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return err
		}
	}
	return p.EncodeString(text)
}

package serve

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// unknown is the protocol's MessagePack encoding of an unknown value.
const unknown = "\xd4\x00\x00"

// packer writes the protocol's MessagePack. Writing to its buffer cannot fail.
type packer struct {
	*msgpack.Encoder
	buffer *bytes.Buffer
}

func newPacker() packer {
	buffer := new(bytes.Buffer)
	return packer{msgpack.NewEncoder(buffer), buffer}
}

// pack encodes a state or a plan. Like the framework, it writes an empty list for an absent repeated block,
// and null for a write-only attribute.
func pack(v tftypes.Value, fields attr.Fields) ([]byte, error) {
	p := newPacker()
	err := p.value(v, fields)
	return p.buffer.Bytes(), err
}

// value encodes v. If v holds objects, fields describes them.
func (p packer) value(v tftypes.Value, fields attr.Fields) error {
	switch {
	case tfvalue.Unknown(v):
		_, err := p.buffer.WriteString(unknown)
		return err
	case tfvalue.Null(v):
		return p.EncodeNil()
	}
	switch v.Type().(type) {
	case tftypes.Object:
		return p.object(tfvalue.AsObject(v), fields)
	case tftypes.Map:
		entries := tfvalue.AsObject(v)
		err := p.EncodeMapLen(len(entries))
		for key, entry := range entries {
			err = errors.Join(err, p.EncodeString(key), p.value(entry, fields))
		}
		return err
	case tftypes.List, tftypes.Set:
		items := tfvalue.AsList(v)
		err := p.EncodeArrayLen(len(items))
		for _, item := range items {
			err = errors.Join(err, p.value(item, fields))
		}
		return err
	}
	return p.scalar(v)
}

func (p packer) object(object tfvalue.Object, fields attr.Fields) error {
	err := p.EncodeMapLen(len(fields))
	for i := range fields {
		f := &fields[i]
		err = errors.Join(err, p.EncodeString(f.Name))
		if v := object[f.Name]; f.WriteOnly || tfvalue.Null(v) {
			err = errors.Join(err, p.none(f))
		} else {
			err = errors.Join(err, p.value(v, f.Fields))
		}
	}
	return err
}

func (p packer) none(f *attr.Field) error {
	if repeatedBlock(f) {
		return p.EncodeArrayLen(0)
	}
	return p.EncodeNil()
}

func repeatedBlock(f *attr.Field) bool { return f.Block && f.Nesting != attr.Single }

func (p packer) scalar(v tftypes.Value) error {
	switch {
	case v.Type().Is(tftypes.String):
		return p.EncodeString(tfvalue.AsString(v))
	case v.Type().Is(tftypes.Bool):
		return p.EncodeBool(tfvalue.AsBool(v))
	}
	var number big.Float
	if err := v.As(&number); err != nil {
		return err
	}
	if n, accuracy := number.Int64(); accuracy == big.Exact {
		return p.EncodeInt(n)
	}
	if f, accuracy := number.Float64(); accuracy == big.Exact && !number.IsInt() {
		return p.EncodeFloat64(f)
	}
	return p.EncodeString(number.Text('f', -1))
}

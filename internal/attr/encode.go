package attr

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Encode returns the API document for the values. It leaves out null, unknown, computed and local ones.
func (fs Fields) Encode(values tfvalue.Object) (wire.Object, error) {
	doc := wire.Object{}
	for _, f := range fs {
		v := values[f.Name]
		if !f.Mapped() || f.Mode == Computed || !tfvalue.Known(v) {
			continue
		}
		apiValue, err := f.Encode(v)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		case apiValue.Absent():
		case f.Wire == "":
			doc.Merge(apiValue.Object())
		default:
			doc.Set(f.Wire, apiValue)
		}
	}
	return doc, nil
}

// Encode converts a known attribute value to the value of its API field.
func (f Field) Encode(v tftypes.Value) (wire.Value, error) {
	switch {
	case f.Nesting != Leaf:
		return f.encodeObjects(v)
	case f.Codec != "":
		return codecOf(f.Codec).encode(f, v)
	}
	return f.encodePlain(v)
}

func (f Field) encodeObjects(v tftypes.Value) (wire.Value, error) {
	docs := []wire.Object{}
	for _, object := range f.Objects(v) {
		doc, err := f.Fields.Encode(object)
		if err != nil {
			return wire.Value{}, err
		}
		docs = append(docs, doc)
	}
	switch {
	case f.Repeated:
		return wire.Of(docs), nil
	case len(docs) == 0:
		return wire.Value{}, nil
	}
	return wire.Of(docs[0]), nil
}

func (f Field) encodePlain(v tftypes.Value) (wire.Value, error) {
	items := []tftypes.Value{v}
	switch f.Type.(type) {
	case tftypes.Map:
		doc := wire.Object{}
		for key, item := range tfvalue.AsObject(v) {
			doc[key] = tfvalue.AsText(item)
		}
		return wire.Of(doc), nil
	case tftypes.List, tftypes.Set:
		items = tfvalue.AsList(v)
	default:
		if !f.Repeated {
			return f.Kind.encode(tfvalue.AsText(v))
		}
	}
	apiValues := make([]wire.Value, len(items))
	for i, item := range items {
		apiValue, err := f.Kind.encode(tfvalue.AsText(item))
		if err != nil {
			return wire.Value{}, err
		}
		if f.Item != "" {
			holder := wire.Object{}
			holder.Set(f.Item, apiValue)
			apiValue = wire.Of(holder)
		}
		apiValues[i] = apiValue
	}
	return wire.Of(apiValues), nil
}

func (k Kind) encode(text string) (wire.Value, error) {
	apiValue := wire.Of(text)
	switch k {
	case Integer:
		n, ok := apiValue.Int()
		if exact, _ := apiValue.Float(); !ok || exact != float64(n) {
			return wire.Value{}, fmt.Errorf("%q is not a whole number", text)
		}
		return wire.Of(n), nil
	case Decimal:
		if n, ok := apiValue.Float(); ok {
			return wire.Of(n), nil
		}
		return wire.Value{}, fmt.Errorf("%q is not a number", text)
	case Boolean:
		if b, ok := apiValue.Bool(); ok {
			return wire.Of(b), nil
		}
		return wire.Value{}, fmt.Errorf("%q is neither true nor false", text)
	case Text:
	}
	return apiValue, nil
}

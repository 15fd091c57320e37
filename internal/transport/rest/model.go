package rest

import (
	"maps"
	"net/url"
	"reflect"
	"strings"
	"sync"

	"github.com/virtform/virtform/internal/transport/wire"
)

// extraField is the name of the field in which a model keeps the JSON fields that it does not declare.
const extraField = "Extra"

// Decode converts a document, or any other [wire.Value], to a generated model, a list or a scalar. It accepts
// every spelling of a scalar that the engines use. It cannot fail: a field that is unknown or has an
// unexpected type is kept in the model's Extra, so that [Encode] restores the document.
func Decode[T any](document any) T {
	var result T
	decode(wire.Of(document), reflect.ValueOf(&result).Elem())
	return result
}

// DecodeAll decodes each item of a listing.
func DecodeAll[T any](documents []wire.Object) []T {
	var results []T
	for _, document := range documents {
		results = append(results, Decode[T](document))
	}
	return results
}

// decode reports whether the value has the target's shape.
func decode(value wire.Value, target reflect.Value) bool {
	switch target := target.Addr().Interface().(type) {
	case *wire.Value:
		*target = value
		return !value.Absent()
	case *wire.Object:
		*target = value.Object()
		return *target != nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		pointer := reflect.New(target.Type().Elem())
		if !decode(value, pointer.Elem()) {
			return false
		}
		target.Set(pointer)
		return true
	case reflect.Struct:
		return decodeModel(value.Object(), target)
	case reflect.Slice:
		return decodeList(value.List(), target)
	case reflect.Bool:
		b, ok := value.Bool()
		target.SetBool(b)
		return ok
	case reflect.Int64:
		n, ok := value.Int()
		target.SetInt(n)
		return ok
	case reflect.Float64:
		f, ok := value.Float()
		target.SetFloat(f)
		return ok
	default:
		text, ok := value.Text()
		target.SetString(text)
		return ok
	}
}

func decodeModel(document wire.Object, target reflect.Value) bool {
	fields := fieldsOf(target.Type())
	var extra wire.Object
	for name, item := range document {
		if index, known := fields[name]; known && decode(wire.Of(item), target.Field(index)) {
			continue
		}
		if extra == nil {
			extra = wire.Object{}
		}
		extra[name] = item
	}
	target.FieldByName(extraField).Set(reflect.ValueOf(extra))
	return document != nil
}

func decodeList(items []wire.Value, target reflect.Value) bool {
	if items == nil {
		return false
	}
	list := reflect.MakeSlice(target.Type(), len(items), len(items))
	for i, item := range items {
		if !decode(item, list.Index(i)) {
			return false
		}
	}
	target.Set(list)
	return true
}

// Encode converts models to one document. If several models set a field, the last one wins. A nil field is
// left out and any other is written, even if it is false, 0, "" or an empty list.
func Encode[T any](models ...T) wire.Object {
	document := wire.Object{}
	for _, model := range models {
		if value := reflect.Indirect(reflect.ValueOf(model)); value.IsValid() {
			maps.Copy(document, encode(value).(wire.Object))
		}
	}
	return document
}

// encode returns one of the types that [wire.Of] takes.
func encode(value reflect.Value) any {
	switch untyped := value.Interface().(type) {
	case wire.Value, wire.Object, []string:
		return untyped
	}
	switch value.Kind() {
	case reflect.Pointer:
		return encode(value.Elem())
	case reflect.Struct:
		document := value.FieldByName(extraField).Interface().(wire.Object).Clone()
		for name, index := range fieldsOf(value.Type()) {
			if field := value.Field(index); !field.IsZero() {
				document.Set(name, encode(field))
			}
		}
		return document
	case reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = encode(value.Index(i))
		}
		return items
	case reflect.String:
		return value.String()
	default:
		return value.Interface()
	}
}

// Query converts parameters to a URL's query.
func Query(params wire.Object) url.Values {
	query := url.Values{}
	for name, param := range params {
		value := wire.Of(param)
		for _, item := range append(value.List(), value) {
			if text, ok := item.Text(); ok {
				query.Add(name, text)
			}
		}
	}
	return query
}

var fieldIndexes sync.Map

// fieldsOf maps the JSON name of each of a model's fields to its index.
func fieldsOf(model reflect.Type) map[string]int {
	if known, ok := fieldIndexes.Load(model); ok {
		return known.(map[string]int)
	}
	indexes := map[string]int{}
	for field := range model.Fields() {
		if field.Name != extraField {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			indexes[name] = field.Index[0]
		}
	}
	fieldIndexes.Store(model, indexes)
	return indexes
}

// Value returns what a model's field points to, or the zero value if the field is not set.
func Value[T any](field *T) T {
	if field == nil {
		var zero T
		return zero
	}
	return *field
}

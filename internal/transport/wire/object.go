package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Object is a JSON object that an engine sends or receives. A path names a field at any depth, with dots
// between the names: "cpu.topology.cores". The typed readers return the zero value for a field that is absent
// or has another type.
type Object map[string]any

// Decode reads a JSON object.
func Decode(data []byte) (Object, error) {
	// json.Unmarshal would scan the text twice more.
	var o Object
	if err := o.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	return o, nil
}

// UnmarshalJSON keeps numbers as text, so that 64-bit sizes stay exact.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode((*map[string]any)(o)); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("text follows the JSON object")
	}
	return nil
}

// Get returns the field at path.
func (o Object) Get(path string) Value {
	for {
		name, rest, nested := strings.Cut(path, ".")
		field := Of(o[name])
		if !nested {
			return field
		}
		o = field.Object()
		path = rest
	}
}

// Has reports whether the field at path is present and not null.
func (o Object) Has(path string) bool { return !o.Get(path).Absent() }

// String returns the scalar at path as text.
func (o Object) String(path string) string {
	text, _ := o.Get(path).Text()
	return text
}

// Int returns the scalar at path as an integer.
func (o Object) Int(path string) int64 {
	n, _ := o.Get(path).Int()
	return n
}

// Bool returns the scalar at path as a boolean.
func (o Object) Bool(path string) bool {
	b, _ := o.Get(path).Bool()
	return b
}

// Object returns the object at path.
func (o Object) Object(path string) Object { return o.Get(path).Object() }

// Objects returns the objects of the list at path.
func (o Object) Objects(path string) []Object {
	var objects []Object
	for _, item := range o.Get(path).List() {
		if object := item.Object(); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Strings returns the scalars of the list at path as text.
func (o Object) Strings(path string) []string {
	var texts []string
	for _, item := range o.Get(path).List() {
		if text, ok := item.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Set stores a value at path, creating its parent objects. The value is a [Value] or anything that [Of]
// accepts.
func (o Object) Set(path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		o[name] = Of(value).raw
		return
	}
	child := o.Object(name)
	if child == nil {
		child = Object{}
		o[name] = child
	}
	child.Set(rest, value)
}

// Delete removes the field at path.
func (o Object) Delete(path string) {
	if name, rest, nested := strings.Cut(path, "."); nested {
		o.Object(name).Delete(rest)
	} else {
		delete(o, name)
	}
}

// Merge copies other's fields into o. Objects merge field by field; lists
// and scalars are replaced. Afterwards o shares no object with other.
func (o Object) Merge(other Object) {
	for name, field := range other {
		theirs := Of(field).Object()
		if theirs == nil {
			o[name] = field
			continue
		}
		ours := Of(o[name]).Object()
		if ours == nil {
			ours = Object{}
			o[name] = ours
		}
		ours.Merge(theirs)
	}
}

// Clone returns a copy that Set, Delete and Merge can change without affecting o.
func (o Object) Clone() Object {
	clone := make(Object, len(o))
	clone.Merge(o)
	return clone
}

package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Object is a JSON object as an engine sends or takes it. A path names a member
// at any depth, with dots between the names: "cpu.topology.cores". The typed
// readers give the zero value for a member that is absent or of another shape.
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

// Get gives the member at path.
func (o Object) Get(path string) Value {
	for {
		name, rest, nested := strings.Cut(path, ".")
		member := Of(o[name])
		if !nested {
			return member
		}
		o, path = member.Object(), rest
	}
}

// Has reports whether the member at path is present and not null.
func (o Object) Has(path string) bool { return !o.Get(path).Absent() }

// String gives the scalar at path as text.
func (o Object) String(path string) string { text, _ := o.Get(path).Text(); return text }

// Int gives the scalar at path as an integer.
func (o Object) Int(path string) int64 { n, _ := o.Get(path).Int(); return n }

// Bool gives the scalar at path as a boolean.
func (o Object) Bool(path string) bool { b, _ := o.Get(path).Bool(); return b }

// Object gives the object at path.
func (o Object) Object(path string) Object { return o.Get(path).Object() }

// Objects gives the objects of the list at path.
func (o Object) Objects(path string) []Object {
	var objects []Object
	for _, item := range o.Get(path).List() {
		if object := item.Object(); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Strings gives the scalars of the list at path as text.
func (o Object) Strings(path string) []string {
	var texts []string
	for _, item := range o.Get(path).List() {
		if text, ok := item.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Set stores a value at path, making the objects above it. The value is a
// [Value] or anything that [Of] takes.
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

// Delete removes the member at path.
func (o Object) Delete(path string) {
	if name, rest, nested := strings.Cut(path, "."); nested {
		o.Object(name).Delete(rest)
	} else {
		delete(o, name)
	}
}

// Merge copies other's members into o. Objects merge member by member; lists
// and scalars are replaced. Afterwards o shares no object with other.
func (o Object) Merge(other Object) {
	for name, member := range other {
		theirs := Of(member).Object()
		if theirs == nil {
			o[name] = member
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

// Clone gives a copy on which Set, Delete and Merge leave o alone.
func (o Object) Clone() Object {
	clone := make(Object, len(o))
	clone.Merge(o)
	return clone
}

// Into decodes o into a typed model of the generated client.
func (o Object) Into(model any) error {
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, model)
}

package rest

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"github.com/virtform/virtform/internal/wire"
)

// UnmarshalOpen decodes an object into the struct that fields points to, and
// the members for which that has no field, such as net0, into others.
func UnmarshalOpen(data []byte, fields any, others *map[string]any) error {
	if err := json.Unmarshal(data, fields); err != nil {
		return err
	}
	var members wire.Object
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for field := range reflect.TypeOf(fields).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(members, name)
	}
	*others = members
	return nil
}

// MarshalOpen undoes [UnmarshalOpen].
func MarshalOpen(fields any, others map[string]any) ([]byte, error) {
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	members, err := wire.Decode(data)
	if err != nil {
		return nil, err
	}
	maps.Copy(members, others)
	return json.Marshal(members)
}

package acctest

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// StateFile is where a workspace keeps its state.
const StateFile = "terraform.tfstate"

func (w *Workspace) state() wire.Object {
	w.T.Helper()
	state, err := wire.Decode([]byte(w.ReadFile(StateFile)))
	check(w.T, err)
	return state
}

// Resources returns the attributes of every resource and data source in state, by address.
func (w *Workspace) Resources() map[string]wire.Object {
	w.T.Helper()
	all := map[string]wire.Object{}
	for _, resource := range w.state().Objects("resources") {
		address := resource.String("type") + "." + resource.String("name")
		if resource.String("mode") == "data" {
			address = "data." + address
		}
		if resource.Has("module") {
			address = resource.String("module") + "." + address
		}
		for _, instance := range resource.Objects("instances") {
			key := ""
			if instance.Has("index_key") {
				key = "[" + formatValue(instance.Get("index_key"), true) + "]"
			}
			all[address+key] = instance.Object("attributes")
		}
	}
	return all
}

// Attr returns an attribute from state, by a path such as "disks.root.id" or
// "disk.0.size". A null is "", a list or an object is JSON, and "#" is a length.
func (w *Workspace) Attr(address, path string) string {
	w.T.Helper()
	attributes, ok := w.Resources()[address]
	if !ok {
		w.T.Fatalf("state has no %s", address)
	}
	return formatValue(ValueAt(attributes, path), false)
}

// ValueAt returns the value at a dotted path. A number steps into a list, and "#" is the length of a
// list or an object.
func ValueAt(doc wire.Object, path string) wire.Value {
	v := wire.Of(doc)
	for step := range strings.SplitSeq(path, ".") {
		switch i, err := strconv.Atoi(step); {
		case step == "#":
			v = wire.Of(len(v.List()) + len(v.Object()))
		case err == nil && i < len(v.List()):
			v = v.List()[i]
		default:
			v = wire.Of(v.Object()[step])
		}
	}
	return v
}

// ExpectAttrs expects attributes in state; see [Workspace.Attr].
func (w *Workspace) ExpectAttrs(address string, want map[string]string) {
	w.T.Helper()
	for path, value := range want {
		if got := w.Attr(address, path); got != value {
			w.T.Errorf("%s.%s is %q, want %q", address, path, got, value)
		}
	}
}

// Output returns an output from state, in the same format as [Workspace.Attr].
func (w *Workspace) Output(name string) string {
	w.T.Helper()
	return formatValue(w.state().Object("outputs").Object(name).Get("value"), false)
}

// formatValue returns a scalar as text, or as JSON if quoted is true. Any other value is JSON, and null is "".
func formatValue(v wire.Value, quoted bool) string {
	if text, ok := v.Text(); ok && !quoted || v.Absent() {
		return text
	}
	data, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

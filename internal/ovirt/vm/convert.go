package vm

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// This file converts the fields whose shape differs from that of their attribute in a way that no codec
// covers.

const (
	hugePagesProperty = "hugepages"
	noRNG             = "none"
)

// stringCollection builds a list or set of strings.
func stringCollection(typ tftypes.Type, items []string) tftypes.Value {
	return tfvalue.List(typ, tfvalue.AsList(tfvalue.Strings(items))...)
}

// distinctValues returns the sorted, distinct values that the objects have in one field.
func distinctValues(objects []wire.Object, field string) []string {
	var values []string
	for _, object := range objects {
		values = append(values, object.String(field))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// listReader reads a list at the field's path. The engine leaves an empty list out.
func listReader(f attr.Field) func(wire.Object, tftypes.Type) tftypes.Value {
	return func(doc wire.Object, typ tftypes.Type) tftypes.Value {
		return tfvalue.List(typ, tfvalue.AsList(f.DecodeValue(doc.Get(f.Wire)))...)
	}
}

// readPairs turns a list of objects into a map, using one field as the key and another as the value.
func readPairs(objects []wire.Object, key, value string) tfvalue.Object {
	pairs := tfvalue.Object{}
	for _, object := range objects {
		pairs[object.String(key)] = tfvalue.String(object.String(value))
	}
	return pairs
}

// writePairs is the inverse of readPairs.
func writePairs(pairs tfvalue.Object, key, value string) []wire.Object {
	objects := []wire.Object{}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		objects = append(objects, wire.Object{key: name, value: tfvalue.AsText(pairs[name])})
	}
	return objects
}

func properties(doc wire.Object) tfvalue.Object {
	return readPairs(doc.Objects("custom_properties.custom_property"), "name", "value")
}

func readProperties(doc wire.Object, typ tftypes.Type) tftypes.Value {
	pairs := properties(doc)
	delete(pairs, hugePagesProperty)
	return pairs.Value(typ)
}

func readHugePages(doc wire.Object, _ tftypes.Type) tftypes.Value {
	size, _ := wire.Of(properties(doc).String(hugePagesProperty)).Int()
	return tfvalue.Int(size)
}

func writeProperties(body wire.Object, values tfvalue.Object) {
	pairs := tfvalue.Object{}
	maps.Copy(pairs, values.Object("custom_properties"))
	if values.Int("huge_pages") != 0 {
		pairs[hugePagesProperty] = values["huge_pages"]
	}
	body.Set("custom_properties.custom_property", writePairs(pairs, "name", "value"))
}

// sameCPUMode follows the engine, which stores only whether the mode is host_passthrough.
func sameCPUMode(a, b tftypes.Value) bool {
	return (tfvalue.AsString(a) == "host_passthrough") == (tfvalue.AsString(b) == "host_passthrough")
}

func readPinning(doc wire.Object, typ tftypes.Type) tftypes.Value {
	return readPairs(doc.Objects("cpu.cpu_tune.vcpu_pins.vcpu_pin"), "vcpu", "cpu_set").Value(typ)
}

func writePinning(body wire.Object, values tfvalue.Object) {
	body.Set("cpu.cpu_tune", wire.Object{})
	if pins := values.Object("cpu_pinning"); len(pins) > 0 {
		body.Set("cpu.cpu_tune.vcpu_pins.vcpu_pin", writePairs(pins, "vcpu", "cpu_set"))
	}
}

// writePlacement always sends the hosts, because the engine clears them if a policy has none.
func writePlacement(body wire.Object, values tfvalue.Object) {
	hosts := []wire.Object{}
	for _, id := range values.Strings("placement_policy_host_ids") {
		hosts = append(hosts, engine.Ref(id))
	}
	body.Set("placement_policy.hosts.host", hosts)
	if values.Known("placement_policy_affinity") {
		body.Set("placement_policy.affinity", values.String("placement_policy_affinity"))
	}
}

// writeLatestVersion adds an empty template, since the engine ignores the flag without one.
func writeLatestVersion(body wire.Object, values tfvalue.Object) {
	body.Set("use_latest_template_version", values.Bool("use_latest_template_version"))
	body.Set("template", wire.Object{})
}

func writeRNG(body wire.Object, values tfvalue.Object) {
	body.Set("rng_device", wire.Object{})
	if source := values.String("rng_device"); source != noRNG {
		body.Set("rng_device.source", source)
	}
}

func readSSO(doc wire.Object, _ tftypes.Type) tftypes.Value {
	return tfvalue.Bool(len(doc.Objects("sso.methods.method")) > 0)
}

func writeSSO(body wire.Object, values tfvalue.Object) {
	methods := []wire.Object{}
	if values.Bool("sso") {
		methods = append(methods, engine.Ref("guest_agent"))
	}
	body.Set("sso.methods.method", methods)
}

func readCompatibility(doc wire.Object, _ tftypes.Type) tftypes.Value {
	version := doc.Object("custom_compatibility_version")
	if !version.Has("major") {
		return tfvalue.String("")
	}
	return tfvalue.String(version.String("major") + "." + version.String("minor"))
}

func writeCompatibility(body wire.Object, values tfvalue.Object) {
	version := wire.Object{}
	if major, minor, ok := strings.Cut(values.String("custom_compatibility_version"), "."); ok {
		version = wire.Object{"major": major, "minor": minor}
	}
	body.Set("custom_compatibility_version", version)
}

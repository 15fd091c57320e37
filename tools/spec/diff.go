package main

import (
	"maps"
	"slices"

	"github.com/virtform/virtform/spec"
)

// change is one difference between two versions.
type change struct {
	kind changeKind
	// owner is a component's name, or an operation as "GET /vms".
	owner string
	// member is a path below the owner, or "" if the owner itself was added or dropped.
	member string
	// detail is the type, or both types. An enum's value has none.
	detail string
}

type changeKind string

const (
	added   changeKind = "Added"
	dropped changeKind = "Dropped"
	retyped changeKind = "Retyped"
)

func operationName(op *spec.Operation) string { return op.Method + " " + op.Path }

// diff compares two versions, each as [spec.Document.At] gives it. It lists what was
// added or dropped, but not the children of that.
func diff(before, after *spec.Document) []change {
	var d differ
	old, now := owners(before), owners(after)
	for _, name := range keysOfBoth(old, now) {
		d.owner = name
		d.compare("", old[name], now[name])
	}
	return d.changes
}

// owners returns each component and operation as a schema. An operation's members
// are its parameters and "answer".
func owners(doc *spec.Document) map[string]*spec.Schema {
	out := map[string]*spec.Schema{}
	for name, component := range doc.Components.Schemas {
		if component.List == "" { // a wrapper comes and goes with the member that uses it
			out[name] = component
		}
	}
	for _, op := range doc.Operations() {
		members := op.Input()
		if response := op.Answer(); response != nil {
			members.Properties["answer"] = response
			if data := response.Properties["data"]; data != nil {
				members.Properties["answer"] = data
			}
		}
		if body := op.Body(); body != nil && body.Ref != "" {
			members.Properties["body"] = body
		}
		out[operationName(op)] = members
	}
	return out
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

type differ struct {
	owner   string
	changes []change
}

func (d *differ) note(kind changeKind, member, detail string) {
	d.changes = append(d.changes, change{kind: kind, owner: d.owner, member: member, detail: detail})
}

func (d *differ) compare(member string, before, after *spec.Schema) {
	switch {
	case before == nil:
		d.note(added, member, after.TypeName())
	case after == nil:
		d.note(dropped, member, before.TypeName())
	case before.TypeName() != after.TypeName():
		d.note(retyped, member, before.TypeName()+" to "+after.TypeName())
	case before.Items != nil:
		d.compare(member, before.Items, after.Items)
	default:
		d.compareValues(member, before.Enum, after.Enum)
		old, now := children(before), children(after)
		for _, name := range keysOfBoth(old, now) {
			d.compare(join(member, name), old[name], now[name])
		}
	}
}

func (d *differ) compareValues(member string, before, after []string) {
	if before == nil || after == nil {
		return
	}
	for _, value := range after {
		if !slices.Contains(before, value) {
			d.note(added, member+valueSeparator+value, "")
		}
	}
	for _, value := range before {
		if !slices.Contains(after, value) {
			d.note(dropped, member+valueSeparator+value, "")
		}
	}
}

// valueSeparator stands between a member's path and a value of its enum.
const valueSeparator = "="

func children(s *spec.Schema) map[string]*spec.Schema {
	if s.PropertyString != nil {
		s = s.PropertyString
	}
	out := map[string]*spec.Schema{}
	maps.Copy(out, s.Properties)
	for name, family := range s.Indexed {
		out[name+"[n]"] = family
	}
	return out
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

package main

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/virtform/virtform/spec"
)

// byVersion holds something as each version that has it describes it.
type byVersion[T any] map[string]*T

// project returns the part of each version's value, leaving out those without one.
func project[T, U any](values byVersion[T], part func(*T) *U) byVersion[U] {
	out := byVersion[U]{}
	for version, value := range values {
		if p := part(value); p != nil {
			out[version] = p
		}
	}
	return out
}

// merger builds the union of versions.
type merger struct {
	versions spec.Versions
	// rank has the newest release first and vendors' builds last. Where
	// versions disagree, the union follows the first one.
	rank []string
}

// merge returns the union of old and one version's document.
// A version that old already has is replaced. Operation ids and types stay as
// in old, because code and configurations depend on them.
func merge(old, doc *spec.Document, version string) *spec.Document {
	docs := byVersion[spec.Document]{}
	for _, v := range old.Versions {
		docs[v] = old.At(v)
	}
	docs[version] = doc
	m := merger{versions: slices.SortedFunc(maps.Keys(docs), compareVersions)}
	m.rank = m.versions.Releases()
	slices.Reverse(m.rank)
	m.rank = append(m.rank, m.versions[len(m.rank):]...)

	out := newDocument(doc.Info.Title, doc.Servers[0].URL)
	out.Info.Version, out.Versions = m.rank[0], m.versions
	components := project(docs, func(d *spec.Document) *spec.Schema {
		return &spec.Schema{Properties: d.Components.Schemas}
	})
	out.Components.Schemas = m.members(components, old.Components.Schemas, properties)
	for _, each := range docs {
		for _, op := range each.Operations() {
			if out.Operation(op.Method, op.Path) == nil {
				ops := project(docs, func(d *spec.Document) *spec.Operation { return d.Operation(op.Method, op.Path) })
				out.Add(m.operation(ops, cmp.Or(old.Operation(op.Method, op.Path), &spec.Operation{})))
			}
		}
	}
	assignIDs(out, old)
	return out
}

// assignIDs keeps the ids that old has, and makes the new ones unique.
func assignIDs(doc, old *spec.Document) {
	taken := map[string]bool{}
	for _, op := range old.Operations() {
		taken[op.ID] = true
	}
	for _, op := range doc.Operations() {
		if known := old.Operation(op.Method, op.Path); known != nil {
			op.ID = known.ID
		} else if taken[op.ID] {
			for op.ID = spelledOutID(op.Method, op.Path); taken[op.ID]; {
				op.ID += "Alt"
			}
		}
		taken[op.ID] = true
	}
}

// versionsIn lists the versions in values, in the given order.
func versionsIn[T any](order []string, values byVersion[T]) []string {
	return slices.DeleteFunc(slices.Clone(order), func(v string) bool { return values[v] == nil })
}

// versionsOf returns the value of x-versions, which is nil if every version has the thing.
func versionsOf[T any](m merger, values byVersion[T]) spec.Versions {
	if len(values) == len(m.versions) {
		return nil
	}
	return versionsIn(m.versions, values)
}

func preferred[T any](m merger, values byVersion[T]) *T { return values[versionsIn(m.rank, values)[0]] }

func (m merger) operation(ops byVersion[spec.Operation], old *spec.Operation) *spec.Operation {
	lead := preferred(m, ops)
	out := &spec.Operation{
		Method: lead.Method, Path: lead.Path, ID: lead.ID, Versions: versionsOf(m, ops), Traits: lead.Traits,
	}
	out.ByVersion = map[string]spec.Traits{}
	for version, op := range ops {
		if !reflect.DeepEqual(op.Traits, lead.Traits) {
			out.ByVersion[version] = op.Traits
		}
	}
	out.Parameters = m.parameters(ops, old)
	if bodies := project(ops, func(op *spec.Operation) *spec.Payload { return op.RequestBody }); len(bodies) > 0 {
		out.RequestBody = preferred(m, bodies).WithSchema(m.child(len(ops), project(ops, (*spec.Operation).Body), old.Body()))
	}
	out.Responses = responses(m.child(len(ops), project(ops, (*spec.Operation).Answer), old.Answer()))
	return out
}

// parameters lists those of the path in its order, then the query's by name.
func (m merger) parameters(ops byVersion[spec.Operation], old *spec.Operation) []*spec.Parameter {
	var out []*spec.Parameter
	for _, version := range versionsIn(m.rank, ops) {
		for _, p := range ops[version].Parameters {
			if findParameter(out, p) == nil {
				same := project(ops, func(op *spec.Operation) *spec.Parameter { return findParameter(op.Parameters, p) })
				out = append(out, m.parameter(same, len(ops), cmp.Or(findParameter(old.Parameters, p), &spec.Parameter{})))
			}
		}
	}
	key := func(p *spec.Parameter) string {
		if p.In == spec.InPath {
			return ""
		}
		return p.Name
	}
	slices.SortStableFunc(out, func(a, b *spec.Parameter) int { return cmp.Compare(key(a), key(b)) })
	return out
}

func findParameter(list []*spec.Parameter, like *spec.Parameter) *spec.Parameter {
	for _, p := range list {
		if p.Name == like.Name && p.In == like.In {
			return p
		}
	}
	return nil
}

func (m merger) parameter(same byVersion[spec.Parameter], operations int, old *spec.Parameter) *spec.Parameter {
	lead := preferred(m, same)
	out := &spec.Parameter{Name: lead.Name, In: lead.In, Versions: versionsOf(m, same)}
	out.Schema = m.schema(project(same, func(p *spec.Parameter) *spec.Schema { return p.Schema }), old.Schema)
	for _, version := range versionsIn(m.versions, same) {
		if same[version].Required {
			out.RequiredIn = append(out.RequiredIn, version)
		}
	}
	if len(out.RequiredIn) == operations {
		out.Required, out.RequiredIn = true, nil
	}
	return out
}

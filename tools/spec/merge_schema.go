package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

func properties(s *spec.Schema) map[string]*spec.Schema { return s.Properties }
func families(s *spec.Schema) map[string]*spec.Schema   { return s.Indexed }
func items(s *spec.Schema) *spec.Schema                 { return s.Items }
func subKeys(s *spec.Schema) *spec.Schema               { return s.PropertyString }

// members merges one group of named children of the parents.
func (m merger) members(
	parents byVersion[spec.Schema], old map[string]*spec.Schema, group func(*spec.Schema) map[string]*spec.Schema,
) map[string]*spec.Schema {
	out := map[string]*spec.Schema{}
	for _, parent := range parents {
		for name := range group(parent) {
			if out[name] == nil {
				same := project(parents, func(s *spec.Schema) *spec.Schema { return group(s)[name] })
				out[name] = m.schema(same, old[name])
				out[name].Versions = versionsOf(m, same)
			}
		}
	}
	return out
}

// child merges an unnamed child, which gets x-versions only if some of its parents lack it.
func (m merger) child(parents int, same byVersion[spec.Schema], old *spec.Schema) *spec.Schema {
	if len(same) == 0 {
		return nil
	}
	out := m.schema(same, old)
	if len(same) < parents {
		out.Versions = versionsOf(m, same)
	}
	return out
}

// schema returns a schema that allows what any version of the union's type allows.
func (m merger) schema(all byVersion[spec.Schema], old *spec.Schema) *spec.Schema {
	old = cmp.Or(old, &spec.Schema{})
	typeName := m.unionType(all, old)
	alike := maps.Clone(all)
	maps.DeleteFunc(alike, func(_ string, s *spec.Schema) bool { return s.TypeName() != typeName })

	out := preferred(m, alike).Shallow()
	for _, version := range versionsIn(m.rank, alike) {
		widen(out, alike[version])
	}
	differing := map[string]*spec.Schema{}
	for version, s := range all {
		if alike[version] == nil {
			differing[version] = s
		} else if !sameJSON(s.Shallow(), out) {
			differing[version] = s.Shallow()
		}
	}
	out.ByVersion = differing
	out.Items = m.child(len(alike), project(alike, items), old.Items)
	out.PropertyString = m.child(len(alike), project(alike, subKeys), old.PropertyString)
	out.Properties = m.members(alike, old.Properties, properties)
	out.Indexed = m.members(alike, old.Indexed, families)
	return out
}

// unionType keeps the type that the union had, unless that was "any" or no
// version has it any more.
func (m merger) unionType(all byVersion[spec.Schema], old *spec.Schema) string {
	var names []string
	for _, version := range versionsIn(m.rank, all) {
		if name := all[version].TypeName(); !isUntyped(name) {
			names = append(names, name)
		}
	}
	switch {
	case slices.Contains(names, old.TypeName()):
		return old.TypeName()
	case len(names) > 0:
		return names[0]
	}
	return preferred(m, all).TypeName()
}

func isUntyped(typeName string) bool { return typeName == "any" || strings.HasSuffix(typeName, " any") }

// widen loosens s until it allows every value that other does.
func widen(s, other *spec.Schema) {
	if s.Enum == nil || other.Enum == nil {
		s.Enum = nil
	} else {
		missing := slices.DeleteFunc(slices.Clone(other.Enum), func(v string) bool { return slices.Contains(s.Enum, v) })
		s.Enum = slices.Concat(s.Enum, missing)
	}
	s.Minimum, s.Maximum = lower(s.Minimum, other.Minimum), higher(s.Maximum, other.Maximum)
	s.MinLength, s.MaxLength = lower(s.MinLength, other.MinLength), higher(s.MaxLength, other.MaxLength)
	s.MaxIndex = higher(s.MaxIndex, other.MaxIndex)
	if s.Pattern == "" || other.Pattern == "" {
		s.Pattern = ""
	} else if !strings.Contains(s.Pattern, other.Pattern) {
		s.Pattern += "|" + other.Pattern // both are anchored
	}
	s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool {
		return !slices.Contains(other.Required, name)
	})
}

// lower and higher return the looser of two bounds, where nil is no bound.
func lower[T cmp.Ordered](a, b *T) *T {
	if a == nil || b == nil {
		return nil
	}
	return new(min(*a, *b))
}

func higher[T cmp.Ordered](a, b *T) *T {
	if a == nil || b == nil {
		return nil
	}
	return new(max(*a, *b))
}

// sameJSON compares two schemas as they are encoded, so nil equals empty.
func sameJSON(a, b *spec.Schema) bool {
	left, errLeft := json.Marshal(a)
	right, errRight := json.Marshal(b)
	return errLeft == nil && errRight == nil && string(left) == string(right)
}

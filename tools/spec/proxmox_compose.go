package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/virtform/virtform/spec"
)

// pveTypes are the values of "type" that the converter knows.
var pveTypes = []string{
	"", "any", "null", spec.String, spec.Integer, spec.Number, spec.Boolean, spec.Array, spec.Object,
}

// UnmarshalJSON refuses what the converter does not know. It rewrites an object
// that is composed with allOf or oneOf as one flat object, which is how versions
// before 9.2 describe the same parameters.
func (s *pveSchema) UnmarshalJSON(data []byte) error {
	type keywords pveSchema
	if err := decodeStrictly(data, (*keywords)(s)); err != nil {
		return err
	}
	if !slices.Contains(pveTypes, s.Type) {
		return unknownShape("the type %q is unknown", s.Type)
	}
	if err := s.flattenAllOf(); err != nil {
		return err
	}
	if err := s.flattenOneOf(); err != nil {
		return err
	}
	// Before 9.2 Ceph has an array with properties and an object with items. The engine ignores those too.
	if s.Type == spec.Array || s.Type == spec.Object {
		return nil
	}
	if s.Properties != nil && s.typeName() != spec.Object {
		return unknownShape("a schema of type %q has properties", s.Type)
	}
	if s.Items != nil && s.typeName() != spec.Array {
		return unknownShape("a schema of type %q has items", s.typeName())
	}
	return nil
}

// pveMembers holds the members of an object, or the sub-keys of a property string.
type pveMembers map[string]*pveSchema

// UnmarshalJSON adds the member's name to an error.
func (m *pveMembers) UnmarshalJSON(data []byte) error {
	members, err := decodeEach[pveSchema](data)
	*m = members
	return err
}

// isFlatObject reports whether the schema describes nothing but named members.
func (s *pveSchema) isFlatObject() bool {
	if s == nil || len(s.OneOf) > 0 {
		return false
	}
	return s.typeName() == spec.Object || s.Type == "" && s.typeName() == ""
}

func (s *pveSchema) flattenAllOf() error {
	for _, part := range s.AllOf {
		if !part.isFlatObject() {
			return unknownShape("allOf holds a schema that is not an object")
		}
		if err := s.addMembers(part.Properties); err != nil {
			return err
		}
	}
	s.AllOf = nil
	return nil
}

// flattenOneOf handles a choice between objects. A choice between other values
// stays, for [pveConverter.alternatives].
func (s *pveSchema) flattenOneOf() error {
	hasMembers := func(branch *pveSchema) bool { return branch != nil && branch.Properties != nil }
	if s.TypePropertySchema == nil && !slices.ContainsFunc(s.OneOf, hasMembers) {
		return nil
	}
	members := pveMembers{}
	for _, branch := range s.OneOf {
		if !branch.isFlatObject() {
			return unknownShape("oneOf mixes objects with other schemas")
		}
		for name := range branch.Properties {
			members[name] = s.memberOfBranches(name)
		}
	}
	if s.TypePropertySchema != nil {
		if s.TypeProperty == "" {
			return unknownShape("type-property-schema stands without type-property")
		}
		members[s.TypeProperty] = s.TypePropertySchema
		s.TypeProperty, s.TypePropertySchema = "", nil
	}
	s.OneOf = nil
	return s.addMembers(members)
}

// memberOfBranches returns one schema for a member of any of the branches. The
// member is required only if every branch requires it.
func (s *pveSchema) memberOfBranches(name string) *pveSchema {
	var variants []*pveSchema
	var instanceTypes []string
	optional := false
	for _, branch := range s.OneOf {
		variant := branch.Properties[name]
		if !variant.isRequired() {
			optional = true
		}
		if variant != nil {
			variants = append(variants, variant)
			instanceTypes = append(instanceTypes, branch.InstanceType)
		}
	}
	member := pveSchema{OneOf: variants}
	differs := func(variant *pveSchema) bool { return !reflect.DeepEqual(variant, variants[0]) }
	if !slices.ContainsFunc(variants, differs) {
		member = *variants[0]
	}
	member.Optional = pveFlag(optional)
	if len(variants) < len(s.OneOf) && s.TypePropertySchema != nil {
		member.TypeProperty = s.TypeProperty
		member.InstanceTypes = instanceTypes
	}
	return &member
}

func (s *pveSchema) addMembers(members pveMembers) error {
	if s.Properties == nil {
		s.Properties = pveMembers{}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if known, ok := s.Properties[name]; ok && !reflect.DeepEqual(known, members[name]) {
			return fmt.Errorf("%s: %w", name, unknownShape("two parts of one object describe it differently"))
		}
		s.Properties[name] = members[name]
	}
	return nil
}

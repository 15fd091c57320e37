package spec

import (
	"strconv"
	"strings"
)

// The types of a schema. A schema without one allows any value.
const (
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
	Array   = "array"
	Object  = "object"
)

const refPrefix = "#/components/schemas/"

// Schema describes a value.
type Schema struct {
	Ref      string   `json:"$ref,omitempty"`
	Type     string   `json:"type,omitempty"`
	Versions Versions `json:"x-versions,omitempty"`

	Format    string   `json:"format,omitempty"`
	Enum      []string `json:"enum,omitempty"`
	Default   any      `json:"default,omitempty"` // a bool, float64 or string
	Minimum   *float64 `json:"minimum,omitempty"`
	Maximum   *float64 `json:"maximum,omitempty"`
	MinLength *int     `json:"minLength,omitempty"`
	MaxLength *int     `json:"maxLength,omitempty"`
	// Pattern is anchored and compiles in Go.
	Pattern string `json:"pattern,omitempty"`
	// EnginePattern is the engine's own pattern, where Go cannot compile that.
	EnginePattern string `json:"x-pattern,omitempty"`
	// NamedFormat is the engine's name for a syntax, such as "pve-vmid" or "date".
	NamedFormat string `json:"x-format,omitempty"`
	// EngineType is what the engine takes a path parameter for, if not a string.
	EngineType string `json:"x-type,omitempty"`
	Deprecated bool   `json:"x-deprecated,omitempty"`

	// XML holds an oVirt type's element name, or marks a member as an attribute.
	XML *XML `json:"xml,omitempty"`
	// Link marks an oVirt member that refers to other objects.
	Link bool `json:"x-link,omitempty"`
	// Common marks the members that oVirt adds to every identified object.
	Common bool `json:"x-common,omitempty"`
	// List is the key of the array inside an oVirt list wrapper.
	List string `json:"x-list,omitempty"`

	// DefaultKey marks the sub-key of a property string that may be written bare.
	DefaultKey bool `json:"x-default-key,omitempty"`
	// Alias names the sub-key that this one is another spelling of.
	Alias string `json:"x-alias,omitempty"`
	// KeyAlias names the sub-key that takes this one's name as its value.
	KeyAlias string `json:"x-key-alias,omitempty"`
	// Requires names a sibling that must be given with this member.
	Requires string `json:"x-requires,omitempty"`
	// MaxIndex is the highest index of an indexed family, where it is known.
	MaxIndex *int `json:"x-max-index,omitempty"`
	// TypeProperty names the sibling whose value must be one of InstanceTypes.
	TypeProperty  string   `json:"x-type-property,omitempty"`
	InstanceTypes []string `json:"x-instance-types,omitempty"`

	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	// Indexed holds families such as "net", which stands for net0, net1 and so on.
	Indexed map[string]*Schema `json:"x-indexed,omitempty"`
	// PropertyString describes the sub-keys of a string of the form "k=v,k=v".
	PropertyString *Schema `json:"x-property-string,omitempty"`

	// ByVersion holds the schema of each version that differs from the union:
	// whole if its type differs, and otherwise without children.
	ByVersion map[string]*Schema `json:"x-by-version,omitempty"`
}

// XML says how oVirt writes a value in XML.
type XML struct {
	Name      string `json:"name,omitempty"`
	Attribute bool   `json:"attribute,omitempty"`
}

// RefTo returns a reference to the named component.
func RefTo(component string) *Schema { return &Schema{Ref: refPrefix + component} }

// RefName returns the name of the component that s refers to, or "".
func (s *Schema) RefName() string { return strings.TrimPrefix(s.Ref, refPrefix) }

// TypeName describes the type in a few words. Schemas of one type have one name.
func (s *Schema) TypeName() string {
	switch {
	case s.Ref != "":
		return s.RefName()
	case s.Type == "":
		return "any"
	case s.Type == Array && s.Items != nil:
		return "array of " + s.Items.TypeName()
	}
	return s.Type
}

// Member returns the schema of an object's member, or nil. It finds "net3" in
// the indexed family "net".
func (s *Schema) Member(name string) *Schema {
	if s == nil {
		return nil
	}
	if member, ok := s.Properties[name]; ok {
		return member
	}
	prefix := strings.TrimRight(name, "0123456789")
	index, err := strconv.Atoi(name[len(prefix):])
	family := s.Indexed[prefix]
	if family == nil || err != nil || prefix+strconv.Itoa(index) != name {
		return nil
	}
	if family.MaxIndex != nil && index > *family.MaxIndex {
		return nil
	}
	return family
}

// Shallow returns a copy of s without its children and its version marks.
func (s *Schema) Shallow() *Schema {
	out := *s
	out.Items, out.Properties, out.Indexed, out.PropertyString = nil, nil, nil, nil
	out.Versions, out.ByVersion = nil, nil
	return &out
}

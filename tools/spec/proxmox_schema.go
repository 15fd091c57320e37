package main

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/spec"
)

// pveSchema is a schema in Proxmox VE's dialect. Perl does not tell numbers
// from strings, so neither do the fields of type any.
type pveSchema struct {
	Type          string       `json:"type"`
	Optional      pveFlag      `json:"optional"`
	Format        pveFormat    `json:"format"`
	Typetext      string       `json:"typetext"`
	Enum          []any        `json:"enum"`
	Default       any          `json:"default"`
	Minimum       any          `json:"minimum"`
	Maximum       any          `json:"maximum"`
	MinLength     any          `json:"minLength"`
	MaxLength     any          `json:"maxLength"`
	Pattern       string       `json:"pattern"`
	DefaultKey    pveFlag      `json:"default_key"`
	Alias         string       `json:"alias"`
	KeyAlias      string       `json:"keyAlias"`
	Requires      string       `json:"requires"`
	TypeProperty  string       `json:"type-property"`
	InstanceTypes []string     `json:"instance-types"`
	OneOf         []*pveSchema `json:"oneOf"`
	Items         *pveSchema   `json:"items"`
	Properties    pveMembers   `json:"properties"`

	// These compose an object. Decoding turns them into Properties.
	AllOf              []*pveSchema `json:"allOf"`
	TypePropertySchema *pveSchema   `json:"type-property-schema"`
	InstanceType       string       `json:"instance-type"`

	// The client keeps members that are not described, so this changes nothing.
	AdditionalProperties ignored `json:"additionalProperties"`
	// The engine does not check these misspellings of minimum and maximum either.
	Min ignored `json:"min"`
	Max ignored `json:"max"`

	Description        ignored `json:"description"`
	VerboseDescription ignored `json:"verbose_description"`
	FormatDescription  ignored `json:"format_description"`
	Title              ignored `json:"title"`
	Renderer           ignored `json:"renderer"`
	Links              ignored `json:"links"`
}

// pveFlag is a Perl truth value.
type pveFlag bool

func (f *pveFlag) UnmarshalJSON(data []byte) error {
	*f = pveFlag(!slices.Contains([]string{"", "0", "false", "null"}, strings.Trim(string(data), `"`)))
	return nil
}

// pveFormat is either a format's name or the sub-keys of a property string.
type pveFormat struct {
	name string
	keys pveMembers
}

func (f *pveFormat) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, &f.keys)
	}
	return json.Unmarshal(data, &f.name)
}

func (c *pveConverter) schema(source *pveSchema) *spec.Schema {
	if source == nil {
		return &spec.Schema{}
	}
	if len(source.OneOf) > 0 {
		return c.alternatives(source)
	}
	s := &spec.Schema{Type: source.typeName()}
	switch s.Type {
	case spec.Object:
		s = c.object(source.Properties)
	case spec.Array:
		s.Items = c.schema(source.Items)
	case spec.Integer:
		s.Format, s.Minimum, s.Maximum = "int64", number(source.Minimum), number(source.Maximum)
	case spec.Number:
		s.Format, s.Minimum, s.Maximum = "double", number(source.Minimum), number(source.Maximum)
	case spec.String:
		c.describeString(s, source)
	}
	s.NamedFormat = source.Format.name
	s.DefaultKey, s.Alias, s.KeyAlias = bool(source.DefaultKey), source.Alias, source.KeyAlias
	s.Requires, s.TypeProperty, s.InstanceTypes = source.Requires, source.TypeProperty, source.InstanceTypes
	s.Default = typedDefault(s, source.Default)
	return s
}

// typeName returns the OpenAPI type, which the description sometimes leaves implied.
func (s *pveSchema) typeName() string {
	switch {
	case slices.Contains([]string{spec.String, spec.Integer, spec.Number, spec.Boolean, spec.Array, spec.Object}, s.Type):
		return s.Type
	case s.Properties != nil:
		return spec.Object
	case s.Items != nil:
		return spec.Array
	case s.Type == "" && (s.Format.name != "" || s.Format.keys != nil || s.Enum != nil || s.Pattern != ""):
		return spec.String
	}
	return ""
}

// alternatives returns the one schema that allows every branch of a oneOf.
func (c *pveConverter) alternatives(source *pveSchema) *spec.Schema {
	s := c.schema(source.OneOf[0])
	for _, branch := range source.OneOf[1:] {
		s = unionOf(s, c.schema(branch))
	}
	s.TypeProperty = source.TypeProperty
	if source.InstanceTypes != nil {
		s.InstanceTypes = source.InstanceTypes
	}
	return s
}

func unionOf(a, b *spec.Schema) *spec.Schema {
	if a.TypeName() != b.TypeName() {
		return &spec.Schema{}
	}
	widen(a, b)
	a.InstanceTypes = slices.Concat(a.InstanceTypes, b.InstanceTypes)
	if a.NamedFormat != b.NamedFormat || a.PropertyString != nil {
		a.NamedFormat, a.PropertyString = "", nil
	}
	if a.Items != nil {
		a.Items = unionOf(a.Items, b.Items)
	}
	return a
}

func (c *pveConverter) object(members map[string]*pveSchema) *spec.Schema {
	s := &spec.Schema{Type: spec.Object, Properties: map[string]*spec.Schema{}, Indexed: map[string]*spec.Schema{}}
	for name, source := range members {
		member := c.schema(source)
		if family, ok := strings.CutSuffix(name, "[n]"); ok {
			member.MaxIndex = c.overlay.MaxIndex[family]
			s.Indexed[family] = member
			continue
		}
		s.Properties[name] = member
		if source.isRequired() {
			s.Required = append(s.Required, name)
		}
	}
	slices.Sort(s.Required)
	return s
}

// isRequired is false for a member that only some kinds of object need.
func (s *pveSchema) isRequired() bool {
	return s != nil && !bool(s.Optional) && s.Alias == "" && s.TypeProperty == ""
}

func (c *pveConverter) describeString(s *spec.Schema, source *pveSchema) {
	for _, value := range source.Enum {
		if text := fmt.Sprint(value); !slices.Contains(s.Enum, text) {
			s.Enum = append(s.Enum, text)
		}
	}
	s.MinLength, s.MaxLength = length(source.MinLength), length(source.MaxLength)
	s.Pattern, s.EnginePattern = goPattern(source.Pattern)
	keys := source.Format.keys
	if keys == nil {
		keys = c.formats[source.Format.name]
	}
	if keys != nil {
		s.PropertyString = c.object(keys)
	}
}

// perlGroups turns Perl's groups into Go's. An atomic group becomes a plain
// one, which can only allow more.
var perlGroups = strings.NewReplacer("(?^:", "(?:", "(?^i:", "(?i:", "(?>", "(?:")

// goPattern returns an anchored pattern that Go compiles, if there is one, and
// the original if Go cannot compile that.
func goPattern(perl string) (pattern, original string) {
	if perl == "" {
		return "", ""
	}
	if _, err := regexp.Compile(perl); err != nil {
		original = perl
	}
	pattern = "^(?:" + perlGroups.Replace(perl) + ")$"
	if _, err := regexp.Compile(pattern); err != nil {
		return "", perl
	}
	return pattern, original
}

func number(value any) *float64 {
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	}
	return &n
}

func length(value any) *int {
	if n := number(value); n != nil {
		return new(int(*n))
	}
	return nil
}

// typedDefault returns the default as a value of the schema, or nil if it is
// none: many are sentences, or stand for "not set".
func typedDefault(s *spec.Schema, value any) any {
	if value == nil {
		return nil
	}
	text := fmt.Sprint(value)
	switch s.Type {
	case spec.Boolean:
		switch text {
		case "1", "yes", "on", "true":
			return true
		case "0", "no", "off", "false":
			return false
		}
	case spec.Integer, spec.Number:
		if n := number(value); n != nil && allowsNumber(s, *n) {
			return *n
		}
	case spec.String:
		// "nodename" is prose too: it stands for the name of the node.
		if text != "" && text != "nodename" && !strings.Contains(text, " ") && allowsText(s, text) {
			return text
		}
	}
	return nil
}

func allowsNumber(s *spec.Schema, n float64) bool {
	return (s.Type == spec.Number || n == math.Trunc(n)) &&
		(s.Minimum == nil || n >= *s.Minimum) && (s.Maximum == nil || n <= *s.Maximum)
}

func allowsText(s *spec.Schema, text string) bool {
	return (s.Enum == nil || slices.Contains(s.Enum, text)) &&
		(s.MinLength == nil || len(text) >= *s.MinLength) && (s.MaxLength == nil || len(text) <= *s.MaxLength) &&
		regexp.MustCompile(s.Pattern).MatchString(text)
}

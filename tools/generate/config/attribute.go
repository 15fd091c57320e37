package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Attribute holds the options of one attribute.
type Attribute struct {
	Wire     string `yaml:"wire"`
	ReadWire string `yaml:"read_wire"`
	Type     string `yaml:"type"`
	Codec    string `yaml:"codec"`
	Absent   string `yaml:"absent"`
	Exact    bool   `yaml:"exact"`
	Extra    bool   `yaml:"extra"`
	Local    bool   `yaml:"local"`
	ByHand   bool   `yaml:"by_hand"`

	Collection string `yaml:"collection"`
	Seed       string `yaml:"seed"`
	Emptied    bool   `yaml:"emptied"`

	Block   string `yaml:"block"`
	Object  string `yaml:"object"`
	Key     string `yaml:"key"`
	Members string `yaml:"members"`

	Required bool      `yaml:"required"`
	Computed bool      `yaml:"computed"`
	Clears   bool      `yaml:"clears"`
	Inherit  bool      `yaml:"inherit"`
	Default  yaml.Node `yaml:"default"`

	Replace   bool   `yaml:"replace"`
	InPlace   bool   `yaml:"in_place"`
	Always    bool   `yaml:"always"`
	Unread    bool   `yaml:"unread"`
	Volatile  bool   `yaml:"volatile"`
	Unordered bool   `yaml:"unordered"`
	Sensitive bool   `yaml:"sensitive"`
	Secret    bool   `yaml:"secret"`
	WriteOnly bool   `yaml:"write_only"`
	Cost      string `yaml:"cost"`

	AfterCreate      bool `yaml:"after_create"`
	ReplaceToUnset   bool `yaml:"replace_to_unset"`
	RequiredToCreate bool `yaml:"required_to_create"`
	CreateOnly       bool `yaml:"create_only"`
	Merged           bool `yaml:"merged"`
	// Needs comes from the entry's option of that name.
	Needs []string `yaml:"-"`

	Enum       []string `yaml:"enum"`
	Min        *float64 `yaml:"min"`
	Max        *float64 `yaml:"max"`
	Pattern    string   `yaml:"pattern"`
	Unchecked  bool     `yaml:"unchecked"`
	Deprecated string   `yaml:"deprecated"`
}

// UnmarshalYAML accepts a plain string as the short form of the option "wire".
func (a *Attribute) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&a.Wire)
	}
	type options Attribute
	if err := node.Decode((*options)(a)); err != nil {
		return err
	}
	// A node is decoded without the check for unknown keys, so each key is checked here.
	var keys map[string]yaml.Node
	if err := node.Decode(&keys); err != nil {
		return err
	}
	for key := range keys {
		if decodeStrictly([]byte(key+": null"), new(options)) != nil {
			return fmt.Errorf("line %d: there is no option %q", node.Line, key)
		}
	}
	return nil
}

// HasDefault reports whether the option "default" is there.
func (a *Attribute) HasDefault() bool { return !a.Default.IsZero() }

// Flags set one option on several attributes.
type Flags struct {
	Include     []string             `yaml:"include"`
	Required    []string             `yaml:"required"`
	Computed    []string             `yaml:"computed"`
	Clears      []string             `yaml:"clears"`
	Inherit     []string             `yaml:"inherit"`
	Replace     []string             `yaml:"replace"`
	Unread      []string             `yaml:"unread"`
	Volatile    []string             `yaml:"volatile"`
	Secret      []string             `yaml:"secret"`
	Always      []string             `yaml:"always"`
	AfterCreate []string             `yaml:"after_create"`
	Defaults    map[string]yaml.Node `yaml:"defaults"`
	// Needs lists, for each requirement, the attributes that have it.
	Needs map[string][]string `yaml:"needs"`
}

func (e *Entry) applyFlags() {
	// Entries may share attributes through YAML anchors, so each gets its own copy.
	own := map[string]*Attribute{}
	for name, a := range e.Attributes {
		own[name] = new(*cmp.Or(a, &Attribute{}))
	}
	e.Attributes = own
	each := func(names []string, set func(*Attribute)) {
		for _, name := range names {
			own[name] = cmp.Or(own[name], &Attribute{})
			set(own[name])
		}
	}
	each(e.Include, func(*Attribute) {})
	each(e.Required, func(a *Attribute) { a.Required = true })
	each(e.Computed, func(a *Attribute) { a.Computed = true })
	each(e.Clears, func(a *Attribute) { a.Clears = true })
	each(e.Inherit, func(a *Attribute) { a.Inherit = true })
	each(e.Replace, func(a *Attribute) { a.Replace = true })
	each(e.Unread, func(a *Attribute) { a.Unread = true })
	each(e.Volatile, func(a *Attribute) { a.Volatile = true })
	each(e.Secret, func(a *Attribute) { a.Secret = true })
	each(e.Always, func(a *Attribute) { a.Always = true })
	each(e.AfterCreate, func(a *Attribute) { a.AfterCreate = true })
	for _, requirement := range slices.Sorted(maps.Keys(e.Needs)) {
		each(e.Needs[requirement], func(a *Attribute) { a.Needs = append(a.Needs, requirement) })
	}
	for _, name := range slices.Sorted(maps.Keys(e.Defaults)) {
		each([]string{name}, func(a *Attribute) { a.Default = e.Defaults[name] })
	}
}

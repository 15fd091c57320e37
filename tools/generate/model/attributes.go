package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

// The values of the option "members".
const (
	allMembers    = "all"
	listedMembers = "listed"
	fixedMembers  = "fixed"
)

// builder makes the attributes of one entry.
type builder struct {
	*api
	entry *config.Entry
	ops   operations
	// options holds the entry's attributes and those in its paths. Each is removed once it is built.
	options    map[string]*config.Attribute
	parameters map[string]*spec.Parameter
	ignored    map[string]bool
	errs       []error
}

// level is one object of the API, at the root or nested, into which attributes are being mapped.
type level struct {
	scope  scope
	leaves map[string]string
	// wire is the object's path from the root, and mapped holds the paths below it
	// that already have an attribute.
	wire   string
	mapped *[]string
	// extra, local and byHand are inherited from the attribute that holds the object.
	extra, local, byHand bool
	// undescribed is true inside a by_hand attribute that names no field of the API.
	undescribed bool
}

func (a *api) attributes(e *config.Entry, ops operations) ([]*Attribute, error) {
	b := &builder{
		api:        a,
		entry:      e,
		ops:        ops,
		options:    maps.Clone(e.Attributes),
		parameters: map[string]*spec.Parameter{},
		ignored:    map[string]bool{},
	}
	for _, op := range ops.all() {
		for name, parameter := range op.parameters() {
			b.parameters[name] = cmp.Or(b.parameters[name], parameter)
			b.options[name] = cmp.Or(b.options[name], &config.Attribute{})
		}
	}
	root := b.level(a.scope(ops), "")
	for path := range e.Constants {
		*root.mapped = append(*root.mapped, path)
		if a.find(root.scope, path).best().schema == nil {
			b.fail(path, errors.New("the constant matches no field"))
		}
	}
	attributes := b.object("", root, e.Members)
	for _, name := range slices.Sorted(maps.Keys(b.options)) {
		b.fail(name, errors.New(`its parent is missing, or has neither the option "block" nor "object"`))
	}
	for _, name := range e.Ignore {
		if !b.ignored[name] && a.find(root.scope, name).best().schema == nil {
			b.fail(name, errors.New("it is ignored, but matches no field"))
		}
	}
	return attributes, errors.Join(b.errs...)
}

func (b *builder) fail(name string, err error) {
	if err != nil {
		b.errs = append(b.errs, fmt.Errorf("%s: %w", name, err))
	}
}

func (b *builder) level(s scope, wire string) level {
	return level{scope: s, leaves: b.leaves(s), wire: wire, mapped: new([]string)}
}

// object returns the configured attributes below a parent and, if the mode allows, one for each other field.
func (b *builder) object(parent string, l level, mode string) []*Attribute {
	mode = cmp.Or(mode, allMembers)
	if mode != allMembers && mode != listedMembers && mode != fixedMembers {
		b.fail("members", fmt.Errorf("%q is none of %s, %s and %s", mode, allMembers, listedMembers, fixedMembers))
	}
	attributes := b.configured(parent, l)
	for _, name := range slices.Sorted(maps.Keys(l.leaves)) {
		path := l.leaves[name]
		fullName := join(".", parent, name)
		isComposedID := fullName == "id" && b.entry.ID != ""
		if b.isCovered(fullName, l, path) || Find(attributes, name) != nil || isComposedID {
			continue
		}
		// A field that a newer engine added becomes an attribute. It is never required, because that
		// would break existing configurations.
		versions := b.find(l.scope, path).best().versions
		isNew := len(versions) > 0 && len(intersect(versions, b.engine.Curated)) == 0
		if mode == allMembers || mode == listedMembers && isNew && !b.isOfEmbeddedObject(l.scope, path) {
			attributes = append(attributes, b.attribute(fullName, &config.Attribute{Wire: path}, l, false, isNew)...)
		}
	}
	return sorted(attributes)
}

// isCovered reports whether a field has an attribute already, or is ignored.
func (b *builder) isCovered(name string, l level, path string) bool {
	for _, ignored := range b.entry.Ignore {
		if name == ignored || under(join(".", l.wire, path), ignored) {
			b.ignored[ignored] = true
			return true
		}
	}
	covers := func(above string) bool { return under(path, above) || under(above, path) }
	return slices.ContainsFunc(*l.mapped, covers) || l.wire == "" && slices.ContainsFunc(b.engine.Ignore, covers)
}

func (b *builder) configured(parent string, l level) []*Attribute {
	var attributes []*Attribute
	for _, name := range slices.Sorted(maps.Keys(b.options)) {
		if options := b.options[name]; options != nil && name == join(".", parent, lastName(name)) {
			delete(b.options, name)
			attributes = append(attributes, b.attribute(name, options, l, true, false)...)
		}
	}
	return attributes
}

func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// attribute returns one attribute, and the write-only forms of a secret.
func (b *builder) attribute(path string, options *config.Attribute, l level, listed, isNew bool) []*Attribute {
	a := &Attribute{
		Deprecated: options.Deprecated,
		Sensitive:  options.Sensitive || options.Secret,
		Field: attr.Field{
			Name:      lastName(path),
			ReadWire:  options.ReadWire,
			Codec:     options.Codec,
			Absent:    options.Absent,
			Key:       options.Key,
			Cost:      options.Cost,
			Local:     options.Local || l.local,
			Unread:    options.Unread || options.Secret,
			Secret:    options.Secret || options.WriteOnly,
			Volatile:  options.Volatile,
			Unordered: options.Unordered || options.Key != "",
		},
	}
	a.ByHand = !a.Local && (options.ByHand || l.byHand)
	if options.Collection != "" {
		a.Collection = &attr.Collection{Segment: options.Collection, Seed: options.Seed, Emptied: options.Emptied}
	}
	b.fail(path, a.setNesting(options))
	found, err := b.locate(a, path, options, l)
	if err != nil {
		b.fail(path, err)
		return nil
	}
	if a.Nesting == attr.Leaf {
		b.fail(path, a.setShape(options, found.best().schema))
		if limit := b.engine.LargestInteger; limit != nil && a.Shape == Int && a.Mapped() {
			a.Min, a.Max = cmp.Or(a.Min, new(-*limit)), cmp.Or(a.Max, limit)
		}
		isPlain := !b.entry.Custom && !options.HasDefault() && options.Codec == ""
		a.Exact = options.Exact || (isPlain && hasNonZeroDefault(found.best().schema))
	} else {
		b.children(a, path, options, l, found)
	}
	b.setMode(a, path, options, found, listed, isNew)
	b.setWrites(a, path, options, found)
	if a.Secret {
		return a.withWriteOnly()
	}
	return []*Attribute{a}
}

// locate finds the API field behind an attribute, and records it as mapped.
func (b *builder) locate(a *Attribute, path string, options *config.Attribute, l level) (apiFields, error) {
	group := a.Nesting != attr.Leaf && options.Wire == ""
	switch {
	case a.Local, group && (a.One || a.Nesting == attr.Single) && b.find(l.scope, a.Name).best().schema == nil:
		return apiFields{}, nil
	case l.undescribed, options.ByHand && options.Wire == "":
		return apiFields{}, nil
	case options.Extra || l.extra:
		a.Wire, a.Item, _ = strings.Cut(cmp.Or(options.Wire, a.Name), "[].")
		*l.mapped = append(*l.mapped, a.Wire)
		return apiFields{}, nil
	case options.Wire == ".":
		return apiFields{}, nil
	}
	wire := cmp.Or(options.Wire, l.leaves[a.Name], a.Name)
	found := b.find(l.scope, wire)
	parameter := b.parameters[path]
	if parameter != nil && found.best().schema == nil && (options.Wire == "" || wire == parameter.Name) {
		wire = parameter.Name
		found = b.find(l.scope, wire)
		if found.best().schema == nil {
			found[len(found)-1] = apiField{schema: parameter.Schema, path: wire}
		}
	}
	m := found.best()
	if m.schema == nil {
		return found, fmt.Errorf(`the API has no field %q here; name one with "wire", `+
			`or give the attribute the option "extra" or "local"`, wire)
	}
	*l.mapped = append(*l.mapped, wire, a.ReadWire)
	a.Wire, a.Item, a.Repeated = m.path, m.item, m.repeated
	if len(m.versions) > 0 {
		a.Versions = m.versions
	}
	return found, nil
}

func (b *builder) children(a *Attribute, path string, options *config.Attribute, l level, found apiFields) {
	inner := l
	if a.Wire != "" {
		inner = b.level(b.inside(found), join(".", l.wire, a.Wire))
	}
	inner.extra = l.extra || options.Extra
	inner.local = a.Local
	inner.byHand = a.ByHand
	inner.undescribed = a.ByHand && a.Wire == ""
	// Hand-written code would ignore a field that a newer engine adds, so it must not become an attribute.
	if a.Wire == "" || a.ByHand {
		a.Children = sorted(b.configured(path, inner))
	} else {
		a.Children = b.object(path, inner, cmp.Or(options.Members, b.entry.Members))
		a.Repeated = a.Repeated || !a.One && a.Nesting != attr.Single
	}
	if len(a.Children) == 0 {
		b.fail(path, errors.New("it has no attributes"))
	}
	if a.Key != "" && Find(a.Children, a.Key) == nil {
		b.fail(path, fmt.Errorf("its key %q is none of its attributes", a.Key))
	}
}

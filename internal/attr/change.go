package attr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Change is one attribute that must be written.
type Change struct {
	// Field holds the attribute. Its Name and Wire are full paths from the root.
	Field
	// Value is the desired value. Null, "" or an empty collection unsets the API field.
	Value tftypes.Value
}

// Clears reports whether the change unsets the field.
func (c Change) Clears() bool {
	return tfvalue.Null(c.Value) || Blank(c.Value) || c.Codec == flagCodec && !tfvalue.AsBool(c.Value)
}

// Changes lists the attributes that must be written to one object.
type Changes []Change

// Changes compares the desired values with the current ones, which are nil for a new object. It compares
// single objects attribute by attribute, and lists as a whole. An unknown value is not a change, and neither
// is an omitted value that the engine owns.
func (fs Fields) Changes(want, have tfvalue.Object) Changes {
	var changes Changes
	for _, f := range fs {
		wanted, current := want[f.Name], have[f.Name]
		switch {
		case !f.Mapped() || f.Mode == Computed || f.Nesting == Map || tfvalue.Unknown(wanted):
		case f.single() && !f.Repeated:
			changes = append(changes, f.childChanges(wanted, current)...)
		case f.differs(wanted, current, have == nil):
			changes = append(changes, Change{f, wanted})
		}
	}
	return changes
}

func (f Field) differs(wanted, current tftypes.Value, isNew bool) bool {
	switch {
	case f.Omitted(wanted):
		return f.Mode == Clears && !f.Unread && !tfvalue.Null(current) && !Blank(current)
	case isNew:
		return true
	}
	return !f.Same(Fill(wanted, current), current) && (!Blank(wanted) || !tfvalue.Null(current))
}

func (f Field) childChanges(wanted, current tftypes.Value) Changes {
	children := f.Fields
	currentObject := first(f.Objects(current))
	if f.Omitted(wanted) {
		if f.Mode != Clears {
			return nil
		}
		// Removing the object also clears the attributes that the engine would otherwise own.
		children = children.Where(func(child Field) bool {
			return child.Mode != Computed && !tfvalue.Equal(currentObject[child.Name], child.Default)
		})
		for i := range children {
			children[i].Mode = Clears
		}
	}
	changes := children.Changes(first(f.Objects(wanted)), currentObject)
	for i := range changes {
		c := &changes[i]
		c.Name = join(f.Name, c.Name)
		c.Wire = join(f.Wire, c.Wire)
		c.NoCreate = c.NoCreate || f.NoCreate
		c.NoUpdate = c.NoUpdate || f.NoUpdate
	}
	return changes
}

// Where returns the changes for which keep is true.
func (changes Changes) Where(keep func(Change) bool) Changes {
	var kept Changes
	for _, c := range changes {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Encode returns the document that sets the new values, and the fields to unset.
func (changes Changes) Encode() (body wire.Object, cleared Fields, err error) {
	body = wire.Object{}
	for _, c := range changes {
		if c.Clears() {
			cleared = append(cleared, c.Field)
			continue
		}
		apiValue, err := c.Encode(c.Value)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		body.Set(c.Wire, apiValue)
	}
	return body, cleared, nil
}

// Root returns the name of the top-level attribute that the change belongs to.
func (c Change) Root() string {
	root, _, _ := strings.Cut(c.Name, ".")
	return root
}

// Names returns the names of the changed attributes, joined for a message.
func (changes Changes) Names() string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// WasIgnored reports whether a value that still differs after a write means that the engine ignored the write.
// Items that someone else added to a list of blocks do not count; the next plan shows them.
func (c Change) WasIgnored(prior, actual tftypes.Value) bool {
	if c.Nesting == Leaf || !c.isList() {
		return true
	}
	actualItems := c.Items(actual)
	missing := slices.ContainsFunc(c.Items(c.Value), func(wanted tftypes.Value) bool {
		return !slices.ContainsFunc(actualItems, func(item tftypes.Value) bool { return c.matchesItem(wanted, item) })
	})
	leftOver := slices.ContainsFunc(actualItems, func(item tftypes.Value) bool {
		return c.Contains(prior, item) && !c.Contains(c.Value, item)
	})
	return missing || leftOver
}

// Baseline returns the prior values against which an update decodes the engine's object. These are the planned
// values, except that values which the engine never reports, and values that the plan removes, come
// from the prior state.
func (fs Fields) Baseline(prior, planned tfvalue.Object) tfvalue.Object {
	values := maps.Clone(planned)
	for _, f := range fs {
		switch {
		case f.Unread, f.Nesting == Leaf && planned.Null(f.Name):
			values[f.Name] = prior[f.Name]
		case f.single() && planned.Object(f.Name) != nil:
			values[f.Name] = f.Value(f.Fields.Baseline(prior.Object(f.Name), planned.Object(f.Name)))
		}
	}
	return values
}

// Include reports whether the attribute with the given dotted path is among the changes.
func (changes Changes) Include(name string) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Name == name })
}

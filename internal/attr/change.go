package attr

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Change is one attribute that must be written.
type Change struct {
	// Field has its Name and Wire as paths from the root.
	Field
	// Value is the wanted value. It is null, "" or empty to unset the member.
	Value tftypes.Value
}

// Clears reports whether the change unsets the member.
func (c Change) Clears() bool {
	return tfvalue.Null(c.Value) || Blank(c.Value) || c.Codec == flagCodec && !tfvalue.AsBool(c.Value)
}

// Changes are what must be written to one object.
type Changes []Change

// Changes compares wanted values with those that the object has, which are nil
// for a new one. It looks inside single objects, and takes lists as a whole.
// An unknown or omitted value that the engine owns is no change.
func (fs Fields) Changes(want, have tfvalue.Object) Changes {
	var changes Changes
	for _, f := range fs {
		wanted, had := want[f.Name], have[f.Name]
		switch {
		case f.Local || f.Mode == Computed || f.Nesting == Map || tfvalue.Unknown(wanted):
		case f.single() && !f.Repeated:
			changes = append(changes, f.childChanges(wanted, had)...)
		case f.differs(wanted, had, have == nil):
			changes = append(changes, Change{f, wanted})
		}
	}
	return changes
}

func (f Field) differs(wanted, had tftypes.Value, isNew bool) bool {
	switch {
	case f.Omitted(wanted):
		return f.Mode == Clears && !f.Unread && !tfvalue.Null(had) && !Blank(had)
	case isNew:
		return true
	}
	return !f.Same(Fill(wanted, had), had) && (!Blank(wanted) || !tfvalue.Null(had))
}

func (f Field) Omitted(v tftypes.Value) bool { return tfvalue.Null(v) || f.Block && tfvalue.Empty(v) }

func (f Field) childChanges(wanted, had tftypes.Value) Changes {
	children, hadObject := f.Fields, first(f.Objects(had))
	if f.Omitted(wanted) {
		if f.Mode != Clears {
			return nil
		}
		// Without the object, even the members that the engine would own go.
		children = children.Where(func(child Field) bool {
			return child.Mode != Computed && !tfvalue.Equal(hadObject[child.Name], child.Default)
		})
		for i := range children {
			children[i].Mode = Clears
		}
	}
	changes := children.Changes(first(f.Objects(wanted)), hadObject)
	for i := range changes {
		c := &changes[i]
		c.Name, c.Wire = join(f.Name, c.Name), join(f.Wire, c.Wire)
		c.NoCreate, c.NoUpdate = c.NoCreate || f.NoCreate, c.NoUpdate || f.NoUpdate
	}
	return changes
}

// Where keeps the changes that pass a test.
func (changes Changes) Where(keep func(Change) bool) Changes {
	var kept Changes
	for _, c := range changes {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Encode gives the document that sets the new values, and the fields to unset.
func (changes Changes) Encode() (body wire.Object, cleared Fields, err error) {
	body = wire.Object{}
	for _, c := range changes {
		if c.Clears() {
			cleared = append(cleared, c.Field)
			continue
		}
		member, err := c.Encode(c.Value)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		body.Set(c.Wire, member)
	}
	return body, cleared, nil
}

// WithSecrets gives the plan with each secret taken from its write-only form,
// where that is due: when the object is new (prior is nil), the form takes over
// from the plain attribute, or its version changed. The result is for the engine
// alone, never for state.
func (fs Fields) WithSecrets(planned, config, prior tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(fs))
	for _, f := range fs {
		values[f.Name] = planned[f.Name]
		version := f.Name + "_wo_version"
		switch {
		case f.Secret && config.Known(f.Name+"_wo") && (prior == nil || prior.Known(f.Name) || !tfvalue.Equal(planned[version], prior[version])):
			values[f.Name] = config[f.Name+"_wo"]
		case f.single() && !f.Omitted(planned[f.Name]) && tfvalue.Known(planned[f.Name]):
			values[f.Name] = f.Value(f.Fields.WithSecrets(planned.Object(f.Name), config.Object(f.Name), prior.Object(f.Name)))
		}
	}
	return values
}

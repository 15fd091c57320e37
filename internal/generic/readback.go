package generic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// readBack reads the object after a write, to learn what the plan left unknown. It fails if the
// engine did not take a change, and the values then hold what the engine has.
func (o *object) readBack(ctx context.Context) error {
	doc, err := o.read(ctx)
	if err != nil {
		return fmt.Errorf("the engine accepted the request, but reading the result failed: %w", err)
	}
	actual := o.Type.decode(doc, o.Values)
	differing := o.Type.Fields.Changes(o.Values, actual).Where(func(c Change) bool {
		return c.stillDue(o.Prior.Get(c.Name), actual.Get(c.Name))
	})
	ignored := differing.Where(func(c Change) bool { return o.written.include(c.Name) })
	if o.Prior == nil {
		// A create unsets nothing, since its plan could not show what would go.
		omitted := func(c Change) bool { return c.omitted(c.Value) }
		ignored = differing.Where(func(c Change) bool { return !omitted(c) })
		if kept := differing.Where(omitted); len(kept) > 0 {
			summary := fmt.Sprintf("The engine holds another %s for %s", kept.list(), o.Type.describe(actual))
			o.Diagnostics.AddWarning(summary, "The configuration leaves that out. The next plan shows it being unset.")
		}
	}
	for name, planned := range o.Values {
		o.Values[name] = Fill(planned, actual[name])
	}
	for _, c := range ignored {
		o.Values[c.root()] = actual[c.root()]
	}
	o.recordEffects(o.Values, doc)
	if len(ignored) == 0 {
		return nil
	}
	advice := ""
	if o.Prior == nil {
		advice = ". The object exists and is tainted; `tofu untaint` keeps it"
	}
	return fmt.Errorf("the engine accepted the request but did not take the change to %s, and holds another value. "+
		"`tofu state show` has that value: put it in the configuration, or leave the attribute out%s",
		ignored.list(), advice)
}

// list names the changed attributes for a message.
func (changes Changes) list() string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// stillDue reports whether a value that differs after a write means that the write failed. A list
// of blocks may also have someone else's items, which the next plan shows.
func (c Change) stillDue(prior, actual tftypes.Value) bool {
	if c.Nesting == Leaf || !c.isList() {
		return true
	}
	actualItems := c.items(actual)
	missing := slices.ContainsFunc(c.items(c.Value), func(wanted tftypes.Value) bool {
		return !slices.ContainsFunc(actualItems, func(item tftypes.Value) bool { return c.describes(wanted, item) })
	})
	leftOver := slices.ContainsFunc(actualItems, func(item tftypes.Value) bool {
		return c.contains(prior, item) && !c.contains(c.Value, item)
	})
	return missing || leftOver
}

package generic

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/attr"
)

// readBack reads the object after a write, to fill in the values that the plan left unknown. If the engine
// ignored a change, it returns an error and leaves the engine's value in o.Values.
func (o *object) readBack(ctx context.Context) error {
	doc, err := o.read(ctx)
	if err != nil {
		return fmt.Errorf("the engine accepted the request, but reading the result failed: %w", err)
	}
	actual := o.Type.decode(doc, o.Values)
	differing := o.Type.Fields.Changes(o.Values, actual).Where(func(c attr.Change) bool {
		return c.WasIgnored(o.Prior.Get(c.Name), actual.Get(c.Name))
	})
	ignored := differing.Where(func(c attr.Change) bool { return o.written.Include(c.Name) })
	if o.Prior == nil {
		// A create never unsets a value, because its plan could not show what would be removed.
		omitted := func(c attr.Change) bool { return c.Omitted(c.Value) }
		ignored = differing.Where(func(c attr.Change) bool { return !omitted(c) })
		if kept := differing.Where(omitted); len(kept) > 0 {
			summary := fmt.Sprintf("The engine holds another %s for %s", kept.Names(), o.Type.describe(actual))
			o.Diagnostics.AddWarning(summary, "The configuration leaves that out. The next plan shows it being unset.")
		}
	}
	for name, planned := range o.Values {
		o.Values[name] = attr.Fill(planned, actual[name])
	}
	for _, c := range ignored {
		o.Values[c.Root()] = actual[c.Root()]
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
		ignored.Names(), advice)
}

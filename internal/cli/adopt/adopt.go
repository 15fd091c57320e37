// Package adopt writes a configuration for guests that already exist.
//
// Each guest is read with its resource's own import and refresh, so the configuration matches what a plan will
// compare it with. An engine only has to supply a [Fleet], which lists the guests and decides which attributes
// are worth writing.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
)

// Fleet lists and describes the guests of one engine.
type Fleet interface {
	// Guests lists all guests that the login can see.
	Guests(ctx context.Context) ([]Guest, error)
	// Trim removes the values that a person would not write from a guest's state.
	Trim(values tfvalue.Object)
	// Lookup returns a data source that finds the object with the given id, for the attribute at path. It
	// reports false if no data source is certain to find that object.
	Lookup(path, id string) (Lookup, bool)
}

// Guest is a VM or container as a listing shows it.
type Guest struct {
	Kind *Kind
	// ID distinguishes the guest from others with the same name.
	ID             string
	Name, ImportID string
	Tags           []string
	// Places maps "cluster", "node" or "pool" to all the names of the one that the guest is in.
	Places map[string][]string
}

// Kind says how one type of resource is written. Attributes are named by their dotted paths.
type Kind struct {
	// Noun is used in the resource's label if the guest's name is not a valid label.
	Noun       string
	Definition *generic.Definition
	New        func() resource.Resource
	// Leading attributes come first, in this order, and are written even at their default.
	Leading []string
	// Hidden attributes are never written, so they keep the engine's values.
	Hidden []string
}

// Lookup is a data source that finds one object.
type Lookup struct {
	Type, ID string
	// Arguments hold at least a name.
	Arguments tfvalue.Object
}

// Job is one run of adopt.
type Job struct {
	Fleet Fleet
	// Client is the provider's client, which the resources use to read the guests.
	Client generic.Engine
	// Name and Source are the provider's entry in required_providers.
	Name, Source string
	Filter       Filter
	// Notef reports progress and warnings. Calls do not overlap.
	Notef func(format string, args ...any)
}

// adopted is a guest with its resource label and, once it has been read, its state.
type adopted struct {
	Guest
	label  string
	values tfvalue.Object
}

// Run reads the guests from the engine. It returns the files and the number of guests in them.
func (j Job) Run(ctx context.Context) (Files, int, error) {
	all, err := j.Fleet.Guests(ctx)
	if err != nil {
		return nil, 0, fmt.Errorf("listing the guests: %w", err)
	}
	// Labels are chosen before the filter, so that no filter changes an address.
	guests := slices.DeleteFunc(labelGuests(all), func(g adopted) bool { return !j.Filter.Matches(g.Guest) })
	j.Notef("Reading %d of %d guests\n", len(guests), len(all))
	if err := j.read(ctx, guests); err != nil {
		return nil, 0, err
	}
	guests = slices.DeleteFunc(guests, func(g adopted) bool { return g.values == nil })
	if len(guests) == 0 {
		return nil, 0, errors.New("no guest to adopt; check the filters, and what this login may see")
	}
	return j.render(guests), len(guests), nil
}

// progressLines is the largest number of progress lines that a run prints.
const progressLines = 20

// read fills in the guests' values. A guest that has been deleted since the listing keeps nil.
func (j Job) read(ctx context.Context, guests []adopted) error {
	var mu sync.Mutex
	done := 0
	stride := len(guests)/progressLines + 1
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transport.DefaultMaxInFlight)
	for i := range guests {
		g := &guests[i]
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			values, diags := importGuest(ctx, j.Client, g.Guest)
			if diags.HasError() {
				return fmt.Errorf("%w\nNothing was written. A filter can leave %q out", ErrorIn(diags), g.Name)
			}
			mu.Lock()
			defer mu.Unlock()
			g.values = values
			if values == nil {
				j.Notef("Warning: %q (%s) is gone, and is left out\n", g.Name, g.ID)
			}
			for _, warning := range diags {
				j.Notef("Warning: %s\n", warning.Summary())
			}
			done++
			if done%stride == 0 || done == len(guests) {
				j.Notef("  %d/%d %s\n", done, len(guests), g.label)
			}
			return nil
		})
	}
	return group.Wait()
}

// Package adopt writes a configuration for guests that already exist.
//
// Each guest is read by its resource's own import and refresh, so what is written
// is what a plan will compare it with. An engine supplies only a [Fleet]: its
// listing, and which attributes a person would write.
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

// Fleet is the guests of one engine.
type Fleet interface {
	// Guests lists all that the login sees.
	Guests(ctx context.Context) ([]Guest, error)
	// Trim removes from a guest's state the values that go without saying.
	Trim(values tfvalue.Object)
	// Lookup gives the data source that finds an attribute's id, if one safely does.
	Lookup(path, id string) (Lookup, bool)
}

// Guest is a VM or container as a listing shows it.
type Guest struct {
	Kind *Kind
	// ID tells the guest from others of its name.
	ID             string
	Name, ImportID string
	Tags           []string
	// Places holds the guest's cluster, node or pool by those words, each with
	// every name that it goes by.
	Places map[string][]string
}

// Kind says how one type of resource is written. Attributes are named by their dotted paths.
type Kind struct {
	// Noun stands in for a name that an address cannot use.
	Noun       string
	Definition *generic.Definition
	New        func() resource.Resource
	// Leading attributes come first, in this order, and are written even at their default.
	Leading []string
	// Hidden attributes are never written, and so stay as the engine has them.
	Hidden []string
}

// Lookup is a data source that finds one object.
type Lookup struct {
	Type, ID string
	// Arguments hold at least a name.
	Arguments tfvalue.Object
}

// Job is one adoption.
type Job struct {
	Fleet Fleet
	// Client is the provider's connection, with which the resources read.
	Client generic.Engine
	// Name and Source are the provider's entry in required_providers.
	Name, Source string
	Filter       Filter
	// Notef reports progress and warnings. Calls do not overlap.
	Notef func(format string, args ...any)
}

// adopted is a guest on its way into the configuration.
type adopted struct {
	Guest
	label  string
	values tfvalue.Object
}

// Run reads the engine, and gives the files and the number of guests in them.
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

// progressLines is how often a run reports its progress, at most.
const progressLines = 20

// read fills in the guests' values, but for those that are gone by now.
func (j Job) read(ctx context.Context, guests []adopted) error {
	var mu sync.Mutex
	done, stride := 0, len(guests)/progressLines+1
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
			if g.values = values; values == nil {
				j.Notef("Warning: %q (%s) is gone, and is left out\n", g.Name, g.ID)
			}
			for _, warning := range diags {
				j.Notef("Warning: %s\n", warning.Summary())
			}
			if done++; done%stride == 0 || done == len(guests) {
				j.Notef("  %d/%d %s\n", done, len(guests), g.label)
			}
			return nil
		})
	}
	return group.Wait()
}

// Package adopt writes a configuration for objects that already exist.
//
// Each object is read with its resource's own import and refresh, so the configuration matches what a plan will
// compare it with. Plain types are driven by their generated descriptions. An engine only has to supply a
// [Fleet], which lists the guests and decides which of their attributes are worth writing.
package adopt

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/serve"
)

// Fleet is the part of adopt that knows one engine.
type Fleet interface {
	// Styles says how each type of guest is written.
	Styles() map[*generic.Definition]Style
	// Guests lists all guests that the login can see.
	Guests(ctx context.Context) ([]Guest, error)
	// Trim removes the values that a person would not write from a guest's state.
	Trim(values tfvalue.Object)
	// Secrets returns the paths of the secret attributes that a guest has on the engine. Private is the driver's
	// part of the guest's private state.
	Secrets(values tfvalue.Object, private []byte) ([]string, error)
	// Owned returns the objects of a plain type that belong to another object. It maps their ids to the reason.
	Owned(ctx context.Context, definition *generic.Definition, find generic.FindFunc) (map[string]string, error)
	// Refused reports whether an error is the engine's own answer, as opposed to a failure to reach it.
	Refused(err error) bool
	// NodeAttribute names the attribute within which names such as a bridge's are unique, or returns "".
	NodeAttribute() string
}

// Guest is a VM or container as a listing shows it.
type Guest struct {
	Definition     *generic.Definition
	Name, ImportID string
	// Keys holds "id" and the attributes of the identity.
	Keys tfvalue.Object
	Tags []string
	// Places maps "cluster", "node" or "pool" to all the names of the one that the guest is in.
	Places map[string][]string
	// LeaveOut says why the guest is adopted only if a filter has its exact name. It is empty for most guests.
	LeaveOut string
	// Temporary is true for a guest that the provider made for the length of an apply. It is never adopted.
	Temporary bool
}

// Style says how one type of resource is written. Attributes are named by their dotted paths.
type Style struct {
	// Leading attributes come first, in this order, and are written even at their default.
	Leading []string
	// Hidden attributes are never written, so they keep the engine's values.
	Hidden []string
	// FreeText attributes often hold a secret. They are hidden too, and the report names those that have a value.
	FreeText []string
}

// Job is one run of adopt.
type Job struct {
	Fleet Fleet
	// Client is the provider's client, which the resources use to read the engine.
	Client    generic.Engine
	Provider  provider.Provider
	Catalog   *generic.Catalog
	Adoptions map[string]generic.Adoption
	// Name and Source are the provider's entry in required_providers. NewSource is true if the user gave Source.
	Name, Source string
	NewSource    bool

	Dir string
	// Types holds the full names of the types to adopt. If it is nil, the guests are adopted.
	Types  map[string]bool
	Filter Filter
	// Force also rewrites the chosen resources that an earlier run wrote. DryRun writes nothing.
	Force, DryRun bool
	// Notef reports progress and warnings. Calls do not overlap.
	Notef func(format string, args ...any)
}

// run holds what a job has learnt so far.
type run struct {
	Job
	folder *folder
	// kinds holds every importable type, in the order of their names, and byType has them under all their names.
	kinds  []*kind
	byType map[string]*kind
	search generic.FindFunc
	// validator checks configurations as core would have them checked.
	validator tfprotov6.ProviderServer
	report    Report
}

// Run adds to the folder what it lacks.
func (j Job) Run(ctx context.Context) (Report, error) {
	r := &run{Job: j, validator: serve.New(j.Provider)}
	err := r.adopt(ctx)
	if ctx.Err() != nil && err != nil {
		return Report{}, errors.New("interrupted; nothing was written")
	}
	return r.report, err
}

func (r *run) adopt(ctx context.Context) (err error) {
	if r.folder, err = readFolder(ctx, r.Dir, r.Name, r.Force); err != nil {
		return err
	}
	r.findKinds(ctx)
	if err := r.listWanted(ctx); err != nil {
		return err
	}
	if err := r.checkFolderIsKnown(); err != nil {
		return err
	}
	chosen, err := r.choose(ctx)
	if err != nil {
		return err
	}
	if len(chosen) == 0 && r.report.Held == 0 && !r.DryRun {
		return r.nothingError()
	}
	r.assignLabels(chosen)
	if r.DryRun {
		r.report.list(chosen)
		r.warnOfDestroys(nil)
		return nil
	}
	changes, err := r.render(ctx, chosen)
	if err != nil {
		return err
	}
	if err := r.folder.commit(ctx, changes); err != nil {
		return fmt.Errorf("%w\nNothing was written", err)
	}
	r.warnOfDestroys(chosen)
	return nil
}

// ErrNothing ends the error of a run that found nothing to adopt. Its report says what was left out.
var ErrNothing = errors.New("check the filters, and what this login may see")

func (r *run) nothingError() error {
	what := "guest"
	if r.Types != nil && !r.Filter.choosesGuests() {
		what = "object"
	}
	return fmt.Errorf("no %s to adopt; %w", what, ErrNothing)
}

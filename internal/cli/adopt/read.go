package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/display"
	"github.com/virtform/virtform/internal/transport"
)

// progressLines is the largest number of progress lines that one pass prints.
const progressLines = 20

const reasonGone = "they were deleted during this run"

// reading is the result of reading one object.
type reading struct {
	values tfvalue.Object
	// leaveOut says why the object is not written, or is empty.
	leaveOut string
	// omitted holds the paths of the attributes that are left out of it, by reason.
	omitted  map[string][]string
	warnings diag.Diagnostics
}

// readAll fills in the objects' values, and returns those that are to be written.
func (r *run) readAll(
	ctx context.Context, objects []*object, read func(context.Context, *object) (reading, error),
) ([]*object, error) {
	var mu sync.Mutex
	done := 0
	stride := len(objects)/progressLines + 1
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(transport.DefaultMaxInFlight)
	for _, o := range objects {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			result, err := read(groupCtx, o)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			r.accept(o, result)
			done++
			if done%stride == 0 || done == len(objects) {
				r.Notef("  %d/%d %s\n", done, len(objects), o.label)
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(objects, func(o *object) bool { return o.values == nil }), nil
}

func (r *run) accept(o *object, result reading) {
	reason := result.leaveOut
	if !o.kind.guest && result.values != nil {
		reason = cmp.Or(r.reasonAgainstValues(o, result.values), reason)
	}
	if reason != "" {
		r.report.leaveOut(reason, o.kind, o.title())
		return
	}
	o.values = result.values
	for reason, paths := range result.omitted {
		r.report.leaveOut(reason, o.kind, o.title()+" ("+strings.Join(paths, ", ")+")")
	}
	for _, warning := range result.warnings {
		r.Notef("Warning: %s\n", display.Printable(warning.Summary()))
	}
}

// readGuest fails for a guest that cannot be read, so that nobody takes a part of a fleet for the whole.
func (r *run) readGuest(ctx context.Context, o *object) (reading, error) {
	_, state := r.importObject(ctx, o)
	values := tfvalue.AsObject(state.State.Raw)
	switch {
	case state.Diagnostics.HasError():
		return reading{}, fmt.Errorf("%w\nNothing was written. --exclude can leave %q out",
			ErrorIn(state.Diagnostics), o.title())
	case values == nil:
		return reading{leaveOut: reasonGone}, nil
	}
	omitted, err := r.findSecrets(ctx, o, state)
	r.Fleet.Trim(values)
	// Every guest is held until all have been read, and most of a guest's attributes are not written.
	kept := tfvalue.Object{}
	for _, f := range o.kind.worthWriting("", o.kind.Fields, values) {
		kept[f.Name] = values[f.Name]
	}
	return reading{values: kept, omitted: omitted, warnings: state.Diagnostics}, err
}

func (r *run) readPlain(ctx context.Context, o *object) (reading, error) {
	res, state := r.importObject(ctx, o)
	values := tfvalue.AsObject(state.State.Raw)
	// A refresh that cannot reach a node only warns, and keeps values that were never read.
	unread := slices.IndexFunc(state.Diagnostics, func(d diag.Diagnostic) bool {
		return d.Severity() == diag.SeverityError || strings.HasPrefix(d.Summary(), "Could not refresh")
	})
	switch {
	case unread >= 0:
		return reading{leaveOut: "they could not be read: " + firstLine(state.Diagnostics[unread].Detail())}, nil
	case values == nil:
		return reading{leaveOut: reasonGone}, nil
	}
	d := draft{object: o, run: r, resource: res, state: state, values: values}
	return reading{values: values, leaveOut: d.prepare(ctx), warnings: state.Diagnostics}, nil
}

// importable is what the resource of every importable type implements.
type importable interface {
	resource.ResourceWithConfigure
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
}

// importObject returns the object's resource, and the state that an import block would store. It calls the
// resource directly, since the framework's walks of the schema would take most of a large fleet's time.
func (r *run) importObject(ctx context.Context, o *object) (importable, resource.ReadResponse) {
	res := o.kind.resource().(importable) // every kind is adopted by a test
	res.Configure(ctx, resource.ConfigureRequest{ProviderData: r.Client}, &resource.ConfigureResponse{})

	var imported resource.ImportStateResponse
	imported.Private = newPrivateState(imported.Private)
	res.ImportState(ctx, resource.ImportStateRequest{ID: o.ImportID}, &imported)
	if imported.Diagnostics.HasError() {
		return res, resource.ReadResponse{Diagnostics: imported.Diagnostics}
	}
	refreshed := resource.ReadResponse{State: imported.State, Private: imported.Private}
	// A resource needs a schema to remove itself from state, but an empty one is enough.
	refreshed.State.Schema = schema.Schema{}
	res.Read(ctx, resource.ReadRequest{State: imported.State, Private: imported.Private}, &refreshed)
	return res, refreshed
}

// newPrivateState allocates the framework's private state. Its type is internal, so it is inferred from the argument.
func newPrivateState[T any](*T) *T { return new(T) }

// ErrorIn joins the errors in the diagnostics. It returns nil if there are none.
func ErrorIn(diags diag.Diagnostics) (err error) {
	for _, d := range diags.Errors() {
		err = errors.Join(err, errors.New(d.Summary()+": "+d.Detail()))
	}
	return err
}

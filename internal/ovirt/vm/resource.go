// Package vm is the resource ovirt_vm: a whole virtual machine with its disks,
// NICs and power, repaired in place.
//
// The engine is read into a [VM], the plan into a [Wish], and [Steps] gives the
// changes between them with what each costs. The plan announces those steps and
// apply runs them on a [Machine]; a create makes the shell and then does the same.
package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	v0 "github.com/virtform/virtform/internal/ovirt/v0"
	"github.com/virtform/virtform/internal/tfvalue"
)

const opGetVM = "GetVm"

type vmResource struct {
	generic.Base[*engine.Client]
}

var (
	_ resource.ResourceWithModifyPlan  = (*vmResource)(nil)
	_ resource.ResourceWithImportState = (*vmResource)(nil)
)

// NewResource returns the resource ovirt_vm.
func NewResource() resource.Resource {
	return &vmResource{generic.Base[*engine.Client]{Definition: schemas.VMResource, Name: schemas.VMResource.Names[0], Upgrade: v0.Refuse("cores")}}
}

// ready reports whether the engine can be called, and nothing has failed so far.
func (r *vmResource) ready(diags *diag.Diagnostics) bool {
	if !r.Configured {
		diags.AddError("Cannot reach the engine", generic.ErrUnconfigured.Error())
	}
	return !diags.HasError()
}

// Read implements [resource.Resource].
func (r *vmResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	prior, rec := tfvalue.AsObject(req.State.Raw), loadRecord(ctx, req.Private, &resp.Diagnostics)
	if !r.Configured || resp.Diagnostics.HasError() {
		return
	}
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, prior, "read")
	defer cancel()
	from := added
	if !rec.Seen {
		from = found
	}
	name := title(cmp.Or(prior.String("name"), prior.String("id")))
	seen, err := read(ctx, r.Engine, prior, rec, from)
	switch {
	case errors.Is(err, errGone):
		if !seen.admin {
			resp.Diagnostics.AddWarning(name+" is missing, or this login has lost its permission on it",
				"The engine gives a login that is no administrator's the same answer for both. Make sure that the VM is gone before you let a plan create it again.")
		}
		resp.State.RemoveResource(ctx)
		return
	case err != nil:
		resp.Diagnostics.AddError("Cannot read "+name, err.Error())
		return
	}
	state := seen.state
	if rec.Whole {
		state, rec.Whole = seen.wholeState, false
	}
	values := state(prior, rec)
	if status := values.String("status"); powerOf(status) == powerUnknown {
		resp.Diagnostics.AddWarning(fmt.Sprintf("%s does not answer on %s", title(values.String("name")), place(ctx, r.Engine, rec.Host)),
			fmt.Sprintf("Its status is %s. It keeps its last known power_state and addresses, and is neither started, stopped nor restarted.", status))
	}
	r.Definition.Type().SetState(&resp.State, values)
	rec.save(ctx, resp.Private, &resp.Diagnostics)
}

// ImportState implements [resource.ResourceWithImportState], by id or by name.
func (r *vmResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if !r.ready(&resp.Diagnostics) {
		return
	}
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, nil, "read")
	defer cancel()
	idOrName, whole := strings.CutSuffix(req.ID, WholeSuffix)
	id, err := r.findID(ctx, idOrName)
	if err != nil {
		resp.Diagnostics.AddError("Cannot import "+title(req.ID), err.Error())
		return
	}
	values := tfvalue.Object{}
	for _, f := range fields() {
		values[f.Name] = f.None()
	}
	values["id"] = tfvalue.String(id)
	r.Definition.Type().SetState(&resp.State, values)
	(&record{Imported: true, Whole: whole}).save(ctx, resp.Private, &resp.Diagnostics)
}

func (r *vmResource) findID(ctx context.Context, idOrName string) (string, error) {
	if id, err := uuid.Parse(idOrName); err == nil {
		// A name may look like an id too.
		if vm, err := r.Engine.VM(ctx, id.String(), nil); !errors.Is(err, engine.ErrNotFound) {
			return vm.String("id"), err
		}
	}
	matches, err := r.Engine.FindByName(ctx, engine.Call{Op: "ListVms"}, idOrName)
	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", errors.New(`this login sees no VM with that id or name. Give a name such as "web", or an id such as "5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10"`)
	case len(matches) > 1:
		return "", fmt.Errorf("several data centers have a VM of that name; import one by its id: %s", strings.Join(column(matches, "id"), ", "))
	}
	return matches[0].String("id"), nil
}

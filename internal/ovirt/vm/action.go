package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/guest/actions"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// Actions returns the actions whose names start with ovirt_vm_.
func Actions() []func() action.Action {
	snapshot := actions.Snapshot[actionTarget](actions.Arguments{
		"description": actions.Text("What the snapshot is called. By default it is new each time, and has the time in UTC.",
			stringvalidator.LengthAtLeast(1)),
	})
	return actions.Driver[*engine.Client, actionTarget]{
		Prefix:    "ovirt_vm_",
		Arguments: actions.Arguments{"vm_id": actions.RequiredText("The VM's id.", stringvalidator.LengthAtLeast(1))},
		Open:      openForAction,
		Groups:    func(client *engine.Client) *guest.Groups { return &client.Groups },
	}.Actions(actions.Power[actionTarget](), snapshot, rollbackAction())
}

// actionTarget implements [actions.Guest].
type actionTarget struct{ *Machine }

// openForAction reads the VM as an import does, since an action has no state.
func openForAction(ctx context.Context, client *engine.Client, arguments tfvalue.Object) (actionTarget, error) {
	values, private, err := driver{}.Import(ctx, client, arguments.String("vm_id"))
	if err != nil {
		return actionTarget{}, err
	}
	values["shutdown_timeout"] = arguments["shutdown_timeout"]
	m, err := driver{}.Open(client, guest.Input{Prior: values, Private: private, Diagnostics: new(diag.Diagnostics)})
	if err == nil {
		err = m.reload(ctx)
	}
	return actionTarget{m}, err
}

func (t actionTarget) Label() string { return vmLabel(t.observed.current.String("name")) }

// Start uses the initialization that the engine has stored, in case this is the first boot after a rebuild.
func (t actionTarget) Start(ctx context.Context) error {
	t.initialization = t.observed.current.Object(initializationField)
	defer func() { t.initialization = nil }()
	return t.Machine.Start(ctx)
}

func (t actionTarget) PowerOff(ctx context.Context) error {
	if powerOf(t.status) == powerUnknown {
		return t.unreachable(ctx)
	}
	if err := t.client.StopVM(ctx, t.id, engine.StopOptions{PowerOff: true}); err != nil {
		return err
	}
	return t.reload(ctx)
}

func (t actionTarget) Snapshot(ctx context.Context, arguments tfvalue.Object) (string, error) {
	description := cmp.Or(arguments.String("description"), "Taken at "+time.Now().UTC().Format(time.RFC3339))
	if _, err := t.client.WaitForStableVM(ctx, t.id); err != nil {
		return "", err
	}
	snapshot, err := t.client.CreateSnapshot(ctx, t.id, description, arguments.Bool("include_memory"))
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%w. The engine may still finish the snapshot", err)
	}
	return snapshotLabel(snapshot), err
}

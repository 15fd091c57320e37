package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wait"
)

// apply is one create or update.
type apply[S Session[S]] struct {
	*call[S]
	group *group
	// mustRun is true if the configuration declares that the guest runs.
	mustRun bool
	// changing is true once this apply may have written to the engine.
	changing bool
	// started is true once this apply has started the guest.
	started bool
	// leftUndone lists the attributes whose steps needed a stop that was not announced.
	leftUndone []string
}

func newApply[S Session[S]](c *call[S]) *apply[S] {
	return &apply[S]{call: c, group: c.groups.named(c.Planned.String("restart_group"))}
}

func (a *apply[S]) start(ctx context.Context) error {
	if err := a.session.Start(ctx); err != nil {
		return fmt.Errorf("could not start it: %w", err)
	}
	a.started = true
	a.private.Owed = ""
	return nil
}

func (a *apply[S]) stop(ctx context.Context, restarting bool) error {
	if err := a.session.Stop(ctx, StopOptions{Force: a.Planned.Bool("force_stop"), Restarting: restarting}); err != nil {
		return fmt.Errorf("could not shut it down: %w", err)
	}
	return nil
}

// awaitReady waits for the ready check and then for the guest's address. It returns a [notReadyError] if
// the check fails, or if there is no check and no address comes. After either, and after a missing address
// in any case, no other member of the group is restarted.
func (a *apply[S]) awaitReady(ctx context.Context) error {
	check := readyCheckOf(a.Planned)
	if check != nil {
		if err := check.await(ctx, a.session.Addresses); err != nil {
			a.group.fail(a.name + " was not ready after its start")
			return err
		}
	}
	addressWait, err := a.session.AddressWait(ctx)
	if err != nil || addressWait == nil || addressWait.Wait(ctx, a.name) {
		return err
	}
	a.group.fail(a.name + " reported no address after its start")
	switch {
	case check != nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%w before the wait was cut short: %w", errNoAddress, context.Cause(ctx))
	}
	return notReadyError{errNoAddress}
}

// warnUnlessReady is awaitReady where a guest that is not ready fails nothing, as in a create. That includes
// a wait that was cut short, since an error would taint a guest that may be healthy.
func (a *apply[S]) warnUnlessReady(ctx context.Context) error {
	err := a.awaitReady(ctx)
	switch {
	case errors.Is(err, errNoAddress):
		return nil // The wait has given its own warning.
	case errors.As(err, new(notReadyError)), errors.As(err, new(*wait.Error)):
		a.warn("runs, but is not ready", "Its ready_check failed: "+err.Error())
		return nil
	}
	return err
}

// setMarks gives the guest the marks that it should have now. A login that may not write them can still
// apply, so only an interruption is an error.
func (a *apply[S]) setMarks(ctx context.Context, restarting bool) error {
	status := a.session.Status()
	var marks []string
	if a.group != nil && (a.mustRun || restarting || a.private.Unready && status.Power.runs()) {
		marks = append(marks, groupMark(a.group, status.ID))
	}
	if a.private.Unready {
		marks = append(marks, unreadyMark(status.ID))
	}
	if restarting {
		a.private.LastRestart = max(a.private.LastRestart, restartNumber(status)) + 1
		marks = append(marks, restartMark(a.private.LastRestart, status.ID))
	}
	if slices.Equal(sortedSet(marks), sortedSet(status.Marks)) {
		return nil
	}
	err := a.session.SetMarks(ctx, marks)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return err
	case a.group != nil && a.mustRun && !status.inGroup(a.group):
		a.warn("could not be marked as a member of "+a.group.label,
			"While it is down, a later apply may restart another member. "+err.Error())
	default:
		tflog.Warn(ctx, "Could not update the guest's marks", map[string]any{"error": err.Error()})
	}
	return nil
}

// readBack reads the guest however the apply ended, even after Ctrl-C.
func (a *apply[S]) readBack(ctx context.Context, succeeded bool) (Result, error) {
	ctx, cancel := CleanupContext(ctx)
	defer cancel()
	result, err := a.session.ReadBack(ctx, succeeded)
	result.NotTaken = slices.DeleteFunc(result.NotTaken, func(attribute string) bool {
		return slices.Contains(a.leftUndone, attribute)
	})
	return result, err
}

// fillPlanned returns the planned values, with the unknown ones taken from what was read.
func (a *apply[S]) fillPlanned(read tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(a.Planned))
	for name, planned := range a.Planned {
		values[name] = attr.Fill(planned, read[name])
	}
	return values
}

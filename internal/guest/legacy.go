package guest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/tfvalue"
)

// Machine is a guest's power switch.
type Machine interface {
	// Stop shuts the guest down, and returns when it is down and the engine has
	// applied what was queued.
	Stop(context.Context) error
	// Start returns when the guest runs.
	Start(context.Context) error
	// Ready waits for the guest's address, if its configuration asks for that,
	// and reports whether one came. Running out is no error, but a warning that
	// the machine gives itself.
	Ready(context.Context) (bool, error)
}

// Run applies steps to one guest.
type Run[T Machine] struct {
	// Guest names the guest in messages, as in `VM "web"`.
	Guest string
	// Target is what the steps act on.
	Target T
	// Running is whether the guest runs now; WantRunning, whether it should
	// afterwards. They are equal where the configuration leaves power alone.
	Running, WantRunning bool
	// Restart is whether the plan announced a restart. None happens otherwise.
	Restart bool
	// Group is the guest's restart_group among Groups, or "".
	Group  string
	Groups *Groups
}

// Apply runs the steps in order and leaves the guest in the wanted power state.
// A guest that is to stop stops first, and one that is to start starts last.
// On one that keeps running, the steps that need it stopped run last, inside
// the announced restart; without one they are left undone, with a notice.
func (r Run[T]) Apply(ctx context.Context, steps Steps[T]) ([]Notice, error) {
	if r.Running && r.WantRunning {
		return r.applyRunning(ctx, steps)
	}
	if r.Running {
		steps = append(Steps[T]{r.stop()}, steps...)
	}
	if r.WantRunning {
		steps = append(steps[:len(steps):len(steps)], r.start())
	}
	if err := r.each(ctx, steps); err != nil || !r.WantRunning {
		return nil, err
	}
	_, err := r.Target.Ready(ctx)
	return nil, err
}

func (r Run[T]) applyRunning(ctx context.Context, steps Steps[T]) ([]Notice, error) {
	var online, offline Steps[T]
	for _, step := range steps {
		if step.Cost == Offline {
			offline = append(offline, step)
		} else {
			online = append(online, step)
		}
	}
	if err := r.each(ctx, online); err != nil {
		return nil, err
	}
	if r.Restart {
		return nil, r.Groups.take(ctx, r.Group, r.Guest, func() (bool, error) { return r.restart(ctx, offline) })
	}
	waiting := steps.Restarting()
	if len(waiting) == 0 {
		return nil, nil
	}
	return []Notice{{
		Summary: fmt.Sprintf("%s needs a restart to finish changing %s", r.Guest, strings.Join(waiting, ", ")),
		Detail:  "The plan announced no restart, so it keeps running and these changes are pending.",
	}}, nil
}

func (r Run[T]) restart(ctx context.Context, offline Steps[T]) (ready bool, err error) {
	if err := r.each(ctx, Steps[T]{r.stop()}); err != nil {
		return false, err
	}
	if err := r.each(ctx, offline); err != nil {
		recovery, cancel := context.WithTimeout(context.WithoutCancel(ctx), recoveryTimeout)
		defer cancel()
		return false, errors.Join(err, r.each(recovery, Steps[T]{r.start()}))
	}
	if err := r.each(ctx, Steps[T]{r.start()}); err != nil {
		return false, err
	}
	return r.Target.Ready(ctx)
}

func (r Run[T]) stop() Step[T] {
	return Step[T]{Name: "shut it down", Run: func(ctx context.Context, m T) error { return m.Stop(ctx) }}
}

func (r Run[T]) start() Step[T] {
	return Step[T]{Name: "start it", Run: func(ctx context.Context, m T) error { return m.Start(ctx) }}
}

func (r Run[T]) each(ctx context.Context, steps Steps[T]) error {
	for _, step := range steps {
		if step.Run == nil {
			continue
		}
		if err := step.Run(ctx, r.Target); err != nil {
			return fmt.Errorf("%s: could not %s: %w", r.Guest, step.Name, err)
		}
	}
	return nil
}

// Restart is what a plan knows when it decides on a restart. Core plans again
// during apply and both plans must agree, so none of it may come from a fresh
// call to the engine.
type Restart struct {
	// Guest names the guest in messages, as in `VM "web"`.
	Guest string
	// Running is whether the guest runs now and is to keep running.
	Running bool
	// Never is whether the restart setting forbids restarts.
	Never bool
	// Required lists the changed attributes that need a restart.
	Required []string
	// Possible lists the unknown attributes that could need one.
	Possible []string
	// Requested is whether restart_triggers changed.
	Requested bool
	// Count is the prior restart_count.
	Count int64
}

// Plan gives the planned restart_count, and warns of what it means.
func (r Restart) Plan(diags *diag.Diagnostics) tftypes.Value {
	causes := r.Required
	if r.Requested {
		causes = append([]string{"restart_triggers"}, causes...)
	}
	switch {
	case !r.Running:
	case r.Never:
		if len(causes) > 0 {
			diags.AddWarning(fmt.Sprintf("%s has changes that wait for a restart: %s", r.Guest, strings.Join(causes, ", ")),
				`It keeps running, because restart is "never". Restart it yourself, or set restart = "when_required".`)
		}
	case len(causes) > 0:
		diags.AddWarning(fmt.Sprintf("%s will restart to change %s", r.Guest, strings.Join(causes, ", ")),
			`It is shut down and started again, once for all changes. Set restart = "never" to keep it running and leave them pending.`)
		return tfvalue.Int(r.Count + 1)
	case len(r.Possible) > 0:
		diags.AddWarning(fmt.Sprintf("%s may restart, depending on %s", r.Guest, strings.Join(r.Possible, ", ")),
			`The value is known only after apply. Set restart = "never" to rule a restart out.`)
		return tfvalue.UnknownOf(tftypes.Number)
	}
	return tfvalue.Int(r.Count)
}

// take runs restart in the guest's turn.
func (g *Groups) take(ctx context.Context, name, guest string, restart func() (ready bool, err error)) error {
	group := g.named(name)
	release, err := group.takeTurn(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", guest, err)
	}
	defer release()
	ready, err := restart()
	if err != nil || !ready {
		group.fail("the restart of " + guest + " failed")
	}
	return err
}

// Triggered compares the prior and the planned restart_triggers.
func Triggered(prior, planned tftypes.Value) (requested, possible bool) {
	switch {
	case tfvalue.Null(prior) || tfvalue.Null(planned):
		return false, false
	case !planned.IsFullyKnown():
		return false, true
	}
	return !tfvalue.Equal(prior, planned), false
}

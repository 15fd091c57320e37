// Package guest is the life cycle of every VM and container, and the only [resource.Resource] for them.
// It holds the rules that do not depend on the engine: private state, a plan's effects, restarts and
// restart groups, waiting for an address, the checks before a replacement or a destroy, and what is
// saved after a failure. A [Driver] holds what differs: how to read a guest, and the steps that change it.
package guest

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

var (
	// ErrGone means that the engine itself reported that the guest does not exist.
	ErrGone = errors.New("it no longer exists")
	// ErrStillRunning means that the guest did not shut down within its timeout.
	ErrStillRunning = errors.New("it is still running")
)

// Driver is one kind of guest on one engine. Its schema must have the attributes id, restart,
// restart_group, restart_triggers, restart_count, pending_changes, force_stop, ready_check,
// rollback_on_failure and snapshots_before_restart, and those for effects.
type Driver[E generic.Engine, S Session[S]] interface {
	// Traits describes the kind of guest.
	Traits() Traits
	// Name names the guest with these attributes in messages, as in `VM "web"`.
	Name(values tfvalue.Object) string
	// Validate checks a configuration, in which any value may be unknown.
	Validate(config tfvalue.Object, diags *diag.Diagnostics)
	// Restarts returns the provider's default for the attribute restart, and its restart groups.
	Restarts(engine E) (defaultRestart string, groups *Groups)
	// Import finds a guest. It returns the attributes and the private state that a refresh needs.
	Import(ctx context.Context, engine E, id string) (values tfvalue.Object, private []byte, err error)
	// Open begins one call from core. It does no I/O, and fails only for private state that it cannot read.
	// The engine is the zero value while the provider's own configuration is unknown.
	Open(engine E, input Input) (S, error)
}

// Traits are the fixed facts about a kind of guest.
type Traits struct {
	// NameAttribute is the path of the attribute that holds the guest's own name.
	NameAttribute string
	// PowerAttribute is the attribute that says whether the guest runs.
	PowerAttribute string
	// ProtectionAttribute is the attribute that makes the engine refuse a destroy.
	ProtectionAttribute string
	// StandaloneDisk is the resource type for data that is to outlive a guest.
	StandaloneDisk string
}

// Input is what core sends with a call.
type Input struct {
	// Prior is the state. It is nil for a new guest.
	Prior tfvalue.Object
	// Config is set in a plan, a create and an update. At apply, core does not apply ignore_changes
	// to it, so use it there only for write-only values and to tell what is omitted.
	Config tfvalue.Object
	// Planned is set in a create and an update.
	Planned tfvalue.Object
	// Private is what [Session.Private] returned last time. It is nil for a new guest, for state that
	// another provider wrote, and in the destroy of a tainted guest.
	Private []byte
	// Configured is false while the provider's own configuration is unknown. Only plans are made then.
	Configured bool
	// Diagnostics takes the plan's errors and any warnings.
	Diagnostics *diag.Diagnostics
}

// Session is one guest for the length of one call from core. S is the implementing type, on which
// its steps run.
type Session[S any] interface {
	Planner[S]
	Applier[S]
	PowerSwitch
	Snapshotter

	// Refresh reads the guest and returns its state. It fails with [ErrGone], or with
	// [generic.ErrUnreachable] when the state is to be kept as it is.
	Refresh(ctx context.Context) (tfvalue.Object, error)
	// Status describes the guest as it was last seen, in this call or an earlier one. It does no I/O.
	Status() Status
	// Disks lists the guest's disks as they were last seen, and what a destroy does to each. It does no I/O.
	Disks() []Disk
	// Private returns the driver's private state as a JSON object.
	Private() ([]byte, error)
	// Close releases whatever the session holds.
	Close()
}

// Planner makes plans. Core plans again during apply and both plans must agree, so planned values
// come from state and configuration alone, never from a call to the engine.
type Planner[S any] interface {
	// Plan works out a create or an update. It returns nil after it has reported an error.
	Plan(ctx context.Context) *Plan[S]
	// CompletePlan is called for a plan that changes something and replaces nothing, once the runtime has
	// decided on power. It marks what apply will change as unknown, and makes the checks that need the engine.
	CompletePlan(ctx context.Context, plan *Plan[S], powerChanges bool)
	// PlanDestroy returns a sentence for the warning of a destroy or a replacement, or "". In a destroy it may
	// ask the engine for disks that a refresh does not see; it then lists them in [Session.Disks].
	PlanDestroy(ctx context.Context, replacing bool) string
}

// Applier changes the guest.
type Applier[S any] interface {
	// Create makes an empty or cloned guest, which the steps then complete. Even after a failure,
	// [Status.ID] must be set if a guest of ours may exist, and must be empty otherwise.
	Create(ctx context.Context) error
	// StartsWhenCreated reports whether the new guest is to run.
	StartsWhenCreated() bool
	// Observe reads the guest before an update or a destroy, and makes sure that it is still ours.
	Observe(ctx context.Context) error
	// Steps returns the changes from the guest as last seen to the planned one, except for power. It
	// writes nothing, and may be called again after the power has changed.
	Steps(ctx context.Context) (Steps[S], error)
	// UndoSteps reads the guest after a restart that it did not come back from, and returns the steps that put
	// its former settings and boot disk back. It writes nothing, and is called again once the guest is stopped.
	// The restart may have begun in an earlier apply. Steps with [Step.Last] run after the start.
	UndoSteps(ctx context.Context) (Steps[S], error)
	// ReadBack reads the guest after a create or an update. After a failed update, the values keep the
	// prior state for whatever the engine cannot report. If a new guest cannot be read, the values that come
	// with the error should hold what identifies it.
	ReadBack(ctx context.Context, succeeded bool) (Result, error)
	// PrepareDestroy finds what would make the destroy fail, before the guest is stopped for it. It changes
	// nothing, but afterwards [Session.Disks] tells what the destroy will really do. A driver that can keep
	// a disk whose deletion was not announced should do so.
	PrepareDestroy(ctx context.Context, announced effect.List) error
	// Destroy deletes the stopped guest. It is also called for a guest that is gone, to delete what it left.
	Destroy(ctx context.Context, gone bool) error

	// SetMarks replaces the runtime's marks on the guest; see [IsMark]. It must be a live change.
	SetMarks(ctx context.Context, marks []string) error
	// Members lists the guests that have a mark with this prefix, with their power at this moment.
	Members(ctx context.Context, markPrefix string) ([]Member, error)
}

// PowerSwitch starts and stops the guest.
type PowerSwitch interface {
	// Stop returns when the guest is down and the engine has applied what was queued. It fails with
	// [ErrStillRunning] when the guest has had its time and the power may not be cut.
	Stop(ctx context.Context, how StopOptions) error
	// Start starts or resumes the guest, and returns when it runs.
	Start(ctx context.Context) error
	// ReadPower reads the current power state from the engine.
	ReadPower(ctx context.Context) (Power, error)
	// AddressWait says how to wait for the running guest's address. It is nil if none is awaited.
	AddressWait(ctx context.Context) (*AddressWait, error)
	// Addresses returns the usable addresses that the running guest has now, the preferred one first.
	// It fails with [ErrCannotAsk] if the guest has no way to report them.
	Addresses(ctx context.Context) ([]string, error)
}

// Snapshotter manages the guest's snapshots.
type Snapshotter interface {
	// Snapshots asks the engine for all of the guest's snapshots. It also works in a refresh and a plan.
	Snapshots(ctx context.Context) ([]Snapshot, error)
	// TakeSnapshot takes a snapshot of the stopped guest. No other snapshot has this name or this description,
	// so either identifies it after a lost response. An engine whose snapshots have no name ignores the name.
	TakeSnapshot(ctx context.Context, name, description string) error
	// DeleteSnapshot deletes a snapshot, whether or not the guest runs. One that is gone is no error.
	DeleteSnapshot(ctx context.Context, id string) error
}

// Snapshot is a snapshot of a guest.
type Snapshot struct {
	// ID is the id under which the guard checks its deletion, which is an [effect.Delete].
	ID string `json:"id"`
	// Name names it in messages.
	Name        string `json:"name"`
	Description string `json:"description"`
	// Disks returns the ids of the disks that it holds. It is called only to check [Step.NotInSnapshot].
	Disks func(context.Context) ([]string, error) `json:"-"`
}

// StopOptions says how a guest is to be stopped.
type StopOptions struct {
	// Force allows cutting the power once the guest has had its time to shut down.
	Force bool
	// Restarting is true when the guest is started again next, and Destroying when it is deleted.
	Restarting, Destroying bool
}

// Power is a guest's power state.
type Power string

// The power states.
const (
	Stopped Power = "stopped"
	Running Power = "running"
	// Stopping is a guest that was asked to shut down and still runs.
	Stopping Power = "stopping"
	// Paused is a paused, suspended or hibernated guest, which goes on when it is resumed.
	Paused Power = "paused"
	// Unreachable is a guest whose host does not answer.
	Unreachable Power = "unreachable"
)

func (p Power) runs() bool { return p == Running || p == Stopping }

// Status is what the runtime needs to know of a guest.
type Status struct {
	// ID is the engine's id of the guest, as in effects.
	ID    string
	Power Power
	// Marks are the runtime's marks on the guest. They are needed only after a refresh or an Observe.
	Marks []string
}

// Member is a guest that has a restart group's mark.
type Member struct {
	Status
	// Name names it in messages.
	Name string
}

// Disk is a disk, volume or image of a guest.
type Disk struct {
	ID string
	// Name describes it in messages, as in `"data" (web_data)`.
	Name string
	// Size is in bytes.
	Size int64
	// OnDestroy is [effect.DeleteData] or [effect.Delete] if it goes with the guest, and else [effect.Detach].
	OnDestroy effect.Kind
	// HasData is true if another guest from the same origin would lack its content, and the
	// configuration does not allow losing it. A replacement that would delete such a disk is refused.
	HasData bool
}

// Plan is a driver's plan for one guest.
type Plan[S any] struct {
	// Values are the planned attributes.
	Values tfvalue.Object
	// Changed is false if the plan changes nothing, not counting steps with [Step.AfterReady]. The runtime
	// may still find those due, or a start, a restart or a ready check owed.
	Changed bool
	// Replace lists the root attributes whose change replaces the guest.
	Replace []string
	// Rebuild is set if the steps replace the boot disk, or may.
	Rebuild *Rebuild
	// Steps are those that apply will run, if nobody changes the guest meanwhile.
	Steps Steps[S]
	// Effects are in addition to those of the steps. Most are effects that an unknown value may have.
	Effects effect.List
	// Power is [Running] or [Stopped] where the configuration asks for that, and empty to leave power alone.
	Power Power
	// PowerUnknown names the unknown attribute that decides on power, if there is one.
	PowerUnknown string
	// MayRestart lists the unknown attributes that could need a restart.
	MayRestart []string
	// StillPending lists the entries of pending_changes that the steps do not revert.
	StillPending []string
	// Restart is the guest's own restart policy where another attribute than restart sets it.
	Restart tftypes.Value
	// DisksChange is true if [Session.Disks] may differ after apply.
	DisksChange bool
	// AwaitsAddress is true if apply is to wait for an address even if it starts nothing.
	AwaitsAddress bool

	// RestartPlanned and NeverRestarts are the runtime's decision, for [Planner.CompletePlan].
	RestartPlanned, NeverRestarts bool

	takesSnapshot bool
}

// Rebuild describes the replacement of a guest's boot disk. It takes three steps: one with [Step.Prepares]
// makes the new disk, an [Offline] one swaps the disks, and one with [Step.AfterReady] deletes the old disk.
type Rebuild struct {
	// Cause is the attribute that names another origin.
	Cause string
	// OldDisk names the boot disk that is deleted, as [Disk.Name] does.
	OldDisk string
	// Possible is true if the origin is unknown. It must then be in [Plan.MayRestart] too.
	Possible bool
}

// Result is the guest after an apply.
type Result struct {
	Values tfvalue.Object
	// NotTaken lists the attributes for which the engine accepted a value but stored a different one.
	NotTaken []string
	// WhyNotTaken is a sentence about the likely cause.
	WhyNotTaken string
}

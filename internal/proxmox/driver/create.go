package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Create implements [guest.Applier].
func (m *Machine) Create(ctx context.Context) (err error) {
	if m.support, err = m.layout.Type.Support(ctx, m.Client); err != nil {
		return err
	}
	cs := Diff(m.guestType, m.layout.NewGuest(0, nil), m.desired(m.Values))
	if err := m.placeNew(ctx, cs); err != nil {
		return err
	}
	m.PrivateState.FailedCreate = &FailedCreate{}
	for _, v := range cs.volumes {
		if v.attaches() {
			m.PrivateState.FailedCreate.Attached = append(m.PrivateState.FailedCreate.Attached, v.Desired)
		}
	}
	// Protection is set last. Tags also wait, because the engine checks the permission for a create request's
	// tags without considering its pool.
	cs.Withdraw("protection")
	if m.Values.String("pool_id") != "" {
		cs.Withdraw("tags")
	}
	m.identity.token = uuid.NewString()
	m.warnOfSameName(ctx)
	if err := m.guestType.Create(ctx, m, cs); err != nil {
		return err
	}
	if m.observed, err = m.ReadGuest(ctx); err != nil {
		return err
	}
	m.observed.Pool = m.Values.String("pool_id")
	m.resolveOwners(ctx, m.observed)
	m.recordIdentity(m.observed)
	m.PrivateState.recordFirstRead(m.observed)
	return nil
}

// warnOfSameName warns about guests with the same name, which a killed run may have left behind. The engine
// allows duplicate names.
func (m *Machine) warnOfSameName(ctx context.Context) {
	name := m.Values.String(m.layout.NameAttribute)
	if name == "" || m.Values.Known("vm_id") {
		return
	}
	var namesakes []engine.Guest
	nodes := []string{m.Node}
	if HasNodeSet(m.Values) {
		nodes = m.Values.Strings(nodeSetAttribute)
	}
	for _, node := range nodes {
		found, _ := m.Client.GuestsNamed(ctx, m.layout.Kind, node, name) // The create reports what is wrong.
		namesakes = append(namesakes, found...)
	}
	for _, other := range namesakes {
		summary := fmt.Sprintf("%s %d has the same name as the new %s", m.layout.Noun, other.ID, m.Name)
		advice := guest.ImportAdvice(m.layout.Type.Name, fmt.Sprintf("%s/%d", other.Node, other.ID))
		generic.Warn(ctx, summary, "It is left alone. "+advice+"\n\nOr delete it, since this apply makes another.")
	}
}

// StartsWhenCreated implements [guest.Applier].
func (m *Machine) StartsWhenCreated() bool {
	return m.Values.Bool("started") && !m.Values.Bool("template")
}

// createSteps returns the steps that finish setting up a guest that was just created.
func (m *Machine) createSteps() (guest.Steps[*Machine], error) {
	current := m.observed
	cs := Diff(m.guestType, current, m.desired(m.Values))
	if len(cs.Refusals) > 0 && IsCopy(m.Values) {
		// The plan could not know what the copy would inherit.
		return nil, fmt.Errorf("%s. %s", cs.Refusals[0].Summary, cs.Refusals[0].Detail)
	}
	m.changes = cs
	m.warnOfInheritedAddresses(cs)
	var steps guest.Steps[*Machine]
	if current.Is("protection") && !cs.Changes("protection") {
		// Protection was inherited from the source, and would prevent destroying the guest if the create
		// fails.
		lift := (&Edit{Key: "protection"}).Put("protection", WholeValue, "")
		steps = append(steps, writeSteps("lift", []*Edit{lift})...)
		cs.Edit("protection").Put("protection", WholeValue, FormatBool(true))
	}
	steps = append(steps, cs.Steps()...)
	if current.token != "" && len(cs.Edits()) == 0 {
		// Any write of the settings removes the token from the description.
		steps = append(steps, Step{Name: "set its description", Run: func(ctx context.Context, m *Machine) error {
			return m.Write(ctx)
		}})
	}
	if m.Values.Bool("reboot") && m.StartsWhenCreated() {
		steps = append(steps, Step{Name: "reboot it", Last: true, Run: reboot})
	}
	return steps, m.checkRequirements(cs)
}

func reboot(ctx context.Context, m *Machine) error {
	if err := m.Stop(ctx, guest.StopOptions{Force: m.Values.Bool("force_stop")}); err != nil {
		return err
	}
	if err := m.Start(ctx); err != nil {
		return err
	}
	addressWait, err := m.AddressWait(ctx)
	if addressWait != nil {
		addressWait.Wait(ctx, m.Name)
	}
	return err
}

func (m *Machine) warnOfInheritedAddresses(cs *ChangeSet) {
	if !IsCopy(m.Values) || m.Values.Bool("template") {
		return
	}
	inherited := m.layout.StaticAddresses(cs.Current)
	kept := slices.DeleteFunc(m.layout.StaticAddresses(cs.After()), func(address string) bool {
		return !slices.Contains(inherited, address)
	})
	if len(kept) > 0 {
		m.input.Diagnostics.AddWarning(fmt.Sprintf("%s has the static address of its source: %s", m.Name, joinNames(kept)),
			"The two cannot be on the network at the same time, nor can two such clones. "+
				"Give it an address of its own in initialization.ip_config.")
	}
}

func (m *Machine) readBackCreate(ctx context.Context, succeeded bool) (guest.Result, error) {
	m.Client.NoteWritten(formatID(m.ID))
	m.Values["vm_id"] = tfvalue.Int(m.ID)
	identified := tfvalue.Object{
		"vm_id": m.Values["vm_id"], "node_name": m.Values["node_name"], identityAttribute: m.identity.value(),
	}
	if m.observed == nil {
		// The next refresh uses the token to find out whether the guest with this id is ours.
		return guest.Result{Values: identified}, errors.New("it was not read")
	}
	if succeeded {
		m.PrivateState.FailedCreate = nil
	}
	current, err := m.readAfterApply(ctx)
	if err != nil {
		return guest.Result{Values: identified}, err
	}
	if succeeded {
		return m.stateAfterSuccess(ctx, current), nil
	}
	private := m.PrivateState
	current.Pool = m.Values.String("pool_id")
	private.Applied = current.Settings
	private.Unfinished = true
	private.recordDeclared(current, m.Values)
	values := m.layout.state(reader{guest: current, private: private}, m.Values)
	values[identityAttribute] = m.identity.value()
	return guest.Result{Values: values}, nil
}

// CreateEmpty creates a guest from the change set's edits alone. Extra holds the request parameters that are
// not settings.
func (m *Machine) CreateEmpty(ctx context.Context, cs *ChangeSet, extra wire.Object) error {
	params, err := Params(cs.Current, cs.Edits())
	if err != nil {
		return err
	}
	if err := m.addWorkingStorage(ctx, params, cs.Edits()); err != nil {
		return err
	}
	maps.Copy(params, extra)
	if !slices.Contains(m.layout.Identifiers(cs.After()).Unique, m.identity.token) {
		params["description"] = withToken(params.String("description"), m.identity.token)
	}
	if pool := m.Values.String("pool_id"); pool != "" {
		params["pool"] = pool
	}
	return m.createUnderFreeID(ctx, func(ctx context.Context, id int64) (engine.Task, error) {
		request := api.PostNodeGuest(m.Node, m.Ref().Kind, api.PostNodeGuestParams{Vmid: new(id)})
		return engine.Start(ctx, m.Client, request.With(params))
	})
}

// Token returns the random UUID that proves that this provider created the guest. If the token is one of the
// guest's unique identifiers, it is not also written to the description.
func (m *Machine) Token() string { return m.identity.token }

// createRequest starts the task that makes the guest under an id.
type createRequest func(ctx context.Context, id int64) (engine.Task, error)

// createAttempts resends one create request until its outcome is known. Resending is safe because the request
// keeps the same id, unless another guest turns out to have taken it.
type createAttempts struct {
	m    *Machine
	send createRequest
	// uncertain is true if a request may have made the guest without our knowing.
	uncertain bool
}

// createUnderFreeID creates the guest with its declared vm_id, or otherwise with a free id. On return, m.ID is
// set if the guest exists or may exist, and is 0 otherwise.
func (m *Machine) createUnderFreeID(ctx context.Context, send createRequest) error {
	attempt := &createAttempts{m: m, send: send}
	chosen := m.Values.Int("vm_id")
	id := chosen
	lost := 0
	retryable := func(err error) bool {
		if errors.Is(err, engine.ErrResponseLost) {
			lost++
			return lost < maxAttempts
		}
		locked := errors.Is(err, engine.ErrLockTimeout) || errors.Is(err, engine.ErrLocked)
		return locked || errors.Is(err, engine.ErrExists) && chosen == 0
	}
	err := m.Timeouts.Create.Run(ctx, func(ctx context.Context) error {
		return wait.Retry(ctx, "a free id and free locks", retryable, func(ctx context.Context) (err error) {
			if id == 0 {
				if id, err = m.Client.NextID(ctx); err != nil {
					return err
				}
			}
			err = attempt.run(ctx, id)
			if errors.Is(err, engine.ErrExists) {
				id = chosen
				attempt.uncertain = false
			}
			return err
		})
	})
	m.ID = id
	if err != nil && !attempt.mayHaveMadeIt(ctx) {
		m.ID = 0
	}
	m.Invalidate()
	if errors.Is(err, engine.ErrExists) && chosen != 0 {
		return &guest.ExistsError{
			Reason:   fmt.Sprintf("a guest with vm_id %d already exists. Choose another id, or leave vm_id out", chosen),
			ImportID: formatID(chosen),
		}
	}
	return err
}

func (a *createAttempts) run(ctx context.Context, id int64) error {
	m := a.m
	if a.uncertain && m.isTemporary {
		m.allowLateCreate(ctx, id)
	}
	task, err := a.send(ctx, id)
	sent := err == nil
	if sent && task.UPID != "" {
		m.identity.since = task.StartTime()
		err = m.Client.Await(ctx, task)
	}
	if errors.Is(err, engine.ErrExists) && a.uncertain {
		m.ID = id
		m.Invalidate()
		current, readErr := m.waitUntilUnlocked(ctx)
		switch {
		case errors.Is(readErr, guest.ErrGone):
			return engine.ErrLockTimeout // The earlier request failed after all, so the id is free again.
		case errors.Is(readErr, errIDReused):
		case readErr != nil || m.identity.provenBy(current):
			return readErr
		}
	}
	// The engine removes whatever a failed task created.
	taskLost := err != nil && sent && !errors.As(err, new(*engine.TaskError))
	a.uncertain = a.uncertain || errors.Is(err, engine.ErrResponseLost) || taskLost
	return err
}

// allowLateCreate gives a request whose response was lost some time to take its id. Once a temporary guest has
// been deleted again, the engine would no longer refuse the first of two requests.
func (m *Machine) allowLateCreate(ctx context.Context, id int64) {
	// Whatever the outcome, sending the request again shows whose the id is.
	_ = wait.AtMost(ctx, lateRequestTime, m.Name+" to appear", func(ctx context.Context) (bool, error) {
		free, err := m.Client.IDFree(ctx, id)
		return !free, err
	})
}

// mayHaveMadeIt reports whether a request with an unknown outcome created the guest, is still creating it, or
// may have created it.
func (a *createAttempts) mayHaveMadeIt(ctx context.Context) bool {
	if !a.uncertain {
		return false
	}
	ctx, cancel := guest.CleanupContext(ctx)
	defer cancel()
	m := a.m
	deadline := time.Now().Add(lateRequestTime)
	m.Invalidate()
	notYet := func(err error) bool { return errors.Is(err, guest.ErrGone) && time.Now().Before(deadline) }
	err := wait.Retry(ctx, m.Name+" to appear", notYet, func(ctx context.Context) error {
		_, err := m.ReadGuest(ctx)
		return err
	})
	if err != nil {
		// When in doubt, state keeps the id and the token, so that the next refresh can decide.
		return !errors.Is(err, guest.ErrGone) && !errors.Is(err, errIDReused)
	}
	return m.cached.lock != "" || m.identity.provenBy(m.cached)
}

package driver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

// hibernationLock is the lock that a hibernated VM holds until it starts.
const hibernationLock = "suspended"

const (
	// shutdownGrace is how long the engine gets to act on a shutdown that timed out.
	shutdownGrace = time.Minute
	// longestCleanupPause limits the pause between a VM's shutdown and its start. The node cleans up shortly
	// after a VM stops, and holds the VM's lock for 30 s if it finds the VM running again. The end of the
	// cleanup is not reported, so the pause lasts as long as the shutdown did, which reflects how fast the
	// node is.
	longestCleanupPause = 2 * time.Second
)

func powerOf(status engine.Guest) Power {
	switch {
	case status.Status == string(Running) && status.Paused:
		return Paused
	case status.Status == string(Running):
		return Running
	case status.Lock == hibernationLock:
		return Hibernated
	}
	return Stopped
}

// runtimePower returns the power state in the runtime's terms.
func (p Power) runtimePower() guest.Power {
	switch p {
	case Running:
		return guest.Running
	case Paused, Hibernated:
		return guest.Paused
	}
	return guest.Stopped
}

// readLiveStatus reads the guest's live status.
func (m *Machine) readLiveStatus(ctx context.Context) (engine.Guest, error) {
	return m.readStatus(ctx, m.Client.LiveStatus)
}

type statusReader func(ctx context.Context, kind engine.Kind, node string, id int64) (engine.Guest, error)

func (m *Machine) readStatus(ctx context.Context, read statusReader) (status engine.Guest, err error) {
	err = m.readFollowingMoves(ctx, func() error {
		status, err = read(ctx, m.layout.Kind, m.Node, m.ID)
		return err
	})
	if err == nil {
		m.power = powerOf(status)
		m.managedByHA = status.HA
	}
	return status, err
}

// ReadPower implements [guest.PowerSwitch].
func (m *Machine) ReadPower(ctx context.Context) (guest.Power, error) {
	// A guest that is shutting down reads as running, and only its task shows the difference. The tasks are
	// read first, so that a shutdown that ends between the two reads is not missed.
	shutdowns, err := m.Client.ListTasks(ctx, m.Node, api.GetNodeTasksParams{
		Vmid:       new(m.ID),
		Typefilter: new(m.layout.taskType("shutdown")),
		Source:     new("active"),
	})
	if err != nil {
		return "", err
	}
	status, err := m.readLiveStatus(ctx)
	if m.power != Stopped && (len(shutdowns) > 0 || status.HAState == "request_stop") {
		return guest.Stopping, err
	}
	return m.power.runtimePower(), err
}

// switchTo sends a power request and waits until the guest is in the goal state. The end of the task is not
// enough, because for an HA guest the task only submits a request. Call is a function because the guest may
// move between attempts. Action names the request in task types and messages.
func (m *Machine) switchTo(ctx context.Context, goal Power, action string, call func() api.Call) error {
	defer m.Invalidate()
	for sent := 1; ; sent++ {
		node := m.Node
		failure := m.Client.Run(ctx, call())
		if failure == nil {
			break
		}
		if m.reachedAfterAll(ctx, goal, errors.Is(failure, engine.ErrResponseLost)) {
			return nil
		}
		if sent == maxAttempts || !errors.Is(failure, engine.ErrResponseLost) && m.Node == node {
			return failure
		}
	}
	return wait.Until(ctx, fmt.Sprintf("%s to be %s", m.Name, goal), func(ctx context.Context) (bool, error) {
		status, err := m.readLiveStatus(ctx)
		if err == nil && m.power != goal && status.HAState == "error" {
			err = m.haFailure(ctx, action)
		}
		return m.power == goal, err
	})
}

// reachedAfterAll reports whether the guest reached the goal state although the request failed. If the
// response was lost, it waits for the request to take effect, because a shutdown that is sent twice could stop
// the guest again later.
func (m *Machine) reachedAfterAll(ctx context.Context, goal Power, lost bool) bool {
	giveUp := time.Now().Add(lateRequestTime)
	err := wait.Until(ctx, "a request whose response was lost", func(ctx context.Context) (bool, error) {
		_, err := m.readLiveStatus(ctx)
		return m.power == goal || !lost || time.Now().After(giveUp), err
	})
	return err == nil && m.power == goal
}

// haFailure returns an error that explains why the HA manager gave up, if the login may see its tasks.
func (m *Machine) haFailure(ctx context.Context, action string) error {
	cause := "Its tasks have the cause."
	failed, _ := m.Client.ListTasks(ctx, m.Node, api.GetNodeTasksParams{
		Vmid:       new(m.ID),
		Typefilter: new(m.layout.taskType(action)),
		Errors:     new(true),
		Limit:      new(int64(1)),
	})
	if len(failed) > 0 {
		if err := m.Client.Await(ctx, failed[0]); err != nil {
			cause = "Its last attempt ended with: " + err.Error()
		}
	}
	return fmt.Errorf("the HA manager could not %s it. If its HA resource is in the state error, "+
		"set that to disabled before you try again. %s", action, cause)
}

// Start implements [guest.PowerSwitch].
func (m *Machine) Start(ctx context.Context) error {
	return m.Timeouts.Start.Run(ctx, func(ctx context.Context) error {
		if m.power == Paused {
			resume := func() api.Call { return api.PostNodeGuestStatusResume(m.Ref()).Call }
			return m.switchTo(ctx, Running, "resume", resume)
		}
		release, err := m.checkCanStart(ctx)
		defer release()
		if err != nil {
			return err
		}
		if pause := time.Until(m.cleanedUp); pause > 0 {
			if err := wait.Sleep(ctx, pause); err != nil {
				return err
			}
		}
		start := func() api.Call { return api.PostNodeGuestStatusStart(m.Ref()).Call }
		return m.switchTo(ctx, Running, "start", start)
	})
}

// checkCanStart fails if a bridge is staged but not applied, which the engine would report only as a missing
// bridge. It also fails if another running guest uses one of the volumes.
func (m *Machine) checkCanStart(ctx context.Context) (release func(), err error) {
	if m.lastDevices == nil {
		if _, err := m.ReadGuest(ctx); err != nil {
			return func() {}, err
		}
	}
	for _, slot := range m.lastDevices.Keys(IsNIC) {
		if err := m.Client.RequireBridge(ctx, m.lastDevices.Text(slot, "bridge")); err != nil {
			return func() {}, err
		}
	}
	return m.reserveVolumes(ctx, m.lastDevices.foreignVolumes())
}

// Stop implements [guest.PowerSwitch].
func (m *Machine) Stop(ctx context.Context, how guest.StopOptions) error {
	switch {
	case how.Destroying && m.power == Hibernated:
		return nil
	case how.Destroying && m.Values.Bool("stop_on_destroy"):
		return m.powerOff(ctx)
	case how.Restarting:
		// Check before the shutdown, so that a failure leaves the guest running.
		release, err := m.checkCanStart(ctx)
		release()
		if err != nil {
			return fmt.Errorf("%w, since it could not be started again: %w", guest.ErrStillRunning, err)
		}
	case m.changes != nil:
		if err := m.Write(ctx, m.changes.cancelRemovalEdits()...); err != nil {
			return fmt.Errorf("could not take back a queued removal: %w", err)
		}
	}
	return m.shutDown(ctx, how.Force)
}

func (m *Machine) shutDown(ctx context.Context, force bool) error {
	if m.power == Paused || m.power == Hibernated {
		if err := m.Start(ctx); err != nil {
			return err
		}
	}
	// A backup's lock must not use up the time that the guest has to shut down.
	if _, err := m.awaitUnlocked(ctx); err != nil {
		return err
	}
	timeout := m.Timeouts.Shutdown
	if own, err := time.ParseDuration(m.Values.String("shutdown_timeout")); err == nil {
		timeout = Timeout{own, "shutdown_timeout"}
	}
	params := api.PostNodeGuestStatusShutdownParams{
		Timeout:   new(max(1, int64(math.Ceil(timeout.Duration.Seconds())))),
		ForceStop: new(force),
	}
	shutdown := func() api.Call { return api.PostNodeGuestStatusShutdown(m.Ref(), params).Call }
	began := time.Now()
	err := Timeout{timeout.Duration + shutdownGrace, timeout.Attribute}.Run(ctx, func(ctx context.Context) error {
		return m.switchTo(ctx, Stopped, "shutdown", shutdown)
	})
	if errors.As(err, new(*engine.TaskError)) && !force {
		return fmt.Errorf("%w. It had %s (%s); allow more with shutdown_timeout, or set force_stop = true to cut "+
			"its power after that: %w", guest.ErrStillRunning, timeout.Duration, timeout.Attribute, err)
	}
	m.stopped = m.stopped || err == nil
	if m.layout.Kind == engine.QEMU {
		m.cleanedUp = time.Now().Add(min(time.Since(began), longestCleanupPause))
	}
	return err
}

func (m *Machine) powerOff(ctx context.Context) error {
	stop := func() api.Call { return api.PostNodeGuestStatusStop(m.Ref()).Call }
	return m.Timeouts.Stop.Run(ctx, func(ctx context.Context) error { return m.switchTo(ctx, Stopped, "stop", stop) })
}

// Running reports whether the guest was running when its status was last read.
func (m *Machine) Running() bool { return m.power == Running }

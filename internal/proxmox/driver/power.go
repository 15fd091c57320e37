package driver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// hibernationLock is the lock that a hibernated VM holds until it starts.
const hibernationLock = "suspended"

const (
	// shutdownGrace is how long the engine gets to act on a shutdown that timed out.
	shutdownGrace = time.Minute
	// longestCleanupPause bounds the pause between a VM's shutdown and its start. The node cleans up after
	// a VM a moment after it is down, and holds its lock for 30 s if it finds it running again. Nothing
	// tells when that is done, so the pause is as long as the shutdown took, which measures the node's speed.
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

// shared returns the power state in the runtime's terms.
func (p Power) shared() guest.Power {
	switch p {
	case Running:
		return guest.Running
	case Paused, Hibernated:
		return guest.Paused
	}
	return guest.Stopped
}

// status reads the guest's live status.
func (m *Machine) status(ctx context.Context) (engine.Guest, error) {
	return m.readStatus(ctx, m.Client.LiveStatus)
}

type statusReader func(ctx context.Context, kind engine.Kind, node string, id int64) (engine.Guest, error)

func (m *Machine) readStatus(ctx context.Context, read statusReader) (status engine.Guest, err error) {
	err = m.following(ctx, func() error {
		status, err = read(ctx, m.layout.Kind, m.Node, m.ID)
		return err
	})
	if err == nil {
		m.power, m.managedByHA = powerOf(status), status.HA
	}
	return status, err
}

// ReadPower implements [guest.PowerSwitch].
func (m *Machine) ReadPower(ctx context.Context) (guest.Power, error) {
	// A guest that is shutting down reads as running, and only the task tells. The order of the two reads
	// makes sure that a shutdown which ends between them is seen.
	query := wire.Object{"vmid": m.ID, "typefilter": m.layout.taskType("shutdown"), "source": "active"}
	shutdowns, err := m.Client.Tasks(ctx, m.Node, query)
	if err != nil {
		return "", err
	}
	status, err := m.status(ctx)
	if m.power != Stopped && (len(shutdowns) > 0 || status.HAState == "request_stop") {
		return guest.Stopping, err
	}
	return m.power.shared(), err
}

// switchTo sends a power action, and returns when the guest is in the goal
// state. The task's end does not tell: for an HA guest it only files a request.
func (m *Machine) switchTo(ctx context.Context, goal Power, action string, params wire.Object) error {
	defer m.Forget()
	for sent := 1; ; sent++ {
		node := m.Node
		_, failure := m.Client.Write(ctx, http.MethodPost, m.At("/status/"+action), params)
		if failure == nil {
			break
		}
		if m.reachedAfterAll(ctx, goal, errors.Is(failure, engine.ErrResponseLost)) {
			return nil
		}
		if sent == attempts || !errors.Is(failure, engine.ErrResponseLost) && m.Node == node {
			return failure
		}
	}
	return wait.Until(ctx, fmt.Sprintf("%s to be %s", m.Name, goal), func(ctx context.Context) (bool, error) {
		status, err := m.status(ctx)
		if err == nil && m.power != goal && status.HAState == "error" {
			err = m.haFailure(ctx, action)
		}
		return m.power == goal, err
	})
}

// reachedAfterAll reports whether the guest is in the goal state although its request failed. One whose
// response was lost gets time to arrive: a shutdown that was sent twice could stop the guest again later.
func (m *Machine) reachedAfterAll(ctx context.Context, goal Power, lost bool) bool {
	giveUp := time.Now().Add(lateRequestTime)
	err := wait.Until(ctx, "a request whose response was lost", func(ctx context.Context) (bool, error) {
		_, err := m.status(ctx)
		return m.power == goal || !lost || time.Now().After(giveUp), err
	})
	return err == nil && m.power == goal
}

// haFailure explains why the HA manager has given up, as far as the login may see its tasks.
func (m *Machine) haFailure(ctx context.Context, action string) error {
	cause := "Its tasks have the cause."
	query := wire.Object{"vmid": m.ID, "typefilter": m.layout.taskType(action), "errors": true, "limit": 1}
	if failed, _ := m.Client.Tasks(ctx, m.Node, query); len(failed) > 0 {
		if err := m.Client.Await(ctx, failed[0]); err != nil {
			cause = "Its last attempt ended with: " + err.Error()
		}
	}
	return fmt.Errorf("the HA manager could not %s it. If its HA resource is in the state error, "+
		"set that to disabled before you try again. %s", action, cause)
}

// Start implements [guest.PowerSwitch].
func (m *Machine) Start(ctx context.Context) error {
	return m.Limits.Start.Bound(ctx, func(ctx context.Context) error {
		if m.power == Paused {
			return m.switchTo(ctx, Running, "resume", nil)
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
		return m.switchTo(ctx, Running, "start", nil)
	})
}

// checkCanStart fails for a network that is only staged, of which the engine would say no more than that
// its bridge does not exist, and for a volume on which another guest runs.
func (m *Machine) checkCanStart(ctx context.Context) (release func(), err error) {
	if m.wiring == nil {
		if _, err := m.Have(ctx); err != nil {
			return func() {}, err
		}
	}
	for _, slot := range m.wiring.Keys(IsNIC) {
		if err := m.Client.RequireBridge(ctx, m.wiring.Text(slot, "bridge")); err != nil {
			return func() {}, err
		}
	}
	return m.reserveVolumes(ctx, m.wiring.foreignVolumes())
}

// Stop implements [guest.PowerSwitch].
func (m *Machine) Stop(ctx context.Context, how guest.StopOptions) error {
	switch {
	case how.Destroying && m.power == Hibernated:
		return nil
	case how.Destroying && m.Values.Bool("stop_on_destroy"):
		return m.powerOff(ctx)
	case how.Restarting:
		// Better to fail with a guest that still runs.
		release, err := m.checkCanStart(ctx)
		if release(); err != nil {
			return fmt.Errorf("%w, since it could not be started again: %w", guest.ErrStillRunning, err)
		}
	case m.draft != nil:
		if err := m.Write(ctx, m.draft.rescues()...); err != nil {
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
	limit := m.Limits.Shutdown
	if own, err := time.ParseDuration(m.Values.String("shutdown_timeout")); err == nil {
		limit = Limit{own, "shutdown_timeout"}
	}
	params := wire.Object{"timeout": max(1, int64(math.Ceil(limit.Time.Seconds()))), "forceStop": force}
	began := time.Now()
	err := Limit{limit.Time + shutdownGrace, limit.Attribute}.Bound(ctx, func(ctx context.Context) error {
		return m.switchTo(ctx, Stopped, "shutdown", params)
	})
	if errors.As(err, new(*engine.TaskError)) && !force {
		return fmt.Errorf("%w. It had %s (%s); allow more with shutdown_timeout, or set force_stop = true to cut "+
			"its power after that: %w", guest.ErrStillRunning, limit.Time, limit.Attribute, err)
	}
	m.stopped = m.stopped || err == nil
	if m.layout.Kind == engine.QEMU {
		m.cleanedUp = time.Now().Add(min(time.Since(began), longestCleanupPause))
	}
	return err
}

func (m *Machine) powerOff(ctx context.Context) error {
	return m.Limits.Stop.Bound(ctx, func(ctx context.Context) error { return m.switchTo(ctx, Stopped, "stop", nil) })
}

// Running reports whether the guest ran when it was last looked at.
func (m *Machine) Running() bool { return m.power == Running }

package driver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wait"
	"github.com/virtform/virtform/internal/wire"
)

// hibernationLock is the lock that a hibernated VM holds until it starts.
const hibernationLock = "suspended"

// shutdownGrace is how long the engine gets to act on a shutdown that timed out.
const shutdownGrace = time.Minute

// status reads the guest's live status.
func (m *Machine) status(ctx context.Context) (status engine.Guest, err error) {
	err = m.following(ctx, func() error {
		status, err = m.Client.Status(ctx, m.layout.Kind, m.Node, m.ID)
		return err
	})
	switch {
	case err != nil:
	case status.Status == string(Running) && status.Paused:
		m.power = Paused
	case status.Status == string(Running):
		m.power = Running
	case status.Lock == hibernationLock:
		m.power = Hibernated
	default:
		m.power = Stopped
	}
	return status, err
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
		if _, err := m.status(ctx); err == nil && m.power == goal {
			return nil
		}
		if sent == attempts || !errors.Is(failure, engine.ErrLostAnswer) && m.Node == node {
			return failure
		}
	}
	return wait.Until(ctx, fmt.Sprintf("%s to be %s", m.Name, goal), func(ctx context.Context) (bool, error) {
		_, err := m.status(ctx)
		return m.power == goal, err
	})
}

// Start returns when the guest runs. It resumes one that is paused or hibernated.
func (m *Machine) Start(ctx context.Context) error {
	return m.Limits.Start.Bound(ctx, func(ctx context.Context) error {
		if m.power == Paused {
			return m.switchTo(ctx, Running, "resume", nil)
		}
		if err := m.requireBridges(ctx); err != nil {
			return err
		}
		return m.switchTo(ctx, Running, "start", nil)
	})
}

// requireBridges fails for a network that is only staged. The engine would say
// no more than that its bridge does not exist.
func (m *Machine) requireBridges(ctx context.Context) error {
	if m.wiring == nil {
		if _, err := m.Have(ctx); err != nil {
			return err
		}
	}
	for _, slot := range m.wiring.Keys(IsNIC) {
		if err := m.Client.RequireBridge(ctx, m.wiring.Text(slot, "bridge")); err != nil {
			return err
		}
	}
	return nil
}

// Stop shuts the guest down, and cuts its power only if force_stop allows that.
func (m *Machine) Stop(ctx context.Context) error {
	return m.shutDown(ctx, m.Values.Bool("force_stop"))
}

func (m *Machine) shutDown(ctx context.Context, force bool) error {
	if m.power == Paused || m.power == Hibernated {
		if err := m.Start(ctx); err != nil {
			return err
		}
	}
	// A backup's lock must not use up the time that the guest has to shut down.
	if err := m.Limits.Write.Bound(ctx, func(ctx context.Context) error { _, err := m.unlocked(ctx); return err }); err != nil {
		return err
	}
	limit := m.Limits.Shutdown
	if own, err := time.ParseDuration(m.Values.String("shutdown_timeout")); err == nil {
		limit = Limit{own, "shutdown_timeout"}
	}
	params := wire.Object{"timeout": max(1, int64(math.Ceil(limit.Time.Seconds()))), "forceStop": force}
	err := Limit{limit.Time + shutdownGrace, limit.Attribute}.Bound(ctx, func(ctx context.Context) error {
		return m.switchTo(ctx, Stopped, "shutdown", params)
	})
	if errors.As(err, new(*engine.TaskError)) && !force {
		return fmt.Errorf("it is still running. It had %s (%s); allow more with shutdown_timeout, or set force_stop = true to cut its power after that: %w",
			limit.Time, limit.Attribute, err)
	}
	m.stopped = m.stopped || err == nil
	return err
}

func (m *Machine) powerOff(ctx context.Context) error {
	return m.Limits.Stop.Bound(ctx, func(ctx context.Context) error { return m.switchTo(ctx, Stopped, "stop", nil) })
}

// Ready waits for the guest's address, if its configuration asks for that.
func (m *Machine) Ready(ctx context.Context) (bool, error) { return m.overlay.Ready(ctx, m) }

// Running reports whether the guest ran when it was last looked at.
func (m *Machine) Running() bool { return m.power == Running }

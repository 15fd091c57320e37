package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The statuses of hosts and storage domains that decide what is done next.
const (
	statusUp             = "up"
	statusActive         = "active"
	statusMaintenance    = "maintenance"
	statusPreparing      = "preparing_for_maintenance"
	statusNonOperational = "non_operational"
)

// transitionalStatuses are those that a host or a domain leaves by itself. A host
// does not answer while it reboots after its installation.
var transitionalStatuses = []string{
	"activating", "connecting", "detaching", "initializing", "installing", "locked",
	"non_responsive", statusPreparing, "reboot", "unassigned", "unknown",
}

// statusWatcher is an object whose status the engine changes in the background.
type statusWatcher struct {
	client *engine.Client
	read   engine.Call
	// noun names the object in messages.
	noun string
}

func (w statusWatcher) get(ctx context.Context) (wire.Object, error) { return w.client.Do(ctx, w.read) }

// waitForStatus follows the last write under an [engine.Track] context until the object
// has one of the wanted statuses, and gives that.
func (w statusWatcher) waitForStatus(ctx context.Context, wanted ...string) (string, error) {
	// The job is asked after the status, so its end counts only for the next reading.
	jobEnded := false
	object, err := w.client.Await(ctx, w.read, w.noun+" to be "+wanted[0], func(object wire.Object) (bool, error) {
		status := object.String("status")
		if slices.Contains(wanted, status) {
			return true, nil
		}
		// An object that cannot be vacated stays preparing, and only an event tells.
		if jobEnded && (!slices.Contains(transitionalStatuses, status) || status == statusPreparing && w.client.FailureReason(ctx) != "") {
			return false, w.client.Failed(ctx, "%s is %s instead of %s", w.noun, status, wanted[0])
		}
		jobEnded = !w.client.JobRunning(ctx)
		return false, nil
	})
	return object.String("status"), err
}

// transition runs an action of the object, unless that has the first wanted status
// already, and waits as await does.
func (w statusWatcher) transition(ctx context.Context, action string, wanted ...string) (string, error) {
	before, err := w.get(ctx)
	if err != nil || before.String("status") == wanted[0] {
		return wanted[0], err
	}
	acted := func(ctx context.Context) (wire.Object, error) {
		object, err := w.get(ctx)
		if object.String("status") == before.String("status") {
			return nil, err
		}
		return object, err
	}
	ctx = engine.Track(ctx)
	if _, err := w.client.Post(ctx, engine.Call{Op: action, Args: w.read.Args, Body: wire.Object{}}, acted); err != nil {
		return "", err
	}
	return w.waitForStatus(ctx, wanted...)
}

// withLock runs work while no other work of this provider holds the object with this id.
func withLock(ctx context.Context, client *engine.Client, id string, work func() error) error {
	unlock, err := client.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

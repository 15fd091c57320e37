package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These statuses decide what is done next. They are plain strings because hosts and storage domains
// share the code that waits for them.
const (
	statusUp             = string(api.HostStatusUp)
	statusActive         = string(api.StorageDomainStatusActive)
	statusMaintenance    = string(api.HostStatusMaintenance)
	statusPreparing      = string(api.HostStatusPreparingForMaintenance)
	statusNonOperational = string(api.HostStatusNonOperational)
)

// transitionalStatuses are the statuses that a host or a domain leaves by itself. They include
// non_responsive, because a host does not respond while it reboots after its installation.
var transitionalStatuses = []string{
	"activating", "connecting", "detaching", "initializing", "installing", "locked",
	"non_responsive", statusPreparing, "reboot", "unassigned", "unknown",
}

// statusWatcher follows an object whose status the engine changes in the background.
type statusWatcher struct {
	client *engine.Client
	read   api.Call
	// noun names the object in messages.
	noun string
}

func (w statusWatcher) get(ctx context.Context) (wire.Object, error) { return w.client.Do(ctx, w.read) }

// waitForStatus waits until the object has one of the wanted statuses, and returns that status. It
// fails if the last write made with an [engine.TrackWrites] context ends with another status.
func (w statusWatcher) waitForStatus(ctx context.Context, wanted ...string) (string, error) {
	// The job is checked after the status is read, so its end counts only in the next poll.
	jobEnded := false
	object, err := w.client.Await(ctx, w.read, w.noun+" to be "+wanted[0], func(object wire.Object) (bool, error) {
		status := object.String("status")
		if slices.Contains(wanted, status) {
			return true, nil
		}
		if jobEnded && w.isStuck(ctx, status) {
			return false, w.client.JobError(ctx, "%s is %s instead of %s", w.noun, status, wanted[0])
		}
		jobEnded = !w.client.JobRunning(ctx)
		return false, nil
	})
	return object.String("status"), err
}

// isStuck reports whether the object will stay in this status now that the job has ended.
func (w statusWatcher) isStuck(ctx context.Context, status string) bool {
	if status == statusPreparing {
		// An object that cannot be evacuated stays in this status, and only an event reports the failure.
		return w.client.FailureReason(ctx) != ""
	}
	return !slices.Contains(transitionalStatuses, status)
}

// transition runs an action, unless the object already has the first wanted status. It then waits as
// waitForStatus does.
func (w statusWatcher) transition(
	ctx context.Context, action api.Request[*api.Action], wanted ...string,
) (string, error) {
	before, err := w.get(ctx)
	if err != nil || before.String("status") == wanted[0] {
		return wanted[0], err
	}
	statusChanged := func(ctx context.Context) (wire.Object, error) {
		object, err := w.get(ctx)
		if object.String("status") == before.String("status") {
			return nil, err
		}
		return object, err
	}
	ctx = engine.TrackWrites(ctx)
	if _, err := engine.Post(ctx, w.client, action, statusChanged); err != nil {
		return "", err
	}
	return w.waitForStatus(ctx, wanted...)
}

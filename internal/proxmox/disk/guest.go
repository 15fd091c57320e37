package disk

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// sendAttempts is how often a request is sent if its response keeps getting lost.
	sendAttempts = 3
	// lateRequestWait is how long to wait for such a request to take effect before sending it again.
	lateRequestWait = 3 * time.Second
	// shutdownTimeout is how long a guest may take to shut down. It is never powered off by force.
	shutdownTimeout = 5 * time.Minute
	// cleanupTimeout limits the cleanup after an error or Ctrl-C.
	cleanupTimeout = 2 * time.Minute
)

func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// ensure sends the request that next returns, and succeeds once next returns nil. So the cluster's state
// decides whether a request is needed, and a lost response does no harm.
func ensure(ctx context.Context, c *engine.Client, next func(context.Context) (*api.Call, error)) error {
	var failure error
	for attempt := 0; ; attempt++ {
		needed, err := next(ctx)
		if errors.Is(failure, engine.ErrResponseLost) {
			for start := time.Now(); needed != nil && err == nil && time.Since(start) < lateRequestWait; {
				if err = wait.Sleep(ctx, wait.Pause(time.Since(start))); err == nil {
					needed, err = next(ctx)
				}
			}
		}
		retryable := errors.Is(failure, engine.ErrResponseLost) || errors.Is(failure, engine.ErrDigest)
		switch {
		case err != nil:
			return errors.Join(failure, err)
		case needed == nil:
			return nil
		case attempt > 0 && failure == nil:
			return fmt.Errorf("the cluster accepted %s, but did not carry it out", engine.Describe(*needed))
		case attempt == sendAttempts, failure != nil && !retryable:
			return failure
		}
		failure = c.Run(ctx, *needed)
	}
}

// locateNow finds a guest in a fresh listing. The shared listing cannot be used for polling.
func locateNow(ctx context.Context, c *engine.Client, id int64) (guest engine.Guest, found bool, err error) {
	listed, err := engine.List(ctx, c, api.GetClusterResources(api.GetClusterResourcesParams{Type: new("vm")}))
	for _, item := range listed {
		if item.GetVmid() == id {
			return engine.Guest{ID: id, Kind: engine.Kind(item.GetType()), Node: item.GetNode()}, true, nil
		}
	}
	return engine.Guest{}, false, err
}

// activeTasks lists the running tasks of a guest.
func activeTasks(ctx context.Context, c *engine.Client, guest engine.Guest) ([]engine.Task, error) {
	return c.ListTasks(ctx, guest.Node, api.GetNodeTasksParams{Vmid: new(guest.ID), Source: new("active")})
}

// waitUntilIdle returns a guest once no task is working on it. An open console does not count as a task.
func waitUntilIdle(ctx context.Context, c *engine.Client, id int64) (guest engine.Guest, found bool, err error) {
	err = wait.Until(ctx, fmt.Sprintf("the tasks of VM %d to end", id), func(ctx context.Context) (bool, error) {
		var err error
		guest, found, err = locateNow(ctx, c, id)
		if !found {
			return true, err
		}
		tasks, err := activeTasks(ctx, c, guest)
		for _, task := range tasks {
			if !strings.HasSuffix(task.Type(), "proxy") {
				return false, wait.NotYet("task %s is running", task.UPID)
			}
		}
		if err != nil {
			return false, err
		}
		// A task that has just ended may have migrated or destroyed it.
		after, stillFound, err := locateNow(ctx, c, id)
		return stillFound && after == guest, err
	})
	return guest, found, err
}

// readConfig returns a guest's configuration as a document, since slots are looked up by their keys.
func readConfig(ctx context.Context, c *engine.Client, guest engine.Guest) (wire.Object, error) {
	return engine.Do(ctx, c, api.GetNodeGuestConfig(guest.Ref()).Raw())
}

// editGuest changes a VM's configuration until edit asks for no more changes.
func editGuest(ctx context.Context, c *engine.Client, id int64, edit func(config wire.Object) wire.Object) error {
	return ensure(ctx, c, func(ctx context.Context) (*api.Call, error) {
		guest, found, err := locateNow(ctx, c, id)
		if !found {
			return nil, err
		}
		config, err := readConfig(ctx, c, guest)
		if err != nil {
			return nil, err
		}
		changes := edit(config)
		if len(changes) == 0 {
			return nil, nil
		}
		changes["digest"] = config.String("digest")
		return new(api.PutNodeGuestConfig(guest.Ref()).With(changes).Call), nil
	})
}

// removeFromSlot detaches a volume, unless the slot holds another by now.
func removeFromSlot(ctx context.Context, c *engine.Client, id int64, slot, volume string) error {
	return editGuest(ctx, c, id, func(config wire.Object) wire.Object {
		if engine.DriveVolume(config.String(slot)) != volume {
			return nil
		}
		return wire.Object{"delete": slot}
	})
}

// withVolume returns a drive with another volume and the same options.
func withVolume(drive, volume string) string {
	parts := []string{volume}
	for part := range strings.SplitSeq(drive, ",") {
		if key, _, named := strings.Cut(part, "="); named && key != "file" && key != "size" && key != "format" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ",")
}

func shutDown(ctx context.Context, c *engine.Client, id int64) error {
	params := api.PostNodeGuestStatusShutdownParams{Timeout: new(int64(shutdownTimeout.Seconds()))}
	shutdown := func(guest api.Guest) api.Call { return api.PostNodeGuestStatusShutdown(guest, params).Call }
	if err := setPower(ctx, c, id, "stopped", shutdown); err != nil {
		return fmt.Errorf("VM %d did not shut down; stop it yourself, and apply again: %w", id, err)
	}
	return nil
}

// startAgain starts the guests that a move has shut down.
func startAgain(ctx context.Context, c *engine.Client, ids []int64) error {
	start := func(guest api.Guest) api.Call { return api.PostNodeGuestStatusStart(guest).Call }
	var failures []error
	for _, id := range ids {
		allowed := effect.Allow(ctx, effect.Effect{Kind: effect.Start, ID: strconv.FormatInt(id, 10)})
		if err := setPower(allowed, c, id, "running", start); err != nil {
			failures = append(failures, fmt.Errorf("VM %d was shut down for the move, and did not start: %w", id, err))
		}
	}
	return errors.Join(failures...)
}

// setPower sends the action's request unless the VM already has the wanted status, and waits for that status.
func setPower(ctx context.Context, c *engine.Client, id int64, wanted string, action func(api.Guest) api.Call) error {
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout+time.Minute)
	defer cancel()
	sent := false
	return ensure(ctx, c, func(ctx context.Context) (needed *api.Call, err error) {
		err = wait.Until(ctx, fmt.Sprintf("VM %d to be %s", id, wanted), func(ctx context.Context) (bool, error) {
			guest, found, err := waitUntilIdle(ctx, c, id)
			if err != nil || !found {
				return true, err
			}
			status, err := c.LiveStatus(ctx, guest.Kind, guest.Node, guest.ID)
			if err != nil || status.Status == wanted {
				return true, err
			}
			// For an HA guest, the task only passes a request to the HA manager, which acts later.
			if sent && status.HA {
				return false, nil
			}
			needed = new(action(guest.Ref()))
			sent = true
			return true, nil
		})
		return needed, err
	})
}

// deleteVolume deletes a volume that the caller has proved to be redundant. A lost request is not sent again
// at once, because the next move may give the name to another volume.
func deleteVolume(ctx context.Context, c *engine.Client, p location) error {
	ctx = effect.Allow(ctx, effect.Effect{Kind: effect.DeleteData, ID: p.volume})
	return ensure(ctx, c, func(ctx context.Context) (*api.Call, error) {
		if exists, err := volumeExists(ctx, c, p); !exists {
			return nil, err
		}
		return new(api.DeleteNodeStorageContentByVolume(p.node, p.storage(), p.volume).Call), nil
	})
}

// volumeExists looks for a volume in a fresh listing.
func volumeExists(ctx context.Context, c *engine.Client, p location) (bool, error) {
	listed, err := engine.List(ctx, c, api.GetNodeStorageContent(p.node, p.storage()))
	for _, item := range listed {
		if item.GetVolid() == p.volume {
			return true, nil
		}
	}
	return false, err
}

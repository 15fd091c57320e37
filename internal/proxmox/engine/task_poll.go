package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
)

const (
	// maxActiveTasks limits a listing of a node's running tasks.
	maxActiveTasks = 1000
	// listingTrust is how long the listing alone may say that a task runs. The node updates it when the task's
	// parent process notices the end, so after a restart of that process it can be out of date.
	listingTrust = 10 * time.Second
)

// taskSource is a node's tasks as one login sees them.
type taskSource struct {
	session *session
	node    string
}

// exitStatus polls the task until it ends. It is first asked when tasks of its type tend to end. If it still
// runs then, one listing follows it together with the node's other tasks. Its result always comes from itself.
func (t Task) exitStatus(ctx context.Context) (exit string, err error) {
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	var askedAt time.Time
	err = t.owner.paces.For(t.Type(), t.started)(ctx, "task "+t.UPID, func(ctx context.Context) (bool, error) {
		if time.Since(askedAt) < listingTrust && t.isListedAsRunning(ctx) {
			return false, nil
		}
		askedAt = time.Now()
		status, err := Do(ctx, t.owner, api.GetNodeTaskStatus(t.node(), t.UPID))
		switch {
		case errors.Is(err, ErrNodeDown), errors.As(err, new(*transport.Error)):
			return false, wait.NotYet("%v", err) // The task continues while its node is unreachable.
		case err != nil:
			// The error is not wrapped, so that no caller mistakes a missing task for a missing object.
			return false, fmt.Errorf("cannot follow task %s: %s", t.UPID, err.Error())
		}
		exit = status.GetExitstatus()
		return status.GetStatus() == "stopped", nil
	})
	return exit, err
}

// isListedAsRunning uses the listing of active tasks, for which the node reads one small file. A listing with
// finished tasks would have their results too, but the node parses its whole archive for that.
func (t Task) isListedAsRunning(ctx context.Context) bool {
	batch, _ := t.owner.taskBatches.LoadOrStore(taskSource{t.owner.session, t.node()}, new(wait.Batch[bool]))
	running, _ := batch.(*wait.Batch[bool]).Ask(ctx, t.UPID, func(ctx context.Context, _ []string) map[string]bool {
		filter := api.GetNodeTasksParams{Source: new("active"), Limit: new(int64(maxActiveTasks))}
		listed, _ := List(ctx, t.owner, api.GetNodeTasks(t.node(), filter)) // Each task is then asked by itself.
		running := map[string]bool{}
		for _, task := range listed {
			running[task.GetUpid()] = task.GetStatus() == "RUNNING"
		}
		return running
	})
	return running
}

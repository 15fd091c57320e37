package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wait"
)

// lateTaskTimeout is how long a slow node gets to begin the task of a request whose response was lost.
const lateTaskTimeout = 10 * time.Second

// runOnce runs a task on a guest that must not run twice, and waits for it. After a lost response it follows
// the new task of that type which this login has on the guest, and never sends the request again.
func (c *Client) runOnce(
	ctx context.Context, guest Guest, taskType string, request api.Request[api.TaskID],
) (task Task, err error) {
	filter := api.GetNodeTasksParams{Vmid: new(guest.ID), Typefilter: new(taskType), Source: new("all")}
	err = retryLocked(ctx, func(ctx context.Context) error {
		before, err := c.ListTasks(ctx, guest.Node, filter)
		if err != nil {
			return err
		}
		task, err = Start(ctx, c, request)
		if errors.Is(err, ErrResponseLost) {
			task, err = c.findNewTask(ctx, guest.Node, filter, before, err)
		}
		if err != nil {
			return err
		}
		return c.Await(ctx, task)
	})
	return task, err
}

func (c *Client) findNewTask(
	ctx context.Context, node string, filter api.GetNodeTasksParams, before []Task, lost error,
) (Task, error) {
	ctx, cancel := context.WithTimeout(ctx, lateTaskTimeout)
	defer cancel()
	var found []Task
	err := wait.Until(ctx, "its task to appear", func(ctx context.Context) (bool, error) {
		tasks, err := c.ListTasks(ctx, node, filter)
		found = slices.DeleteFunc(tasks, func(task Task) bool {
			isOld := slices.ContainsFunc(before, func(old Task) bool { return old.UPID == task.UPID })
			return isOld || task.field(upidUser) != c.session.user
		})
		return len(found) > 0, err
	})
	if err != nil || len(found) > 1 {
		return Task{}, fmt.Errorf("%w. No task of node %q is clearly that request's. It was not sent again, because a "+
			"slow node would then do the work twice; look at the node's tasks before you try again", lost, node)
	}
	return found[0], nil
}

package engine

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Tasks lists a node's tasks that match a query, newest first. Without Sys.Audit on the
// node, a login sees only its own.
func (c *Client) Tasks(ctx context.Context, node string, query wire.Object) ([]Task, error) {
	listed, err := c.List(ctx, At("/nodes/{node}/tasks", node), query)
	var tasks []Task
	for _, item := range listed {
		if task := c.taskOf(item.Get("upid")); task.UPID != "" {
			task.Succeeded = item.String("status") == "OK" || strings.HasPrefix(item.String("status"), "WARNINGS")
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// Object returns the id of what the task works on, such as a guest's number.
func (t Task) Object() string { return t.field(upidObject) }

// Log returns the start and the end of a task's log. The middle of a long one is progress.
func (t Task) Log(ctx context.Context) (string, error) {
	page, err := t.owner.Envelope(ctx, t.at("/log"), wire.Object{"limit": maxLogLines})
	lines := page.Objects("data")
	if total := page.Int("total"); err == nil && total > maxLogLines {
		start := max(maxLogLines, total-maxLogLines)
		page, err = t.owner.Envelope(ctx, t.at("/log"), wire.Object{"start": start, "limit": maxLogLines})
		lines = append(lines, page.Objects("data")...)
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = withoutURLSecrets(line.String("t"))
	}
	return strings.Join(texts, "\n"), err
}

// StartTime returns when the task began on its node, in seconds since 1970.
func (t Task) StartTime() int64 {
	seconds, _ := strconv.ParseInt(t.field(upidStart), 16, 64) // 0 for an id of another form
	return seconds
}

// RepeatsEarlier reports whether the same login has finished the same work since a moment, as when
// a request was sent again because its response was lost.
func (t Task) RepeatsEarlier(ctx context.Context, since time.Time) bool {
	// The node's clock may differ from ours.
	earliest := t.StartTime() - int64(t.started.Sub(since).Seconds()) - 1
	query := wire.Object{"typefilter": t.Type(), "since": earliest}
	tasks, _ := t.owner.Tasks(ctx, t.field(upidNode), query) // without the listing there is no proof
	return slices.ContainsFunc(tasks, func(other Task) bool {
		return other.Succeeded && other.Object() == t.Object() && other.field(upidUser) == t.field(upidUser)
	})
}

// ListTasks lists a node's tasks that match a filter, newest first. Without Sys.Audit on the
// node, a login sees only its own.
func (c *Client) ListTasks(ctx context.Context, node string, filter api.GetNodeTasksParams) ([]Task, error) {
	return c.Tasks(ctx, node, api.GetNodeTasks(node, filter).Params)
}

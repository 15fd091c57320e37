package engine

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/wire"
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

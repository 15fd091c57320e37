package engine

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ListTasks lists a node's tasks that match a filter, newest first. A login without Sys.Audit on the node
// sees only its own.
func (c *Client) ListTasks(ctx context.Context, node string, filter api.GetNodeTasksParams) ([]Task, error) {
	listed, err := List(ctx, c, api.GetNodeTasks(node, filter))
	var tasks []Task
	for _, item := range listed {
		if task := c.taskOf(wire.Of(item.GetUpid())); task.UPID != "" {
			task.Succeeded = item.GetStatus() == "OK" || strings.HasPrefix(item.GetStatus(), "WARNINGS")
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// Object returns the id of what the task works on, such as a guest's number.
func (t Task) Object() string { return t.field(upidObject) }

// Log returns the start and the end of a task's log. The middle of a long log holds only progress reports.
func (t Task) Log(ctx context.Context) (string, error) {
	var lines []string
	readPage := func(start *int64) (total int64, err error) {
		params := api.GetNodeTaskLogParams{Start: start, Limit: new(int64(maxLogLines))}
		page, err := Envelope(ctx, t.owner, api.GetNodeTaskLog(t.node(), t.UPID, params).Call)
		for _, line := range rest.DecodeAll[*api.GetNodeTaskLogItem](page.Objects("data")) {
			lines = append(lines, withoutURLSecrets(line.GetT()))
		}
		return page.Int("total"), err
	}
	total, err := readPage(nil)
	if err == nil && total > maxLogLines {
		_, err = readPage(new(max(maxLogLines, total-maxLogLines)))
	}
	return strings.Join(lines, "\n"), err
}

// StartTime returns when the task began on its node, in seconds since 1970.
func (t Task) StartTime() int64 {
	seconds, _ := strconv.ParseInt(t.field(upidStart), 16, 64) // 0 for an id of another form
	return seconds
}

// RepeatsEarlier reports whether the same login has completed the same work since the given time. That happens
// when a request is sent again because its response was lost.
func (t Task) RepeatsEarlier(ctx context.Context, since time.Time) bool {
	// The node's clock may differ from ours.
	earliest := t.StartTime() - int64(t.started.Sub(since).Seconds()) - 1
	filter := api.GetNodeTasksParams{Typefilter: new(t.Type()), Since: new(earliest)}
	tasks, _ := t.owner.ListTasks(ctx, t.node(), filter) // If the listing fails, nothing is proved.
	return slices.ContainsFunc(tasks, func(other Task) bool {
		return other.Succeeded && other.Object() == t.Object() && other.field(upidUser) == t.field(upidUser)
	})
}

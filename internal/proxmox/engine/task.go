package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// defaultTimeout limits a wait whose context has no deadline.
	defaultTimeout = 30 * time.Minute
	shownLogLines  = 10
	maxLogLines    = 500
)

// Task is work that a node does in the background. The zero Task is done.
type Task struct {
	UPID string
	// Succeeded is set by [Client.Tasks], for a task that has ended without an error.
	Succeeded bool
	// owner is the client that started the task. It may always read the task, while another session may not.
	owner   *Client
	started time.Time
}

// These are the positions of the fields in a task id, which has the form UPID:node:pid:pstart:start:type:id:user:.
const (
	upidNode   = 1
	upidStart  = 4
	upidType   = 5
	upidObject = 6
	upidUser   = 7
	upidFields = 9
)

// taskOf returns the task that a response's data names, or the zero Task if the data is not a task id.
func (c *Client) taskOf(response wire.Value) Task {
	upid, _ := response.Text()
	if !strings.HasPrefix(upid, "UPID:") || strings.Count(upid, ":") < upidFields-1 {
		return Task{}
	}
	return Task{UPID: upid, owner: c, started: time.Now()}
}

func (t Task) field(i int) string { return strings.Split(t.UPID, ":")[i] }

// Type returns the kind of work, such as "qmstart", or "" for the zero Task.
func (t Task) Type() string {
	if t.UPID == "" {
		return ""
	}
	return t.field(upidType)
}

func (t Task) name() string { return strings.TrimSpace(t.Type() + " " + t.field(upidObject)) }

func (t Task) node() string { return t.field(upidNode) }

// TaskError is a task that ended in an error.
type TaskError struct {
	UPID string
	Exit string
	// Log holds the last lines of the task's log.
	Log []string

	kind error
}

func (e *TaskError) Error() string {
	text := fmt.Sprintf("%s (task %s)", e.Exit, e.UPID)
	if len(e.Log) > 0 {
		text += "\n\nThe task's log ends with:\n  " + strings.Join(e.Log, "\n  ")
	}
	return text
}

// Unwrap returns the failure's kind.
func (e *TaskError) Unwrap() error { return e.kind }

// Write makes a change and returns when it is done. It retries if either the request or its task fails on a lock.
func (c *Client) Write(
	ctx context.Context, method string, path Path, params wire.Object,
) (response wire.Value, err error) {
	err = retryRefused(ctx, path, func(ctx context.Context) error {
		var task Task
		if response, task, err = c.send(ctx, method, path, params); err != nil {
			return err
		}
		return c.Await(ctx, task)
	})
	return response, err
}

// Start begins a change, sending it again while a lock refuses it.
func (c *Client) Start(ctx context.Context, method string, path Path, params wire.Object) (task Task, err error) {
	err = retryRefused(ctx, path, func(ctx context.Context) error {
		_, task, err = c.send(ctx, method, path, params)
		return err
	})
	return task, err
}

func withDefaultTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, defaultTimeout)
}

// Await waits until a task has ended. A task that ended with warnings counts as successful, and its warnings
// are passed to [generic.Warn].
func (c *Client) Await(ctx context.Context, task Task) error {
	if task.UPID == "" {
		return nil
	}
	c.running.Add(1)
	defer c.running.Add(-1)
	defer c.changes.Add(1)
	exit, err := task.exitStatus(ctx)
	switch {
	case err != nil || exit == "OK":
		return err
	case strings.HasPrefix(exit, "WARNINGS"):
		task.showWarnings(ctx)
		return nil
	}
	log := task.log(ctx)
	return &TaskError{
		UPID: task.UPID, Exit: oneLine(exit), Log: log[max(0, len(log)-shownLogLines):],
		kind: classify("/"+task.Object(), exit),
	}
}

// log returns the lines of the task's log. It ignores a failed read, because the task's own result matters more.
func (t Task) log(ctx context.Context) []string {
	text, _ := t.Log(ctx)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (t Task) showWarnings(ctx context.Context) {
	var warnings []string
	for _, line := range t.log(ctx) {
		if warning, ok := strings.CutPrefix(line, "WARN: "); ok {
			warnings = append(warnings, warning)
		}
	}
	warnings = append(warnings, "Task: "+t.UPID)
	generic.Warn(ctx, fmt.Sprintf("Task %s ended with warnings", t.name()), strings.Join(warnings, "\n"))
}

// Abort stops a task whose result is no longer wanted, even after ctx has ended.
func (c *Client) Abort(ctx context.Context, task Task) error {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	_, err := Do(ctx, task.owner, api.DeleteNodeTask(task.node(), task.UPID))
	return err
}

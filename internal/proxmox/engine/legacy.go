package engine

import (
	"context"
	"strconv"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// This file serves the callers that still spell out a path. It goes with the last of them.

// At builds a Path.
func At(template string, args ...string) Path { return Path{Template: template, Args: args} }

// Tasks is [Client.ListTasks] with an untyped filter.
func (c *Client) Tasks(ctx context.Context, node string, query wire.Object) ([]Task, error) {
	return c.ListTasks(ctx, node, api.GetNodeTasksParams{Extra: query})
}

// At returns a path below the guest's own.
func (g Guest) At(suffix string, args ...string) Path {
	args = append([]string{g.Node, strconv.FormatInt(g.ID, 10)}, args...)
	return At("/nodes/{node}/"+string(g.Kind)+"/{vmid}"+suffix, args...)
}

package engine

import (
	"context"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// lateGrace is how long a slow engine gets to carry out a request before that is sent again.
const lateGrace = 5 * time.Second

// allowLate gives a request whose response was lost some time to take effect. It is for a request that this run
// undoes soon, after which the engine would no longer refuse the first of two. If the request shows no effect, a
// warning names it and the risk.
func allowLate(findResult LookupFunc, request, risk string) LookupFunc {
	return func(ctx context.Context) (result wire.Object, err error) {
		err = wait.AtMost(ctx, lateGrace, "the result of the request to "+request, func(ctx context.Context) (bool, error) {
			result, err = findResult(ctx)
			return result != nil, IgnoreNotFound(err)
		})
		if err == nil && result == nil {
			generic.Warn(ctx, "A request to "+request+" got no response",
				"It showed no effect, so it was sent again. If the engine still carries out the first one, "+risk+".")
		}
		return result, err
	}
}

// AddTemporaryVM sends a request that creates a VM with this id, which the same run deletes again.
func (c *Client) AddTemporaryVM(ctx context.Context, request api.Request[*api.Vm], id string) error {
	created := allowLate(c.LookupByRead(api.GetVm(id).Call), "create the temporary VM "+id,
		"that VM may appear after this apply; delete it then")
	_, err := Post(ctx, c, request, created)
	return err
}

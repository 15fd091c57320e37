package engine

import (
	"context"
	"net/url"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Lookup reads an object that plans refer to, such as a cluster, once in a run however many VMs
// name it. A failure is not remembered. The caller must not change the result.
func (c *Client) Lookup(ctx context.Context, op string, args ...string) (wire.Object, error) {
	call := Call{Op: op, Args: args}
	if op == "GetTemplate" {
		call.Query = url.Values{"all_content": {"true"}} // This adds its devices, such as a TPM.
	}
	key := op + "/" + strings.Join(args, "/")
	return c.lookups.Get(ctx, key, func(ctx context.Context) (wire.Object, error) { return c.Do(ctx, call) })
}

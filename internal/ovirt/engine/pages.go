package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// vmsPerPage keeps a page well below the limit of a response, even with each VM's devices.
const vmsPerPage = 1000

// ListAll is [Client.List], except that it reads the VMs in pages if one response cannot hold them. Pages shift
// while VMs come and go, so a VM may then be missed.
func (c *Client) ListAll(ctx context.Context, call api.Call) ([]wire.Object, error) {
	all, err := c.List(ctx, call)
	if !errors.Is(err, transport.ErrTooLarge) || call.Path != api.ListVms().Path {
		return all, err
	}
	// For other logins the engine filters each page, so a short page need not be the last.
	if info, infoErr := c.Info(ctx); infoErr != nil || !info.Admin {
		return nil, errors.Join(err, infoErr)
	}
	return c.listInPages(ctx, call, vmsPerPage)
}

func (c *Client) listInPages(ctx context.Context, call api.Call, pageSize int) ([]wire.Object, error) {
	search, query := call.Query.Get("search"), url.Values{}
	maps.Copy(query, call.Query)
	query.Set("max", strconv.Itoa(pageSize))
	call.Query = query
	var all []wire.Object
	seen := map[string]bool{}
	for page := 1; ; page++ {
		query.Set("search", strings.TrimSpace(fmt.Sprintf("%s sortby name asc page %d", search, page)))
		vms, err := c.List(ctx, call)
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, vm := range vms {
			if id := vm.String("id"); !seen[id] {
				seen[id] = true
				all = append(all, vm)
			}
		}
		if len(vms) < pageSize || len(all) == before {
			return all, nil
		}
	}
}

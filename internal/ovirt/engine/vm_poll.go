package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// idsPerSearch keeps a request within the 8 KiB that the engine's web server allows for its line and headers.
const idsPerSearch = 50

// waitForVM polls a VM until done returns true. See [Client.Await].
func (c *Client) waitForVM(
	ctx context.Context, until wait.Poller, id, what string, done func(*api.Vm) bool,
) (*api.Vm, error) {
	read := func(ctx context.Context) (wire.Object, error) { return c.pollVM(ctx, id) }
	vm, err := c.await(ctx, until, read, what, func(vm wire.Object) (bool, error) {
		return done(rest.Decode[*api.Vm](vm)), nil
	})
	return rest.Decode[*api.Vm](vm), err
}

// pollVM reads a VM together with the others that this run is waiting for. Only an administrator's search is
// cheap: for any other login, the engine loads every VM that it may see. Disks are never polled that way, since
// each search for one loads them all.
func (c *Client) pollVM(ctx context.Context, id string) (wire.Object, error) {
	// One malformed id would fail the search for all.
	if info, _ := c.Info(ctx); info.Admin && uuid.Validate(id) == nil {
		if vm, found := c.vmPolls.Ask(ctx, id, c.searchVMs); found {
			return vm, nil
		}
	}
	return c.Do(ctx, api.GetVm(id).Call)
}

// searchVMs returns those of the VMs that a search finds, by id.
func (c *Client) searchVMs(ctx context.Context, ids []string) map[string]wire.Object {
	found := map[string]wire.Object{}
	for chunk := range slices.Chunk(ids, idsPerSearch) {
		// The engine caches each search text for good, unless it has a wildcard. This one changes no result.
		search := "id=" + strings.Join(chunk, " or id=") + " and name=*"
		vms, _ := c.List(ctx, api.ListVms(api.ListVmsParams{Search: &search}).Call) // Each is then read by itself.
		for _, vm := range vms {
			found[vm.String("id")] = vm
		}
	}
	return found
}

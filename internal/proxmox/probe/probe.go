// Package probe is Proxmox VE's side of the check command.
package probe

import (
	"context"
	"errors"
	"net/http"

	"github.com/virtform/virtform/internal/cli/check"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// paths lists the paths that the provider reads most, and that work on a stock installation. None of them
// scans a network, reaches the internet or runs anything in a guest.
var paths = []string{
	"/version", "/cluster/status", "/cluster/resources", "/cluster/options", "/cluster/nextid", "/nodes",
	"/nodes/{node}/status", "/nodes/{node}/config", "/nodes/{node}/dns", "/nodes/{node}/time",
	"/nodes/{node}/hosts", "/nodes/{node}/network", "/nodes/{node}/network/{iface}",
	"/nodes/{node}/certificates/info", "/nodes/{node}/apt/repositories", "/nodes/{node}/firewall/options",
	"/nodes/{node}/tasks", "/storage", "/storage/{storage}", "/nodes/{node}/storage",
	"/nodes/{node}/storage/{storage}/content", "/nodes/{node}/qemu", "/nodes/{node}/qemu/{vmid}/config",
	"/nodes/{node}/qemu/{vmid}/pending", "/nodes/{node}/qemu/{vmid}/status/current",
	"/nodes/{node}/qemu/{vmid}/snapshot", "/nodes/{node}/qemu/{vmid}/firewall/options", "/nodes/{node}/lxc",
	"/nodes/{node}/lxc/{vmid}/config", "/nodes/{node}/lxc/{vmid}/pending",
	"/nodes/{node}/lxc/{vmid}/status/current", "/pools", "/access/users", "/access/users/{userid}",
	"/access/groups", "/access/roles", "/access/acl", "/access/domains", "/cluster/sdn/zones",
	"/cluster/sdn/vnets", "/cluster/sdn/vnets/{vnet}/subnets", "/cluster/sdn/controllers",
	"/cluster/firewall/options", "/cluster/firewall/rules", "/cluster/firewall/aliases",
	"/cluster/firewall/ipset", "/cluster/firewall/groups", "/cluster/ha/resources", "/cluster/ha/rules",
	"/cluster/backup", "/cluster/replication", "/cluster/metrics/server", "/cluster/mapping/pci",
	"/cluster/mapping/usb", "/cluster/mapping/dir",
}

// agentAudit is the privilege that replaced VM.Monitor in version 9.
const agentAudit = "VM.GuestAgent.Audit"

var needed = []check.Privileges{
	{Job: "read guests", Names: []string{"VM.Audit", "Datastore.Audit"}},
	{Job: "make and change guests", Names: []string{
		"VM.Allocate", "VM.PowerMgmt", "VM.Config.CDROM", "VM.Config.CPU", "VM.Config.Cloudinit", "VM.Config.Disk",
		"VM.Config.HWType", "VM.Config.Memory", "VM.Config.Network", "VM.Config.Options",
		"Datastore.AllocateSpace", "SDN.Use",
	}},
	{Job: "read a VM's addresses", Names: []string{agentAudit}, Optional: true},
	{Job: "clone guests", Names: []string{"VM.Clone"}, Optional: true},
	{Job: "migrate guests", Names: []string{"VM.Migrate"}, Optional: true},
	{
		Job:   "store and delete images and user data",
		Names: []string{"Datastore.AllocateTemplate", "Datastore.Allocate"}, Optional: true,
	},
	{Job: "download images", Names: []string{"Sys.AccessNetwork"}, Optional: true},
}

// Probe implements [check.Probe].
type Probe struct{ *engine.Client }

// Profile describes Proxmox VE.
func (Probe) Profile() check.Profile {
	return check.Profile{
		Spec: spec.Proxmox(), Paths: paths,
		Address: "PROXMOX_VE_ENDPOINT", CA: "PROXMOX_VE_CA_CERT",
		Login: "PROXMOX_VE_API_TOKEN, or PROXMOX_VE_USERNAME and PROXMOX_VE_PASSWORD",
	}
}

// Lacking returns the needed privileges that the login has on no access path.
func (p Probe) Lacking(ctx context.Context) ([]check.Privileges, error) {
	byPath, err := engine.Do(ctx, p.Client, api.GetAccessPermissions())
	held := map[string]bool{}
	for _, privileges := range byPath {
		for name := range wire.Of(privileges).Object() {
			held[name] = true
		}
	}
	held[agentAudit] = held[agentAudit] || held["VM.Monitor"] || held["VM.GuestAgent.Unrestricted"]
	return check.Without(needed, held), err
}

// Get returns a whole response, including the fields other than "data".
func (p Probe) Get(ctx context.Context, op *spec.Operation, args []string) (wire.Object, error) {
	return engine.Envelope(ctx, p.Client, api.Call{Method: op.Method, Path: op.Path, Args: args})
}

// Keys returns the values for a path parameter, taken from each item's field of the same name. It skips
// offline nodes and inactive storages, because requests for them fail.
func (Probe) Keys(parameter string, listing wire.Object) (keys []string) {
	for _, item := range listing.Objects("data") {
		offline := item.String("status") == "offline"
		inactive := item.Has("active") && !item.Bool("active")
		if key := item.String(parameter); key != "" && !offline && !inactive {
			keys = append(keys, key)
		}
	}
	return keys
}

// Status returns the HTTP status that matches a fault's kind, since the engine sends 500 for most faults.
func (Probe) Status(err error) int {
	var fault *engine.Fault
	switch {
	case errors.Is(err, engine.ErrPermission), errors.Is(err, engine.ErrRootOnly), errors.Is(err, engine.ErrNoTokens):
		return http.StatusForbidden
	case errors.Is(err, engine.ErrNotFound):
		return http.StatusNotFound
	case errors.As(err, &fault):
		return fault.Status
	}
	return 0
}

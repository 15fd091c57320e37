// Package probe is oVirt's side of the check command.
package probe

import (
	"context"
	"errors"
	"net/http"

	"github.com/virtform/virtform/internal/cli/check"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
)

// paths are the routes that the provider reads most. The check compares their responses with the API
// description. None makes the engine contact a host, a directory or an external provider.
var paths = []string{
	"/",
	"/datacenters", "/datacenters/{data_center_id}", "/datacenters/{data_center_id}/storagedomains",
	"/datacenters/{data_center_id}/quotas", "/datacenters/{data_center_id}/qoss",
	"/clusters", "/clusters/{cluster_id}", "/clusters/{cluster_id}/networks", "/clusters/{cluster_id}/affinitygroups",
	"/hosts", "/hosts/{host_id}", "/hosts/{host_id}/nics", "/hosts/{host_id}/networkattachments",
	"/storagedomains", "/storagedomains/{storage_domain_id}", "/disks", "/disks/{disk_id}",
	"/networks", "/networks/{network_id}", "/vnicprofiles", "/vnicprofiles/{vnic_profile_id}", "/macpools",
	"/templates", "/templates/{template_id}", "/templates/{template_id}/diskattachments", "/templates/{template_id}/nics",
	"/vms", "/vms/{vm_id}", "/vms/{vm_id}/diskattachments", "/vms/{vm_id}/nics", "/vms/{vm_id}/cdroms",
	"/vms/{vm_id}/reporteddevices", "/vms/{vm_id}/graphicsconsoles", "/vms/{vm_id}/watchdogs", "/vms/{vm_id}/numanodes",
	"/vms/{vm_id}/hostdevices", "/vms/{vm_id}/snapshots", "/vms/{vm_id}/tags", "/vms/{vm_id}/affinitylabels",
	"/vmpools", "/instancetypes", "/tags", "/affinitylabels", "/schedulingpolicies", "/cpuprofiles", "/diskprofiles",
	"/users", "/groups", "/roles", "/permissions", "/jobs",
}

// requiredPrivileges are the permits needed to create a VM. The engine grants the creator all other
// permits on that VM.
var requiredPrivileges = []check.Privileges{
	{Job: "make VMs (as with the role VmCreator)", Names: []string{"create_vm"}},
	{Job: "make disks (as with the role DiskCreator)", Names: []string{"create_disk"}},
	{
		Job:   "use a vNIC profile that is not public (as with the role VnicProfileUser)",
		Names: []string{"configure_vm_network"}, Optional: true,
	},
}

// Probe implements [check.Probe].
type Probe struct{ *engine.Client }

// Profile describes oVirt.
func (Probe) Profile() check.Profile {
	return check.Profile{
		Spec: spec.Ovirt(), Paths: paths,
		Address: "OVIRT_URL", CA: "OVIRT_CAFILE", Login: "OVIRT_USERNAME and OVIRT_PASSWORD, or OVIRT_TOKEN",
	}
}

// Lacking returns the required permits that none of the login's roles has, on any object.
func (p Probe) Lacking(ctx context.Context) ([]check.Privileges, error) {
	root, err := engine.Do(ctx, p.Client, api.GetApi())
	if err != nil {
		return nil, err
	}
	grants, err := engine.List(ctx, p.Client, api.ListUserPermissions(root.GetAuthenticatedUser().GetID()))
	if err != nil {
		return nil, err
	}
	roles := map[string]bool{}
	for _, grant := range grants {
		roles[grant.GetRole().GetID()] = true
	}
	held := map[string]bool{}
	for role := range roles {
		permits, err := engine.List(ctx, p.Client, api.ListRolePermits(role))
		if err != nil {
			return nil, err
		}
		for _, permit := range permits {
			held[permit.GetName()] = true
		}
	}
	return check.Without(requiredPrivileges, held), nil
}

// Get runs a read operation. It asks for all of an object's fields if the operation would leave some
// out.
func (p Probe) Get(ctx context.Context, op *spec.Operation, args []string) (wire.Object, error) {
	call := api.Call{Method: op.Method, Path: op.Path, Args: args}
	if len(args) > 0 && op.Input().Member("all_content") != nil {
		call.Query = map[string][]string{"all_content": {"true"}}
	}
	return p.Do(ctx, call)
}

// Keys returns the ids of a listing's items.
func (Probe) Keys(_ string, listing wire.Object) (ids []string) {
	for name := range listing {
		for _, item := range listing.Objects(name) {
			if id := item.String("id"); id != "" {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Status returns the HTTP status of an error. A missing permission counts as 403, although the engine
// may send 400.
func (Probe) Status(err error) int {
	var fault *engine.Fault
	switch {
	case errors.Is(err, engine.ErrForbidden):
		return http.StatusForbidden
	case errors.As(err, &fault):
		return fault.Status
	}
	return 0
}

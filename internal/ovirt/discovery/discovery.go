// Package discovery says how the engine's objects are found, for `terraform query`, `virtform adopt` and import
// by name. A type whose listing names its objects, and that has no built-in ones, needs no entry.
package discovery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
)

type (
	finder    = generic.Finder[*engine.Client]
	search    = generic.Search[*engine.Client]
	candidate = generic.Candidate
	nameFunc  = func(context.Context, *search, candidate) string
)

// These objects are the same on every engine.
const (
	zeroID            = "00000000-0000-0000-0000-000000000000"
	everyoneID        = "eee00000-0000-0000-0000-123456789eee"
	managementNetwork = "ovirtmgmt"
	imageRepository   = "ovirt-image-repository"
)

// administrators lists the user that the installer makes, without and with Keycloak.
var administrators = []string{"admin@internal-authz", "admin@ovirt@internalkeycloak-authz"}

// New returns the provider's discovery.
func New() generic.Discovery[*engine.Client] {
	return generic.Discovery[*engine.Client]{
		Finders: finders(),
		Batches: map[generic.Template]*generic.Operation{
			"/vms/{vm_id}/nics":            following("/vms", "nics.nic"),
			"/vms/{vm_id}/diskattachments": following("/vms", "disk_attachments.disk_attachment"),
			"/vms/{vm_id}/snapshots":       following("/vms", "snapshots.snapshot"),
			"/vms/{vm_id}/tags":            following("/vms", "tags.tag"),
			"/vms/{vm_id}/permissions":     following("/vms", "permissions.permission"),
			"/disks/{disk_id}/permissions": following("/disks", "permissions.permission"),
		},
		EmptyOn: []error{engine.ErrNotFound},
		IsID:    func(text string) bool { return uuid.Validate(text) == nil },
	}
}

// following returns the operation that lists a collection with one of each object's own collections.
func following(collection generic.Template, list string) *generic.Operation {
	link, _, _ := strings.Cut(list, ".")
	op := generic.Get(collection)
	op.Query = map[string]generic.Template{"follow": generic.Template(link)}
	op.List = list
	return op
}

func finders() map[*generic.Definition]finder {
	return map[*generic.Definition]finder{
		schemas.ClusterResource:          {BuiltIn: named("Default")},
		schemas.ClusterNetworkResource:   {BuiltIn: named(managementNetwork)},
		schemas.DatacenterResource:       {BuiltIn: named("Default")},
		schemas.DiskResource:             {By: []string{"storage_domain_id"}, BuiltIn: isEngineDisk},
		schemas.DiskFromImageResource:    {BuiltIn: isEngineDisk, Keep: isImage},
		schemas.DiskResizeResource:       {BuiltIn: isEngineDisk, Keep: isImage},
		schemas.DiskAttachmentResource:   {Name: nameOf("/disks", "id")},
		schemas.DiskProfileResource:      {List: listDiskProfiles},
		schemas.ExternalProviderResource: {BuiltIn: named("ovirt-provider-ovn", imageRepository)},
		schemas.GroupResource:            {BuiltIn: has("id", everyoneID)},
		schemas.HostNetworkResource:      {Name: nameOf("/networks", "network.id"), BuiltIn: named(managementNetwork)},
		schemas.HostPmResource:           {Name: fields("address")},
		schemas.InstanceTypeResource:     {BuiltIn: isEngineInstanceType},
		schemas.MacPoolResource:          {BuiltIn: has("default_pool", "true")},
		schemas.NetworkResource:          {BuiltIn: named(managementNetwork)},
		schemas.PermissionResource: {
			List: listPermissions,
			By:   []string{"user_id", "group_id", "cluster_id", "host_id", "storage_domain_id", "template_id", "vm_id"},
		},
		schemas.QuotaResource:             {BuiltIn: named("Default")},
		schemas.RoleResource:              {BuiltIn: has("mutable", "false")},
		schemas.SchedulingPolicyResource:  {BuiltIn: has("locked", "true")},
		schemas.SnapshotResource:          {Name: fields("description")},
		schemas.StorageConnectionResource: {Name: fields("address", "path", "target")},
		schemas.StorageDomainResource:     {BuiltIn: named(imageRepository, "hosted_storage")},
		schemas.TagResource:               {BuiltIn: has("id", zeroID)},
		schemas.TemplateResource:          {By: []string{"cluster_id", "version_number"}, BuiltIn: has("id", zeroID)},
		schemas.UserResource:              {Name: fields("user_name"), BuiltIn: named(administrators...)},
		schemas.VMResource: {
			List: listVMs, By: []string{"status"}, Tagged: true,
			BuiltIn: has("origin", "hosted_engine", "managed_hosted_engine"),
		},
		schemas.VMDisksResizeResource:         {Path: "/vms/{vm_id}"},
		schemas.VMGraphicsConsolesResource:    {Read: true, Keep: isHeadless},
		schemas.VMOptimizeCPUSettingsResource: {Read: true},
		schemas.VMStartResource:               {Keep: has("status", "up")},
		schemas.VnicProfileResource:           {BuiltIn: named(managementNetwork)},
	}
}

// named matches the objects that have one of the names.
func named(names ...string) func(candidate) bool {
	return func(c candidate) bool { return slices.Contains(names, c.Name) }
}

// has matches the objects whose field has one of the values.
func has(field string, values ...string) func(candidate) bool {
	return func(c candidate) bool { return slices.Contains(values, c.Doc.String(field)) }
}

// fields names an object by those of the given fields that it has.
func fields(names ...string) nameFunc {
	return func(_ context.Context, _ *search, c candidate) string {
		var parts []string
		for _, name := range names {
			if text := c.Doc.String(name); text != "" {
				parts = append(parts, text)
			}
		}
		return strings.Join(parts, ":")
	}
}

// nameOf names an object after the one in a collection that a field refers to.
func nameOf(collection generic.Template, field string) nameFunc {
	return func(ctx context.Context, s *search, c candidate) string {
		return s.NameOf(ctx, collection, "name", c.Doc.String(field))
	}
}

// isEngineDisk reports whether the engine keeps its own data on a disk, such as OVF files or a VM's memory.
func isEngineDisk(c candidate) bool {
	return !slices.Contains([]string{"", "data", "iso"}, c.Doc.String("content_type"))
}

func isHeadless(c candidate) bool { return len(c.Doc.Objects("graphics_console")) == 0 }

func isImage(c candidate) bool { return c.Doc.String("storage_type") != "lun" }

// isEngineInstanceType recognises the installer's instance types by their ids, which are not random.
func isEngineInstanceType(c candidate) bool { return strings.HasPrefix(c.Doc.String("id"), "0000000") }

// listDiskProfiles marks a profile as built in if it has its storage domain's name. The engine makes one with
// each domain.
func listDiskProfiles(ctx context.Context, s *search) ([]candidate, error) {
	profiles, err := s.List(ctx, s.Type.List)
	for i, c := range profiles {
		profiles[i].BuiltIn = c.Name == s.NameOf(ctx, "/storagedomains", "name", c.Doc.String("storage_domain.id"))
	}
	return profiles, err
}

// listVMs asks for the tags only if it needs them, because they cost the engine a query for each VM.
func listVMs(ctx context.Context, s *search) ([]candidate, error) {
	if len(s.Filter.Tags) == 0 {
		return s.List(ctx, s.Type.List)
	}
	vms, err := s.List(ctx, following("/vms", "tags.tag"))
	for i, vm := range vms {
		vms[i].Tags = engine.TagNames(vm.Doc)
	}
	return vms, err
}

// publicRoles lists the roles that the engine grants to everyone on new objects.
var publicRoles = []string{
	"UserProfileEditor", "UserTemplateBasedVm", "VnicProfileUser", "CpuProfileOperator", "DiskProfileUser",
	"QuotaConsumer", "MacPoolUser",
}

// listPermissions finds the object that each permission is set on. An object lists its inherited permissions
// as if they were its own, so every object must be asked, and those that others inherit from come first.
func listPermissions(ctx context.Context, s *search) ([]candidate, error) {
	// The rank of every other kind of object is -1, so VMs come after those, and disks last.
	rank := func(r generic.Route) int { return slices.Index([]string{"vm_id", "disk_id"}, r.List.Path.Names()[0]) }
	routes := slices.Clone(s.Type.Routes)
	slices.SortStableFunc(routes, func(a, b generic.Route) int { return cmp.Compare(rank(a), rank(b)) })
	unfiltered := *s
	unfiltered.Filter = generic.Filter{}
	permissions, err := unfiltered.ListRoutes(ctx, routes)
	for i, c := range permissions {
		role := s.NameOf(ctx, "/roles", "name", c.Doc.String("role.id"))
		holder := s.NameOf(ctx, "/users", "user_name", c.Doc.String("user.id"))
		if c.Doc.Has("group.id") {
			holder = s.NameOf(ctx, "/groups", "name", c.Doc.String("group.id"))
		}
		isPublic := c.Doc.String("group.id") == everyoneID && slices.Contains(publicRoles, role)
		permissions[i].Name = role + " for " + holder
		permissions[i].BuiltIn = isPublic || slices.Contains(administrators, holder)
	}
	return permissions, err
}

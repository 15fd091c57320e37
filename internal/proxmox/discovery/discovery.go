// Package discovery says how the cluster's objects are found, for `terraform query` and `virtform adopt`. A type
// whose listing names its objects, and that has no built-in ones, needs no entry.
package discovery

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/transport/wire"
)

type (
	finder    = generic.Finder[*engine.Client]
	search    = generic.Search[*engine.Client]
	candidate = generic.Candidate
	listFunc  = func(context.Context, *search) ([]candidate, error)
)

const eachNode = "/nodes/{node_name}"

// New returns the provider's discovery.
func New() generic.Discovery[*engine.Client] {
	return generic.Discovery[*engine.Client]{
		Finders:     finders(),
		Collections: map[string]generic.Template{"fabric_id": "/cluster/sdn/fabrics/fabric"},
		EmptyOn:     []error{engine.ErrNotFound, engine.ErrMigratedToRules, engine.ErrNoCeph},
		Place:       "node_name",
	}
}

func finders() map[*generic.Definition]finder {
	settings := finder{Read: true, BuiltIn: nothingSet}
	installed := finder{BuiltIn: named("local", "local-lvm", "local-zfs")}
	return map[*generic.Definition]finder{
		schemas.VMResource:        guestFinder(engine.QEMU),
		schemas.ContainerResource: guestFinder(engine.LXC),
		schemas.SnapshotResource:  {List: listSnapshots, Locate: locateGuest, BuiltIn: isTakenBeforeRestart},

		schemas.FirewallAliasResource: {List: listInFirewalls("aliases"), Locate: locateGuest},
		schemas.FirewallIpsetResource: {List: listInFirewalls("ipset"), Locate: locateGuest},
		schemas.FirewallOptionsResource: {
			List: listGuestFirewalls, Locate: locateGuest, Read: true, BuiltIn: nothingSet,
		},
		schemas.FirewallRulesResource: {
			Forms: []generic.Template{
				"vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}", "node/{node_name}", "cluster",
			},
			List: listFirewalls, Locate: locateGuest, Read: true, Keep: hasItems("rule"),
		},
		schemas.ClusterFirewallResource: settings,
		schemas.NodeFirewallResource:    settings,
		schemas.ClusterOptionsResource:  settings,
		schemas.NodeConfigResource:      settings,

		schemas.UserResource:           {BuiltIn: named("root@pam")},
		schemas.RoleResource:           {BuiltIn: func(c candidate) bool { return c.Doc.Bool("special") }},
		schemas.PoolMembershipResource: {List: listPoolMembers},
		schemas.RealmSyncResource:      {Keep: isDirectory},
		schemas.ACLResource: {
			Forms: []generic.Template{
				"{path}?{user_id}?{role_id}", "{path}?{group_id}?{role_id}", "{path}?{token_id}?{role_id}",
			},
			List: listACL,
		},

		schemas.StorageDirectoryResource: installed,
		schemas.StorageLvmthinResource:   installed,
		schemas.StorageZfspoolResource:   installed,
		schemas.NodeDiskZfsResource:      {BuiltIn: named("rpool")},
		schemas.CephPoolResource:         {List: listCephPools, Locate: anyNode, BuiltIn: named(".mgr")},
		schemas.DiskResource:             volumeFinder(isStandaloneDisk),
		schemas.FileResource:             volumeFinder(hasContent("backup", "import", "iso", "snippets", "vztmpl")),
		schemas.DownloadFileResource:     volumeFinder(hasContent("import", "iso", "vztmpl")),
		schemas.OciImageResource:         volumeFinder(isOCIImage),

		schemas.AptRepositoryResource:         {List: listRepositories(repositoryEntries)},
		schemas.AptStandardRepositoryResource: {List: listRepositories(standardRepositories)},
		schemas.CertificateResource:           {Path: eachNode, Read: true},
		schemas.ACMECertificateResource:       {Path: eachNode, Read: true, Keep: hasItems("domains")},
	}
}

func named(names ...string) func(candidate) bool {
	return func(c candidate) bool { return slices.Contains(names, c.Name) }
}

func hasItems(field string) func(candidate) bool {
	return func(c candidate) bool { return len(c.Doc.Objects(field)) > 0 }
}

// nothingSet reports whether a document of settings holds only what the cluster or its installer puts there.
func nothingSet(c candidate) bool {
	for field := range c.Doc {
		if !slices.Contains([]string{"id", "digest", "allowed-tags", "keyboard", "mac_prefix"}, field) {
			return false
		}
	}
	return true
}

func isDirectory(c candidate) bool {
	return slices.Contains([]string{"ldap", "ad"}, c.Doc.String("type"))
}

func listACL(ctx context.Context, s *search) ([]candidate, error) {
	entries, err := engine.SharedList(ctx, s.Engine, api.GetAccessAcl())
	all := make([]candidate, len(entries))
	for i, entry := range entries {
		all[i].Name = entry.GetRoleid() + " for " + entry.GetUgid() + " on " + entry.GetPath()
		all[i].Values = tfvalue.Object{
			"path":                  tfvalue.String(entry.GetPath()),
			"role_id":               tfvalue.String(entry.GetRoleid()),
			entry.GetType() + "_id": tfvalue.String(entry.GetUgid()),
		}
	}
	return all, err
}

// listPoolMembers reads each pool, because the listing of all pools has no members.
func listPoolMembers(ctx context.Context, s *search) ([]candidate, error) {
	pools, err := s.Parents(ctx, "/pools/{pool_id}")
	all, readErr := s.Each(ctx, pools, func(ctx context.Context, pool candidate) ([]candidate, error) {
		listed, err := engine.List(ctx, s.Engine, api.GetPools(api.GetPoolsParams{Poolid: new(pool.Name)}))
		if len(listed) == 0 {
			return nil, err
		}
		var members []candidate
		for _, member := range listed[0].Members {
			name := member.GetStorage()
			values := tfvalue.Object{"storage_id": tfvalue.String(name)}
			if name == "" {
				name = strconv.FormatInt(member.GetVmid(), 10)
				values = tfvalue.Object{"vm_id": tfvalue.Int(member.GetVmid())}
			}
			// A storage is listed once for each node.
			if !slices.ContainsFunc(members, named(name)) {
				members = append(members, pool.Child(name, nil, values))
			}
		}
		return members, nil
	})
	return all, errors.Join(err, readErr)
}

// anyNode returns a node that is online, for an object that every node serves.
func anyNode(ctx context.Context, client *engine.Client, _ tfvalue.Object) (string, error) {
	nodes, err := client.Nodes(ctx)
	first := ""
	for _, node := range nodes {
		if node.Online && (first == "" || node.Name < first) {
			first = node.Name
		}
	}
	if first == "" && err == nil {
		err = errors.New("this login sees no node that is online")
	}
	return first, err
}

func listCephPools(ctx context.Context, s *search) ([]candidate, error) {
	node := s.Filter.Values.String("node_name")
	if node == "" {
		var err error
		if node, err = anyNode(ctx, s.Engine, nil); err != nil {
			return nil, err
		}
	}
	parent := candidate{}.Child("", nil, tfvalue.Object{"node_name": tfvalue.String(node)})
	return s.ListBelow(ctx, []candidate{parent}, s.Type.List)
}

// listRepositories returns a function that lists what pick takes from each node's APT configuration.
func listRepositories(pick func(node candidate, config wire.Object) []candidate) listFunc {
	return func(ctx context.Context, s *search) ([]candidate, error) {
		nodes, err := s.Parents(ctx, s.Type.Read.Path)
		all, readErr := s.Each(ctx, nodes, func(ctx context.Context, node candidate) ([]candidate, error) {
			config, err := s.Engine.Store().Read(ctx, &generic.Request{Type: s.Type, Values: node.Values})
			return pick(node, config), err
		})
		return all, errors.Join(err, readErr)
	}
}

func repositoryEntries(node candidate, config wire.Object) (all []candidate) {
	for _, file := range config.Objects("files") {
		for index, entry := range file.Objects("repositories") {
			all = append(all, node.Child(file.String("path")+","+strconv.Itoa(index), entry, tfvalue.Object{
				"file_path": tfvalue.String(file.String("path")), "index": tfvalue.Int(int64(index)),
			}))
		}
	}
	return all
}

// standardRepositories returns the standard repositories that the node has added. Only those have a status.
func standardRepositories(node candidate, config wire.Object) (all []candidate) {
	for _, repository := range config.Objects("standard-repos") {
		if repository.Has("status") {
			handle := repository.String("handle")
			all = append(all, node.Child(handle, repository, tfvalue.Object{"handle": tfvalue.String(handle)}))
		}
	}
	return all
}

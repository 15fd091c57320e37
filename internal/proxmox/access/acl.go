package access

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

var aclPath = engine.At("/access/acl")

// principal is who is granted a role.
type principal struct {
	// kind is "user", "group" or "token".
	kind, id string
}

// parameter is the member of a write that names principals of this kind.
func (p principal) parameter() string { return p.kind + "s" }

// entries lists the access entries of the principal that the caller may see.
func (p principal) entries(ctx context.Context, c *engine.Client) ([]wire.Object, error) {
	all, err := c.SharedList(ctx, aclPath, nil)
	entries := []wire.Object{}
	for _, entry := range all {
		if entry.String("type") == p.kind && entry.String("ugid") == p.id {
			entries = append(entries, entry.Clone())
		}
	}
	return entries, err
}

// grants reports whether an entry is for that role and path. The cluster drops
// spare slashes from a path.
func grants(entry wire.Object, role, at string) bool {
	return entry.String("roleid") == role && path.Clean("/"+entry.String("path")) == path.Clean("/"+at)
}

// aclStore keeps one entry of the access list, which can only be read whole.
type aclStore struct {
	generic.Store
	client *engine.Client
}

// Create looks first, since the cluster accepts a grant that it has, and a destroy would revoke it.
func (s aclStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	who, at, role := grantee(req.Values), req.Values.String("path"), req.Values.String("role_id")
	entries, err := who.entries(ctx, s.client)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(entry wire.Object) bool { return grants(entry, role, at) }) {
		return nil, &generic.ExistsError{ImportID: aclID(at, who, role)}
	}
	return s.Store.Create(transport.Repeatable(ctx), req)
}

func aclID(at string, who principal, role string) string { return at + "?" + who.id + "?" + role }

func grantee(values tfvalue.Object) principal {
	for _, kind := range []string{"user", "group", "token"} {
		if values.Known(kind + "_id") {
			return principal{kind, values.String(kind + "_id")}
		}
	}
	return principal{}
}

func (s aclStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	who := grantee(req.Values)
	entries, err := who.entries(ctx, s.client)
	if err != nil {
		return nil, err
	}
	at, role := req.Values.String("path"), req.Values.String("role_id")
	i := slices.IndexFunc(entries, func(entry wire.Object) bool { return grants(entry, role, at) })
	if i < 0 {
		return nil, s.whyUnlisted(ctx, path.Clean("/"+at))
	}
	return wire.Object{
		"id": aclID(at, who, role), "path": at, "roles": role, who.parameter(): who.id,
		"propagate": entries[i]["propagate"],
	}, nil
}

// delegated holds, by the start of a path, the privilege that lets a caller
// without Permissions.Modify manage the entries there.
var delegated = map[string]string{"vms": "VM.Allocate", "storage": "Datastore.Allocate", "pool": "Pool.Allocate"}

// whyUnlisted tells an entry that is gone from one that the list hides.
func (s aclStore) whyUnlisted(ctx context.Context, at string) error {
	ways := [][2]string{{"/access", "Sys.Audit"}, {at, "Permissions.Modify"}}
	if root, _, _ := strings.Cut(at[1:], "/"); delegated[root] != "" {
		ways = append(ways, [2]string{at, delegated[root]})
	}
	for _, way := range ways {
		switch err := s.client.Require(ctx, way[0], way[1]); {
		case err == nil:
			return generic.ErrNotFound
		case !errors.Is(err, engine.ErrPermission):
			return err
		}
	}
	return fmt.Errorf("%w: this login cannot see the entries of %s; grant it Permissions.Modify there, or Sys.Audit on /access", engine.ErrPermission, at)
}

func importACL(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	parts := generic.Template("{path}?{principal}?{role_id}").Match(id)
	if parts == nil {
		return nil, errors.New("the id must have the form <path>?<user, group or token>?<role_id>, such as /vms?alice@pve?PVEAuditor")
	}
	attribute := "group_id"
	if strings.Contains(parts["principal"], "!") {
		attribute = "token_id"
	} else if strings.Contains(parts["principal"], "@") {
		attribute = "user_id"
	}
	return tfvalue.Object{
		"path": tfvalue.String(parts["path"]), "role_id": tfvalue.String(parts["role_id"]), attribute: tfvalue.String(parts["principal"]),
	}, nil
}

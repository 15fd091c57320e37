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
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// principal is a user, group or token that can be granted a role.
type principal struct {
	// kind is "user", "group" or "token".
	kind, id string
}

// parameter returns the request parameter that names principals of this kind.
func (p principal) parameter() string { return p.kind + "s" }

// entries lists those access control entries of the principal that the login may see.
func (p principal) entries(ctx context.Context, c *engine.Client) ([]*api.GetAccessAclItem, error) {
	all, err := engine.SharedList(ctx, c, api.GetAccessAcl())
	return slices.DeleteFunc(all, func(entry *api.GetAccessAclItem) bool {
		return entry.GetType() != p.kind || entry.GetUgid() != p.id
	}), err
}

// grants reports whether an entry grants a role on a path. The cluster drops spare slashes from a path.
func grants(entry *api.GetAccessAclItem, role, aclPath string) bool {
	return entry.GetRoleid() == role && path.Clean("/"+entry.GetPath()) == path.Clean("/"+aclPath)
}

// aclStore manages one entry of the access control list, which can only be read as a whole.
type aclStore struct {
	generic.Store
	client *engine.Client
}

// Create fails if the entry exists. The cluster would accept the request, and a later destroy would
// then revoke a role that someone else granted.
func (s aclStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	entry, err := s.find(ctx, req.Values)
	if err != nil {
		return nil, err
	}
	if entry != nil {
		return nil, &generic.ExistsError{ImportID: aclID(req.Values)}
	}
	return s.Store.Create(transport.Repeatable(ctx), req)
}

func (s aclStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	entry, err := s.find(ctx, req.Values)
	if err != nil {
		return nil, err
	}
	aclPath := req.Values.String("path")
	if entry == nil {
		return nil, s.explainMissing(ctx, path.Clean("/"+aclPath))
	}
	grantee := granteeOf(req.Values)
	return wire.Object{
		"id":                aclID(req.Values),
		"path":              aclPath,
		"roles":             entry.GetRoleid(),
		"propagate":         entry.Propagate == nil || *entry.Propagate,
		grantee.parameter(): grantee.id,
	}, nil
}

// find returns the entry that the values describe, or nil.
func (s aclStore) find(ctx context.Context, values tfvalue.Object) (*api.GetAccessAclItem, error) {
	entries, err := granteeOf(values).entries(ctx, s.client)
	for _, entry := range entries {
		if grants(entry, values.String("role_id"), values.String("path")) {
			return entry, nil
		}
	}
	return nil, err
}

func aclID(values tfvalue.Object) string {
	return values.String("path") + "?" + granteeOf(values).id + "?" + values.String("role_id")
}

func granteeOf(values tfvalue.Object) principal {
	for _, kind := range []string{"user", "group", "token"} {
		if values.Known(kind + "_id") {
			return principal{kind, values.String(kind + "_id")}
		}
	}
	return principal{}
}

// delegatedPrivileges let a login without Permissions.Modify manage the entries below a top-level path.
var delegatedPrivileges = map[string]string{
	"vms":     "VM.Allocate",
	"storage": "Datastore.Allocate",
	"pool":    "Pool.Allocate",
}

// explainMissing returns [generic.ErrNotFound] only if the login would have seen the entry.
func (s aclStore) explainMissing(ctx context.Context, aclPath string) error {
	type permission struct{ path, privilege string }
	sufficient := []permission{{"/access", "Sys.Audit"}, {aclPath, "Permissions.Modify"}}
	if root, _, _ := strings.Cut(aclPath[1:], "/"); delegatedPrivileges[root] != "" {
		sufficient = append(sufficient, permission{aclPath, delegatedPrivileges[root]})
	}
	for _, p := range sufficient {
		switch err := s.client.Require(ctx, p.path, p.privilege); {
		case err == nil:
			return generic.ErrNotFound
		case !errors.Is(err, engine.ErrPermission):
			return err
		}
	}
	return fmt.Errorf("%w: this login cannot see the entries of %s; "+
		"grant it Permissions.Modify there, or Sys.Audit on /access", engine.ErrPermission, aclPath)
}

func importACL(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	parts := generic.Template("{path}?{principal}?{role_id}").Match(id)
	if parts == nil {
		return nil, errors.New("the id must have the form <path>?<user, group or token>?<role_id>, " +
			"such as /vms?alice@pve?PVEAuditor")
	}
	attribute := "group_id"
	if strings.Contains(parts["principal"], "!") {
		attribute = "token_id"
	} else if strings.Contains(parts["principal"], "@") {
		attribute = "user_id"
	}
	return tfvalue.Object{
		"path":    tfvalue.String(parts["path"]),
		"role_id": tfvalue.String(parts["role_id"]),
		attribute: tfvalue.String(parts["principal"]),
	}, nil
}

package access

import (
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// principalStore adds the acl blocks to a user or group. The cluster deletes a principal's entries
// together with the principal.
type principalStore struct {
	generic.Store
	client *engine.Client
	kind   string
}

func (s principalStore) principal(req *generic.Request) principal {
	return principal{s.kind, req.Values.String(s.kind + "_id")}
}

// Read reports no entries for a resource without acl blocks, because proxmox_acl may manage them.
func (s principalStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	blocks := slices.Concat(req.Values.Objects("acl"), req.Prior.Objects("acl"))
	isResource := req.Type.Fields.Get("acl").Block
	if err != nil || (isResource && len(blocks) == 0) {
		return doc, err
	}
	entries, err := s.principal(req).entries(ctx, s.client)
	docs := []wire.Object{}
	for _, entry := range entries {
		// The path keeps the spelling of the configuration.
		if i := slices.IndexFunc(blocks, describes(entry)); i >= 0 {
			entry.Path = new(blocks[i].String("path"))
		}
		docs = append(docs, rest.Encode(entry))
	}
	doc.Set("acl", docs)
	return doc, err
}

// describes returns a test for the acl block that stands for an entry.
func describes(entry *api.GetAccessAclItem) func(block tfvalue.Object) bool {
	return func(block tfvalue.Object) bool { return grants(entry, block.String("role_id"), block.String("path")) }
}

func (s principalStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req.Take("acl")
	if response, err := s.Store.Create(ctx, req); err != nil {
		return response, err
	}
	return wire.Object{}, s.writeEntries(ctx, req)
}

func (s principalStore) Update(ctx context.Context, req *generic.Request) error {
	if req.Take("acl") {
		if err := s.writeEntries(ctx, req); err != nil || req.Empty() {
			return err
		}
	}
	return s.Store.Update(ctx, req)
}

// writeEntries grants before it revokes, and revokes only the entries that the plan removes.
func (s principalStore) writeEntries(ctx context.Context, req *generic.Request) error {
	desired := req.Values.Objects("acl")
	current := rest.DecodeAll[*api.GetAccessAclItem](req.Current.Objects("acl"))
	var writes []api.PutAccessAclParams
	for _, block := range desired {
		granted := slices.ContainsFunc(current, func(entry *api.GetAccessAclItem) bool {
			return describes(entry)(block) && entry.GetPropagate() == block.Bool("propagate")
		})
		if !granted {
			writes = append(writes, api.PutAccessAclParams{
				Path:      new(block.String("path")),
				Roles:     new(block.String("role_id")),
				Propagate: new(block.Bool("propagate")),
			})
		}
	}
	for _, entry := range current {
		inState := slices.ContainsFunc(req.Prior.Objects("acl"), describes(entry))
		if inState && !slices.ContainsFunc(desired, describes(entry)) {
			writes = append(writes, api.PutAccessAclParams{Path: entry.Path, Roles: entry.Roleid, Delete: new(true)})
		}
	}
	grantee := s.principal(req)
	for _, params := range writes {
		request := api.PutAccessAcl(params).With(wire.Object{grantee.parameter(): grantee.id})
		if err := s.client.Run(transport.Repeatable(ctx), request.Call); err != nil {
			return fmt.Errorf("acl of role %q on %s: %w", params.GetRoles(), params.GetPath(), err)
		}
	}
	return nil
}

// userStore sends a changed password in a request of its own, because an update does not accept one.
type userStore struct {
	generic.Store
	client *engine.Client
}

// Update sets the password last, because the provider may be logged in as this user.
func (s userStore) Update(ctx context.Context, req *generic.Request) error {
	password := req.Body.String("password")
	req.Take("password")
	if !req.Empty() {
		if err := s.Store.Update(ctx, req); err != nil {
			return err
		}
	}
	if password == "" {
		return nil
	}
	return s.client.SetPassword(ctx, req.Values.String("user_id"), password)
}

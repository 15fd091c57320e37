package access

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// principalStore adds the acl blocks to a user or group. The cluster removes
// their entries with them.
type principalStore struct {
	generic.Store
	client *engine.Client
	kind   string
}

func (s principalStore) principal(req *generic.Request) principal {
	return principal{s.kind, req.Values.String(s.kind + "_id")}
}

// Read leaves the entries out of a resource without acl blocks, since acl
// resources may manage them.
func (s principalStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	blocks := slices.Concat(req.Values.Objects("acl"), req.Prior.Objects("acl"))
	if err != nil || len(blocks) == 0 && req.Type.Fields.Get("acl").Block {
		return doc, err
	}
	entries, err := s.principal(req).entries(ctx, s.client)
	for _, entry := range entries {
		if i := slices.IndexFunc(blocks, describes(entry)); i >= 0 {
			entry["path"] = blocks[i].String("path")
		}
	}
	doc.Set("acl", entries)
	return doc, err
}

func describes(entry wire.Object) func(block tfvalue.Object) bool {
	return func(block tfvalue.Object) bool { return grants(entry, block.String("role_id"), block.String("path")) }
}

func (s principalStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req.Take("acl")
	if answer, err := s.Store.Create(ctx, req); err != nil {
		return answer, err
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

// writeEntries grants before it revokes, and revokes only what the plan showed leaving.
func (s principalStore) writeEntries(ctx context.Context, req *generic.Request) error {
	who, wanted, held := s.principal(req), req.Values.Objects("acl"), req.Current.Objects("acl")
	var writes []wire.Object
	for _, block := range wanted {
		if !slices.ContainsFunc(held, func(entry wire.Object) bool {
			return describes(entry)(block) && entry.Bool("propagate") == block.Bool("propagate")
		}) {
			writes = append(writes, wire.Object{"path": block.String("path"), "roles": block.String("role_id"), "propagate": block.Bool("propagate")})
		}
	}
	for _, entry := range held {
		if slices.ContainsFunc(req.Prior.Objects("acl"), describes(entry)) && !slices.ContainsFunc(wanted, describes(entry)) {
			writes = append(writes, wire.Object{"path": entry["path"], "roles": entry["roleid"], "delete": true})
		}
	}
	for _, params := range writes {
		params[who.parameter()] = who.id
		if _, err := s.client.Write(transport.Repeatable(ctx), http.MethodPut, aclPath, params); err != nil {
			return fmt.Errorf("acl of role %q on %s: %w", params.String("roles"), params.String("path"), err)
		}
	}
	return nil
}

// userStore sends a changed password to the one call that takes it.
type userStore struct {
	generic.Store
	client *engine.Client
}

// Update sets the password last, since the login that sends it may be this very user's.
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

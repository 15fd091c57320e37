package firewall

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// withName returns a copy of the request that addresses another name.
func withName(req *generic.Request, name string) *generic.Request {
	other := *req
	other.Values = maps.Clone(req.Values)
	other.Values["name"] = tfvalue.String(name)
	return &other
}

// readRenamed reads an object that an update may be renaming. It tries the old name first, because
// before the rename, an object with the new name belongs to someone else.
func readRenamed(req *generic.Request, read func(*generic.Request) (wire.Object, error)) (wire.Object, error) {
	if old := req.Prior.String("name"); old != "" && old != req.Values.String("name") {
		if doc, err := read(withName(req, old)); !errors.Is(err, generic.ErrNotFound) {
			return doc, err
		}
	}
	return read(req)
}

// contents is what a security group or an IP set holds.
type contents interface {
	read(context.Context, *generic.Request) ([]wire.Object, error)
	// write makes the object hold what is wanted, and nothing else.
	write(ctx context.Context, req *generic.Request, wanted []wire.Object) error
	// destroy deletes the object with all that it holds.
	destroy(context.Context, *generic.Request) error
}

// namedStore manages a security group or an IP set. The API treats both alike: the comment is only in
// the listing, an update is a create request with the old name in "rename", and names are in lower case.
type namedStore struct {
	generic.Store
	contents contents
	// contentsField is the field of a document that holds the contents.
	contentsField string
}

func nameField(req *generic.Request) string { return req.Type.Fields.Get("name").Wire }

func withLowerCaseName(req *generic.Request) *generic.Request {
	return withName(req, strings.ToLower(req.Values.String("name")))
}

func (s namedStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	field, written := nameField(req), req.Values.String("name")
	return readRenamed(req, func(req *generic.Request) (wire.Object, error) {
		all, err := s.List(ctx, req)
		if err != nil {
			return nil, err
		}
		name := req.Values.String("name")
		i := slices.IndexFunc(all, func(doc wire.Object) bool { return strings.EqualFold(doc.String(field), name) })
		if i < 0 {
			return nil, generic.ErrNotFound
		}
		if strings.EqualFold(all[i].String(field), written) {
			all[i][field] = written
		}
		items, err := s.contents.read(ctx, withLowerCaseName(req))
		all[i].Set(s.contentsField, items)
		return all[i], err
	})
}

func (s namedStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req = withLowerCaseName(req)
	req.Body[nameField(req)] = req.Values.String("name")
	wanted := req.Body.Objects(s.contentsField)
	req.Take(s.contentsField)
	if response, err := s.Store.Create(ctx, req); err != nil {
		return response, err
	}
	return wire.Object{}, s.contents.write(ctx, req, wanted)
}

// Update renames last, so that a failure leaves the object under the name in state.
func (s namedStore) Update(ctx context.Context, req *generic.Request) error {
	req = withLowerCaseName(req)
	old := strings.ToLower(req.Current.String(nameField(req)))
	wanted := req.Body.Objects(s.contentsField)
	if req.Take(s.contentsField) {
		if err := s.contents.write(ctx, withName(req, old), wanted); err != nil || req.Empty() {
			return err
		}
	}
	req.Body["rename"] = old
	req.Body[nameField(req)] = req.Values.String("name")
	return s.Store.Update(ctx, req)
}

func (s namedStore) Delete(ctx context.Context, req *generic.Request) error {
	// The plan names the object as it is written, and the request in lower case.
	if err := effect.Check(ctx, effect.Delete, req.Values.String("id")); err != nil {
		return err
	}
	req = withLowerCaseName(req)
	ctx = effect.Allow(ctx, effect.Effect{Kind: effect.Delete, ID: req.Values.String("name")})
	return s.contents.destroy(ctx, req)
}

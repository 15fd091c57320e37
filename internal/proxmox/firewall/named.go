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

// withName gives the request for the object of that name.
func withName(req *generic.Request, name string) *generic.Request {
	other := *req
	other.Values = maps.Clone(req.Values)
	other.Values["name"] = tfvalue.String(name)
	return &other
}

// readRenamed reads an object that an update may be renaming. The old name goes
// first, since until the rename the new one can only be someone else's.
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

// namedStore keeps a security group or an IP set. Only the listing has its
// comment, an update is a create that names it under "rename", and the cluster
// knows it by its name in lower case.
type namedStore struct {
	generic.Store
	contents contents
	// member is where documents have the contents.
	member string
}

func nameMember(req *generic.Request) string { return req.Type.Fields.Get("name").Wire }

func lowered(req *generic.Request) *generic.Request {
	return withName(req, strings.ToLower(req.Values.String("name")))
}

func (s namedStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	member, written := nameMember(req), req.Values.String("name")
	return readRenamed(req, func(req *generic.Request) (wire.Object, error) {
		all, err := s.List(ctx, req)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(all, func(doc wire.Object) bool { return strings.EqualFold(doc.String(member), req.Values.String("name")) })
		if i < 0 {
			return nil, generic.ErrNotFound
		}
		if strings.EqualFold(all[i].String(member), written) {
			all[i][member] = written
		}
		held, err := s.contents.read(ctx, lowered(req))
		all[i].Set(s.member, held)
		return all[i], err
	})
}

func (s namedStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req = lowered(req)
	req.Body[nameMember(req)] = req.Values.String("name")
	wanted := req.Body.Objects(s.member)
	req.Take(s.member)
	if answer, err := s.Store.Create(ctx, req); err != nil {
		return answer, err
	}
	return wire.Object{}, s.contents.write(ctx, req, wanted)
}

// Update renames last, so that a failure leaves the object under the name in state.
func (s namedStore) Update(ctx context.Context, req *generic.Request) error {
	req = lowered(req)
	old, wanted := strings.ToLower(req.Current.String(nameMember(req))), req.Body.Objects(s.member)
	if req.Take(s.member) {
		if err := s.contents.write(ctx, withName(req, old), wanted); err != nil || req.Empty() {
			return err
		}
	}
	req.Body["rename"], req.Body[nameMember(req)] = old, req.Values.String("name")
	return s.Store.Update(ctx, req)
}

func (s namedStore) Delete(ctx context.Context, req *generic.Request) error {
	// The plan names the object as it is written, and the request in lower case.
	if err := effect.Check(ctx, effect.Delete, req.Values.String("id")); err != nil {
		return err
	}
	req = lowered(req)
	ctx = effect.Allow(ctx, effect.Effect{Kind: effect.Delete, ID: req.Values.String("name")})
	return s.contents.destroy(ctx, req)
}

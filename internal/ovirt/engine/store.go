package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ovirtProducts are the products that use oVirt's version numbers.
var ovirtProducts = []string{"oVirt", "Red Hat Virtualization", "Oracle Linux Virtualization"}

// Version implements [generic.Engine].
func (c *Client) Version(ctx context.Context) (string, error) {
	if c.version != "" {
		return c.version, nil
	}
	info, err := c.Info(ctx)
	isProduct := func(name string) bool { return strings.HasPrefix(info.Product, name) }
	if err != nil || slices.ContainsFunc(ovirtProducts, isProduct) {
		return info.Version, err
	}
	return info.Product + " " + info.Version, nil
}

// Store implements [generic.Engine].
func (c *Client) Store() generic.Store { return collectionStore{store{c}, c} }

// store implements [generic.Store] with the operations that generator_config.yml gives a type.
type store struct{ client *Client }

// CallOf returns the call of one of a type's operations for the request's object, without a body.
func CallOf(op *generic.Operation, req *generic.Request) api.Call {
	return api.Call{
		Method: op.Method, Path: string(op.Path), Args: op.Args(req.Values), Query: op.Values(req.Values),
	}
}

// BodyOf returns the request's body with the cleared fields added. The engine ignores null, so each
// kind of field has its own empty value.
func BodyOf(req *generic.Request) wire.Object {
	body := req.Body.Clone()
	for _, f := range req.Cleared {
		parent := f.Wire[:max(strings.LastIndex(f.Wire, "."), 0)]
		switch {
		case parent != "" && (f.Repeated || strings.HasSuffix(f.Wire, ".id")):
			if !body.Has(parent) {
				body.Set(parent, wire.Object{}) // The parent is a list's wrapper or a reference.
			}
		case f.Kind == attr.Text:
			body.Set(f.Wire, "")
		case f.Kind == attr.Boolean:
			body.Set(f.Wire, false)
		default:
			body.Set(f.Wire, 0)
		}
	}
	return body
}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	call := CallOf(req.Type.Create, req)
	call.Body = BodyOf(req)
	ctx = TrackWrites(ctx)
	created, err := s.client.Add(ctx, call, api.Call{Method: http.MethodGet, Path: call.Path, Args: call.Args})
	if err != nil {
		return nil, err
	}
	return created, s.waitForJob(ctx, req)
}

// waitForJob waits for the job of the last write, if the engine runs the type's writes in the
// background.
func (s store) waitForJob(ctx context.Context, req *generic.Request) error {
	if !req.Type.Background {
		return nil
	}
	return wait.Until(ctx, "the engine's job to end", func(ctx context.Context) (bool, error) {
		return !s.client.JobRunning(ctx) && ctx.Err() == nil, nil
	})
}

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	read := CallOf(req.Type.Read, req)
	object, err := s.client.Do(ctx, read)
	isAffinityGroup := rest.Route(read.Path) == rest.Route(api.GetClusterAffinityGroup("", "").Path)
	var fault *Fault
	if isAffinityGroup && errors.As(err, &fault) && fault.Status == http.StatusBadRequest {
		return nil, s.confirmByListing(ctx, req, err)
	}
	return object, err
}

// confirmByListing finds out whether a read failed because the object is missing. The engine's query
// crashes for a missing affinity group, and some engines report that as a bad request. Only
// administrators may list groups, so the list hides nothing.
func (s store) confirmByListing(ctx context.Context, req *generic.Request, readErr error) error {
	if req.Type.List == nil {
		return readErr
	}
	items, err := s.client.List(ctx, CallOf(req.Type.List, req))
	id := req.Values.String("id")
	listed := slices.ContainsFunc(items, func(item wire.Object) bool { return item.String("id") == id })
	if err != nil || listed {
		return readErr
	}
	return ErrNotFound
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	call := CallOf(req.Type.Update, req)
	call.Body = BodyOf(req)
	ctx = TrackWrites(ctx)
	if _, err := s.client.Do(ctx, call); err != nil {
		return err
	}
	return s.waitForJob(ctx, req)
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	if req.Type.Background {
		return s.client.Remove(ctx, CallOf(req.Type.Delete, req), CallOf(req.Type.Read, req), req.Type.Name)
	}
	return s.client.Delete(ctx, CallOf(req.Type.Delete, req))
}

func (s store) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	if req.Type.Listing != nil && len(req.Values.Strings("tags")) > 0 {
		return s.client.ListFollowing(ctx, req)
	}
	return s.client.listNamed(ctx, CallOf(req.Type.List, req), req.Filter)
}

// listNamed lists the objects that have the filter's name, or all of them if it has none.
func (c *Client) listNamed(ctx context.Context, call api.Call, filter wire.Object) ([]wire.Object, error) {
	for _, field := range []string{"name", "alias"} {
		if filter.Has(field) {
			return c.FindByName(ctx, call, filter.String(field))
		}
	}
	return c.ListAll(ctx, call)
}

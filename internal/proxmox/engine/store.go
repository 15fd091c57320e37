package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Store returns the store of every plain type.
func (c *Client) Store() generic.Store { return store{c} }

type store struct{ *Client }

// PathOf returns the path and the query of a plain type's operation, filled in from a request's values.
func PathOf(op *generic.Operation, req *generic.Request) (Path, wire.Object) {
	segments := strings.Split(string(op.Path), "/")
	for i, segment := range segments {
		if strings.Contains(segment, "{") {
			segments[i] = "{}" // A segment may be made of several attributes.
		}
	}
	query := wire.Object{}
	for name, values := range op.Values(req.Values) {
		query[name] = values[0]
	}
	return Path{Template: strings.Join(segments, "/"), Args: op.Args(req.Values)}, query
}

func (s store) write(
	ctx context.Context, op *generic.Operation, req *generic.Request, params wire.Object,
) (wire.Value, error) {
	path, all := PathOf(op, req)
	all.Merge(params)
	return s.Write(generic.WithWarnings(ctx, req.Diagnostics), op.Method, path, all)
}

// Read reads the object. If the response is a list, it is returned as the field "items", unless a query
// selected the object from it.
func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	op := req.Type.Read
	path, query := PathOf(op, req)
	response, err := s.Call(ctx, op.Method, path, query)
	doc, items := response.Object(), response.List()
	switch {
	case err != nil:
		return nil, err
	case items != nil && len(query) == 0:
		doc = wire.Object{"items": items}
	case len(items) > 0:
		doc = items[0].Object()
	case items != nil:
		return nil, ErrNotFound
	}
	return newConverter(req.Type).decode(doc)
}

func (s store) List(ctx context.Context, req *generic.Request) (docs []wire.Object, err error) {
	op := req.Type.List
	path, query := PathOf(op, req)
	if op.List == "" {
		docs, err = s.SharedList(ctx, path, query)
	} else {
		var response wire.Object
		response, err = s.Get(ctx, path, query)
		docs = response.Objects(op.List)
	}
	docs = slices.Clone(docs)
	convert := newConverter(req.Type)
	for i := 0; i < len(docs) && err == nil; i++ {
		docs[i], err = convert.decode(docs[i])
	}
	return docs, err
}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	op := req.Type.Create
	params, err := newConverter(req.Type).encode(op, req.Body, nil, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.write(ctx, op, req, params)
	lost := errors.Is(err, ErrResponseLost)
	if lost && ctx.Err() == nil {
		// Every object's id is unique, so a second request cannot create a duplicate. If it succeeds, the
		// object is ours. There is no other proof, because the cluster does not record who created an object.
		response, err = s.write(ctx, op, req, params)
	}
	switch {
	case err == nil:
		return response.Object(), nil
	case s.taskOf(response).UPID != "" && errors.As(err, new(*wait.Error)) && !errors.Is(err, ErrLockTimeout):
		return wire.Object{}, err // The task is still running, so the object is kept in state.
	case lost || errors.Is(err, ErrExists):
		return nil, s.explainFailedCreate(ctx, req, err, lost)
	}
	return nil, err
}

// explainFailedCreate adds advice on importing to the error, if the object exists or may exist.
func (s store) explainFailedCreate(ctx context.Context, req *generic.Request, err error, lost bool) error {
	existsErr := s.checkExists(ctx, req)
	switch {
	case errors.Is(existsErr, ErrNotFound):
		return err
	case existsErr == nil || errors.Is(err, ErrExists):
		return &generic.ExistsError{AfterLostResponse: lost, Cause: err}
	}
	return fmt.Errorf("%w; if the object was made, the next apply shows how to import it", err)
}

// checkExists returns nil if the request's object exists, and [ErrNotFound] if it does not.
func (s store) checkExists(ctx context.Context, req *generic.Request) error {
	t := req.Type
	if t.Read != nil {
		if _, addressed := t.Read.Path.Expand(req.Values); addressed {
			_, err := s.Read(ctx, req)
			return err
		}
	}
	if t.List == nil || len(t.Find) == 0 {
		return errors.ErrUnsupported
	}
	docs, err := s.List(ctx, req)
	if err == nil && !slices.ContainsFunc(docs, func(doc wire.Object) bool { return t.Finds(doc, req.Values) }) {
		return ErrNotFound
	}
	return err
}

// Update sends the digest of the object that it read. One digest covers a whole file of objects, so after a
// mismatch it reads the object again and applies its changes to that.
func (s store) Update(ctx context.Context, req *generic.Request) error {
	op := req.Type.Update
	current := req.Current
	_, guarded := api.SignatureOf(op.ID).Parameters.Find("digest")
	guarded = guarded && req.Type.Read != nil && !req.Body.Has("digest")
	if op.Method == http.MethodPut && !req.Body.Has("digest") {
		ctx = transport.Repeatable(ctx)
	}
	stale := func(err error) bool { return guarded && errors.Is(err, ErrDigest) }
	const awaited = "others to stop changing the configuration"
	return wait.Retry(ctx, awaited, stale, func(ctx context.Context) (err error) {
		if current == nil && req.Type.Read != nil {
			if current, err = s.Read(ctx, req); err != nil {
				return err
			}
		}
		params, err := newConverter(req.Type).encode(op, req.Body, req.Cleared, current)
		if err != nil {
			return err
		}
		if guarded && current.Has("digest") {
			params["digest"] = current["digest"]
		}
		current = nil
		_, err = s.write(ctx, op, req, params)
		return err
	})
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	op := req.Type.Delete
	_, err := s.write(ctx, op, req, req.Body)
	// A delete by position is not repeated, because the next object may have moved into that position.
	byPosition := strings.HasSuffix(op.ID, "Rule") || strings.HasSuffix(op.ID, "ByPos")
	if !errors.Is(err, ErrResponseLost) || byPosition {
		return err
	}
	if existsErr := s.checkExists(ctx, req); errors.Is(existsErr, ErrNotFound) {
		return nil
	}
	_, err = s.write(ctx, op, req, req.Body)
	return err
}

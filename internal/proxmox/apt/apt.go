// Package apt manages a node's package repositories. The API can add, enable and
// disable them, but not remove them, so a destroy only forgets.
package apt

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays gives those of the two resources and their data sources.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"apt_repository": {Store: func(c *engine.Client, plain generic.Store) generic.Store { return entries{sources{plain, c}} }},
		"apt_standard_repository": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return standard{sources: sources{plain, c}}
		}},
		"apt_standard_repository_status": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return standard{sources: sources{plain, c}, evenAbsent: true}
		}},
	}
}

// sources reads and writes a node's APT configuration as a whole.
type sources struct {
	generic.Store
	client *engine.Client
}

// write makes one change at a time on a node, as each rewrites whole files.
// Change gives the parameters for the configuration as it is, or nil for no change.
func (s sources) write(ctx context.Context, req *generic.Request, method string, change func(all wire.Object) (wire.Object, error)) error {
	path, _ := engine.PathOf(req.Type.Read, req)
	unlock, err := s.client.Lock(ctx, path.String())
	if err != nil {
		return err
	}
	defer unlock()
	all, err := s.Read(ctx, req)
	if err != nil {
		return err
	}
	params, err := change(all)
	if params == nil {
		return err
	}
	params["digest"] = all["digest"]
	if _, err = s.client.Write(ctx, method, path, params); errors.Is(err, engine.ErrResponseLost) {
		delete(params, "digest") // the first try may have changed it, and a second is harmless
		_, err = s.client.Write(transport.Repeatable(ctx), method, path, params)
	}
	return err
}

// notInID is what ids replace by "_". It includes the digit 0, as in bpg/proxmox.
var notInID = regexp.MustCompile(`[^a-zA-Z1-9_]`)

func idOf(kind string, req *generic.Request, name string) string {
	return fmt.Sprintf("%s_%s_%s", kind, strings.ToLower(req.Values.String("node")), strings.ToLower(notInID.ReplaceAllString(name, "_")))
}

// entries switches an entry of a file, which must be there, on and off.
type entries struct{ sources }

func (e entries) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	all, err := e.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	return findEntry(all, req)
}

func findEntry(all wire.Object, req *generic.Request) (wire.Object, error) {
	path, index := req.Values.String("file_path"), req.Values.Int("index")
	var present []string
	for _, file := range all.Objects("files") {
		repositories := file.Objects("repositories")
		if file.String("path") == path && index >= 0 && index < int64(len(repositories)) {
			doc := repositories[index]
			doc.Merge(wire.Object{
				"id": fmt.Sprintf("%s_%d", idOf("apt_repository", req, strings.TrimPrefix(path, "/")), index), "file_path": path, "index": index,
			})
			return doc, nil
		}
		present = append(present, fmt.Sprintf("%s (%d)", file.String("path"), len(repositories)))
	}
	return nil, fmt.Errorf("%w: %s has no entry %d, counting from 0. Check file_path and index; the node's files, with their numbers of entries, are %s",
		generic.ErrNotFound, path, index, strings.Join(present, ", "))
}

func (e entries) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, e.Update(ctx, req)
}

func (e entries) Update(ctx context.Context, req *generic.Request) error {
	return e.write(ctx, req, http.MethodPost, func(all wire.Object) (wire.Object, error) {
		entry, err := findEntry(all, req)
		if enabled := req.Values.Bool("enabled"); err == nil && entry.Bool("Enabled") != enabled {
			return wire.Object{"path": req.Values.String("file_path"), "index": req.Values.Int("index"), "enabled": enabled}, nil
		}
		return nil, err
	})
}

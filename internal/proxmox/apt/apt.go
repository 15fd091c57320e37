// Package apt manages a node's package repositories. The API can add, enable and disable a
// repository, but not remove one, so a destroy only removes it from the state.
package apt

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of the two resources and their data sources.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"apt_repository": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return entryStore{sources{plain, c}}
		}},
		"apt_standard_repository": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return standardStore{sources: sources{plain, c}}
		}},
		"apt_standard_repository_status": {Store: func(c *engine.Client, plain generic.Store) generic.Store {
			return standardStore{sources: sources{plain, c}, includeAbsent: true}
		}},
	}
}

// sources reads and writes a node's APT configuration as a whole.
type sources struct {
	generic.Store
	client *engine.Client
}

// changeFunc returns the request that changes the current configuration, or nil if none is needed.
type changeFunc func(config wire.Object) (*api.Call, error)

// write makes one change at a time on a node, because each change rewrites whole files.
func (s sources) write(ctx context.Context, req *generic.Request, change changeFunc) error {
	path, _ := engine.PathOf(req.Type.Read, req)
	unlock, err := s.client.Lock(ctx, path.String())
	if err != nil {
		return err
	}
	defer unlock()
	config, err := s.Read(ctx, req)
	if err != nil {
		return err
	}
	call, err := change(config)
	if call == nil {
		return err
	}
	err = s.client.Run(ctx, call.With(wire.Object{"digest": config["digest"]}))
	if errors.Is(err, engine.ErrResponseLost) {
		// The first attempt may have changed the digest, and repeating the change is harmless.
		return s.client.Run(transport.Repeatable(ctx), *call)
	}
	return err
}

// notInID matches what an id replaces with "_". That includes the digit 0, as in bpg/proxmox.
var notInID = regexp.MustCompile(`[^a-zA-Z1-9_]`)

func idOf(kind string, req *generic.Request, name string) string {
	return strings.ToLower(kind + "_" + req.Values.String("node") + "_" + notInID.ReplaceAllString(name, "_"))
}

// entryStore enables and disables an existing entry of a sources file.
type entryStore struct{ sources }

func (s entryStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	config, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	return findEntry(config, req)
}

func findEntry(config wire.Object, req *generic.Request) (wire.Object, error) {
	path, index := req.Values.String("file_path"), req.Values.Int("index")
	var present []string
	for _, file := range config.Objects("files") {
		repositories := file.Objects("repositories")
		if file.String("path") == path && index >= 0 && index < int64(len(repositories)) {
			entry := repositories[index]
			entry["id"] = fmt.Sprintf("%s_%d", idOf("apt_repository", req, strings.TrimPrefix(path, "/")), index)
			entry["file_path"] = path
			entry["index"] = index
			return entry, nil
		}
		present = append(present, fmt.Sprintf("%s (%d)", file.String("path"), len(repositories)))
	}
	return nil, fmt.Errorf("%w: %s has no entry %d, counting from 0. Check file_path and index; "+
		"the node's files, with their numbers of entries, are %s",
		generic.ErrNotFound, path, index, strings.Join(present, ", "))
}

func (s entryStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.Update(ctx, req)
}

func (s entryStore) Update(ctx context.Context, req *generic.Request) error {
	return s.write(ctx, req, func(config wire.Object) (*api.Call, error) {
		enabled := req.Values.Bool("enabled")
		entry, err := findEntry(config, req)
		if err != nil || entry.Bool("Enabled") == enabled {
			return nil, err
		}
		request := api.PostNodeAptRepositories(req.Values.String("node"), api.PostNodeAptRepositoriesParams{
			Path:    new(req.Values.String("file_path")),
			Index:   new(req.Values.Int("index")),
			Enabled: new(enabled),
		})
		return &request.Call, nil
	})
}

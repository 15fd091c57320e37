package apt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// standardStore adds one of the repositories that Proxmox VE knows by a handle.
type standardStore struct {
	sources
	// includeAbsent makes Read return a repository that the node has not added. It then has no status.
	includeAbsent bool
}

func (s standardStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	handle := req.Values.String("handle")
	return nil, s.write(ctx, req, func(config wire.Object) (*api.Call, error) {
		repository, err := findStandard(config, handle)
		if err != nil || repository.Bool("status") {
			return nil, err
		}
		params := api.PutNodeAptRepositoriesParams{Handle: new(handle)}
		return new(api.PutNodeAptRepositories(req.Values.String("node"), params).Call), nil
	})
}

func (s standardStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	config, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	handle := req.Values.String("handle")
	doc, err := findStandard(config, handle)
	if err != nil {
		return nil, err
	}
	doc["id"] = idOf("apt_standard_repository", req, handle)
	enabled, added := doc.Get("status").Bool()
	switch {
	case !added && s.includeAbsent:
		return doc, nil
	case !added:
		return nil, generic.ErrNotFound
	case enabled:
		doc["status"] = 1
	default:
		doc["status"] = 0
	}
	doc.Merge(locate(config, handle))
	return doc, nil
}

func findStandard(config wire.Object, handle string) (wire.Object, error) {
	var handles []string
	for _, known := range config.Objects("standard-repos") {
		if known.String("handle") == handle {
			return known, nil
		}
		handles = append(handles, known.String("handle"))
	}
	return nil, fmt.Errorf("%w: this node knows no handle %q; it has %s",
		generic.ErrNotFound, handle, strings.Join(handles, ", "))
}

// locate returns the file and index of a standard repository, which the API does not report. It prefers
// an enabled entry.
func locate(config wire.Object, handle string) (location wire.Object) {
	for _, file := range config.Objects("files") {
		for index, entry := range file.Objects("repositories") {
			if matchesHandle(entry, handle) && (location == nil || entry.Bool("Enabled")) {
				location = wire.Object{"file_path": file.String("path"), "index": index}
			}
		}
	}
	return location
}

// matchesHandle reports whether an entry is the repository with a handle, such as "no-subscription" or
// "ceph-squid-enterprise".
func matchesHandle(entry wire.Object, handle string) bool {
	components := entry.Strings("Components")
	rest, isCeph := strings.CutPrefix(handle, "ceph-")
	if !isCeph {
		return slices.Contains(components, "pve-"+handle) || slices.Contains(components, "pve"+handle)
	}
	release, component, _ := strings.Cut(rest, "-")
	isOfRelease := func(uri string) bool { return strings.Contains(uri, "/ceph-"+release) }
	return slices.Contains(components, component) && slices.ContainsFunc(entry.Strings("URIs"), isOfRelease)
}

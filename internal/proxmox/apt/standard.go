package apt

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// standard adds one of the repositories that Proxmox VE knows by a handle.
type standard struct {
	sources
	// evenAbsent reports a repository that the node has not added, without a status.
	evenAbsent bool
}

func (s standard) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.write(ctx, req, http.MethodPut, func(all wire.Object) (wire.Object, error) {
		known, err := findStandard(all, req.Values.String("handle"))
		if err != nil || known.Bool("status") {
			return nil, err
		}
		return wire.Object{"handle": req.Values.String("handle")}, nil
	})
}

func (s standard) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	all, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	handle := req.Values.String("handle")
	doc, err := findStandard(all, handle)
	if err != nil {
		return nil, err
	}
	doc["id"] = idOf("apt_standard_repository", req, handle)
	if enabled, added := doc.Get("status").Bool(); added {
		doc["status"] = map[bool]int{false: 0, true: 1}[enabled]
		doc.Merge(placeOf(all, handle))
	} else if !s.evenAbsent {
		return nil, generic.ErrNotFound
	}
	return doc, nil
}

func findStandard(all wire.Object, handle string) (wire.Object, error) {
	var handles []string
	for _, known := range all.Objects("standard-repos") {
		if known.String("handle") == handle {
			return known, nil
		}
		handles = append(handles, known.String("handle"))
	}
	return nil, fmt.Errorf("%w: this node knows no handle %q; it has %s", generic.ErrNotFound, handle, strings.Join(handles, ", "))
}

// placeOf finds a standard repository among the files, which the API leaves to
// its caller. An enabled entry is preferred.
func placeOf(all wire.Object, handle string) (place wire.Object) {
	for _, file := range all.Objects("files") {
		for index, entry := range file.Objects("repositories") {
			if serves(entry, handle) && (place == nil || entry.Bool("Enabled")) {
				place = wire.Object{"file_path": file.String("path"), "index": index}
			}
		}
	}
	return place
}

// serves knows handles such as "no-subscription" and "ceph-squid-enterprise".
func serves(entry wire.Object, handle string) bool {
	components := entry.Strings("Components")
	rest, isCeph := strings.CutPrefix(handle, "ceph-")
	if !isCeph {
		return slices.Contains(components, "pve-"+handle) || slices.Contains(components, "pve"+handle)
	}
	release, component, _ := strings.Cut(rest, "-")
	return slices.Contains(components, component) &&
		slices.ContainsFunc(entry.Strings("URIs"), func(uri string) bool { return strings.Contains(uri, "/ceph-"+release) })
}

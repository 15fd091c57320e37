package discovery

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

func isStandaloneDisk(v engine.Volume) bool {
	return v.Content == "images" && v.Owner == engine.DiskOwner
}

func isOCIImage(v engine.Volume) bool {
	return v.Content == "vztmpl" && strings.HasSuffix(v.ID, ".tar")
}

func hasContent(contents ...string) func(engine.Volume) bool {
	return func(v engine.Volume) bool { return slices.Contains(contents, v.Content) }
}

// volumeFinder returns the finder of a type whose objects are the volumes that keep accepts.
func volumeFinder(keep func(engine.Volume) bool) finder {
	list := func(ctx context.Context, s *search) ([]candidate, error) {
		storages, err := listStorages(ctx, s)
		all, listErr := s.Each(ctx, storages, func(ctx context.Context, storage candidate) ([]candidate, error) {
			volumes, err := s.Engine.Volumes(ctx, storage.Values.String("node_name"), storage.Name, "")
			var kept []candidate
			for _, v := range volumes {
				if keep(v) {
					_, _, name := engine.SplitVolume(v.ID)
					kept = append(kept, storage.Child(path.Base(name), nil, tfvalue.Object{"id": tfvalue.String(v.ID)}))
				}
			}
			return kept, err
		})
		return all, errors.Join(err, listErr)
	}
	return finder{Forms: []generic.Template{"{node_name}/{id}"}, List: list, By: []string{"datastore_id"}}
}

// listStorages returns the active storages of each node. A shared one is listed for its first node only.
func listStorages(ctx context.Context, s *search) ([]candidate, error) {
	all, err := s.Parents(ctx, eachNode+"/storage/{datastore_id}")
	slices.SortStableFunc(all, func(a, b candidate) int { return strings.Compare(a.Parent, b.Parent) })
	var storages []candidate
	for _, c := range all {
		repeated := c.Doc.Bool("shared") && slices.ContainsFunc(storages, named(c.Name))
		if c.Doc.Bool("active") && !repeated {
			storages = append(storages, c)
		}
	}
	return storages, err
}

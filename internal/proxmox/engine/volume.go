package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
)

// Volume is a disk or a file on a storage.
type Volume struct {
	// ID has the form "local:iso/debian.iso" or "local-lvm:vm-100-disk-0".
	ID              string
	Content, Format string
	Size            int64
	// Owner is the id of the guest that a disk or backup belongs to, according to the storage.
	Owner int64
	// Changed is when a file was last written.
	Changed time.Time
}

// SplitVolume returns the parts of a volume id. For a guest's disk, content is "" and name is everything after
// the storage.
func SplitVolume(id string) (storage, content, name string) {
	storage, name, _ = strings.Cut(id, ":")
	switch folder, file, _ := strings.Cut(name, "/"); folder {
	case "iso", "vztmpl", "import", "snippets", "backup":
		return storage, folder, file
	}
	return storage, "", name
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// StoredName returns the name under which the API stores an uploaded or downloaded file.
func StoredName(name string) string {
	return unsafeInName.ReplaceAllString(name[strings.LastIndexAny(name, `/\`)+1:], "_")
}

// Volumes lists a storage's volumes of one content type, or all for "".
func (c *Client) Volumes(ctx context.Context, node, storage, content string) ([]Volume, error) {
	var query api.GetNodeStorageContentParams
	if content != "" {
		query.Content = new(content)
	}
	volumes, err := c.volumes(ctx, node, storage, query)
	return slices.Clone(volumes), err
}

// volumes returns a shared listing, which callers must not change. It is cached in decoded form because
// it grows with the number of guests, and each of them may ask for it.
func (c *Client) volumes(
	ctx context.Context, node, storage string, query api.GetNodeStorageContentParams,
) ([]Volume, error) {
	request := api.GetNodeStorageContent(node, storage, query)
	key := cacheKey(pathOfCall(request.Call), request.Params)
	return c.cache.volumes.Get(ctx, key, func(ctx context.Context) ([]Volume, error) {
		listed, err := List(ctx, c, request)
		volumes := make([]Volume, len(listed))
		for i, item := range listed {
			volumes[i] = Volume{
				ID: item.GetVolid(), Content: item.GetContent(), Format: item.GetFormat(),
				Size: item.GetSize(), Owner: item.GetVmid(), Changed: time.Unix(item.GetCtime(), 0),
			}
		}
		return volumes, err
	})
}

var diskOwner = regexp.MustCompile(`(?:^|/)(?:vm|base|subvol|basevol)-(\d+)-[^/]*$`)

// Volume looks a volume up in its storage's listing.
func (c *Client) Volume(ctx context.Context, node, id string) (Volume, bool, error) {
	storage, content, name := SplitVolume(id)
	var query api.GetNodeStorageContentParams
	if content != "" {
		query.Content = new(content)
	} else if owner := diskOwner.FindStringSubmatch(name); owner != nil {
		guestID, _ := strconv.ParseInt(owner[1], 10, 64) // The pattern matches only digits.
		query.Vmid = new(guestID)
	}
	volumes, err := c.volumes(ctx, node, storage, query)
	for _, volume := range volumes {
		if volume.ID == id {
			return volume, true, nil
		}
	}
	return Volume{}, false, err
}

// CheckListed fails if a storage's listing cannot show content of this type. A volume that is missing from
// such a listing may still exist. The error matches [ErrStorageUnavailable].
func (c *Client) CheckListed(ctx context.Context, node, id, content string) error {
	storages, err := c.Storages(ctx, node)
	for _, storage := range storages {
		if storage.ID == id && (!storage.Active || !storage.Accepts(content)) {
			return hiddenContentError{id, content}
		}
	}
	return err
}

type hiddenContentError struct{ storage, content string }

func (e hiddenContentError) Error() string {
	return fmt.Sprintf("storage %q is not active, or does not take %s content, so it lists none", e.storage, e.content)
}

func (hiddenContentError) Unwrap() error { return ErrStorageUnavailable }

// DeleteVolume deletes a volume, whether or not a guest uses it. It succeeds if the volume is already gone.
func (c *Client) DeleteVolume(ctx context.Context, node, id string) error {
	storage, _, _ := SplitVolume(id)
	err := c.Run(transport.Repeatable(ctx), api.DeleteNodeStorageContentByVolume(node, storage, id).Call)
	// Each type of storage reports a missing volume differently, so the listing is checked instead.
	if errors.As(err, new(*TaskError)) || errors.Is(err, ErrNotFound) {
		if _, found, listErr := c.Volume(ctx, node, id); listErr == nil && !found {
			return nil
		}
	}
	return err
}

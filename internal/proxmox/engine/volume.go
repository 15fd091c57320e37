package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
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
	// ID reads "local:iso/debian.iso" or "local-lvm:vm-100-disk-0".
	ID              string
	Content, Format string
	Size            int64
	// Owner is the id of the guest that a disk or backup belongs to, as the storage tells.
	Owner int64
	// Changed is when a file was last written.
	Changed time.Time
}

// SplitVolume gives the parts of a volume id. Content is "" for a guest's disk,
// whose name is then all that follows the storage.
func SplitVolume(id string) (storage, content, name string) {
	storage, name, _ = strings.Cut(id, ":")
	switch folder, file, _ := strings.Cut(name, "/"); folder {
	case "iso", "vztmpl", "import", "snippets", "backup":
		return storage, folder, file
	}
	return storage, "", name
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// StoredName gives the name under which the API stores an uploaded or downloaded file.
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
		listed, err := SharedList(ctx, c, request)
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

// CheckListed fails if a storage's listing cannot show content of a type, so that a volume's
// absence from it proves nothing. The error then matches [ErrStorageAway].
func (c *Client) CheckListed(ctx context.Context, node, id, content string) error {
	storages, err := c.Storages(ctx, node)
	for _, storage := range storages {
		if storage.ID == id && (!storage.Active || !storage.Takes(content)) {
			return hiddenContentError{id, content}
		}
	}
	return err
}

type hiddenContentError struct{ storage, content string }

func (e hiddenContentError) Error() string {
	return fmt.Sprintf("storage %q is not active, or does not take %s content, so it lists none", e.storage, e.content)
}

func (hiddenContentError) Unwrap() error { return ErrStorageAway }

// DeleteVolume deletes a volume, whether or not a guest uses it. One that is
// gone already is no error.
func (c *Client) DeleteVolume(ctx context.Context, node, id string) error {
	storage, _, _ := SplitVolume(id)
	err := c.Run(transport.Repeatable(ctx), api.DeleteNodeStorageContentByVolume(node, storage, id).Call)
	// Each type of storage has its own words for a missing volume, so the listing decides.
	if errors.As(err, new(*TaskError)) || errors.Is(err, ErrNotFound) {
		if _, found, listErr := c.Volume(ctx, node, id); listErr == nil && !found {
			return nil
		}
	}
	return err
}

// Upload is a file for the content types that the API takes: iso, vztmpl and import.
type Upload struct {
	Node, Storage, Content, Name string
	Size                         int64
	Body                         io.ReaderAt
}

// Upload stores a file, over any of the same name, and gives its volume id.
func (c *Client) Upload(ctx context.Context, file Upload) (string, error) {
	path := pathOfCall(api.PostNodeStorageUpload(file.Node, file.Storage).Call)
	err := retryLocked(transport.Repeatable(ctx), func(ctx context.Context) error {
		defer c.changes.Add(1)
		req, err := c.uploadRequest(ctx, file)
		if err != nil {
			return err
		}
		resp, err := c.session.Do(req)
		if err != nil {
			return withSettingsAdvice(err)
		}
		defer resp.Body.Close()
		response, err := c.decode(resp, http.MethodPost, path, nil)
		if err != nil {
			return err
		}
		return c.Await(ctx, c.taskOf(response.Get("data")))
	})
	return file.Storage + ":" + file.Content + "/" + StoredName(file.Name), err
}

// uploadRequest streams the file. The server wants the length beforehand, and
// the file as the last part.
func (c *Client) uploadRequest(ctx context.Context, file Upload) (*http.Request, error) {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	fieldErr := form.WriteField("content", file.Content)
	_, fileErr := form.CreateFormFile("filename", StoredName(file.Name))
	head := frame.Len()
	if err := errors.Join(fieldErr, fileErr, form.Close()); err != nil {
		return nil, err
	}
	escaped := api.PostNodeStorageUpload(url.PathEscape(file.Node), url.PathEscape(file.Storage))
	req, err := http.NewRequestWithContext(ctx, escaped.Method, c.base+pathOfCall(escaped.Call).String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", form.FormDataContentType())
	req.ContentLength = int64(frame.Len()) + file.Size
	req.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(
			bytes.NewReader(frame.Bytes()[:head]),
			io.NewSectionReader(file.Body, 0, file.Size),
			bytes.NewReader(frame.Bytes()[head:]),
		)), nil
	}
	req.Body, err = req.GetBody()
	return req, err
}

package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
)

// Upload is a file to upload. The API accepts the content types iso, vztmpl and import.
type Upload struct {
	Node, Storage, Content, Name string
	Size                         int64
	Body                         io.ReaderAt
}

// Upload stores a file and returns its volume id. It overwrites a file of the same name.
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

// uploadRequest builds a request that streams the file. The server needs the length in advance, and the file
// must be the last part of the form.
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

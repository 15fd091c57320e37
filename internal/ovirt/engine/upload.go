package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// uploadChunk is sent in one request, which is as much as a failure costs.
const uploadChunk = 256 << 20

// Image is the content of a disk.
type Image struct {
	Data io.ReaderAt
	Size int64
	// Raw is whether Data is what the guest sees, which the host converts to
	// the disk's format. Otherwise Data is in that format already.
	Raw bool
}

// Upload fills an unlocked disk, through a host or else the engine's proxy.
// When it fails the transfer is cancelled, upon which the engine deletes the disk.
func (c *Client) Upload(ctx context.Context, diskID string, image Image) error {
	ctx = Track(ctx)
	// By default an abandoned transfer pauses and keeps its disk locked for good.
	request := wire.Object{"disk": Ref(diskID), "direction": "upload", "timeout_policy": "cancel"}
	if image.Raw {
		request.Set("format", "raw")
	}
	transfer, err := c.Post(ctx, Call{Op: opAddTransfer, Body: request}, c.Finding(Call{Op: opListTransfers}, "image.id", diskID))
	if err != nil {
		return fmt.Errorf("starting the transfer: %w", err)
	}
	id := transfer.String("id")
	if err := c.transfer(ctx, id, image); err != nil {
		ctx, cancel := Detach(ctx)
		defer cancel()
		return errors.Join(err, c.cancelTransfer(ctx, id))
	}
	_, err = c.WaitDisk(ctx, diskID)
	return err
}

func (c *Client) transfer(ctx context.Context, id string, image Image) error {
	transfer, err := c.awaitPhase(ctx, id, "transferring")
	if err != nil {
		return err
	}
	if err := c.sendImage(ctx, image, transfer.String("transfer_url"), transfer.String("proxy_url")); err != nil {
		return err
	}
	if _, err := c.Do(transport.Repeatable(ctx), Call{Op: opFinalizeTransfer, Args: []string{id}, Body: wire.Object{}}); err != nil {
		return err
	}
	// Older engines drop an ended transfer at once, which leaves the disk to tell.
	_, err = c.awaitPhase(ctx, id, "finished_success")
	return IgnoreNotFound(err)
}

func (c *Client) awaitPhase(ctx context.Context, id, want string) (wire.Object, error) {
	return c.Await(ctx, Call{Op: opGetTransfer, Args: []string{id}}, "the image transfer to reach "+want, func(transfer wire.Object) (bool, error) {
		switch phase := transfer.String("phase"); {
		case phase == want:
			return true, nil
		case strings.HasPrefix(phase, "finished_"), strings.HasPrefix(phase, "paused_"):
			return false, c.Failed(ctx, "the image transfer ended in phase %s", phase)
		default:
			return false, wait.NotYet("its phase is %s", phase)
		}
	})
}

func (c *Client) cancelTransfer(ctx context.Context, id string) error {
	read := Call{Op: opGetTransfer, Args: []string{id}}
	ended := func(transfer wire.Object) (bool, error) {
		return strings.HasPrefix(transfer.String("phase"), "finished_"), nil
	}
	_, err := c.Do(transport.Repeatable(ctx), Call{Op: opCancelTransfer, Args: []string{id}, Body: wire.Object{}})
	if err == nil {
		_, err = c.Await(ctx, read, "the image transfer to be cancelled", ended)
	}
	return IgnoreNotFound(err)
}

// sendImage uses the first of the addresses that takes the whole image.
func (c *Client) sendImage(ctx context.Context, image Image, addresses ...string) error {
	// An address ends in a ticket, which is the only credential of the transfer.
	ctx = transport.SecretPath(ctx, "/images/<ticket>")
	var failures []string
	for _, address := range addresses {
		target, err := url.Parse(address)
		if err != nil || target.Host == "" {
			continue
		}
		if err = c.sendChunks(ctx, image, address); err == nil {
			return nil
		}
		failures = append(failures, fmt.Sprintf("%s://%s (%v)", target.Scheme, target.Host, err))
	}
	if len(failures) == 0 {
		return errors.New("the engine gave no address to send the image to")
	}
	return fmt.Errorf("could not send the image to %s; this machine must reach a host or the engine's image proxy, and trust the engine's CA",
		strings.Join(failures, " or "))
}

func (c *Client) sendChunks(ctx context.Context, image Image, address string) error {
	// A host that a firewall hides is given up after one try, not after minutes.
	probe, err := http.NewRequestWithContext(transport.Once(ctx), http.MethodOptions, address, nil)
	if err == nil {
		err = c.sendToImageIO(probe)
	}
	for offset := int64(0); err == nil && offset < image.Size; offset += uploadChunk {
		err = c.sendChunk(ctx, image, address, offset)
	}
	return err
}

func (c *Client) sendChunk(ctx context.Context, image Image, address string, offset int64) error {
	length := min(uploadChunk, image.Size-offset)
	chunk := func() io.ReadCloser { return io.NopCloser(io.NewSectionReader(image.Data, offset, length)) }
	req, err := http.NewRequestWithContext(transport.Repeatable(ctx), http.MethodPut, address, chunk())
	if err != nil {
		return err
	}
	req.ContentLength = length
	req.GetBody = func() (io.ReadCloser, error) { return chunk(), nil }
	req.Header.Set("Content-Type", "application/octet-stream")
	req.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/*", offset, offset+length-1))
	return c.sendToImageIO(req)
}

func (c *Client) sendToImageIO(req *http.Request) error {
	resp, err := c.http.Anonymous().Do(req)
	if err != nil {
		return err
	}
	// The body is left out of the error because it repeats the ticket.
	if _ = readBody(resp); resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %q", req.Method, resp.Status)
	}
	return nil
}

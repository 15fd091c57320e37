package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
)

// uploadChunk is the number of bytes in one request, and so the most that a failure makes us send
// again.
const uploadChunk = 256 << 20

var errDomainFull = errors.New("the storage domain has no space left for the image")

// Image is the content of a disk.
type Image struct {
	Data io.ReaderAt
	Size int64
	// Raw is true if Data is what the guest sees, which the host converts to the disk's format.
	// Otherwise Data is already in that format.
	Raw bool
}

// Upload writes an image to an unlocked disk, through a host or else through the engine's proxy. After
// a failure it cancels the transfer, which makes the engine delete the disk.
func (c *Client) Upload(ctx context.Context, diskID string, image Image) error {
	ctx = TrackWrites(ctx)
	// By default an abandoned transfer pauses and keeps its disk locked forever.
	request := &api.ImageTransfer{
		Disk:          &api.Disk{ID: &diskID},
		Direction:     new(api.ImageTransferDirectionUpload),
		TimeoutPolicy: new(api.ImageTransferTimeoutPolicyCancel),
	}
	if image.Raw {
		request.Format = new(api.DiskFormatRaw)
	}
	isOfDisk := func(transfer *api.ImageTransfer) bool { return transfer.GetImage().GetID() == diskID }
	transfer, err := Post(ctx, c, api.AddImageTransfer(request), LookupInList(c, api.ListImageTransfers(), isOfDisk))
	if err != nil {
		return fmt.Errorf("starting the transfer: %w", err)
	}
	id := transfer.GetID()
	if err := c.transfer(ctx, id, image); err != nil {
		ctx, cancel := CleanupContext(ctx)
		defer cancel()
		return errors.Join(err, c.cancelTransfer(ctx, id))
	}
	_, err = c.WaitForDisk(ctx, diskID)
	return err
}

func (c *Client) transfer(ctx context.Context, id string, image Image) error {
	transfer, err := c.awaitPhase(ctx, id, api.ImageTransferPhaseTransferring)
	if err != nil {
		return err
	}
	if err := c.sendImage(ctx, image, transfer.GetTransferUrl(), transfer.GetProxyUrl()); err != nil {
		return err
	}
	if _, err := Do(transport.Repeatable(ctx), c, api.FinalizeImageTransfer(id, nil)); err != nil {
		return err
	}
	// Older engines remove a finished transfer at once. The disk's status then shows the result.
	_, err = c.awaitPhase(ctx, id, api.ImageTransferPhaseFinishedSuccess)
	return IgnoreNotFound(err)
}

func (c *Client) awaitPhase(ctx context.Context, id string, want api.ImageTransferPhase) (*api.ImageTransfer, error) {
	what := "the image transfer to reach " + string(want)
	return Await(ctx, c, api.GetImageTransfer(id), what, func(transfer *api.ImageTransfer) (bool, error) {
		switch phase := transfer.GetPhase(); {
		case phase == want:
			return true, nil
		case isFinished(transfer), strings.HasPrefix(string(phase), "paused_"):
			return false, c.JobError(ctx, "the image transfer ended in phase %s", phase)
		default:
			return false, wait.NotYet("its phase is %s", phase)
		}
	})
}

func isFinished(transfer *api.ImageTransfer) bool {
	return strings.HasPrefix(string(transfer.GetPhase()), "finished_")
}

// CancelUploads cancels the unfinished transfers of a disk that a killed run has left locked. Only an
// administrator can list them. For other logins, the engine cancels them after a minute without data.
func (c *Client) CancelUploads(ctx context.Context, diskID string) error {
	transfers, _ := List(ctx, c, api.ListImageTransfers())
	for _, transfer := range transfers {
		if transfer.GetImage().GetID() == diskID && !isFinished(transfer) {
			return c.cancelTransfer(ctx, transfer.GetID())
		}
	}
	return nil
}

func (c *Client) cancelTransfer(ctx context.Context, id string) error {
	if _, err := Do(transport.Repeatable(ctx), c, api.CancelImageTransfer(id, nil)); err != nil {
		return IgnoreNotFound(err)
	}
	finished := func(transfer *api.ImageTransfer) (bool, error) { return isFinished(transfer), nil }
	_, err := Await(ctx, c, api.GetImageTransfer(id), "the image transfer to be cancelled", finished)
	return IgnoreNotFound(err)
}

// sendImage tries the addresses in order, until one accepts the whole image.
func (c *Client) sendImage(ctx context.Context, image Image, addresses ...string) error {
	// An address ends in a ticket, which is the only credential of the transfer.
	ctx = transport.SecretPath(ctx, "/images/<ticket>")
	var failures []string
	for _, address := range addresses {
		target, err := url.Parse(address)
		if err != nil || target.Host == "" {
			continue
		}
		err = c.sendChunks(ctx, image, address)
		if err == nil {
			return nil
		}
		if errors.Is(err, errDomainFull) || ctx.Err() != nil {
			return err
		}
		failures = append(failures, fmt.Sprintf("%s://%s (%v)", target.Scheme, target.Host, err))
	}
	if len(failures) == 0 {
		return errors.New("the engine gave no address to send the image to")
	}
	return fmt.Errorf("could not send the image to %s; "+
		"this machine must reach a host or the engine's image proxy, and trust the engine's CA",
		strings.Join(failures, " or "))
}

func (c *Client) sendChunks(ctx context.Context, image Image, address string) error {
	// Probe only once, so that a host behind a firewall does not cost minutes of retries.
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
	switch body := readBody(resp); {
	case resp.StatusCode < http.StatusMultipleChoices:
		return nil
	case strings.Contains(string(body), "No space left"):
		return errDomainFull
	}
	return fmt.Errorf("%s answered %q", req.Method, resp.Status)
}

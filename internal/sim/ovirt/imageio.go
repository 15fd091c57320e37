package ovirt

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

// serveImage implements the imageio protocol. The ticket in the URL is the only credential.
func (e *engine) serveImage(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	blocked := e.blockedPaths[strings.TrimSuffix(r.URL.Path, r.PathValue("ticket"))]
	e.mu.Unlock()
	if blocked {
		server.Disconnect()(w, r, nil)
		return
	}
	var err error
	switch r.Method {
	case http.MethodOptions:
		w.Header().Set("Allow", "GET,PUT,PATCH,OPTIONS")
		err = e.withTicket(r, "", 0, 0, func(*image) {
			send(w, http.StatusOK, "application/json",
				[]byte(`{"features": ["zero", "flush"], "max_readers": 8, "max_writers": 8}`))
		})
	case http.MethodPut:
		err = e.putImage(r)
	case http.MethodPatch:
		err = e.patchImage(r)
	case http.MethodGet:
		err = e.getImage(w, r)
	default:
		err = errMethodNotAllowed
	}
	if err != nil {
		errorResponse(err).write(w, r)
	}
}

// withTicket calls use with the disk's bytes, if the ticket allows this direction and range.
func (e *engine) withTicket(r *http.Request, direction string, offset, length int64, use func(*image)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	transfer := first(e.where(imageTransfers, "_ticket.id", r.PathValue("ticket")))
	if transfer == nil || !transfer.is("phase", "transferring") || transfer.linked("image", disks) == nil {
		return plainText(http.StatusForbidden, "You are not allowed to access this resource: no such ticket")
	}
	if direction == "upload" && !transfer.is("direction", direction) {
		return plainText(http.StatusForbidden, "You are not allowed to access this resource: the ticket forbids writing")
	}
	if limit := transfer.num("_limit"); offset < 0 || length < 0 || length > limit-offset {
		return plainText(http.StatusRequestedRangeNotSatisfiable, fmt.Sprintf("Requested range is beyond the size %d", limit))
	}
	disk := transfer.linked("image", disks)
	if disk.content == nil {
		disk.content = &image{chunks: map[int64][]byte{}}
	}
	use(disk.content)
	transfer.update(doc{"_used": now(), "active": true, "transferred": disk.content.size()})
	return nil
}

func (e *engine) putImage(r *http.Request) error {
	if r.ContentLength < 0 {
		return plainText(http.StatusBadRequest, "Content-Length header is required")
	}
	var offset int64
	if header := r.Header.Get("Content-Range"); header != "" {
		if _, err := fmt.Sscanf(header, "bytes %d-", &offset); err != nil {
			return plainText(http.StatusBadRequest, "Invalid Content-Range header")
		}
	}
	if err := e.withTicket(r, "upload", offset, r.ContentLength, func(*image) {}); err != nil {
		return err
	}
	buffer := make([]byte, mib)
	for end := offset + r.ContentLength; offset < end; offset += mib {
		piece := buffer[:min(mib, end-offset)]
		if _, err := io.ReadFull(r.Body, piece); err != nil {
			return plainText(http.StatusBadRequest, "The body is shorter than its Content-Length")
		}
		write := func(content *image) { content.write(offset, piece) }
		if err := e.withTicket(r, "upload", offset, int64(len(piece)), write); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) patchImage(r *http.Request) error {
	var patch struct {
		Op     string `json:"op"`
		Offset int64  `json:"offset"`
		Size   int64  `json:"size"`
	}
	err := json.NewDecoder(io.LimitReader(r.Body, maxBodyBytes)).Decode(&patch)
	if err != nil || (patch.Op != "zero" && patch.Op != "flush") {
		return plainText(http.StatusBadRequest, "Invalid request: op must be zero or flush")
	}
	return e.withTicket(r, "upload", patch.Offset, patch.Size, func(content *image) {
		content.zero(patch.Offset, patch.Size)
	})
}

// getImage sends the requested range. Without a range, it sends everything that was written.
func (e *engine) getImage(w http.ResponseWriter, r *http.Request) error {
	var start, last int64
	if r.Header.Get("Range") == "" {
		return e.withTicket(r, "download", 0, 0, func(content *image) {
			send(w, http.StatusOK, "application/octet-stream", content.read(0, min(content.size(), keptImageBytes)))
		})
	}
	_, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &start, &last)
	if err != nil || last-start >= keptImageBytes {
		return plainText(http.StatusBadRequest, "Invalid Range header")
	}
	return e.withTicket(r, "download", start, last-start+1, func(content *image) {
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/*", start, last))
		send(w, http.StatusPartialContent, "application/octet-stream", content.read(start, last-start+1))
	})
}

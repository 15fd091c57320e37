package disk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

var diskSlot = regexp.MustCompile(`^(ide|sata|scsi|virtio)\d+$`)

// attachment is a slot of a VM that holds the disk.
type attachment struct {
	vm   engine.Guest
	slot string
}

func (a attachment) at(suffix string) engine.Path {
	return engine.At("/nodes/{node}/qemu/{vmid}"+suffix, a.vm.Node, strconv.FormatInt(a.vm.ID, 10))
}

// attachments reads every VM that could have the disk, as nothing else records its use.
func (s store) attachments(ctx context.Context, values tfvalue.Object) ([]attachment, error) {
	storage, err := storageOf(ctx, s.client, values)
	if err != nil {
		return nil, err
	}
	guests, err := s.client.Guests(ctx)
	if err != nil {
		return nil, err
	}
	var found []attachment
	for _, guest := range guests {
		if guest.Kind != engine.QEMU || !storage.Shared && guest.Node != values.String("node_name") {
			continue
		}
		slots, err := slotsWith(ctx, s.client, guest, values.String("id"))
		if err != nil && !errors.Is(err, engine.ErrNotFound) {
			return nil, fmt.Errorf("looking for the disk on VM %d: %w", guest.ID, err)
		}
		for _, slot := range slots {
			found = append(found, attachment{guest, slot})
		}
	}
	return found, nil
}

// slotsWith gives the slots in which a VM has a volume now, or will at its next boot.
func slotsWith(ctx context.Context, c *engine.Client, vm engine.Guest, volume string) ([]string, error) {
	rows, err := c.List(ctx, attachment{vm: vm}.at("/pending"), nil)
	var slots []string
	for _, row := range rows {
		key := row.String("key")
		holds := func(member string) bool {
			format, _ := property.VM(key)
			drive, _ := format.Parse(row.String(member))
			return drive.String("file") == volume
		}
		if diskSlot.MatchString(key) && (holds("value") || holds("pending")) {
			slots = append(slots, key)
		}
	}
	return slots, err
}

// detach fails, and leaves the VM as it was, if the guest does not let go of the disk.
func (a attachment) detach(ctx context.Context, c *engine.Client) error {
	_, err := c.Write(ctx, http.MethodPut, a.at("/config"), wire.Object{"delete": a.slot})
	if err == nil {
		var running wire.Object
		if running, err = c.Get(ctx, a.at("/config"), wire.Object{"current": true}); err == nil && !running.Has(a.slot) {
			return nil
		}
	}
	_, revertErr := c.Write(ctx, http.MethodPut, a.at("/config"), wire.Object{"revert": a.slot})
	// Not wrapped: no failure here means that the disk is gone.
	return fmt.Errorf("VM %d still has the disk as %s; stop the VM, or remove the disk from it first (%v)", a.vm.ID, a.slot, errors.Join(err, revertErr)) //nolint:errorlint // see above
}

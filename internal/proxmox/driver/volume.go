package driver

import (
	"context"
	"fmt"
	"net/http"
	"regexp"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// Volume is one that the engine frees with its guest.
type Volume struct {
	Slot, ID string
	// Precious is whether it holds data that a replacement would not bring back.
	Precious bool
}

func (v Volume) String() string { return fmt.Sprintf("%s (%s)", v.Slot, v.ID) }

// ownerInName finds the guest's id in "vm-100-disk-0", and on file storage in
// "100/any.qcow2". A linked clone's name starts with that of its base.
var ownerInName = regexp.MustCompile(`^[^/:]+:(?:.*?/)??(?:(\d+)/[^/]+|(?:vm|base|subvol|basevol)-(\d+)-[^/]+)$`)

// Owns reports whether a volume is named with the guest's id.
func (g *Guest) Owns(volume string) bool {
	match := ownerInName.FindStringSubmatch(volume)
	return match != nil && (match[1] == formatID(g.ID) || match[2] == formatID(g.ID))
}

// Size gives the size in bytes of the volume in a slot.
func (g *Guest) Size(slot string) int64 {
	size, _ := property.ParseSize(g.Text(slot, "size")) // a volume without a size counts as empty
	return size
}

// ReadActualSize is the [Quirk.Read] of a volume's size in GiB.
func ReadActualSize(g *Guest, slot string, _ tftypes.Value) tftypes.Value {
	const gibibyte = 1 << 30
	return tfvalue.Float(float64(g.Size(slot)) / gibibyte)
}

// CheckShrink refuses an edit that lowers a volume's size below what it has. All sizes are bytes.
func (d *Draft) CheckShrink(label string, size, prior, actual int64) {
	if size >= prior || size >= actual {
		return
	}
	summary := fmt.Sprintf("%s cannot shrink %s", d.Name, label)
	detail := fmt.Sprintf("It has %s, and the configuration now asks for %s. Volumes cannot shrink: ", generic.FormatSize(actual), generic.FormatSize(size))
	if d.Record.Origin == Imported && !d.Record.Confirmed {
		d.Notice(summary, detail+"the size is taken as a minimum, and the volume stays as it is.")
	} else {
		d.Refuse(summary, detail+fmt.Sprintf("set size back to %s or more, or add a smaller volume and copy the data.", generic.FormatSize(prior)))
	}
}

// Grow makes the volume in a slot at least this many bytes large.
func (m *Machine) Grow(ctx context.Context, slot string, size int64) error {
	queued := false
	err := m.Ensure(ctx, m.Limits.Write, func(have *Guest) (*Request, error) {
		if _, queued = have.Pending[slot]; max(have.Size(slot), have.Live().Size(slot)) >= size {
			return nil, nil
		}
		params := wire.Object{"disk": slot, "size": property.PrintSize(size)}
		return &Request{Method: http.MethodPut, Path: m.At("/resize"), Params: have.Guarded(params)}, nil
	})
	if err != nil || !queued {
		return err
	}
	// A queued change of the slot would bring the old size back.
	return m.Write(ctx, &Edit{Key: slot, Set: Props{"size": property.PrintSize(size)}})
}

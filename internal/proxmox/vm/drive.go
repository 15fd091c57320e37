package vm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

const (
	efiSlot = "efidisk0"
	tpmSlot = "tpmstate0"
)

// buses are the families of slots for disks and CD drives.
var buses = []string{"ide", "sata", "scsi", "virtio"}

func isDriveSlot(key string) bool { return slices.Contains(buses, driver.Family(key)) }

// holdsVolume reports whether a key names a volume with data: attached or not,
// but no CD.
func holdsVolume(g *driver.Guest, key string) bool {
	return isDisk(g, key) || key == efiSlot || key == tpmSlot || driver.Family(key) == "unused"
}

// volume is a volume's id, or the path of a device that is passed through.
type volume string

func volumeIn(g *driver.Guest, slot string) volume { return volume(g.Text(slot, "file")) }

func volumeOn(storage, name string) volume {
	if storage == "" {
		return volume(name)
	}
	return volume(storage + ":" + name)
}

func (v volume) split() (storage, name string) {
	storage, name, found := strings.Cut(string(v), ":")
	if !found || strings.HasPrefix(storage, "/") {
		return "", string(v)
	}
	return storage, name
}

func (v volume) storage() string { storage, _ := v.split(); return storage }

func (v volume) name() string { _, name := v.split(); return name }

// slots lists the keys that name the volume.
func (v volume) slots(g *driver.Guest) []string {
	return g.Keys(func(g *driver.Guest, key string) bool { return holdsVolume(g, key) && volumeIn(g, key) == v })
}

// format is told by the name alone on file storage. Block storage holds raw volumes.
func (v volume) format() string {
	if extension := path.Ext(string(v)); extension == ".qcow2" || extension == ".vmdk" {
		return extension[1:]
	}
	return "raw"
}

func formatIn(g *driver.Guest, slot string) string {
	return cmp.Or(g.Text(slot, "format"), volumeIn(g, slot).format())
}

func readStorage(g *driver.Guest, slot string, _ tftypes.Value) tftypes.Value {
	return tfvalue.String(volumeIn(g, slot).storage())
}

func readFormat(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	return unlessBlank(prior, formatIn(g, slot))
}

// unlessBlank keeps a prior "", by which a configuration leaves the choice to the engine.
func unlessBlank(prior tftypes.Value, text string) tftypes.Value {
	if tfvalue.Known(prior) && tfvalue.Empty(prior) {
		return prior
	}
	return tfvalue.String(text)
}

func moveCost(slot string) guest.Cost {
	if slot == tpmSlot {
		return guest.Offline
	}
	return guest.Live
}

// move puts the volume in a slot on another storage, or in another format.
func move(ctx context.Context, m *driver.Machine, slot, storage, format string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	// A queued change names the old volume, so it is taken back and queued again.
	var queued driver.Props
	if running := have.Pending[slot]; running != "" {
		queued = maps.Clone(have.Props(slot))
		for _, member := range driver.Differences(have.Live().Props(slot), queued) {
			queued[member] = have.Text(slot, member)
		}
		maps.DeleteFunc(queued, func(member, _ string) bool { return slices.Contains(volumeMembers, member) })
		if err := m.Write(ctx, &driver.Edit{Key: slot, Set: driver.Props{driver.Whole: running}}); err != nil {
			return err
		}
	}
	err = m.Ensure(ctx, driver.Seconds(m.Values, "timeout_move_disk"), func(have *driver.Guest) (*driver.Request, error) {
		current := volumeIn(have, slot)
		if current.storage() == storage && (format == "" || format == formatIn(have, slot)) {
			return nil, nil
		}
		params := wire.Object{"disk": slot, "storage": storage, "delete": have.Owns(string(current))}
		if format != "" {
			params["format"] = format
		}
		return &driver.Request{Method: http.MethodPost, Path: m.At("/move_disk"), Params: have.Guarded(params)}, nil
	})
	if err != nil {
		return err
	}
	return m.Write(ctx, &driver.Edit{Key: slot, Set: queued})
}

// volumeMembers are the members of a drive that describe its volume, not its use.
var volumeMembers = []string{"file", "size", "format", "ms-cert"}

// refuseProtected fails a plan that removes a drive from a VM that stays protected.
func refuseProtected(d *driver.Draft) {
	if !d.Have.Is("protection") || !d.After().Is("protection") || d.Values.Unknown("protection") {
		return
	}
	for _, edit := range d.Edits() {
		if edit.Remove && d.Applied().Is("protection") && (isDriveSlot(edit.Key) || holdsVolume(d.Have, edit.Key)) {
			d.Refuse(fmt.Sprintf("%s is protected, so %s cannot be removed", d.Name, edit.Key),
				"Proxmox VE removes no drive while protection is on. Set protection = false for this apply.")
		}
	}
}

// Volumes implements [driver.Overlay].
func (overlay) Volumes(have *driver.Guest, state tfvalue.Object, record *driver.Record) []driver.Volume {
	var volumes []driver.Volume
	for _, slot := range have.Keys(holdsVolume) {
		if id := string(volumeIn(have, slot)); have.Owns(id) {
			volumes = append(volumes, driver.Volume{Slot: slot, ID: id, Precious: isData(have, slot, state, record)})
		}
	}
	return volumes
}

// isData reports whether a volume holds what another VM from the origin would lack.
func isData(have *driver.Guest, slot string, state tfvalue.Object, record *driver.Record) bool {
	block := diskAt(state, slot)
	switch {
	case slot == efiSlot, slot == tpmSlot, isBootDisk(have, slot):
		return false
	case record.Origin == driver.Cloned && slices.Contains(record.Inherited, slot):
		return false
	}
	return imageOf(block) == "" && !block.Bool("delete_on_remove")
}

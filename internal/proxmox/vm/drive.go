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

	"github.com/virtform/virtform/internal/proxmox/guest"
	"github.com/virtform/virtform/internal/reconcile"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

const (
	efiSlot = "efidisk0"
	tpmSlot = "tpmstate0"
)

// buses are the families of slots for disks and CD drives.
var buses = []string{"ide", "sata", "scsi", "virtio"}

func isDriveSlot(key string) bool { return slices.Contains(buses, guest.Family(key)) }

// holdsVolume reports whether a key names a volume with data: attached or not,
// but no CD.
func holdsVolume(g *guest.Guest, key string) bool {
	return isDisk(g, key) || key == efiSlot || key == tpmSlot || guest.Family(key) == "unused"
}

// volume is a volume's id, or the path of a device that is passed through.
type volume string

func volumeIn(g *guest.Guest, slot string) volume { return volume(g.Text(slot, "file")) }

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
func (v volume) slots(g *guest.Guest) []string {
	return g.Keys(func(g *guest.Guest, key string) bool { return holdsVolume(g, key) && volumeIn(g, key) == v })
}

// format is told by the name alone on file storage. Block storage holds raw volumes.
func (v volume) format() string {
	if extension := path.Ext(string(v)); extension == ".qcow2" || extension == ".vmdk" {
		return extension[1:]
	}
	return "raw"
}

func formatIn(g *guest.Guest, slot string) string {
	return cmp.Or(g.Text(slot, "format"), volumeIn(g, slot).format())
}

func readStorage(g *guest.Guest, slot string, _ tftypes.Value) tftypes.Value {
	return tfvalue.String(volumeIn(g, slot).storage())
}

func readFormat(g *guest.Guest, slot string, prior tftypes.Value) tftypes.Value {
	return unlessBlank(prior, formatIn(g, slot))
}

// unlessBlank keeps a prior "", by which a configuration leaves the choice to the engine.
func unlessBlank(prior tftypes.Value, text string) tftypes.Value {
	if tfvalue.Known(prior) && tfvalue.Empty(prior) {
		return prior
	}
	return tfvalue.String(text)
}

func moveCost(slot string) reconcile.Cost {
	if slot == tpmSlot {
		return reconcile.Offline
	}
	return reconcile.Live
}

// move puts the volume in a slot on another storage, or in another format.
func move(ctx context.Context, m *guest.Machine, slot, storage, format string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	// A queued change names the old volume, so it is taken back and queued again.
	var queued guest.Props
	if running := have.Pending[slot]; running != "" {
		queued = maps.Clone(have.Props(slot))
		for _, member := range guest.Differences(have.Live().Props(slot), queued) {
			queued[member] = have.Text(slot, member)
		}
		maps.DeleteFunc(queued, func(member, _ string) bool { return slices.Contains(volumeMembers, member) })
		if err := m.Write(ctx, &guest.Edit{Key: slot, Set: guest.Props{guest.Whole: running}}); err != nil {
			return err
		}
	}
	err = m.Ensure(ctx, guest.Seconds(m.Values, "timeout_move_disk"), func(have *guest.Guest) (*guest.Request, error) {
		current := volumeIn(have, slot)
		if current.storage() == storage && (format == "" || format == formatIn(have, slot)) {
			return nil, nil
		}
		params := wire.Object{"disk": slot, "storage": storage, "delete": have.Owns(string(current))}
		if format != "" {
			params["format"] = format
		}
		return &guest.Request{Method: http.MethodPost, Path: m.At("/move_disk"), Params: have.Guarded(params)}, nil
	})
	if err != nil {
		return err
	}
	return m.Write(ctx, &guest.Edit{Key: slot, Set: queued})
}

// volumeMembers are the members of a drive that describe its volume, not its use.
var volumeMembers = []string{"file", "size", "format", "ms-cert"}

// refuseProtected fails a plan that removes a drive from a VM that stays protected.
func refuseProtected(d *guest.Draft) {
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

// Volumes implements [guest.Overlay].
func (overlay) Volumes(have *guest.Guest, state tfvalue.Object, record *guest.Record) []guest.Volume {
	var volumes []guest.Volume
	for _, slot := range have.Keys(holdsVolume) {
		if id := string(volumeIn(have, slot)); have.Owns(id) {
			volumes = append(volumes, guest.Volume{Slot: slot, ID: id, Precious: isData(have, slot, state, record)})
		}
	}
	return volumes
}

// isData reports whether a volume holds what another VM from the origin would lack.
func isData(have *guest.Guest, slot string, state tfvalue.Object, record *guest.Record) bool {
	block := diskAt(state, slot)
	switch {
	case slot == efiSlot, slot == tpmSlot, isBootDisk(have, slot):
		return false
	case record.Origin == guest.Cloned && slices.Contains(record.Inherited, slot):
		return false
	}
	return imageOf(block) == "" && !block.Bool("delete_on_remove")
}

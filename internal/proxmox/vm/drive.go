package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

const (
	efiSlot = "efidisk0"
	tpmSlot = "tpmstate0"
)

// buses are the families of slots for disks and CD drives.
var buses = []string{"ide", "sata", "scsi", "virtio"}

func isDriveSlot(key string) bool { return slices.Contains(buses, driver.Family(key)) }

// holdsVolume reports whether a key refers to a data volume, attached or unused. A CD does not count.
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

func (v volume) storage() string {
	storage, _ := v.split()
	return storage
}

func (v volume) name() string {
	_, name := v.split()
	return name
}

func readStorage(g *driver.Guest, slot string, _ tftypes.Value) tftypes.Value {
	return tfvalue.String(volumeIn(g, slot).storage())
}

func readFormat(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	if tfvalue.Known(prior) && driver.IsBlockVolume(string(volumeIn(g, slot))) {
		// On block storage the engine silently uses raw, and no edit could change that.
		return prior
	}
	return unlessBlank(prior, g.Format(slot))
}

// unlessBlank returns text, unless the prior value is "". A configuration uses "" to let the engine choose.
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

var volumeRules = driver.VolumeRules{
	Block: "disk", Content: "images", Holds: holdsVolume,
	Field: "file", VolumeFields: []string{"file", "size", "format", "ms-cert"},
	VolumeOf:         func(block tfvalue.Object) string { return string(volumeOf(block)) },
	NeedsStopToLeave: needsStopToLeave,
	MoveCost:         moveCost,
	Move:             moveRequest,
}

func moveRequest(m *driver.Machine, move driver.VolumeMove) api.Call {
	params := api.PostNodeQemuMoveDiskParams{
		Disk:    new(move.Slot),
		Storage: new(move.Storage),
		Delete:  new(move.DeleteSource),
	}
	if move.Format != "" {
		params.Format = new(move.Format)
	}
	return api.PostNodeQemuMoveDisk(m.Node, m.ID, params).Call
}

// needsStopToLeave reports whether a disk cannot be unplugged from the running VM. The engine never unplugs a
// disk that the VM may boot from.
func needsStopToLeave(live *driver.Guest, slot string) bool {
	return !hotplugsDisk(live, slot) || slices.Contains(bootOrder(live), slot) || isBootDisk(live, slot)
}

// refuseProtected fails a plan that removes a drive from a VM that stays protected.
func refuseProtected(cs *driver.ChangeSet) {
	if !cs.Current.Is("protection") || !cs.After().Is("protection") || cs.Values.Unknown("protection") {
		return
	}
	for _, edit := range cs.Edits() {
		if edit.Remove && cs.Applied().Is("protection") && (isDriveSlot(edit.Key) || holdsVolume(cs.Current, edit.Key)) {
			cs.Refuse(fmt.Sprintf("%s is protected, so %s cannot be removed", cs.Name, edit.Key),
				"Proxmox VE removes no drive while protection is on. Set protection = false for this apply.")
		}
	}
}

// IsReplaceable implements [driver.GuestType].
func (vmType) IsReplaceable(
	current *driver.Guest, slot string, values tfvalue.Object, private *driver.PrivateState,
) bool {
	block := diskAt(values, slot)
	inherited := private.Origin == driver.Cloned && slices.Contains(private.Inherited, slot)
	fromOrigin := slot == efiSlot || slot == tpmSlot || isBootDisk(current, slot) || inherited || imageOf(block) != ""
	return fromOrigin || block.Bool("delete_on_remove")
}

// GeneratedDisks implements [driver.GuestType].
func (vmType) GeneratedDisks(current *driver.Guest, private *driver.PrivateState) []guest.Disk {
	disks := isoDisks(current, private)
	for _, slot := range current.Keys(isCloudInitDrive) {
		id := string(volumeIn(current, slot))
		disks = append(disks, guest.Disk{ID: id, Name: "its cloud-init drive (" + id + ")", OnDestroy: effect.Delete})
	}
	return disks
}

// announceDriveDeletion adds the effect of removing a cloud-init drive from its slot: the engine deletes its
// volume.
func announceDriveDeletion(cs *driver.ChangeSet) {
	cs.DisksChange = cs.DisksChange || !tfvalue.Equal(cs.Values["initialization"], cs.Prior["initialization"])
	for _, slot := range cs.Current.Keys(isCloudInitDrive) {
		id := string(volumeIn(cs.Current, slot))
		deletion := effect.Effect{Kind: effect.Delete, ID: id, Name: "its cloud-init drive (" + id + ")"}
		deciding := slices.Concat(dataAttributes, []string{"interface", "datastore_id", "file_format"})
		if slices.ContainsFunc(deciding, func(name string) bool { return cs.Config.Unknown("initialization." + name) }) {
			cs.MayCause(effect.Delete, "initialization")
		} else if cs.Changes(slot) || usesISO(cs.Values) {
			cs.Add(driver.Release, driver.Step{Effects: effect.List{deletion}})
		}
	}
}

// KeepOnDestroy implements [driver.GuestType]. The engine does not delete a volume that is in a CD drive.
func (vmType) KeepOnDestroy() func(context.Context, *driver.Machine, []string) error {
	return func(ctx context.Context, m *driver.Machine, volumes []string) error {
		for _, kept := range volumes {
			if err := putInCDDrive(ctx, m, kept); err != nil {
				return err
			}
		}
		return nil
	}
}

func putInCDDrive(ctx context.Context, m *driver.Machine, kept string) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	for _, slot := range current.SlotsOf(kept) {
		if driver.Family(slot) == "unused" {
			continue // The engine drops this key once the volume is in a drive again.
		}
		if err := m.Write(ctx, &driver.Edit{Key: slot, Remove: true}); err != nil {
			return err
		}
	}
	const scsiSlots = 31
	for index := range scsiSlots {
		if slot := driver.Indexed("scsi")(index); !current.Has(slot) {
			return m.Write(ctx, &driver.Edit{Key: slot, Set: driver.Props{driver.WholeValue: kept + ",media=cdrom"}})
		}
	}
	return errors.New("it has no free SCSI slot")
}

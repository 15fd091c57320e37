package container

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

const (
	rootSlot = "rootfs"
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// mountBlock leaves undeclared mount points alone on a protected container, since
// the engine would refuse to detach them.
var mountBlock = driver.Block{
	Slot: driver.Indexed("mp"), SlotAttribute: slotAttribute, EnabledAttribute: "active",
	Exclusive: true, IgnoreUndeclared: func(g *driver.Guest, _ string) bool { return g.Is("protection") },
}

func isMountPoint(key string) bool { return driver.Family(key) == "mp" }

func isUnused(key string) bool { return driver.Family(key) == "unused" }

func holdsVolume(_ *driver.Guest, key string) bool {
	return key == rootSlot || isMountPoint(key) || isUnused(key)
}

// volumeIn returns the id of the volume in a slot, or its path on the node.
func volumeIn(g *driver.Guest, slot string) string { return g.Text(slot, "volume") }

var volumeRules = driver.VolumeRules{
	Block: "mount_point", Content: "rootdir", Holds: holdsVolume,
	Field: "volume", VolumeFields: []string{"volume", "size"},
	VolumeOf:         func(block tfvalue.Object) string { return block.String("path_in_datastore") },
	NeedsStopToLeave: func(*driver.Guest, string) bool { return true },
	MoveCost:         func(string) guest.Cost { return guest.Offline },
	Move:             moveRequest,
}

func moveRequest(m *driver.Machine, move driver.VolumeMove) api.Call {
	return api.PostNodeLxcMoveVolume(m.Node, m.ID, api.PostNodeLxcMoveVolumeParams{
		Volume:  new(move.Slot),
		Storage: new(move.Storage),
		Delete:  new(move.DeleteSource),
	}).Call
}

func isPath(volume string) bool { return strings.HasPrefix(volume, "/") }

// absolute returns a mount point's path as the container sees it.
func absolute(text string) string { return path.Join("/", text) }

// source is the parsed value of mount_point.volume.
type source struct {
	// existing is a volume's id or a path. Without it, any volume on the storage is acceptable.
	existing, storage string
	// size is the size in bytes that the form "storage:GiB" asks for.
	size int64
}

var newVolume = regexp.MustCompile(`^[^/:]+(?::(\d+(?:\.\d+)?)?)?$`)

func parseSource(text string) source {
	parts := newVolume.FindStringSubmatch(text)
	if parts == nil {
		return source{existing: text, storage: driver.StorageOf(text)}
	}
	size, _ := parseSize(parts[1] + "G") // Without a number, the size is 0.
	storage, _, _ := strings.Cut(text, ":")
	return source{storage: storage, size: size}
}

// namesStorage reports whether mount_point.volume asks for any volume on a storage.
func namesStorage(text string) bool { return parseSource(text).existing == "" }

var decimalLooking = regexp.MustCompile(`(?i)([kmgt])b$`)

// parseSize parses a size. Like the bpg provider, it reads "GB" as a power of 1024.
func parseSize(text string) (int64, error) {
	return property.ParseSize(decimalLooking.ReplaceAllString(text, "$1"))
}

// readSource keeps the prior value if it names a storage and size that the volume in the slot satisfies.
func readSource(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	actual := volumeIn(g, slot)
	asked := parseSource(tfvalue.AsString(prior))
	sameStorage := asked.storage != "" && asked.storage == driver.StorageOf(actual)
	if asked.existing == "" && sameStorage && hasAtLeast(g, slot, asked.size) {
		return prior
	}
	return tfvalue.String(actual)
}

// hasAtLeast reports whether a volume has at least this size. It is always true for a volume that the
// container does not own, since the container cannot grow it.
func hasAtLeast(g *driver.Guest, slot string, size int64) bool {
	return size <= g.Size(slot) || !g.Owns(volumeIn(g, slot))
}

// readSize treats the prior size as a minimum, and keeps it if the volume is at least that large.
func readSize(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	if size, _ := parseSize(tfvalue.AsString(prior)); tfvalue.Known(prior) && hasAtLeast(g, slot, size) {
		return prior
	}
	return tfvalue.String(g.Text(slot, "size"))
}

func readRootSize(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	if tfvalue.Known(prior) && hasAtLeast(g, slot, tfvalue.AsInt(prior)*gibibyte) {
		return prior
	}
	return tfvalue.Int(g.Size(slot) / gibibyte)
}

func readStorage(g *driver.Guest, slot string, _ tftypes.Value) tftypes.Value {
	return tfvalue.String(driver.StorageOf(volumeIn(g, slot)))
}

func readVolumeID(g *driver.Guest, slot string, _ tftypes.Value) tftypes.Value {
	return tfvalue.String(volumeIn(g, slot))
}

// mountPointAt finds the block of a slot.
func mountPointAt(values tfvalue.Object, slot string) tfvalue.Object {
	for i, block := range values.Objects("mount_point") {
		if mountBlock.Key(i, block) == slot {
			return block
		}
	}
	return nil
}

// IsReplaceable implements [driver.GuestType]. A new container from the same origin would also have the root
// volume and any volumes inherited from a clone's source.
func (containerType) IsReplaceable(
	_ *driver.Guest, slot string, values tfvalue.Object, private *driver.PrivateState,
) bool {
	inherited := private.Origin == driver.Cloned && slices.Contains(private.Inherited, slot)
	return slot == rootSlot || inherited || mountPointAt(values, slot).Bool("delete_on_remove")
}

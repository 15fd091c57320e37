package vm

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

const (
	gibibyte = 1 << 30
	// defaultDiskSize is the size in GiB of a new disk that declares none.
	defaultDiskSize = 8
)

// diskBlocks are the blocks whose devices have their own volume.
var diskBlocks = map[string]driver.Block{
	"disk": {
		SlotAttribute: "interface", Holds: isDisk, Switch: "active", Lost: forgetDeleted,
		Exclusive: true, LeftAlone: isLeftAlone, Stays: isBootDisk,
	},
	"efi_disk":  {Slot: driver.Fixed(efiSlot)},
	"tpm_state": {Slot: driver.Fixed(tpmSlot)},
}

func describeDisks(l *driver.Layout) {
	for name, block := range diskBlocks {
		l.Blocks[name] = block
		l.Quirks[name+".datastore_id"] = driver.Quirk{Read: readStorage}
	}
	l.Quirks["disk.file_format"] = driver.Quirk{Read: readFormat}
	l.Quirks["efi_disk.file_format"] = driver.Quirk{Read: readFormat}
	l.Quirks["disk.path_in_datastore"] = driver.Quirk{Read: readPath}
	l.Quirks["disk.size"] = driver.Quirk{Read: readSize}
	l.Quirks["disk.actual_size"] = driver.Quirk{Read: driver.ReadActualSize}
	l.Quirks["disk.ssd"] = driver.Quirk{Applies: on("ide", "sata", "scsi")}
	l.Quirks["disk.iothread"] = driver.Quirk{Applies: on("scsi", "virtio")}
	l.Quirks["disk.queues"] = driver.Quirk{Applies: on("scsi")}
}

func on(buses ...string) func(string) bool {
	return func(slot string) bool { return slot == "" || slices.Contains(buses, driver.Family(slot)) }
}

func isDisk(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && g.Has(key) && !isOptical(g, key)
}

var kubernetesVolume = regexp.MustCompile(`pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// isLeftAlone reports whether an undeclared disk is exempt from drift repair. On a protected VM all disks are,
// since the engine would refuse to detach them.
func isLeftAlone(g *driver.Guest, slot string) bool {
	return isBootDisk(g, slot) || kubernetesVolume.MatchString(g.Text(slot, "file")) || g.Is("protection")
}

func readPath(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	return unlessBlank(prior, volumeIn(g, slot).name())
}

// readSize treats the prior size as a minimum, and keeps it if the disk is at least that large.
func readSize(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	actual := g.Size(slot) / gibibyte
	if !tfvalue.Known(prior) || tfvalue.AsInt(prior) > actual && volumeIn(g, slot).storage() != "" {
		return tfvalue.Int(actual)
	}
	return prior
}

func volumeOf(block tfvalue.Object) volume {
	if block.String("path_in_datastore") == "" {
		return ""
	}
	return volumeOn(block.String("datastore_id"), block.String("path_in_datastore"))
}

// forgetDeleted clears the volume's attributes if the disk was deleted. A disk that was only detached is still
// in the VM's settings as unused, unless another guest owns it.
func forgetDeleted(g *driver.Guest, block tfvalue.Object) {
	lost := string(volumeOf(block))
	if g.Owns(lost) && len(g.SlotsOf(lost)) == 0 && len(g.Live().SlotsOf(lost)) == 0 {
		block["path_in_datastore"] = tfvalue.NullOf(tftypes.String)
		block["actual_size"] = tfvalue.NullOf(tftypes.Number)
	}
}

func diskAt(values tfvalue.Object, slot string) tfvalue.Object {
	for _, block := range values.Objects("disk") {
		if block.String("interface") == slot {
			return block
		}
	}
	return nil
}

func imageOf(block tfvalue.Object) string {
	return cmp.Or(block.String("file_id"), block.String("import_from"))
}

// disk is one planned block of [diskBlocks], together with the VM's current volume in that slot.
type disk struct {
	kind, slot   string
	block, prior tfvalue.Object
	// current is the volume in the slot, and wanted the one that is to be there
	// before any move. Wanted is "" for one that must be created.
	current, wanted volume
	// storage and format are where the volume is to end up; format may be "".
	storage, format string
	moves, grows    bool
}

func (k disk) label() string {
	if k.kind == "disk" {
		return driver.Label(k.kind, k.slot)
	}
	return k.kind
}

func (k disk) attaches() bool { return k.wanted != "" && k.wanted != k.current }

// newDisk works out what must happen to one block's volume.
func newDisk(have *driver.Guest, want driver.Want, kind string, block tfvalue.Object) disk {
	k := disk{kind: kind, slot: diskBlocks[kind].Key(0, block), block: block}
	k.format = block.String("file_format")
	k.prior = want.Prior.Object(kind)
	if kind == "disk" {
		k.prior = diskAt(want.Prior, k.slot)
	}
	if !have.Has(k.slot) {
		have = have.Live() // Its removal may only be queued.
	}
	if holdsVolume(have, k.slot) {
		k.current = volumeIn(have, k.slot)
	}
	k.wanted = k.choose(have, want)
	switch {
	case block.Known("datastore_id"):
		k.storage = block.String("datastore_id")
	case k.wanted != "":
		k.storage = k.wanted.storage()
	default:
		k.storage = defaultStorage()
	}
	if k.wanted == "" || k.storage == "" {
		return k
	}
	// On an existing VM, a value is unknown only if the configuration's value is unknown.
	undecided := func(name string) bool { return want.Prior != nil && block.Unknown(name) }
	converts := k.format != "" && k.wanted == k.current && k.format != have.Format(k.slot) &&
		!driver.IsBlockVolume(string(k.current))
	k.moves = k.storage != k.wanted.storage() || undecided("datastore_id") || converts
	size := block.Int("size") * gibibyte
	k.grows = undecided("size") || size > 0 && (k.attaches() || size > have.Size(k.slot))
	return k
}

func defaultStorage() string {
	return defaultOf("disk.datastore_id")
}

// choose returns the volume that the block refers to, or "" if it must be created.
func (k disk) choose(have *driver.Guest, want driver.Want) volume {
	known := k.current
	switch {
	case k.kind != "disk" && known == "":
		// Reattach firmware state that someone detached instead of creating a blank volume.
		applied := volumeIn(layout().NewGuest(have.ID, want.Record.Applied), k.slot)
		if applied != "" && len(have.SlotsOf(string(applied))) > 0 {
			known = applied
		}
	case k.kind != "disk" && k.needsBlank(have):
		return ""
	case known == "" && k.prior.Known("active") && !k.prior.Bool("active"):
		known = volumeOf(k.prior)
	}
	name := k.block.String("path_in_datastore")
	if name == "" || name == known.name() && have.Owns(string(known)) {
		return known
	}
	if !k.block.Known("datastore_id") {
		return volumeOn(cmp.Or(known.storage(), defaultStorage()), name)
	}
	return volumeOf(k.block)
}

// needsBlank reports whether firmware state must be recreated, because a setting changed that applies only
// when its volume is created.
func (k disk) needsBlank(have *driver.Guest) bool {
	differs := func(name, actual string) bool { return k.block.Known(name) && k.block.String(name) != actual }
	if k.slot == tpmSlot {
		return differs("version", cmp.Or(have.Text(k.slot, "version"), "v1.2"))
	}
	hasKeys := driver.True(have.Text(k.slot, "pre-enrolled-keys"))
	keysDiffer := k.block.Known("pre_enrolled_keys") && k.block.Bool("pre_enrolled_keys") != hasKeys
	return keysDiffer || differs("type", cmp.Or(have.Text(k.slot, "efitype"), "2m"))
}

// isWanted reports whether a block asks for a volume in a known slot.
func isWanted(kind string, block tfvalue.Object) bool {
	return block != nil && (kind != "disk" || block.Known("interface") && block.Bool("active"))
}

// completeDisks marks as unknown what apply will change about each volume.
func completeDisks(p *driver.Plan) {
	d := &driver.Draft{Want: p.Want, Have: p.Have}
	renames := d.Migrates() || d.Converts()
	for kind := range diskBlocks {
		p.EditBlocks(kind, func(planned, config tfvalue.Object) {
			if isWanted(kind, planned) && (p.Prior != nil || !driver.IsClone(p.Values)) {
				completeDisk(p, kind, planned, config, renames)
			}
		})
	}
}

func completeDisk(p *driver.Plan, kind string, planned, config tfvalue.Object, renames bool) {
	path := planned["path_in_datastore"]
	// If the path is omitted, its prior value must not be mistaken for the user's choice.
	driver.Unsettle(planned, config, "path_in_datastore")
	k := newDisk(p.Have, p.Want, kind, planned)
	another := config.Unknown("path_in_datastore") || k.attaches() && k.wanted != volumeOf(k.prior)
	switch {
	case another:
		driver.Unsettle(planned, config, "size", "actual_size", "file_format")
	case k.wanted == "":
		driver.Unsettle(planned, config, "actual_size", "file_format")
		if planned.Unknown("size") && config.Null("size") {
			planned["size"] = tfvalue.Int(defaultDiskSize)
		}
	case k.moves || config.Unknown("file_format") || renames:
		driver.Unsettle(planned, config, "actual_size", "file_format")
	default:
		planned["path_in_datastore"] = path
		if k.grows || k.attaches() {
			driver.Unsettle(planned, config, "actual_size")
		}
	}
	if config.Unknown("type") || config.Unknown("pre_enrolled_keys") {
		driver.Unsettle(planned, config, "file_format")
	}
}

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
		SlotAttribute: "interface", Holds: isDisk, EnabledAttribute: "active", FixMissing: clearDeletedVolume,
		Exclusive: true, IgnoreUndeclared: ignoresUndeclared, Stays: isBootDisk,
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
	l.Quirks["disk.ssd"] = driver.Quirk{Applies: onlyOnBuses("ide", "sata", "scsi")}
	l.Quirks["disk.iothread"] = driver.Quirk{Applies: onlyOnBuses("scsi", "virtio")}
	l.Quirks["disk.queues"] = driver.Quirk{Applies: onlyOnBuses("scsi")}
}

func onlyOnBuses(buses ...string) func(string) bool {
	return func(slot string) bool { return slot == "" || slices.Contains(buses, driver.Family(slot)) }
}

func isDisk(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && g.Has(key) && !isOptical(g, key)
}

var kubernetesVolume = regexp.MustCompile(`pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// ignoresUndeclared reports whether an undeclared disk is exempt from drift repair. On a protected VM all disks are,
// since the engine would refuse to detach them.
func ignoresUndeclared(g *driver.Guest, slot string) bool {
	return isBootDisk(g, slot) || kubernetesVolume.MatchString(g.Text(slot, "file")) || g.Is("protection") ||
		g.IsBeingPrepared(slot)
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

// clearDeletedVolume clears the volume's attributes if the disk was deleted. A disk that was only detached is still
// in the VM's settings as unused, unless another guest owns it.
func clearDeletedVolume(g *driver.Guest, block tfvalue.Object) {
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

// plannedDisk is one planned block of [diskBlocks], together with the VM's current volume in that slot.
type plannedDisk struct {
	kind, slot   string
	block, prior tfvalue.Object
	// current is the volume in the slot, and desired is the one that should be there
	// before any move. desired is "" if the volume must be created.
	current, desired volume
	// storage and format are where the volume should end up. format may be "".
	storage, format string
	moves, grows    bool
	// isRebuilt is true for a boot disk that a rebuild will or may replace.
	isRebuilt bool
}

func (disk plannedDisk) label() string {
	if disk.kind == "disk" {
		return driver.Label(disk.kind, disk.slot)
	}
	return disk.kind
}

func (disk plannedDisk) attaches() bool { return disk.desired != "" && disk.desired != disk.current }

// newPlannedDisk works out what must happen to one block's volume.
func newPlannedDisk(current *driver.Guest, desired driver.Desired, kind string, block tfvalue.Object) plannedDisk {
	disk := plannedDisk{kind: kind, slot: diskBlocks[kind].Key(0, block), block: block}
	disk.format = block.String("file_format")
	disk.prior = desired.Prior.Object(kind)
	if kind == "disk" {
		disk.prior = diskAt(desired.Prior, disk.slot)
	}
	if !current.Has(disk.slot) {
		current = current.Live() // Its removal may only be queued.
	}
	if holdsVolume(current, disk.slot) {
		disk.current = volumeIn(current, disk.slot)
	}
	disk.desired = disk.choose(current, desired)
	switch {
	case block.Known("datastore_id"):
		disk.storage = block.String("datastore_id")
	case disk.desired != "":
		disk.storage = disk.desired.storage()
	default:
		disk.storage = defaultStorage()
	}
	if disk.desired == "" || disk.storage == "" {
		return disk
	}
	// On an existing VM, a value is unknown only if the configuration's value is unknown.
	undecided := func(name string) bool { return desired.Prior != nil && block.Unknown(name) }
	converts := disk.format != "" && disk.desired == disk.current && disk.format != current.Format(disk.slot) &&
		!driver.IsBlockVolume(string(disk.current))
	disk.moves = disk.storage != disk.desired.storage() || undecided("datastore_id") || converts
	size := block.Int("size") * gibibyte
	disk.grows = undecided("size") || size > 0 && (disk.attaches() || size > current.Size(disk.slot))
	return disk
}

func defaultStorage() string {
	return defaultOf("disk.datastore_id")
}

// choose returns the volume that the block refers to, or "" if it must be created.
func (disk plannedDisk) choose(current *driver.Guest, desired driver.Desired) volume {
	known := disk.current
	switch {
	case disk.kind != "disk" && known == "":
		// Reattach firmware state that someone detached instead of creating a blank volume.
		applied := volumeIn(layout().NewGuest(current.ID, desired.PrivateState.Applied), disk.slot)
		if applied != "" && len(current.SlotsOf(string(applied))) > 0 {
			known = applied
		}
	case disk.kind != "disk" && disk.needsBlank(current):
		return ""
	case known == "" && disk.prior.Known("active") && !disk.prior.Bool("active"):
		known = volumeOf(disk.prior)
	case known == "" && imageOf(disk.block) == "":
		known = volume(desired.PrivateState.SetAsideFrom(current, disk.slot))
	}
	name := disk.block.String("path_in_datastore")
	if name == "" || name == known.name() && current.Owns(string(known)) {
		return known
	}
	if !disk.block.Known("datastore_id") {
		return volumeOn(cmp.Or(known.storage(), defaultStorage()), name)
	}
	return volumeOf(disk.block)
}

// needsBlank reports whether firmware state must be recreated, because a setting changed that applies only
// when its volume is created.
func (disk plannedDisk) needsBlank(current *driver.Guest) bool {
	differs := func(name, actual string) bool { return disk.block.Known(name) && disk.block.String(name) != actual }
	if disk.slot == tpmSlot {
		return differs("version", cmp.Or(current.Text(disk.slot, "version"), "v1.2"))
	}
	hasKeys := driver.ParseBool(current.Text(disk.slot, "pre-enrolled-keys"))
	keysDiffer := disk.block.Known("pre_enrolled_keys") && disk.block.Bool("pre_enrolled_keys") != hasKeys
	return keysDiffer || differs("type", cmp.Or(current.Text(disk.slot, "efitype"), "2m"))
}

// needsVolume reports whether a block asks for a volume in a known slot.
func needsVolume(kind string, block tfvalue.Object) bool {
	return block != nil && (kind != "disk" || block.Known("interface") && block.Bool("active"))
}

// completeDisks marks as unknown what apply will change about each volume.
func completeDisks(p *driver.Plan) {
	cs := &driver.ChangeSet{Desired: p.Desired, Current: p.Current}
	renames := cs.Migrates() || cs.BecomesTemplate()
	for kind := range diskBlocks {
		p.EditBlocks(kind, func(planned, config tfvalue.Object) {
			if needsVolume(kind, planned) && (p.Prior != nil || !driver.IsCopy(p.Values)) {
				completeDisk(p, kind, planned, config, renames)
			}
		})
	}
}

func completeDisk(p *driver.Plan, kind string, planned, config tfvalue.Object, renames bool) {
	path := planned["path_in_datastore"]
	// If the path is omitted, its prior value must not be mistaken for the user's choice.
	driver.MarkUnknown(planned, config, "path_in_datastore")
	disk := newPlannedDisk(p.Current, p.Desired, kind, planned)
	another := config.Unknown("path_in_datastore") || disk.attaches() && disk.desired != volumeOf(disk.prior)
	switch {
	case another:
		driver.MarkUnknown(planned, config, "size", "actual_size", "file_format")
	case disk.desired == "":
		driver.MarkUnknown(planned, config, "actual_size", "file_format")
		if planned.Unknown("size") && config.Null("size") {
			planned["size"] = tfvalue.Int(defaultDiskSize)
		}
	case disk.moves || config.Unknown("file_format") || renames:
		driver.MarkUnknown(planned, config, "actual_size", "file_format")
	default:
		planned["path_in_datastore"] = path
		if disk.grows || disk.attaches() {
			driver.MarkUnknown(planned, config, "actual_size")
		}
	}
	if config.Unknown("type") || config.Unknown("pre_enrolled_keys") {
		driver.MarkUnknown(planned, config, "file_format")
	}
}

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
	// defaultDiskSize is that of a new disk without a size, in GiB.
	defaultDiskSize = 8
)

// diskBlocks are those whose devices have a volume of their own.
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
	l.Quirks["tpm_state.version"] = driver.Quirk{Absent: tfvalue.String("v1.2")}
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

// isLeftAlone reports whether an undeclared disk is no drift. On a protected VM
// none is, since the engine would refuse to detach it.
func isLeftAlone(g *driver.Guest, slot string) bool {
	return isBootDisk(g, slot) || kubernetesVolume.MatchString(g.Text(slot, "file")) || g.Is("protection")
}

func readPath(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	return unlessBlank(prior, volumeIn(g, slot).name())
}

// readSize keeps a size that the disk has at least.
func readSize(g *driver.Guest, slot string, prior tftypes.Value) tftypes.Value {
	if actual := g.Size(slot) / gibibyte; !tfvalue.Known(prior) || tfvalue.AsInt(prior) > actual && volumeIn(g, slot).storage() != "" {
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

// forgetDeleted tells a deleted disk from a detached one, which the VM still
// lists unless it is another guest's.
func forgetDeleted(g *driver.Guest, block tfvalue.Object) {
	if lost := string(volumeOf(block)); g.Owns(lost) && len(g.SlotsOf(lost)) == 0 && len(g.Live().SlotsOf(lost)) == 0 {
		block["path_in_datastore"], block["actual_size"] = tfvalue.NullOf(tftypes.String), tfvalue.NullOf(tftypes.Number)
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

// disk is one planned block of diskBlocks, beside what the VM has.
type disk struct {
	kind, slot   string
	block, prior tfvalue.Object
	// current is the volume in the slot, and wanted the one that is to be there
	// before any move. Wanted is "" for one that must be made.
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
	k := disk{kind: kind, slot: diskBlocks[kind].Key(0, block), block: block, format: block.String("file_format")}
	if k.prior = want.Prior.Object(kind); kind == "disk" {
		k.prior = diskAt(want.Prior, k.slot)
	}
	if !have.Has(k.slot) {
		have = have.Live() // its removal may only be queued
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
	// For a VM that exists, only what the configuration has not told yet is unknown.
	undecided := func(name string) bool { return want.Prior != nil && block.Unknown(name) }
	k.moves = k.storage != k.wanted.storage() || undecided("datastore_id") ||
		k.format != "" && k.wanted == k.current && k.format != formatIn(have, k.slot) &&
			!driver.IsBlockVolume(string(k.current))
	k.grows = undecided("size") || block.Int("size") > 0 && (k.attaches() || block.Int("size")*gibibyte > have.Size(k.slot))
	return k
}

func defaultStorage() string {
	return defaultOf("disk.datastore_id")
}

// choose gives the volume that the block stands for, or "" if there is none yet.
func (k disk) choose(have *driver.Guest, want driver.Want) volume {
	known := k.current
	switch {
	case k.kind != "disk" && known == "":
		// Firmware state that someone detached is worth more than a blank one.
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

// needsBlank reports whether firmware state must be made anew, for a setting
// that counts only when its volume is made.
func (k disk) needsBlank(have *driver.Guest) bool {
	differs := func(name, actual string) bool { return k.block.Known(name) && k.block.String(name) != actual }
	if k.slot == tpmSlot {
		return differs("version", cmp.Or(have.Text(k.slot, "version"), "v1.2"))
	}
	return differs("type", cmp.Or(have.Text(k.slot, "efitype"), "2m")) ||
		k.block.Known("pre_enrolled_keys") && k.block.Bool("pre_enrolled_keys") != driver.True(have.Text(k.slot, "pre-enrolled-keys"))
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
	driver.Unsettle(planned, config, "path_in_datastore") // an omitted one must not pass for a choice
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
		if planned["path_in_datastore"] = path; k.grows || k.attaches() {
			driver.Unsettle(planned, config, "actual_size")
		}
	}
	if config.Unknown("type") || config.Unknown("pre_enrolled_keys") {
		driver.Unsettle(planned, config, "file_format")
	}
}

package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
)

// Cloud-init settings reach a guest on one of two media. One is the cloud-init drive, which Proxmox VE fills
// from the keys below. The other is a cloud-init ISO, which the provider builds from the same keys.

// cloudInitKeys are the families of keys that feed cloud-init.
var cloudInitKeys = []string{
	"cicustom", "cipassword", "citype", "ciupgrade", "ciuser", "ipconfig", "nameserver", "searchdomain", "sshkeys",
}

// mediumSlots are tried in order when the medium has no declared slot.
var mediumSlots = []string{"ide2", "ide0", "ide1", "ide3", "sata5", "sata4", "sata3", "scsi30"}

var cloudInitVolume = regexp.MustCompile(`[:/](vm-\d+-)?cloudinit(\.\w+)?$`)

func isCloudInitDrive(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && cloudInitVolume.MatchString(g.Text(key, "file"))
}

func isMedium(g *driver.Guest, key string) bool {
	return isCloudInitDrive(g, key) || isCloudInitISO(g, key)
}

// mediumSlot returns the slot of the VM's cloud-init medium, or "".
func mediumSlot(g *driver.Guest) string { return cmp.Or(g.Keys(isMedium)...) }

func describeCloudInit(l *driver.Layout) {
	l.Blocks["initialization"] = driver.Block{
		Clears:       true,
		ShowOnImport: func(g *driver.Guest) bool { return mediumSlot(g) != "" },
	}
	l.Blocks["initialization.ip_config"] = driver.Block{Slot: driver.Indexed("ipconfig"), IsSetting: true}
	for _, name := range []string{
		"initialization.dns", "initialization.ip_config.ipv4", "initialization.ip_config.ipv6", "disk.speed",
	} {
		l.Blocks[name] = driver.Block{Clears: true}
	}
	// A single space stops the guest from inheriting the node's value, and reads back as unset.
	l.Quirks["initialization.dns.domain"] = driver.Quirk{Canonical: strings.TrimSpace}
	l.Quirks["initialization.dns.servers"] = driver.Quirk{Canonical: strings.TrimSpace}
	l.Quirks["initialization.interface"] = driver.Quirk{Read: readMediumSlot, IgnoreSpelling: true}
	l.Quirks["initialization.datastore_id"] = driver.Quirk{Read: readDriveStorage}
	l.Quirks["initialization.file_format"] = driver.Quirk{Read: readDriveFormat}
	describeAccount(l)
	describeISO(l)
}

// priorText returns the prior value, or null, for a string attribute that the engine does not report.
func priorText(prior tftypes.Value) tftypes.Value {
	if tfvalue.Known(prior) {
		return prior
	}
	return tfvalue.NullOf(tftypes.String)
}

func readMediumSlot(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	if slot := mediumSlot(g); slot != "" {
		return unlessBlank(prior, slot)
	}
	return priorText(prior)
}

// readDriveStorage returns the storage of the cloud-init drive. It returns "" for a VM without a medium, so
// that the plan shows the medium being recreated.
func readDriveStorage(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	switch slot := mediumSlot(g); {
	case slot == "":
		return tfvalue.String("")
	case isCloudInitISO(g, slot):
		return unlessBlank(prior, cmp.Or(tfvalue.AsString(prior), defaultStorage()))
	default:
		return unlessBlank(prior, volumeIn(g, slot).storage())
	}
}

func readDriveFormat(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	if slot := mediumSlot(g); isCloudInitDrive(g, slot) {
		return readFormat(g, slot, prior)
	}
	return priorText(prior)
}

// completeCloudInit plans the omitted attributes of a medium that is going to be created.
func completeCloudInit(p *driver.Plan) {
	p.EditBlocks("initialization", func(planned, config tfvalue.Object) {
		if config.Null("datastore_id") && planned.Known("datastore_id") && planned.String("datastore_id") == "" {
			planned["datastore_id"] = tfvalue.String(cmp.Or(lastDriveStorage(p), defaultStorage()))
		}
		slot := mediumSlot(p.Current)
		needsSlot := slot == "" && (planned.Null("interface") || isDisk(p.Current, planned.String("interface")))
		if needsSlot || slot != "" && isSlotDeclared(p.Values, slot) {
			driver.MarkUnknown(planned, config, "interface")
		}
		completeISO(p, planned, config)
		if mayNeedDrive(p, planned, config) {
			driver.MarkUnknown(planned, config, "file_format")
		}
	})
}

// isSlotDeclared reports whether a cdrom or disk block uses a slot.
func isSlotDeclared(values tfvalue.Object, slot string) bool {
	return cdromAt(values, slot) != nil || diskAt(values, slot) != nil
}

// mayNeedDrive reports whether any outcome of the unknown values requires a new cloud-init drive.
func mayNeedDrive(p *driver.Plan, planned, config tfvalue.Object) bool {
	isSet := func(name string) bool { return config.String(name) != "" || config.Known(name+"_wo_version") }
	if slices.ContainsFunc(dataAttributes, isSet) {
		return false
	}
	if keepsImportedISO(p.Desired, p.Current) {
		return false
	}
	return config.Unknown("datastore_id") || planned.Unknown("interface") || !hasDrive(p.Current, planned)
}

func lastDriveStorage(p *driver.Plan) string {
	applied := layout().NewGuest(p.Current.ID, p.PrivateState.Applied)
	return volumeIn(applied, cmp.Or(applied.Keys(isCloudInitDrive)...)).storage()
}

// hasDrive reports whether the VM has the cloud-init drive that a block describes.
func hasDrive(g *driver.Guest, block tfvalue.Object) bool {
	slot := mediumSlot(g)
	fits := func(name, actual string) bool { return block.String(name) == "" || block.String(name) == actual }
	return isCloudInitDrive(g, slot) && fits("interface", slot) &&
		fits("datastore_id", volumeIn(g, slot).storage()) &&
		fits("file_format", g.Format(slot))
}

func diffCloudInit(cs *driver.ChangeSet) {
	block := cs.Values.Object("initialization")
	slot := mediumSlot(cs.Current)
	if cs.Values.Unknown("initialization") {
		diffISOCleanup(cs, "")
		return
	}
	diffAccount(cs)
	diffClonedISO(cs)
	switch live := cs.Current.Live(); {
	case block == nil:
		diffNoCloudInit(cs, slot)
		return
	case cs.Config.Unknown("initialization.interface"):
		cs.MayRestart("initialization.interface")
		diffISOCleanup(cs, "")
	case usesISO(cs.Values):
		diffISO(cs, cmp.Or(slot, mediumSlot(live)))
		return
	case keepsImportedISO(cs.Desired, cs.Current):
		diffImportedISO(cs)
		return
	case slot == "" && hasDrive(live, block):
		// Its removal is only queued.
		cs.Edit(mediumSlot(live)).Put("initialization", driver.WholeValue, live.Settings[mediumSlot(live)])
	case !hasDrive(cs.Current, block) || isSlotDeclared(cs.Values, slot):
		diffDrive(cs, block, cmp.Or(slot, mediumSlot(live)))
	}
	diffRegeneration(cs)
}

// diffNoCloudInit handles a VM without an initialization block. Slot holds its medium, or is "".
func diffNoCloudInit(cs *driver.ChangeSet, slot string) {
	image := attachedISO(cs.Current)
	switch {
	case cs.Prior.Object("initialization") != nil && cs.PrivateState.Confirmed:
		if isCloudInitISO(cs.Current, slot) {
			eject(cs, slot)
		}
		if slot != "" {
			cs.Remove(slot, "initialization")
		}
	case image != "" && image != ownISO(cs.Current) && cs.Migrates():
		cs.Notice(
			fmt.Sprintf("%s loses its source's cloud-init image unless storage %q is shared", cs.Name, image.storage()),
			"An image on a node's own storage cannot migrate. "+
				"Give the VM an initialization block to get one of its own.")
		ejectBeforeMigration(cs)
		return
	case image == "" || !isSlotDeclared(cs.Values, slot):
		return
	}
	diffISOCleanup(cs, "")
}

// chooseMediumSlot returns the slot for the new medium. If the old medium is in another slot, it also removes that
// drive. The driver refuses a declared slot that holds a disk.
func chooseMediumSlot(cs *driver.ChangeSet, old string) string {
	slot := cmp.Or(cs.Values.String("initialization.interface"), old)
	if slot == "" || isSlotDeclared(cs.Values, slot) {
		after := cs.After()
		isFree := func(slot string) bool {
			return !after.Has(slot) && !isSlotDeclared(cs.Values, slot) && !isDisk(cs.Current.Live(), slot)
		}
		slot = mediumSlots[max(0, slices.IndexFunc(mediumSlots, isFree))]
	}
	if old != "" && old != slot && !isSlotDeclared(cs.Values, old) {
		cs.Remove(old, "initialization.interface")
	}
	return slot
}

// eject adds a step that empties a medium's drive, which frees the medium. If the medium were only swapped for
// another, a running VM would keep the old cloud-init volume.
func eject(cs *driver.ChangeSet, slot string) {
	cs.Add(driver.Release, driver.Step{
		Name: "eject its cloud-init medium",
		Run:  func(ctx context.Context, m *driver.Machine) error { return swapMedium(ctx, m, slot, emptyDrive) },
	})
}

func diffDrive(cs *driver.ChangeSet, block tfvalue.Object, old string) {
	storage := block.String("datastore_id")
	if isCloudInitDrive(cs.Current, old) {
		storage = cmp.Or(storage, volumeIn(cs.Current, old).storage())
	}
	slot := chooseMediumSlot(cs, old)
	if old != "" {
		eject(cs, old)
	}
	if cs.Migrates() {
		ejectBeforeMigration(cs)
	}
	diffISOCleanup(cs, "")
	edit := cs.Edit(slot).Put("initialization", "file", cmp.Or(storage, defaultStorage())+":cloudinit")
	edit.Set["media"] = "cdrom"
	edit.Set["format"] = block.String("file_format")
	edit.Remove = false
	edit.Exists = func(g *driver.Guest) bool { return isCloudInitDrive(g, slot) }
	if old == "" {
		reuseLostDrive(cs, edit)
	}
}

// reuseLostDrive makes the edit take the volume of the last apply's drive, if that still exists. The rollback of a
// snapshot drops a later drive without deleting its volume, and the engine would refuse another of the same name.
func reuseLostDrive(cs *driver.ChangeSet, edit *driver.Edit) {
	applied := cs.Applied()
	lost := volumeIn(applied, cmp.Or(applied.Keys(isCloudInitDrive)...))
	if lost.storage()+":cloudinit" != edit.Set["file"] {
		return
	}
	cs.Add(driver.Prepare, driver.Step{
		Name: "look for its cloud-init volume",
		Run: func(ctx context.Context, m *driver.Machine) error {
			// If the storage cannot be listed, the write reports what is wrong.
			if _, found, _ := m.Client.Volume(ctx, m.Node, string(lost)); found {
				edit.Set["file"], edit.Set["format"] = string(lost), ""
			}
			return nil
		},
	})
}

func editsCloudInitKeys(cs *driver.ChangeSet) bool {
	return slices.ContainsFunc(cs.Edits(), func(edit *driver.Edit) bool {
		return slices.Contains(cloudInitKeys, driver.Family(edit.Key))
	})
}

// diffRegeneration adds a step that regenerates the cloud-init drive of a running VM. The engine does that
// itself only when it starts the VM, and not when the guest reboots.
func diffRegeneration(cs *driver.ChangeSet) {
	if !editsCloudInitKeys(cs) || cs.Prior == nil || cs.Current.Power == driver.Stopped {
		return
	}
	cs.Notice(fmt.Sprintf("%s sees its new cloud-init settings at its next boot", cs.Name),
		"They do not stop it by themselves. At that boot it runs its first-boot set-up again.")
	cs.Add(driver.Finish, driver.Step{Name: "refill its cloud-init drive", Run: regenerateDrive})
}

func regenerateDrive(ctx context.Context, m *driver.Machine) error {
	if !m.Running() {
		return nil
	}
	defer m.Invalidate()
	err := m.Timeouts.Write.Run(transport.Repeatable(ctx), func(ctx context.Context) error {
		return m.Client.Run(ctx, api.PutNodeQemuCloudinit(m.Node, m.ID).Call)
	})
	if errors.Is(err, engine.ErrPermission) {
		return nil // Writing the keys needs fewer privileges than this, and the next start uses them.
	}
	return err
}

// dumpCloudInit returns one of the files that the engine would put on its own cloud-init drive.
func dumpCloudInit(ctx context.Context, m *driver.Machine, file string) (string, error) {
	params := api.GetNodeQemuCloudinitDumpParams{Type: new(file)}
	return engine.Do(ctx, m.Client, api.GetNodeQemuCloudinitDump(m.Node, m.ID, params))
}

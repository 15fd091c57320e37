package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// The cloud-init ISO is the image that the provider builds and uploads when the VM has user, vendor or network
// data. This file plans it.

// seedTexts are the attributes of initialization that require a cloud-init ISO.
var seedTexts = []string{"user_data", "vendor_data", "network_data"}

func isSeed(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && seedVolume.MatchString(g.Text(key, "file"))
}

// attachedSeed returns the cloud-init ISO in the VM's drive, or "". A clone starts with its source's.
func attachedSeed(g *driver.Guest) volume { return volumeIn(g, cmp.Or(g.Keys(isSeed)...)) }

// ownSeed returns the attached image if it was built for this VM, and otherwise "".
func ownSeed(g *driver.Guest) volume {
	if image := attachedSeed(g); parseSeedName(image).vmID == g.ID {
		return image
	}
	return ""
}

func usesSeed(values tfvalue.Object) bool {
	block := values.Object("initialization")
	return slices.ContainsFunc(seedTexts, func(name string) bool { return hasSecret(block, name) })
}

// keepsImportedSeed reports whether the VM was imported with a cloud-init ISO whose texts have never
// been declared. The image cannot be read or built again, so it stays as it is.
func keepsImportedSeed(want driver.Want, have *driver.Guest) bool {
	declaredWithoutTexts := func(values tfvalue.Object) bool {
		return values.Object("initialization") != nil && !usesSeed(values)
	}
	image := attachedSeed(have)
	return want.Record.Origin == driver.Imported && image != "" &&
		image == attachedSeed(layout().NewGuest(have.ID, want.Record.Applied)) &&
		!usesSeed(want.Prior) && declaredWithoutTexts(want.Values)
}

func describeSeed(l *driver.Layout) {
	l.Quirks["initialization.iso_file_id"] = driver.Quirk{Read: readSeedVolume}
	l.Quirks["initialization.iso_datastore_id"] = driver.Quirk{Read: readSeedStorage}
}

func readSeedVolume(g *driver.Guest, _ string, _ tftypes.Value) tftypes.Value {
	if image := string(ownSeed(g)); !slices.Contains(g.Missing, image) {
		return tfvalue.OptionalString(image)
	}
	return tfvalue.NullOf(tftypes.String)
}

func readSeedStorage(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	if image := ownSeed(g); image != "" {
		return unlessBlank(prior, image.storage())
	}
	return priorText(prior)
}

// anyUnknown reports whether any part of these root attributes is known only after apply.
func anyUnknown(config tfvalue.Object, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		value := config[name]
		return tfvalue.Unknown(value) || tfvalue.Known(value) && !value.IsFullyKnown()
	})
}

func seedInputsUnknown(d *driver.Draft) bool {
	return anyUnknown(d.Config, "initialization", "name", "network_device", "operating_system")
}

// unchangedSeed returns the image of the last apply if its inputs stay the same, and otherwise "".
// If that image must be built again, it keeps its name, so that the guest keeps its instance id.
func unchangedSeed(d *driver.Draft) volume {
	image := cmp.Or(ownSeed(d.Applied()), ownSeed(d.Have))
	if image == "" || d.Prior == nil || seedInputsUnknown(d) || !describesSeed(d, parseSeedName(image)) {
		return ""
	}
	return image
}

// completeSeed marks iso_file_id as unknown exactly when apply will put an ISO into the drive.
func completeSeed(p *driver.Plan, planned, config tfvalue.Object) {
	if !usesSeed(p.Config) {
		if keepsImportedSeed(p.Want, p.Have) {
			planned["iso_file_id"] = readSeedVolume(p.Have, "", tftypes.Value{})
		} else {
			planned["iso_file_id"] = tfvalue.NullOf(tftypes.String)
		}
		if planned.Unknown("iso_datastore_id") && config.Null("iso_datastore_id") {
			planned["iso_datastore_id"] = tfvalue.NullOf(tftypes.String)
		}
		return
	}
	if p.Prior == nil {
		return
	}
	image := volume(planned.String("iso_file_id"))
	d := p.Draft()
	if d.Migrates() || planned.Null("iso_datastore_id") {
		driver.Unsettle(planned, config, "iso_datastore_id")
	}
	differs := func(name, actual string) bool {
		return planned.Unknown(name) || cmp.Or(planned.String(name), actual) != actual
	}
	moves := d.Migrates() || differs("iso_datastore_id", image.storage()) || differs("interface", mediumSlot(p.Have))
	if image == "" || moves || parseSeedName(unchangedSeed(d)) != parseSeedName(image) {
		planned["iso_file_id"] = tfvalue.UnknownOf(tftypes.String)
	}
}

// draftSeed adds the steps that put a cloud-init ISO into the drive, if the plan calls for one.
// Old is the slot of the VM's present cloud-init medium, or "".
func draftSeed(d *driver.Draft, old string) {
	if !d.Values.Unknown("initialization.iso_file_id") {
		return
	}
	for _, name := range seedTexts {
		requireWriteOnly(d, "initialization."+name)
	}
	if d.Have.Has("cipassword") {
		requireWriteOnly(d, passwordPath)
	}
	unchanged := unchangedSeed(d)
	if unchanged == "" {
		checkSeedInputs(d)
	}
	if d.New() {
		return // The image names the VM's id and MAC addresses, so it follows the VM's creation.
	}
	slot := vacate(d, old)
	if old != "" && (old != slot || !isSeed(d.Have, old)) {
		eject(d, old)
	}
	if d.Migrates() {
		ejectBeforeMigration(d)
	}
	edit := d.Edit(slot)
	if d.Prior != nil && !isOptical(d.Have, slot) {
		edit.Put("initialization", driver.Whole, emptyDrive)
		edit.Made = func(g *driver.Guest) bool { return isOptical(g, slot) }
	}
	edit.Remove = false

	attached := attachedSeed(d.Have)
	replacesAttached := attached != "" && parseSeedName(attached) != parseSeedName(unchanged)
	if d.Prior != nil && (unchanged == "" || replacesAttached) {
		verb := "will"
		if seedInputsUnknown(d) {
			verb = "may"
		}
		d.Notice(fmt.Sprintf("%s %s run its first-boot set-up again at its next boot", d.Name, verb),
			"What its cloud-init image carries changes, so cloud-init takes it for a new instance, "+
				"which also makes new SSH host keys. That does not stop it by itself.")
	}
	cost := guest.Live
	if isDisk(d.Have.Live(), slot) {
		cost = guest.Offline // The slot becomes a CD drive only once the VM has stopped.
	}
	d.Add(driver.Finish, driver.Step{
		Name:       "give it its cloud-init image",
		Cost:       cost,
		Attributes: []string{"initialization"},
		Run: func(ctx context.Context, m *driver.Machine) error {
			return insertSeed(ctx, m, d.Want, slot, unchanged)
		},
	})
	staying := unchanged
	storage := d.Values.String("initialization.iso_datastore_id")
	if d.Migrates() || storage != "" && storage != staying.storage() {
		staying = ""
	}
	draftSeedCleanup(d, staying)
}

// checkSeedInputs warns of what the guest would ignore, and refuses an edit that cannot work.
func checkSeedInputs(d *driver.Draft) {
	settings := seedSettings(d.After(), d.Want)
	for _, warning := range settings.Warnings() {
		d.Notice(fmt.Sprintf("%s will ignore initialization.%s", d.Name, warning.Attribute), warning.Detail)
	}
	paths := []string{"initialization.type", "operating_system.type", account}
	if slices.ContainsFunc(paths, d.Config.Unknown) {
		return
	}
	for _, name := range seedTexts {
		paths = append(paths, "initialization."+name, "initialization."+name+"_wo_version")
	}
	// Refusing a VM whose configuration is as it was would also block its destroy.
	edited := func(path string) bool { return !tfvalue.Equal(d.Values.Get(path), d.Prior.Get(path)) }
	if err := settings.Check(); err != nil && (d.Prior == nil || slices.ContainsFunc(paths, edited)) {
		d.Refuse("Cannot build the cloud-init image of "+d.Name, err.Error()+".")
	}
}

// draftImportedSeed handles the edits of a VM for which [keepsImportedSeed] holds.
func draftImportedSeed(d *driver.Draft) {
	const advice = "Its user data cannot be read back from the engine. Declare initialization.user_data, " +
		"or apply once without the initialization block to remove the image."
	old := mediumSlot(d.Have)
	image := attachedSeed(d.Have)
	storage := d.Values.String("initialization.iso_datastore_id")
	if storage != "" && storage != image.storage() && storage != d.Prior.String("initialization.iso_datastore_id") {
		d.Refuse(fmt.Sprintf("%s cannot change initialization.iso_datastore_id of its imported image", d.Name), advice)
	}
	if d.Migrates() {
		d.Notice(fmt.Sprintf("%s can only migrate if storage %q is shared", d.Name, image.storage()),
			"That storage holds the cloud-init image that it was imported with. "+advice)
	}
	if editsCloudInitKeys(d) {
		d.Notice(d.Name+" keeps the cloud-init image that it was imported with",
			"The new settings are stored, but do not reach the guest. "+advice)
	}
	if slot := vacate(d, old); slot != old {
		edit := d.Edit(slot).Put("initialization.interface", driver.Whole, string(image)+",media=cdrom")
		edit.Made = func(g *driver.Guest) bool { return volumeIn(g, slot) == image }
	}
}

// draftClonedSeed adds the step for a clone that has just been made with its source's image.
func draftClonedSeed(d *driver.Draft) {
	if d.Prior != nil || attachedSeed(d.Have) == "" {
		return
	}
	d.Add(driver.Release, driver.Step{
		Name: "look at its source's cloud-init image",
		Run: func(ctx context.Context, _ *driver.Machine) error {
			recentSeedUses.Forget()
			if d.Values.Object("initialization") == nil {
				generic.Warn(ctx, d.Name+" has its source's cloud-init image",
					"It boots with the source's host name, and with any static address in that image. "+
						"Give the clone an initialization block of its own to change that.")
			}
			return nil
		},
	})
}

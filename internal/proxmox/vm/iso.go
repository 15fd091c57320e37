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

// dataAttributes are the attributes of initialization that require a cloud-init ISO.
var dataAttributes = []string{"user_data", "vendor_data", "network_data"}

func isCloudInitISO(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && isoVolumePattern.MatchString(g.Text(key, "file"))
}

// attachedISO returns the cloud-init ISO in the VM's drive, or "". A clone starts with its source's.
func attachedISO(g *driver.Guest) volume { return volumeIn(g, cmp.Or(g.Keys(isCloudInitISO)...)) }

// ownISO returns the attached image if it was built for this VM, and otherwise "".
func ownISO(g *driver.Guest) volume {
	if image := attachedISO(g); parseISOName(image).vmID == g.ID {
		return image
	}
	return ""
}

func usesISO(values tfvalue.Object) bool {
	block := values.Object("initialization")
	return slices.ContainsFunc(dataAttributes, func(name string) bool { return hasSecret(block, name) })
}

// keepsImportedISO reports whether the VM was imported with a cloud-init ISO whose texts have never
// been declared. The image cannot be read or built again, so it stays as it is.
func keepsImportedISO(desired driver.Desired, current *driver.Guest) bool {
	declaredWithoutTexts := func(values tfvalue.Object) bool {
		return values.Object("initialization") != nil && !usesISO(values)
	}
	image := attachedISO(current)
	return desired.PrivateState.Origin == driver.Imported && image != "" &&
		image == attachedISO(layout().NewGuest(current.ID, desired.PrivateState.Applied)) &&
		!usesISO(desired.Prior) && declaredWithoutTexts(desired.Values)
}

func describeISO(l *driver.Layout) {
	l.Quirks["initialization.iso_file_id"] = driver.Quirk{Read: readISOVolume}
	l.Quirks["initialization.iso_datastore_id"] = driver.Quirk{Read: readISOStorage}
}

func readISOVolume(g *driver.Guest, _ string, _ tftypes.Value) tftypes.Value {
	if image := string(ownISO(g)); !slices.Contains(g.Missing, image) {
		return tfvalue.OptionalString(image)
	}
	return tfvalue.NullOf(tftypes.String)
}

func readISOStorage(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	if image := ownISO(g); image != "" {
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

func isoInputsUnknown(cs *driver.ChangeSet) bool {
	return anyUnknown(cs.Config, "initialization", "name", "network_device", "operating_system")
}

// unchangedISO returns the image of the last apply if its inputs stay the same, and otherwise "".
// If that image must be built again, it keeps its name, so that the guest keeps its instance id.
func unchangedISO(cs *driver.ChangeSet) volume {
	image := cmp.Or(ownISO(cs.Applied()), ownISO(cs.Current))
	if image == "" || cs.Prior == nil || isoInputsUnknown(cs) || !isoMatchesPlan(cs, parseISOName(image)) {
		return ""
	}
	return image
}

// completeISO marks iso_file_id as unknown exactly when apply will put an ISO into the drive.
func completeISO(p *driver.Plan, planned, config tfvalue.Object) {
	if !usesISO(p.Config) {
		if keepsImportedISO(p.Desired, p.Current) {
			planned["iso_file_id"] = readISOVolume(p.Current, "", tftypes.Value{})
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
	cs := p.Diff()
	if cs.Migrates() || planned.Null("iso_datastore_id") {
		driver.MarkUnknown(planned, config, "iso_datastore_id")
	}
	differs := func(name, actual string) bool {
		return planned.Unknown(name) || cmp.Or(planned.String(name), actual) != actual
	}
	moves := cs.Migrates() || differs("iso_datastore_id", image.storage()) || differs("interface", mediumSlot(p.Current))
	if image == "" || moves || parseISOName(unchangedISO(cs)) != parseISOName(image) {
		planned["iso_file_id"] = tfvalue.UnknownOf(tftypes.String)
	}
}

// diffISO adds the steps that put a cloud-init ISO into the drive, if the plan calls for one.
// Old is the slot of the VM's present cloud-init medium, or "".
func diffISO(cs *driver.ChangeSet, old string) {
	if !cs.Values.Unknown("initialization.iso_file_id") {
		return
	}
	for _, name := range dataAttributes {
		requireWriteOnly(cs, "initialization."+name)
	}
	if cs.Current.Has("cipassword") {
		requireWriteOnly(cs, passwordPath)
	}
	unchanged := unchangedISO(cs)
	if unchanged == "" {
		checkISOInputs(cs)
	}
	if cs.IsNew() {
		return // The image names the VM's id and MAC addresses, so it follows the VM's creation.
	}
	slot := chooseMediumSlot(cs, old)
	if old != "" && (old != slot || !isCloudInitISO(cs.Current, old)) {
		eject(cs, old)
	}
	if cs.Migrates() {
		ejectBeforeMigration(cs)
	}
	edit := cs.Edit(slot)
	if cs.Prior != nil && !isOptical(cs.Current, slot) {
		edit.Put("initialization", driver.WholeValue, emptyDrive)
		edit.Exists = func(g *driver.Guest) bool { return isOptical(g, slot) }
	}
	edit.Remove = false

	attached := attachedISO(cs.Current)
	replacesAttached := attached != "" && parseISOName(attached) != parseISOName(unchanged)
	if cs.Prior != nil && (unchanged == "" || replacesAttached) {
		verb := "will"
		if isoInputsUnknown(cs) {
			verb = "may"
		}
		cs.Notice(fmt.Sprintf("%s %s run its first-boot set-up again at its next boot", cs.Name, verb),
			"What its cloud-init image carries changes, so cloud-init takes it for a new instance, "+
				"which also makes new SSH host keys. That does not stop it by itself.")
	}
	cost, attributes := guest.Live, []string{"initialization"}
	if cs.MigrationStepCost().NeedsRestart() {
		cost, attributes = guest.Offline, nil // It is uploaded on the new node, but is no cause of the restart.
	}
	if isDisk(cs.Current.Live(), slot) {
		cost = guest.Offline // The slot becomes a CD drive only once the VM has stopped.
	}
	cs.Add(driver.Finish, driver.Step{
		Name:       "give it its cloud-init image",
		Cost:       cost,
		Attributes: attributes,
		Run: func(ctx context.Context, m *driver.Machine) error {
			return insertISO(ctx, m, cs.Desired, slot, unchanged)
		},
	})
	staying := unchanged
	storage := cs.Values.String("initialization.iso_datastore_id")
	if cs.Migrates() || storage != "" && storage != staying.storage() {
		staying = ""
	}
	diffISOCleanup(cs, staying)
}

// checkISOInputs warns of what the guest would ignore, and refuses an edit that cannot work.
func checkISOInputs(cs *driver.ChangeSet) {
	settings := isoSettings(cs.After(), cs.Desired)
	for _, warning := range settings.Warnings() {
		cs.Notice(fmt.Sprintf("%s will ignore initialization.%s", cs.Name, warning.Attribute), warning.Detail)
	}
	paths := []string{"initialization.type", "operating_system.type", account}
	if slices.ContainsFunc(paths, cs.Config.Unknown) {
		return
	}
	for _, name := range dataAttributes {
		paths = append(paths, "initialization."+name, "initialization."+name+"_wo_version")
	}
	// Refusing a VM whose configuration is as it was would also block its destroy.
	edited := func(path string) bool { return !tfvalue.Equal(cs.Values.Get(path), cs.Prior.Get(path)) }
	if err := settings.Check(); err != nil && (cs.Prior == nil || slices.ContainsFunc(paths, edited)) {
		cs.Refuse("Cannot build the cloud-init image of "+cs.Name, err.Error()+".")
	}
}

// diffImportedISO handles the edits of a VM for which [keepsImportedISO] holds.
func diffImportedISO(cs *driver.ChangeSet) {
	const advice = "Its user data cannot be read back from the engine. Declare initialization.user_data, " +
		"or apply once without the initialization block to remove the image."
	old := mediumSlot(cs.Current)
	image := attachedISO(cs.Current)
	storage := cs.Values.String("initialization.iso_datastore_id")
	if storage != "" && storage != image.storage() && storage != cs.Prior.String("initialization.iso_datastore_id") {
		cs.Refuse(fmt.Sprintf("%s cannot change initialization.iso_datastore_id of its imported image", cs.Name), advice)
	}
	if cs.Migrates() {
		cs.Notice(fmt.Sprintf("%s can only migrate if storage %q is shared", cs.Name, image.storage()),
			"That storage holds the cloud-init image that it was imported with. "+advice)
	}
	if editsCloudInitKeys(cs) {
		cs.Notice(cs.Name+" keeps the cloud-init image that it was imported with",
			"The new settings are stored, but do not reach the guest. "+advice)
	}
	if slot := chooseMediumSlot(cs, old); slot != old {
		edit := cs.Edit(slot).Put("initialization.interface", driver.WholeValue, string(image)+",media=cdrom")
		edit.Exists = func(g *driver.Guest) bool { return volumeIn(g, slot) == image }
	}
}

// diffClonedISO adds the step for a clone that has just been made with its source's image.
func diffClonedISO(cs *driver.ChangeSet) {
	if cs.Prior != nil || attachedISO(cs.Current) == "" {
		return
	}
	cs.Add(driver.Release, driver.Step{
		Name: "look at its source's cloud-init image",
		Run: func(ctx context.Context, _ *driver.Machine) error {
			recentISOUses.Forget()
			if cs.Values.Object("initialization") == nil {
				generic.Warn(ctx, cs.Name+" has its source's cloud-init image",
					"It boots with the source's host name, and with any static address in that image. "+
						"Give the clone an initialization block of its own to change that.")
			}
			return nil
		},
	})
}

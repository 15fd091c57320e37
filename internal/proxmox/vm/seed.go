package vm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/tfvalue"
)

// seedTexts are the attributes of initialization that call for a seed image.
var seedTexts = []string{"user_data", "vendor_data", "network_data"}

// seedVolume matches a seed image. Its name holds the VM's id and a fingerprint
// of what state can tell about it, then one of its secrets; see [seed.instanceID].
var seedVolume = regexp.MustCompile(`:iso/vm-(\d+)-cidata-([0-9a-f]+)-[0-9a-f]+\.iso$`)

func isSeed(g *driver.Guest, key string) bool {
	return isDriveSlot(key) && seedVolume.MatchString(g.Text(key, "file"))
}

// ownSeed gives the VM's seed image, or "". A clone's drive holds its source's.
func ownSeed(g *driver.Guest) (image volume, fingerprint string) {
	image = volumeIn(g, cmp.Or(g.Keys(isSeed)...))
	if match := seedVolume.FindStringSubmatch(string(image)); match != nil && match[1] == strconv.FormatInt(g.ID, 10) {
		return image, match[2]
	}
	return "", ""
}

func usesSeed(values tfvalue.Object) bool {
	block := values.Object("initialization")
	return slices.ContainsFunc(seedTexts, func(name string) bool { return hasSecret(block, name) })
}

func describeSeed(l *driver.Layout) {
	l.Quirks["initialization.iso_file_id"] = driver.Quirk{Read: func(g *driver.Guest, _ string, _ tftypes.Value) tftypes.Value {
		if image, _ := ownSeed(g); !slices.Contains(g.Missing, string(image)) {
			return tfvalue.OptionalString(string(image))
		}
		return tfvalue.NullOf(tftypes.String)
	}}
	l.Quirks["initialization.iso_datastore_id"] = driver.Quirk{Read: func(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
		if image, _ := ownSeed(g); image != "" {
			return unlessBlank(prior, image.storage())
		}
		return priorText(prior)
	}}
}

// discardEjected deletes an image that someone took out of the drive, once the
// medium is made again.
func discardEjected(d *driver.Draft) {
	image, _ := ownSeed(d.Applied())
	if image != "" && mediumSlot(d.Have) == "" && mediumSlot(d.Have.Live()) == "" {
		d.Add(driver.Release, driver.Step{Name: "delete its former cloud-init image", Run: func(ctx context.Context, m *driver.Machine) error {
			return m.Client.DeleteVolume(ctx, m.Node, string(image))
		}})
	}
}

// seedChanges reports whether the image's contents change, or may.
func seedChanges(d *driver.Draft) bool {
	_, fingerprint := ownSeed(d.Have)
	if fingerprint == "" {
		_, fingerprint = ownSeed(d.Applied())
	}
	for _, name := range []string{"initialization", "name", "network_device"} {
		if v := d.Config[name]; tfvalue.Unknown(v) || tfvalue.Known(v) && !v.IsFullyKnown() {
			return true
		}
	}
	changed := func(name string) bool {
		path := "initialization." + name
		return (d.Values.Known(path+"_wo_version") || d.Prior.Known(path+"_wo_version") || name == "user_account.password") && secretChanged(d.Want, path)
	}
	return (seed{d.After(), d.Want}).fingerprint() != fingerprint || slices.ContainsFunc(seedTexts, changed) || changed("user_account.password")
}

// completeSeed leaves iso_file_id unknown if, and only if, the image is to be built.
func completeSeed(p *driver.Plan, planned, config tfvalue.Object) {
	if !usesSeed(p.Config) {
		if planned["iso_file_id"] = tfvalue.NullOf(tftypes.String); planned.Unknown("iso_datastore_id") && config.Null("iso_datastore_id") {
			planned["iso_datastore_id"] = tfvalue.NullOf(tftypes.String)
		}
		return
	}
	if p.Prior == nil {
		return
	}
	image, d := volume(planned.String("iso_file_id")), p.Draft()
	if d.Migrates() || planned.Null("iso_datastore_id") {
		driver.Unsettle(planned, config, "iso_datastore_id")
	}
	elsewhere := func(name, actual string) bool {
		return planned.Unknown(name) || cmp.Or(planned.String(name), actual) != actual
	}
	if image == "" || d.Migrates() || elsewhere("iso_datastore_id", image.storage()) || elsewhere("interface", mediumSlot(p.Have)) || seedChanges(d) {
		planned["iso_file_id"] = tfvalue.UnknownOf(tftypes.String)
	}
}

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
	if d.New() {
		return // the image names the VM's id and MAC addresses, so it cannot come with the shell
	}
	slot := vacate(d, old)
	switch {
	case old != "" && (old != slot || !isSeed(d.Have, old)):
		eject(d, old)
	case old != "" && d.Migrates():
		d.Add(driver.Release, driver.Step{Name: "eject its cloud-init image", Run: func(ctx context.Context, m *driver.Machine) error {
			// An image on the node's own storage would hold the VM there.
			if shared, err := isShared(ctx, m, volumeIn(d.Have, old).storage()); err != nil || shared {
				return err
			}
			return swapMedium(ctx, m, old, emptyDrive)
		}})
	}
	if edit := d.Edit(slot); d.Prior != nil && !isOptical(d.Have, slot) {
		edit.Put("initialization", driver.Whole, emptyDrive).Made = func(g *driver.Guest) bool { return isOptical(g, slot) }
	}
	d.Edit(slot).Remove = false
	if d.Prior != nil && seedChanges(d) {
		d.Notice(fmt.Sprintf("%s will run its first-boot set-up again at its next boot", d.Name),
			"What its cloud-init image carries changes, so cloud-init takes it for a new instance, which also makes new SSH host keys. "+
				"That does not stop it by itself.")
	}
	d.Add(driver.Finish, driver.Step{
		Name: "give it its cloud-init image", Attributes: []string{"initialization"},
		Run: func(ctx context.Context, m *driver.Machine) error { return insertSeed(ctx, m, d.Want, slot) },
	})
}

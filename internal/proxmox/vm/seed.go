package vm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/guest"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// seedTexts are the attributes of initialization that call for a seed image.
var seedTexts = []string{"user_data", "vendor_data", "network_data"}

// seedVolume matches a seed image. Its name holds the VM's id and a fingerprint
// of what state can tell about it, then one of its secrets; see [seed.instanceID].
var seedVolume = regexp.MustCompile(`:iso/vm-(\d+)-cidata-([0-9a-f]+)-[0-9a-f]+\.iso$`)

func isSeed(g *guest.Guest, key string) bool {
	return isDriveSlot(key) && seedVolume.MatchString(g.Text(key, "file"))
}

// ownSeed gives the VM's seed image, or "". A clone's drive holds its source's.
func ownSeed(g *guest.Guest) (image volume, fingerprint string) {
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

func describeSeed(l *guest.Layout) {
	l.Quirks["initialization.iso_file_id"] = guest.Quirk{Read: func(g *guest.Guest, _ string, _ tftypes.Value) tftypes.Value {
		if image, _ := ownSeed(g); !slices.Contains(g.Missing, string(image)) {
			return tfvalue.OptionalString(string(image))
		}
		return tfvalue.NullOf(tftypes.String)
	}}
	l.Quirks["initialization.iso_datastore_id"] = guest.Quirk{Read: func(g *guest.Guest, _ string, prior tftypes.Value) tftypes.Value {
		if image, _ := ownSeed(g); image != "" {
			return unlessBlank(prior, image.storage())
		}
		return priorText(prior)
	}}
}

// Inspect implements [guest.Overlay]. The engine lets an image in use be deleted.
func (overlay) Inspect(ctx context.Context, m *guest.Machine, have *guest.Guest) error {
	image, _ := ownSeed(have)
	if image == "" {
		return nil
	}
	_, found, err := m.Client.Volume(ctx, m.Node, string(image))
	if err == nil && !found {
		have.Missing = []string{string(image)}
	}
	warnLocalUnderHA(ctx, m, image)
	return err
}

// warnLocalUnderHA is silent where the login may not see enough to tell.
func warnLocalUnderHA(ctx context.Context, m *guest.Machine, image volume) {
	managed, _ := m.Client.SharedList(ctx, engine.At("/cluster/ha/resources"), nil)
	if !slices.ContainsFunc(managed, func(o wire.Object) bool { return o.String("sid") == fmt.Sprintf("vm:%d", m.ID) }) {
		return
	}
	if shared, err := isShared(ctx, m, image.storage()); err == nil && !shared {
		engine.Warn(ctx, fmt.Sprintf("%s is managed by HA, but its cloud-init image is on local storage %q", m.Name, image.storage()),
			"HA can neither move it nor start it on another node. Set initialization.iso_datastore_id to a shared storage.")
	}
}

func isShared(ctx context.Context, m *guest.Machine, storage string) (bool, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	return slices.ContainsFunc(storages, func(s engine.Storage) bool { return s.ID == storage && s.Shared }), err
}

// Destroyed implements [guest.Overlay]. The engine leaves ISO images behind.
func (overlay) Destroyed(ctx context.Context, m *guest.Machine, have *guest.Guest) error {
	image := volume(m.Values.String("initialization.iso_file_id"))
	if have != nil {
		attached, _ := ownSeed(have)
		image = cmp.Or(attached, image)
	}
	if image == "" {
		return nil
	}
	return m.Client.DeleteVolume(ctx, m.Node, string(image))
}

// seedChanges reports whether the image's contents change, or may.
func seedChanges(d *guest.Draft) bool {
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
func completeSeed(p *guest.Plan, planned, config tfvalue.Object) {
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
		guest.Unsettle(planned, config, "iso_datastore_id")
	}
	elsewhere := func(name, actual string) bool {
		return planned.Unknown(name) || cmp.Or(planned.String(name), actual) != actual
	}
	if image == "" || d.Migrates() || elsewhere("iso_datastore_id", image.storage()) || elsewhere("interface", mediumSlot(p.Have)) || seedChanges(d) {
		planned["iso_file_id"] = tfvalue.UnknownOf(tftypes.String)
	}
}

func draftSeed(d *guest.Draft, old string) {
	// The image names the VM's id and MAC addresses, so it cannot come with the shell.
	if d.New() || !d.Values.Unknown("initialization.iso_file_id") {
		return
	}
	slot := vacate(d, old)
	switch {
	case old != "" && (old != slot || !isSeed(d.Have, old)):
		eject(d, old)
	case old != "" && d.Migrates():
		d.Add(guest.Release, guest.Step{Name: "eject its cloud-init image", Run: func(ctx context.Context, m *guest.Machine) error {
			// An image on the node's own storage would hold the VM there.
			if shared, err := isShared(ctx, m, volumeIn(d.Have, old).storage()); err != nil || shared {
				return err
			}
			return swapMedium(ctx, m, old, emptyDrive)
		}})
	}
	if edit := d.Edit(slot); d.Prior != nil && !isOptical(d.Have, slot) {
		edit.Put("initialization", guest.Whole, emptyDrive).Made = func(g *guest.Guest) bool { return isOptical(g, slot) }
	}
	d.Edit(slot).Remove = false
	if d.Prior != nil && seedChanges(d) {
		d.Notice(fmt.Sprintf("%s will run its first-boot set-up again at its next boot", d.Name),
			"What its cloud-init image carries changes, so cloud-init takes it for a new instance, which also makes new SSH host keys. "+
				"It keeps running as it is until then. A change of restart_triggers boots it now.")
	}
	d.Add(guest.Finish, guest.Step{
		Name: "give it its cloud-init image", Attributes: []string{"initialization"},
		Run: func(ctx context.Context, m *guest.Machine) error { return insertSeed(ctx, m, d.Want, slot) },
	})
}

// seedStorage gives the storage for the VM's image on its node.
func seedStorage(ctx context.Context, m *guest.Machine) (string, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	if err != nil {
		return "", err
	}
	chosen := m.Values.String("initialization.iso_datastore_id")
	storages = slices.DeleteFunc(storages, func(s engine.Storage) bool { return !s.Active || !s.Takes("iso") || chosen != "" && s.ID != chosen })
	switch {
	case len(storages) > 0:
		return storages[max(0, slices.IndexFunc(storages, func(s engine.Storage) bool { return s.Shared }))].ID, nil
	case chosen != "":
		return "", fmt.Errorf("initialization.iso_datastore_id is %q, and this login sees no such storage for ISO images on node %q", chosen, m.Node)
	}
	return "", fmt.Errorf("the cloud-init image needs a storage for ISO images, and this login sees none on node %q. "+
		"It needs Datastore.Audit, Datastore.AllocateTemplate and Datastore.Allocate on one", m.Node)
}

func insertSeed(ctx context.Context, m *guest.Machine, want guest.Want, slot string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	storage, err := seedStorage(ctx, m)
	if err != nil {
		return err
	}
	contents := seed{have, want}
	data, err := contents.image()
	if err != nil {
		return err
	}
	var image string
	err = m.Limits.Write.Bound(ctx, func(ctx context.Context) (err error) {
		image, err = m.Client.Upload(ctx, engine.Upload{
			Node: m.Node, Storage: storage, Content: "iso", Name: contents.instanceID() + ".iso", Size: int64(len(data)), Body: bytes.NewReader(data),
		})
		return err
	})
	if err != nil {
		return err
	}
	if err = swapMedium(ctx, m, slot, image+",media=cdrom"); err != nil {
		discardUnattached(ctx, m, volume(image))
	}
	return err
}

// discardUnattached deletes an image that did not reach its drive, since nothing
// would remember it. The failure that led here matters more than one of its own.
func discardUnattached(ctx context.Context, m *guest.Machine, image volume) {
	ctx, cancel := guest.Afterwards(ctx)
	defer cancel()
	if have, err := m.Have(ctx); err == nil {
		if attached, _ := ownSeed(have); attached != image {
			_ = m.Client.DeleteVolume(ctx, m.Node, string(image))
		}
	}
}

// swapMedium puts another medium into a drive, and deletes the seed image that it held.
func swapMedium(ctx context.Context, m *guest.Machine, slot, drive string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	old, _ := ownSeed(have)
	if err := m.Write(ctx, &guest.Edit{Key: slot, Set: guest.Props{guest.Whole: drive}}); err != nil {
		return err
	}
	if old == "" || volumeIn(have, slot) != old || drive == string(old)+",media=cdrom" {
		return nil
	}
	return m.Client.DeleteVolume(ctx, m.Node, string(old))
}

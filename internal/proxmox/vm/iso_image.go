package vm

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/cloudinit"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// inspectISO checks that the VM's ISO still exists, since the engine allows deleting one that is in use. It
// also looks for ISOs that have left the drive. If the storage cannot be listed, the ISO is assumed to exist.
func inspectISO(ctx context.Context, m *driver.Machine, current *driver.Guest) error {
	if image := ownISO(current); image != "" {
		switch _, found, err := m.Client.Volume(ctx, m.Node, string(image)); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			generic.Warn(ctx, "Cannot look for the cloud-init image of "+m.Name,
				fmt.Sprintf("%s is taken to be still there. %v", image, err))
			return nil
		case !found:
			current.Missing = append(current.Missing, string(image))
		}
		warnLocalUnderHA(ctx, m, image)
	}
	findUnattachedISOs(ctx, m, current)
	return nil
}

// warnLocalUnderHA warns if an HA guest's ISO is on local storage. It stays silent if the login cannot see
// enough.
func warnLocalUnderHA(ctx context.Context, m *driver.Machine, image volume) {
	// The items stay undecoded, because every VM scans this shared listing.
	managed, _ := engine.SharedList(ctx, m.Client, api.GetClusterHaResources().Raw())
	sid := fmt.Sprintf("vm:%d", m.ID)
	if !slices.ContainsFunc(managed, func(o wire.Object) bool { return o.String("sid") == sid }) {
		return
	}
	if shared, err := isShared(ctx, m, image.storage()); err == nil && !shared {
		generic.Warn(ctx,
			fmt.Sprintf("%s is managed by HA, but its cloud-init image is on local storage %q",
				m.Name, image.storage()),
			"HA can neither move it nor start it on another node. "+
				"Set initialization.iso_datastore_id to a shared storage.")
	}
}

func isShared(ctx context.Context, m *driver.Machine, storage string) (bool, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	return slices.ContainsFunc(storages, func(s engine.Storage) bool { return s.ID == storage && s.Shared }), err
}

// checkISOStorage refuses a declared storage that cannot take the image which the plan uploads.
func checkISOStorage(ctx context.Context, m *driver.Machine, cs *driver.ChangeSet) {
	const attribute = "initialization.iso_datastore_id"
	id := cs.Config.String(attribute)
	node := cs.Node()
	if id == "" || !usesISO(cs.Values) || !cs.Values.Unknown("initialization.iso_file_id") || m.IsPlanned(id) {
		return
	}
	storage, all, err := m.Client.FindStorage(ctx, node, id)
	if err != nil || len(all) == 0 || storage != nil && storage.Accepts("iso") {
		return
	}
	isEdit := id != ownISO(cs.Applied()).storage() || node != cs.Current.Node && node != cs.PrivateState.DeclaredNode
	cs.RefuseEdit(isEdit, fmt.Sprintf("Invalid %s of %s", attribute, cs.Name), fmt.Sprintf(
		"Node %q has no storage %q for ISO images, or this login may not use it. "+
			"Choose another, or leave the attribute out.", node, id))
}

// isoStorage returns the storage for the VM's image on its node.
func isoStorage(ctx context.Context, m *driver.Machine) (string, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	if err != nil {
		return "", err
	}
	chosen := m.Values.String("initialization.iso_datastore_id")
	storages = slices.DeleteFunc(storages, func(s engine.Storage) bool {
		return !s.Active || !s.Accepts("iso") || chosen != "" && s.ID != chosen
	})
	switch {
	case len(storages) > 0:
		// Prefer a shared storage.
		shared := slices.IndexFunc(storages, func(s engine.Storage) bool { return s.Shared })
		return storages[max(0, shared)].ID, nil
	case chosen != "":
		return "", fmt.Errorf("initialization.iso_datastore_id is %q, and this login sees no such storage "+
			"for ISO images on node %q", chosen, m.Node)
	}
	return "", fmt.Errorf("the cloud-init image needs a storage for ISO images, and this login sees none on node %q. "+
		"It needs Datastore.Audit, Datastore.AllocateTemplate and Datastore.Allocate on one", m.Node)
}

// insertISO puts the VM's image into a slot. Unchanged is the result of [unchangedISO].
func insertISO(ctx context.Context, m *driver.Machine, desired driver.Desired, slot string, unchanged volume) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	storage, err := isoStorage(ctx, m)
	if err != nil {
		return err
	}
	name := parseISOName(unchanged)
	if unchanged == "" {
		if name, err = newISOName(current, desired); err != nil {
			return err
		}
	}
	image := volumeOn(storage, "iso/"+name.String()+".iso")
	if unchanged != "" {
		_, found, err := m.Client.Volume(ctx, m.Node, string(image))
		if err != nil {
			return err
		}
		if found {
			return swapMedium(ctx, m, slot, string(image)+",media=cdrom")
		}
	}
	data, err := renderISO(ctx, m, isoSettings(current, desired), name)
	if err != nil {
		return err
	}

	ctx = effect.AllowOwn(ctx, string(image))
	rememberISO(m.PrivateState, image)
	err = uploadISO(ctx, m, storage, name, data)
	if err == nil {
		err = swapMedium(ctx, m, slot, string(image)+",media=cdrom")
	}
	if err != nil {
		discardUnattached(ctx, m, image, unchanged == "")
		return err
	}
	forgetISO(m.PrivateState, image)
	return nil
}

func renderISO(ctx context.Context, m *driver.Machine, settings cloudinit.Settings, name isoName) ([]byte, error) {
	settings.InstanceID = name.String()
	if name.isLegacy() {
		// The guest has only ever seen this format, and would treat another format as a new instance.
		settings.Format = cloudinit.NoCloud
	} else if err := settings.Check(); err != nil {
		// The plan could not refuse this, since it came with a clone's source or an edit by hand.
		generic.Warn(ctx, m.Name+" gets a NoCloud image, which it may not be able to use", err.Error()+".")
		settings.Format = cloudinit.NoCloud
	}
	addNodeDNS(ctx, m, &settings)
	return settings.Image()
}

// uploadGrace is how long an upload may go on after Ctrl-C.
const uploadGrace = 10 * time.Second

// uploadISO uploads an ISO, and lets the upload finish after an interrupt. The engine would store the file
// anyway, and it can be deleted only once it is there.
func uploadISO(ctx context.Context, m *driver.Machine, storage string, name isoName, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	uploading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(uploadGrace, cancel) })()
	return m.Timeouts.Write.Run(uploading, func(ctx context.Context) error {
		_, err := m.Client.Upload(ctx, engine.Upload{
			Node: m.Node, Storage: storage, Content: "iso", Name: name.String() + ".iso",
			Size: int64(len(data)), Body: bytes.NewReader(data),
		})
		return err
	})
}

// discardUnattached deletes a new image that did not reach its drive. If that fails too, the next
// refresh finds the image. One that was built again under its old name may be in use, and stays.
func discardUnattached(ctx context.Context, m *driver.Machine, image volume, isNew bool) {
	ctx, cancel := guest.CleanupContext(ctx)
	defer cancel()
	m.Invalidate()
	if current, err := m.ReadGuest(ctx); err == nil && isNew && !slices.Contains(attachedISOs(current), image) {
		if m.Client.DeleteVolume(ctx, m.Node, string(image)) == nil {
			forgetISO(m.PrivateState, image)
		}
	}
}

// swapMedium puts another medium into a drive. A cloud-init ISO that it held is left to [releaseISOs].
func swapMedium(ctx context.Context, m *driver.Machine, slot, drive string) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	if isDisk(current, slot) {
		return fmt.Errorf("%s holds the disk %s, which cloud-init would displace. "+
			"Set initialization.interface to a free slot", slot, volumeIn(current, slot))
	}
	return m.Write(ctx, &driver.Edit{Key: slot, Set: driver.Props{driver.WholeValue: drive}})
}

// ejectBeforeMigration adds a step that ejects ISOs on the node's local storage, which would block the
// migration.
func ejectBeforeMigration(cs *driver.ChangeSet) {
	images := knownISOs(cs.Current, cs.PrivateState)
	if len(images) == 0 {
		return
	}
	cs.Add(driver.Release, driver.Step{
		Name:    "eject its cloud-init image",
		Cost:    cs.MigrationStepCost(),
		Effects: isoEffects(cs, images),
		Run: func(ctx context.Context, m *driver.Machine) error {
			if err := ejectLocalImage(ctx, m); err != nil {
				return err
			}
			return releaseISOs(ctx, m, images)
		},
	})
}

// prepareCloneToMove ejects the source's image from a new clone that must leave the source's node.
func prepareCloneToMove(ctx context.Context, m *driver.Machine) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	keepMediumSlot(m, current)
	return ejectLocalImage(ctx, m)
}

// keepMediumSlot makes a new copy's own medium take the slot from which its source's image is about to be ejected.
func keepMediumSlot(m *driver.Machine, current *driver.Guest) {
	block := m.Values.Object("initialization")
	slot := mediumSlot(current)
	if block.Unknown("interface") && isCloudInitISO(current, slot) && !isSlotDeclared(m.Values, slot) {
		block["interface"] = tfvalue.String(slot)
		m.Values["initialization"] = tfvalue.Objects(m.Values["initialization"].Type(), block)
	}
}

// ejectLocalImage empties the drive of a VM that is about to leave the node that has its image.
func ejectLocalImage(ctx context.Context, m *driver.Machine) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	for _, slot := range current.Keys(isCloudInitISO) {
		image := volumeIn(current, slot)
		shared, err := isShared(ctx, m, image.storage())
		if err != nil {
			return err
		}
		if shared {
			continue
		}
		if err := swapMedium(ctx, m, slot, emptyDrive); err != nil {
			return err
		}
		if m.Values.Object("initialization") == nil {
			generic.Warn(ctx, m.Name+" has no cloud-init image on its new node", fmt.Sprintf(
				"%s is on the local storage of node %q, and was ejected. Give the VM an initialization block, "+
					"or give its source a shared iso_datastore_id.", image, m.Node))
		}
	}
	return nil
}

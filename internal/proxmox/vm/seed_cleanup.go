package vm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// The engine never deletes an ISO itself, and does not protect one that a snapshot or a clone needs in order
// to start. So a VM that stops using a cloud-init ISO deletes it only if nothing else refers to it. ISOs that
// had to be kept are stored in private state, and are tried again at the next cleanup.

// attachedSeeds lists the cloud-init ISOs that the VM has now or at its next boot.
func attachedSeeds(g *driver.Guest) []volume {
	var images []volume
	for _, state := range []*driver.Guest{g, g.Live()} {
		for _, slot := range state.Keys(isSeed) {
			images = append(images, volumeIn(state, slot))
		}
	}
	return images
}

// knownSeeds lists the images that the VM has or had, in order. Have may be nil.
func knownSeeds(have *driver.Guest, record *driver.Record) []volume {
	images := attachedSeeds(layout().NewGuest(0, record.Applied))
	if have != nil {
		images = append(images, attachedSeeds(have)...)
	}
	for _, image := range record.Images {
		images = append(images, volume(image))
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func rememberSeed(record *driver.Record, image volume) {
	if !slices.Contains(record.Images, string(image)) {
		record.Images = append(slices.Clone(record.Images), string(image))
	}
}

func forgetSeed(record *driver.Record, image volume) {
	record.Images = slices.DeleteFunc(slices.Clone(record.Images), func(id string) bool { return id == string(image) })
}

// findSpareSeeds updates the list of ISOs in private state. It also finds those that a killed run or a failed
// create could not record. It reuses the listing that checking the attached ISO needs anyway.
func findSpareSeeds(ctx context.Context, m *driver.Machine, have *driver.Guest) {
	var storages []string
	if image := ownSeed(have); image != "" {
		storages = append(storages, image.storage())
	} else if usesSeed(m.Values) {
		if storage, err := seedStorage(ctx, m); err == nil {
			storages = append(storages, storage)
		}
	}
	for _, image := range m.Record.Images {
		storages = append(storages, volume(image).storage())
	}
	slices.Sort(storages)
	for _, storage := range slices.Compact(storages) {
		files, err := m.Client.Volumes(ctx, m.Node, storage, "iso")
		if err != nil {
			continue
		}
		recorded := m.Record.Images
		for _, id := range recorded {
			if volume(id).storage() == storage {
				forgetSeed(m.Record, volume(id))
			}
		}
		for _, file := range files {
			image := volume(file.ID)
			if slices.Contains(recorded, file.ID) || image != ownSeed(have) && madeSeed(have, image) {
				rememberSeed(m.Record, image)
			}
		}
	}
}

func deletionOf(image volume) effect.Effect {
	return effect.Effect{
		Kind: effect.Delete,
		ID:   string(image),
		Name: fmt.Sprintf("cloud-init image %s, unless a guest or snapshot still uses it", image),
	}
}

// seedDisks lists the cloud-init ISOs that a destroy of the VM deletes.
func seedDisks(have *driver.Guest, record *driver.Record) []guest.Disk {
	var disks []guest.Disk
	for _, image := range knownSeeds(have, record) {
		deletion := deletionOf(image)
		disks = append(disks, guest.Disk{ID: deletion.ID, Name: deletion.Name, OnDestroy: deletion.Kind})
	}
	return disks
}

// seedEffects announces that an update deletes the images.
func seedEffects(d *driver.Draft, images []volume) effect.List {
	var effects effect.List
	for _, image := range images {
		deletion := deletionOf(image)
		deletion.Reason = "initialization"
		deletion.Possible = seedInputsUnknown(d) || anyUnknown(d.Config, "node_name", "migrate", "cdrom")
		effects = append(effects, deletion)
	}
	return effects
}

// draftSeedCleanup adds the step that deletes the VM's former images once its medium has changed.
// Staying is an image that is known to stay, or "".
func draftSeedCleanup(d *driver.Draft, staying volume) {
	images := slices.DeleteFunc(knownSeeds(d.Have, d.Record), func(image volume) bool { return image == staying })
	if d.Prior == nil || len(images) == 0 {
		return // A new clone's image is still in its source's drive.
	}
	d.Add(driver.Finish, driver.Step{
		Name:    "delete its former cloud-init image",
		Effects: seedEffects(d, images),
		Run:     func(ctx context.Context, m *driver.Machine) error { return releaseSeeds(ctx, m, images) },
	})
}

// releaseSeeds deletes the ISOs that nothing refers to, and records the others for a later cleanup.
func releaseSeeds(ctx context.Context, m *driver.Machine, images []volume) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	for _, image := range images {
		if slices.Contains(attachedSeeds(have), image) {
			forgetSeed(m.Record, image)
			continue
		}
		rememberSeed(m.Record, image)
		use, err := deleteUnusedSeed(ctx, m, image)
		if err != nil {
			return err
		}
		if use != nil && use.Guest.ID != m.ID && parseSeedName(image).vmID != m.ID {
			forgetSeed(m.Record, image) // It came with a clone, and is now the other guest's to delete.
		}
	}
	return nil
}

// deleteUnusedSeed deletes an ISO, or returns the use that prevents that. When in doubt, it keeps the ISO and
// warns.
func deleteUnusedSeed(ctx context.Context, m *driver.Machine, image volume) (*engine.VolumeUse, error) {
	use, err := findSeedUse(ctx, m, image)
	if use != nil || ctx.Err() != nil {
		return use, ctx.Err()
	}
	if err == nil {
		err = m.Client.DeleteVolume(ctx, m.Node, string(image))
		if err == nil {
			forgetSeed(m.Record, image)
		}
		if !errors.Is(err, effect.ErrNotPlanned) {
			return nil, err
		}
	}
	generic.Warn(ctx, fmt.Sprintf("The cloud-init image %s of %s was kept", image, m.Name),
		fmt.Sprintf("Delete it on node %q if no guest or snapshot uses it. It was kept because: %v", m.Node, err))
	return nil, nil
}

// lastSeeds lists the images of a VM that is gone. Have is the VM as it was, or nil.
func lastSeeds(m *driver.Machine, have *driver.Guest) []volume {
	if have == nil {
		have = m.Record.Seen
	}
	images := knownSeeds(have, m.Record)
	if image := volume(m.Values.String("initialization.iso_file_id")); image != "" && !slices.Contains(images, image) {
		images = append(images, image)
	}
	return images
}

// Destroyed implements [driver.Overlay].
func (overlay) Destroyed(ctx context.Context, m *driver.Machine, have *driver.Guest) error {
	for _, image := range lastSeeds(m, have) {
		use, err := deleteUnusedSeed(ctx, m, image)
		if err != nil {
			return fmt.Errorf("it is gone, but its cloud-init image %s could not be deleted: %w", image, err)
		}
		if use != nil && parseSeedName(image).vmID == m.ID {
			generic.Warn(ctx, fmt.Sprintf("The cloud-init image %s of %s was kept", image, m.Name), fmt.Sprintf(
				"It is named by %s. If this provider manages that guest, the image goes when it leaves "+
					"the guest's drive. Otherwise delete it on node %q when it is no longer needed.", use, m.Node))
		}
	}
	return nil
}

// LeftBehind implements [driver.Litterer].
func (overlay) LeftBehind(m *driver.Machine) []guest.Notice {
	var own []string
	for _, image := range lastSeeds(m, nil) {
		if parseSeedName(image).vmID == m.ID {
			own = append(own, string(image))
		}
	}
	if len(own) == 0 {
		return nil
	}
	return []guest.Notice{{
		Summary: m.Name + " was deleted without its cloud-init image",
		Detail: fmt.Sprintf("Proxmox VE keeps ISO images, and a refresh deletes nothing. "+
			"Delete %s on node %q if no other guest uses it.", strings.Join(own, " and "), m.Node),
	}}
}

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

// attachedISOs lists the cloud-init ISOs that the VM has now or at its next boot.
func attachedISOs(g *driver.Guest) []volume {
	var images []volume
	for _, state := range []*driver.Guest{g, g.Live()} {
		for _, slot := range state.Keys(isCloudInitISO) {
			images = append(images, volumeIn(state, slot))
		}
	}
	return images
}

// knownISOs lists the images that the VM has or had, in order. Current may be nil.
func knownISOs(current *driver.Guest, private *driver.PrivateState) []volume {
	images := attachedISOs(layout().NewGuest(0, private.Applied))
	if current != nil {
		images = append(images, attachedISOs(current)...)
	}
	for _, image := range private.Images {
		images = append(images, volume(image))
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func rememberISO(private *driver.PrivateState, image volume) {
	if !slices.Contains(private.Images, string(image)) {
		private.Images = append(slices.Clone(private.Images), string(image))
	}
}

func forgetISO(private *driver.PrivateState, image volume) {
	private.Images = slices.DeleteFunc(slices.Clone(private.Images), func(id string) bool { return id == string(image) })
}

// findUnattachedISOs updates the list of ISOs in private state. It also finds those that a killed run or a failed
// create could not record. It reuses the listing that checking the attached ISO needs anyway.
func findUnattachedISOs(ctx context.Context, m *driver.Machine, current *driver.Guest) {
	var storages []string
	if image := ownISO(current); image != "" {
		storages = append(storages, image.storage())
	} else if usesISO(m.Values) {
		if storage, err := isoStorage(ctx, m); err == nil {
			storages = append(storages, storage)
		}
	}
	for _, image := range m.PrivateState.Images {
		storages = append(storages, volume(image).storage())
	}
	slices.Sort(storages)
	for _, storage := range slices.Compact(storages) {
		files, err := m.Client.Volumes(ctx, m.Node, storage, "iso")
		if err != nil {
			continue
		}
		recorded := m.PrivateState.Images
		for _, id := range recorded {
			if volume(id).storage() == storage {
				forgetISO(m.PrivateState, volume(id))
			}
		}
		for _, file := range files {
			image := volume(file.ID)
			if slices.Contains(recorded, file.ID) || image != ownISO(current) && isISOBuiltFor(current, image) {
				rememberISO(m.PrivateState, image)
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

// isoDisks lists the cloud-init ISOs that a destroy of the VM deletes.
func isoDisks(current *driver.Guest, private *driver.PrivateState) []guest.Disk {
	var disks []guest.Disk
	for _, image := range knownISOs(current, private) {
		deletion := deletionOf(image)
		disks = append(disks, guest.Disk{ID: deletion.ID, Name: deletion.Name, OnDestroy: deletion.Kind})
	}
	return disks
}

// isoEffects announces that an update deletes the images.
func isoEffects(cs *driver.ChangeSet, images []volume) effect.List {
	var effects effect.List
	for _, image := range images {
		deletion := deletionOf(image)
		deletion.Reason = "initialization"
		deletion.Possible = isoInputsUnknown(cs) || anyUnknown(cs.Config, "node_name", "node_names", "migrate", "cdrom")
		effects = append(effects, deletion)
	}
	return effects
}

// diffISOCleanup adds the step that deletes the VM's former images once its medium has changed.
// Staying is an image that is known to stay, or "".
func diffISOCleanup(cs *driver.ChangeSet, staying volume) {
	images := knownISOs(cs.Current, cs.PrivateState)
	images = slices.DeleteFunc(images, func(image volume) bool { return image == staying })
	if cs.Prior == nil || len(images) == 0 {
		return // A new clone's image is still in its source's drive.
	}
	cs.Add(driver.Finish, driver.Step{
		Name:       "delete its former cloud-init image",
		AfterReady: cs.MayRollBack(),
		Cost:       cs.MigrationStepCost(),
		Effects:    isoEffects(cs, images),
		Run:        func(ctx context.Context, m *driver.Machine) error { return releaseISOs(ctx, m, images) },
	})
}

// diffSnapshotISOs has the former images deleted once the snapshots that kept them are pruned.
func diffSnapshotISOs(cs *driver.ChangeSet) {
	needed := slices.Concat(attachedISOs(cs.Current), attachedISOs(cs.Applied()))
	images := slices.DeleteFunc(knownISOs(cs.Current, cs.PrivateState), func(image volume) bool {
		return slices.Contains(needed, image)
	})
	if len(images) == 0 {
		return
	}
	cs.AfterPruning = driver.Step{
		Name:    "delete its former cloud-init image",
		Effects: isoEffects(cs, images),
		Run: func(ctx context.Context, m *driver.Machine) error {
			return releaseISOs(ctx, m, plannedDeletions(ctx, images))
		},
	}
}

// plannedDeletions returns the images that this apply may delete.
func plannedDeletions(ctx context.Context, images []volume) []volume {
	return slices.DeleteFunc(slices.Clone(images), func(image volume) bool {
		return effect.Check(ctx, effect.Delete, string(image)) != nil
	})
}

// releaseISOs deletes the ISOs that nothing refers to, and records the others for a later cleanup.
func releaseISOs(ctx context.Context, m *driver.Machine, images []volume) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	for _, image := range images {
		if slices.Contains(attachedISOs(current), image) {
			forgetISO(m.PrivateState, image)
			continue
		}
		rememberISO(m.PrivateState, image)
		use, err := deleteUnusedISO(ctx, m, image)
		if err != nil {
			return err
		}
		if use != nil && use.Guest.ID != m.ID && parseISOName(image).vmID != m.ID {
			forgetISO(m.PrivateState, image) // It came with a clone, and is now the other guest's to delete.
		}
	}
	return nil
}

// deleteUnusedISO deletes an ISO, or returns the use that prevents that. When in doubt, it keeps the ISO and
// warns.
func deleteUnusedISO(ctx context.Context, m *driver.Machine, image volume) (*engine.VolumeUse, error) {
	use, err := findISOUse(ctx, m, image)
	if use != nil || ctx.Err() != nil {
		return use, ctx.Err()
	}
	if err == nil {
		err = m.Client.DeleteVolume(ctx, m.Node, string(image))
		if err == nil {
			forgetISO(m.PrivateState, image)
		}
		if !errors.Is(err, effect.ErrNotPlanned) {
			return nil, err
		}
	}
	generic.Warn(ctx, fmt.Sprintf("The cloud-init image %s of %s was kept", image, m.Name),
		fmt.Sprintf("Delete it on node %q if no guest or snapshot uses it. It was kept because: %v", m.Node, err))
	return nil, nil
}

// lastISOs lists the images of a VM that is gone. Current is the VM as it was, or nil.
func lastISOs(m *driver.Machine, current *driver.Guest) []volume {
	if current == nil {
		current = m.PrivateState.LastRead
	}
	images := knownISOs(current, m.PrivateState)
	if image := volume(m.Values.String("initialization.iso_file_id")); image != "" && !slices.Contains(images, image) {
		images = append(images, image)
	}
	return images
}

// AfterDestroy implements [driver.GuestType].
func (vmType) AfterDestroy(ctx context.Context, m *driver.Machine, current *driver.Guest) error {
	for _, image := range lastISOs(m, current) {
		use, err := deleteUnusedISO(ctx, m, image)
		if err != nil {
			return fmt.Errorf("it is gone, but its cloud-init image %s could not be deleted: %w", image, err)
		}
		if use != nil && parseISOName(image).vmID == m.ID {
			generic.Warn(ctx, fmt.Sprintf("The cloud-init image %s of %s was kept", image, m.Name), fmt.Sprintf(
				"It is named by %s. If this provider manages that guest, the image goes when it leaves "+
					"the guest's drive. Otherwise delete it on node %q when it is no longer needed.", use, m.Node))
		}
	}
	return nil
}

// Leftovers implements [driver.LeftoverReporter].
func (vmType) Leftovers(m *driver.Machine) []guest.Notice {
	var own []string
	for _, image := range lastISOs(m, nil) {
		if parseISOName(image).vmID == m.ID {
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

package vm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// CompleteUndo implements [driver.GuestType].
func (vmType) CompleteUndo(ctx context.Context, m *driver.Machine, undo *driver.Undo) {
	former := layout().NewGuest(m.ID, maps.Clone(undo.Settings))
	for _, slot := range former.Keys(isOptical) {
		undoMedium(ctx, m, undo, former, slot)
	}
	undoPassword(ctx, m, undo)
	if order := bootOrder(former); len(order) > 0 {
		// The order may name only devices that exist.
		order = slices.DeleteFunc(order, func(slot string) bool {
			text, written := undo.Settings[slot]
			return text == "" && (written || !undo.Now.Has(slot))
		})
		undo.Settings["boot"] = "order=" + strings.Join(order, ";")
	}
	image := ownISO(undo.Now)
	text, written := undo.Settings[mediumSlot(undo.Now)]
	if image == "" || !written || strings.Contains(text, string(image)) {
		return
	}
	isNew := !slices.Contains(attachedISOs(undo.Changes.Current), image) && image != ownISO(undo.Changes.Applied())
	undo.Steps = append(undo.Steps, driver.Step{
		Name: "delete its new cloud-init image", Last: true,
		Run: func(ctx context.Context, m *driver.Machine) error {
			if isNew {
				ctx = effect.AllowOwn(ctx, string(image))
			}
			// An earlier attempt may have left one too.
			images := plannedDeletions(ctx, knownISOs(undo.Changes.Current, m.PrivateState))
			images = slices.DeleteFunc(images, func(other volume) bool { return other == image })
			return releaseISOs(ctx, m, append(images, image))
		},
	})
}

// undoMedium decides what a CD drive gets back.
func undoMedium(ctx context.Context, m *driver.Machine, undo *driver.Undo, former *driver.Guest, slot string) {
	medium := volumeIn(former, slot)
	_, content, _ := engine.SplitVolume(string(medium))
	switch {
	case medium == volumeIn(undo.Now, slot):
	case isCloudInitDrive(former, slot):
		// The engine deleted the drive's volume when it left the slot.
		undo.Settings[slot] = medium.storage() + ":cloudinit,media=cdrom"
	case content == "iso":
		// The VM could not start with an image that is gone, or on another node.
		if _, found, err := m.Client.Volume(ctx, m.Node, string(medium)); err == nil && !found {
			delete(undo.Settings, slot)
		}
	}
}

// undoPassword takes the former password from state, because the engine returns only a mask.
func undoPassword(ctx context.Context, m *driver.Machine, undo *driver.Undo) {
	if undo.Settings["cipassword"] == "" {
		return
	}
	if password := undo.Changes.Prior.String(passwordPath); password != "" && password != maskedPassword {
		undo.Settings["cipassword"] = password
		return
	}
	delete(undo.Settings, "cipassword")
	generic.Warn(ctx, m.Name+" does not get its former cloud-init password back in its rollback",
		"State does not hold that password. To send it, give it again with a new password_wo_version.")
}

// Package snapshot serves the resource proxmox_snapshot, and the data sources that list snapshots and backups.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/container"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/vm"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Guests finds the VMs and containers that can have snapshots and backups.
var Guests = driver.GuestTypes{engine.QEMU: vm.GuestType(), engine.LXC: container.GuestType()}

// Overlays returns the overlays of the resource snapshot and of the data sources snapshots and backups.
func Overlays() generic.Overlays[*engine.Client] {
	newStore := func(c *engine.Client, _ generic.Store) generic.Store { return store{c} }
	return generic.Overlays[*engine.Client]{
		"snapshot": {
			Store:    newStore,
			Validate: func(config tfvalue.Object, diags *diag.Diagnostics) { ValidateName(config, "name", diags) },
			Plan:     plan,
			DestroyEffects: func(values tfvalue.Object, _ wire.Object) effect.List {
				return effect.List{Deletion(values.Int("vm_id"), values.String("name"))}
			},
		},
		"snapshots": {Store: newStore, Validate: validatePattern("name_regex")},
		"backups": {
			Store:    func(c *engine.Client, plain generic.Store) generic.Store { return backups{plain, c} },
			Validate: validatePattern("notes_regex"),
		},
	}
}

// Deletion returns the effect of deleting a snapshot.
func Deletion(guestID int64, name string) effect.Effect {
	id := engine.SnapshotID(guestID, name)
	return effect.Effect{Kind: effect.DeleteData, ID: id, Name: fmt.Sprintf("snapshot %q", name)}
}

var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{1,39}$`)

// ValidateName checks an attribute that holds a snapshot's name.
func ValidateName(config tfvalue.Object, attribute string, diags *diag.Diagnostics) {
	switch name := config.String(attribute); {
	case !config.Known(attribute):
	case !validName.MatchString(name):
		driver.Invalid(diags, attribute, "%q cannot name a snapshot. Use 2 to 40 letters, digits, underscores and "+
			"dashes, and start with a letter.", name)
	case strings.EqualFold(name, engine.CurrentSnapshot), strings.EqualFold(name, "pending"):
		driver.Invalid(diags, attribute, "Proxmox VE reserves the name %q. Choose another one.", name)
	}
}

func validatePattern(attribute string) func(tfvalue.Object, *diag.Diagnostics) {
	return func(config tfvalue.Object, diags *diag.Diagnostics) {
		if _, err := regexp.Compile(config.String(attribute)); err != nil {
			driver.Invalid(diags, attribute, "It is not a regular expression: %v", err)
		}
	}
}

// plan checks that a new snapshot can be taken. It says nothing about a guest that it cannot read, because the
// same apply may create that guest.
func plan(ctx context.Context, client *engine.Client, p *generic.Planning) {
	if client == nil || p.Prior != nil || client.Getenv(engine.SkipPlanChecksVariable) != "" {
		return
	}
	if err := driver.CheckNodeName(ctx, client, p.Planned); err != nil {
		p.Diagnostics.AddAttributeError(path.Root("node_name"), "Invalid node_name", err.Error())
	}
	if !p.Planned.Known("vm_id") {
		return
	}
	m, err := Guests.Find(ctx, client, p.Planned)
	if err != nil {
		return
	}
	if obstacle := obstacleOf(ctx, m); obstacle != "" {
		p.Diagnostics.AddAttributeError(path.Root("vm_id"), m.Name+" cannot take a snapshot", obstacle)
	}
}

// obstacleOf says why a guest cannot take a snapshot, or returns "" if it can or cannot be asked.
func obstacleOf(ctx context.Context, m *driver.Machine) string {
	if current, err := m.ReadGuest(ctx); err == nil && current.Is("template") {
		return "It is a template, and a template has no snapshots."
	}
	var can bool
	err := m.OnItsNode(ctx, func(g engine.Guest) (err error) {
		can, err = m.Client.CanSnapshot(ctx, g)
		return err
	})
	if err != nil || can {
		return ""
	}
	return engine.NoSnapshotsAdvice + ". If this plan moves the guest's disks, apply that first."
}

// asNotFound turns a guest that is gone into [generic.ErrNotFound], since its snapshots went with it.
func asNotFound(err error) error {
	if errors.Is(err, guest.ErrGone) {
		return generic.ErrNotFound
	}
	if errors.Is(err, generic.ErrNotFound) {
		// That was said of the guest on one node, and it may be on another.
		return errors.New(err.Error())
	}
	return err
}

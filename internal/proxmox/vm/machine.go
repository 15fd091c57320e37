package vm

import (
	"context"

	"github.com/virtform/virtform/internal/proxmox/guest"
)

// draftMachine writes a declared machine again after a change of the operating
// system. For Windows the engine then pins its version, which the next plan would
// take for drift, and repair with a second restart.
func draftMachine(d *guest.Draft) {
	declared := d.Record.Origin == guest.Made || !d.Config.Null("machine")
	if d.New() || !d.Changes("ostype") || !declared || !d.Values.Known("machine") {
		return
	}
	edit := (&guest.Edit{Key: "machine"}).Put("machine", guest.Whole, d.Values.String("machine"))
	d.Add(guest.Finish, guest.Step{Name: "keep its machine type", Run: func(ctx context.Context, m *guest.Machine) error { return m.Write(ctx, edit) }})
}

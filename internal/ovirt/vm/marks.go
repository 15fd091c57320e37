package vm

import (
	"context"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// SetMarks implements [guest.Applier].
func (m *Machine) SetMarks(ctx context.Context, marks []string) error {
	if powerOf(m.status) == powerUnknown {
		return nil // Such a VM keeps its place in its group.
	}
	// Someone may have edited the comment during a long restart.
	vm, err := m.client.VM(ctx, m.id, nil)
	if err != nil {
		return err
	}
	before := engine.TakeMarks(vm)
	comment, values := []setting{settingNamed("comment")}, tfvalue.Object{"comment": tfvalue.String(vm.String("comment"))}
	m.marks, m.hasCopy = marks, vm.Bool("next_run_configuration_exists")
	if m.hasCopy {
		// A plain update would discard the pending changes.
		err = m.queue(ctx, comment, values)
	} else {
		_, err = m.update(ctx, comment, values)
	}
	if err != nil {
		m.marks = before
	}
	return err
}

// Members implements [guest.Applier].
func (m *Machine) Members(ctx context.Context, markPrefix string) ([]guest.Member, error) {
	vms, err := m.client.MarkedVMs(ctx, markPrefix)
	members := make([]guest.Member, len(vms))
	for i, vm := range vms {
		status := guest.Status{ID: vm.String("id"), Power: memberPower(vm.String("status")), Marks: engine.TakeMarks(vm)}
		members[i] = guest.Member{Status: status, Name: title(vm.String("name"))}
	}
	return members, err
}

// memberPower counts a guest that is still booting as down, since it does not serve its group yet.
func memberPower(status string) guest.Power {
	if engine.Passing(status) && status != "migrating" {
		return guest.Stopped
	}
	return guestPower(status)
}

package vm

import (
	"context"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// SetMarks implements [guest.Applier].
func (m *Machine) SetMarks(ctx context.Context, marks []string) error {
	if powerOf(m.status) == powerUnknown {
		return nil // An unreachable VM keeps its place in its restart group.
	}
	// Someone may have edited the comment during a long restart.
	vm, err := m.client.GetVM(ctx, m.id)
	if err != nil {
		return err
	}
	text, before := engine.SplitMarks(vm.GetComment())
	comment := []setting{settingNamed("comment")}
	values := tfvalue.Object{"comment": tfvalue.String(text)}
	m.marks = marks
	m.hasNextRun = vm.GetNextRunConfigurationExists()
	if m.hasNextRun {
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
	vms, err := m.client.ListMarkedVMs(ctx, markPrefix)
	members := make([]guest.Member, len(vms))
	for i, vm := range vms {
		_, marks := engine.SplitMarks(vm.GetComment())
		status := guest.Status{ID: vm.GetID(), Power: memberPower(vm.GetStatus()), Marks: marks}
		members[i] = guest.Member{Status: status, Name: vmLabel(vm.GetName())}
	}
	return members, err
}

// memberPower counts a guest that is still booting as down, since it does not serve its group yet.
func memberPower(status api.VmStatus) guest.Power {
	if engine.IsTransitional(status) && status != api.VmStatusMigrating {
		return guest.Stopped
	}
	return guestPower(status)
}

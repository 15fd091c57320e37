package vm

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const affinityPinned = string(api.VmAffinityPinned)

// pinnedElsewhere reports whether the VM is being pinned to hosts that exclude its current one. The engine
// refuses that while the VM runs.
func pinnedElsewhere(have VM, want Desired) bool {
	hosts := want.next(have, "placement_policy_host_ids")
	return tfvalue.AsString(want.next(have, "placement_policy_affinity")) == affinityPinned &&
		!tfvalue.Empty(hosts) && hosts.IsFullyKnown() && !slices.Contains(tfvalue.AsStrings(hosts), have.Host)
}

// migrationSteps returns the step that migrates a guest that keeps running. [Machine.Start] migrates a guest
// that it starts.
func migrationSteps(have VM, want Desired) steps {
	keepsRunning := have.Host != "" && have.power() != powerUnknown && want.Power != powerStopped
	if !keepsRunning || !want.Host.differs(have.Host) || pinnedElsewhere(have, want) {
		return nil
	}
	return steps{{
		Name:       "migrate it to host " + want.Host.Value,
		Attributes: []string{"host_id"},
		Effects:    effect.List{migration(have)},
		Run:        func(ctx context.Context, m *Machine) error { return m.migrate(ctx) },
	}}
}

func migration(have VM) effect.Effect {
	return effect.Effect{
		Kind: effect.Migrate, ID: have.Settings.String("id"), Name: vmLabel(have.Settings.String("name")),
		Reason: "host_id, if it runs on another host",
	}
}

// migrate moves the VM to the desired host. It checks the host afterwards, because the VM is also up after a
// failed migration.
func (m *Machine) migrate(ctx context.Context) error {
	ctx = engine.TrackWrites(ctx)
	host := m.want.Host.Value
	arrived := func(ctx context.Context) (wire.Object, error) {
		vm, err := m.client.WaitForStableVM(ctx, m.id)
		if err != nil || vm.GetHost().GetID() != host {
			return nil, err
		}
		return rest.Encode(vm), nil
	}
	// Force is needed for a VM whose policy allows only manual migration.
	request := api.MigrateVm(m.id, &api.Action{Host: &api.Host{ID: new(host)}, Force: new(true)})
	if _, err := engine.Post(ctx, m.client, request, arrived); err != nil {
		return err
	}
	vm, err := arrived(ctx)
	if err == nil && vm == nil {
		return m.client.JobError(ctx, "it stayed where it was")
	}
	return err
}

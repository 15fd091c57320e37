package vm

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const affinityPinned = "pinned"

// pinnedElsewhere reports whether the VM is to be pinned to hosts other than the
// one that runs it, which the engine refuses until it stops.
func pinnedElsewhere(have VM, want Wish) bool {
	hosts := want.next(have, "placement_policy_host_ids")
	return tfvalue.AsString(want.next(have, "placement_policy_affinity")) == affinityPinned &&
		!tfvalue.Empty(hosts) && hosts.IsFullyKnown() && !slices.Contains(tfvalue.AsStrings(hosts), have.Host)
}

// migrationSteps moves a guest that keeps running. One that starts is moved by Start.
func migrationSteps(have VM, want Wish) steps {
	if have.Host == "" || have.power() == powerUnknown || !want.Host.differs(have.Host) || want.Power == powerStopped || pinnedElsewhere(have, want) {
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
		Kind: effect.Migrate, ID: have.Settings.String("id"), Name: title(have.Settings.String("name")),
		Reason: "host_id, if it runs on another host",
	}
}

// migrate fails unless the VM arrives: it is up afterwards either way.
func (m *Machine) migrate(ctx context.Context) error {
	ctx, host := engine.Track(ctx), m.want.Host.Value
	arrived := func(ctx context.Context) (wire.Object, error) {
		vm, err := m.client.SettleVM(ctx, m.id)
		if err != nil || vm.String("host.id") != host {
			return nil, err
		}
		return vm, nil
	}
	// Force is the owner's consent for a VM that only users may migrate.
	migrate := engine.Call{Op: "MigrateVm", Args: []string{m.id}, Body: wire.Object{"host": engine.Ref(host), "force": true}}
	if _, err := m.client.Post(ctx, migrate, arrived); err != nil {
		return err
	}
	vm, err := arrived(ctx)
	if err == nil && vm == nil {
		return m.client.Failed(ctx, "it stayed where it was")
	}
	return err
}

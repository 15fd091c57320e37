package engine_test

import (
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

func TestTypedRequestsAwaitTheirTasksAndAreGuarded(t *testing.T) {
	client := withVM(t).Connect()
	guest := engine.Guest{Kind: engine.QEMU, Node: "pve", ID: 100}.Ref()
	planned := effect.List{{Kind: effect.Start, ID: "100"}, {Kind: effect.Stop, ID: "100"}}
	ctx := effect.Allow(t.Context(), planned...)

	edit := api.PutNodeGuestConfig(guest, api.PutNodeGuestConfigParams{Onboot: new(false)})
	expect(t, client.Run(ctx, edit.Call), nil)
	config, err := engine.Do(ctx, client, api.GetNodeGuestConfig(guest))
	expect(t, err, nil)
	if config.Onboot == nil || *config.Onboot {
		t.Errorf("onboot is %v, want an explicit false", config.Onboot)
	}

	task, err := engine.Write(ctx, client, api.PostNodeGuestStatusStart(guest))
	expect(t, err, nil)
	if task == "" {
		t.Error("the start returned no task id")
	}
	full := api.GetNodeGuestParams{Full: new(true)}
	listed, err := engine.List(ctx, client, api.GetNodeGuest("pve", guest.Kind, full))
	isStarted := func(vm *api.GetNodeGuestItem) bool { return vm.GetVmid() == 100 && vm.GetStatus() == "running" }
	expect(t, err, nil)
	if !slices.ContainsFunc(listed, isStarted) {
		t.Errorf("the node lists %+v, want the running VM", listed)
	}

	forced := api.PostNodeGuestStatusShutdownParams{ForceStop: new(true)}
	_, err = engine.Start(ctx, client, api.PostNodeGuestStatusShutdown(guest, forced))
	expect(t, err, effect.ErrNotPlanned)
}

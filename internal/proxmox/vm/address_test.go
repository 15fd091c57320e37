package vm_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/vm"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestAddressesComeFromTheAgentOrTheSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	addresses := func(id int, config wire.Object, behaviour proxmox.Behaviour) func() ([]string, error) {
		config["net0"] = "virtio,bridge=vmbr0"
		config["scsi0"] = "local-lvm:1"
		r.CreateGuest(id, config)
		r.Sim.SetBehaviour(id, behaviour)
		r.Post(id, "/status/start", nil)
		types := driver.GuestTypes{engine.QEMU: vm.GuestType()}
		m, err := types.Find(t.Context(), r.Sim.Connect(), tfvalue.Object{"vm_id": tfvalue.Int(int64(id))})
		r.Must(err)
		return func() ([]string, error) { return m.Addresses(t.Context()) }
	}
	const static = "ip=192.0.2.7/24"
	silent := proxmox.Behaviour{SilentAgent: true}

	for id, config := range map[int]wire.Object{101: {"ipconfig0": static}, 102: {"ipconfig0": static, "agent": "1"}} {
		if got, err := addresses(id, config, silent)(); err != nil || !slices.Equal(got, []string{"192.0.2.7"}) {
			t.Errorf("with %v, want the static address, got %q and %v", config, got, err)
		}
	}
	if got, err := addresses(103, wire.Object{"ipconfig0": "ip=dhcp"}, silent)(); !errors.Is(err, guest.ErrCannotAsk) {
		t.Errorf("without an agent, want ErrCannotAsk, got %q and %v", got, err)
	}
	got, err := addresses(104, wire.Object{"agent": "1"}, silent)()
	if len(got) > 0 || errors.Is(err, guest.ErrCannotAsk) {
		t.Errorf("an agent that is silent may yet respond, got %q and %v", got, err)
	}

	ask := addresses(105, wire.Object{"agent": "1"}, proxmox.Behaviour{})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	r.Must(wait.Until(ctx, "the agent", func(context.Context) (bool, error) {
		got, err = ask()
		return err == nil, nil
	}))
	if len(got) == 0 || !slices.Equal(got, guest.UsableAddresses(got)) {
		t.Errorf("want only the agent's usable addresses, got %q", got)
	}
}

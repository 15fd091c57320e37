package vm

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The values of power_state. Only the first two can be declared.
const (
	powerRunning   = "running"
	powerStopped   = "stopped"
	powerPaused    = "paused"
	powerSuspended = "suspended"
	powerUnknown   = "unknown"
)

// VM is a virtual machine as the engine has it.
type VM struct {
	Status api.VmStatus
	// Host is the id of the host that runs the VM. It is empty if the VM is down or the login may not see it.
	Host string
	// Settings holds the values of the next boot, by attribute.
	Settings tfvalue.Object
	// Running holds the running guest's values, where they differ from Settings.
	Running tfvalue.Object
	Disks   []Disk
	NICs    []NIC
	// Spares and Builder are what an unfinished rebuild has left. Disks does not include them.
	Spares  []Disk
	Builder *builder
	// PriorDisks holds the entries of "disks" in the prior state. It is nil if that attribute was omitted.
	PriorDisks map[string]DiskSpec
	// Imported is true from an import until the first apply. In that time, state lacks the initialization's
	// blocks and script.
	Imported bool
}

// fromState builds the VM from its attributes and its private state.
func fromState(values, prior tfvalue.Object, private *privateState) VM {
	have := VM{
		Status:     api.VmStatus(values.String("status")),
		Host:       private.Host,
		Settings:   values,
		Running:    tfvalue.Object{},
		Disks:      withoutSpares(private.Disks),
		Spares:     disksWhere(private.Disks, isSpare),
		Builder:    private.Builder,
		NICs:       slices.Clone(private.NICs),
		PriorDisks: entries(prior["disks"], readDiskSpec),
		Imported:   private.Imported,
	}
	for _, name := range values.Strings("pending_changes") {
		have.Running[name] = settingNamed(name).decode(private.Running, values[name])
	}
	return have
}

// power returns the VM's power_state.
func (v VM) power() string { return powerOf(v.Status) }

// hasGuest reports whether the VM has a guest that a change could disturb, which is so unless it is stopped.
func (v VM) hasGuest() bool { return v.power() != powerStopped }

// current returns the value that the guest runs with.
func (v VM) current(attribute string) tftypes.Value {
	if value, pending := v.Running[attribute]; pending {
		return value
	}
	return v.Settings[attribute]
}

func powerOf(status api.VmStatus) string {
	switch {
	case status == api.VmStatusDown, status == api.VmStatusImageLocked:
		return powerStopped
	case status == api.VmStatusPaused:
		return powerPaused
	case status == api.VmStatusSuspended, status == api.VmStatusSavingState:
		return powerSuspended
	case engine.IsUnreachable(status), status == api.VmStatusUnassigned:
		return powerUnknown
	}
	return powerRunning
}

func guestPower(status api.VmStatus) guest.Power {
	switch power := powerOf(status); {
	case status == api.VmStatusPoweringDown:
		// The guest was asked to shut down, and may not comply.
		return guest.Stopping
	case power == powerPaused, power == powerSuspended:
		return guest.Paused
	case power == powerUnknown:
		return guest.Unreachable
	case power == powerStopped:
		return guest.Stopped
	}
	return guest.Running
}

// vmLabel names a VM in messages.
func vmLabel(name string) string {
	if name == "" {
		return "VM (name known after apply)"
	}
	return fmt.Sprintf("VM %q", name)
}

func statusOf(vm wire.Object) api.VmStatus { return api.VmStatus(vm.String("status")) }

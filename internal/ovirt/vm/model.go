package vm

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// The values of power_state. Only the first two can be declared.
const (
	powerRunning   = "running"
	powerStopped   = "stopped"
	powerPaused    = "paused"
	powerSuspended = "suspended"
	powerUnknown   = "unknown"
)

// statusPoweringDown is a guest that was asked to shut down, and may not comply.
const statusPoweringDown = "powering_down"

// VM is a virtual machine as the engine has it.
type VM struct {
	Status string
	// Host is the id of the host that runs it, where the login may see that.
	Host string
	// Settings holds the values of the next boot, by attribute.
	Settings tfvalue.Object
	// Running holds the running guest's values, where they differ from Settings.
	Running tfvalue.Object
	Disks   []Disk
	NICs    []NIC
	// Formerly holds the entries of "disks" in the prior state; it is nil where
	// that attribute was omitted.
	Formerly map[string]DiskWish
	// Imported holds until the first apply, before which state lacks the initialization's blocks and script.
	Imported bool
}

// recall builds the VM from what a reading left in state and in the record.
func recall(values, prior tfvalue.Object, rec *record) VM {
	have := VM{
		Status:   values.String("status"),
		Host:     rec.Host,
		Settings: values,
		Running:  tfvalue.Object{},
		Disks:    slices.Clone(rec.Disks),
		NICs:     slices.Clone(rec.NICs),
		Formerly: entries(prior["disks"], diskWish),
		Imported: rec.Imported,
	}
	for _, name := range values.Strings("pending_changes") {
		have.Running[name] = settingNamed(name).decode(rec.Running, values[name])
	}
	return have
}

// power gives the VM's power_state.
func (v VM) power() string { return powerOf(v.Status) }

// alive reports whether there is a guest that a change could disturb.
func (v VM) alive() bool { return v.power() != powerStopped }

// current gives the value that the guest runs with.
func (v VM) current(attribute string) tftypes.Value {
	if value, pending := v.Running[attribute]; pending {
		return value
	}
	return v.Settings[attribute]
}

func powerOf(status string) string {
	switch {
	case status == engine.VMDown, status == "image_locked":
		return powerStopped
	case status == engine.VMPaused:
		return powerPaused
	case status == engine.VMSuspended, status == "saving_state":
		return powerSuspended
	case engine.Unreachable(status), status == "unassigned":
		return powerUnknown
	}
	return powerRunning
}

func guestPower(status string) guest.Power {
	switch power := powerOf(status); {
	case status == statusPoweringDown:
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

// title names a VM in messages.
func title(name string) string {
	if name == "" {
		return "VM (name known after apply)"
	}
	return fmt.Sprintf("VM %q", name)
}

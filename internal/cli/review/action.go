package review

import (
	"cmp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/effect"
)

// invocation is an action that the plan runs. An action has no attribute for its effects, so they follow
// from its arguments.
type invocation struct {
	arguments map[string]any
	guestID   string
	lines     []Line
}

func (r *reviewer) addAction(action *tfjson.ActionInvocation) error {
	if !isOurs(action.Type) {
		r.others++
		return nil
	}
	// A sensitive argument still decides the effects. The report's last pass takes it out of their texts.
	arguments := markUnknown(action.ConfigValues, action.ConfigUnknown)
	r.marked(action.Address, arguments, nil, action.ConfigSensitive)
	in := &invocation{arguments: asObject(arguments)}
	in.guestID = asText(in.arguments["vm_id"])
	in.add(Invoke, in.guest(), "", false)

	switch action.Type {
	case "ovirt_vm_snapshot", "proxmox_guest_snapshot":
	case "ovirt_vm_power", "proxmox_guest_power":
		in.power()
	case "ovirt_vm_rollback", "proxmox_guest_rollback":
		in.rollback()
	case "proxmox_guest_backup":
		in.backup()
	default:
		in.lines = append(in.lines, unknownLine("this virtform does not know the action"))
	}
	if in.arguments == nil {
		in.lines = append(in.lines, unknownLine("the plan does not state the action's arguments"))
	}
	r.add(action.Address, "", in.lines...)
	return nil
}

func (in *invocation) guest() string { return "guest " + cmp.Or(in.guestID, unknownText) }

func (in *invocation) add(kind effect.Kind, object, reason string, possible bool) {
	line := newLine(kind, object, reason)
	line.ID, line.Possible = in.guestID, possible
	in.lines = append(in.lines, line)
}

// addIf adds an effect if the argument has the value, or may have it.
func (in *invocation) addIf(argument string, value any, kind effect.Kind, object string) {
	if unknown := isUnknown(in.arguments[argument]); unknown || in.arguments[argument] == value {
		in.add(kind, object, argument, unknown)
	}
}

// addForcedStop adds the power cut that force_stop allows, under the categories of the shutdown before it.
func (in *invocation) addForcedStop() {
	last := in.lines[len(in.lines)-1]
	if force := in.arguments["force_stop"]; force == true || isUnknown(force) {
		in.add(effect.PowerOff, in.guest(), "force_stop, if it does not shut down in time", true)
		in.lines[len(in.lines)-1].Categories = last.Categories
	}
}

func (in *invocation) power() {
	kinds := map[string]effect.Kind{
		"start": effect.Start, "restart": effect.Restart, "shutdown": effect.Stop, "power_off": effect.PowerOff,
	}
	switch kind := kinds[asText(in.arguments["operation"])]; kind {
	case "":
		in.add(effect.Restart, in.guest(), "depends on operation", true)
		in.add(effect.Stop, in.guest(), "depends on operation", true)
	case effect.Restart, effect.Stop:
		in.add(kind, in.guest(), "", false)
		in.addForcedStop()
	default:
		in.add(kind, in.guest(), "", false)
	}
}

func (in *invocation) rollback() {
	snapshot := cmp.Or(asText(in.arguments["snapshot_name"]), asText(in.arguments["snapshot_description"]),
		asText(in.arguments["snapshot_id"]))
	in.add(effect.Overwrite, in.guest(), strings.TrimSpace("it returns to the snapshot "+snapshot), false)
	in.addIf("revert_standalone_disks", true, effect.Overwrite, "the standalone disks of "+in.guest())
	in.addIf("delete_later_snapshots", true, effect.DeleteData, "any later snapshot of "+in.guest())
	in.addIf("delete_later_disks", true, effect.DeleteData, "any later disk of "+in.guest())
	in.add(effect.Restart, in.guest(), "if it runs", true)
	in.addForcedStop()
}

func (in *invocation) backup() {
	if mode := in.arguments["mode"]; mode != nil && mode != "snapshot" {
		in.add(effect.Restart, in.guest(), "mode", isUnknown(mode))
	}
	in.addIf("prune", true, effect.DeleteData, "older backups of "+in.guest())
}

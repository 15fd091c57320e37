package vm

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

const instanceTypeName = "instance_type_id"

// instanceTypeSettings are the settings that the engine copies from a VM's instance type in
// every create and update, whatever the request says.
var instanceTypeSettings = []string{
	"cpu_cores", "cpu_sockets", "cpu_threads", "high_availability", "high_availability_priority",
	"io_threads", "memory", "memory_guaranteed", "placement_policy_affinity",
}

// namesInstanceType reports whether instance_type_id is set, even if its value is unknown.
func namesInstanceType(values tfvalue.Object) bool { return !tfvalue.Empty(values[instanceTypeName]) }

// withoutOverridden drops the declared settings that a declared instance type overrides.
func withoutOverridden(declared tfvalue.Object) tfvalue.Object {
	if !declared.Known(instanceTypeName) || !namesInstanceType(declared) {
		return declared
	}
	kept := maps.Clone(declared)
	for _, name := range instanceTypeSettings {
		delete(kept, name)
	}
	return kept
}

// impliedInstanceType returns an empty instance_type_id if the VM has an undeclared instance type that would
// override a declared setting.
func impliedInstanceType(have VM, want Desired) (value tftypes.Value, implied bool) {
	if _, declared := want.Settings[instanceTypeName]; declared || !namesInstanceType(have.Settings) {
		return value, false
	}
	for _, name := range instanceTypeSettings {
		if settingNamed(name).differs(want.Settings[name], have.Settings[name]) {
			return tfvalue.String(""), true
		}
	}
	if slices.ContainsFunc(instanceTypeSettings, want.Settings.Unknown) {
		return tfvalue.UnknownOf(tftypes.String), true
	}
	return value, false
}

// planOverridden warns of declared settings that the declared instance type overrides. Where the
// VM already has a type, they keep their prior values, because no update could change them.
// Configurations written for oVirt/ovirt v2 often set both, so this is not an error.
func (p *plan) planOverridden() {
	if !namesInstanceType(p.config) {
		return
	}
	var overridden []string
	for _, name := range instanceTypeSettings {
		if !p.config.Known(name) || !settingNamed(name).differs(p.config[name], p.prior[name]) {
			continue
		}
		overridden = append(overridden, name)
		if namesInstanceType(p.prior) && p.prior.Known(name) {
			p.planned[name] = p.prior[name]
		}
	}
	if len(overridden) > 0 && p.config.Known(instanceTypeName) {
		summary := vmLabel(p.config.String("name")) + " takes " + strings.Join(overridden, ", ") + " from its instance type"
		guest.Warn(p.diags, guest.Notice{
			Summary: summary,
			Detail: "The engine overrides these with the values of instance_type_id, so the configured ones have no effect. " +
				`Remove them, or set instance_type_id = "" to use them.`,
		})
	}
}

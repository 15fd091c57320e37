package vm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// state returns the VM's attributes, and saves the running values of pending changes in the private state. The
// prior values, from a state or a plan, supply spellings and whatever the engine does not report.
func (r observation) state(prior tfvalue.Object, private *privateState) tfvalue.Object {
	values := maps.Clone(prior)
	values["pending_changes"] = tfvalue.Strings(r.readSettings(values, private))
	readSecrets(values, prior, r.current, private.Imported)
	r.readOrigin(values, private)
	r.readPower(values, private)
	readOverride(values, private.Disks)
	values["owned_disk_ids"] = ownedDiskIDs(private.Disks)
	keep := prior.Bool(keepUnmanagedName)
	if prior.Known("disks") {
		values["disks"] = diskEntries(private.Disks, prior.Object("disks"), keep)
	}
	if prior.Known("nics") {
		values["nics"] = nicEntries(private.NICs, prior.Object("nics"), keep)
	}
	return values
}

// readSettings stores the settings of the next boot in values, and returns the names of those that are
// pending.
func (r observation) readSettings(values tfvalue.Object, private *privateState) (pending []string) {
	running := wire.Object{}
	for _, s := range settings() {
		prior := values[s.Name]
		switch {
		case s.adminOnly && !r.admin:
		case !s.deferrable():
			values[s.Name] = s.decode(r.current, prior)
		default:
			values[s.Name] = s.decode(r.next, prior)
			mayBePending := r.hasNextRun() || s.reportedViews == nextOnly
			if mayBePending && !tfvalue.Equal(values[s.Name], s.decode(r.current, values[s.Name])) {
				pending = append(pending, s.Name)
				running[s.rootField] = r.current[s.rootField]
			}
		}
	}
	private.Running = running
	slices.Sort(pending)
	return pending
}

// readOrigin reads the VM's template. Only a rebuilt boot disk overwrites a known template_id, because the engine
// forgets the template of a clone, and changes that of a VM that follows the latest version.
func (r observation) readOrigin(values tfvalue.Object, private *privateState) {
	template := r.current.String("template.id")
	values["effective_template_id"] = tfvalue.String(template)
	original := cmp.Or(r.current.String("original_template.id"), template)
	switch {
	case values.Known(originName):
		template = values.String(originName)
	case template == engine.BlankTemplateID && original != template:
		template = original
		if private.Imported {
			values["clone"] = tfvalue.Bool(true)
		}
	}
	values[originName] = tfvalue.String(cmp.Or(provenOrigin(private.Disks), template))
}

func (r observation) readPower(values tfvalue.Object, private *privateState) {
	status := statusOf(r.current)
	values["status"] = tfvalue.String(string(status))
	if powerOf(status) == powerUnknown && values.Known("power_state") {
		return
	}
	values["power_state"] = tfvalue.String(powerOf(status))
	if values.Known("host_id") && private.Host != "" {
		values["host_id"] = tfvalue.String(private.Host)
	}
	addresses := addressesOf(private.NICs, reportedDevices(r.current))
	if len(addresses) == 0 && powerOf(status) == powerRunning && hasStaticAddress(values) {
		return // The guest is booting, and gets the same address again.
	}
	values["ip_addresses"] = tfvalue.Strings(addresses)
	values["ip_address"] = tfvalue.NullOf(tftypes.String)
	if len(addresses) > 0 {
		values["ip_address"] = tfvalue.String(addresses[0])
	}
}

// bytesOf reads a size that has passed validation.
func bytesOf(size tftypes.Value) int64 {
	bytes, _ := attr.ParseSize(tfvalue.AsText(size))
	return bytes
}

// sizeLike formats a size with a unit if the model has one, and otherwise as a number of bytes.
func sizeLike(model tftypes.Value, bytes int64) tftypes.Value {
	if tfvalue.Known(model) && tfvalue.AsText(model) != tfvalue.AsText(tfvalue.Int(bytesOf(model))) {
		return tfvalue.String(attr.FormatSize(bytes))
	}
	return tfvalue.String(tfvalue.AsText(tfvalue.Int(bytes)))
}

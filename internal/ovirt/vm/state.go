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

// state gives the attributes for a reading, and notes in the record what is
// pending. Prior, a state or a plan, supplies spellings and what the engine does not report.
func (r reading) state(prior tfvalue.Object, rec *record) tfvalue.Object {
	values := maps.Clone(prior)
	values["pending_changes"] = tfvalue.Strings(r.readSettings(values, rec))
	readSecrets(values, prior, r.current, rec.Imported)
	r.readOrigin(values, rec)
	r.readPower(values, rec)
	readOverride(values, rec.Disks)
	values["owned_disk_ids"] = ownedDiskIDs(rec.Disks)
	keep := prior.Bool(keepUnmanagedName)
	if prior.Known("disks") {
		values["disks"] = diskEntries(rec.Disks, prior.Object("disks"), keep)
	}
	if prior.Known("nics") {
		values["nics"] = nicEntries(rec.NICs, prior.Object("nics"), keep)
	}
	return values
}

// readSettings reads the values of the next boot, and lists those that the guest does not run with yet.
func (r reading) readSettings(values tfvalue.Object, rec *record) (pending []string) {
	running := wire.Object{}
	for _, s := range settings() {
		prior := values[s.Name]
		switch {
		case s.adminOnly && !r.admin:
		case !s.deferrable():
			values[s.Name] = s.decode(r.current, prior)
		default:
			values[s.Name] = s.decode(r.next, prior)
			if (r.hasCopy() || s.shows == nextOnly) && !tfvalue.Equal(values[s.Name], s.decode(r.current, values[s.Name])) {
				pending = append(pending, s.Name)
				running[s.member] = r.current[s.member]
			}
		}
	}
	rec.Running = running
	slices.Sort(pending)
	return pending
}

// readOrigin keeps a known origin: the engine forgets that of a clone, and
// moves a VM that follows the latest version of its template.
func (r reading) readOrigin(values tfvalue.Object, rec *record) {
	template := r.current.String("template.id")
	values["effective_template_id"] = tfvalue.String(template)
	if values.Known("template_id") {
		return
	}
	if original := cmp.Or(r.current.String("original_template.id"), template); template == engine.BlankTemplateID && original != template {
		template = original
		if rec.Imported {
			values["clone"] = tfvalue.Bool(true)
		}
	}
	values["template_id"] = tfvalue.String(template)
}

func (r reading) readPower(values tfvalue.Object, rec *record) {
	status := r.current.String("status")
	values["status"] = tfvalue.String(status)
	if powerOf(status) == powerUnknown && values.Known("power_state") {
		return
	}
	values["power_state"] = tfvalue.String(powerOf(status))
	if values.Known("host_id") && rec.Host != "" {
		values["host_id"] = tfvalue.String(rec.Host)
	}
	addresses := addressesOf(rec.NICs, reportedDevices(r.current))
	if len(addresses) == 0 && powerOf(status) == powerRunning && hasStaticAddress(values) {
		return // The guest is booting, and gets the same address again.
	}
	values["ip_addresses"], values["ip_address"] = tfvalue.Strings(addresses), tfvalue.NullOf(tftypes.String)
	if len(addresses) > 0 {
		values["ip_address"] = tfvalue.String(addresses[0])
	}
}

// bytesOf reads a size that has passed validation.
func bytesOf(size tftypes.Value) int64 {
	bytes, _ := attr.ParseSize(tfvalue.AsText(size))
	return bytes
}

// sizeLike spells a size with a unit if the model has one, and else as bytes.
func sizeLike(model tftypes.Value, bytes int64) tftypes.Value {
	if tfvalue.Known(model) && tfvalue.AsText(model) != tfvalue.AsText(tfvalue.Int(bytesOf(model))) {
		return tfvalue.String(attr.FormatSize(bytes))
	}
	return tfvalue.String(tfvalue.AsText(tfvalue.Int(bytes)))
}

package vm

import (
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Machine is one VM for the length of one call from core. It is a [guest.Session], and steps act on it.
type Machine struct {
	// client is nil while the provider's own configuration is unknown.
	client *engine.Client
	diags  *diag.Diagnostics
	// id is empty for a new VM until it may exist.
	id string
	// planned holds the planned attributes in a create or an update, and else the prior ones.
	planned, prior, config tfvalue.Object
	want                   Wish
	// plan is the plan that is being made, if there is one.
	plan *plan
	// dataDiskIDs lists the disks whose data a replacement would lose.
	dataDiskIDs []string
	// arrivals says where the devices come from that the next look finds new.
	arrivals arrival

	// seen and have are the last reading, and the VM that it describes.
	seen reading
	have VM
	// status and marks follow what this call has done since that reading.
	status string
	marks  []string
	// hasCopy is whether the engine keeps a configuration for the next boot.
	hasCopy bool
	// initialization is the whole initialization as it is to be.
	initialization wire.Object

	mu     sync.Mutex
	rec    *record
	unlock func()

	// touched is whether the VM may have changed since the last reading.
	touched bool
	// started is whether this apply started the guest.
	started bool
	// inheritsProtection is whether a new VM's origin has delete protection.
	inheritsProtection bool
	// unplugged lists the settings that were to be hot-plugged, and had to be queued.
	unplugged []string
}

func newMachine(client *engine.Client, input guest.Input, rec *record) *Machine {
	prior := input.Prior
	if rec.Suggested {
		prior = withoutDevices(prior)
	}
	m := &Machine{
		client:   client,
		diags:    input.Diagnostics,
		id:       prior.String("id"),
		planned:  prior,
		prior:    prior,
		config:   input.Config,
		want:     Wish{Name: prior.String("name")},
		arrivals: unplanned,
		status:   prior.String("status"),
		rec:      rec,
	}
	switch {
	case prior == nil:
		m.arrivals = born
	case !rec.Seen && prior.Known("owned_disk_ids"):
		rec.rebuild(prior)
		m.arrivals = recovered
	case !rec.Seen:
		m.arrivals = found
	}
	if input.Planned != nil {
		m.planned = maps.Clone(input.Planned)
		m.want = readWish(m.planned, m.config)
		m.want.DiskIDSpace = m.id + rec.DiskSeed
	}
	return m
}

// Status implements [guest.Session].
func (m *Machine) Status() guest.Status {
	return guest.Status{ID: m.id, Power: guestPower(m.status), Marks: m.marks}
}

// Private implements [guest.Session].
func (m *Machine) Private() ([]byte, error) { return json.Marshal(m.rec) }

// Close implements [guest.Session].
func (m *Machine) Close() {
	if m.unlock != nil {
		m.unlock()
	}
}

// look reads the VM.
func (m *Machine) look(ctx context.Context) error {
	seen, err := read(ctx, m.client, m.planned, m.rec, m.arrivals)
	if err != nil {
		return err
	}
	m.seen, m.hasCopy, m.arrivals = seen, seen.hasCopy(), unplanned
	m.have = recall(m.state(), m.prior, m.rec)
	m.status, m.marks = m.have.Status, seen.marks
	return nil
}

// lookSettled reads the VM in a status that lasts. It does not wait for a
// shutdown where the VM is to be stopped anyway, as the guest may be ignoring it.
func (m *Machine) lookSettled(ctx context.Context, stopping bool) error {
	err := m.look(ctx)
	switch status := m.have.Status; {
	case err != nil:
		return err
	case status == engine.VMDown && m.hasCopy:
		// The engine is about to apply the copy, which StopVM waits for.
		err = m.client.StopVM(ctx, m.id, engine.StopOptions{})
	case engine.Passing(status) && (status != statusPoweringDown || !stopping):
		_, err = m.client.SettleVM(ctx, m.id)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return m.look(ctx)
}

// state gives the attributes for the last reading, in the plan's spelling.
func (m *Machine) state() tfvalue.Object {
	spelling := maps.Clone(m.planned)
	for _, name := range []string{"power_state", "ip_address", "ip_addresses"} {
		// A VM that does not answer keeps these, and must not take them from the plan.
		spelling[name] = m.prior[name]
	}
	if disks := m.planned.Object("disks"); disks != nil {
		// A disk that failed to leave keeps its entry.
		all := tfvalue.Object{}
		maps.Copy(all, m.prior.Object("disks"))
		maps.Copy(all, disks)
		spelling["disks"] = all.Value(m.planned["disks"].Type())
	}
	return m.seen.state(spelling, m.rec)
}

// note changes the record from a step that runs beside others.
func (m *Machine) note(change func(*record)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(m.rec)
}

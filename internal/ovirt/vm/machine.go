package vm

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// afterthought bounds the calls that must be made even after Ctrl-C or a timeout.
const afterthought = 15 * time.Second

func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), afterthought)
}

// Machine is one VM on the engine during one apply. Steps act on it.
type Machine struct {
	client *engine.Client
	id     string
	// planned holds the planned attributes, or on destroy the prior ones.
	planned, prior tfvalue.Object
	want           Wish
	// arrivals says where the devices come from that the next look finds new.
	arrivals arrival

	// seen and have are the last reading, and the VM that it describes.
	seen reading
	have VM
	// hasCopy is whether the engine keeps a configuration for the next boot.
	hasCopy bool
	// initialization is the whole initialization as it is to be.
	initialization wire.Object

	mu  sync.Mutex
	rec *record

	// touched is whether the VM may have changed since the last reading.
	touched bool
	// started and awaited say whether this apply started the guest and waited for its address.
	started, awaited bool
	// unplugged lists the settings that were to be hot-plugged, and had to be queued.
	unplugged []string
	notices   []guest.Notice
}

func newMachine(client *engine.Client, planned, prior tfvalue.Object, rec *record) *Machine {
	m := &Machine{client: client, id: planned.String("id"), planned: planned, prior: prior, rec: rec, arrivals: unplanned}
	if !rec.Seen {
		m.arrivals = found
	}
	return m
}

// look reads the VM.
func (m *Machine) look(ctx context.Context) error {
	seen, err := read(ctx, m.client, m.planned, m.rec, m.arrivals)
	if err != nil {
		return err
	}
	m.seen, m.hasCopy, m.arrivals = seen, seen.hasCopy(), unplanned
	m.have = recall(m.state(), m.prior, m.rec)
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

package vm

import (
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Machine is one VM for the duration of one call from Terraform. It implements [guest.Session], and steps act
// on it.
type Machine struct {
	// client is nil while the provider's own configuration is unknown.
	client *engine.Client
	diags  *diag.Diagnostics
	// id is empty for a new VM until the engine may have created it.
	id string
	// planned holds the planned attributes in a create or an update, and otherwise the prior ones.
	planned, prior, config tfvalue.Object
	want                   Desired
	// plan is the plan in progress, or nil.
	plan *plan
	// dataDiskIDs lists the disks whose data a replacement would lose.
	dataDiskIDs []string
	// newDeviceSource is the source to record for any new device that the next read finds.
	newDeviceSource deviceSource

	// observed is the engine's last response, and have is the VM that it describes.
	observed observation
	have     VM
	// status and marks also reflect what this call has done since the last read.
	status api.VmStatus
	marks  []string
	// hasNextRun is true if the engine has a next-run configuration for the VM.
	hasNextRun bool
	// initialization is the complete desired initialization, including undeclared fields.
	initialization wire.Object

	// mu guards the private state while steps run concurrently.
	mu      sync.Mutex
	private *privateState
	unlock  func()

	// mayHaveChanged is true if the VM may have changed since the last read.
	mayHaveChanged bool
	// started is true if this apply started the guest.
	started bool
	// inheritsProtection is true if a new VM's origin has delete protection.
	inheritsProtection bool
	// failedHotPlugs lists the settings whose hot plug failed, and that were queued instead.
	failedHotPlugs []string
	// made holds the ids of the disks and NICs that this apply has made.
	made []string
	// rolledBack is true once the former settings are back.
	rolledBack bool
	// blockingSnapshots are the provider's own snapshots that hold a disk which must outlive the VM.
	blockingSnapshots []guest.Snapshot
}

func newMachine(client *engine.Client, input guest.Input, private *privateState) *Machine {
	prior := input.Prior
	if private.KeysSuggested {
		prior = withoutDevices(prior)
	}
	m := &Machine{
		client:          client,
		diags:           input.Diagnostics,
		id:              prior.String("id"),
		planned:         prior,
		prior:           prior,
		config:          input.Config,
		want:            Desired{Name: prior.String("name")},
		newDeviceSource: addedAfterPlan,
		status:          api.VmStatus(prior.String("status")),
		private:         private,
	}
	switch {
	case prior == nil:
		m.newDeviceSource = fromTemplate
	case !private.Seen && prior.Known("owned_disk_ids"):
		private.rebuild(prior)
		m.newDeviceSource = foundAtRebuild
	case !private.Seen:
		m.newDeviceSource = foundAtImport
	}
	if input.Planned != nil {
		m.planned = maps.Clone(input.Planned)
		m.want = readDesired(m.planned, m.config)
		m.want.DiskIDNamespace = m.id + private.DiskSeed
		m.want.Origin = rebuildOrigin(m.planned, prior, private)
	}
	return m
}

// Status implements [guest.Session].
func (m *Machine) Status() guest.Status {
	return guest.Status{ID: m.id, Power: guestPower(m.status), Marks: m.marks}
}

// Private implements [guest.Session].
func (m *Machine) Private() ([]byte, error) { return json.Marshal(m.private) }

// Close implements [guest.Session].
func (m *Machine) Close() {
	if m.unlock != nil {
		m.unlock()
	}
}

// reload reads the VM from the engine again.
func (m *Machine) reload(ctx context.Context) error {
	seen, err := read(ctx, m.client, m.planned, m.private, m.newDeviceSource)
	if err == nil {
		err = m.addGroups(ctx, seen, false)
	}
	if err != nil {
		return err
	}
	m.observed = seen
	m.hasNextRun = seen.hasNextRun()
	m.newDeviceSource = addedAfterPlan
	m.have = fromState(m.state(), m.prior, m.private)
	m.status = m.have.Status
	m.marks = seen.marks
	return nil
}

// reloadWhenStable reads the VM once its status is stable. If the VM is going to be stopped anyway, it does not
// wait for a shutdown in progress, because the guest may be ignoring it.
func (m *Machine) reloadWhenStable(ctx context.Context, stopping bool) error {
	err := m.reload(ctx)
	switch status := m.have.Status; {
	case err != nil:
		return err
	case status == api.VmStatusDown && m.hasNextRun:
		// The engine is about to apply the next-run configuration. StopVM waits for that.
		err = m.client.StopVM(ctx, m.id, engine.StopOptions{})
	case engine.IsTransitional(status) && (status != api.VmStatusPoweringDown || !stopping):
		_, err = m.client.WaitForStableVM(ctx, m.id)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return m.reload(ctx)
}

// state returns the attributes as last read. Values that equal the planned ones keep the plan's spelling.
func (m *Machine) state() tfvalue.Object {
	spelling := maps.Clone(m.planned)
	for _, name := range []string{"power_state", "ip_address", "ip_addresses"} {
		// An unreachable VM keeps its prior values for these, and must not take them from the plan.
		spelling[name] = m.prior[name]
	}
	if m.want.Origin.Set {
		spelling[originName] = m.prior[originName] // Only the boot disk's mark can say that it has changed.
	}
	if disks := m.planned.Object("disks"); disks != nil {
		// A disk that could not be removed keeps its entry.
		all := tfvalue.Object{}
		maps.Copy(all, m.prior.Object("disks"))
		maps.Copy(all, disks)
		spelling["disks"] = all.Value(m.planned["disks"].Type())
	}
	return m.observed.state(spelling, m.private)
}

// updatePrivate changes the private state. It is safe to call from steps that run concurrently.
func (m *Machine) updatePrivate(change func(*privateState)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(m.private)
}

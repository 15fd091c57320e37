package vm

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The engine keeps the pending changes of a running VM in its next-run configuration, which is a complete copy
// of its settings. An update with next_run is merged into that copy. Any other update overwrites it.

var errPoolVersion = errors.New("use_latest_template_version would have the engine make a pool's VM again, " +
	"with new disks. Set it on the pool instead")

// put sends an update of the VM. It adds the VM's marks to a new comment, so that they are not lost.
func (m *Machine) put(ctx context.Context, body wire.Object, params ...api.UpdateVmParams) (wire.Object, error) {
	if body.Has("comment") {
		body = maps.Clone(body)
		body["comment"] = engine.WithMarks(body.String("comment"), m.marks)
	}
	return m.client.Do(ctx, api.UpdateVm(m.id, nil, params...).WithBody(body).Call)
}

func (m *Machine) update(ctx context.Context, changed []setting, values tfvalue.Object) (wire.Object, error) {
	body, err := encode(changed, values)
	if err != nil {
		return nil, err
	}
	if body.Bool("use_latest_template_version") && m.observed.current.Has("vm_pool") {
		return nil, errPoolVersion
	}
	if body.Has("lease.storage_domain") && m.have.hasGuest() && tfvalue.AsText(m.have.current("lease")) != "" {
		// The lease of a running VM must be removed before it can be put on another domain.
		if _, err := m.put(ctx, wire.Object{"lease": wire.Object{}}); err != nil {
			return nil, err
		}
	}
	return m.put(ctx, body)
}

// updateStopped updates a stopped VM. A new cluster is sent first and alone, because it resets other settings.
func (m *Machine) updateStopped(ctx context.Context, changed []setting, values tfvalue.Object) error {
	if i := slices.Index(settingNames(changed), "cluster_id"); i >= 0 {
		if _, err := m.update(ctx, changed[i:i+1], values); err != nil || len(changed) == 1 {
			return err
		}
		changed = slices.Delete(slices.Clone(changed), i, i+1)
	}
	_, err := m.update(ctx, changed, values)
	return err
}

// applyRunning hot-plugs what it can, and queues the other changes along with those already pending.
func (e settingChanges) applyRunning(ctx context.Context, m *Machine) error {
	if len(e.hot) == 0 && (m.hasNextRun || len(e.queued) > 0) {
		return m.queue(ctx, slices.Concat(e.live, e.queued), e.values)
	}
	var missed []setting
	err := m.overwriteNextRun(ctx, e, func() (err error) {
		missed, err = e.hotPlug(ctx, m)
		return err
	})
	if err != nil {
		return err
	}
	m.failedHotPlugs = settingNames(missed)
	return m.requeue(ctx, slices.Concat(e.queued, missed), e.values)
}

// hotPlug makes the changes that take effect immediately, and returns those that did not. It has to compare the
// response, because the engine reports a failed hot plug as a success.
func (e settingChanges) hotPlug(ctx context.Context, m *Machine) (missed []setting, err error) {
	immediate := slices.Concat(e.live, e.hot)
	response, err := m.update(ctx, immediate, e.values)
	if errors.Is(err, engine.ErrCannotHotPlug) {
		return immediate, nil
	}
	for _, s := range e.hot {
		if s.differs(e.values[s.Name], s.decode(response, e.values[s.Name])) {
			missed = append(missed, s)
		}
	}
	return missed, err
}

// overwriteNextRun runs a write that overwrites the next-run configuration. If the write fails, it queues the
// pending changes again. If the write succeeds, the caller must do so.
func (m *Machine) overwriteNextRun(ctx context.Context, e settingChanges, write func() error) error {
	if !m.hasNextRun {
		return write()
	}
	if _, pending := m.have.Running["memory"]; pending {
		// The engine refuses the write unless it leaves the queued memory as it is.
		limits := []setting{settingNamed("memory"), settingNamed("memory_guaranteed"), settingNamed("maximum_memory")}
		values := tfvalue.Object{}
		for _, s := range limits {
			values[s.Name] = m.have.current(s.Name)
			if slices.Contains(settingNames(e.hot), s.Name) {
				values[s.Name] = e.values[s.Name]
			}
		}
		if err := m.queue(ctx, limits, values); err != nil {
			return err
		}
	}
	err := write()
	if err != nil {
		ctx, cancel := guest.CleanupContext(ctx)
		defer cancel()
		return errors.Join(err, m.requeue(ctx, nil, m.have.Settings))
	}
	return nil
}

// requeue queues the given settings, along with the changes that were pending before the next-run
// configuration was overwritten.
func (m *Machine) requeue(ctx context.Context, more []setting, values tfvalue.Object) error {
	for _, s := range settings() {
		if _, pending := m.have.Running[s.Name]; pending && s.send == nil {
			more = append(more, s)
		}
	}
	if len(more) > 0 {
		if err := m.queue(ctx, more, values); err != nil {
			return err
		}
	}
	if _, pending := m.have.Running["graphics_protocols"]; pending {
		return m.changeConsoles(ctx, m.have.Settings["graphics_protocols"])
	}
	return nil
}

// queue merges settings into the next-run configuration. Those that can change live take effect immediately.
func (m *Machine) queue(ctx context.Context, changed []setting, values tfvalue.Object) error {
	body, err := encode(changed, values)
	if err != nil {
		return err
	}
	if len(m.initialization) > 0 {
		// The next-run configuration lacks some fields of the initialization, so a merge would erase them.
		body[initializationField] = m.initialization
	}
	if err := m.putNextRun(ctx, body); err != nil {
		return err
	}
	for _, s := range changed {
		if s.reportedViews == runningOnly {
			m.private.Queued = withField(m.private.Queued, s.rootField, body.Get(s.rootField))
		}
	}
	return nil
}

// putNextRun updates the next-run configuration. It repeats the queued fields that the engine's next-run view
// omits, because the engine merges the update into that view and would drop them.
func (m *Machine) putNextRun(ctx context.Context, body wire.Object) error {
	whole := wire.Object{}
	maps.Copy(whole, m.private.Queued)
	maps.Copy(whole, body)
	_, err := m.put(ctx, whole, api.UpdateVmParams{NextRun: new(true)})
	m.hasNextRun = m.hasNextRun || err == nil
	return err
}

// saveRunningValue saves the value that the guest runs with, before a change makes the engine stop reporting it.
func (m *Machine) saveRunningValue(field string) {
	if m.have.hasGuest() {
		m.private.Running = withField(m.private.Running, field, m.observed.current.Get(field))
	}
}

// withField sets a field of a document, and creates the document if it is nil.
func withField(doc wire.Object, field string, value wire.Value) wire.Object {
	if doc == nil {
		doc = wire.Object{}
	}
	doc.Set(field, value)
	return doc
}

package vm

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The engine keeps the pending changes of a running VM as one whole copy of its
// settings. An update with next_run merges onto that copy; any other overwrites it.

var errPoolVersion = errors.New("use_latest_template_version would have the engine make a pool's VM again, " +
	"with new disks. Set it on the pool instead")

func (m *Machine) put(ctx context.Context, body wire.Object, query url.Values) (wire.Object, error) {
	if body.Has("comment") {
		body = maps.Clone(body)
		body["comment"] = engine.WithMarks(body.String("comment"), m.marks)
	}
	return m.client.Do(ctx, engine.Call{Op: "UpdateVm", Args: []string{m.id}, Query: query, Body: body})
}

func (m *Machine) update(ctx context.Context, changed []setting, values tfvalue.Object) (wire.Object, error) {
	body, err := encode(changed, values)
	if err != nil {
		return nil, err
	}
	if body.Bool("use_latest_template_version") && m.seen.current.Has("vm_pool") {
		return nil, errPoolVersion
	}
	if body.Has("lease.storage_domain") && m.have.alive() && tfvalue.AsText(m.have.current("lease")) != "" {
		// A running VM's lease cannot move in one go.
		if _, err := m.put(ctx, wire.Object{"lease": wire.Object{}}, nil); err != nil {
			return nil, err
		}
	}
	return m.put(ctx, body, nil)
}

// updateStopped changes the cluster on its own, as that resets other settings.
func (m *Machine) updateStopped(ctx context.Context, changed []setting, values tfvalue.Object) error {
	if i := slices.Index(names(changed), "cluster_id"); i >= 0 {
		if _, err := m.update(ctx, changed[i:i+1], values); err != nil || len(changed) == 1 {
			return err
		}
		changed = slices.Delete(slices.Clone(changed), i, i+1)
	}
	_, err := m.update(ctx, changed, values)
	return err
}

// applyRunning plugs what it can, and queues the rest beside what was pending.
func (e edit) applyRunning(ctx context.Context, m *Machine) error {
	if len(e.hot) == 0 && (m.hasCopy || len(e.queued) > 0) {
		return m.queue(ctx, slices.Concat(e.atOnce, e.queued), e.values)
	}
	var missed []setting
	err := m.overwriting(ctx, e, func() (err error) {
		missed, err = e.plug(ctx, m)
		return err
	})
	if err != nil {
		return err
	}
	m.unplugged = names(missed)
	return m.requeue(ctx, slices.Concat(e.queued, missed), e.values)
}

// plug makes the changes that take effect now, and lists those that did not:
// the engine answers a failed hot plug as if it had worked.
func (e edit) plug(ctx context.Context, m *Machine) (missed []setting, err error) {
	answer, err := m.update(ctx, slices.Concat(e.atOnce, e.hot), e.values)
	if engine.Says(err, "not dividable") || engine.Says(err, "not available on the host") {
		return slices.Concat(e.atOnce, e.hot), nil
	}
	return slices.DeleteFunc(slices.Clone(e.hot), func(s setting) bool {
		return !s.differs(e.values[s.Name], s.decode(answer, e.values[s.Name]))
	}), err
}

// overwriting runs a write that overwrites the copy. If it succeeds, the caller
// must queue again what was pending.
func (m *Machine) overwriting(ctx context.Context, e edit, write func() error) error {
	if !m.hasCopy {
		return write()
	}
	if _, pending := m.have.Running["memory"]; pending {
		// The engine refuses the write unless it leaves the queued memory as it is.
		limits := []setting{settingNamed("memory"), settingNamed("memory_guaranteed"), settingNamed("maximum_memory")}
		values := tfvalue.Object{}
		for _, s := range limits {
			if values[s.Name] = m.have.current(s.Name); slices.Contains(names(e.hot), s.Name) {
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

// requeue puts back what was pending in a copy that has been overwritten, along with more.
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

// queue merges settings onto the copy. Those that can change at once still do.
func (m *Machine) queue(ctx context.Context, changed []setting, values tfvalue.Object) error {
	body, err := encode(changed, values)
	if err != nil {
		return err
	}
	if len(m.initialization) > 0 {
		// The copy lacks some of its members, and merging onto it would erase them.
		body[initializationMember] = m.initialization
	}
	if err := m.putNext(ctx, body); err != nil {
		return err
	}
	for _, s := range changed {
		if s.shows == runningOnly {
			m.rec.Queued = with(m.rec.Queued, s.member, body.Get(s.member))
		}
	}
	return nil
}

// putNext repeats the queued members that the engine would drop, as it merges onto a view without them.
func (m *Machine) putNext(ctx context.Context, body wire.Object) error {
	whole := wire.Object{}
	maps.Copy(whole, m.rec.Queued)
	maps.Copy(whole, body)
	_, err := m.put(ctx, whole, url.Values{"next_run": {"true"}})
	m.hasCopy = m.hasCopy || err == nil
	return err
}

// noteRunning remembers a member as the guest runs it, before a change hides that.
func (m *Machine) noteRunning(member string) {
	if m.have.alive() {
		m.rec.Running = with(m.rec.Running, member, m.seen.current.Get(member))
	}
}

// with sets a member of a document that may be nil.
func with(doc wire.Object, member string, value wire.Value) wire.Object {
	if doc == nil {
		doc = wire.Object{}
	}
	doc.Set(member, value)
	return doc
}

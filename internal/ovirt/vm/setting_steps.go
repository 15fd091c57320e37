package vm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// edit is a set of changes to the VM's own document, by how the engine takes
// each while the guest runs.
type edit struct {
	// values holds every setting as it is to be.
	values tfvalue.Object

	atOnce, hot, queued, offline []setting
	// restarts names the queued settings that the guest does not run with already.
	restarts []string
}

// implied gives the omitted settings that must move for the declared ones to be valid.
func implied(have VM, want Wish) tfvalue.Object {
	values := memoryLimits(have, want)
	if value, ok := impliedTimeZone(have, want); ok {
		values["timezone"] = value
	}
	if value, ok := impliedInstanceType(have, want); ok {
		values[instanceTypeName] = value
	}
	if _, declared := want.Settings["lease"]; declared || have.Settings.String("lease") == "" {
		return values
	}
	switch availability := want.Settings["high_availability"]; {
	case tfvalue.Unknown(availability):
		values["lease"] = tfvalue.UnknownOf(tftypes.String)
	case tfvalue.Known(availability) && !tfvalue.AsBool(availability):
		values["lease"] = tfvalue.String("")
	}
	return values
}

// changes lists the settings to write, and gives want with the implied ones.
func changes(have VM, want Wish) ([]setting, Wish) {
	if more := implied(have, want); len(more) > 0 {
		maps.Copy(more, want.Settings)
		want.Settings = more
	}
	var changed []setting
	for _, s := range settings() {
		if s.differs(want.Settings[s.Name], have.Settings[s.Name]) {
			changed = append(changed, s)
		}
	}
	return changed, want
}

func settingSteps(have VM, want Wish) steps {
	changed, want := changes(have, want)
	var before, after steps
	var e edit
	initialize, offline := len(want.Secrets) > 0, false
	certain := initialize
	for _, s := range changed {
		switch {
		case s.member == initializationMember:
			initialize, certain = true, certain || !have.Imported || !s.Block && s.Name != scriptName
		case s.Name == "cd_iso":
			// A missing image fails every other update, so it goes first.
			before = append(before, sendStep(s, have, want.Settings[s.Name]))
		case s.send != nil:
			after, offline = append(after, sendStep(s, have, want.Settings[s.Name])), offline || s.Cost == markOffline
			if s.Name == "numa_nodes" && !tfvalue.Empty(have.Settings[s.Name]) {
				// The old nodes may not fit the new CPUs and memory.
				before = append(before, sendStep(s, have, tfvalue.List(s.Type)))
			}
		default:
			e.add(s, have, want)
		}
	}
	if len(changed) > 0 {
		// The steps below name only the settings that make them need a restart.
		before = append(before, step{Attributes: names(changed)})
	}
	if initialize {
		before = append(before, initializationStep(want, certain))
	}
	if len(changed) > 0 {
		e.values = maps.Clone(have.Settings)
		maps.Copy(e.values, want.Settings)
	}
	for i := range after {
		if want.Unqueued && after[i].Cost == guest.NextBoot {
			after[i].Cost = guest.Offline
		}
	}
	return slices.Concat(before, e.steps(have, offline || want.Unqueued), after)
}

func (e *edit) add(s setting, have VM, want Wish) {
	switch {
	case s.Cost == markOffline, s.member == "placement_policy" && pinnedElsewhere(have, want),
		s.Name == "virtio_scsi_enabled" && dropsController(have, want):
		e.offline = append(e.offline, s)
	case s.Cost == markLive, s.Name == instanceTypeName && !namesInstanceType(want.Settings):
		e.atOnce = append(e.atOnce, s)
	case !s.differs(want.Settings[s.Name], have.current(s.Name)):
		// This takes back a pending change.
		e.queued = append(e.queued, s)
	case s.Cost == markHot && pluggable(s.Name, have, want):
		e.hot = append(e.hot, s)
	default:
		e.queued, e.restarts = append(e.queued, s), append(e.restarts, s.Name)
	}
}

// steps gives the edit's steps. What is queued may depend on a change that needs
// the VM stopped, so beside one, or if asked to, it waits for the stop too.
func (e edit) steps(have VM, awaitStop bool) steps {
	var whileStopped []setting
	switch {
	case !have.alive():
		whileStopped = slices.Concat(e.offline, e.atOnce, e.hot, e.queued)
		e.atOnce, e.hot, e.queued = nil, nil, nil
	case awaitStop || len(e.offline) > 0:
		whileStopped, e.queued = slices.Concat(e.offline, e.queued), nil
	}
	var all steps
	if online := slices.Concat(e.atOnce, e.hot, e.queued); len(online) > 0 {
		all = append(all, step{Name: "change " + strings.Join(names(online), ", "), Run: e.applyRunning})
		if len(e.queued) > 0 && len(e.restarts) > 0 {
			all[0].Cost, all[0].Attributes = guest.NextBoot, e.restarts
		}
	}
	if len(whileStopped) > 0 {
		all = append(all, step{
			Name: "change " + strings.Join(names(whileStopped), ", "), Cost: guest.Offline,
			Attributes: slices.Concat(names(e.offline), e.restarts),
			Run:        func(ctx context.Context, m *Machine) error { return m.updateStopped(ctx, whileStopped, e.values) },
		})
	}
	return all
}

// sendStep changes a setting that has a URL of its own.
func sendStep(s setting, have VM, value tftypes.Value) step {
	cost := costOf(s)
	if cost == guest.NextBoot && !s.differs(value, have.current(s.Name)) {
		cost = guest.Live
	}
	return step{
		Name: "change " + s.Name, Attributes: []string{s.Name}, Cost: cost,
		Run: func(ctx context.Context, m *Machine) error {
			if s.shows == nextOnly {
				m.noteRunning(s.member)
			}
			return s.send(m, ctx, value)
		},
	}
}

// costOf gives the cost of a change at best.
func costOf(s setting) guest.Cost {
	switch {
	case s.Cost == markOffline:
		return guest.Offline
	case s.Cost == markHot, !s.deferrable():
		return guest.Live
	}
	return guest.NextBoot
}

// catchUpSteps looks at the stopped VM once more. The engine drops a queued
// configuration that fails validation, and some changes undo others: a new
// cluster clears pinned hosts and labels, and new pinned hosts clear host devices.
func catchUpSteps(have VM, want Wish, configuring steps) steps {
	if !slices.ContainsFunc(configuring, func(s step) bool { return s.Cost.NeedsRestart() }) {
		return nil
	}
	moved := func(name string) bool { return settingNamed(name).differs(want.Settings[name], have.Settings[name]) }
	if !have.alive() && !moved("cluster_id") && !moved("placement_policy_host_ids") {
		return nil
	}
	return steps{{Name: "finish its changes", Cost: guest.Offline, Run: func(ctx context.Context, m *Machine) error {
		if err := m.look(ctx); err != nil {
			return err
		}
		want.Secrets = nil
		return runEach(ctx, m, settingSteps(m.have, want))
	}}}
}

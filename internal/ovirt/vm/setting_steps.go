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

// settingChanges is a set of changes to the VM's own document, grouped by how the engine applies them to a
// running guest.
type settingChanges struct {
	// values holds the desired value of every setting.
	values tfvalue.Object

	live, hot, queued, offline []setting
	// restarts names the queued settings whose new value differs from the running one.
	restarts []string
}

// impliedSettings returns the omitted settings that must change for the declared ones to be valid.
func impliedSettings(have VM, want Desired) tfvalue.Object {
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

// changedSettings returns the settings to write, and want with the implied settings added.
func changedSettings(have VM, want Desired) ([]setting, Desired) {
	if more := impliedSettings(have, want); len(more) > 0 {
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

// settingSteps returns the steps that change the VM's settings.
func settingSteps(have VM, want Desired) steps {
	changed, want := changedSettings(have, want)
	var before, after steps
	var e settingChanges
	offline := false
	initialize := len(want.Secrets) > 0
	certain := initialize
	for _, s := range changed {
		switch {
		case s.rootField == initializationField:
			// An import reads neither the blocks nor the script, so they may only seem to differ.
			unread := have.Imported && (s.Block || s.Name == scriptName)
			initialize = true
			certain = certain || !unread
		case s.Name == "cd_iso":
			// If the old image is missing, every other update fails, so the CD is changed first.
			before = append(before, sendStep(s, have, want.Settings[s.Name]))
		case s.send != nil:
			after = append(after, sendStep(s, have, want.Settings[s.Name]))
			offline = offline || s.Cost == costOffline
			if s.Name == "numa_nodes" && !tfvalue.Empty(have.Settings[s.Name]) {
				// The old nodes may not fit the new CPUs and memory.
				before = append(before, sendStep(s, have, tfvalue.List(s.Type)))
			}
		default:
			e.add(s, have, want)
		}
	}
	if len(changed) > 0 {
		// This step runs nothing. It names all changed settings, as the others name only those that need a
		// restart.
		before = append(before, step{Attributes: settingNames(changed)})
	}
	if initialize {
		rebuilds := want.Origin.differs(have.Settings.String(originName)) // The guest then initializes again.
		before = append(before, initializationStep(want, certain && !rebuilds))
	}
	if len(changed) > 0 {
		e.values = maps.Clone(have.Settings)
		maps.Copy(e.values, want.Settings)
	}
	for i := range after {
		// The groups of another cluster can be joined only once the VM is there.
		awaitsCluster := after[i].Attributes[0] == groupsName && slices.Contains(settingNames(changed), "cluster_id")
		if want.SendWhileStopped && after[i].Cost == guest.NextBoot || awaitsCluster {
			after[i].Cost = guest.Offline
		}
	}
	return slices.Concat(before, e.steps(have, offline || want.SendWhileStopped), after)
}

func (e *settingChanges) add(s setting, have VM, want Desired) {
	switch {
	case s.Cost == costOffline, s.rootField == "placement_policy" && pinnedElsewhere(have, want),
		s.Name == "virtio_scsi_enabled" && dropsController(have, want):
		e.offline = append(e.offline, s)
	case s.Cost == costLive, s.Name == instanceTypeName && !namesInstanceType(want.Settings):
		e.live = append(e.live, s)
	case !s.differs(want.Settings[s.Name], have.current(s.Name)):
		// The new value is the running one, so this cancels a pending change.
		e.queued = append(e.queued, s)
	case s.Cost == costHot && pluggable(s.Name, have, want):
		e.hot = append(e.hot, s)
	default:
		e.queued = append(e.queued, s)
		e.restarts = append(e.restarts, s.Name)
	}
}

// steps returns the edit's steps. A queued change may depend on one that needs the VM stopped. So if there is
// such a change, or if awaitStop is true, the queued changes are also sent while the VM is stopped.
func (e settingChanges) steps(have VM, awaitStop bool) steps {
	var whileStopped []setting
	switch {
	case !have.hasGuest():
		whileStopped = slices.Concat(e.offline, e.live, e.hot, e.queued)
		e.live, e.hot, e.queued = nil, nil, nil
	case awaitStop || len(e.offline) > 0:
		whileStopped = slices.Concat(e.offline, e.queued)
		e.queued = nil
	}
	var all steps
	if online := slices.Concat(e.live, e.hot, e.queued); len(online) > 0 {
		all = append(all, step{Name: "change " + strings.Join(settingNames(online), ", "), Run: e.applyRunning})
		if len(e.queued) > 0 && len(e.restarts) > 0 {
			all[0].Cost = guest.NextBoot
			all[0].Attributes = e.restarts
		}
	}
	if len(whileStopped) > 0 {
		all = append(all, step{
			Name: "change " + strings.Join(settingNames(whileStopped), ", "), Cost: guest.Offline,
			Attributes: slices.Concat(settingNames(e.offline), e.restarts),
			Run: func(ctx context.Context, m *Machine) error {
				return m.updateStopped(ctx, whileStopped, e.values)
			},
		})
	}
	return all
}

// sendStep returns the step that changes a setting with its own URL.
func sendStep(s setting, have VM, value tftypes.Value) step {
	cost := costOf(s)
	if cost == guest.NextBoot && !s.differs(value, have.current(s.Name)) {
		cost = guest.Live
	}
	return step{
		Name: "change " + s.Name, Attributes: []string{s.Name}, Cost: cost,
		Run: func(ctx context.Context, m *Machine) error {
			if s.reportedViews == nextOnly {
				m.saveRunningValue(s.rootField)
			}
			return s.send(m, ctx, value)
		},
	}
}

// costOf returns the lowest cost that a change to the setting can have.
func costOf(s setting) guest.Cost {
	switch {
	case s.Cost == costOffline:
		return guest.Offline
	case s.Cost == costHot, !s.deferrable():
		return guest.Live
	}
	return guest.NextBoot
}

// catchUpSteps returns a step that reads the stopped VM again and repeats any change that was lost. The engine
// drops a next-run configuration that fails validation. Some changes also undo others: a new cluster clears
// pinned hosts and labels, and new pinned hosts clear host devices.
func catchUpSteps(have VM, want Desired, configuring steps) steps {
	if !slices.ContainsFunc(configuring, func(s step) bool { return s.Cost.NeedsRestart() }) {
		return nil
	}
	moved := func(name string) bool { return settingNamed(name).differs(want.Settings[name], have.Settings[name]) }
	if !have.hasGuest() && !moved("cluster_id") && !moved("placement_policy_host_ids") {
		return nil
	}
	return steps{{Name: "finish its changes", Cost: guest.Offline, Run: func(ctx context.Context, m *Machine) error {
		if err := m.reload(ctx); err != nil {
			return err
		}
		want.Secrets = nil
		return runEach(ctx, m, settingSteps(m.have, want))
	}}}
}

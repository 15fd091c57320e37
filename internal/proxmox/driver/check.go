package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// skipChecksAdvice covers the case that the checks cannot detect: the same apply creates the storage, bridge
// or image by some means other than this provider block.
const skipChecksAdvice = " If the same apply makes it by other means than this provider block, set " +
	engine.SkipPlanChecksVariable + "=1."

// rawOnlyStorages are the storage types that hold block devices instead of files.
var rawOnlyStorages = []string{"lvmthin", "zfspool", "zfs", "rbd", "iscsi", "iscsidirect"}

// checkPlan fails a plan that cannot work. A check that the engine does not respond to is skipped, and the
// apply reports any problem.
func (m *Machine) checkPlan(ctx context.Context, plan *guest.Plan[*Machine], cs *ChangeSet) {
	diags := m.input.Diagnostics
	if cs.Prior.Bool("template") && cs.Values.Known("template") && !cs.Values.Bool("template") {
		cs.Refuse(cs.Name+" cannot stop being a template",
			"Proxmox VE cannot turn a template back. Set template = true again, and clone it or replace it.")
	}
	if plan.NeverRestarts && m.power != Stopped && plan.Power != guest.Stopped {
		cs.refuseStandaloneMoves()
	}
	warned := len(cs.Steps().Notices())
	if m.input.Configured {
		m.reportRequirements(cs)
		if m.Client.Getenv(engine.SkipPlanChecksVariable) == "" {
			if cs.Values.Known(nodeSetAttribute) {
				m.checkNodeSet(ctx, cs)
			}
			if cs.Values.Known("node_name") {
				m.checkOnNode(ctx, cs)
			}
		}
		m.announceHAManager(ctx, plan, cs)
		m.checkSnapshots(ctx, plan, cs)
	}
	m.announceUndo(plan, cs)
	announcePruning(plan, cs)
	if notices := cs.Steps().Notices(); len(notices) > warned {
		guest.Warn(diags, notices...) // Diagnostics ignore duplicates.
	}
	for _, refusal := range cs.Refusals {
		diags.AddError(refusal.Summary, refusal.Detail)
	}
}

// checkOnNode makes the checks that depend on the guest's node.
func (m *Machine) checkOnNode(ctx context.Context, cs *ChangeSet) {
	m.checkVolumes(ctx, cs)
	m.checkBridges(ctx, cs)
	m.checkMigration(ctx, cs)
	m.checkClone(ctx, cs)
	m.checkRestore(ctx, cs)
	m.guestType.Check(ctx, m, cs)
}

// IsPlanned reports whether this run has yet to create an object that the guest refers to. That holds only in a
// plan, because core applies a guest after its dependencies.
func (m *Machine) IsPlanned(name string) bool {
	return m.input.Planned == nil && m.Client.IsPlanned(name)
}

func (m *Machine) reportRequirements(cs *ChangeSet) {
	for _, requirement := range cs.Requirements {
		switch err := requirement.Check(m.Client); {
		case err == nil:
		case requirement.Repair:
			cs.Notice(fmt.Sprintf("This login cannot repair %s of %s", requirement.Attribute, cs.Name), err.Error()+".")
		default:
			cs.Refuse(fmt.Sprintf("This login cannot set %s of %s", requirement.Attribute, cs.Name), err.Error()+".")
		}
	}
}

// refuseStandaloneMoves enforces restart = "never" when moving a proxmox_disk would restart the guest.
func (cs *ChangeSet) refuseStandaloneMoves() {
	for _, v := range cs.volumes {
		standalone := cs.Current.Owners[v.Current] == engine.DiskOwner
		if standalone && v.UnknownVolume != "" && v.Storage != "" && v.Storage != StorageOf(v.Current) {
			cs.Refuse(fmt.Sprintf(`%s cannot have %s moved while restart is "never"`, cs.Name, v.Label),
				"A proxmox_disk moves only while its guest is down. Stop the guest first, or allow the restart.")
		}
	}
}

// Node returns the node on which the guest will be, or "" while that is unknown.
func (cs *ChangeSet) Node() string {
	if cs.IsNew() || cs.Migrates() {
		return cmp.Or(cs.trialNode, cs.chosenNode, cs.Values.String("node_name"))
	}
	return cs.Current.Node
}

func (m *Machine) checkVolumes(ctx context.Context, cs *ChangeSet) {
	for _, v := range cs.volumes {
		// A clone's block may describe an inherited disk, in which case it does not choose a storage.
		inherited := cs.IsNew() && IsCopy(cs.Values) && !v.StorageDeclared
		needsStorage := v.Desired == "" || v.Moves
		unknown := v.Storage == "" || v.MayMove || v.UnknownVolume != ""
		if inherited || !needsStorage || unknown {
			continue
		}
		isEdit := StorageOf(cs.Applied().volumeIn(v.Slot)) != v.Storage
		storage := m.CheckStorage(ctx, cs, v.Label+"."+v.StorageAttribute, v.Storage, isEdit)
		if storage != nil && v.Format != "" && v.Format != "raw" && slices.Contains(rawOnlyStorages, storage.Type) {
			summary := fmt.Sprintf("%s cannot have %s in the format %s", cs.Name, v.Label, v.Format)
			cs.RefuseEdit(isEdit, summary, fmt.Sprintf(
				`Storage %q is of the type %s, which holds only raw volumes. `+
					`Set file_format = "raw", or leave it out.`,
				storage.ID, storage.Type))
		}
	}
}

// CheckStorage refuses a storage that cannot take the guest's volumes. It returns the storage if it can.
func (m *Machine) CheckStorage(ctx context.Context, cs *ChangeSet, attribute, id string, isEdit bool) *engine.Storage {
	content := m.layout.Volumes.Content
	storage, all, err := m.Client.FindStorage(ctx, cs.Node(), id)
	switch {
	case err != nil || len(all) == 0 || m.IsPlanned(id):
		// A login that sees no storage may be granted its privileges during this apply.
		return nil
	case storage != nil && storage.Accepts(content):
		return storage
	}
	var fitting []string
	for _, other := range all {
		if other.Accepts(content) {
			fitting = append(fitting, other.ID)
		}
	}
	problem := fmt.Sprintf("Storage %q is not set up for the content %s.", id, content)
	if storage == nil {
		problem = fmt.Sprintf("Node %q has no storage %q, or this login may not use it.", cs.Node(), id)
	}
	cs.RefuseEdit(isEdit, fmt.Sprintf("Invalid %s of %s", attribute, cs.Name),
		problem+" Set "+attribute+" to one that fits: "+listOrNone(fitting)+"."+skipChecksAdvice)
	return nil
}

func listOrNone(items []string) string {
	if len(items) == 0 {
		return "this login sees none"
	}
	return joinNames(items)
}

// CheckFile refuses an image or a template that the guest's node does not have.
func (m *Machine) CheckFile(ctx context.Context, cs *ChangeSet, attribute, id string, isEdit bool) {
	id = cmp.Or(OVAOf(id), id) // A disk inside an OVA is not listed as a file.
	storage, content, name := engine.SplitVolume(id)
	if content == "" || content != "backup" && strings.Contains(name, "/") || m.IsPlanned(id) || m.IsPlanned(storage) {
		return
	}
	found, err := m.Client.HasFile(ctx, cs.Node(), id)
	lacksStorage := cs.trialNode != "" && errors.Is(err, engine.ErrStorageUnavailable)
	if found || err != nil && !lacksStorage {
		return
	}
	cs.RefuseEdit(isEdit, fmt.Sprintf("Invalid %s of %s", attribute, cs.Name), fmt.Sprintf(
		"Node %q has no %s. A storage that is not shared has other files on each node, so put the file on this node, "+
			"or on a shared storage.%s", cs.Node(), id, skipChecksAdvice))
}

// checkBridges refuses a bridge that would keep the guest from starting.
func (m *Machine) checkBridges(ctx context.Context, cs *ChangeSet) {
	for _, edit := range cs.Edits() {
		bridge := edit.Set["bridge"]
		if !IsNIC(nil, edit.Key) || bridge == "" || edit.bridgeUnknown(cs) || m.IsPlanned(bridge) {
			continue
		}
		bridges, err := m.Client.Bridges(ctx, cs.Node(), bridge)
		if err != nil || len(bridges) == 0 || slices.Contains(bridges, bridge) {
			continue
		}
		summary := fmt.Sprintf("Invalid bridge of %s in %s", edit.Key, cs.Name)
		detail := fmt.Sprintf("Node %q has no bridge or VNet %q, or this login may not use it. "+
			"Set bridge to one of these: %s.%s", cs.Node(), bridge, joinNames(bridges), skipChecksAdvice)
		if cs.Values.Bool("started") && !cs.Values.Bool("template") {
			cs.RefuseEdit(cs.Applied().Text(edit.Key, "bridge") != bridge, summary, detail)
		} else {
			cs.Notice(fmt.Sprintf("%s could not start with the bridge of %s", cs.Name, edit.Key), detail)
		}
	}
}

// bridgeUnknown reports whether a new NIC's bridge is unknown, in which case the edit holds only the default.
func (e *Edit) bridgeUnknown(cs *ChangeSet) bool {
	unknown := false
	visitSlotBlocks(cs.Current.layout.attributes, func(a *attribute) {
		unknown = unknown || a.blockAt(cs.Values.Objects(a.path), e.Key).Unknown("bridge")
	})
	return unknown
}

// announceHAManager adds the effects and warnings for what the HA manager may do by itself when the guest's
// power changes.
func (m *Machine) announceHAManager(ctx context.Context, plan *guest.Plan[*Machine], cs *ChangeSet) {
	restarts := plan.RestartPlanned || plan.Values.Unknown("restart_count")
	starts := restarts || plan.PowerUnknown != "" || plan.Power == guest.Running && !m.Running()
	stops := restarts || plan.PowerUnknown != "" || plan.Power == guest.Stopped && m.power != Stopped
	if cs.Prior == nil || !starts && !stops {
		return
	}
	if managed, _ := m.Client.IsHAManaged(ctx, m.ID); !managed {
		return
	}
	may := func(kind effect.Kind) {
		plan.Effects = append(plan.Effects, effect.Effect{Kind: kind, Reason: "the HA manager", Possible: true})
	}
	if starts {
		may(effect.Migrate) // It tries another node if the start fails.
	}
	isVM := m.layout.Kind == engine.QEMU
	forced := cs.Values.Bool("force_stop")
	switch {
	case stops && isVM && !forced:
		may(effect.PowerOff)
		cs.Notice(cs.Name+" is managed by HA, which cuts its power if it does not shut down in time",
			"The HA manager does that whatever force_stop says. Allow it enough time with shutdown_timeout.")
	case stops && !isVM && forced:
		cs.Notice(cs.Name+" is managed by HA, so force_stop has no effect",
			"The HA manager never cuts a container's power. If it does not shut down in time, the apply fails.")
	}
}

package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// A guest with node_names may be on any of those nodes, and its node_name only reports which. When it needs a
// node, because it is new or is outside the set, the plan leaves node_name unknown and apply chooses. A choice
// in the plan could differ from the one in the plan that core makes again during apply.

const nodeSetAttribute = "node_names"

// defaultMemory is the memory in MiB of a guest that sets none.
const defaultMemory = 512

// HasNodeSet reports whether the values have node_names, which may be unknown.
func HasNodeSet(values tfvalue.Object) bool { return !values.Null(nodeSetAttribute) }

func validateNodes(config tfvalue.Object, diags *diag.Diagnostics) {
	generic.RequireOne("node_name", nodeSetAttribute)(config, diags)
	if config.Known(nodeSetAttribute) && tfvalue.Empty(config[nodeSetAttribute]) {
		Invalid(diags, nodeSetAttribute, "It is empty. Name at least one node that the guest may be on.")
	}
}

// planNode plans the node_name of a guest that has node_names.
func (p *Plan) planNode() {
	switch {
	case !HasNodeSet(p.Values) || !p.Config.Null("node_name"):
	case p.Prior != nil && slices.Contains(p.Values.Strings(nodeSetAttribute), p.Current.Node):
		p.Values["node_name"] = tfvalue.String(p.Current.Node)
	default:
		p.Values["node_name"] = tfvalue.UnknownOf(tftypes.String)
	}
}

// needsNode reports whether apply must choose the guest's node from a set that is known.
func (cs *ChangeSet) needsNode() bool {
	nodes := cs.Values[nodeSetAttribute]
	return cs.Values.Unknown("node_name") && tfvalue.Known(nodes) && nodes.IsFullyKnown()
}

// checkNodeSet refuses a node that the cluster lacks, and a set in which no node can take the guest.
func (m *Machine) checkNodeSet(ctx context.Context, cs *ChangeSet) {
	isEdit := !tfvalue.SameItems(tfvalue.AsList(cs.Values[nodeSetAttribute]), tfvalue.AsList(cs.Prior[nodeSetAttribute]))
	if !isEdit && !cs.needsNode() {
		return
	}
	online, err := m.nodesOnline(ctx)
	if err != nil {
		return
	}
	for _, item := range tfvalue.AsList(cs.Values[nodeSetAttribute]) {
		name := tfvalue.AsString(item)
		// A node that has left the cluster since it was named is only passed over.
		if _, exists := online[name]; !exists && tfvalue.Known(item) &&
			!slices.Contains(cs.Prior.Strings(nodeSetAttribute), name) {
			cs.Refuse(fmt.Sprintf("Invalid %s of %s", nodeSetAttribute, cs.Name), fmt.Sprintf(
				"The cluster has no node %q. Its nodes are: %s.", name, joinNames(slices.Sorted(maps.Keys(online)))))
			return
		}
	}
	switch {
	case !cs.needsNode():
		return
	case !cs.IsNew() && !online[cs.Current.Node]:
		cs.Notice(fmt.Sprintf("%s cannot leave node %q while that is offline", cs.Name, cs.Current.Node),
			"A migration needs both nodes, so its update will fail and leave it as it is. "+
				"Bring the node back, or let the HA manager recover the guest, and then apply again.")
		return
	}
	var obstacles []string
	for _, node := range cs.Values.Strings(nodeSetAttribute) {
		obstacle := m.obstacleOn(ctx, cs, node, online)
		if obstacle == "" {
			return
		}
		obstacles = append(obstacles, obstacle)
	}
	cs.RefuseEdit(isEdit, fmt.Sprintf("No node in %s can take %s", nodeSetAttribute, cs.Name),
		strings.Join(obstacles, "\n\n"))
}

// nodesOnline maps each node of the cluster to whether it is online.
func (m *Machine) nodesOnline(ctx context.Context) (map[string]bool, error) {
	nodes, err := m.Client.Nodes(ctx)
	online := map[string]bool{}
	for _, node := range nodes {
		online[node.Name] = node.Online
	}
	return online, err
}

// obstacleOn says why a node cannot take the guest, or returns "".
func (m *Machine) obstacleOn(ctx context.Context, cs *ChangeSet, node string, online map[string]bool) string {
	if _, exists := online[node]; !exists {
		return fmt.Sprintf("The cluster has no node %q.", node)
	}
	offline := fmt.Sprintf("Node %q is offline.", node)
	if !online[node] {
		return offline
	}
	// The cluster lists a node as online for some seconds after it has gone down.
	storages, err := m.Client.Storages(ctx, node)
	if errors.Is(err, engine.ErrNodeDown) {
		return offline
	}
	trial := *cs
	trial.trialNode = node
	trial.Refusals = nil
	m.checkOnNode(ctx, &trial)
	m.checkWithinReach(ctx, &trial, storages)
	if len(trial.Refusals) == 0 {
		return ""
	}
	return fmt.Sprintf("Node %q: %s. %s", node, trial.Refusals[0].Summary, trial.Refusals[0].Detail)
}

// checkWithinReach refuses a node that lacks something that the guest already has or only attaches. The other
// checks cover only what a plan creates.
func (m *Machine) checkWithinReach(ctx context.Context, cs *ChangeSet, storages []engine.Storage) {
	for _, v := range cs.volumes {
		index := slices.IndexFunc(storages, func(s engine.Storage) bool { return s.ID == v.Storage && s.Enabled })
		if index >= 0 && !storages[index].Active {
			cs.Refuse(v.Label+" is out of reach", fmt.Sprintf("Storage %q is not active there.", v.Storage))
		}
		if !cs.IsNew() || !v.attaches() || StorageOf(v.Desired) == "" || m.IsPlanned(v.Desired) {
			continue
		}
		_, found, err := m.Client.Volume(ctx, cs.Node(), v.Desired)
		if !found && (err == nil || errors.Is(err, engine.ErrStorageUnavailable)) {
			cs.Refuse(v.Label+" is out of reach", fmt.Sprintf("That node has no volume %s.", v.Desired))
		}
	}
	for _, slot := range cs.Current.Keys(IsNIC) {
		bridge := cs.Current.Text(slot, "bridge")
		if bridge == "" || cs.Changes(slot) || m.IsPlanned(bridge) {
			continue
		}
		if bridges, _ := m.Client.Bridges(ctx, cs.Node(), bridge); len(bridges) > 0 && !slices.Contains(bridges, bridge) {
			cs.Refuse(slot+" cannot be connected", fmt.Sprintf("That node has no bridge or VNet %q.", bridge))
		}
	}
}

// chooseNode returns the node in node_names that can take the guest and has the most free memory.
func (m *Machine) chooseNode(ctx context.Context, cs *ChangeSet) (string, error) {
	candidates := slices.Sorted(slices.Values(m.Values.Strings(nodeSetAttribute)))
	if slices.Contains(candidates, m.Node) {
		return m.Node, nil // It has moved there since the plan.
	}
	online, err := m.nodesOnline(ctx)
	if err != nil {
		return "", err
	}
	memory := m.memoryNeeded(ctx, cs, candidates)
	var obstacles []string
	for len(candidates) > 0 {
		reservation, err := m.Client.ReserveMemory(ctx, candidates, memory)
		if err != nil {
			return "", err
		}
		obstacle := m.obstacleOn(ctx, cs, reservation.Node, online)
		if obstacle == "" {
			if reservation.Blind && len(candidates) > 1 {
				generic.Warn(ctx, "This login cannot see how much memory the nodes have free",
					"Guests with node_names are spread without regard to it. Grant Sys.Audit on /nodes.")
			}
			return reservation.Node, ctx.Err()
		}
		reservation.Cancel()
		obstacles = append(obstacles, obstacle)
		candidates = slices.DeleteFunc(candidates, func(node string) bool { return node == reservation.Node })
	}
	return "", fmt.Errorf("no node in %s can take it.\n\n%s", nodeSetAttribute, strings.Join(obstacles, "\n\n"))
}

// placeNew settles the node of a guest that is about to be created, and counts its memory there.
func (m *Machine) placeNew(ctx context.Context, cs *ChangeSet) (err error) {
	if !cs.needsNode() {
		m.onClose = m.Client.ExpectMemory(m.Node, memoryOf(cs.After()))
		return nil
	}
	if m.Node, err = m.chooseNode(ctx, cs); err != nil {
		return err
	}
	m.Values["node_name"] = tfvalue.String(m.Node)
	m.PrivateState.DeclaredNode = m.Node
	return nil
}

// memoryNeeded returns the bytes of memory that the guest will have. A new copy may inherit the amount.
func (m *Machine) memoryNeeded(ctx context.Context, cs *ChangeSet, nodes []string) int64 {
	if !cs.IsNew() || !IsCopy(cs.Values) || cs.Values.Known("memory.dedicated") {
		return memoryOf(cs.After())
	}
	if IsRestore(cs.Values) {
		for _, node := range nodes {
			if saved, err := m.readBackup(ctx, node); err == nil {
				return memoryOf(saved)
			}
		}
	} else if listed, found, _ := m.Client.LocateSource(ctx, cs.Values.Int("clone.vm_id")); found {
		source := &Machine{Client: m.Client, ID: listed.ID, Node: listed.Node, layout: m.layout}
		if original, err := source.ReadGuest(ctx); err == nil {
			return memoryOf(original)
		}
	}
	return memoryOf(cs.After()) // The create reports a source that cannot be read.
}

func memoryOf(g *Guest) int64 {
	// A VM's value is a property string, and a container's is a number. Without one, the default applies.
	mebibytes, _ := strconv.ParseInt(cmp.Or(g.Text("memory", "current"), g.Settings["memory"]), 10, 64)
	return cmp.Or(mebibytes, defaultMemory) << 20
}

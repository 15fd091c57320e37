package vm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The VM answers only for the affinity groups that it lists, or listed. Other resources may put it into others.
const (
	groupsName = "affinity_group_ids"
	// groupsField is where the VM's document gets its groups. The engine lists members only by group.
	groupsField = "affinity_groups"
)

// listGroups returns a cluster's affinity groups. A refresh and a plan share one listing, and an apply needs its own.
func listGroups(ctx context.Context, client *engine.Client, clusterID string, shared bool) ([]wire.Object, error) {
	call := api.ListClusterAffinityGroups(clusterID).Call
	if !shared {
		return client.List(ctx, call)
	}
	listing, err := engine.Lookup(ctx, client, call.Raw())
	return listing.Objects("affinity_group"), err
}

func memberIDs(group wire.Object) []string { return distinctValues(group.Objects("vms.vm"), "id") }

// addGroups adds the VM's groups to its document, if it declares any.
func (m *Machine) addGroups(ctx context.Context, seen observation, shared bool) error {
	if !m.planned.Known(groupsName) || !seen.admin {
		return nil
	}
	groups, err := listGroups(ctx, m.client, seen.current.String("cluster.id"), shared)
	listed := slices.Concat(m.planned.Strings(groupsName), m.prior.Strings(groupsName))
	seen.current.Set(groupsField+".affinity_group", slices.DeleteFunc(slices.Clone(groups), func(group wire.Object) bool {
		return !slices.Contains(listed, group.String("id")) || !slices.Contains(memberIDs(group), m.id)
	}))
	return err
}

func readGroups(doc wire.Object, typ tftypes.Type) tftypes.Value {
	if !doc.Has(groupsField) {
		return tfvalue.NullOf(typ)
	}
	return stringCollection(typ, distinctValues(doc.Objects(groupsField+".affinity_group"), "id"))
}

func (m *Machine) changeGroups(ctx context.Context, ids tftypes.Value) error {
	// An earlier step may have changed the cluster, which takes the VM out of its groups.
	if err := m.reload(ctx); err != nil {
		return err
	}
	cluster := m.have.Settings.String("cluster_id")
	join := func(ctx context.Context, vmID, group string) error {
		isMember := func(vm *api.Vm) bool { return vm.GetID() == vmID }
		findResult := engine.LookupInList(m.client, api.ListClusterAffinityGroupVms(cluster, group), isMember)
		_, err := engine.Post(ctx, m.client, api.AddClusterAffinityGroupVm(cluster, group, &api.Vm{ID: &vmID}), findResult)
		return err
	}
	leave := func(ctx context.Context, vmID, group string) error {
		return engine.Delete(ctx, m.client, api.RemoveClusterAffinityGroupVm(cluster, group, vmID))
	}
	return m.changeSet(ctx, m.have.Settings.Strings(groupsName), tfvalue.AsStrings(ids), join, leave)
}

// checkGroups refuses a group that the VM's cluster does not have. The engine would let the VM join it.
func (p *plan) checkGroups(ctx context.Context, client *engine.Client) {
	ids := idsIn(p.config, groupsName)
	if len(ids) == 0 || !p.config.Known("cluster_id") || !p.changes(groupsName) && !p.changes("cluster_id") {
		return
	}
	groups, err := listGroups(ctx, client, p.config.String("cluster_id"), false)
	for _, id := range ids {
		if err == nil && !slices.Contains(distinctValues(groups, "id"), id) {
			p.refuse(path.Root(groupsName), fmt.Sprintf("%s of %s names no group of its cluster", groupsName, p.want.label()),
				fmt.Sprintf("The cluster has no affinity group with the id %s.", id))
		}
	}
}

// warnOfBlockedRestart warns if enforcing groups leave no host on which the VM could start again. That happens
// when it runs in breach of a rule, as after joining a group. What cannot be read gives no warning.
func (p *plan) warnOfBlockedRestart(ctx context.Context, client *engine.Client) {
	cluster, id := p.planned.String("cluster_id"), p.prior.String("id")
	if cluster == "" {
		return
	}
	groups, _ := listGroups(ctx, client, cluster, true)
	groups = slices.DeleteFunc(slices.Clone(groups), func(group wire.Object) bool {
		listed := slices.Contains(p.planned.Strings(groupsName), group.String("id"))
		leaves := p.planned.Known(groupsName) && slices.Contains(p.prior.Strings(groupsName), group.String("id"))
		isMember := listed || !leaves && slices.Contains(memberIDs(group), id)
		return !isMember || !enforces(group, "vms_rule") && !enforces(group, "hosts_rule")
	})
	if len(groups) == 0 {
		return
	}
	listing, _ := engine.Lookup(ctx, client, api.ListHosts().Call.Raw())
	pinned := p.planned.Strings("placement_policy_host_ids")
	isPinned := p.planned.String("placement_policy_affinity") == affinityPinned && len(pinned) > 0
	hosts := distinctValues(slices.DeleteFunc(slices.Clone(listing.Objects("host")), func(host wire.Object) bool {
		return host.String("cluster.id") != cluster || host.String("status") != string(api.HostStatusUp) ||
			isPinned && !slices.Contains(pinned, host.String("id"))
	}), "id")

	var names []string
	for _, group := range groups {
		if allowed := allowedHosts(ctx, client, group, id, hosts); len(allowed) < len(hosts) {
			hosts, names = allowed, append(names, fmt.Sprintf("%q", group.String("name")))
		}
	}
	if len(names) > 0 && len(hosts) == 0 {
		guest.Warn(p.diags, p.want.notice("may not start again after its restart",
			"The enforcing affinity group %s leaves no host for it, so the engine would refuse the start. "+
				"Add a host, move or stop another member, or set enforcing = false first.", strings.Join(names, " with "))...)
	}
}

func enforces(group wire.Object, rule string) bool {
	return group.Bool(rule+".enabled") && group.Bool(rule+".enforcing")
}

// allowedHosts returns those of the hosts on which a group lets a VM start.
func allowedHosts(ctx context.Context, client *engine.Client, group wire.Object, vmID string, hosts []string) []string {
	var occupied []string
	for _, member := range memberIDs(group) {
		if member == vmID || !enforces(group, "vms_rule") {
			continue
		}
		if vm, _ := engine.Lookup(ctx, client, api.GetVm(member)); vm.GetHost().GetID() != "" {
			occupied = append(occupied, vm.GetHost().GetID())
		}
	}
	rules := map[string][]string{"vms_rule": occupied, "hosts_rule": distinctValues(group.Objects("hosts.host"), "id")}
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool {
		for rule, named := range rules {
			if enforces(group, rule) && len(named) > 0 && slices.Contains(named, host) != group.Bool(rule+".positive") {
				return true
			}
		}
		return false
	})
}

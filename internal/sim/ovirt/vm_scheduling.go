package ovirt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

// schedule picks the least loaded of the candidates that can run the VM with these settings.
func (c *call) schedule(vm *object, run doc, candidates []*object) (*object, error) {
	var fitting []*object
	var reasons []string
	for _, host := range having(candidates, "status", "up") {
		if unit := failingFilter(vm, run, host); unit != "" {
			reasons = append(reasons, fmt.Sprintf(", The host %s did not satisfy internal filter %s.", host.name(), unit))
		} else {
			fitting = append(fitting, host)
		}
	}
	if len(fitting) == 0 {
		return nil, conflict("There is no host that satisfies current scheduling constraints.%s", strings.Join(reasons, ""))
	}
	if preferred := having(fitting, "id", pinnedHosts(run)...); len(preferred) > 0 {
		fitting = preferred
	}
	return slices.MinFunc(fitting, func(a, b *object) int {
		onA, _ := a.usage(vms, "host")
		onB, _ := b.usage(vms, "host")
		return cmp.Compare(onA, onB)
	}), nil
}

// failingFilter names the scheduling filter that rules a host out, or returns "".
func failingFilter(vm *object, run doc, host *object) string {
	_, committed := host.usage(vms, "host")
	pinned, missing := pinnedHosts(run), missingNetworks(host, vm)
	switch {
	case run.is("placement_policy.affinity", "pinned") && len(pinned) > 0 && !slices.Contains(pinned, host.id):
		return "PinToHost"
	case coresOf(run) > coresOf(host.doc):
		return "CPU"
	case committed+run.num("memory") > host.num("memory"):
		return "Memory"
	case len(vm.children[vmHostDevices]) > 0 && !slices.Contains(pinned, host.id):
		return "HostDevice"
	case len(missing) > 0:
		return "Network because the network(s) " + listNames(missing) + " are not attached to it"
	}
	for _, group := range vm.referrers(affinityGroups, "vms.vm") {
		if unit := brokenAffinity(group, vm, host); unit != "" {
			return unit
		}
	}
	return ""
}

// missingNetworks returns the networks of a VM's plugged NICs that a host does not carry.
func missingNetworks(host, vm *object) []*object {
	var missing []*object
	for _, nic := range having(vm.list(nics), "plugged", "true") {
		if profile := nic.linked("vnic_profile", vnicProfiles); profile != nil {
			network := profile.linked("network", networks)
			if !network.has("external_provider") && attachmentOfNetwork(host, network.id) == nil {
				missing = append(missing, network)
			}
		}
	}
	return missing
}

func brokenAffinity(group, vm, host *object) string {
	enforced := func(rule string) bool { return group.isTrue(rule+".enabled") && group.isTrue(rule+".enforcing") }
	if members := group.column("hosts.host", "id"); enforced("hosts_rule") && len(members) > 0 &&
		slices.Contains(members, host.id) != group.isTrue("hosts_rule.positive") {
		return "VmToHostsAffinityGroups"
	}
	if !enforced("vms_rule") {
		return ""
	}
	for _, other := range except(vm.engine.findAll(vms, group.docs("vms.vm")), vm) {
		if other.has("host") && other.is("host.id", host.id) != group.isTrue("vms_rule.positive") {
			return "VmAffinityGroups"
		}
	}
	return ""
}

func migrateVM(c *call, vm *object) error {
	err := cmp.Or(
		vm.checkCanLock(),
		conflictIf(!vm.has("host"), "VM is not running."),
		checkVMStatus(vm, "up", "powering_up", "paused", "reboot_in_progress"),
		checkMigratable(vm, c.body.isTrue("force")),
		checkNoBackup(vm),
		checkNotLocked(pluggedDisks(vm)),
	)
	if err != nil {
		return err
	}
	candidates, err := c.migrationCandidates(vm)
	if err != nil {
		return err
	}
	target, err := c.schedule(vm, vm.doc, candidates)
	if err == nil {
		c.migrate(vm, target)
	}
	return err
}

func checkMigratable(vm *object, force bool) error {
	return cmp.Or(
		conflictIf(vm.is("placement_policy.affinity", "pinned"), "VM is pinned to Host."),
		conflictIf(vm.is("placement_policy.affinity", "user_migratable") && !force,
			"VM is non migratable and the force flag was not given."),
	)
}

func (c *call) migrationCandidates(vm *object) ([]*object, error) {
	target := vm.only("cluster")
	if err := cmp.Or(c.link(target, "cluster", clusters), c.link(target, "host", hosts)); err != nil {
		return nil, err
	}
	cluster := cmp.Or(c.find(clusters, target.str("cluster.id")), vm.linked("cluster", clusters))
	source := vm.linked("host", hosts)
	candidates := except(cluster.referrers(hosts, "cluster"), source)
	if target.has("host") {
		candidates = having(candidates, "id", target.str("host.id"))
	}
	return candidates, cmp.Or(
		conflictIf(target.is("host.id", source.id), "Source and destination host are the same."),
		badRequestIf(cluster.dataCenter() != vm.dataCenter(), "A VM can only migrate within its Data Center."),
	)
}

// migrate moves a VM to the target host. The VM ends up in the status up whether or not it moved.
func (c *call) migrate(vm, target *object) {
	release := vm.lock("VM " + vm.name() + " is being migrated.")
	beginTransition(vm, "migrating")
	transition := vm.state.transition
	c.jobStep(c.taskTime(), func() {
		release()
		if vm.state.transition != transition {
			return
		}
		if c.attempt(MigrateVM, vm) && target.is("status", "up") {
			vm.state.history.Migrations++
			vm.recordEvent(server.Moved)
			if cluster := target.linked("cluster", clusters); !vm.is("cluster.id", cluster.id) {
				vm.update(doc{"cluster": cluster.ref(), "cpu_profile": first(cluster.referrers(cpuProfiles, "cluster")).ref()})
			}
			vm.update(doc{"host": target.ref()})
		}
		beginTransition(vm, "up")
		c.reportAddressesLater(vm)
	})
}

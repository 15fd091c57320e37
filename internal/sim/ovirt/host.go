package ovirt

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The simulator never connects to a host. An SSH login succeeds unless it uses one of these values.
const (
	// UnreachableHostSuffix ends the address of a host that SSH cannot reach.
	UnreachableHostSuffix = ".invalid"
	// WrongHostPassword is the one root password that no host accepts.
	WrongHostPassword = "wrong"
)

const vdsmPort = 54321

var hostAddress = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.:-]*[A-Za-z0-9])?$`)

func hostDefaults() doc {
	return doc{
		"comment": "", "status": "installing", "external_status": "ok", "port": vdsmPort, "protocol": "stomp", "type": "rhel",
		"ssh": doc{"port": 22, "fingerprint": "SHA256:simulated"}, "spm": doc{"priority": 5, "status": "none"},
		"power_management": doc{
			"enabled": false, "automatic_pm_enabled": true, "kdump_detection": true, "pm_proxies": doc{},
		},
		"os.custom_kernel_cmdline": "", "vgpu_placement": "consolidated", "update_available": false,
		"reinstallation_required": false,
	}
}

// hostHardware returns what every host reports once it is installed. It has room for 1,000 VMs.
func hostHardware() doc {
	return doc{
		"cpu": doc{
			"name": "Simulated CPU", "speed": 2800.0, "type": hostCPUType,
			"topology": doc{"sockets": 2, "cores": 32, "threads": 2},
		},
		"memory":                        8 * tib,
		"numa_supported":                true,
		"auto_numa_status":              "enable",
		"kdump_status":                  "disabled",
		"os.type":                       "RHEL",
		"device_passthrough.enabled":    true,
		"ksm.enabled":                   false,
		"se_linux.mode":                 "enforcing",
		"transparent_hugepages.enabled": true,
	}
}

func hostCollection() *collection {
	const permit = "manipulate_host"
	return rules{
		required: []string{"name", "address"},
		defaults: hostDefaults(),
		readOnly: []string{
			"root_password", "ssh.user", "ssh.authentication_method", "cpu", "memory", "max_scheduling_memory",
			"summary", "spm.status", "type", "version",
			"override_iptables", "power_management.agents", "power_management.address", "power_management.username",
			"power_management.password",
			"power_management.type", "power_management.options", "power_management.status",
		},
		links: map[string]*kind{"cluster": clusters, "external_host_provider": hostProviders},
		check: checkHost,
		afterStore: func(c *call, host *object, ch change) {
			if ch.isNew() {
				c.install(host, c.boolParameter("activate", true))
			}
		},
		checkRemove: checkHostRemovable,
		afterRemove: func(_ *call, host *object) {
			host.removeFromLists(affinityGroups, "hosts.host")
			host.removeFromLists(templates, "placement_policy.hosts.host")
			host.removeFromLists(vms, "placement_policy.hosts.host")
		},
	}.apply(&collection{
		kind:   hosts,
		view:   viewHost,
		jobs:   true,
		access: access{add: "create_host", update: "edit_host_configuration", remove: "delete_host"},
		search: commonFields(searchFields{
			"address":      valueAt("address"),
			"cluster":      nameOfLinked("cluster", clusters),
			"cluster.name": nameOfLinked("cluster", clusters),
			"datacenter":   dataCenterName,
			"tag":          tagNames,
		}),
		actions: map[string]action{
			"activate":        {"activate", permit, activateHost},
			"deactivate":      {"switch to Maintenance mode the", permit, deactivateHost},
			"install":         {"install", "edit_host_configuration", reinstallHost},
			"fence":           {"fence", permit, fenceHost},
			"iscsilogin":      {"connect to iSCSI storage on the", permit, logInToISCSI},
			"setupnetworks":   {"setup the Networks of the", networkPermit, setupNetworks},
			"commitnetconfig": {"save the Networks of the", networkPermit, commitNetworks},
		},
		children: []*collection{
			hostNICCollection(), networkAttachmentCollection(), fenceAgentCollection(),
			{kind: hostDevices, access: access{adminOnly: true}}, {kind: hostNumaNodes},
			assignedTagCollection(), assignedLabelCollection(), permissionCollection(),
		},
	})
}

func viewHost(_ *call, host *object, d doc) {
	count, committed := host.usage(vms, "host")
	d.with(doc{
		"summary":               doc{"active": count, "migrating": 0, "total": count},
		"max_scheduling_memory": host.num("memory") - committed,
	})
	dataCenter := host.dataCenter()
	if dataCenter != nil && dataCenter.is("status", "up") && first(upHostsOf(dataCenter)) == host {
		d.set("spm.status", "spm")
	}
}

func checkHost(c *call, ch change) error {
	if !ch.has("cluster") {
		ch.set("cluster", first(c.named(clusters, "Default")).ref())
	}
	cluster := c.find(clusters, ch.str("cluster.id"))
	if cluster == nil {
		return badRequest("The cluster does not exist.")
	}
	if !c.body.has("port") {
		ch.set("port", vdsmPort)
	}
	dataCenter := cluster.dataCenter()
	localHasHost := dataCenter != nil && dataCenter.isTrue("local") && len(except(hostsOf(dataCenter), ch.self)) > 0
	lacksAgent := ch.isTrue("power_management.enabled") && (ch.isNew() || len(ch.self.children[fenceAgents]) == 0)
	addressTaken := len(except(c.where(hosts, "address", ch.str("address")), ch.self)) > 0
	err := cmp.Or(
		checkName(ch.str("name"), asciiName, 255),
		badRequestIf(!hostAddress.MatchString(ch.str("address")),
			"The given Host address is not a valid host name or IP address."),
		nameInUse(ch.nameTaken(hosts), hosts),
		conflictIf(addressTaken, "Host with the same address already exists."),
		badRequestIf(ch.num("spm.priority") < -1 || ch.num("spm.priority") > 10,
			"The SPM priority must be between -1 and 10."),
		conflictIf(localHasHost, "A local Data Center can have only one Host."),
		badRequestIf(lacksAgent, "Power Management is enabled for Host but no Agent type selected."),
	)
	if ch.isNew() {
		return cmp.Or(err, c.logIn(ch.str("address")))
	}
	return cmp.Or(
		err,
		badRequestIf(ch.alters("port"), "The Host's port cannot be changed without a reinstallation."),
		badRequestIf(ch.alters("address") && !ch.before.is("status", "install_failed"),
			"Host Address can not be modified due to Security restrictions."),
		conflictIf(ch.alters("cluster") && !ch.before.is("status", "maintenance"),
			"Host parameters cannot be modified while Host is operational. Switch Host to Maintenance mode first."),
	)
}

// logIn simulates the SSH check that the engine makes before it responds.
func (c *call) logIn(address string) error {
	password := cmp.Or(c.body.str("root_password"), c.body.str("ssh.user.password"))
	return cmp.Or(
		badRequestIf(password == "" && !c.body.is("ssh.authentication_method", "publickey"),
			"The Host's password cannot be empty."),
		conflictIf(strings.HasSuffix(address, UnreachableHostSuffix),
			"Connecting to host via SSH has failed, verify that the host is reachable."),
		conflictIf(password == WrongHostPassword, "SSH authentication failed, verify authentication parameters are correct."),
	)
}

func (c *call) install(host *object, activate bool) {
	host.update(doc{"status": "installing"})
	c.background(InstallHost, host, func(succeeded bool) {
		if !succeeded {
			host.update(doc{"status": "install_failed"})
			return
		}
		c.discoverHardware(host)
		host.update(doc{"status": "maintenance"})
		if activate {
			host.update(doc{"status": "initializing"})
			c.jobStep(c.taskTime(), func() { c.bringUp(host) })
		}
	})
}

// discoverHardware fills in a host's hardware, once. The first host of a cluster also sets the cluster's CPU
// type.
func (c *call) discoverHardware(host *object) {
	if host.has("memory") {
		return
	}
	host.update(hostHardware())
	cluster := host.linked("cluster", clusters)
	if cluster.str("cpu.type") == "" {
		c.completeCluster(cluster.with(doc{"cpu.type": hostCPUType}), 0)
	}
	for i := range hostNumaNodeCount {
		host.create(hostNumaNodes, build(doc{"index": i, "memory": host.num("memory") / mib / hostNumaNodeCount}))
	}
	capabilities := map[string]string{"pci_0000_3b_00_0": "pci", "pci_0000_af_00_0": "pci", "usb_1_1": "usb_device"}
	for name, capability := range capabilities {
		host.create(hostDevices, doc{"id": hexID(name), "name": name, "capability": capability})
	}
	for i := range 4 {
		mac := formatMAC(0x02<<40 | host.serial<<8 | int64(i))
		host.create(hostNICs, build(doc{
			"name": fmt.Sprintf("eth%d", i), "mac.address": mac, "speed": 10_000_000_000, "status": "up",
			"mtu": 1500,
		}))
	}
	if network := cluster.linked("_management", networks); network != nil {
		host.create(networkAttachments, newAttachment(network, "eth0", "dhcp"))
	}
}

// bringUp makes a host up, or non-operational while it lacks a network that its cluster requires.
func (c *call) bringUp(host *object) {
	status := "up"
	for _, required := range having(host.linked("cluster", clusters).list(clusterNetworks), "required", "true") {
		if attachmentOfNetwork(host, required.id) == nil {
			status = "non_operational"
			network := c.find(networks, required.id)
			c.logEvent(519, "warning", host, "Host %s does not comply with its cluster: the network %s is missing.",
				host.name(), network.name())
		}
	}
	host.update(doc{"status": status})
	refreshDataCenter(host.dataCenter())
}

func checkHostStatus(host *object, allowed ...string) error {
	return conflictIf(!host.is("status", allowed...), "The Host's status, %s, does not allow this operation.",
		pascal(host.status()))
}

func activateHost(c *call, host *object) error {
	err := cmp.Or(
		conflictIf(host.is("status", "up"), "Host is already Up."),
		checkHostStatus(host, "maintenance", "non_operational", "preparing_for_maintenance"),
	)
	if err != nil {
		return err
	}
	host.update(doc{"status": "unassigned"})
	c.background(ActivateHost, host, func(succeeded bool) {
		host.update(doc{"status": "non_operational"})
		if succeeded {
			c.bringUp(host)
		}
	})
	return nil
}

// deactivateHost migrates the host's VMs away first.
func deactivateHost(c *call, host *object) error {
	running := host.referrers(vms, "host")
	others := except(host.linked("cluster", clusters).referrers(hosts, "cluster"), host)
	stuck := filter(running, func(vm *object) bool { return checkMigratable(vm, false) != nil })
	err := cmp.Or(
		conflictIf(host.is("status", "maintenance"), "Host is already in Maintenance."),
		checkHostStatus(host, "up", "non_operational", "non_responsive", "install_failed", "down",
			"preparing_for_maintenance"),
		conflictIf(len(running) > 0 && host.is("status", "non_responsive"),
			"Host still has running VMs on it and is in Non Responsive state."),
		conflictIf(len(stuck) > 0, "The following VMs cannot be migrated: %s.", listNames(stuck)),
		conflictIf(len(running) > 0 && len(having(others, "status", "up")) == 0,
			"There are no available hosts capable of running the Host's VMs."),
	)
	if err != nil {
		return err
	}
	host.update(doc{"status": "preparing_for_maintenance"})
	for _, vm := range having(running, "status", "up") {
		if target, err := c.schedule(vm, vm.doc, others); err == nil && vm.checkCanLock() == nil {
			c.migrate(vm, target)
		}
	}
	c.awaitEvacuation(host, evacuationChecks)
	return nil
}

// evacuationChecks is how many task times a host waits for its VMs to leave. After that it
// stays in preparing_for_maintenance.
const evacuationChecks = 5

func (c *call) awaitEvacuation(host *object, checksLeft int) {
	c.jobStep(c.taskTime(), func() {
		switch {
		case !host.is("status", "preparing_for_maintenance"):
		case host.usedBy(vms, "host") && checksLeft > 0:
			c.awaitEvacuation(host, checksLeft-1)
		case host.usedBy(vms, "host"):
			c.logFailure(DeactivateHost, host, "Some of its VMs could not be migrated.")
		case c.attempt(DeactivateHost, host):
			host.update(doc{"status": "maintenance"})
			refreshDataCenter(host.dataCenter())
		default:
			c.bringUp(host)
		}
	})
}

func reinstallHost(c *call, host *object) error {
	err := cmp.Or(checkHostStatus(host, "maintenance", "non_operational", "install_failed"), c.logIn(host.str("address")))
	if err == nil {
		c.install(host, c.body.isTrue("activate"))
	}
	return err
}

func checkHostRemovable(_ *call, host *object) error {
	pinned := having(host.referrers(vms, "placement_policy.hosts.host"), "placement_policy.affinity", "pinned")
	dataCenter := host.dataCenter()
	operational := !host.is("status", "maintenance", "non_operational", "non_responsive", "install_failed", "down")
	isOnlyPinnedHost := slices.ContainsFunc(pinned, func(vm *object) bool { return len(pinnedHosts(vm.doc)) == 1 })
	hasLocalDomain := dataCenter != nil &&
		len(having(dataCenter.referrers(storageDomains, "data_center"), "storage.type", "localfs")) > 0
	return cmp.Or(
		conflictIf(operational, "Host is operational. Please switch Host to Maintenance mode first."),
		conflictIf(host.usedBy(vms, "host"), "Host has running VMs."),
		conflictIf(isOnlyPinnedHost, "The following VMs are pinned to the Host: %s.", listNames(pinned)),
		conflictIf(hasLocalDomain, "The Host has a local Storage Domain."),
	)
}

// setResponding simulates losing or regaining contact with a host. Its VMs are unknown while contact is lost.
func (e *engine) setResponding(host *object, responding bool) {
	hide := func(o *object, status string) {
		if responding && o.has("_status") {
			o.update(doc{"status": o.get("_status"), "_status": nil})
		} else if !responding && !o.has("_status") {
			o.update(doc{"status": status, "_status": o.status()})
		}
	}
	hide(host, "non_responsive")
	for _, vm := range host.referrers(vms, "host") {
		hide(vm, "unknown")
	}
}

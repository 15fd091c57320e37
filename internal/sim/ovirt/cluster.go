package ovirt

import (
	"cmp"
	"regexp"
	"slices"
)

const hostCPUType = "Secure Intel Icelake Server Family"

var cpuType = regexp.MustCompile(`^(Secure )?(Intel \w+( \w+)*( Family)|AMD (EPYC|Opteron G[45])( \w+)*)$`)

func clusterDefaults() doc {
	return doc{
		"description":             "",
		"comment":                 "",
		"ballooning_enabled":      true,
		"cpu.architecture":        "undefined",
		"error_handling.on_error": "migrate",
		"fencing_policy": doc{
			"enabled":                        true,
			"skip_if_connectivity_broken":    doc{"enabled": false, "threshold": 50},
			"skip_if_sd_active":              doc{"enabled": false},
			"skip_if_gluster_bricks_up":      false,
			"skip_if_gluster_quorum_not_met": false,
		},
		"fips_mode":                          "undefined",
		"firewall_type":                      "firewalld",
		"switch_type":                        "legacy",
		"gluster_service":                    false,
		"virt_service":                       true,
		"ha_reservation":                     false,
		"ksm":                                doc{"enabled": true, "merge_across_nodes": true},
		"log_max_memory_used_threshold":      95,
		"log_max_memory_used_threshold_type": "percentage",
		"memory_policy":                      build(doc{"over_commit.percent": 100, "transparent_hugepages.enabled": true}),
		"migration": build(doc{
			"auto_converge":               "inherit",
			"compressed":                  "inherit",
			"encrypted":                   "inherit",
			"parallel_migrations_policy":  "disabled",
			"bandwidth.assignment_method": "auto",
			"policy.id":                   "80554327-0569-496b-bdeb-fcbbf52b827b",
		}),
		"required_rng_sources.required_rng_source": []string{"urandom"},
		"threads_as_cores":                         false,
		"trusted_service":                          false,
		"tunnel_migration":                         false,
		"vnc_encryption":                           false,
		"upgrade_in_progress":                      false,
		"upgrade_percent_complete":                 0,
	}
}

func clusterCollection() *collection {
	return rules{
		required: []string{"name", "data_center.id|name"},
		defaults: clusterDefaults(),
		readOnly: []string{
			"supported_versions", "upgrade_in_progress", "upgrade_percent_complete", "upgrade_correlation_id",
		},
		links: map[string]*kind{
			"data_center": dataCenters, "mac_pool": macPools, "scheduling_policy": schedulingPolicies,
		},
		check:       checkCluster,
		afterStore:  afterClusterStored,
		checkRemove: checkClusterRemovable,
		afterRemove: func(_ *call, cluster *object) { removeAll(cluster.referrers(cpuProfiles, "cluster")) },
	}.apply(&collection{
		kind: clusters,
		search: commonFields(searchFields{
			"datacenter": dataCenterName, "datacenter.name": dataCenterName,
			"architecture": valueAt("cpu.architecture"),
		}),
		access: access{add: "create_cluster", update: "edit_cluster_configuration", remove: "delete_cluster"},
		children: []*collection{
			clusterNetworkCollection(), affinityGroupCollection(), cpuProfileCollection().nestedUnder("cluster"),
			permissionCollection(),
			{kind: clusterProviders, access: access{adminOnly: true}, list: func(c *call, cluster *object) []*object {
				return c.findAll(networkProviders, cluster.docs("_providers"))
			}, view: viewStub},
			{kind: networkFilters, list: func(c *call, _ *object) []*object {
				return c.root.list(networkFilters)
			}, access: access{public: true}},
		},
	})
}

func checkCluster(c *call, ch change) error {
	dataCenter := c.find(dataCenters, ch.str("data_center.id"))
	if ch.before.has("data_center") && ch.alters("data_center") {
		return conflict("The Data Center of a cluster cannot be changed.")
	}
	var dataCenterLevel int64
	if dataCenter != nil {
		dataCenterLevel = dataCenter.num("version.minor")
	}
	c.completeCluster(ch.doc, dataCenterLevel)
	if err := c.mapCluster(ch); err != nil {
		return err
	}
	if ch.isNew() {
		network, err := c.chooseManagementNetwork(dataCenter)
		if err != nil {
			return err
		}
		ch.set("_management", network.ref())
	}
	if c.body.has("external_network_providers") {
		providers, err := c.resolveAll(networkProviders, c.body.docs("external_network_providers.external_provider"))
		if err != nil {
			return err
		}
		ch.set("_providers", refs(providers))
	}
	populated := !ch.isNew() && (ch.self.usedBy(hosts, "cluster") || ch.self.usedBy(vms, "cluster"))
	levelDecreased := ch.num("version.minor") < ch.before.num("version.minor")
	architectureChanged := ch.alters("cpu.architecture") && !ch.before.is("cpu.architecture", "undefined")
	unsupportedCPU := ch.str("cpu.type") != "" && !cpuType.MatchString(ch.str("cpu.type"))
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 40),
		conflictIf(ch.nameTaken(clusters), "Cluster name is already in use."),
		c.checkLevel(ch.sub("version")),
		badRequestIf(ch.num("version.minor") < dataCenterLevel,
			"The cluster's version cannot be lower than its Data Center's."),
		badRequestIf(populated && levelDecreased,
			"The compatibility version cannot be decreased while the cluster has Hosts."),
		badRequestIf(unsupportedCPU, "The chosen CPU is not supported."),
		badRequestIf(populated && architectureChanged, "The architecture of a cluster in use cannot be changed."),
		badRequestIf(ch.num("memory_policy.over_commit.percent") <= 0, "The memory overcommit must be above 0."),
		conflictIf(ch.alters("fips_mode") && hasWorkingHost(ch.self),
			"The FIPS mode cannot be changed unless all Hosts of the cluster are in Maintenance."),
		badRequestIf(ch.isFalse("virt_service") && ch.isFalse("gluster_service"), "At least one service must be enabled."),
		conflictIf(ch.isNew() && dataCenter.isTrue("local") && dataCenter.usedBy(clusters, "data_center"),
			"A local Data Center can have only one cluster."),
	)
}

func hasWorkingHost(cluster *object) bool {
	return slices.ContainsFunc(cluster.referrers(hosts, "cluster"), func(host *object) bool {
		return !host.is("status", "maintenance")
	})
}

// completeCluster fills in the defaults that depend on other fields.
func (c *call) completeCluster(d doc, dataCenterLevel int64) {
	if !d.has("version") {
		d.set("version", level(dataCenterLevel))
	}
	if !d.has("mac_pool") {
		d.set("mac_pool", c.find(macPools, defaultMACPoolID).ref())
	}
	if !d.has("scheduling_policy") {
		d.set("scheduling_policy", c.find(schedulingPolicies, defaultPolicyID).ref())
	}
	if d.str("cpu.type") != "" {
		d.set("cpu.architecture", "x86_64")
	}
	if d.is("cpu.architecture", "undefined") || !d.is("bios_type", "", "cluster_default") {
		return
	}
	switch minor := d.num("version.minor"); {
	case minor >= 7:
		d.set("bios_type", "q35_ovmf")
	case minor >= 4:
		d.set("bios_type", "q35_sea_bios")
	default:
		d.set("bios_type", "i440fx_sea_bios")
	}
}

func (c *call) chooseManagementNetwork(dataCenter *object) (*object, error) {
	reference := c.body.sub("management_network")
	if reference == nil {
		reference = doc{"name": managementNetwork}
	}
	return c.resolveAmong(networks, reference, func(network *object) bool { return network.dataCenter() == dataCenter })
}

func afterClusterStored(c *call, cluster *object, ch change) {
	if ch.isNew() {
		c.root.create(cpuProfiles, build(doc{
			"id": c.wellKnownID(cpuProfiles, "58ca604e-01a7-003f-01de-000000000250"), "name": cluster.name(),
			"cluster": cluster.ref(),
		}))
		cluster.create(clusterNetworks, build(doc{
			"id": cluster.str("_management.id"), "required": true, "_roles": exclusiveRoles,
		}))
	}
	if !ch.alters("version") {
		return
	}
	// A running VM stays at the old level until its next run.
	for _, vm := range cluster.referrers(vms, "cluster") {
		if vm.has("host") && !vm.has("custom_compatibility_version") {
			vm.state.next = nextRunCopy(vm, pendingSettings(vm))
			vm.update(doc{"custom_compatibility_version": ch.before.sub("version")})
		}
	}
}

func checkClusterRemovable(_ *call, cluster *object) error {
	for _, k := range []*kind{hosts, vms, templates, vmPools} {
		if cluster.usedBy(k, "cluster") {
			return conflict("The cluster still contains one or more %ss.", k.noun)
		}
	}
	return nil
}

// exclusiveRoles are the roles that exactly one network of a cluster has. The management network has each role
// that no other network has.
var exclusiveRoles = []string{"management", "display", "migration", "default_route"}

// clusterNetworkCollection serves a cluster's networks. Each has the id of the data center's network that it
// attaches.
func clusterNetworkCollection() *collection {
	return &collection{
		kind:   clusterNetworks,
		add:    attachNetwork,
		update: updateClusterNetwork,
		remove: detachNetwork,
		access: writesNeed("assign_cluster_network"),
		view: func(c *call, attached *object, d doc) {
			network, roles := c.find(networks, attached.id), attached.strs("_roles")
			d.merge(network.doc).with(doc{
				"usages.usage": slices.Concat(network.strs("usages.usage"), roles),
				"display":      slices.Contains(roles, "display"),
				"status":       "operational",
			})
		},
	}
}

func attachNetwork(c *call, cluster *object) (*object, error) {
	if err := c.require("id|name"); err != nil {
		return nil, err
	}
	inDataCenter := func(network *object) bool { return network.dataCenter() == cluster.dataCenter() }
	network, err := c.resolveAmong(networks, c.body, inDataCenter)
	if err != nil {
		return nil, errNotFound
	}
	if cluster.child(clusterNetworks, network.id) != nil {
		return nil, conflict("Logical Network is already attached to Cluster.")
	}
	attached := cluster.create(clusterNetworks, build(doc{
		"id": network.id, "required": !network.has("external_provider"),
	}))
	if err := updateClusterNetwork(c, attached); err != nil {
		attached.remove()
		return nil, err
	}
	return attached, nil
}

func updateClusterNetwork(c *call, attached *object) error {
	cluster, roles := attached.parent, attached.strs("_roles")
	if c.body.has("usages") {
		roles = filter(c.body.strs("usages.usage"), func(usage string) bool { return usage != "vm" })
	}
	if c.body.isTrue("display") && !slices.Contains(roles, "display") {
		roles = append(slices.Clone(roles), "display")
	}
	desired := attached.clone().merge(c.body.only("required"))
	manages := slices.Contains(roles, "management")
	isManagement := cluster.is("_management.id", attached.id)
	err := cmp.Or(
		badRequestIf(manages && !desired.isTrue("required"), "The management network must be required."),
		badRequestIf(desired.isTrue("required") && c.find(networks, attached.id).has("external_provider"),
			"An external network cannot be required."),
		badRequestIf(!manages && isManagement, "The management role can only be given to another network, not removed."),
		conflictIf(manages && !isManagement && cluster.usedBy(hosts, "cluster"),
			"The management network cannot be changed while the cluster has Hosts."),
	)
	if err != nil {
		return err
	}
	for _, other := range cluster.list(clusterNetworks) {
		remaining := filter(other.strs("_roles"), func(role string) bool { return !slices.Contains(roles, role) })
		other.update(doc{"_roles": remaining})
	}
	attached.replace(desired.with(doc{"_roles": roles}))
	if manages {
		cluster.update(doc{"_management.id": attached.id})
	}
	c.clusterNetworksChanged(cluster)
	return nil
}

func detachNetwork(c *call, attached *object) error {
	cluster := attached.parent
	inCluster := having(networkUsers(c.find(networks, attached.id)), "cluster.id", cluster.id)
	err := cmp.Or(
		badRequestIf(cluster.is("_management.id", attached.id), "The management network cannot be detached."),
		checkUnused(inCluster, "logical network"),
	)
	if err == nil {
		attached.remove()
		c.clusterNetworksChanged(cluster)
	}
	return err
}

// clusterNetworksChanged assigns the unassigned roles to the management network, and schedules a check of the
// hosts' required networks.
func (c *call) clusterNetworksChanged(cluster *object) {
	var assigned []string
	for _, attached := range cluster.list(clusterNetworks) {
		assigned = append(assigned, attached.strs("_roles")...)
	}
	management := cluster.child(clusterNetworks, cluster.str("_management.id"))
	unassigned := filter(exclusiveRoles, func(role string) bool { return !slices.Contains(assigned, role) })
	management.update(doc{"_roles": slices.Concat(management.strs("_roles"), unassigned)})
	c.after(c.taskTime(), func() {
		for _, host := range having(cluster.referrers(hosts, "cluster"), "status", "up", "non_operational") {
			c.bringUp(host)
		}
	})
}

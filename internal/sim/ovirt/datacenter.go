package ovirt

import (
	"cmp"
	"slices"
)

const managementNetwork = "ovirtmgmt"

func dataCenterCollection() *collection {
	return rules{
		required:    []string{"name", "local"},
		defaults:    doc{"status": "uninitialized", "quota_mode": "disabled"},
		readOnly:    []string{"supported_versions", "storage_format"},
		check:       checkDataCenter,
		afterStore:  afterDataCenterStored,
		checkRemove: checkDataCenterRemovable,
		afterRemove: clearDataCenter,
	}.apply(&collection{
		kind:   dataCenters,
		search: commonFields(searchFields{"local": valueAt("local")}),
		access: access{add: "create_storage_pool", update: "edit_storage_pool_configuration", remove: "delete_storage_pool"},
		view: func(c *call, _ *object, d doc) {
			d.with(doc{
				"supported_versions.version": []doc{d.sub("version")},
				"mac_pool":                   c.find(macPools, defaultMACPoolID).ref(),
			})
		},
		children: []*collection{
			clusterCollection().nestedUnder("data_center"), networkCollection().nestedUnder("data_center"),
			attachedDomainCollection(),
			qosCollection(), quotaCollection(), permissionCollection(),
		},
	})
}

func checkDataCenter(c *call, ch change) error {
	if !ch.has("version") {
		ch.set("version", level(c.newestLevel))
	}
	err := cmp.Or(
		checkName(ch.str("name"), asciiName, 40),
		conflictIf(ch.nameTaken(dataCenters), "The Data Center name is already in use."),
		c.checkLevel(ch.sub("version")),
	)
	if err != nil || ch.isNew() {
		return err
	}
	minor, attached := ch.num("version.minor"), ch.self.referrers(storageDomains, "data_center")
	local := having(attached, "storage.type", "localfs")
	hasOlderCluster := slices.ContainsFunc(ch.self.referrers(clusters, "data_center"), func(cluster *object) bool {
		return cluster.num("version.minor") < minor
	})
	return cmp.Or(
		badRequestIf(hasOlderCluster,
			"The Data Center's version cannot be higher than that of its clusters."),
		badRequestIf(minor < ch.before.num("version.minor") && len(attached) > 0,
			"The compatibility version cannot be decreased."),
		conflictIf(ch.alters("local") && ch.isTrue("local") && len(hostsOf(ch.self)) > 1,
			"A local Data Center can have only one Host."),
		conflictIf(ch.isFalse("local") && len(local) > 0, "A shared Data Center cannot have a local Storage Domain."),
	)
}

func afterDataCenterStored(c *call, dataCenter *object, ch change) {
	if !ch.isNew() {
		return
	}
	dataCenter.create(quotas, build(quotaDefaults).with(doc{
		"name": "Default", "description": "Default unlimited quota", "_default": true,
	}))
	network := c.root.create(networks, build(networkDefaults).with(doc{
		"id":          c.wellKnownID(networks, "00000000-0000-0000-0000-000000000009"),
		"name":        managementNetwork,
		"vdsm_name":   managementNetwork,
		"description": "Management Network",
		"data_center": dataCenter.ref(),
	}))
	c.addDefaultProfile(network, c.wellKnownID(vnicProfiles, "0000000a-000a-000a-000a-000000000398"))
}

// wellKnownID returns the fixed id that a fresh engine has for the first object of a kind. For later objects it
// returns "", so they get a random id.
func (e *engine) wellKnownID(k *kind, id string) string {
	if e.seeding && e.find(k, id) == nil {
		return id
	}
	return ""
}

func hostsOf(dataCenter *object) []*object {
	var all []*object
	for _, cluster := range dataCenter.referrers(clusters, "data_center") {
		all = append(all, cluster.referrers(hosts, "cluster")...)
	}
	return all
}

func upHostsOf(dataCenter *object) []*object { return having(hostsOf(dataCenter), "status", "up") }

func masterOf(dataCenter *object) *object {
	return first(having(dataCenter.referrers(storageDomains, "data_center"), "master", "true"))
}

// refreshDataCenter derives a data center's status from its master domain and its hosts.
func refreshDataCenter(dataCenter *object) {
	if dataCenter == nil {
		return
	}
	status := "up"
	switch master := masterOf(dataCenter); {
	case master == nil:
		status = "uninitialized"
	case !master.is("status", "active"):
		status = "maintenance"
	case len(having(hostsOf(dataCenter), "status", "up", "non_operational")) == 0:
		status = "problematic"
	}
	dataCenter.update(doc{"status": status})
	if status == "up" {
		dataCenter.update(doc{"storage_format": "v5"})
	}
}

func checkDataCenterRemovable(c *call, dataCenter *object) error {
	attached, force := dataCenter.referrers(storageDomains, "data_center"), c.boolParameter("force", false)
	all := hostsOf(dataCenter)
	hasWorkingHosts := len(having(all, "status", "maintenance")) < len(all)
	hasWorkingDomains := len(having(attached, "status", "maintenance")) < len(attached)
	return cmp.Or(
		conflictIf(dataCenter.is("status", "up"), "An active Data Center cannot be removed."),
		conflictIf(!force && len(attached) > 0 && len(upHostsOf(dataCenter)) == 0,
			"There is no active Host in the Data Center."),
		conflictIf(hasWorkingDomains, "The Data Center has Storage Domains that are not in Maintenance."),
		conflictIf(!force && len(attached) > 1, "The Data Center has Storage Domains other than the master."),
		conflictIf(force && hasWorkingHosts, "Every Host of the Data Center must be in Maintenance."),
	)
}

// clearDataCenter removes a data center's domains and networks, and leaves its clusters without a data center.
func clearDataCenter(c *call, dataCenter *object) {
	for _, domain := range dataCenter.referrers(storageDomains, "data_center") {
		c.forgetDomain(domain)
	}
	for _, network := range dataCenter.referrers(networks, "data_center") {
		network.remove()
		clearNetwork(c, network)
	}
	dataCenter.unlink(clusters, "data_center")
}

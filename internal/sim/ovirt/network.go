package ovirt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const defaultNetworkFilter = "vdsm-no-mac-spoofing"

var (
	networkDefaults = doc{
		"description": "", "comment": "", "mtu": 0, "stp": false, "port_isolation": false,
		"usages.usage": []string{"vm"},
	}
	profileDefaults = doc{"pass_through.mode": "disabled", "port_mirroring": false}

	bridgeName = regexp.MustCompile(`^[\w-]{1,15}$`)
)

func networkCollection() *collection {
	return rules{
		required:   []string{"name", "data_center.id|name"},
		defaults:   networkDefaults,
		readOnly:   []string{"vdsm_name", "required", "display", "profile_required", "ip"},
		createOnly: []string{"external_provider"},
		links:      map[string]*kind{"data_center": dataCenters, "qos": qoss, "external_provider": networkProviders},
		check:      checkNetwork,
		afterStore: func(c *call, network *object, ch change) {
			if ch.isNew() && isVMNetwork(network.doc) && !c.body.isFalse("profile_required") {
				// The engine creates the default profile just after it has responded.
				c.after(0, func() { c.addDefaultProfile(network, "") })
			}
			if !isVMNetwork(network.doc) {
				removeAll(network.referrers(vnicProfiles, "network"))
			}
		},
		checkRemove: func(_ *call, network *object) error {
			return cmp.Or(
				badRequestIf(network.usedBy(clusters, "_management"), "The management network cannot be removed."),
				checkUnused(networkUsers(network), "logical network"),
			)
		},
		afterRemove: clearNetwork,
	}.apply(&collection{
		kind: networks, jobs: true,
		search: commonFields(searchFields{
			"datacenter": dataCenterName, "datacenter.name": dataCenterName, "vlanid": valueAt("vlan.id"),
			"mtu": valueAt("mtu"),
		}),
		access: access{
			add: "create_storage_pool_network", update: "configure_storage_pool_network",
			remove: "delete_storage_pool_network",
		},
		children: []*collection{
			vnicProfileCollection().nestedUnder("network"), networkLabelCollection(), permissionCollection(),
		},
	})
}

func isVMNetwork(d doc) bool { return slices.Contains(d.strs("usages.usage"), "vm") }

func checkNetwork(c *call, ch change) error {
	name := ch.str("name")
	ch.clearBlank(c.body, "vlan", "dns_resolver_configuration")
	ch.set("usages.usage", filter(ch.strs("usages.usage"), func(usage string) bool { return usage == "vm" }))
	if ch.isNew() || ch.alters("name") {
		ch.set("vdsm_name", name)
		if !bridgeName.MatchString(name) {
			ch.set("vdsm_name", "on"+strings.ReplaceAll(uuid.NewString(), "-", "")[:13])
		}
	}
	err := cmp.Or(
		checkName(name, anyText, 256),
		badRequestIf(strings.HasPrefix(name, "bond"), "Network name must not start with 'bond'."),
		conflictIf(ch.nameTaken(networks, "data_center"), "The name of the logical network '%s' is already used by "+
			"an existing logical network in the same data-center.", name),
		badRequestIf(ch.alters("data_center"), "The Data Center of a network cannot be changed."),
		badRequestIf(ch.num("vlan.id") < 0 || ch.num("vlan.id") > 4094, "VLAN ID must be a number between 0 and 4094."),
		badRequestIf(ch.num("mtu") != 0 && (ch.num("mtu") < 68 || ch.num("mtu") > 65520), "The MTU is out of range."),
		badRequestIf(ch.isTrue("port_isolation") && !isVMNetwork(ch.doc), "Port isolation needs a VM network."),
		c.checkQoS(ch.doc, "hostnetwork", c.find(dataCenters, ch.str("data_center.id"))),
	)
	if err != nil || !ch.alters("name", "usages") {
		return err
	}
	return cmp.Or(
		checkUnused(networkUsers(ch.self), "logical network"),
		errIf(ch.alters("name"), checkUnused(parents(ch.self.referrers(networkAttachments, "network")), "logical network")),
	)
}

func clearNetwork(c *call, network *object) {
	removeAll(network.referrers(vnicProfiles, "network"))
	removeAll(network.referrers(networkAttachments, "network"))
	for _, attached := range c.where(clusterNetworks, "id", network.id) {
		attached.remove()
		if !attached.parent.is("_management.id", network.id) {
			c.clusterNetworksChanged(attached.parent)
		}
	}
}

// networkUsers returns the VMs and templates that have a NIC on a network.
func networkUsers(network *object) []*object {
	var owners []*object
	for _, profile := range network.referrers(vnicProfiles, "network") {
		owners = append(owners, parents(profile.referrers(nics, "vnic_profile"))...)
	}
	return owners
}

func checkUnused(owners []*object, what string) error {
	const shown = 10
	return conflictIf(len(owners) > 0, "This %s is used by: %s.", what, listNames(owners[:min(len(owners), shown)]))
}

func networkLabelCollection() *collection {
	return rules{
		required: []string{"id"},
		check: func(c *call, ch change) error {
			ch.copyFrom(c.body, "id")
			return cmp.Or(
				checkName(ch.str("id"), asciiName, 255),
				conflictIf(len(ch.parent.children[networkLabels]) > 0, "The network is already labeled."),
			)
		},
	}.apply(&collection{kind: networkLabels, access: writesNeed("configure_storage_pool_network")})
}

// addDefaultProfile adds a profile with the network's own name, which everyone may use.
func (c *call) addDefaultProfile(network *object, id string) {
	if network.removed || len(having(network.referrers(vnicProfiles, "network"), "name", network.name())) > 0 {
		return
	}
	profile := c.root.create(vnicProfiles, build(profileDefaults).with(doc{
		"id": id, "name": network.name(), "network": network.ref(),
		"network_filter": first(c.named(networkFilters, defaultNetworkFilter)).ref(),
	}))
	c.grantToEveryone(profile, "VnicProfileUser")
}

func vnicProfileCollection() *collection {
	return rules{
		required: []string{"name", "network.id"},
		defaults: profileDefaults,
		links:    map[string]*kind{"network": networks, "qos": qoss, "network_filter": networkFilters},
		check:    checkVNICProfile,
		checkRemove: func(_ *call, profile *object) error {
			const what = "VM network interface profile"
			return cmp.Or(
				checkUnused(parents(profile.referrers(nics, "vnic_profile")), what),
				checkUnused(profile.referrers(vnicProfiles, "failover"), what),
			)
		},
	}.apply(&collection{
		kind: vnicProfiles, children: []*collection{permissionCollection()},
		access: access{
			add: "create_network_vnic_profile", update: "configure_network_vnic_profile",
			remove: "delete_network_vnic_profile",
		},
	})
}

func checkVNICProfile(c *call, ch change) error {
	if ch.alters("network") {
		return badRequest("The network of a profile cannot be changed.")
	}
	if c.body.has("failover.id") {
		if err := c.link(ch.doc, "failover", vnicProfiles); err != nil {
			return err
		}
	}
	network, passthrough := c.find(networks, ch.str("network.id")), ch.is("pass_through.mode", "enabled")
	if ch.isNew() && !passthrough && !c.body.has("network_filter") {
		ch.set("network_filter", first(c.named(networkFilters, defaultNetworkFilter)).ref())
	}
	ch.set("migratable", ch.isTrue("migratable"))
	if !passthrough {
		ch.drop("migratable")
	}
	ch.clearBlank(c.body, "custom_properties")
	inUse := !ch.isNew() && ch.self.usedBy(nics, "vnic_profile")
	changesDeviceMode := ch.alters("port_mirroring", "pass_through", "failover")
	usesHostFeatures := (ch.isTrue("port_mirroring") || ch.has("qos") || ch.has("network_filter"))
	return cmp.Or(
		checkName(ch.str("name"), anyText, 256),
		conflictIf(ch.nameTaken(vnicProfiles, "network"),
			"The VM network interface profile's name is already used by an existing profile for the same network."),
		badRequestIf(!isVMNetwork(network.doc), "A profile can only be added to a VM network."),
		conflictIf(inUse && changesDeviceMode,
			"Port mirroring, passthrough and failover cannot change while VMs use the profile."),
		badRequestIf(passthrough && usesHostFeatures,
			"A passthrough profile cannot have port mirroring, QoS or a network filter."),
		badRequestIf(ch.has("failover") && !ch.isTrue("migratable"), "Failover needs a migratable passthrough profile."),
		c.checkQoS(ch.doc, "network", network.dataCenter()),
	)
}

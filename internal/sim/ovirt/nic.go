package ovirt

import (
	"cmp"
	"regexp"
	"strings"
)

var unicastMAC = regexp.MustCompile(`^[0-9a-f][02468ace](:[0-9a-f]{2}){5}$`)

// nicCollection serves the NICs of a VM, a template or an instance type.
func nicCollection(permit string) *collection {
	plug := func(plugged bool) func(*call, *object) error {
		return func(c *call, nic *object) error {
			if err := checkNICStatus(nic.parent); err != nil {
				return err
			}
			nic.update(doc{"plugged": plugged})
			c.nicChanged(nic)
			return nil
		}
	}
	return rules{
		required:   []string{"name"},
		defaults:   doc{"interface": "virtio", "plugged": true, "linked": true, "synced": true},
		readOnly:   []string{"synced", "boot_protocol", "on_boot", "description", "comment"},
		check:      checkNIC,
		afterStore: func(c *call, nic *object, _ change) { c.nicChanged(nic) },
		checkRemove: func(_ *call, nic *object) error {
			return cmp.Or(
				checkNotImageLocked(nic.parent),
				conflictIf(nic.parent.has("host") && nic.isTrue("plugged"), "The interface is plugged to a running VM."),
			)
		},
	}.apply(&collection{
		kind: nics, access: writesNeed(permit),
		actions: map[string]action{
			"activate": {"activate", permit, plug(true)}, "deactivate": {"deactivate", permit, plug(false)},
		},
		// The engine responds with the devices of the whole VM.
		children: []*collection{{kind: reportedDevices, list: func(_ *call, nic *object) []*object {
			return nic.parent.list(reportedDevices)
		}}},
	})
}

func (c *call) nicChanged(nic *object) {
	if nic.parent.is("status", "up") {
		c.reportAddressesLater(nic.parent)
	}
}

func checkNICStatus(owner *object) error {
	return conflictIf(owner.kind == vms && !owner.is("status", "up", "down", "image_locked"),
		" when the VM is not Down, Up or Image-Locked.")
}

func checkNIC(c *call, ch change) error {
	if err := c.linkByID(ch.doc, "vnic_profile", vnicProfiles); err != nil {
		return err
	}
	owner, profile := ch.parent, c.find(vnicProfiles, ch.str("vnic_profile.id"))
	cluster := owner.linked("cluster", clusters)
	if profile != nil && (ch.isNew() || ch.alters("vnic_profile")) {
		if err := c.authorize("configure_vm_network", profile); err != nil {
			return err
		}
	}
	nameTaken := len(except(having(owner.list(nics), "name", ch.str("name")), ch.self)) > 0
	wrongType := profile != nil && profile.is("pass_through.mode", "enabled") != ch.is("interface", "pci_passthrough")
	err := cmp.Or(
		checkName(ch.str("name"), asciiName, 50),
		checkNICStatus(owner),
		conflictIf(nameTaken, "Network interface name is already in use."),
		conflictIf(cluster != nil && !profileInCluster(profile, cluster),
			"The specified Logical Network doesn't exist in the current Cluster."),
		badRequestIf(wrongType, "The interface type does not match the profile."),
	)
	if err != nil || owner.kind != vms {
		ch.drop("mac")
		return err
	}
	return cmp.Or(c.chooseMAC(ch, cluster), checkHotUpdate(ch, profile))
}

func profileInCluster(profile, cluster *object) bool {
	return profile == nil || cluster.child(clusterNetworks, profile.str("network.id")) != nil
}

func (c *call) chooseMAC(ch change, cluster *object) error {
	mac := strings.ToLower(cmp.Or(ch.str("mac.address"), ch.before.str("mac.address")))
	if mac == "" {
		if err := checkFreeMACs(cluster, 1); err != nil {
			return err
		}
		mac = allocateMAC(cluster)
	}
	ch.set("mac.address", mac)
	inUse := len(except(c.where(nics, "mac.address", mac), ch.self)) > 0
	duplicatesAllowed := cluster.linked("mac_pool", macPools).isTrue("allow_duplicates")
	return cmp.Or(
		badRequestIf(!unicastMAC.MatchString(mac) || mac == "00:00:00:00:00:00",
			"The MAC address must be a valid unicast address."),
		conflictIf(inUse && !duplicatesAllowed, "MAC Address %s is already in use by VM or snapshot.", mac),
	)
}

func checkHotUpdate(ch change, profile *object) error {
	if ch.isNew() || !ch.parent.has("host") || !ch.before.isTrue("plugged") || !ch.isTrue("plugged") {
		return nil
	}
	if ch.alters("interface", "mac") {
		return conflict("The type and MAC address cannot be changed while the interface is plugged.")
	}
	for _, p := range []*object{profile, ch.self.linked("vnic_profile", vnicProfiles)} {
		if p == nil || !ch.alters("vnic_profile") {
			continue
		}
		err := cmp.Or(
			conflictIf(p.isTrue("port_mirroring"), "A profile with port mirroring cannot be changed on a running VM."),
			badRequestIf(p.linked("network", networks).has("external_provider"),
				"An external network cannot be changed while the VM is running."),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

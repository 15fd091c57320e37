package ovirt

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
)

const networkPermit = "configure_host_network"

var bondName = regexp.MustCompile(`^bond\w{1,11}$`)

// hostNICCollection serves a host's interfaces. A bond stores its slaves' names in _slaves, and an attachment
// stores its interface's name in _nic.
func hostNICCollection() *collection {
	onNIC := networkAttachmentCollection()
	onNIC.list = func(_ *call, nic *object) []*object {
		return having(nic.parent.list(networkAttachments), "_nic", nic.name())
	}
	onNIC.add = func(c *call, nic *object) (*object, error) {
		c.body.set("host_nic", nic.ref())
		return addNetworkAttachment(c, nic.parent)
	}
	return &collection{kind: hostNICs, view: viewHostNIC, children: []*collection{onNIC}, access: access{adminOnly: true}}
}

func viewHostNIC(_ *call, nic *object, d doc) {
	host := nic.parent
	if nic.has("_slaves") {
		d.set("bonding.slaves.host_nic", refs(having(host.list(hostNICs), "name", nic.strs("_slaves")...)))
	}
	for _, attachment := range having(host.list(networkAttachments), "_nic", nic.name()) {
		if network := attachment.linked("network", networks); !network.has("vlan") {
			d.with(doc{"network": network.ref(), "bridged": isVMNetwork(network.doc)})
		}
	}
}

func networkAttachmentCollection() *collection {
	return &collection{
		kind: networkAttachments, add: addNetworkAttachment, access: writesNeed(networkPermit).forAdmins(),
		view: func(_ *call, attachment *object, d doc) {
			d.set("host_nic", first(having(attachment.parent.list(hostNICs), "name", attachment.str("_nic"))).ref())
		},
		update: func(c *call, attachment *object) error {
			request := build(doc{modifiedAttachments: []doc{c.body.with(doc{"id": attachment.id})}})
			return c.changeNetworks(attachment.parent, request)
		},
		remove: func(c *call, attachment *object) error {
			return c.changeNetworks(attachment.parent, build(doc{removedAttachments: []doc{attachment.ref()}}))
		},
	}
}

func addNetworkAttachment(c *call, host *object) (*object, error) {
	if err := c.changeNetworks(host, build(doc{modifiedAttachments: []doc{c.body.drop("id")}})); err != nil {
		return nil, err
	}
	all := host.list(networkAttachments)
	return all[len(all)-1], nil
}

func newAttachment(network *object, nic, bootProtocol string) doc {
	return build(doc{
		"network": network.ref(), "_nic": nic, "in_sync": true,
		"ip_address_assignments.ip_address_assignment": []doc{
			{"assignment_method": bootProtocol, "ip": doc{"version": "v4"}},
		},
	})
}

func attachmentOfNetwork(host *object, networkID string) *object {
	return first(having(host.list(networkAttachments), "network.id", networkID))
}

const (
	modifiedAttachments = "modified_network_attachments.network_attachment"
	removedAttachments  = "removed_network_attachments.network_attachment"
)

// hostNetworkConfig is a host's networking as it will be after a request.
type hostNetworkConfig struct {
	host *object
	// bonds are keyed by name, and attachments by their network's id.
	bonds, attachments map[string]doc
}

func networkConfigOf(host *object) hostNetworkConfig {
	l := hostNetworkConfig{host: host, bonds: map[string]doc{}, attachments: map[string]doc{}}
	for _, nic := range host.list(hostNICs) {
		if nic.has("_slaves") {
			l.bonds[nic.name()] = nic.clone()
		}
	}
	for _, attachment := range host.list(networkAttachments) {
		l.attachments[attachment.str("network.id")] = attachment.clone()
	}
	return l
}

func setupNetworks(c *call, host *object) error {
	if !isBlank(c.body.only("modified_labels", "removed_labels")) {
		return notModelled("labels on host interfaces")
	}
	return c.changeNetworks(host, c.body)
}

func commitNetworks(_ *call, host *object) error {
	return checkHostStatus(host, "up", "maintenance", "non_operational")
}

// changeNetworks validates a whole request before it changes anything.
func (c *call) changeNetworks(host *object, request doc) error {
	l := networkConfigOf(host)
	err := cmp.Or(checkHostStatus(host, "up", "maintenance", "non_operational"), l.removeParts(request))
	for _, bond := range request.docs("modified_bonds.host_nic") {
		err = cmp.Or(err, l.putBond(bond))
	}
	for _, attachment := range request.docs(modifiedAttachments) {
		err = cmp.Or(err, c.putAttachment(l, attachment))
	}
	if err = cmp.Or(err, l.check()); err != nil {
		return err
	}
	if !c.attempt(SetupNetworks, host) {
		if !request.isFalse("check_connectivity") {
			return badRequest("Could not connect to the Host after the change, which was rolled back.")
		}
		c.setResponding(host, false)
	}
	l.store()
	if host.is("status", "up", "non_operational") {
		c.bringUp(host)
	}
	return nil
}

// nicName returns the name of the interface that a reference names by id or by name.
func (l hostNetworkConfig) nicName(reference doc) string {
	if nic := l.host.child(hostNICs, reference.str("id")); nic != nil {
		return nic.name()
	}
	return reference.str("name")
}

func (l hostNetworkConfig) isPhysical(name string) bool {
	nic := first(having(l.host.list(hostNICs), "name", name))
	return nic != nil && !nic.has("_slaves")
}

func (l hostNetworkConfig) removeParts(request doc) error {
	for _, reference := range request.docs(removedAttachments) {
		attachment := l.host.child(networkAttachments, reference.str("id"))
		if attachment == nil {
			return badRequest("A network attachment to be removed does not exist.")
		}
		delete(l.attachments, attachment.str("network.id"))
	}
	for _, reference := range request.docs("removed_bonds.host_nic") {
		name := l.nicName(reference)
		if l.bonds[name] == nil {
			return badRequest("The bond %s does not exist.", name)
		}
		delete(l.bonds, name)
	}
	return nil
}

func (l hostNetworkConfig) putBond(sent doc) error {
	name := l.nicName(sent)
	bond := build(doc{
		"name": name, "status": "up", "mtu": 1500,
		"bonding.options.option": []doc{{"name": "mode", "value": "4"}, {"name": "miimon", "value": "100"}},
	})
	bond.merge(l.bonds[name]).merge(sent.only("bonding.options"))
	if sent.has("bonding.slaves") {
		var slaves []string
		for _, slave := range sent.docs("bonding.slaves.host_nic") {
			slaves = append(slaves, l.nicName(slave))
		}
		bond.set("_slaves", slaves)
	}
	l.bonds[name] = bond
	slaves := bond.strs("_slaves")
	return cmp.Or(
		badRequestIf(!bondName.MatchString(name), "Bad bond name %q: it must begin with the prefix 'bond'.", name),
		badRequestIf(len(slaves) < 2, "The bond %s must have at least two slaves.", name),
		badRequestIf(len(filter(slaves, l.isPhysical)) < len(slaves),
			"A slave of the bond %s is not an interface of the Host.", name),
	)
}

func (c *call) putAttachment(l hostNetworkConfig, sent doc) error {
	existing := l.host.child(networkAttachments, sent.str("id"))
	reference := sent.sub("network")
	switch {
	case sent.has("id") && existing == nil:
		return badRequest("The network attachment to be modified does not exist.")
	case reference == nil && existing == nil:
		return badRequest("The network attachment names no network.")
	case reference == nil:
		reference = existing.sub("network")
	}
	inDataCenter := func(network *object) bool { return network.dataCenter() == l.host.dataCenter() }
	network, err := c.resolveAmong(networks, reference, inDataCenter)
	if err != nil {
		return badRequest("The network %s does not exist.", cmp.Or(reference.str("id"), reference.str("name")))
	}
	// Without an id, setupnetworks changes the attachment that the network already has.
	repeated := existing == nil && l.attachments[network.id] != nil && c.operation == "add"
	inCluster := l.host.linked("cluster", clusters).child(clusterNetworks, network.id) != nil
	err = cmp.Or(
		badRequestIf(existing != nil && !existing.is("network.id", network.id),
			"The network of an attachment cannot be changed."),
		conflictIf(repeated, "Network %s is already attached to the Host. Give the id of its attachment.", network.name()),
		badRequestIf(!inCluster, "Network %s does not exist in the Host's cluster.", network.name()),
		badRequestIf(network.has("external_provider"), "The external network %s cannot be attached to a Host.",
			network.name()),
	)
	settings := sent.only("ip_address_assignments", "properties", "dns_resolver_configuration", "qos")
	desired := newAttachment(network, "", "none").merge(l.attachments[network.id]).merge(settings)
	desired.set("_nic", cmp.Or(l.nicName(sent.sub("host_nic")), desired.str("_nic")))
	l.attachments[network.id] = desired
	for _, assignment := range desired.docs("ip_address_assignments.ip_address_assignment") {
		err = cmp.Or(err, checkAssignment(assignment))
	}
	return err
}

func checkAssignment(assignment doc) error {
	if !assignment.has("ip.version") {
		assignment.set("ip.version", "v4")
	}
	if !assignment.is("assignment_method", "static") {
		return cmp.Or(
			badRequestIf(!assignment.has("assignment_method"), "An IP configuration is missing its boot protocol."),
			badRequestIf(assignment.str("ip.address") != "", "An address can only be given with the static boot protocol."),
		)
	}
	_, addressErr := netip.ParseAddr(assignment.str("ip.address"))
	_, maskErr := netip.ParseAddr(assignment.str("ip.netmask"))
	_, prefixErr := strconv.ParseUint(assignment.str("ip.netmask"), 10, 8)
	if assignment.is("ip.version", "v6") && prefixErr != nil {
		return rejected("Invalid value", "IPv6 prefix has to be integer number.")
	}
	return badRequestIf(addressErr != nil || (maskErr != nil && prefixErr != nil),
		"The static boot protocol needs a valid address and netmask.")
}

func (l hostNetworkConfig) check() error {
	var slaves, segments []string
	for _, bond := range l.bonds {
		slaves = append(slaves, bond.strs("_slaves")...)
	}
	for _, id := range slices.Sorted(maps.Keys(l.attachments)) {
		nic, network := l.attachments[id].str("_nic"), l.host.engine.find(networks, id)
		segments = append(segments, nic+"."+network.str("vlan.id"))
		err := cmp.Or(
			badRequestIf(l.bonds[nic] == nil && !l.isPhysical(nic),
				"Network %s is attached to the interface %q, which does not exist.", network.name(), nic),
			badRequestIf(slices.Contains(slaves, nic), "The interface %s cannot both carry a network and be a slave.", nic),
			badRequestIf(hasDuplicates(segments),
				"The interface %s can have only one network without a VLAN, and one for each VLAN.", nic),
		)
		if err != nil {
			return err
		}
	}
	return cmp.Or(badRequestIf(hasDuplicates(slaves), "An interface is a slave more than once."), l.checkDetached())
}

func (l hostNetworkConfig) checkDetached() error {
	for _, attachment := range l.host.list(networkAttachments) {
		network := attachment.linked("network", networks)
		if l.attachments[network.id] != nil {
			continue
		}
		isManagement := l.host.linked("cluster", clusters).is("_management.id", network.id)
		err := cmp.Or(
			badRequestIf(isManagement, "The management network must stay attached to the Host."),
			checkUnused(having(networkUsers(network), "host.id", l.host.id), "logical network"),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

func (l hostNetworkConfig) store() {
	bonds := filter(l.host.list(hostNICs), func(nic *object) bool { return nic.has("_slaves") })
	l.sync(hostNICs, bonds, "name", l.bonds)
	l.sync(networkAttachments, l.host.list(networkAttachments), "network.id", l.attachments)
}

// sync makes the stored objects equal to the desired ones. It matches them by the field that key names.
func (l hostNetworkConfig) sync(k *kind, have []*object, key string, desired map[string]doc) {
	for _, o := range have {
		if d := desired[o.str(key)]; d.str("id") == o.id {
			o.replace(d)
		} else {
			o.remove()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(desired)) {
		if !desired[name].has("id") {
			l.host.create(k, desired[name])
		}
	}
}

package ovirt

import (
	"cmp"
	"slices"
)

// domainCapacity is large enough for 1,000 VMs on every domain.
const domainCapacity = 256 * tib

// storageDomainCollection serves storage domains. A stored domain has the status and data_center that its data
// center's endpoint shows.
func storageDomainCollection() *collection {
	col := rules{
		required: []string{"name", "type", "host.id|name", "storage.type"},
		defaults: doc{
			"description":                   "",
			"comment":                       "",
			"status":                        "unattached",
			"external_status":               "ok",
			"master":                        false,
			"backup":                        false,
			"block_size":                    512,
			"wipe_after_delete":             false,
			"discard_after_delete":          false,
			"supports_discard":              false,
			"supports_discard_zeroes_data":  false,
			"warning_low_space_indicator":   10,
			"critical_space_action_blocker": 5,
			"storage_format":                "v5",
		},
		readOnly: []string{
			"available", "used", "committed", "master", "external_status", "import", "storage", "supports_discard",
			"supports_discard_zeroes_data",
		},
		check:      checkDomain,
		afterStore: afterDomainStored,
	}.apply(&collection{
		kind: storageDomains,
		access: access{
			add: "create_storage_domain", update: "edit_storage_domain_configuration",
			remove: "delete_storage_domain",
		},
		search: commonFields(searchFields{"datacenter": dataCenterName, "type": valueAt("storage.type")}),
		view: func(c *call, domain *object, d doc) {
			viewAttachedDomain(c, domain, d)
			if domain.has("data_center") {
				d.drop("status", "data_center")
			}
		},
		children: []*collection{
			domainDiskCollection(), diskProfileCollection().nestedUnder("storage_domain"), permissionCollection(),
			{kind: vms, view: viewVM, list: vmsOn},
			connectionCollection().readOnlyList(func(c *call, domain *object) []*object {
				return c.findAll(storageConnections, domain.docs("_connections"))
			}),
		},
	})
	col.remove = removeDomain
	return col
}

func domainDiskCollection() *collection {
	col := diskCollection()
	col.list = func(_ *call, domain *object) []*object { return disksOn(domain) }
	col.add = func(c *call, domain *object) (*object, error) {
		c.body.set("storage_domains.storage_domain", []doc{domain.ref()})
		return addFloatingDisk(c, c.root)
	}
	return col
}

func viewAttachedDomain(c *call, domain *object, d doc) {
	used := domainCapacity - freeSpace(domain)
	d.with(doc{"available": freeSpace(domain), "used": used, "committed": used})
	if domain.has("data_center") && !c.filtered {
		d.set("data_centers.data_center", []doc{domain.sub("data_center")})
	}
}

func disksOn(domain *object) []*object {
	return domain.referrers(disks, "storage_domains.storage_domain")
}

func vmsOn(_ *call, domain *object) []*object {
	var found []*object
	for _, disk := range disksOn(domain) {
		found = append(found, vmsOf(disk)...)
	}
	slices.SortFunc(found, olderFirst)
	return slices.Compact(found)
}

func freeSpace(domain *object) int64 {
	_, committed := domain.usage(disks, "storage_domains.storage_domain")
	return max(0, domainCapacity-committed)
}

func isBlock(domain doc) bool { return domain.is("storage.type", "iscsi", "fcp") }

func domainStatusError(domain *object) error {
	return conflict("The relevant Storage Domain's status is %s.", pascal(domain.status()))
}

func checkDomain(c *call, ch change) error {
	warningLevel := ch.num("warning_low_space_indicator")
	err := cmp.Or(
		checkName(ch.str("name"), asciiName, 50),
		conflictIf(ch.nameTaken(storageDomains), "The Storage Domain name is already in use."),
		badRequestIf(warningLevel < 0 || warningLevel > 100, "The low space warning must be between 0 and 100."),
		badRequestIf(ch.num("critical_space_action_blocker") < 0, "The critical space blocker cannot be negative."),
	)
	if ch.isNew() {
		err = cmp.Or(err, c.checkNewDomain(ch.doc))
		if err == nil && (!isBlock(ch.doc) || c.body.isTrue("import")) {
			// Storage that still holds a domain is imported, and keeps its id.
			ch.set("id", c.unformattedDomains[locations(ch.doc)[0]])
		}
		return err
	}
	sent := c.body.sub("storage")
	moved := slices.ContainsFunc([]string{"type", "address", "path"}, func(path string) bool {
		return sent.has(path) && sent.differs(ch.sub("storage"), path)
	})
	return cmp.Or(
		err,
		badRequestIf(moved || ch.alters("type", "storage_format"),
			"Only the name, description, comment, wipe, discard, thresholds and backup of a Storage Domain can be changed."),
		errIf(ch.alters("name") && !ch.is("status", "active"), domainStatusError(ch.self)),
		badRequestIf(ch.isTrue("discard_after_delete") && !isBlock(ch.doc),
			"Discard after delete is supported only by block Storage Domains."),
		errIf(isBlock(ch.doc), c.addLUNs(ch.doc)),
	)
}

func (c *call) checkNewDomain(d doc) error {
	host, err := c.resolve(hosts, c.body.sub("host"))
	if err != nil {
		return err
	}
	d.set("storage", c.body.sub("storage").only(connectionFields...))
	dropUnusedFields(d.sub("storage"))
	if !d.is("type", "data") {
		d.set("storage_format", "v1")
	}
	err = cmp.Or(
		conflictIf(!host.is("status", "up"), "The Host must be Up to connect to the storage."),
		badRequestIf(!d.is("type", "data", "iso", "export"), "This type of Storage Domain cannot be added."),
		badRequestIf(isBlock(d) && !d.is("type", "data"), "Only a data domain can be on block storage."),
		badRequestIf(d.isTrue("discard_after_delete") && !isBlock(d),
			"Discard after delete is supported only by block Storage Domains."),
	)
	if isBlock(d) {
		d.with(doc{"storage": d.sub("storage").only("type"), "supports_discard": true})
		return cmp.Or(err, c.addLUNs(d), errIf(!d.has("storage.volume_group"), c.require("storage.logical_units")))
	}
	if d.is("storage.type", "localfs") {
		dataCenter := host.dataCenter()
		err = cmp.Or(
			err,
			conflictIf(dataCenter == nil || !dataCenter.isTrue("local"),
				"Local storage needs a Host in a local Data Center."),
		)
		d.set("_local_to", dataCenter.ref())
	}
	connection := c.findConnection(d.sub("storage"))
	return cmp.Or(
		err,
		c.checkConnection(d.sub("storage"), "storage."),
		conflictIf(connection != nil && connection.usedBy(storageDomains, "_connections"),
			"The storage connection already exists and belongs to a Storage Domain."),
	)
}

// addLUNs extends a block domain's volume group by the body's units that it lacks.
func (c *call) addLUNs(d doc) error {
	const path = "storage.volume_group.logical_units.logical_unit"
	for _, unit := range slices.Concat(c.body.docs("storage.logical_units.logical_unit"), c.body.docs(path)) {
		if slices.Contains(d.column(path, "id"), unit.str("id")) {
			continue
		}
		_, hasData := c.unformattedDomains[unit.str("id")]
		mayReuse := c.body.isTrue("storage.override_luns") || c.body.isTrue("import")
		err := cmp.Or(
			checkLUN(unit, d.str("storage.type")),
			c.checkLUNFree(unit.str("id")),
			conflictIf(hasData && !mayReuse, "The LUN %s already holds data. Set override_luns to overwrite it.",
				unit.str("id")),
		)
		if err != nil {
			return err
		}
		d.set(path, append(d.docs(path), describeLUN(unit)))
	}
	return nil
}

// locations returns the paths or LUNs that hold a domain's data.
func locations(domain doc) []string {
	if isBlock(domain) {
		return domain.column("storage.volume_group.logical_units.logical_unit", "id")
	}
	return []string{domain.str("storage.address") + ":" + domain.str("storage.path")}
}

func afterDomainStored(c *call, domain *object, ch change) {
	targets := []doc{domain.sub("storage")}
	if isBlock(domain.doc) {
		units := domain.docs("storage.volume_group.logical_units.logical_unit")
		targets = filter(units, func(unit doc) bool { return unit.has("target") })
	}
	var connections []*object
	for _, target := range targets {
		d := target.only(connectionFields...).with(doc{"type": domain.str("storage.type")})
		connection := c.findConnection(d)
		if connection == nil {
			connection = c.root.create(storageConnections, d)
		}
		connections = append(connections, connection)
	}
	domain.update(doc{"_connections": refs(connections)})
	for _, location := range locations(domain.doc) {
		delete(c.unformattedDomains, location)
	}
	if ch.isNew() && domain.is("type", "data") {
		c.root.create(diskProfiles, build(doc{"name": domain.name(), "storage_domain": domain.ref()}))
	}
	if dataCenter := domain.linked("_local_to", dataCenters); ch.isNew() && dataCenter != nil {
		c.joinDataCenter(domain, dataCenter)
	}
}

func removeDomain(c *call, domain *object) error {
	if c.boolParameter("destroy", false) {
		if domain.is("status", "active") {
			return domainStatusError(domain)
		}
		c.forgetDomainKeepingData(domain)
		return nil
	}
	name := c.query.Get("host")
	if name == "" {
		return rejected(operationFailed, "host parameter is missing")
	}
	host := cmp.Or(c.find(hosts, name), first(c.named(hosts, name)))
	if host == nil {
		return entityNotFound(name)
	}
	err := cmp.Or(
		conflictIf(!host.is("status", "up"), "The Host %s is not Up.", host.name()),
		errIf(domain.has("data_center") && !domain.is("storage.type", "localfs"),
			conflict("The Storage Domain is attached to a Data Center. Detach it first.")),
		errIf(domain.has("data_center"), checkDetachable(domain)),
	)
	switch {
	case err != nil:
	case c.boolParameter("format", false):
		c.forgetDomain(domain)
	default:
		c.forgetDomainKeepingData(domain)
	}
	return err
}

// forgetDomainKeepingData removes a domain but leaves its data on the storage, so that a later add imports it.
func (c *call) forgetDomainKeepingData(domain *object) {
	for _, location := range locations(domain.doc) {
		c.unformattedDomains[location] = domain.id
	}
	c.forgetDomain(domain)
}

func (c *call) forgetDomain(domain *object) {
	dataCenter := domain.dataCenter()
	c.unregisterContents(domain)
	removeAll(domain.referrers(diskProfiles, "storage_domain"))
	domain.remove()
	removeAll(filter(c.findAll(storageConnections, domain.docs("_connections")), func(connection *object) bool {
		return !connection.usedBy(storageDomains, "_connections")
	}))
	refreshDataCenter(dataCenter)
}

// unregisterContents makes the engine forget a domain's disks, and the VMs and templates that had them.
func (c *call) unregisterContents(domain *object) {
	for _, disk := range disksOn(domain) {
		if left := without(disk.docs("storage_domains.storage_domain"), domain.id); len(left) > 0 {
			disk.update(doc{"storage_domains.storage_domain": left})
			continue
		}
		noteDeletion(disk)
		for _, owner := range parents(attachmentsOf(disk)) {
			owner.removeFromLists(affinityGroups, "vms.vm")
			owner.remove()
		}
		disk.remove()
	}
	for _, vm := range domain.referrers(vms, "lease.storage_domain") {
		vm.update(doc{"lease": nil})
	}
}

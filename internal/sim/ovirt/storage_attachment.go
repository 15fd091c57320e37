package ovirt

import (
	"cmp"
	"slices"
)

// attachedDomainCollection serves the domains of a data center. No other endpoint shows an attached domain's
// status.
func attachedDomainCollection() *collection {
	const permit = "manipulate_storage_domain"
	return &collection{
		kind:   storageDomains,
		view:   viewAttachedDomain,
		add:    attachDomain,
		remove: detachDomain,
		access: writesNeed(permit),
		list: func(_ *call, dataCenter *object) []*object {
			return dataCenter.referrers(storageDomains, "data_center")
		},
		actions: map[string]action{
			"activate":   {"activate", permit, activateDomain},
			"deactivate": {"deactivate", permit, deactivateDomain},
		},
		children: []*collection{domainDiskCollection()},
	}
}

func checkHasUpHost(dataCenter *object) error {
	return conflictIf(len(upHostsOf(dataCenter)) == 0, "There is no active Host in the Data Center.")
}

func attachDomain(c *call, dataCenter *object) (*object, error) {
	if err := c.require("id|name"); err != nil {
		return nil, err
	}
	domain, err := c.resolve(storageDomains, c.body)
	if err != nil {
		return nil, err
	}
	master, attached := masterOf(dataCenter), dataCenter.referrers(storageDomains, "data_center")
	typeTaken := !domain.is("type", "data") && len(having(attached, "type", domain.str("type"))) > 0
	err = cmp.Or(
		conflictIf(domain.has("data_center"), "The Storage Domain is already attached to a Data Center."),
		checkHasUpHost(dataCenter),
		conflictIf(master == nil && !domain.is("type", "data"),
			"The first Storage Domain of a Data Center must be a data domain."),
		conflictIf(master != nil && !master.is("status", "active"), "The master Storage Domain is not active."),
		conflictIf(typeTaken, "A Data Center can have only one domain of this type."),
	)
	if err != nil {
		return nil, err
	}
	c.joinDataCenter(domain, dataCenter)
	return domain, nil
}

// joinDataCenter attaches a domain and activates it. The first becomes the master.
func (c *call) joinDataCenter(domain, dataCenter *object) {
	domain.update(doc{"master": masterOf(dataCenter) == nil, "data_center": dataCenter.ref()})
	c.changeDomainStatus(domain, ActivateDomain, "locked", "active", "inactive")
}

func (c *call) changeDomainStatus(domain *object, w Work, passing, reached, otherwise string) {
	dataCenter := domain.dataCenter()
	domain.update(doc{"status": passing})
	c.background(w, domain, func(succeeded bool) {
		domain.update(doc{"status": otherwise})
		if succeeded {
			domain.update(doc{"status": reached})
		}
		electMaster(dataCenter)
		refreshDataCenter(dataCenter)
	})
}

// electMaster moves the master role to an active data domain, if its holder is not active.
func electMaster(dataCenter *object) {
	master := masterOf(dataCenter)
	active := having(dataCenter.referrers(storageDomains, "data_center"), "status", "active")
	successor := first(having(active, "type", "data"))
	if master != nil && successor != nil && !master.is("status", "active") {
		master.update(doc{"master": false})
		successor.update(doc{"master": true})
	}
}

func activateDomain(c *call, domain *object) error {
	err := cmp.Or(
		errIf(!domain.is("status", "maintenance", "inactive"), domainStatusError(domain)),
		checkHasUpHost(domain.dataCenter()),
	)
	if err == nil {
		c.changeDomainStatus(domain, ActivateDomain, "activating", "active", "inactive")
	}
	return err
}

func deactivateDomain(c *call, domain *object) error {
	others := except(domain.dataCenter().referrers(storageDomains, "data_center"), domain)
	stored := disksOn(domain)
	active := having(others, "status", "active")
	leased := slices.ContainsFunc(domain.referrers(vms, "lease.storage_domain"), func(vm *object) bool {
		return vm.has("host")
	})
	usedByRunningVM := slices.ContainsFunc(stored, func(disk *object) bool { return len(runningVMsUsing(disk)) > 0 })
	othersBusy := len(having(others, "status", "locked", "activating", "preparing_for_maintenance")) > 0
	err := cmp.Or(
		errIf(!domain.is("status", "active", "inactive"), domainStatusError(domain)),
		conflictIf(domain.isTrue("master") && len(active) > 0 && len(having(active, "type", "data")) == 0,
			"The master Storage Domain cannot be deactivated while other domains are active and none holds data."),
		conflictIf(domain.isTrue("master") && othersBusy,
			"The master Storage Domain cannot be deactivated while other domains are locked. Please try again later."),
		conflictIf(leased, "Running VMs have leases on the Storage Domain."),
		conflictIf(usedByRunningVM, "Active VMs were detected on the Storage Domain."),
		conflictIf(len(having(stored, "status", "locked")) > 0,
			"There are running tasks on the Storage Domain. Please try again later."),
	)
	if err == nil {
		c.changeDomainStatus(domain, MaintainDomain, "preparing_for_maintenance", "maintenance", domain.status())
	}
	return err
}

func checkDetachable(domain *object) error {
	dataCenter := domain.dataCenter()
	if dataCenter == nil {
		return nil
	}
	count, _ := dataCenter.usage(storageDomains, "data_center")
	spread := slices.ContainsFunc(disksOn(domain), func(disk *object) bool {
		return slices.ContainsFunc(vmsOf(disk), func(vm *object) bool {
			return slices.ContainsFunc(ownImages(vm), func(other *object) bool { return domainsOf(other)[0] != domain })
		})
	})
	return cmp.Or(
		errIf(!domain.is("status", "maintenance"), domainStatusError(domain)),
		conflictIf(domain.isTrue("master") && count > 1,
			"The master Storage Domain must be the last to leave the Data Center."),
		conflictIf(!domain.isTrue("master") && !masterOf(dataCenter).is("status", "active"),
			"The master Storage Domain is not active."),
		conflictIf(spread, "VMs have disks both on this Storage Domain and on others."),
		checkHasUpHost(dataCenter),
	)
}

// detachDomain detaches a domain. As in the engine, a local domain is removed and formatted instead.
func detachDomain(c *call, domain *object) error {
	if err := checkDetachable(domain); err != nil {
		return withOperation("detach "+storageDomains.noun, err)
	}
	if domain.is("storage.type", "localfs") {
		c.forgetDomain(domain)
		return nil
	}
	dataCenter := domain.dataCenter()
	c.unregisterContents(domain)
	domain.update(doc{"status": "unattached", "master": false, "data_center": nil})
	refreshDataCenter(dataCenter)
	return nil
}

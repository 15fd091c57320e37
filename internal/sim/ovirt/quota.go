package ovirt

import "cmp"

var quotaDefaults = doc{
	"cluster_soft_limit_pct": 80, "cluster_hard_limit_pct": 20, "storage_soft_limit_pct": 80,
	"storage_hard_limit_pct": 20,
}

func quotaCollection() *collection {
	return rules{
		required: []string{"name"},
		defaults: quotaDefaults,
		readOnly: []string{"data_center", "vms", "disks", "users"},
		check:    checkQuota,
		checkRemove: func(_ *call, quota *object) error {
			inUse := quota.usedBy(vms, "quota") || quota.usedBy(disks, "quota")
			return cmp.Or(
				badRequestIf(quota.isTrue("_default"), "The default Quota cannot be removed."),
				conflictIf(inUse && !quota.parent.is("quota_mode", "disabled"), "The Quota is in use by a VM or a disk."),
			)
		},
		afterRemove: func(_ *call, quota *object) {
			for _, k := range []*kind{vms, templates, disks} {
				for _, consumer := range quota.referrers(k, "quota") {
					consumer.update(doc{"quota": defaultQuota(quota.parent).ref()})
				}
			}
		},
	}.apply(&collection{
		kind:   quotas,
		access: access{add: "configure_quota", update: "configure_quota", remove: "configure_quota", adminOnlyList: true},
		children: []*collection{
			limitCollection(clusterLimits, clusters,
				doc{"vcpu_limit": -1, "memory_limit": -1.0, "vcpu_usage": 0, "memory_usage": 0.0}, "vcpu_limit", "memory_limit"),
			limitCollection(storageLimits, storageDomains, doc{"limit": -1, "usage": 0.0}, "limit"),
			permissionCollection(),
		},
	})
}

func checkQuota(_ *call, ch change) error {
	for name, fallback := range quotaDefaults {
		if ch.num(name) < 0 {
			return badRequest("The percentages of a Quota cannot be negative.")
		}
		if ch.num(name) == 0 {
			ch.set(name, fallback)
		}
	}
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 65),
		nameInUse(ch.nameTaken(quotas), quotas),
		badRequestIf(max(ch.num("cluster_soft_limit_pct"), ch.num("storage_soft_limit_pct")) > 100,
			"A soft limit cannot be above 100 percent."),
	)
}

func defaultQuota(dataCenter *object) *object {
	if dataCenter == nil {
		return nil
	}
	return first(having(dataCenter.list(quotas), "_default", "true"))
}

// limitCollection serves a quota's limits on clusters or on domains. A limit has the id of
// its target, or of the quota if it is global, and adding it again replaces it.
func limitCollection(k, target *kind, defaults doc, limits ...string) *collection {
	add := func(c *call, quota *object) (*object, error) {
		d := build(defaults).merge(c.body.only(limits...))
		if err := c.linkByID(d, target.element, target); err != nil {
			return nil, err
		}
		id := cmp.Or(d.str(target.element+".id"), quota.id)
		others := except(quota.list(k), quota.child(k, id))
		err := cmp.Or(
			badRequestIf(quota.isTrue("_default"), "The limits of the default Quota cannot be changed."),
			badRequestIf(id != quota.id && c.find(target, id).dataCenter() != quota.parent,
				"The %s is not in the Quota's Data Center.", target.noun),
			badRequestIf(len(others) > 0 && (id == quota.id || others[0].id == quota.id),
				"A Quota cannot have both a global and a specific limit."),
		)
		if err != nil {
			return nil, err
		}
		removeAll(having(quota.list(k), "id", id))
		return quota.create(k, d.with(doc{"id": id})), nil
	}
	return &collection{
		kind: k, add: add, remove: rules{}.remove, addReturnsOK: true,
		access: writesNeed("configure_quota").forAdmins(),
	}
}

// enforcedLimit returns the limit that an enforced quota puts on a target. A quota that is
// enforced and has none for it refuses everything.
func enforcedLimit(quota *object, k *kind, target *object) (*object, error) {
	if quota == nil || quota.isTrue("_default") || !quota.parent.is("quota_mode", "enabled") {
		return nil, nil
	}
	limit := cmp.Or(quota.child(k, target.id), quota.child(k, quota.id))
	return limit, conflictIf(limit == nil, "The Quota %s has no limit for %s.", quota.name(), target.name())
}

// exceeds reports whether usage passes a limit and its grace. A negative limit is none.
func exceeds(usage, limit float64, gracePercent int64) bool {
	return limit >= 0 && usage > limit*float64(100+gracePercent)/100
}

func checkClusterQuota(vm *object) error {
	quota := vm.linked("quota", quotas)
	limit, err := enforcedLimit(quota, clusterLimits, vm.linked("cluster", clusters))
	if limit == nil {
		return err
	}
	cpus, memory := vcpus(vm.doc), vm.num("memory")
	for _, other := range quota.referrers(vms, "quota") {
		if other.has("host") && (limit.id == quota.id || other.is("cluster.id", limit.id)) {
			cpus += vcpus(other.doc)
			memory += other.num("memory")
		}
	}
	grace := quota.num("cluster_hard_limit_pct")
	exceedsCPUs := exceeds(float64(cpus), float64(limit.num("vcpu_limit")), grace)
	exceedsMemory := exceeds(float64(memory)/float64(gib), fieldAs[float64](limit.doc, "memory_limit"), grace)
	return conflictIf(exceedsCPUs || exceedsMemory,
		"The Quota %s has insufficient cluster resources.", quota.name())
}

func (c *call) checkStorageQuota(disk doc, domain *object, growth int64) error {
	quota := c.find(quotas, disk.str("quota.id"))
	limit, err := enforcedLimit(quota, storageLimits, domain)
	if limit == nil {
		return err
	}
	for _, other := range quota.referrers(disks, "quota") {
		if limit.id == quota.id || first(domainsOf(other)) == domain {
			growth += other.num("provisioned_size")
		}
	}
	exceedsStorage := exceeds(float64(growth)/float64(gib), float64(limit.num("limit")),
		quota.num("storage_hard_limit_pct"))
	return conflictIf(exceedsStorage,
		"The Quota %s has insufficient storage resources.", quota.name())
}

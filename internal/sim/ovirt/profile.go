package ovirt

import "cmp"

func diskProfileCollection() *collection {
	col := profileCollection(diskProfiles, storageDomains, disks, "storage")
	col.access = access{
		add: "create_storage_disk_profile", update: "configure_storage_disk_profile",
		remove: "delete_storage_disk_profile", adminOnlyList: true,
	}
	return col
}

func cpuProfileCollection() *collection {
	col := profileCollection(cpuProfiles, clusters, vms, "cpu")
	col.access = access{add: "create_cpu_profile", update: "update_cpu_profile", remove: "delete_cpu_profile"}
	return col
}

// profileCollection serves profiles that belong to an owner, apply a type of QoS and are used by consumers.
func profileCollection(k, owner, consumer *kind, qosType string) *collection {
	return rules{
		required: []string{"name", owner.element + ".id"},
		links:    map[string]*kind{owner.element: owner, "qos": qoss},
		check: func(c *call, ch change) error {
			if ch.alters(owner.element) {
				return badRequest("The %s of a profile cannot be changed.", owner.noun)
			}
			return cmp.Or(
				checkName(ch.str("name"), anyScriptName, 50),
				badRequestIf(ch.nameTaken(k, owner.element), "The profile name is already in use."),
				c.checkQoS(ch.doc, qosType, c.find(owner, ch.str(owner.element+".id")).dataCenter()),
			)
		},
		checkRemove: func(_ *call, profile *object) error {
			siblings, _ := profile.linked(owner.element, owner).usage(k, owner.element)
			return cmp.Or(
				badRequestIf(siblings == 1, "The last profile of a %s cannot be removed.", owner.noun),
				badRequestIf(profile.usedBy(consumer, k.element), "The profile is in use."),
			)
		},
		afterRemove: func(_ *call, profile *object) { profile.unlink(templates, k.element) },
	}.apply(&collection{kind: k, children: []*collection{permissionCollection()}})
}

// qosFields has the limits of each type of QoS.
var qosFields = map[string][]string{
	"storage": {"max_throughput", "max_read_throughput", "max_write_throughput", "max_iops", "max_read_iops",
		"max_write_iops"},
	"cpu": {"cpu_limit"},
	"network": {"inbound_average", "inbound_peak", "inbound_burst", "outbound_average", "outbound_peak",
		"outbound_burst"},
	"hostnetwork": {"outbound_average_linkshare", "outbound_average_upperlimit", "outbound_average_realtime"},
}

func qosCollection() *collection {
	return rules{
		required: []string{"name", "type"},
		check:    checkQoSLimits,
		afterRemove: func(_ *call, qos *object) {
			for _, k := range []*kind{vnicProfiles, networks, diskProfiles, cpuProfiles} {
				qos.unlink(k, "qos")
			}
		},
	}.apply(&collection{kind: qoss, access: writesNeed("edit_storage_pool_configuration").forAdmins()})
}

func checkQoSLimits(_ *call, ch change) error {
	for qosType, limits := range qosFields {
		if !ch.is("type", qosType) {
			ch.drop(limits...)
		}
	}
	for _, limit := range qosFields[ch.str("type")] {
		if ch.num(limit) < 0 {
			return badRequest("The values of a QoS cannot be negative.")
		}
	}
	both := func(total, read, write string) bool { return ch.num(total) > 0 && ch.num(read)+ch.num(write) > 0 }
	mixesThroughput := both("max_throughput", "max_read_throughput", "max_write_throughput")
	mixesIOPS := both("max_iops", "max_read_iops", "max_write_iops")
	committedAboveLimit := ch.has("outbound_average_upperlimit") &&
		ch.num("outbound_average_realtime") > ch.num("outbound_average_upperlimit")
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 50),
		badRequestIf(ch.alters("type") || qosFields[ch.str("type")] == nil, "The type of a QoS cannot be changed."),
		badRequestIf(ch.nameTaken(qoss, "type"), "The QoS name is already in use."),
		badRequestIf(mixesThroughput || mixesIOPS,
			"A total limit cannot be set together with read or write limits."),
		badRequestIf(ch.is("type", "cpu") && (ch.num("cpu_limit") < 1 || ch.num("cpu_limit") > 100),
			"The CPU limit must be between 1 and 100."),
		checkTraffic(ch.doc, "inbound"),
		checkTraffic(ch.doc, "outbound"),
		badRequestIf(ch.is("type", "hostnetwork") && !ch.has("outbound_average_linkshare"),
			"The weighted share of a host network QoS must be given."),
		badRequestIf(committedAboveLimit,
			"The committed rate cannot be above the rate limit."),
	)
}

func checkTraffic(d doc, direction string) error {
	average, peak, burst := direction+"_average", direction+"_peak", direction+"_burst"
	return cmp.Or(
		badRequestIf(d.has(average) != d.has(peak) || d.has(peak) != d.has(burst),
			"Average, peak and burst must be given together."),
		badRequestIf(d.num(peak) < d.num(average), "The peak cannot be lower than the average."),
	)
}

// checkQoS validates the QoS that d refers to, if any.
func (c *call) checkQoS(d doc, qosType string, dataCenter *object) error {
	qos := c.find(qoss, d.str("qos.id"))
	return badRequestIf(qos != nil && (!qos.is("type", qosType) || qos.parent != dataCenter),
		"The QoS is of another type or Data Center.")
}

package ovirt

// addEventCodes maps each kind to the event that the engine logs after adding such an object. The engine logs
// none for a fence agent, a storage connection or a member of an affinity group.
var addEventCodes = map[*kind]int{
	affinityGroups:     10350,
	affinityLabels:     10380,
	assignedTags:       440,
	bookmarks:          350,
	clusters:           809,
	cpuProfiles:        10130,
	dataCenters:        950,
	diskAttachments:    2016,
	diskProfiles:       10120,
	groups:             149,
	hostProviders:      205,
	hosts:              42,
	imageProviders:     205,
	macPools:           10700,
	networkProviders:   205,
	networks:           942,
	nics:               932,
	permissions:        850,
	qoss:               10110,
	quotas:             3000,
	roles:              864,
	schedulingPolicies: 9910,
	snapshots:          45,
	storageDomains:     956,
	tags:               432,
	templates:          48,
	users:              149,
	vmPools:            302,
	vnicProfiles:       1122,
	volumeProviders:    205,
}

// logAdded logs the event of a successful add. The event for a part of a VM refers to the VM.
func (c *call) logAdded(p endpoint, o *object) {
	if p.parent.kind == affinityGroups || p.parent.kind == affinityLabels {
		return
	}
	subject := o
	if o.parent.kind == vms {
		subject = o.parent
	}
	c.logEvent(addEventCodes[p.kind], "normal", subject, "%s %s was added.", p.noun, o.name())
}

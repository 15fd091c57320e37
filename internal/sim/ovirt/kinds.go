package ovirt

// kind is a type of stored object.
type kind struct {
	// segment is the name of its collection in a URL.
	segment string
	// element is its name in XML and the key of its lists in JSON.
	element string
	// noun is what the engine's messages call it.
	noun string
	// schema is its type in the API description, where that is not element in PascalCase.
	schema string
	// weight is the field that object.usage adds up.
	weight string
}

func newKind(segment, element, noun string) *kind {
	return &kind{segment: segment, element: element, noun: noun}
}

// Virtual machines and their parts.
var (
	vms             = &kind{segment: "vms", element: "vm", noun: "VM", weight: "memory_policy.guaranteed"}
	templates       = newKind("templates", "template", "Template")
	instanceTypes   = newKind("instancetypes", "instance_type", "Instance Type")
	vmPools         = newKind("vmpools", "vm_pool", "VM-Pool")
	disks           = &kind{segment: "disks", element: "disk", noun: "Virtual Disk", weight: "provisioned_size"}
	diskAttachments = newKind("diskattachments", "disk_attachment", "Virtual Disk")
	nics            = newKind("nics", "nic", "Interface")
	cdroms          = newKind("cdroms", "cdrom", "CD")
	consoles        = newKind("graphicsconsoles", "graphics_console", "Graphics Device")
	watchdogs       = newKind("watchdogs", "watchdog", "Watchdog")
	vmNumaNodes     = &kind{segment: "numanodes", element: "vm_numa_node", noun: "NUMA Node", schema: "VirtualNumaNode"}
	vmHostDevices   = newKind("hostdevices", "host_device", "Host Devices")
	reportedDevices = newKind("reporteddevices", "reported_device", "Reported Device")
	snapshots       = newKind("snapshots", "snapshot", "Snapshot")
	backups         = newKind("backups", "backup", "Backup")
	imageTransfers  = newKind("imagetransfers", "image_transfer", "Virtual Disk")
	osTypes         = &kind{segment: "operatingsystems", element: "operating_system", schema: "OperatingSystemInfo"}
)

// Hosts, storage and networks.
var (
	dataCenters        = newKind("datacenters", "data_center", "Data Center")
	clusters           = newKind("clusters", "cluster", "Cluster")
	hosts              = newKind("hosts", "host", "Host")
	hostNICs           = newKind("nics", "host_nic", "Host Interface")
	hostDevices        = newKind("devices", "host_device", "Host Device")
	hostNumaNodes      = &kind{segment: "numanodes", element: "host_numa_node", schema: "NumaNode"}
	networkAttachments = newKind("networkattachments", "network_attachment", "Networks")
	networkLabels      = newKind("networklabels", "network_label", "Label")
	fenceAgents        = newKind("fenceagents", "agent", "Fence Agent")
	storageDomains     = newKind("storagedomains", "storage_domain", "Storage")
	storageConnections = newKind("storageconnections", "storage_connection", "Storage Connection")
	networks           = newKind("networks", "network", "Network")
	clusterNetworks    = newKind("networks", "network", "Network")
	vnicProfiles       = newKind("vnicprofiles", "vnic_profile", "VM network interface profile")
	networkFilters     = newKind("networkfilters", "network_filter", "Network Filter")
	macPools           = newKind("macpools", "mac_pool", "MAC Pool")
	clusterProviders   = newKind("externalnetworkproviders", "external_provider", "provider")
	hostProviders      = newKind("externalhostproviders", "external_host_provider", "provider")
	imageProviders     = &kind{
		segment: "openstackimageproviders", element: "openstack_image_provider", noun: "provider",
		schema: "OpenStackImageProvider",
	}
	networkProviders = &kind{
		segment: "openstacknetworkproviders", element: "openstack_network_provider", noun: "provider",
		schema: "OpenStackNetworkProvider",
	}
	volumeProviders = &kind{
		segment: "openstackvolumeproviders", element: "openstack_volume_provider", noun: "provider",
		schema: "OpenStackVolumeProvider",
	}
)

// Policies and labels.
var (
	qoss               = newKind("qoss", "qos", "QoS")
	quotas             = newKind("quotas", "quota", "Quota")
	clusterLimits      = newKind("quotaclusterlimits", "quota_cluster_limit", "Quota")
	storageLimits      = newKind("quotastoragelimits", "quota_storage_limit", "Quota")
	diskProfiles       = newKind("diskprofiles", "disk_profile", "Disk Profile")
	cpuProfiles        = newKind("cpuprofiles", "cpu_profile", "CPU Profile")
	tags               = newKind("tags", "tag", "Tag")
	assignedTags       = newKind("tags", "tag", "Tag")
	affinityLabels     = newKind("affinitylabels", "affinity_label", "Affinity Label")
	assignedLabels     = newKind("affinitylabels", "affinity_label", "Affinity Label")
	affinityGroups     = newKind("affinitygroups", "affinity_group", "Affinity Group")
	bookmarks          = newKind("bookmarks", "bookmark", "Bookmark")
	schedulingPolicies = newKind("schedulingpolicies", "scheduling_policy", "Scheduling Policy")
	policyUnits        = newKind("schedulingpolicyunits", "scheduling_policy_unit", "Policy Unit")
	policyFilters      = newKind("filters", "filter", "Scheduling Policy")
	policyWeights      = newKind("weights", "weight", "Scheduling Policy")
	policyBalances     = newKind("balances", "balance", "Scheduling Policy")
)

// Accounts, and the engine's records of its work.
var (
	system          = newKind("", "api", "System")
	domains         = newKind("domains", "domain", "Domain")
	directoryUsers  = newKind("users", "user", "User")
	directoryGroups = newKind("groups", "group", "Group")
	users           = newKind("users", "user", "User")
	groups          = newKind("groups", "group", "Group")
	roles           = newKind("roles", "role", "Role")
	permits         = newKind("permits", "permit", "Role")
	permissions     = newKind("permissions", "permission", "Permission")
	jobs            = newKind("jobs", "job", "Job")
	steps           = newKind("steps", "step", "Step")
	events          = newKind("events", "event", "Event")
)

package ovirt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	plainDescription = regexp.MustCompile(`^[\x00-\x7f\p{L}]*$`)
	cpuSet           = regexp.MustCompile(`^\^?\d+(-\d+)?(,\^?\d+(-\d+)?)*$`)

	// predefinedProperties are the custom properties of an engine that defines none of its own.
	predefinedProperties = map[string]*regexp.Regexp{
		"sap_agent":      regexp.MustCompile(`^(true|false)$`),
		"sndbuf":         regexp.MustCompile(`^[0-9]+$`),
		"hugepages":      regexp.MustCompile(`^[0-9]+$`),
		"vhost":          regexp.MustCompile(`^(([a-zA-Z0-9_]*):(true|false))(,(([a-zA-Z0-9_]*):(true|false)))*$`),
		"viodiskcache":   regexp.MustCompile(`^(none|writeback|writethrough)$`),
		"mdev_type":      regexp.MustCompile(`^.*$`),
		"scsi_hostdev":   regexp.MustCompile(`^(scsi_generic|scsi_block|scsi_hd|virtio_blk_pci)$`),
		"nvram_template": regexp.MustCompile(`^.*$`),
	}
)

// checkVM validates the whole of a VM's settings, changed or not. self is nil in a create.
func (c *call) checkVM(d doc, cluster, self *object) error {
	taken := slices.ContainsFunc(c.named(vms, d.str("name")), func(other *object) bool {
		return other != self && other.dataCenter() == cluster.dataCenter()
	})
	profileCluster := c.find(cpuProfiles, d.str("cpu_profile.id")).linked("cluster", clusters)
	return cmp.Or(
		checkName(d.str("name"), anyScriptName, 64),
		c.checkSettings(d, levelOf(d, cluster)),
		nameInUse(taken, vms),
		c.checkPlacement(d, cluster),
		c.checkLease(d, cluster),
		badRequestIf(d.isTrue("tpm_enabled") && !d.is("bios.type", "q35_ovmf", "q35_secure_boot"),
			"TPM device is supported only with UEFI firmware."),
		badRequestIf(profileCluster != cluster, "The CPU profile does not belong to the cluster."),
		badRequestIf(d.has("_cd") && !c.isISO(d.str("_cd")), "Invalid ISO image path."),
	)
}

// levelOf returns the minor number of the compatibility level that a VM runs at.
func levelOf(d doc, cluster *object) int64 {
	return cmp.Or(d.num("custom_compatibility_version.minor"), cluster.num("version.minor"))
}

// checkSettings checks the rules that VMs share with templates and instance types.
func (c *call) checkSettings(d doc, level int64) error {
	description := d.str("description")
	return cmp.Or(
		badRequestIf(!plainDescription.MatchString(description), "The given description contains special characters."),
		badRequestIf(utf8.RuneCountInString(description) > 255, "The given description is too long."),
		errIf(d.has("custom_compatibility_version"), c.checkLevel(d.sub("custom_compatibility_version"))),
		checkMemory(d),
		checkTopology(d, level),
		checkTimeZone(d),
		checkCustomProperties(d),
		checkInitialization(d),
		badRequestIf(d.num("high_availability.priority") < 0 || d.num("high_availability.priority") > 100,
			"The priority must be between 0 and 100."),
		badRequestIf(d.num("cpu_shares") < 0 || d.num("cpu_shares") > 262144, "CPU shares is out of range."),
		badRequestIf(d.num("io.threads") < 0 || d.num("io.threads") > 127, "The number of IO threads is out of range."),
		badRequestIf(!d.is("display.monitors", "1", "2", "4"), "Illegal number of monitors is provided."),
		badRequestIf(!d.is("display.disconnect_action", "NONE", "LOCK_SCREEN", "LOGOUT", "REBOOT", "SHUTDOWN"),
			"Unknown disconnect action."),
		badRequestIf(d.is("serial_number.policy", "custom") && !d.has("serial_number.value"),
			"A custom serial number policy needs a value."),
	)
}

func checkMemory(d doc) error {
	memory, maximum, platform := d.num("memory"), d.num("memory_policy.max"), 6*tib
	if is32Bit(d.str("os.type")) {
		platform = 20 * gib
	}
	return cmp.Or(
		badRequestIf(memory <= 0, "Illegal memory size is provided."),
		badRequestIf(d.num("memory_policy.guaranteed") > memory, "Physical Memory Guaranteed cannot exceed Memory Size."),
		conflictIf(memory > maximum, "Memory size (%dMB) cannot exceed maximum memory size (%dMB).", memory/mib, maximum/mib),
		badRequestIf(maximum > platform, "Maximum memory (%dMB) cannot exceed platform limit (%dMB).", maximum/mib,
			platform/mib),
	)
}

func checkTopology(d doc, level int64) error {
	sockets, cores, threads := d.num("cpu.topology.sockets"), d.num("cpu.topology.cores"), d.num("cpu.topology.threads")
	maxSockets, maxTotal := int64(16), int64(384)
	if level == 5 {
		maxTotal = 512
	} else if level >= 6 {
		maxSockets, maxTotal = 10000, 710
	}
	return cmp.Or(
		conflictIf(min(sockets, cores, threads) < 1, "The number of sockets, cores and threads must each be at least 1."),
		conflictIf(sockets > maxSockets, "Maximum number of sockets exceeded."),
		conflictIf(cores > 254, "Maximum number of cores per socket exceeded."),
		conflictIf(threads > 8, "Maximum number of threads per cpu exceeded."),
		conflictIf(vcpus(d) > maxTotal, "Maximum number of CPUs exceeded."),
	)
}

func checkCustomProperties(d doc) error {
	for _, property := range d.docs("custom_properties.custom_property") {
		name := property.str("name")
		if predefinedProperties[name] == nil {
			return badRequest("The following custom properties keys are not defined: %s.", name)
		}
		if !predefinedProperties[name].MatchString(property.str("value")) {
			return badRequest("The following custom properties keys have invalid values: %s.", name)
		}
	}
	return nil
}

func (c *call) checkPlacement(d doc, cluster *object) error {
	pinned := c.findAll(hosts, d.docs("placement_policy.hosts.host"))
	if len(having(pinned, "cluster.id", cluster.id)) != len(pinned) {
		return conflict("VM is pinned to a specific host that is not in its cluster.")
	}
	for _, pin := range d.docs("cpu.cpu_tune.vcpu_pins.vcpu_pin") {
		err := cmp.Or(
			badRequestIf(!cpuSet.MatchString(pin.str("cpu_set")), "CPU pinning format is invalid."),
			badRequestIf(len(pinned) == 0, "CPU pinning cannot be set when a host is not selected."),
			badRequestIf(pin.num("vcpu") >= vcpus(d), "CPU pinning names a virtual CPU that does not exist in the VM."),
		)
		if err != nil {
			return err
		}
	}
	return badRequestIf(d.has("cpu.cpu_tune") != d.is("cpu_pinning_policy", "manual"),
		"CPU pinning and the manual CPU pinning policy go together.")
}

func (c *call) checkLease(d doc, cluster *object) error {
	if !d.has("lease") {
		return nil
	}
	domain := c.find(storageDomains, d.str("lease.storage_domain.id"))
	unavailable := domain == nil || domain.dataCenter() != cluster.dataCenter() || !domain.is("status", "active")
	return cmp.Or(
		conflictIf(!d.isTrue("high_availability.enabled"), "VM leases are not supported when high availability is off."),
		conflictIf(unavailable, "The Storage Domain of the lease is not active."),
	)
}

// knownOSTypes are the x86 names of the engine's catalogue.
var knownOSTypes = strings.Fields(`
	other other_linux other_linux_kernel_4 freebsd freebsdx64 debian_7 debian_9 sles_11 rhcos_x64 rhel_3 rhel_3x64
	rhel_4 rhel_4x64 rhel_5 rhel_5x64 rhel_6 rhel_6x64 rhel_7x64 rhel_atomic7x64 rhel_8x64 rhel_9x64 ubuntu_12_04
	ubuntu_12_10 ubuntu_13_04 ubuntu_13_10 ubuntu_14_04 ubuntu_18_04 windows_xp windows_2003 windows_2003x64
	windows_2008 windows_2008x64 windows_2008R2x64 windows_7 windows_7x64 windows_8 windows_8x64 windows_10
	windows_10x64 windows_11 windows_2012x64 windows_2012R2x64 windows_2016x64 windows_2019x64 windows_2022`)

func is32Bit(osType string) bool {
	has64BitVariant := slices.Contains(knownOSTypes, osType+"x64") && !strings.HasSuffix(osType, "x64")
	return has64BitVariant || osType == "freebsd" || osType == "windows_xp"
}

func isWindows(d doc) bool { return strings.HasPrefix(d.str("os.type"), "windows") }

func defaultTimeZone(d doc) string {
	if isWindows(d) {
		return "GMT Standard Time"
	}
	return "Etc/GMT"
}

var (
	windowsZone = regexp.MustCompile(`^([A-Z][\w. ]+ Standard Time( \(\w+\))?|UTC([+-]\d\d)?)$`)
	generalZone = regexp.MustCompile(`^(Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)/[\w/+-]+$`)
)

func checkTimeZone(d doc) error {
	zones := generalZone
	if isWindows(d) {
		zones = windowsZone
	}
	return badRequestIf(d.has("time_zone.name") && !zones.MatchString(d.str("time_zone.name")),
		"Invalid time zone for given OS type.")
}

func osTypeCollection() *collection {
	return &collection{kind: osTypes, access: access{public: true}, list: func(_ *call, root *object) []*object {
		list := make([]*object, len(knownOSTypes))
		for i, name := range knownOSTypes {
			list[i] = root.transient(osTypes, hexID(name), doc{"name": name, "description": name, "architecture": "x86_64"})
		}
		return list
	}}
}

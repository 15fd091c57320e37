package ovirt

import (
	"cmp"
	"slices"
	"strings"
)

// blankSettings returns the settings of the Blank template, which every VM starts from.
func blankSettings() doc {
	return build(doc{
		"description": "", "comment": "", "type": "server", "origin": "ovirt", "os.type": "other",
		"os.boot.devices.device": []string{"hd"}, "bios.boot_menu.enabled": false,
		"cpu.architecture": "undefined", "cpu.topology": doc{"sockets": 1, "cores": 1, "threads": 1}, "cpu_shares": 0,
		"auto_pinning_policy": "disabled", "cpu_pinning_policy": "none",
		"memory": gib, "memory_policy": doc{"guaranteed": gib, "max": 4 * gib, "ballooning": true},
		"io.threads": 1, "multi_queues_enabled": true, "virtio_scsi_multi_queues_enabled": false,
		"_graphics": []string{"vnc"},
		"display": doc{
			"allow_override": false, "copy_paste_enabled": true, "file_transfer_enabled": true, "smartcard_enabled": false,
			"disconnect_action": "LOCK_SCREEN", "disconnect_action_delay": 0, "monitors": 1,
		},
		"migration": doc{
			"auto_converge": "inherit", "compressed": "inherit", "encrypted": "inherit",
			"parallel_migrations_policy": "inherit",
		},
		"migration_downtime": -1, "placement_policy.affinity": "migratable",
		"high_availability": doc{"enabled": false, "priority": 0}, "storage_error_resume_behaviour": "auto_resume",
		"sso.methods.method": []doc{{"id": "guest_agent"}}, "usb.enabled": false,
		"stateless": false, "start_paused": false, "delete_protected": false,
		"console.enabled": false, "virtio_scsi.enabled": true, "soundcard_enabled": false, "tpm_enabled": false,
		"rng_device.source": "urandom",
	})
}

var (
	// deviceSettings are shown only with all_content.
	deviceSettings = []string{"console", "virtio_scsi", "soundcard_enabled", "rng_device", "tpm_enabled"}
	// runtimeFields describe a VM's identity and state, and are not settings.
	runtimeFields = []string{
		"id", "status", "host", "fqdn", "start_time", "stop_time", "stop_reason", "run_once", "creation_time",
		"vm_pool", "_status",
	}
	// readOnlyVMFields are parsed in a body and not applied.
	readOnlyVMFields = []string{
		"status_detail", "next_run_configuration_exists", "guest_time_zone", "guest_operating_system", "has_illegal_images",
		"cpu.architecture", "domain", "version", "vm", "numa_tune_mode",
		"display.address", "display.port", "display.secure_port", "display.certificate", "display.type",
	}
	// instanceTypeSettings are imposed by an instance type on create and on every update.
	instanceTypeSettings = []string{
		"memory", "memory_policy.guaranteed", "cpu.topology", "high_availability", "placement_policy.affinity", "io",
		"migration.policy", "migration_downtime", "tunnel_migration",
	}
)

// viewSettings turns stored settings into what the API shows of them.
func viewSettings(c *call, o *object, d doc) {
	switch graphics := d.strs("_graphics"); {
	case len(graphics) == 0:
		d.drop("display")
	case slices.Contains(graphics, "spice"):
		d.set("display.type", "spice")
	default:
		d.set("display.type", "vnc")
	}
	if host := o.linked("host", hosts); host != nil && d.has("display") {
		d.with(doc{"display.address": host.str("address"), "display.port": 5900})
	}
	if !c.allContent() {
		d.drop(deviceSettings...)
	}
	if d.has("initialization.root_password") {
		d.set("initialization.root_password", "******")
	}
	if domain := d.str("initialization.domain"); domain != "" {
		d.set("domain.name", domain)
	}
}

// mergeSettings merges the body over the settings of a VM, a template or an instance type, as the engine's
// mappers do.
func (c *call) mergeSettings(d doc) error {
	body := c.body
	if !body.has("template") {
		body.drop(useLatest) // the engine reads it only beside a template
	}
	mergedSeparately := []string{"initialization", "placement_policy", "lease", "os.boot"}
	d.merge(c.settings(slices.Concat(runtimeFields, readOnlyVMFields, mergedSeparately)...))
	d.clearBlank(body, "custom_compatibility_version", "custom_properties", "payloads", "cpu.cpu_tune", "rng_device",
		"serial_number", "migration.policy")
	for _, path := range []string{"display.keyboard_layout", "serial_number.value", "time_zone.name"} {
		if d.str(path) == "" {
			d.drop(path)
		}
	}
	for _, path := range []string{"memory", "memory_policy.guaranteed", "memory_policy.max"} {
		d.set(path, d.num(path)/mib*mib)
	}
	if !isBlank(body.get("os.boot")) {
		d.copyFrom(body, "os.boot")
	}
	if !slices.Contains(knownOSTypes, d.str("os.type")) {
		d.set("os.type", "other")
	}
	if body.has("display.type") {
		d.set("_graphics", []string{body.str("display.type")})
	}
	d.set("display.disconnect_action", strings.ToUpper(d.str("display.disconnect_action")))
	mergeCPU(d, body)
	mergeDevices(d, body)
	mergeInitialization(d, body)
	return cmp.Or(c.mergePlacement(d), c.mergeLinks(d))
}

func mergeCPU(d, body doc) {
	// The engine stores one flag, so no other mode reads back.
	if !d.is("cpu.mode", "host_passthrough") {
		d.drop("cpu.mode")
	}
	switch {
	case body.has("cpu_pinning_policy"):
	case body.is("auto_pinning_policy", "adjust"):
		d.set("cpu_pinning_policy", "resize_and_pin_numa")
	case body.has("auto_pinning_policy"):
		d.set("cpu_pinning_policy", "none")
	case body.has("cpu.cpu_tune") && d.has("cpu.cpu_tune"):
		d.set("cpu_pinning_policy", "manual")
	case body.has("cpu.cpu_tune") && d.is("cpu_pinning_policy", "manual"):
		d.set("cpu_pinning_policy", "none")
	}
	d.set("auto_pinning_policy", "disabled")
	if d.is("cpu_pinning_policy", "resize_and_pin_numa") {
		d.set("auto_pinning_policy", "adjust")
	}
}

func mergeDevices(d, body doc) {
	switch {
	case body.num("virtio_scsi_multi_queues") > 0:
		d.set("virtio_scsi_multi_queues_enabled", true)
	case body.has("virtio_scsi_multi_queues"):
		d.with(doc{
			"virtio_scsi_multi_queues_enabled": body.num("virtio_scsi_multi_queues") < 0,
			"virtio_scsi_multi_queues":         nil,
		})
	case body.has("virtio_scsi_multi_queues_enabled"):
		d.drop("virtio_scsi_multi_queues")
	}
	d.set("usb.type", nil)
	if d.isTrue("usb.enabled") {
		d.set("usb.type", "native")
	}
	if body.has("rng_device.source") {
		d.copyFrom(body, "rng_device")
	}
	if d.is("serial_number.policy", "none") {
		d.drop("serial_number")
	}
}

// mergePlacement unpins the VM whenever a placement policy comes without hosts.
func (c *call) mergePlacement(d doc) error {
	policy := c.body.sub("placement_policy")
	if policy == nil || c.filtered {
		return nil
	}
	pinned, err := c.resolveAll(hosts, policy.docs("hosts.host"))
	d.set("placement_policy", doc{"affinity": cmp.Or(policy.str("affinity"), d.str("placement_policy.affinity"))})
	if len(pinned) > 0 {
		slices.SortFunc(pinned, olderFirst)
		d.set("placement_policy.hosts.host", refs(pinned))
	}
	return err
}

func (c *call) mergeLinks(d doc) error {
	if c.body.has("lease") {
		d.drop("lease")
	}
	var profileErr error
	if c.body.has("cpu_profile.id") {
		profileErr = c.link(d, "cpu_profile", cpuProfiles)
	}
	return cmp.Or(
		profileErr,
		c.linkByID(d, "lease.storage_domain", storageDomains),
		c.linkByID(d, "quota", quotas),
		c.link(d, "instance_type", instanceTypes),
	)
}

// deriveMemoryPolicy derives the guaranteed and maximum memory that a create leaves out.
func deriveMemoryPolicy(d, body doc, overcommitPercent int64) {
	if !body.has("memory") {
		return
	}
	if !body.has("memory_policy.max") {
		d.set("memory_policy.max", 4*d.num("memory"))
	}
	if !body.has("memory_policy.guaranteed") {
		d.set("memory_policy.guaranteed", d.num("memory")/mib*100/overcommitPercent*mib)
	}
}

// completeSettings fills in what the engine derives whenever it stores a VM.
func completeSettings(d doc, cluster *object) {
	if instanceType := cluster.engine.find(instanceTypes, d.str("instance_type.id")); instanceType != nil {
		d.copyFrom(instanceType.doc, instanceTypeSettings...)
	}
	d.copyFrom(cluster.doc, "cpu.architecture")
	if d.is("bios.type", "", "cluster_default") {
		d.set("bios.type", cluster.get("bios_type"))
	}
	if !d.has("time_zone.name") {
		d.set("time_zone.name", defaultTimeZone(d))
	}
	if d.has("lease") && d.isTrue("high_availability.enabled") {
		d.set("storage_error_resume_behaviour", "kill")
	}
	if !d.has("quota") {
		d.set("quota", defaultQuota(cluster.dataCenter()).ref())
	}
	if !d.has("cpu_profile") {
		d.set("cpu_profile", first(cluster.referrers(cpuProfiles, "cluster")).ref())
	}
}

func vcpus(d doc) int64 {
	return d.num("cpu.topology.sockets") * d.num("cpu.topology.cores") * d.num("cpu.topology.threads")
}

func pinnedHosts(d doc) []string { return d.column("placement_policy.hosts.host", "id") }

// customProperty returns the value of a VM's custom property, or "".
func customProperty(d doc, name string) string {
	if i := slices.Index(d.column("custom_properties.custom_property", "name"), name); i >= 0 {
		return d.docs("custom_properties.custom_property")[i].str("value")
	}
	return ""
}

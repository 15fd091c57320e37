package vm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

const defaultHotplug = "network,disk,usb"

var (
	// alwaysLive are the families of keys that Proxmox VE applies at once.
	alwaysLive = []string{
		"name", "description", "tags", "onboot", "startup", "protection", "hookscript", "shares",
		"migrate_downtime", "migrate_speed", "vmstatestorage", "cpulimit", "cpuunits", "unused",
	}
	// replugFields are the fields of a NIC that change only by plugging it in again.
	replugFields = []string{"model", "macaddr", "queues", "mtu"}
	// bootOnlyFields are the fields of an attached disk that change only at a boot.
	bootOnlyFields = []string{"aio", "cache", "discard", "iothread", "queues", "ssd", "ro", "product", "vendor"}
	// usbGuests are the operating systems that take a USB device while they run.
	usbGuests = []string{"l26", "win8", "win10", "win11"}
)

func canonicalHotplug(text string) string {
	if text == "1" {
		text = defaultHotplug
	}
	return driver.AnyOrder(text)
}

// cost follows Proxmox VE's hot-plug rules. A key that the rules do not cover waits for the next boot.
func cost(live *driver.Guest, key string, from, to driver.Props) guest.Cost {
	if isLive(live, key, from, to) {
		return guest.Live
	}
	return guest.NextBoot
}

func isLive(live *driver.Guest, key string, from, to driver.Props) bool {
	switch family := driver.Family(key); family {
	case "net":
		return from != nil && to != nil && !changesAny(from, to, replugFields...) || hotplugs(live, "network")
	case "ide", "sata", "scsi", "virtio":
		return isLiveDrive(live, key, from, to)
	case "memory":
		return hotplugs(live, "memory")
	case "vcpus":
		return hotplugs(live, "cpu")
	case "balloon":
		// Turning ballooning on or off needs a restart.
		toggles := (from[driver.WholeValue] == "0") != (to[driver.WholeValue] == "0")
		return to[driver.WholeValue] != driver.Undetermined && !toggles
	case "tablet":
		return hotplugs(live, "usb")
	case "usb":
		return hotplugs(live, "usb") && slices.Contains(usbGuests, live.Settings["ostype"])
	case "agent":
		return from != nil && slices.Equal(driver.Differences(from, to), []string{"fstrim_cloned_disks"})
	case "hotplug":
		both := from[driver.WholeValue] + "," + to[driver.WholeValue]
		needsBoot := strings.Contains(both, "cpu") || strings.Contains(both, "memory")
		return !needsBoot && to[driver.WholeValue] != driver.Undetermined
	default:
		return slices.Contains(alwaysLive, family) || slices.Contains(cloudInitKeys, family)
	}
}

func isLiveDrive(live *driver.Guest, slot string, from, to driver.Props) bool {
	switch {
	case from["media"] == "cdrom" && to["media"] == "cdrom":
		return true
	case from != nil && to != nil && !changesAny(from, to, "file"):
		return !changesAny(from, to, bootOnlyFields...)
	case from != nil && from["media"] != "cdrom":
		return !needsStopToLeave(live, slot)
	}
	return hotplugsDisk(live, slot)
}

func changesAny(from, to driver.Props, fields ...string) bool {
	return slices.ContainsFunc(driver.Differences(from, to), func(field string) bool {
		return slices.Contains(fields, field)
	})
}

// hotplugs reports whether a hotplug feature is enabled on the running VM.
func hotplugs(live *driver.Guest, feature string) bool {
	enabled := canonicalHotplug(cmp.Or(live.Settings["hotplug"], defaultHotplug))
	return slices.Contains(strings.Split(enabled, ";"), feature)
}

// hotplugsDisk reports whether a drive can be added to or removed from this slot while the VM runs.
func hotplugsDisk(live *driver.Guest, slot string) bool {
	family := driver.Family(slot)
	return (family == "scsi" || family == "virtio") && hotplugs(live, "disk")
}

// costNotes explain the costs that depend on more than the attribute.
var costNotes = map[string]string{
	"cpu.hotplugged":   "Live with `cpu` in `hotplug`.",
	"hotplug":          "Live unless the old or the new value has `cpu` or `memory`.",
	"memory.dedicated": "Live with `memory` in `hotplug`.",
	"memory.floating":  "Live unless it changes to or from 0.",
	"network_device": "Without `network` in `hotplug`, " +
		"a new model, MAC address, MTU or number of queues needs a restart.",
	"tablet_device": "Needs a restart without `usb` in `hotplug`.",
	"usb": "Needs a restart without `usb` in `hotplug`, " +
		"or with a system other than Linux and Windows 8 or later.",
	"boot_order":        "Live where it only follows devices that come or go.",
	"initialization":    "The guest sees it at its next boot.",
	"efi_disk":          "Makes a new volume, and detaches the old one.",
	"tpm_state.version": "Makes a new TPM, and detaches the old one.",
	"disk.size":         "Disks only grow.",
	"disk.datastore_id": "Moves the disk.",
	"node_name":         "Migrates the VM, with `migrate = true`.",
	"node_names": "Migrates a VM that is outside the set. That needs a restart with a standalone disk or a " +
		"snapshot on local storage, or with a mapped device.",
	"template": "Shuts the VM down for good.",
	"clone.vm_id": "Fails the plan if a data disk would be lost. With `on_origin_change = \"rebuild\"`, a restart " +
		"that swaps the boot disk.",
	"disk.import_from": "Like `file_id`, it is only recorded. With `on_origin_change = \"rebuild\"`, a restart " +
		"that swaps the boot disk.",
	"initialization.user_data": "Like `vendor_data` and `network_data`, " +
		"makes the guest run its first-boot set-up again at its next boot.",
	"adding or removing a NIC": "Needs a restart without `network` in `hotplug`.",
	"adding or removing a drive": "On SCSI and VirtIO, with `disk` in `hotplug`. " +
		"On IDE and SATA it needs a restart.",
}

// Costs lists what each change costs a running Linux VM with the default hotplug.
func Costs() []guest.CostRow {
	sample := driver.Settings{
		"ostype": "l26",
		"agent":  "1",
		"scsi0":  "local-lvm:vm-100-disk-0",
		"ide3":   "none,media=cdrom",
		"net0":   "virtio,bridge=vmbr0",
	}
	live := layout().NewGuest(0, sample)
	rows := append(layout().Costs(sample),
		guest.CostRow{Attribute: "adding or removing a drive", Cost: cost(live, "scsi1", nil, live.Props("scsi0"))},
		guest.CostRow{Attribute: "adding or removing a NIC", Cost: cost(live, "net1", nil, live.Props("net0"))},
		guest.CostRow{Attribute: "disk.datastore_id", Cost: moveCost("scsi0")},
		guest.CostRow{Attribute: "efi_disk.datastore_id", Cost: moveCost(efiSlot)},
		guest.CostRow{Attribute: "tpm_state.datastore_id", Cost: moveCost(tpmSlot)},
	)
	for _, attribute := range []string{
		"disk.import_from", "disk.size", "initialization.user_data", "node_name", "node_names", "pool_id", "template",
	} {
		rows = append(rows, guest.CostRow{Attribute: attribute, Cost: guest.Live})
	}
	for _, attribute := range []string{"clone.vm_id", "clone.full", "restore.backup_file_id", "vm_id"} {
		rows = append(rows, guest.CostRow{Attribute: attribute, Cost: guest.Replace})
	}
	for i := range rows {
		rows[i].Note = costNotes[rows[i].Attribute]
	}
	slices.SortFunc(rows, func(a, b guest.CostRow) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return rows
}

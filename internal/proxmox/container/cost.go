package container

import (
	"cmp"
	"slices"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// alwaysLive are the families of keys that Proxmox VE applies at once.
var alwaysLive = []string{
	"description", "tags", "onboot", "startup", "protection", "hookscript", "hostname",
	"cores", "cpulimit", "cpuunits", "memory", "swap", "unused",
}

// unpluggableNICs is the number of leading slots whose NIC can be removed while the container runs.
const unpluggableNICs = 10

// cost follows Proxmox VE's hot-plug rules. A key that the rules do not cover waits for the next start.
func cost(_ *driver.Guest, key string, from, to driver.Props) guest.Cost {
	family, index := driver.SplitKey(key)
	live := slices.Contains(alwaysLive, family)
	switch family {
	case "mp", "dev":
		live = from == nil
	case "net":
		live = to != nil || index < unpluggableNICs
	}
	if live {
		return guest.Live
	}
	return guest.NextBoot
}

// Costs lists what each change costs a running container.
func Costs() []guest.CostRow {
	sample := driver.Settings{
		rootSlot: "local-lvm:vm-100-disk-0",
		"mp0":    "local-lvm:vm-100-disk-1,mp=/srv",
		"net0":   "name=eth0,ip=dhcp",
		"dev0":   "/dev/net/tun",
	}
	rows := append(layout().Costs(sample), []guest.CostRow{
		{Attribute: "adding a mount point or a device", Cost: cost(nil, "mp1", nil, driver.Props{})},
		{
			Attribute: "removing a mount point or a device",
			Cost:      cost(nil, "mp0", driver.Props{}, nil),
			Note:      "A volume is detached, and its data kept.",
		},
		{
			Attribute: "adding or removing a network interface",
			Cost:      cost(nil, "net0", driver.Props{}, nil),
			Note:      "Removing one from `net10` up needs a restart.",
		},
		{Attribute: "environment_variables", Cost: cost(nil, environmentKey, nil, nil)},
		{Attribute: "disk.size", Cost: guest.Live, Note: "Volumes only grow."},
		{Attribute: "mount_point.size", Cost: guest.Live, Note: "Volumes only grow."},
		{Attribute: "disk.datastore_id", Cost: guest.Offline, Note: "Moves the volume."},
		{
			Attribute: "mount_point.volume",
			Cost:      guest.Offline,
			Note:      "Moves the volume to another storage, or mounts another in its place.",
		},
		{Attribute: "idmap", Cost: guest.Offline, Note: "Needs SSH."},
		{Attribute: "node_name", Cost: guest.Offline, Note: "Migrates the container, with `migrate = true`."},
		{Attribute: "node_names", Cost: guest.Offline, Note: "Migrates a container that is outside the set."},
		{Attribute: "pool_id", Cost: guest.Live},
		{Attribute: "template", Cost: guest.Live, Note: "Shuts the container down for good."},
	}...)
	for _, attribute := range []string{"clone.vm_id", "clone.full", "restore.backup_file_id", templateAttribute, "vm_id"} {
		rows = append(rows, guest.CostRow{
			Attribute: attribute, Cost: guest.Replace, Note: "Fails the plan if a mount point's data would be lost.",
		})
	}
	slices.SortFunc(rows, func(a, b guest.CostRow) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return rows
}

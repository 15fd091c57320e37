package container

import (
	"cmp"
	"slices"

	"github.com/virtform/virtform/internal/proxmox/guest"
	"github.com/virtform/virtform/internal/reconcile"
)

// alwaysLive are the families of keys that Proxmox VE applies at once.
var alwaysLive = []string{
	"description", "tags", "onboot", "startup", "protection", "hookscript", "hostname", "cores", "cpulimit", "cpuunits", "memory", "swap", "unused",
}

// unpluggableNICs is how many of the first slots can lose their NIC while the container runs.
const unpluggableNICs = 10

// cost follows Proxmox VE's rules of hot-plugging. A key that they do not name
// waits for the next start.
func cost(_ *guest.Guest, key string, from, to guest.Props) reconcile.Cost {
	family, index := guest.SplitKey(key)
	live := slices.Contains(alwaysLive, family)
	switch family {
	case "mp", "dev":
		live = from == nil
	case "net":
		live = to != nil || index < unpluggableNICs
	}
	if live {
		return reconcile.Live
	}
	return reconcile.NextBoot
}

// Costs lists what each change costs a running container.
func Costs() []reconcile.CostRow {
	sample := guest.Config{
		rootSlot: "local-lvm:vm-100-disk-0", "mp0": "local-lvm:vm-100-disk-1,mp=/srv", "net0": "name=eth0,ip=dhcp", "dev0": "/dev/net/tun",
	}
	rows := append(layout().Costs(sample), []reconcile.CostRow{
		{Attribute: "adding a mount point or a device", Cost: cost(nil, "mp1", nil, guest.Props{})},
		{Attribute: "removing a mount point or a device", Cost: cost(nil, "mp0", guest.Props{}, nil), Note: "A volume is detached, and its data kept."},
		{Attribute: "adding or removing a network interface", Cost: cost(nil, "net0", guest.Props{}, nil), Note: "Removing one from `net10` up needs a restart."},
		{Attribute: "environment_variables", Cost: cost(nil, environmentKey, nil, nil)},
		{Attribute: "disk.size", Cost: reconcile.Live, Note: "Volumes only grow."},
		{Attribute: "mount_point.size", Cost: reconcile.Live, Note: "Volumes only grow."},
		{Attribute: "disk.datastore_id", Cost: reconcile.Offline, Note: "Moves the volume."},
		{Attribute: "mount_point.volume", Cost: reconcile.Offline, Note: "Moves the volume to another storage, or mounts another in its place."},
		{Attribute: "idmap", Cost: reconcile.Offline, Note: "Needs SSH."},
		{Attribute: "node_name", Cost: reconcile.Offline, Note: "Migrates the container, with `migrate = true`."},
		{Attribute: "pool_id", Cost: reconcile.Live},
		{Attribute: "template", Cost: reconcile.Live, Note: "Shuts the container down for good."},
	}...)
	for _, attribute := range []string{"clone.vm_id", "clone.full", templateAttribute, "vm_id"} {
		rows = append(rows, reconcile.CostRow{Attribute: attribute, Cost: reconcile.Replace, Note: "Fails the plan if a mount point's data would be lost."})
	}
	slices.SortFunc(rows, func(a, b reconcile.CostRow) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return rows
}

package vm

import (
	"cmp"
	"slices"

	"github.com/virtform/virtform/internal/guest"
)

// Costs returns the manual's table of what a change to each attribute costs a running VM.
func Costs() []guest.CostRow {
	notes := map[string]string{
		"cpu_sockets": "Hot-plugged. A restart if cores or threads change too, " +
			"or for fewer sockets unless `os_type` is a Linux.",
		"memory": "Hot-plugged in steps of 128 MiB, up to the running `maximum_memory`. " +
			"A restart for less, for more than that, or with `huge_pages`.",
		groupsName:                  "Joining a group moves no running VM; the engine does that later.",
		"os_type":                   "A restart between Windows and another system, since the time zone changes with it.",
		"memory_guaranteed":         "Waits for the restart if `memory` does.",
		"placement_policy_affinity": "A restart when it pins the VM to hosts other than the one that runs it.",
		"placement_policy_host_ids": "A restart when it pins the VM to hosts other than the one that runs it.",
	}
	rows := []guest.CostRow{
		{
			Attribute: "template_id", Cost: guest.Replace,
			Note: "Refused if it would delete a data disk. With `on_origin_change = \"rebuild\"`, " +
				"a new boot disk and one restart instead.",
		},
		{Attribute: "clone", Cost: guest.Replace, Note: "Refused if it would delete a data disk."},
		{Attribute: "snapshot_id", Cost: guest.Replace, Note: "Refused if it would delete a data disk."},
		{Attribute: overrideBlock, Note: "Only `storage_domain_id` can change, and only where the template had one disk."},
		{Attribute: "host_id", Note: "A live migration."},
		{
			Attribute: "disks",
			Note:      "Adding, removing, `active`: a restart unless the interface is `virtio` or `virtio_scsi`.",
		},
		{Attribute: "disks.alias"},
		{Attribute: "disks.size", Note: "It can only grow."},
		{Attribute: "disks.storage_domain_id", Note: "A live move."},
		{Attribute: "disks.interface", Cost: guest.Offline, Note: "Live while the disk is not `active`."},
		{Attribute: "disks.bootable", Cost: guest.Offline, Note: "Live while the disk is not `active`."},
		{Attribute: "disks.read_only", Cost: guest.Offline, Note: "Live while the disk is not `active`."},
		{Attribute: "nics", Note: "For another `mac` or `interface` the NIC is unplugged for a moment."},
	}
	for _, s := range settings() {
		row := guest.CostRow{Attribute: s.Name, Cost: costOf(s), Note: notes[s.Name]}
		switch {
		case s.rootField == initializationField:
			row.Note = "The guest sees it only when it initializes again."
		case row.Cost == guest.Offline:
			row.Note = "Cannot be queued: it stays in the plan until the VM may stop."
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b guest.CostRow) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return rows
}

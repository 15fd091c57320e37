package proxmox_test

import (
	"fmt"
	"slices"
	"testing"
)

// journal returns a function that checks the events which were recorded since its last call.
func (c *client) journal() func(want ...string) {
	seen := 0
	return func(want ...string) {
		c.t.Helper()
		var got []string
		for _, event := range c.sim.Events.All()[seen:] {
			got = append(got, fmt.Sprintf("%s %s %s of %s", event.Kind, event.Object, event.ID, event.Guest))
		}
		seen += len(got)
		if !slices.Equal(got, want) {
			c.t.Errorf("events:\n got %q\nwant %q", got, want)
		}
	}
}

func TestJournalRecordsEachChangeOnce(t *testing.T) {
	c := start(t, withVMs(1))
	wantEvents := c.journal()
	c.must(c.sim.AddSharedStorage("nas"))
	wantEvents()

	c.ok("PUT "+vm100+"/config", "hotplug=0", "sata0=local-lvm:1")
	c.ok("POST " + vm100 + "/status/shutdown")
	c.ok("POST " + vm100 + "/status/start")
	wantEvents("created disk local-lvm:vm-100-disk-1 of 100", "stopped guest 100 of 100", "started guest 100 of 100")

	c.ok("PUT "+vm100+"/config", "delete=sata0,net0")
	wantEvents("detached disk local-lvm:vm-100-disk-1 of 100", "detached nic 100/net0 of 100")
	c.ok("POST " + vm100 + "/status/stop")
	wantEvents("powered off guest 100 of 100")

	c.ok("POST "+vm100+"/move_disk", "disk=scsi0", "storage=nas", "format=qcow2", "delete=1")
	wantEvents("created disk nas:100/vm-100-disk-0.qcow2 of 100", "moved disk local-lvm:vm-100-disk-0 of 100")
	c.ok("PUT "+vm100+"/config", "delete=unused0")
	c.ok("POST "+vm100+"/snapshot", "snapname=before")
	c.ok("POST "+vm100+"/migrate", "target=pve2")
	wantEvents(
		"deleted disk local-lvm:vm-100-disk-1 of 100", "created snapshot 100/before of 100", "moved guest 100 of 100",
	)

	c.ok("DELETE /nodes/pve2/qemu/100")
	wantEvents(
		"deleted disk nas:100/vm-100-disk-0.qcow2 of 100", "deleted snapshot 100/before of 100",
		"deleted guest 100 of 100",
	)
}

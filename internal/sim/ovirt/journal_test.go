package ovirt_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestJournalRecordsWhatHappenedToVMsAndTheirDevices(t *testing.T) {
	e := start(t)
	seen := 0
	recorded := func(want ...string) {
		t.Helper()
		var got []string
		for _, event := range e.Events.All()[seen:] {
			got = append(got, fmt.Sprintf("%s %s %s of %s", event.Kind, event.Object, event.ID, event.Guest))
		}
		seen += len(got)
		for i := range want {
			want[i] = e.expand(want[i] + " of <vm>")
		}
		if !slices.Equal(got, want) {
			t.Errorf("the journal has %q, want %q", got, want)
		}
	}
	recorded()
	e.newVM("")
	e.ids["nic"] = e.get("/vms/<vm>/nics").value("nic.0.id")
	e.ok("POST /disks", diskBody("data", `"format":"raw","shareable":true`)).as("shared")
	e.ok("POST /vms/<vm>/diskattachments", `{"interface":"virtio","disk":{"id":"<shared>"}}`)
	seen = len(e.Events.All())

	e.ok("POST /vms/<vm>/start", "{}")
	e.ok("POST /vms/<vm>/reboot", "{}")
	recorded("started guest <vm>", "stopped guest <vm>", "started guest <vm>")
	e.ok("POST /vms/<vm>/migrate", "{}")
	e.ok("POST /vms/<vm>/stop", "{}")
	recorded("moved guest <vm>", "powered off guest <vm>")

	e.ok("POST /vms/<vm>/snapshots", `{"description":"before"}`).as("snapshot")
	e.ok("POST /vms/<vm>/snapshots/<snapshot>/restore", "{}")
	e.ok("DELETE /vms/<vm>/snapshots/<snapshot>", "")
	recorded("created snapshot <snapshot>", "overwritten guest <vm>", "overwritten disk <root>",
		"deleted snapshot <snapshot>")

	e.ok("DELETE /vms/<vm>/nics/<nic>", "")
	e.ok("DELETE /vms/<vm>", "")
	recorded("detached nic <nic>", "deleted guest <vm>", "detached disk <shared>", "deleted disk <root>")
}

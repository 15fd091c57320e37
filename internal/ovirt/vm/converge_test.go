package vm_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestConverges(t *testing.T) {
	t.Parallel()
	acctest.Converges(t, 6, 4, func(t *testing.T) acctest.World {
		t.Helper()
		return &world{rig: newRig(t), sizes: map[string]int{}, diskOf: map[string]string{}, lasting: map[string]bool{}}
	})
}

// world is one VM to which random things happen.
type world struct {
	*rig

	// What was last configured.
	cores, sockets, memory int
	power                  string
	sizes                  map[string]int
	profiles               map[string]string

	// diskOf has the disk that each key must keep, and lasting the disks that must go on existing.
	diskOf  map[string]string
	lasting map[string]bool

	// What the last count of restarts saw.
	vmID            string
	wasRunning      bool
	boots, restarts int
}

func (w *world) Workspace() *acctest.Workspace { return w.rig.Workspace }

func (w *world) Configure(random *rand.Rand) string {
	w.cores, w.sockets, w.memory = acctest.Pick(random, 1, 1, 2), acctest.Pick(random, 1, 2), acctest.Pick(random, 1, 2, 2, 12)
	w.power = acctest.Pick(random, "running", "running", "running", "stopped")
	disks, nics := `root = { bootable = true, alias = "root" }`, ""
	for _, key := range []string{"a", "b", "c"} {
		if random.IntN(4) == 0 {
			delete(w.sizes, key)
			delete(w.diskOf, key)
			continue
		}
		w.sizes[key] = max(w.sizes[key], 1+random.IntN(3))
		disks += fmt.Sprintf(`, %s = { size = "%dGiB", alias = %[1]q, interface = %[3]q, storage_domain_id = %q }`,
			key, w.sizes[key], acctest.Pick(random, "virtio", "virtio", "virtio", "virtio_scsi"), acctest.Pick(random, "$data", "$data", "$fast"))
	}
	w.profiles = map[string]string{}
	for _, key := range []string{"nic1", "nic2", "nic3"}[:1+random.IntN(3)] {
		w.profiles[key] = acctest.Pick(random, "$mgmt", "$backend")
		nics += fmt.Sprintf("%s = { vnic_profile_id = %q }\n", key, w.profiles[key])
	}
	return w.resource("web", fmt.Sprintf("cpu_cores = %d\ncpu_sockets = %d\nmemory = \"%dGiB\"\npower_state = %q\ndisks = { %s }\nnics = {\n%s}",
		w.cores, w.sockets, w.memory, w.power, disks, nics))
}

// Meddle may be refused by the engine, as a person may be.
func (w *world) Meddle(random *rand.Rand) string {
	g, key := w.guest("web"), acctest.Pick(random, "a", "b", "c")
	vm, disk := "/vms/"+g.id, g.disk(key)
	if disk == "" {
		key, disk = "root", g.disk("root")
	}
	attachment, nic := vm+"/diskattachments/"+disk, vm+g.nic("nic1")
	call := acctest.Pick(random,
		"POST "+vm+"/stop", "POST "+vm+"/start", "POST "+vm+"/suspend",
		"PUT "+vm+` {"name": "other"}`, "PUT "+vm+` {"memory": 3221225472}`,
		"PUT "+vm+`?next_run=true {"cpu": {"topology": {"cores": 4}}}`, "PUT "+vm+`?next_run=true {"memory": 4294967296}`,
		"PUT "+attachment+` {"active": false}`, "PUT "+attachment+` {"disk": {"alias": "other"}}`, "DELETE "+attachment,
		"PUT "+attachment+` {"disk": {"provisioned_size": 53687091200}}`, "DELETE "+attachment+"?detach_only=false",
		"POST "+vm+`/diskattachments {"interface": "virtio", "active": true,
			"disk": {"alias": "stray", "format": "cow", "provisioned_size": 1073741824, "storage_domains": {"storage_domain": [{"id": "$data"}]}}}`,
		"PUT "+nic+` {"plugged": false}`, "PUT "+nic+` {"name": "other"}`, "DELETE "+nic, "POST "+vm+`/nics {"name": "stray"}`)
	parts := append(strings.SplitN(w.expand(call), " ", 3), "")
	_, err := w.engine.Admin(parts[0], parts[1], parts[2])
	if w.engine.Get("/disks/"+disk) == nil {
		delete(w.diskOf, key)
		delete(w.lasting, disk)
	}
	for _, d := range w.engine.List("/disks") {
		w.lasting[d.String("id")] = true
	}
	return fmt.Sprint(call, ": ", err)
}

func (w *world) Break(random *rand.Rand) (string, func()) {
	mend := func() {
		w.engine.ClearFaults()
		w.engine.ClearFailures()
		w.engine.WaitIdle()
	}
	if random.IntN(4) == 0 {
		work := acctest.Pick(random, ovirt.CreateVM, ovirt.StartVM, ovirt.AddDisk, ovirt.UpdateDisk, ovirt.MoveDisk, ovirt.HotPlugDisk, ovirt.HotPlugMemory, ovirt.HotPlugCPU)
		w.engine.FailNext(work, "injected")
		return fmt.Sprint("a failed job: ", work), mend
	}
	faults := map[string]server.Fault{
		"a lost answer": server.LoseResponse(), "a cut connection": server.Disconnect(), "a lock": ovirt.Locked(),
		"502 after acting": server.AfterActing(server.ProxyPage(http.StatusBadGateway)), "503": server.ProxyPage(http.StatusServiceUnavailable),
		"a login portal": server.ProxyPage(http.StatusOK), "an expired token": w.engine.ExpiredToken(), "a stall": server.Stall(100 * time.Millisecond),
		"a refusal": server.Respond(http.StatusBadRequest, "application/json", `{"reason": "Operation Failed", "detail": "[Internal Engine Error]"}`),
	}
	name := acctest.Pick(random, slices.Sorted(maps.Keys(faults))...)
	rule := server.Rule{Path: "/api/", WritesOnly: true, Nth: 1 + random.IntN(6), Fault: faults[name]}
	if random.IntN(3) == 0 {
		rule.WritesOnly, rule.Nth = false, 1+random.IntN(25)
	}
	w.engine.Inject(rule)
	return fmt.Sprintf("%s at request %d (writes only: %t)", name, rule.Nth, rule.WritesOnly), mend
}

func (w *world) Restarts() int {
	for _, vm := range w.engine.List("/vms") {
		boots := len(w.engine.History(vm.String("id")).Boots)
		if w.wasRunning && vm.String("id") == w.vmID {
			w.restarts += boots - w.boots
		}
		w.vmID, w.boots, w.wasRunning = vm.String("id"), boots, vm.String("status") != "down"
	}
	return w.restarts
}

func (w *world) Check() {
	w.T.Helper()
	w.count("/vms", 1)
	g := w.guest("web")
	want := facts{
		"name": "web", "status": map[string]string{"running": "up", "stopped": "down"}[w.power],
		"next.cpu.topology.cores": w.cores, "next.cpu.topology.sockets": w.sockets, "next.memory": w.memory * gib,
		"disk_attachments.disk_attachment.#": len(w.sizes) + 1, "disk.root.bootable": true, "nics.nic.#": len(w.profiles),
	}
	for key, profile := range w.profiles {
		want["nic."+key+".vnic_profile.id"], want["nic."+key+".plugged"] = profile, true
	}
	for _, key := range append(slices.Collect(maps.Keys(w.sizes)), "root") {
		if _, known := w.diskOf[key]; !known {
			w.diskOf[key] = g.disk(key)
		}
		want["disk."+key+".id"], want["disk."+key+".active"], w.lasting[w.diskOf[key]] = w.diskOf[key], true, true
	}
	g.holds(want)
	w.lasting[w.ids["template_disk"]] = true
	existing := map[string]bool{}
	for _, d := range w.engine.List("/disks") {
		existing[d.String("id")] = true
	}
	if !maps.Equal(existing, w.lasting) {
		w.T.Errorf("a disk is lost or orphaned: the engine has %v, want %v", existing, w.lasting)
	}
}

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
	acctest.Converges(t, 6, 4, func(t *testing.T) acctest.Model {
		t.Helper()
		m := &model{rig: newRig(t), sizes: map[string]int{}, diskOf: map[string]string{}, mustExist: map[string]bool{}}
		m.createImage("second")
		m.image = "$template"
		m.ids["group"] = m.send("POST", "/clusters/$cluster/affinitygroups", `{"name": "group"}`).String("id")
		for _, d := range m.engine.List("/disks") {
			m.mustExist[d.String("id")] = true
		}
		return m
	})
}

// model holds the expected configuration of one VM.
type model struct {
	*rig

	// These fields hold what was last configured.
	cores, sockets, memory int
	power, image           string
	groups                 int
	sizes                  map[string]int
	profiles               map[string]string

	// diskOf holds the ID of the disk that each key must keep. mustExist holds all disks that must exist.
	diskOf    map[string]string
	mustExist map[string]bool

	// These fields hold what the last call of Restarts saw.
	vmID            string
	wasRunning      bool
	boots, restarts int
}

func (m *model) Workspace() *acctest.Workspace { return m.rig.Workspace }

func (m *model) Configure(random *rand.Rand) string {
	m.cores = acctest.Pick(random, 1, 1, 2)
	m.sockets = acctest.Pick(random, 1, 2)
	m.memory = acctest.Pick(random, 1, 2, 2, 12)
	m.power = acctest.Pick(random, "running", "running", "running", "stopped")
	disks := `root = { bootable = true, alias = "root" }`
	nics := ""
	snapshots := random.IntN(2)
	if m.hasBootDisk() && random.IntN(2) == 0 {
		m.image = map[string]string{"$template": "$second", "$second": "$template"}[m.image]
		delete(m.mustExist, m.diskOf["root"])
		delete(m.diskOf, "root")
		snapshots = 0 // A snapshot forbids a rebuild, and detaching a disk.
	}
	for _, key := range []string{"a", "b", "c"} {
		if random.IntN(4) == 0 {
			if m.sizes[key] > 0 {
				snapshots = 0
			}
			delete(m.sizes, key)
			delete(m.diskOf, key)
			continue
		}
		m.sizes[key] = max(m.sizes[key], 1+random.IntN(3))
		bus := acctest.Pick(random, "virtio", "virtio", "virtio", "virtio_scsi")
		domain := acctest.Pick(random, "$data", "$data", "$fast")
		disks += fmt.Sprintf(`, %s = { size = "%dGiB", alias = %[1]q, interface = %[3]q, storage_domain_id = %q }`,
			key, m.sizes[key], bus, domain)
	}
	m.profiles = map[string]string{}
	for _, key := range []string{"nic1", "nic2", "nic3"}[:1+random.IntN(3)] {
		m.profiles[key] = acctest.Pick(random, "$mgmt", "$backend")
		nics += fmt.Sprintf("%s = { vnic_profile_id = %q }\n", key, m.profiles[key])
	}
	m.groups = random.IntN(2)
	dayTwo := fmt.Sprintf("template_id = %q\nrollback_on_failure = %t\nsnapshots_before_restart = %d\n"+
		"affinity_group_ids = [%s]\nclone = true\n",
		m.image, random.IntN(2) == 0, snapshots, strings.Repeat(`"$group"`, m.groups))
	const body = "cpu_cores = %d\ncpu_sockets = %d\nmemory = \"%dGiB\"\npower_state = %q\ndisks = { %s }\nnics = {\n%s}"
	return m.resource("web", rebuilds+dayTwo+fmt.Sprintf(body, m.cores, m.sockets, m.memory, m.power, disks, nics))
}

func (m *model) hasBootDisk() bool {
	return m.diskOf["root"] != "" && m.engine.Get("/vms/"+m.vmID+"/diskattachments/"+m.diskOf["root"]) != nil
}

// ChangeOutside implements [acctest.Model]. The engine may refuse the change, and then nothing happens.
func (m *model) ChangeOutside(random *rand.Rand) string {
	g := m.guest("web")
	key := acctest.Pick(random, "a", "b", "c")
	vm := "/vms/" + g.id
	disk := g.disk(key)
	if disk == "" {
		key = "root"
		disk = g.disk("root")
	}
	attachment := vm + "/diskattachments/" + disk
	nic := vm + g.nic("nic1")
	call := acctest.Pick(random,
		"POST "+vm+"/stop",
		"POST "+vm+"/start",
		"POST "+vm+"/suspend",
		"PUT "+vm+` {"name": "other"}`,
		"PUT "+vm+` {"memory": 3221225472}`,
		"PUT "+vm+`?next_run=true {"cpu": {"topology": {"cores": 4}}}`,
		"PUT "+vm+`?next_run=true {"memory": 4294967296}`,
		"PUT "+attachment+` {"active": false}`,
		"PUT "+attachment+` {"disk": {"alias": "other"}}`,
		"DELETE "+attachment,
		"PUT "+attachment+` {"disk": {"provisioned_size": 53687091200}}`,
		"DELETE "+attachment+"?detach_only=false",
		"POST "+vm+`/diskattachments {"interface": "virtio", "active": true,
			"disk": {"alias": "unmanaged", "format": "cow", "provisioned_size": 1073741824,
				"storage_domains": {"storage_domain": [{"id": "$data"}]}}}`,
		"PUT "+nic+` {"plugged": false}`,
		"PUT "+nic+` {"name": "other"}`,
		"DELETE "+nic,
		"DELETE /clusters/$cluster/affinitygroups/$group"+vm,
		"POST "+vm+`/nics {"name": "unmanaged"}`)
	parts := append(strings.SplitN(m.expand(call), " ", 3), "")
	_, err := m.engine.Admin(parts[0], parts[1], parts[2])
	if m.engine.Get("/disks/"+disk) == nil {
		delete(m.diskOf, key)
		delete(m.mustExist, disk)
	}
	for _, d := range m.engine.List("/disks") {
		m.mustExist[d.String("id")] = true
	}
	return fmt.Sprint(call, ": ", err)
}

func (m *model) InjectFault(random *rand.Rand) (string, func()) {
	clearFault := func() {
		m.engine.ClearFaults()
		m.engine.ClearFailures()
		m.engine.WaitIdle()
	}
	// Every read finds the engine's work done, so that a seed meets the same requests on any machine.
	m.engine.Inject(server.Rule{Method: http.MethodGet, Times: server.Always, Fault: server.Before(m.engine.WaitIdle)})
	if random.IntN(4) == 0 {
		diskWork := []ovirt.Work{ovirt.AddDisk, ovirt.UpdateDisk, ovirt.MoveDisk, ovirt.HotPlugDisk}
		work := acctest.Pick(random,
			append(diskWork, ovirt.CreateVM, ovirt.StartVM, ovirt.HotPlugMemory, ovirt.HotPlugCPU)...)
		m.engine.FailNext(work, "injected")
		if slices.Contains(diskWork, work) {
			// The disks are changed concurrently, so all of them fail, and not whichever comes first.
			for range m.sizes {
				m.engine.FailNext(work, "injected")
			}
		}
		return fmt.Sprint("a failed job: ", work), clearFault
	}

	const internalError = `{"reason": "Operation Failed", "detail": "[Internal Engine Error]"}`
	faults := map[string]server.Fault{
		"a lost response":  server.LoseResponse(),
		"a cut connection": server.Disconnect(),
		"a lock":           ovirt.Locked(),
		"502 after acting": server.AfterActing(server.ProxyPage(http.StatusBadGateway)),
		"503":              server.ProxyPage(http.StatusServiceUnavailable),
		"a login portal":   server.ProxyPage(http.StatusOK),
		"an expired token": m.engine.ExpiredToken(),
		"a stall":          server.Stall(100 * time.Millisecond),
		"a refusal":        server.Respond(http.StatusBadRequest, "application/json", internalError),
	}
	name := acctest.Pick(random, slices.Sorted(maps.Keys(faults))...)
	rule := server.Rule{Path: sequentialRequests, WritesOnly: true, Nth: 1 + random.IntN(4), Fault: faults[name]}
	switch kind := random.IntN(3); {
	case kind == 0:
		rule.WritesOnly = false
		rule.Nth = 1 + random.IntN(15)
	case kind == 1 && name != "an expired token": // One disk's fault would expire the token of another's repeat.
		method := acctest.Pick(random, http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete)
		rule = server.Rule{Method: method, Path: "/disks|/diskattachments", Each: true, Nth: 1, Fault: faults[name]}
	}
	m.engine.Inject(rule)
	return fmt.Sprintf("%s at request %d of %s %s (writes only: %t)",
		name, rule.Nth, rule.Method, rule.Path, rule.WritesOnly), clearFault
}

// sequentialRequests matches the requests that come in a fixed order, which those for disks do not.
const sequentialRequests = `/api/(clusters|templates|vnicprofiles|storagedomains|` +
	`vms(/[^/]+(/(start|shutdown|nics|snapshots|reporteddevices).*)?)?$)`

func (m *model) Restarts() int {
	for _, vm := range m.engine.List("/vms") {
		boots := len(m.engine.History(vm.String("id")).Boots)
		if m.wasRunning && vm.String("id") == m.vmID {
			m.restarts += boots - m.boots
		}
		m.vmID = vm.String("id")
		m.boots = boots
		m.wasRunning = vm.String("status") != "down"
	}
	return m.restarts
}

func (m *model) Check() {
	m.T.Helper()
	m.engine.ExpectCount("/vms", 1)
	g := m.guest("web")
	want := fields{
		"name": "web", "status": map[string]string{"running": "up", "stopped": "down"}[m.power],
		"next.cpu.topology.cores": m.cores, "next.cpu.topology.sockets": m.sockets, "next.memory": m.memory * gib,
		"disk_attachments.disk_attachment.#": len(m.sizes) + 1, "disk.root.bootable": true, "nics.nic.#": len(m.profiles),
	}
	for key, profile := range m.profiles {
		want["nic."+key+".vnic_profile.id"] = profile
		want["nic."+key+".plugged"] = true
	}
	for _, key := range append(slices.Collect(maps.Keys(m.sizes)), "root") {
		if _, known := m.diskOf[key]; !known {
			m.diskOf[key] = g.disk(key)
		}
		want["disk."+key+".id"] = m.diskOf[key]
		want["disk."+key+".active"] = true
		m.mustExist[m.diskOf[key]] = true
	}
	g.expectEngine(want)
	m.engine.ExpectCount(m.expand("/clusters/$cluster/affinitygroups/$group/vms"), m.groups)
	existing := map[string]bool{}
	for _, d := range m.engine.List("/disks") {
		existing[d.String("id")] = true
	}
	if !maps.Equal(existing, m.mustExist) {
		m.T.Errorf("a disk is lost or orphaned: the engine has %v, want %v", existing, m.mustExist)
	}
}

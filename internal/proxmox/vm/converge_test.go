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
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

func TestApplyingAgainConverges(t *testing.T) {
	t.Parallel()
	acctest.Converges(t, 4, 5, func(t *testing.T) acctest.World {
		t.Helper()
		r := newRig(t)
		r.Must(r.Sim.AddSharedStorage("nas"))
		return &world{rig: r, Troubles: &pvetest.Troubles{Engine: r.Sim}, node: "pve", cores: 1, started: true, disks: map[string]wantedDisk{"scsi0": {2, "local-lvm", "none"}}, nics: map[string]int{"net0": 10}}
	})
}

type wantedDisk struct {
	size           int
	storage, cache string
}

// world is one VM's configuration, and what the test has seen of its data.
type world struct {
	*rig
	*pvetest.Troubles
	node, userData string
	cores, edits   int
	started        bool
	disks          map[string]wantedDisk
	nics           map[string]int
	// births holds when each declared disk's volume was made, unless it has been
	// copied or deleted since; kept, the same of each disk that was removed.
	births map[string]time.Time
	kept   []time.Time
	// written holds the disks of the last configuration, which may not come back smaller.
	written map[string]wantedDisk
}

var (
	dataSlots = []string{"scsi1", "scsi2", "virtio1", "sata1"}
	nicSlots  = []string{"net0", "net1", "net2"}
)

func other(current, a, b string) string { return map[string]string{a: b, b: a}[current] }

func (w *world) Workspace() *acctest.Workspace { return w.rig.Workspace }

func (w *world) Configure(random *rand.Rand) string {
	for range 1 + random.IntN(4) {
		w.mutate(random)
	}
	w.written = maps.Clone(w.disks)
	body := []string{fmt.Sprintf("migrate = true\nstarted = %t\ndescription = \"edit %d\"", w.started, w.edits), block("cpu", fmt.Sprint("cores = ", w.cores))}
	for _, slot := range slices.Sorted(maps.Keys(w.disks)) {
		d := w.disks[slot]
		body = append(body, disk(slot, d.size, fmt.Sprintf("datastore_id = %q\ncache = %q", d.storage, d.cache)))
	}
	for _, slot := range slices.Sorted(maps.Keys(w.nics)) {
		body = append(body, block("network_device", fmt.Sprintf("interface = %q\nvlan_id = %d", slot, w.nics[slot])))
	}
	body = append(body, block("initialization", fmt.Sprintf("user_data = %q", w.userData)))
	return strings.Replace(subjectWith(body...), `"pve"`, `"`+w.node+`"`, 1)
}

func (w *world) mutate(random *rand.Rand) {
	slot := acctest.Pick(random, slices.Sorted(maps.Keys(w.disks))...)
	d := w.disks[slot]
	switch random.IntN(11) {
	case 0:
		w.cores = 1 + random.IntN(4)
	case 1:
		w.started = random.IntN(4) > 0
	case 2:
		w.node, w.births, w.kept = other(w.node, "pve", "pve2"), nil, nil
	case 3:
		d.size++
	case 4:
		d.storage = other(d.storage, "local-lvm", "nas")
		delete(w.births, slot)
	case 5:
		d.cache = other(d.cache, "none", "writeback")
	case 6, 7:
		w.toggleDisk(acctest.Pick(random, dataSlots...))
		return
	case 8:
		w.nics[acctest.Pick(random, nicSlots...)] = 10 + random.IntN(3)
	case 9:
		delete(w.nics, acctest.Pick(random, nicSlots[1:]...))
	default:
		w.edits++
		w.userData = acctest.Pick(random, "", fmt.Sprint("#cloud-config\n# ", w.edits))
	}
	w.disks[slot] = d
}

func (w *world) toggleDisk(slot string) {
	born, exists := w.births[slot]
	switch _, declared := w.disks[slot]; {
	case declared && exists:
		w.kept = append(w.kept, born)
		delete(w.births, slot)
		delete(w.disks, slot)
	case !declared && w.written[slot].size == 0:
		w.disks[slot] = wantedDisk{1, "local-lvm", "none"}
	}
}

func (w *world) Meddle(random *rand.Rand) string {
	g, slot := w.Sim.MustGuest(subjectID), acctest.Pick(random, slices.Sorted(maps.Keys(w.disks))...)
	type call struct {
		method, path string
		params       proxmox.Params
	}
	set := func(params proxmox.Params) call { return call{http.MethodPut, "/config", params} }
	c := acctest.Pick(random,
		set(proxmox.Params{"cores": "7"}), set(proxmox.Params{"description": "by hand", "onboot": "0"}), set(proxmox.Params{"delete": slot}),
		set(proxmox.Params{"delete": slot, "force": "1"}), set(proxmox.Params{"scsi7": "nas:1"}), set(proxmox.Params{"delete": acctest.Pick(random, nicSlots...)}),
		set(proxmox.Params{acctest.Pick(random, nicSlots...): "e1000,bridge=vmbr0,link_down=1"}), set(proxmox.Params{"delete": "ide2"}),
		call{http.MethodPut, "/resize", proxmox.Params{"disk": slot, "size": "+1G"}},
		call{http.MethodPost, "/move_disk", proxmox.Params{"disk": slot, "storage": other(w.disks[slot].storage, "local-lvm", "nas"), "delete": "1"}},
		call{http.MethodPost, "/status/" + acctest.Pick(random, "stop", "start", "suspend"), nil},
	)
	if c.params["force"] != "" || c.path == "/move_disk" {
		delete(w.births, slot)
	}
	// What the engine refuses is an outside change that did not happen.
	_, err := w.Sim.Admin(c.method, w.GuestPath(g.ID, c.path), c.params)
	return fmt.Sprint(c, " ", err)
}

func (w *world) Check() {
	w.T.Helper()
	g := w.Sim.MustGuest(subjectID)
	if len(w.Sim.Guests()) != 1 || g.Running != w.started || g.Node != w.node {
		w.T.Fatalf("want one VM on %s, running: %t; got %v", w.node, w.started, w.Sim.Guests())
	}
	want := map[string]string{"cores": fmt.Sprint(w.cores), "description": fmt.Sprint("edit ", w.edits), "onboot": "1", "scsi7": ""}
	for _, slot := range slices.Concat(dataSlots, nicSlots) {
		want[slot] = ""
	}
	for slot, vlan := range w.nics {
		want[slot] = fmt.Sprintf("tag=%d,!e1000,!link_down", vlan)
	}
	for slot, d := range w.disks {
		want[slot] = "cache=" + d.cache
	}
	w.ExpectConfig(subjectID, want)
	if !strings.Contains(g.Config["boot"], "scsi0") {
		w.T.Errorf("the boot order is %q", g.Config["boot"])
	}
	if w.userData != "" && w.seed(subjectID, "ide2")["user-data"] != w.userData {
		w.T.Errorf("the image has %q", w.seed(subjectID, "ide2"))
	}
	w.checkVolumes(g)
}

func (w *world) checkVolumes(g proxmox.Guest) {
	w.T.Helper()
	slots := map[string]string{}
	for _, config := range []map[string]string{g.Current, g.Config} {
		for key, text := range config {
			slots[fileOf(text)] = key
		}
	}
	births, all := map[string]time.Time{}, []time.Time{}
	for _, volume := range w.Sim.Volumes() {
		slot, referenced := slots[volume.ID]
		if !referenced || volume.Node != "" && volume.Node != g.Node {
			w.T.Errorf("%s on %q is an orphan", volume.ID, volume.Node)
		}
		all = append(all, volume.Created)
		if d, declared := w.disks[slot]; declared {
			births[slot] = volume.Created
			if size, _ := property.ParseSize(fmt.Sprint(d.size, "G")); volume.Size < size || !strings.HasPrefix(volume.ID, d.storage+":") {
				w.T.Errorf("%s is %v, want %v", slot, volume, d)
			}
		}
	}
	for slot, born := range w.births {
		if !births[slot].Equal(born) {
			w.T.Errorf("%s has lost its data", slot)
		}
	}
	for _, born := range w.kept {
		if !slices.ContainsFunc(all, born.Equal) {
			w.T.Error("a disk that was removed from the configuration is gone")
		}
	}
	w.births = births
}

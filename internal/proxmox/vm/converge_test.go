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
	acctest.Converges(t, 4, 5, func(t *testing.T) acctest.Model {
		t.Helper()
		r := newRig(t)
		r.Must(r.Sim.AddSharedStorage("nas"))
		for _, node := range []string{"pve", "pve2"} {
			for _, image := range bootImages {
				r.Must(r.Sim.PutFile(node, image, []byte(image)))
			}
		}
		return &model{
			restarts:   r.NewRestartOptions(),
			image:      bootImages[0],
			rig:        r,
			GuestModel: &pvetest.GuestModel{Engine: r.Sim},
			node:       "pve",
			cores:      1,
			started:    true,
			disks:      map[string]diskSpec{"scsi0": {2, "local-lvm", "none"}},
			nics:       map[string]int{"net0": 10},
		}
	})
}

type diskSpec struct {
	size           int
	storage, cache string
}

// model holds one VM's configuration, and the creation times that identify its volumes.
type model struct {
	*rig
	*pvetest.GuestModel
	node, userData string
	cores, edits   int
	started        bool
	restarts       *pvetest.RestartOptions
	// image is the origin of the boot disk.
	image string
	disks map[string]diskSpec
	nics  map[string]int
	// createdAt holds the creation time of each declared disk's volume, unless it has been copied or
	// deleted since. kept holds the same for the disks that were removed from the configuration.
	createdAt map[string]time.Time
	kept      []time.Time
	// written holds the disks of the last configuration, because a slot must not return with a smaller disk.
	written map[string]diskSpec
}

var (
	dataSlots  = []string{"scsi1", "scsi2", "virtio1", "sata1"}
	nicSlots   = []string{"net0", "net1", "net2"}
	bootImages = []string{"local:import/one.raw", "local:import/two.raw"}
)

// other returns whichever of a and b is not current.
func other(current, a, b string) string { return map[string]string{a: b, b: a}[current] }

func (m *model) Workspace() *acctest.Workspace { return m.rig.Workspace }

func (m *model) Configure(random *rand.Rand) string {
	for range 1 + random.IntN(4) {
		m.editRandomly(random)
	}
	g, _ := m.Sim.Guest(subjectID)
	// The plan would refuse a rebuild without a boot disk or beside a migration, and a snapshot beside either.
	stays := g.Node == m.node
	rebuilt := stays && g.Config["scsi0"] != "" && g.Current["scsi0"] != "" && random.IntN(3) == 0
	if rebuilt {
		m.image = other(m.image, bootImages[0], bootImages[1])
		delete(m.createdAt, "scsi0")
	}
	m.written = maps.Clone(m.disks)
	body := []string{
		rebuilds,
		m.restarts.Draw(random, stays && !rebuilt && !pvetest.UsesNAS(m.disks, g)),
		fmt.Sprintf("migrate = true\nstarted = %t\ndescription = \"edit %d\"", m.started, m.edits),
		block("cpu", fmt.Sprint("cores = ", m.cores)),
	}
	for _, slot := range slices.Sorted(maps.Keys(m.disks)) {
		d := m.disks[slot]
		options := fmt.Sprintf("datastore_id = %q\ncache = %q", d.storage, d.cache)
		if slot == "scsi0" {
			options += fmt.Sprintf("\nimport_from = %q", m.image)
		}
		body = append(body, disk(slot, d.size, options))
	}
	for _, slot := range slices.Sorted(maps.Keys(m.nics)) {
		body = append(body, block("network_device", fmt.Sprintf("interface = %q\nvlan_id = %d", slot, m.nics[slot])))
	}
	body = append(body, block("initialization", fmt.Sprintf("user_data = %q", m.userData)))
	return strings.Replace(subjectWith(body...), `node_name = "pve"`, m.Place(random, m.node), 1)
}

func (m *model) editRandomly(random *rand.Rand) {
	slot := acctest.Pick(random, slices.Sorted(maps.Keys(m.disks))...)
	d := m.disks[slot]
	switch random.IntN(11) {
	case 0:
		m.cores = 1 + random.IntN(4)
	case 1:
		m.started = random.IntN(4) > 0
	case 2:
		m.node = other(m.node, "pve", "pve2")
		m.createdAt = nil
		m.kept = nil
	case 3:
		d.size++
	case 4:
		d.storage = other(d.storage, "local-lvm", "nas")
		delete(m.createdAt, slot)
	case 5:
		d.cache = other(d.cache, "none", "writeback")
	case 6, 7:
		m.toggleDisk(acctest.Pick(random, dataSlots...))
		return
	case 8:
		m.nics[acctest.Pick(random, nicSlots...)] = 10 + random.IntN(3)
	case 9:
		delete(m.nics, acctest.Pick(random, nicSlots[1:]...))
	default:
		m.edits++
		m.userData = acctest.Pick(random, "", fmt.Sprint("#cloud-config\n# ", m.edits))
	}
	m.disks[slot] = d
}

func (m *model) toggleDisk(slot string) {
	created, exists := m.createdAt[slot]
	switch _, declared := m.disks[slot]; {
	case declared && exists:
		m.kept = append(m.kept, created)
		delete(m.createdAt, slot)
		delete(m.disks, slot)
	case !declared && m.written[slot].size == 0:
		m.disks[slot] = diskSpec{1, "local-lvm", "none"}
	}
}

func (m *model) ChangeOutside(random *rand.Rand) string {
	g := m.Sim.MustGuest(subjectID)
	slot := acctest.Pick(random, slices.Sorted(maps.Keys(m.disks))...)
	set := pvetest.ConfigChange
	change := acctest.Pick(random,
		set(proxmox.Params{"cores": "7"}),
		set(proxmox.Params{"description": "by hand", "onboot": "0"}),
		set(proxmox.Params{"delete": slot}),
		set(proxmox.Params{"delete": slot, "force": "1"}),
		set(proxmox.Params{"scsi7": "nas:1"}),
		set(proxmox.Params{"delete": acctest.Pick(random, nicSlots...)}),
		set(proxmox.Params{acctest.Pick(random, nicSlots...): "e1000,bridge=vmbr0,link_down=1"}),
		set(proxmox.Params{"delete": "ide2"}),
		pvetest.ResizeChange(slot),
		pvetest.Change{Method: http.MethodPost, Path: "/move_disk", Params: proxmox.Params{
			"disk": slot, "storage": other(m.disks[slot].storage, "local-lvm", "nas"), "delete": "1",
		}},
		pvetest.PowerChange(acctest.Pick(random, "stop", "start", "suspend")),
	)
	if change.Params["force"] != "" || change.Path == "/move_disk" {
		delete(m.createdAt, slot)
	}
	// If the engine refuses the change, then nothing has changed, which is a valid case too.
	_, err := m.Sim.Admin(change.Method, m.GuestPath(g.ID, change.Path), change.Params)
	return fmt.Sprint(change, " ", err)
}

func (m *model) Check() {
	m.T.Helper()
	g := m.Sim.MustGuest(subjectID)
	if len(m.Sim.Guests()) != 1 || g.Running != m.started || !m.IsPlaced(g.Node) {
		m.T.Fatalf("want one VM on %s, running: %t; got %v", m.node, m.started, m.Sim.Guests())
	}
	want := map[string]string{
		"cores":       fmt.Sprint(m.cores),
		"description": fmt.Sprint("edit ", m.edits),
		"onboot":      "1",
		"scsi7":       "",
	}
	for _, slot := range slices.Concat(dataSlots, nicSlots) {
		want[slot] = ""
	}
	for slot, vlan := range m.nics {
		want[slot] = fmt.Sprintf("tag=%d,!e1000,!link_down", vlan)
	}
	for slot, d := range m.disks {
		want[slot] = "cache=" + d.cache
	}
	m.ExpectConfig(subjectID, want)
	if !strings.Contains(g.Config["boot"], "scsi0") {
		m.T.Errorf("the boot order is %q", g.Config["boot"])
	}
	if m.userData != "" && m.readSeed(subjectID, "ide2")["user-data"] != m.userData {
		m.T.Errorf("the image has %q", m.readSeed(subjectID, "ide2"))
	}
	m.restarts.Check(subjectID)
	m.checkVolumes(g)
}

func (m *model) checkVolumes(g proxmox.Guest) {
	m.T.Helper()
	slots := map[string]string{}
	for _, config := range []map[string]string{g.Current, g.Config} {
		for key, text := range config {
			slots[fileOf(text)] = key
		}
	}
	createdAt := map[string]time.Time{}
	all := []time.Time{}
	for _, volume := range m.Sim.Volumes() {
		slot, referenced := slots[volume.ID]
		// A cloud-init image that a snapshot has kept goes with the VM's next one.
		if volume.Content == "import" || volume.Content == "iso" && m.restarts.HadSnapshots {
			continue
		}
		if !referenced || volume.Node != "" && volume.Node != g.Node {
			m.T.Errorf("%s on %q is an orphan", volume.ID, volume.Node)
		}
		all = append(all, volume.Created)
		if d, declared := m.disks[slot]; declared {
			createdAt[slot] = volume.Created
			size, _ := property.ParseSize(fmt.Sprint(d.size, "G"))
			if volume.Size < size || !strings.HasPrefix(volume.ID, d.storage+":") {
				m.T.Errorf("%s is %v, want %v", slot, volume, d)
			}
		}
	}
	for slot, created := range m.createdAt {
		if !createdAt[slot].Equal(created) {
			m.T.Errorf("%s has lost its data", slot)
		}
	}
	for _, created := range m.kept {
		if !slices.ContainsFunc(all, created.Equal) {
			m.T.Error("a disk that was removed from the configuration is gone")
		}
	}
	m.createdAt = createdAt
}

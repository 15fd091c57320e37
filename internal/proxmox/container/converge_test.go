package container_test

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
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

func TestApplyingAgainConverges(t *testing.T) {
	t.Parallel()
	acctest.Converges(t, 4, 5, func(t *testing.T) acctest.Model {
		t.Helper()
		r := newRig(t)
		return &model{
			rig: r, GuestModel: &pvetest.GuestModel{Engine: r.Sim}, node: "pve", memory: 512, started: true,
			mounts: map[string]mountSpec{"/a": {1, "local-lvm", false}}, nics: map[string]int{"eth0": 10},
		}
	})
}

type mountSpec struct {
	size    int
	storage string
	backup  bool
}

// model is one container's configuration, and what the test has seen of its data.
type model struct {
	*rig
	*pvetest.GuestModel
	node             string
	memory, paths    int
	started, nesting bool
	mounts           map[string]mountSpec
	nics             map[string]int
	// createdAt holds when the volume at each path was made, unless it has been copied
	// or deleted since. That includes the paths that are no longer declared.
	createdAt map[string]time.Time
}

var otherOf = map[string]string{"pve": "pve2", "pve2": "pve", "local-lvm": "nas", "nas": "local-lvm"}

func (m *model) Workspace() *acctest.Workspace { return m.rig.Workspace }

func (m *model) Configure(random *rand.Rand) string {
	// A block that comes in the place of one that goes would keep its volume.
	adding := random.IntN(3) > 0
	for range 1 + random.IntN(4) {
		m.editRandomly(random, adding)
	}
	body := []string{fmt.Sprintf("migrate = true\nstarted = %t", m.started), block("memory", fmt.Sprint("dedicated = ", m.memory)), block("features", fmt.Sprint("nesting = ", m.nesting))}
	for _, path := range slices.Sorted(maps.Keys(m.mounts)) {
		mount := m.mounts[path]
		body = append(body, mountPoint(path, mount.storage, fmt.Sprint(mount.size, "G"), fmt.Sprint("backup = ", mount.backup)))
	}
	initialization := []string{`hostname = "test"`}
	for _, name := range slices.Sorted(maps.Keys(m.nics)) {
		body = append(body, nic(name, fmt.Sprint("vlan_id = ", m.nics[name])))
		initialization = append(initialization, dhcp)
	}
	return strings.Replace(subjectWith(append(body, block("initialization", initialization...))...), `"pve"`, `"`+m.node+`"`, 1)
}

func (m *model) editRandomly(random *rand.Rand, adding bool) {
	path := acctest.Pick(random, slices.Sorted(maps.Keys(m.mounts))...)
	mount := m.mounts[path]
	switch random.IntN(11) {
	case 0:
		m.memory = 256 + random.IntN(512)
		m.nesting = random.IntN(2) > 0
	case 1:
		m.started = random.IntN(4) > 0
	case 2:
		m.node = otherOf[m.node]
	case 3:
		mount.size++
	case 4:
		mount.storage = otherOf[mount.storage]
		delete(m.createdAt, path)
	case 5:
		mount.backup = !mount.backup
	case 6, 7, 8:
		if m.paths++; adding {
			m.mounts[fmt.Sprint("/", m.paths)] = mountSpec{1, "local-lvm", false}
		} else if len(m.mounts) > 1 {
			delete(m.mounts, path)
			return
		}
	case 9:
		m.nics[acctest.Pick(random, "eth0", "eth1", "eth2")] = 10 + random.IntN(3)
	default:
		delete(m.nics, acctest.Pick(random, "eth1", "eth2"))
	}
	m.mounts[path] = mount
}

// keyWith finds the key of the configuration that has a member.
func (m *model) keyWith(property string) (key, text string) {
	for key, text := range m.Sim.MustGuest(subjectID).Config {
		if slices.Contains(strings.Split(text, ","), property) {
			return key, text
		}
	}
	return "", ""
}

func (m *model) ChangeOutside(random *rand.Rand) string {
	path := acctest.Pick(random, slices.Sorted(maps.Keys(m.mounts))...)
	slot, text := m.keyWith("mp=" + path)
	type call struct {
		method, path string
		params       proxmox.Params
	}
	set := func(params proxmox.Params) call { return call{http.MethodPut, "/config", params} }
	c := acctest.Pick(random,
		set(proxmox.Params{"memory": "99", "onboot": "0"}), set(proxmox.Params{"features": "nesting=1"}), set(proxmox.Params{"delete": slot}),
		set(proxmox.Params{slot: strings.Replace(text, "mp=/", "mp=/elsewhere/", 1)}), set(proxmox.Params{"mp77": "nas:1,mp=/by-hand"}),
		set(proxmox.Params{"delete": acctest.Pick(random, "net0", "net1")}), set(proxmox.Params{acctest.Pick(random, "net0", "net5"): "name=hand,bridge=vmbr0"}),
		call{http.MethodPut, "/resize", proxmox.Params{"disk": slot, "size": "+1G"}},
		call{http.MethodPost, "/move_volume", proxmox.Params{"volume": slot, "storage": otherOf[m.mounts[path].storage], "delete": "1"}},
		call{http.MethodPost, "/status/" + acctest.Pick(random, "stop", "start"), nil},
	)
	// What the engine refuses is an outside change that did not happen.
	_, err := m.Sim.Admin(c.method, m.GuestPath(subjectID, c.path), c.params)
	if err == nil && c.path == "/move_volume" {
		delete(m.createdAt, path)
	}
	return fmt.Sprint(c, " ", err)
}

func (m *model) Check() {
	m.T.Helper()
	g := m.Sim.MustGuest(subjectID)
	if len(m.Sim.Guests()) != 1 || g.Running != m.started || g.Node != m.node || (g.Config["features"] == "nesting=1") != m.nesting {
		m.T.Fatalf("want one container on %s, running: %t, nesting: %t; got %v", m.node, m.started, m.nesting, m.Sim.Guests())
	}
	want := map[string]string{"memory": fmt.Sprint(m.memory), "onboot": "1"}
	for name, vlan := range m.nics {
		slot, _ := m.keyWith("name=" + name)
		want[slot] = fmt.Sprintf("name=%s,tag=%d,ip=dhcp", name, vlan)
	}
	for _, property := range []string{"name=hand", "mp=/by-hand"} {
		if slot, _ := m.keyWith(property); slot != "" {
			m.T.Errorf("%s is still there: %v", slot, g.Config)
		}
	}
	m.ExpectConfig(subjectID, want)
	m.checkVolumes(g)
}

func (m *model) checkVolumes(g proxmox.Guest) {
	m.T.Helper()
	volumes := m.GuestVolumes()
	createdAt := map[string]time.Time{}
	for path, mount := range m.mounts {
		_, text := m.keyWith("mp=" + path)
		id, _, _ := strings.Cut(text, ",")
		if v := volumes[id]; v.Size < int64(mount.size)<<30 || !strings.HasPrefix(id, mount.storage+":") || strings.Contains(text, "backup=1") != mount.backup {
			m.T.Errorf("%s is %q on %v, want %v", path, text, v, mount)
		}
		createdAt[path] = volumes[id].Created
	}
	for path, created := range m.createdAt {
		kept := slices.ContainsFunc(slices.Collect(maps.Values(volumes)), func(v proxmox.Volume) bool { return v.Created.Equal(created) })
		if now, declared := createdAt[path]; !kept || declared && !now.Equal(created) {
			m.T.Errorf("%s has lost its data", path)
		}
		createdAt[path] = created
	}
	for id := range volumes {
		if !strings.Contains(fmt.Sprint(g.Config, g.Current), id) {
			m.T.Errorf("%s is an orphan", id)
		}
	}
	m.createdAt = createdAt
}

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
			restarts: r.NewRestartOptions(),
			mounts:   map[string]mountSpec{"/a": {1, "local-lvm", false}}, nics: map[string]int{"eth0": 10},
		}
	})
}

type mountSpec struct {
	size    int
	storage string
	backup  bool
}

// model holds one container's configuration, and the creation times that identify its volumes.
type model struct {
	*rig
	*pvetest.GuestModel
	node             string
	memory, paths    int
	started, nesting bool
	mounts           map[string]mountSpec
	nics             map[string]int
	restarts         *pvetest.RestartOptions
	// createdAt holds the creation time of the volume at each path, unless it has been copied
	// or deleted since. That includes the paths that are no longer declared.
	createdAt map[string]time.Time
}

var otherOf = map[string]string{"pve": "pve2", "pve2": "pve", "local-lvm": "nas", "nas": "local-lvm"}

func (m *model) Workspace() *acctest.Workspace { return m.rig.Workspace }

func (m *model) Configure(random *rand.Rand) string {
	// One edit either adds or removes mount points, because a new block would inherit a removed one's volume.
	adding := random.IntN(3) > 0
	for range 1 + random.IntN(4) {
		m.editRandomly(random, adding)
	}
	g, _ := m.Sim.Guest(subjectID)
	body := []string{
		m.restarts.Draw(random, g.Node == m.node && !pvetest.UsesNAS(m.mounts, g)),
		fmt.Sprintf("migrate = true\nstarted = %t", m.started),
		block("memory", fmt.Sprint("dedicated = ", m.memory)),
		block("features", fmt.Sprint("nesting = ", m.nesting)),
	}
	for _, path := range slices.Sorted(maps.Keys(m.mounts)) {
		mount := m.mounts[path]
		size := fmt.Sprint(mount.size, "G")
		body = append(body, mountPoint(path, mount.storage, size, fmt.Sprint("backup = ", mount.backup)))
	}
	initialization := []string{`hostname = "test"`}
	for _, name := range slices.Sorted(maps.Keys(m.nics)) {
		body = append(body, nic(name, fmt.Sprint("vlan_id = ", m.nics[name])))
		initialization = append(initialization, dhcp)
	}
	body = append(body, block("initialization", initialization...))
	return strings.Replace(subjectWith(body...), `node_name = "pve"`, m.Place(random, m.node), 1)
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
		m.paths++
		if adding {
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

// keyWith returns the key in the container's configuration that has a property, and the key's value.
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
	set := pvetest.ConfigChange
	change := acctest.Pick(random,
		set(proxmox.Params{"memory": "99", "onboot": "0"}),
		set(proxmox.Params{"features": "nesting=1"}),
		set(proxmox.Params{"delete": slot}),
		set(proxmox.Params{slot: strings.Replace(text, "mp=/", "mp=/elsewhere/", 1)}),
		set(proxmox.Params{"mp77": "nas:1,mp=/by-hand"}),
		set(proxmox.Params{"delete": acctest.Pick(random, "net0", "net1")}),
		set(proxmox.Params{acctest.Pick(random, "net0", "net5"): "name=hand,bridge=vmbr0"}),
		pvetest.ResizeChange(slot),
		pvetest.Change{Method: http.MethodPost, Path: "/move_volume", Params: proxmox.Params{
			"volume": slot, "storage": otherOf[m.mounts[path].storage], "delete": "1",
		}},
		pvetest.PowerChange(acctest.Pick(random, "stop", "start")),
	)
	// If the engine refuses the change, then nothing has changed, which is a valid case too.
	_, err := m.Sim.Admin(change.Method, m.GuestPath(subjectID, change.Path), change.Params)
	if err == nil && change.Path == "/move_volume" {
		delete(m.createdAt, path)
	}
	return fmt.Sprint(change, " ", err)
}

func (m *model) Check() {
	m.T.Helper()
	g := m.Sim.MustGuest(subjectID)
	nesting := g.Config["features"] == "nesting=1"
	if len(m.Sim.Guests()) != 1 || g.Running != m.started || !m.IsPlaced(g.Node) || nesting != m.nesting {
		m.T.Fatalf("want one container on %s, running: %t, nesting: %t; got %v",
			m.node, m.started, m.nesting, m.Sim.Guests())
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
	m.restarts.Check(subjectID)
	m.checkVolumes(g)
}

func (m *model) checkVolumes(g proxmox.Guest) {
	m.T.Helper()
	volumes := m.GuestVolumes()
	createdAt := map[string]time.Time{}
	for path, mount := range m.mounts {
		_, text := m.keyWith("mp=" + path)
		id, _, _ := strings.Cut(text, ",")
		v := volumes[id]
		onStorage := strings.HasPrefix(id, mount.storage+":")
		backup := strings.Contains(text, "backup=1")
		if v.Size < int64(mount.size)<<30 || !onStorage || backup != mount.backup {
			m.T.Errorf("%s is %q on %v, want %v", path, text, v, mount)
		}
		createdAt[path] = volumes[id].Created
	}
	for path, created := range m.createdAt {
		isSame := func(v proxmox.Volume) bool { return v.Created.Equal(created) }
		kept := slices.ContainsFunc(slices.Collect(maps.Values(volumes)), isSame)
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

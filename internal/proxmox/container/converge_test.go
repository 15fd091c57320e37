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
	acctest.Converges(t, 4, 5, func(t *testing.T) acctest.World {
		t.Helper()
		r := newRig(t)
		return &world{
			rig: r, Troubles: &pvetest.Troubles{Engine: r.Sim}, node: "pve", memory: 512, started: true,
			mounts: map[string]wantedMount{"/a": {1, "local-lvm", false}}, nics: map[string]int{"eth0": 10},
		}
	})
}

type wantedMount struct {
	size    int
	storage string
	backup  bool
}

// world is one container's configuration, and what the test has seen of its data.
type world struct {
	*rig
	*pvetest.Troubles
	node             string
	memory, paths    int
	started, nesting bool
	mounts           map[string]wantedMount
	nics             map[string]int
	// births holds when the volume at each path was made, unless it has been copied
	// or deleted since. That includes the paths that are no longer declared.
	births map[string]time.Time
}

var otherOf = map[string]string{"pve": "pve2", "pve2": "pve", "local-lvm": "nas", "nas": "local-lvm"}

func (w *world) Workspace() *acctest.Workspace { return w.rig.Workspace }

func (w *world) Configure(random *rand.Rand) string {
	// A block that comes in the place of one that goes would keep its volume.
	adding := random.IntN(3) > 0
	for range 1 + random.IntN(4) {
		w.mutate(random, adding)
	}
	body := []string{fmt.Sprintf("migrate = true\nstarted = %t", w.started), block("memory", fmt.Sprint("dedicated = ", w.memory)), block("features", fmt.Sprint("nesting = ", w.nesting))}
	for _, path := range slices.Sorted(maps.Keys(w.mounts)) {
		m := w.mounts[path]
		body = append(body, mountPoint(path, m.storage, fmt.Sprint(m.size, "G"), fmt.Sprint("backup = ", m.backup)))
	}
	initialization := []string{`hostname = "test"`}
	for _, name := range slices.Sorted(maps.Keys(w.nics)) {
		body, initialization = append(body, nic(name, fmt.Sprint("vlan_id = ", w.nics[name]))), append(initialization, dhcp)
	}
	return strings.Replace(subjectWith(append(body, block("initialization", initialization...))...), `"pve"`, `"`+w.node+`"`, 1)
}

func (w *world) mutate(random *rand.Rand, adding bool) {
	path := acctest.Pick(random, slices.Sorted(maps.Keys(w.mounts))...)
	m := w.mounts[path]
	switch random.IntN(11) {
	case 0:
		w.memory, w.nesting = 256+random.IntN(512), random.IntN(2) > 0
	case 1:
		w.started = random.IntN(4) > 0
	case 2:
		w.node = otherOf[w.node]
	case 3:
		m.size++
	case 4:
		m.storage = otherOf[m.storage]
		delete(w.births, path)
	case 5:
		m.backup = !m.backup
	case 6, 7, 8:
		if w.paths++; adding {
			w.mounts[fmt.Sprint("/", w.paths)] = wantedMount{1, "local-lvm", false}
		} else if len(w.mounts) > 1 {
			delete(w.mounts, path)
			return
		}
	case 9:
		w.nics[acctest.Pick(random, "eth0", "eth1", "eth2")] = 10 + random.IntN(3)
	default:
		delete(w.nics, acctest.Pick(random, "eth1", "eth2"))
	}
	w.mounts[path] = m
}

// keyWith finds the key of the configuration that has a member.
func (w *world) keyWith(member string) (key, text string) {
	for key, text := range w.Sim.MustGuest(subjectID).Config {
		if slices.Contains(strings.Split(text, ","), member) {
			return key, text
		}
	}
	return "", ""
}

func (w *world) Meddle(random *rand.Rand) string {
	path := acctest.Pick(random, slices.Sorted(maps.Keys(w.mounts))...)
	slot, text := w.keyWith("mp=" + path)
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
		call{http.MethodPost, "/move_volume", proxmox.Params{"volume": slot, "storage": otherOf[w.mounts[path].storage], "delete": "1"}},
		call{http.MethodPost, "/status/" + acctest.Pick(random, "stop", "start"), nil},
	)
	// What the engine refuses is an outside change that did not happen.
	_, err := w.Sim.Admin(c.method, w.GuestPath(subjectID, c.path), c.params)
	if err == nil && c.path == "/move_volume" {
		delete(w.births, path)
	}
	return fmt.Sprint(c, " ", err)
}

func (w *world) Check() {
	w.T.Helper()
	g := w.Sim.MustGuest(subjectID)
	if len(w.Sim.Guests()) != 1 || g.Running != w.started || g.Node != w.node || (g.Config["features"] == "nesting=1") != w.nesting {
		w.T.Fatalf("want one container on %s, running: %t, nesting: %t; got %v", w.node, w.started, w.nesting, w.Sim.Guests())
	}
	want := map[string]string{"memory": fmt.Sprint(w.memory), "onboot": "1"}
	for name, vlan := range w.nics {
		slot, _ := w.keyWith("name=" + name)
		want[slot] = fmt.Sprintf("name=%s,tag=%d,ip=dhcp", name, vlan)
	}
	for _, member := range []string{"name=hand", "mp=/by-hand"} {
		if slot, _ := w.keyWith(member); slot != "" {
			w.T.Errorf("%s is still there: %v", slot, g.Config)
		}
	}
	w.ExpectConfig(subjectID, want)
	w.checkVolumes(g)
}

func (w *world) checkVolumes(g proxmox.Guest) {
	w.T.Helper()
	volumes, births := w.GuestVolumes(), map[string]time.Time{}
	for path, m := range w.mounts {
		_, text := w.keyWith("mp=" + path)
		id, _, _ := strings.Cut(text, ",")
		if v := volumes[id]; v.Size < int64(m.size)<<30 || !strings.HasPrefix(id, m.storage+":") || strings.Contains(text, "backup=1") != m.backup {
			w.T.Errorf("%s is %q on %v, want %v", path, text, v, m)
		}
		births[path] = volumes[id].Created
	}
	for path, born := range w.births {
		kept := slices.ContainsFunc(slices.Collect(maps.Values(volumes)), func(v proxmox.Volume) bool { return v.Created.Equal(born) })
		if now, declared := births[path]; !kept || declared && !now.Equal(born) {
			w.T.Errorf("%s has lost its data", path)
		}
		births[path] = born
	}
	for id := range volumes {
		if !strings.Contains(fmt.Sprint(g.Config, g.Current), id) {
			w.T.Errorf("%s is an orphan", id)
		}
	}
	w.births = births
}

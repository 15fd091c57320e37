package pvetest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The bystanders are chosen to be mistaken for the tests' own objects. Their IDs start with 100 and 101,
// and their volumes are named as the provider names its own.
const (
	bystanderVM        = 10000
	bystanderContainer = 10100
	bystanderDisk      = "vm-999999999-theirs"
	bystanderImage     = "local:iso/vm-10000-cidata-0123abcd-4567cdef.iso"
	bystanderArchive   = "local:vztmpl/theirs.tar.zst"
	bystanderPool      = "web-theirs"
	bystanderUser      = "alice_theirs@pve"
)

// bystanders are someone else's guests, volumes, pool and user.
type bystanders struct {
	engine *Engine

	mu      sync.Mutex
	guests  map[int]proxmox.Guest
	volumes []proxmox.Volume
}

func addBystanders(e *Engine) *bystanders {
	e.t.Helper()
	defer e.Jobs.SetTaskTime(e.Jobs.TaskTime())
	e.Jobs.SetTaskTime(time.Microsecond)

	b := &bystanders{engine: e, guests: map[int]proxmox.Guest{}}
	before := e.Simulator.Volumes()
	e.Send(http.MethodPost, "/pools", wire.Object{"poolid": bystanderPool, "comment": "theirs"})
	e.Send(http.MethodPost, "/access/users", wire.Object{"userid": bystanderUser, "comment": "theirs"})
	e.Must(e.PutFile("pve", bystanderImage, []byte("theirs")))
	e.Must(e.PutFile("pve", bystanderArchive, []byte("theirs")))
	e.Send(http.MethodPost, "/nodes/pve/storage/local-lvm/content", wire.Object{
		"vmid": 999999999, "filename": bystanderDisk, "size": "1G",
	})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{
		"vmid": bystanderVM, "name": "test-theirs", "scsi0": "local-lvm:1", "net0": "virtio,bridge=vmbr0",
		"ide2": bystanderImage + ",media=cdrom", "start": true, "pool": bystanderPool,
	})
	e.Send(http.MethodPost, "/nodes/pve/lxc", wire.Object{
		"vmid": bystanderContainer, "hostname": "web-theirs", "ostemplate": bystanderArchive, "rootfs": "local-lvm:1",
	})
	e.WaitIdle()
	e.Events.Reset()
	b.guests[bystanderVM] = e.MustGuest(bystanderVM)
	b.guests[bystanderContainer] = e.MustGuest(bystanderContainer)
	b.volumes = slices.DeleteFunc(e.Simulator.Volumes(), func(v proxmox.Volume) bool {
		return slices.Contains(before, v)
	})
	return b
}

// AddBystander makes someone else's running guest of the kind "qemu" or "lxc", unless the ID is
// taken. From then on it is checked after each apply, and left out of listings. It is safe to call from a fault.
func (e *Engine) AddBystander(kind string, id int, name string) (added bool) {
	params := proxmox.Params{"name": name}
	slot := "scsi0"
	if kind == "lxc" {
		params = proxmox.Params{"hostname": name, "ostemplate": bystanderArchive}
		slot = "rootfs"
	}
	params["vmid"] = strconv.Itoa(id)
	params[slot] = "local-lvm:50"
	_, err := e.Admin(http.MethodPost, "/nodes/pve/"+kind, params)
	if err == nil {
		_, err = e.Admin(http.MethodPost, fmt.Sprintf("/nodes/pve/%s/%d/status/start", kind, id), nil)
	}
	if err != nil {
		return false
	}
	b := e.bystanders
	b.mu.Lock()
	defer b.mu.Unlock()
	b.guests[id], _ = e.Guest(id)
	for _, volume := range e.Simulator.Volumes() {
		if strings.HasPrefix(b.guests[id].Config[slot], volume.ID+",") {
			b.volumes = append(b.volumes, volume)
		}
	}
	return true
}

// Check implements [acctest.Bystanders].
func (b *bystanders) Check() error {
	for _, path := range []string{"/pools/" + bystanderPool, "/access/users/" + bystanderUser} {
		if b.engine.Get(path).String("comment") != "theirs" {
			return fmt.Errorf("someone else's %s was changed or deleted", path)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, before := range b.guests {
		now, exists := b.engine.Guest(id)
		if !exists {
			return fmt.Errorf("someone else's guest %d was deleted", id)
		}
		if diff := cmp.Diff(before, now); diff != "" {
			return fmt.Errorf("someone else's guest %d was changed (-before +now):\n%s", id, diff)
		}
	}
	now := b.engine.Simulator.Volumes()
	for _, volume := range b.volumes {
		if !slices.Contains(now, volume) {
			return fmt.Errorf("someone else's volume %s was changed or deleted", volume.ID)
		}
	}
	return nil
}

// Dismiss implements [acctest.Bystanders].
func (b *bystanders) Dismiss() {
	e := b.engine
	e.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, guest := range b.guests {
		path := fmt.Sprintf("/nodes/pve/%s/%d", guest.Type, id)
		if guest.Running {
			e.Send(http.MethodPost, path+"/status/stop", nil)
		}
		e.Send(http.MethodDelete, path, nil)
	}
	b.volumes = slices.DeleteFunc(b.volumes, func(v proxmox.Volume) bool { return b.guests[v.Owner].ID != 0 })
	clear(b.guests)
}

func (b *bystanders) hasGuest(id int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.guests[id].ID != 0
}

func (b *bystanders) hasVolume(volume proxmox.Volume) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Contains(b.volumes, volume)
}

// isListed reports whether an item of one of the API's listings is a bystander.
func (b *bystanders) isListed(item wire.Value) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	row := item.Object()
	isGuest := b.guests[int(row.Int("vmid"))].ID != 0
	isVolume := slices.ContainsFunc(b.volumes, func(v proxmox.Volume) bool { return v.ID == row.String("volid") })
	return isGuest || isVolume || row.String("poolid") == bystanderPool || row.String("userid") == bystanderUser
}

// Guests lists every guest but the bystanders.
func (e *Engine) Guests() []proxmox.Guest {
	return slices.DeleteFunc(e.Simulator.Guests(), func(g proxmox.Guest) bool { return e.bystanders.hasGuest(g.ID) })
}

// Volumes lists every volume but the bystanders'.
func (e *Engine) Volumes() []proxmox.Volume {
	return slices.DeleteFunc(e.Simulator.Volumes(), e.bystanders.hasVolume)
}

// PowerEvents lists the changes of power of every guest but the bystanders.
func (e *Engine) PowerEvents() []proxmox.PowerEvent {
	return slices.DeleteFunc(e.Simulator.PowerEvents(), func(event proxmox.PowerEvent) bool {
		return e.bystanders.hasGuest(event.VMID)
	})
}

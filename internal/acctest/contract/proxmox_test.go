package contract

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	localStorage = "local-lvm"
	otherStorage = "nas"
	archive      = "local:vztmpl/debian.tar.zst"
	// templateID is the first of the templates' IDs. That of another image is higher by the image's size.
	templateID = 9000
	// foreignOwner is the guest ID in the names of volumes that are made by hand. No guest has it.
	foreignOwner = 777
)

func isTemplate(id int) bool { return id >= templateID && id <= templateID+int(badImage) }

// proxmoxGuest is what a VM and a container share. The fields hold what differs.
type proxmoxGuest struct {
	sim *pvetest.Engine
	// kind is "qemu" or "lxc". The keys are those of a guest's configuration on the engine.
	kind, nameKey, settingKey, slotPrefix string
	// byHand is the configuration of a guest that is made by hand, without its ID and name.
	byHand wire.Object
	// secondNIC is the value of a NIC that is added by hand.
	secondNIC string
}

func newProxmoxEngine(t *testing.T) *pvetest.Engine {
	sim := pvetest.New(t, server.Options{TaskTime: taskTime})
	sim.Must(sim.AddSharedStorage(otherStorage))
	sim.Must(sim.PutFile("pve", archive, []byte("files")))
	return sim
}

func (p proxmoxGuest) provider() acctest.Provider { return p.sim.Provider() }

func (proxmoxGuest) powerAttribute() string { return "started" }

func (p proxmoxGuest) limitedLogin() map[string]string {
	token, err := p.sim.AddUser("dana@pve", "", strings.Fields(`
		Datastore.Allocate Datastore.AllocateSpace Datastore.AllocateTemplate Datastore.Audit SDN.Use
		VM.Allocate VM.Audit VM.Config.CDROM VM.Config.CPU VM.Config.Disk VM.Config.HWType VM.Config.Memory
		VM.Config.Network VM.Config.Options VM.PowerMgmt`)...)
	p.sim.Must(err)
	return map[string]string{"PROXMOX_VE_API_TOKEN": token}
}

// slot returns the key of the slot that a disk of this role gets.
func (p proxmoxGuest) slot(r role) string { return fmt.Sprint(p.slotPrefix, int(r-dataDisk)+1) }

func (d diskSpec) storage() string {
	if d.OnOtherStorage {
		return otherStorage
	}
	return localStorage
}

// sharedArguments returns the arguments that a VM and a container spell alike. It makes the
// template that a clone needs.
func (p proxmoxGuest) sharedArguments(s spec) string {
	origin := templateID + int(s.Image)
	if _, exists := p.sim.Guest(origin); s.Clone && !exists {
		p.make(origin, "base")
		if id := strconv.Itoa(origin); s.Image != 0 {
			p.grow(id, volumeIn(p.current(id).Config["scsi0"]), s.Image)
		}
		p.send(http.MethodPost, strconv.Itoa(origin), "/template", nil)
		p.sim.WaitIdle()
	}
	index := when(s.Count > 0, " + count.index")
	return lines(
		s.sharedArguments(),
		`node_name = "pve"`,
		"memory { dedicated = 1024 }",
		when(!s.LeavePower, "started = true"),
		when(s.Protected, "protection = true"),
		when(s.Clone, "clone { vm_id = %d }", origin),
		when(s.OtherOrigin, "vm_id = 200%s", index),
	)
}

func (proxmoxGuest) renderStandalone() (config, resourceType string) {
	return block(`resource "proxmox_disk" "standalone"`,
		fmt.Sprintf("node_name = \"pve\"\ndatastore_id = %q\nsize = %d", localStorage, standaloneDisk),
	), "proxmox_disk"
}

func (p proxmoxGuest) rule(r request) server.Rule {
	return map[request]server.Rule{
		createRequest:   {Method: http.MethodPost, Path: "/(qemu|lxc|clone)$"},
		settingRequest:  {WritesOnly: true, Path: "/config$", Body: strconv.Quote(p.settingKey)},
		newDiskRequest:  {WritesOnly: true, Path: "/config$", Body: p.slot(logDisk)},
		shutdownRequest: {Method: http.MethodPost, Path: "/(shutdown|stop|reboot)$"},
		startRequest:    {Method: http.MethodPost, Path: "/(start|reboot)$"},
	}[r]
}

var (
	diskSlot   = regexp.MustCompile(`^(scsi\d+|mp\d+|rootfs)$`)
	macAddress = regexp.MustCompile(`([0-9A-F]{2}:){5}[0-9A-F]{2}`)
)

func volumeIn(value string) string {
	volume, _, _ := strings.Cut(value, ",")
	return volume
}

func (p proxmoxGuest) guests() []guest {
	var all []guest
	for _, found := range p.sim.Guests() {
		if isTemplate(found.ID) {
			continue
		}
		config := found.Config
		g := guest{
			ID: strconv.Itoa(found.ID), Name: config[p.nameKey], Description: strings.TrimSpace(config["description"]),
			Running: found.Running, Protected: config["protection"] == "1",
			Boots: found.Boots, Unlinked: strings.Contains(config["net0"], "link_down=1"),
		}
		g.MAC = macAddress.FindString(config["net0"])
		for _, d := range p.disks() {
			if d.ID == volumeIn(config["scsi0"]) {
				g.Image = d.Role
			}
		}
		g.Setting, _ = wire.Of(found.Current[p.settingKey]).Int()
		g.MemoryMiB, _ = wire.Of(config["memory"]).Int()
		for key, value := range config {
			if diskSlot.MatchString(key) {
				g.Disks = append(g.Disks, volumeIn(value))
			} else if strings.HasPrefix(key, "net") {
				g.NICs++
			}
		}
		slices.Sort(g.Disks)
		all = append(all, g)
	}
	return all
}

func (p proxmoxGuest) disks() []disk {
	var all []disk
	for _, v := range p.sim.Volumes() {
		if v.Owner != 0 && !isTemplate(v.Owner) {
			all = append(all, disk{
				ID: v.ID, Role: role(v.Size >> 30), Created: v.Created, OnOtherStorage: v.Node == "",
			})
		}
	}
	return all
}

func (p proxmoxGuest) snapshots(id string) []snapshot {
	path := "/nodes/pve/" + p.kind + "/" + id + "/snapshot"
	children := map[string]string{}
	for _, s := range p.sim.List(path) {
		children[s.String("parent")] = s.String("name")
	}
	var all []snapshot
	for name := children[""]; name != "current"; name = children[name] {
		all = append(all, snapshot{name == "by-hand", p.sim.Get(path + "/" + name + "/config").Int(p.settingKey)})
	}
	return all
}

func (p proxmoxGuest) send(method, id, suffix string, body wire.Object) {
	p.sim.Send(method, "/nodes/pve/"+p.kind+"/"+id+suffix, body)
}

func (p proxmoxGuest) set(id, key string, value any) {
	p.send(http.MethodPut, id, "/config", wire.Object{key: value})
}

func (p proxmoxGuest) current(id string) proxmox.Guest {
	number, err := strconv.Atoi(id)
	p.sim.Must(err)
	return p.sim.MustGuest(number)
}

func (p proxmoxGuest) slotOf(id, diskID string) string {
	for key, value := range p.current(id).Config {
		if diskSlot.MatchString(key) && volumeIn(value) == diskID {
			return key
		}
	}
	p.sim.Must(fmt.Errorf("guest %s has no disk %s", id, diskID))
	return ""
}

func (p proxmoxGuest) freeID() int {
	id, _ := p.sim.Write(http.MethodGet, "/cluster/nextid", nil).Int()
	return int(id)
}

func (p proxmoxGuest) make(id int, name string) {
	config := p.byHand.Clone()
	config.Merge(wire.Object{"vmid": id, p.nameKey: name, p.settingKey: 1, "memory": 1024})
	p.sim.Send(http.MethodPost, "/nodes/pve/"+p.kind, config)
}

func (p proxmoxGuest) makeGuest(name string) (id, importID string) {
	number := p.freeID()
	p.make(number, name)
	id = strconv.Itoa(number)
	p.setPower(id, true)
	return id, "pve/" + id
}

func (p proxmoxGuest) addBystander(name string) string {
	id := p.freeID()
	p.sim.AddBystander(p.kind, id, name)
	return strconv.Itoa(id)
}

func (p proxmoxGuest) takeFreeID(name string) { p.addBystander(name) }

func (p proxmoxGuest) deleteGuest(id string) {
	p.setPower(id, false)
	p.send(http.MethodDelete, id, "", nil)
}

func (p proxmoxGuest) setPower(id string, on bool) {
	action := "stop"
	if on {
		action = "start"
	}
	p.send(http.MethodPost, id, "/status/"+action, nil)
}

func (p proxmoxGuest) setMemory(id string, mib int64) { p.set(id, "memory", mib) }

func (p proxmoxGuest) rename(id, name string) { p.set(id, p.nameKey, name) }

func (p proxmoxGuest) addNIC(id string) { p.set(id, "net1", p.secondNIC) }

func (p proxmoxGuest) unlinkNIC(id string) {
	p.set(id, "net0", p.current(id).Config["net0"]+",link_down=1")
}

func (p proxmoxGuest) takeSnapshot(id string) {
	p.send(http.MethodPost, id, "/snapshot", wire.Object{"snapname": "by-hand"})
}

func (p proxmoxGuest) makeDisk(r role) string {
	name := fmt.Sprintf("vm-%d-disk-%d", foreignOwner, r)
	p.sim.Send(http.MethodPost, "/nodes/pve/storage/"+localStorage+"/content", wire.Object{
		"vmid": foreignOwner, "filename": name, "size": fmt.Sprintf("%dG", r),
	})
	return localStorage + ":" + name
}

func (p proxmoxGuest) attach(id, diskID string, slot role) {
	p.set(id, p.slot(slot), diskID+when(p.kind == "lxc", ",mp=/by-hand"))
}

func (p proxmoxGuest) detach(id, diskID string) { p.set(id, "delete", p.slotOf(id, diskID)) }

func (p proxmoxGuest) grow(id, diskID string, to role) {
	p.send(http.MethodPut, id, "/resize", wire.Object{"disk": p.slotOf(id, diskID), "size": fmt.Sprintf("%dG", to)})
}

func (p proxmoxGuest) moveToOtherStorage(id, diskID string) {
	path := "/move_disk"
	parameter := "disk"
	if p.kind == "lxc" {
		path = "/move_volume"
		parameter = "volume"
	}
	p.send(http.MethodPost, id, path, wire.Object{
		parameter: p.slotOf(id, diskID), "storage": otherStorage, "delete": true,
	})
}

// disguiseVolumes shows the volumes of guest 100 in the form that LINSTOR's storage plug-in uses.
func (p proxmoxGuest) disguiseVolumes() {
	plain := regexp.MustCompile(`vm-100-disk-(\d)`)
	disguised := regexp.MustCompile(`pm-a1b2c3d(\d)_100`)
	rewrite := func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		body, _ := io.ReadAll(r.Body) // The engine refuses a body that is cut short.
		text := disguised.ReplaceAllString(string(body), "vm-100-disk-$1")
		r.Body = io.NopCloser(strings.NewReader(text))
		r.ContentLength = int64(len(text))
		r.URL.Path = disguised.ReplaceAllString(r.URL.Path, "vm-100-disk-$1")
		r.URL.RawPath = ""
		r.Header.Del("Accept-Encoding")
		engine.ServeHTTP(w, r)
		response := &w.(*server.Response).Body
		text = plain.ReplaceAllString(response.String(), "pm-a1b2c3d${1}_100")
		response.Reset()
		response.WriteString(text)
	}
	p.sim.Inject(server.Rule{Times: server.Always, Fault: rewrite})
}

type proxmoxVM struct{ proxmoxGuest }

func newProxmoxVM(t *testing.T) platform {
	return proxmoxVM{proxmoxGuest{
		sim: newProxmoxEngine(t), kind: "qemu", nameKey: "name", settingKey: "cores", slotPrefix: "scsi",
		byHand:    wire.Object{"scsi0": "local-lvm:10", "scsi1": "local-lvm:5", "net0": "virtio,bridge=vmbr0"},
		secondNIC: "virtio,bridge=vmbr0",
	}}
}

func (proxmoxVM) resourceType() string { return "proxmox_virtual_environment_vm" }

func (p proxmoxVM) render(s spec) string {
	disks := []string{block("disk", fmt.Sprintf("interface = \"scsi0\"\nsize = %d", bootDisk))}
	for _, d := range s.Disks {
		source := fmt.Sprintf("datastore_id = %q\nsize = %d", d.storage(), d.Role)
		if storage, name, ok := strings.Cut(d.Existing, ":"); ok {
			source = fmt.Sprintf("datastore_id = %q\npath_in_datastore = %q", storage, name)
		} else if d.Role == standaloneDisk {
			source = "datastore_id = proxmox_disk.standalone.datastore_id\n" +
				"path_in_datastore = proxmox_disk.standalone.path_in_datastore"
		}
		disks = append(disks, block("disk",
			fmt.Sprintf("interface = %q", p.slot(d.Role)), source, when(d.DeleteOnRemove, "delete_on_remove = true")))
	}
	content := block("content", `interface = "scsi1"`, "size = 5", "delete_on_remove = true")
	return block(`resource "proxmox_virtual_environment_vm" "web"`,
		p.sharedArguments(s),
		fmt.Sprintf("name = %q\ncpu { cores = %d }", s.Name, s.Setting),
		`network_device { bridge = "vmbr0" }`,
		lines(disks...),
		when(s.DiskKeys != "", "%s", block(`dynamic "disk"`, "for_each = "+s.DiskKeys, content)),
		when(s.TimeLimit > 0, "timeout_start_vm = %v\ntimeout_shutdown_vm = %[1]v", s.TimeLimit.Seconds()),
	)
}

type container struct{ proxmoxGuest }

func newContainer(t *testing.T) platform {
	return container{proxmoxGuest{
		sim: newProxmoxEngine(t), kind: "lxc", nameKey: "hostname", settingKey: "tty", slotPrefix: "mp",
		byHand: wire.Object{
			"ostemplate": archive, "unprivileged": true, "rootfs": "local-lvm:10", "mp1": "local-lvm:5,mp=/mp1",
			"net0": "name=eth0,bridge=vmbr0",
		},
		secondNIC: "name=eth1,bridge=vmbr0",
	}}
}

func (container) resourceType() string { return "proxmox_virtual_environment_container" }

func (c container) render(s spec) string {
	var mounts []string
	for _, d := range s.Disks {
		source := fmt.Sprintf("volume = %q\nsize = \"%dG\"", d.storage(), d.Role)
		if d.Existing != "" {
			source = fmt.Sprintf("volume = %q", d.Existing)
		} else if d.Role == standaloneDisk {
			source = "volume = proxmox_disk.standalone.id"
		}
		mounts = append(mounts, block("mount_point",
			fmt.Sprintf("interface = %q\npath = \"/%[1]s\"", c.slot(d.Role)),
			source, when(d.DeleteOnRemove, "delete_on_remove = true")))
	}
	content := block("content", `path = "/mp1"`, `volume = "local-lvm"`, `size = "5G"`, "delete_on_remove = true")
	return block(`resource "proxmox_virtual_environment_container" "web"`,
		c.sharedArguments(s),
		when(!s.Clone, "unprivileged = true\noperating_system { template_file_id = %q }", archive),
		fmt.Sprintf("initialization { hostname = %q }\nconsole { tty_count = %d }", s.Name, s.Setting),
		`network_interface { name = "eth0" }`,
		block("disk", fmt.Sprintf("datastore_id = %q\nsize = %d", localStorage, bootDisk)),
		lines(mounts...),
		when(s.DiskKeys != "", "%s", block(`dynamic "mount_point"`, "for_each = "+s.DiskKeys, content)),
		when(s.TimeLimit > 0, "timeout_update = %v", s.TimeLimit.Seconds()),
	)
}

package driver_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestNewGuestsGoWhereMemoryAndTheirFilesAre(t *testing.T) {
	r := newRig(t, "qemu")
	r.CreateGuest(900, wire.Object{"memory": 8192, "start": true})
	r.CreateGuest(901, wire.Object{"memory": 4096, "scsi0": "local-lvm:1", "template": true})
	// With 8 GiB more in use on the first node, three of these fill the second before one goes to the first.
	r.Use(vm("fleet", "count = 4\nvm_id = 100 + count.index", bothNodes, "clone { vm_id = 901 }")).Apply()
	perNode := map[string]int{}
	for id := 100; id < 104; id++ {
		perNode[r.Sim.MustGuest(id).Node]++
	}
	if perNode["pve"] != 1 || perNode["pve2"] != 3 {
		t.Errorf("the guests per node are %v", perNode)
	}

	// The second node now has more memory free, but lacks what each of these needs.
	r.CreateGuest(902, wire.Object{"memory": 65536, "start": true})
	r.Use(r.Config + standaloneDisk + `resource "proxmox_download_file" "image" {
		node_name    = "pve"
		datastore_id = "local"
		content_type = "import"
		url          = "https://images.example/disk.qcow2"
	}
	` + vm("image", "vm_id = 110", bothNodes, diskIn("scsi0", "file_id = proxmox_download_file.image.id")) +
		vm("linked", "vm_id = 111", bothNodes, block("clone", "vm_id = 901", "full = false")) +
		vm("attached", "vm_id = 112", bothNodes, attachedDisk)).ApplyAndConverge()
	for id := 110; id <= 112; id++ {
		r.ExpectNode(id, "pve")
	}
	r.ExpectAttrs(vmType+".image", map[string]string{"node_name": "pve"})
}

func TestAGuestMayBeOnAnyOfItsNodes(t *testing.T) {
	r := newRig(t, "qemu")
	r.Use(vm("test", "vm_id = 100", `node_name = "pve"`, bootDisk, userData)).Apply()
	r.Edit(`node_name = "pve"`, bothNodes).ApplyWithoutWrites()

	r.Edit(bothNodes, secondNode).Plan()
	if effects := r.PlannedEffects().OfKind(effect.Migrate); len(effects) != 1 || effects[0].Possible {
		t.Errorf("want one certain migration, got %v", effects)
	}
	image := r.volumeIn(100, "ide2")
	r.ApplyPlan()
	r.ExpectNode(100, "pve2")
	r.ExpectVolumes("iso", image)
	r.ExpectConfig(100, map[string]string{"ide2": image})

	r.Edit(userData, "", secondNode, bothNodes).Apply()
	boots := r.Sim.Restarts(100)
	r.Must(r.Sim.MoveGuest(100, "pve"))
	r.Apply().ExpectEmpty().ExpectNoWarning()
	r.ExpectAttrs(r.Subject, map[string]string{"node_name": "pve"})

	// An unknown set may or may not move it.
	r.Use(r.Config + `resource "terraform_data" "nodes" { input = ["pve2"] }`)
	r.Edit(bothNodes, "node_names = terraform_data.nodes.output").Apply()
	r.ExpectNode(100, "pve2")
	r.Must(r.Sim.MoveGuest(100, "pve"))
	r.Reimport(map[string]string{r.Subject: "100"})
	r.ApplyAndConverge()
	r.ExpectNode(100, "pve2")
	r.Edit("node_names = terraform_data.nodes.output", `node_name = "pve2"`).ApplyWithoutWrites()
	r.ExpectRestarts(100, boots)
}

func TestEvacuationRefusesWhatCannotWork(t *testing.T) {
	r := newRig(t, "qemu")
	r.Must(r.Sim.PutFile("pve", "local:iso/tools.iso", []byte("tools")))
	const onFirst = `node_names = ["pve"]`
	config := vm("test", "vm_id = 100", onFirst, bootDisk, `cdrom { file_id = "local:iso/tools.iso" }`)
	r.Use(config).Apply()
	for nodes, words := range map[string][]string{
		"node_names = []":                 {"node_names", "empty"},
		`node_names = ["pve", "pve22"]`:   {"node_names", `no node "pve22"`, "pve, pve2"},
		onFirst + "\nnode_name = \"pve\"": {"node_names conflicts with node_name"},
		secondNode:                        {"No node in node_names", "local:iso/tools.iso", `"none"`},
	} {
		r.Use(config).Edit(onFirst, nodes).TryPlan().ExpectError(words...)
	}

	r.Use(config).Edit(onFirst, secondNode, "local:iso/tools.iso", "none")
	r.Sim.SetNodeDown("pve2", true)
	r.TryPlan().ExpectError(`Node "pve2" is offline`)
	r.Sim.SetNodeDown("pve2", false)
	r.Apply()
	r.ExpectNode(100, "pve2")

	r.Post(100, "/snapshot", wire.Object{"snapname": "before"})
	r.Edit(secondNode, onFirst).TryPlan().ExpectError(`snapshot "before"`, "Delete that snapshot")
	// Nothing can leave a node that is down, and nothing new goes there.
	r.Sim.SetNodeDown("pve2", true)
	r.Use(r.Config + vm("new", "vm_id = 101", bothNodes)).TryApply().
		ExpectWarning(`cannot leave node "pve2"`).ExpectError(`"pve2" does not answer`)
	r.ExpectNode(101, "pve")
	r.ExpectRestarts(100, 0)
}

func TestEvacuationRestartsOnlyWhatCannotMoveLive(t *testing.T) {
	r := newRig(t, "qemu")
	r.Sim.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "files", "type": "dir", "path": "/files", "content": "images",
	})
	onStorage := func(storage string) string {
		return block("disk", `interface = "scsi0"`, `file_format = "qcow2"`, `datastore_id = "`+storage+`"`)
	}
	const common = "node_names = [\"pve\"]\nrestart_group = \"db\""
	r.Use(standaloneDisk + vm("data", "vm_id = 100", common, bootDisk, attachedDisk, userData) +
		vm("snapshot", "vm_id = 101", common, onStorage("files")) +
		vm("ha", "vm_id = 102", common, onStorage("nas")) +
		container("test", "vm_id = 103", common, fromArchive)).Apply()
	r.write(100, "scsi1", "rows")
	r.Post(101, "/snapshot", wire.Object{"snapname": "before"})
	r.Must(r.Sim.ManageWithHA(102))
	started := len(r.Sim.PowerEvents())

	r.Edit(`["pve"]`, `["pve2"]`).Apply().ExpectWarning("VM 100 will restart to change node_names:")
	r.Plan().ExpectEmpty().ExpectNoWarning()
	for id, restarts := range map[int]int{100: 1, 101: 1, 102: 0, 103: 1} {
		r.ExpectNode(id, "pve2")
		r.ExpectRestarts(id, restarts)
	}
	r.expectData(100, map[string]string{"scsi1": "rows"})
	for _, volume := range r.Sim.Volumes() {
		if volume.Node == "pve" {
			t.Errorf("%s was left behind", volume.ID)
		}
	}
	if !strings.Contains(r.volumeIn(100, "ide2"), "cidata") {
		t.Error("the VM has lost its cloud-init image")
	}
	events := r.Sim.PowerEvents()[started:]
	for i := 0; i+1 < len(events); i += 2 {
		if events[i].Action != proxmox.PowerShutdown || events[i+1].VMID != events[i].VMID {
			t.Errorf("two members were down at once: %v", events)
		}
	}
}

func TestAContainerIsPlacedAndLeavesItsNode(t *testing.T) {
	r := newRig(t, "lxc")
	// Only the first node has the template, and the login may not see the nodes' memory.
	const local = "local:vztmpl/debian.tar.zst"
	r.Must(r.Sim.PutFile("pve", local, []byte("files")))
	token, err := r.Sim.AddUser("dana@pve", "", strings.Fields(`Datastore.AllocateSpace Datastore.Audit VM.Allocate
		VM.Audit VM.Config.CPU VM.Config.Disk VM.Config.Memory VM.Config.Options VM.Migrate VM.PowerMgmt`)...)
	r.Must(err)
	r.Workspace = r.Sim.Workspace(map[string]string{"PROXMOX_VE_API_TOKEN": token})
	r.Use(container("test", "vm_id = 100", `restart = "never"`, bothNodes, fromArchive)).Edit(rootArchive, local)
	r.Apply().ExpectWarning("Sys.Audit")
	r.ExpectNode(100, "pve")

	r.Edit(bothNodes, secondNode).Apply().ExpectWarning("cannot change node_names")
	r.ExpectAttrs(r.Subject, map[string]string{"node_name": "pve"})
	r.Edit(`restart = "never"`, "").Update().ExpectWarning("will restart to change node_names")
	r.ExpectNode(100, "pve2")
	r.ExpectRestarts(100, 1)

	// A move by hand that cannot be undone must not block a destroy.
	r.Must(r.Sim.MoveGuest(100, "pve"))
	r.Sim.SetNodeDown("pve2", true)
	r.Destroy()
	r.ExpectCounts(0, 0)
}

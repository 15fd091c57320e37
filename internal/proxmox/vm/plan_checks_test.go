package vm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

func (r *rig) addStorage(id, kind string, more wire.Object) {
	r.T.Helper()
	params := wire.Object{"storage": id, "type": kind, "content": "images"}
	for name, value := range more {
		params[name] = value
	}
	r.Sim.Send(http.MethodPost, "/storage", params)
}

// createTemplateOn makes a template with one disk on a storage.
func (r *rig) createTemplateOn(id int, storage string, more wire.Object) {
	r.T.Helper()
	params := wire.Object{"name": "base", "scsi0": storage + ":1"}
	for name, value := range more {
		params[name] = value
	}
	r.CreateGuest(id, params)
	r.Post(id, "/template", nil)
}

func onSecondNode(config string) string {
	return strings.Replace(config, `node_name = "pve"`, `node_name = "pve2"`, 1)
}

func TestWhatCannotWorkFailsThePlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addStorage("tank", "zfspool", wire.Object{"pool": "tank"})
	r.addStorage("tank2", "zfspool", wire.Object{"pool": "tank2", "nodes": "pve2"})
	r.addStorage("thin1", "lvmthin", wire.Object{"vgname": "one", "thinpool": "data", "nodes": "pve"})
	r.createTemplateOn(900, "tank", nil)
	r.createTemplateOn(901, "thin1", nil)
	r.Must(r.Sim.PutFile("pve2", "local:import/elsewhere.raw", []byte("image")))
	r.Sim.ResetRequests()

	cases := []struct {
		body  string
		words []string
	}{
		{disk("scsi0", 1, `datastore_id = "fast"`), []string{"disk[scsi0].datastore_id", `no storage "fast"`, "local-lvm"}},
		{disk("scsi1", 1, `datastore_id = "local"`), []string{"disk[scsi1].datastore_id", "content images"}},
		{disk("scsi2", 1, `file_format = "qcow2"`), []string{"disk[scsi2]", "file_format", "lvmthin"}},
		{disk("scsi3", 1, `import_from = "local:import/elsewhere.raw"`), []string{"disk[scsi3].import_from", "this node"}},
		{disk("scsi4", 1, `serial = "disk one"`), []string{"disk[scsi4].serial", "%20"}},
		{block("network_device", `bridge = "vmbr9"`), []string{"bridge", "vmbr9", "vmbr0"}},
		{block("cdrom", `file_id = "local:iso/missing.iso"`), []string{"cdrom.file_id", "missing.iso"}},
		{block("initialization", `datastore_id = "slow"`), []string{"initialization.datastore_id", "slow"}},
	}
	config := onSecondNode(named("linked", 200, block("clone", "vm_id = 900", "full = false"))) +
		onSecondNode(named("full", 201, block("clone", "vm_id = 901", `datastore_id = "tank2"`)))
	for i, c := range cases {
		config += named(fmt.Sprint("vm", i), subjectID+i, c.body)
	}
	result := r.Use(config).TryApply()
	for _, c := range cases {
		result.ExpectError(c.words...)
	}
	result.ExpectError("linked", "clone.full", "node_name").ExpectError("full", "clone.datastore_id", "ZFS")
	r.Sim.ExpectNoWrites()
}

func TestAStorageThatTheSamePlanMakesIsAccepted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	storage := `resource "proxmox_storage_directory" "files" {
  id      = "files"
  path    = "/srv/files"
  content = ["images"]
}
`
	r.Use(storage + subjectWith(disk("scsi0", 1, "datastore_id = proxmox_storage_directory.files.id"))).Apply()
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "files:100/vm-100-disk-0.raw"})
}

func TestEditsThatTheEngineWouldRefuseFailThePlanAndBlockNoDestroy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addStorage("san", "lvm", wire.Object{"vgname": "san", "shared": true})
	r.addStorage("thin1", "lvmthin", wire.Object{"vgname": "one", "thinpool": "data", "nodes": "pve"})
	r.Use(subjectWith(disk("scsi0", 1)) +
		named("base", 101, "template = true", "started = false", disk("scsi0", 2)) +
		named("pinned", 102, "migrate = true", "started = false", disk("scsi0", 3, `datastore_id = "thin1"`))).Apply()
	working := r.Config

	r.Edit(
		disk("scsi0", 1), disk("scsi0", 1, `datastore_id = "san"`),
		disk("scsi0", 2), disk("scsi0", 4),
		"node_name = \"pve\"\nvm_id = 102", "node_name = \"pve2\"\nvm_id = 102",
	).TryPlan().ExpectError("test", "aio", "san").ExpectError("base", "template", "size").ExpectError("pinned", "thin1")

	// With the fix that the message suggests, the disk moves during the restart.
	r.Use(working).Edit(disk("scsi0", 1), disk("scsi0", 1, `datastore_id = "san"`, `aio = "native"`)).
		Update().ExpectWarning("will restart", "datastore_id")
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "san:vm-100-disk-0,aio=native"})
	r.ExpectRestarts(subjectID, 1)

	// Someone has moved a disk and removed its storage. The repair cannot work, and the destroy must.
	r.Post(102, "/move_disk", wire.Object{"disk": "scsi0", "storage": "local-lvm", "delete": true})
	r.Sim.Send(http.MethodDelete, "/storage/thin1", nil)
	r.Plan().ExpectWarning("pinned", "thin1")
	r.Destroy()
	r.ExpectNothingLeft()
}

package driver_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	vmType        = "proxmox_virtual_environment_vm"
	containerType = "proxmox_virtual_environment_container"
	rootArchive   = "nas:vztmpl/debian.tar.zst"
	bothNodes     = `node_names = ["pve", "pve2"]`
	secondNode    = `node_names = ["pve2"]`
	bootDisk      = "disk {\ninterface = \"scsi0\"\nsize = 4\n}"
	fromArchive   = "unprivileged = true\noperating_system { template_file_id = \"" + rootArchive + "\" }\n" +
		"disk {\ndatastore_id = \"local-lvm\"\nsize = 4\n}"
	standaloneDisk = `resource "proxmox_disk" "data" {
		node_name    = "pve"
		datastore_id = "local-lvm"
		size         = 9
	}
	`
	attachedDisk = `disk {
		interface         = "scsi1"
		datastore_id      = proxmox_disk.data.datastore_id
		path_in_datastore = proxmox_disk.data.path_in_datastore
	}`
	userData = `initialization {
		iso_datastore_id = "local"
		user_data        = "#cloud-config\n"
	}`
)

// rig is a simulator with the shared storage "nas". Its subject is the guest with the label "test".
type rig struct{ *pvetest.Rig }

func newRig(t *testing.T, kind string) rig {
	t.Helper()
	t.Parallel()
	subject := map[string]string{"qemu": vmType, "lxc": containerType}[kind] + ".test"
	r := rig{pvetest.NewRig(t, kind, subject)}
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Must(r.Sim.PutFile("pve", rootArchive, []byte("files")))
	return r
}

var block = acctest.Block

func vm(label string, body ...string) string {
	return block(fmt.Sprintf("resource %q %q", vmType, label), body...)
}

func container(label string, body ...string) string {
	return block(fmt.Sprintf("resource %q %q", containerType, label), body...)
}

// volumeIn returns the id of the volume in a guest's slot.
func (r rig) volumeIn(id int, slot string) string {
	volume, _, _ := strings.Cut(r.Sim.MustGuest(id).Config[slot], ",")
	return volume
}

func (r rig) write(id int, slot, data string) {
	r.Sim.WriteDisk(r.Sim.MustGuest(id).Node, r.volumeIn(id, slot), data)
}

// expectData checks what the volumes in a guest's slots hold.
func (r rig) expectData(id int, want map[string]string) {
	r.T.Helper()
	for slot, data := range want {
		if got := r.GuestVolumes()[r.volumeIn(id, slot)].Data; got != data {
			r.T.Errorf("%s of guest %d holds %q, want %q: %v", slot, id, got, data, r.Sim.MustGuest(id).Config)
		}
	}
}

// backUp backs a guest up to "nas", and returns the id of the newest backup.
func (r rig) backUp(id int) string {
	r.T.Helper()
	r.Sim.Send(http.MethodPost, "/nodes/"+r.Sim.MustGuest(id).Node+"/vzdump", wire.Object{"vmid": id, "storage": "nas"})
	backups := r.VolumeIDs("backup")
	return backups[len(backups)-1]
}

package manual

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/database"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// engine is the interface through which the guides' tests use either simulator.
type engine interface {
	Writes() []server.Request
	workspace() *acctest.Workspace
	words() words
	// machines returns the VMs by name.
	machines() map[string]machine
	// rename renames a VM directly on the engine, as an administrator would.
	rename(vm machine, name string)
	// databases answers for the databases of the guide on golden images.
	databases() *database.Fleet
	// bootedWith reports whether the guest was given a password, which the API hides.
	bootedWith(vm machine, password string) bool
}

// words holds the names and snippets in the guides that differ between the engines.
type words struct {
	// vmType is the VM's resource type, and credential is the environment variable with the login's secret.
	vmType, credential string
	// twoCores is how the first VM declares its cores.
	twoCores string
}

// machine is a VM as the engine holds it.
type machine struct {
	ID       string
	Running  bool
	Restarts int
	Cores    string
	// BootDisk and DataDisk identify a disk uniquely, so they change even if a new disk has the same name.
	BootDisk, DataDisk string
}

var engines = map[string]func(*testing.T) engine{
	"ovirt":   func(t *testing.T) engine { return ovirtEngine{ovirttest.New(t)} },
	"proxmox": func(t *testing.T) engine { return proxmoxEngine{pvetest.New(t)} },
}

type ovirtEngine struct{ *ovirttest.Engine }

func (e ovirtEngine) workspace() *acctest.Workspace { return e.Workspace() }

func (ovirtEngine) words() words {
	return words{vmType: "ovirt_vm", credential: "OVIRT_PASSWORD", twoCores: "cpu_cores   = 2"}
}

func (e ovirtEngine) machines() map[string]machine {
	all := map[string]machine{}
	for _, vm := range e.List("/vms") {
		id := vm.String("id")
		m := machine{
			ID:       id,
			Running:  vm.String("status") == "up",
			Restarts: e.Restarts(id),
			Cores:    vm.String("cpu.topology.cores"),
		}
		for _, attachment := range e.List("/vms/" + id + "/diskattachments") {
			if attachment.Bool("bootable") {
				m.BootDisk = attachment.String("id")
			} else {
				m.DataDisk = attachment.String("id")
			}
		}
		all[vm.String("name")] = m
	}
	return all
}

func (e ovirtEngine) rename(vm machine, name string) {
	e.Send(http.MethodPut, "/vms/"+vm.ID, wire.Object{"name": name})
}

func (e ovirtEngine) databases() *database.Fleet { return database.OnOvirt(e.Simulator) }

func (e ovirtEngine) bootedWith(vm machine, password string) bool {
	return strings.Contains(e.History(vm.ID).Boots[0].Initialization, password)
}

type proxmoxEngine struct{ *pvetest.Engine }

func (e proxmoxEngine) workspace() *acctest.Workspace { return e.Workspace() }

func (proxmoxEngine) words() words {
	return words{vmType: "proxmox_virtual_environment_vm", credential: "PROXMOX_VE_API_TOKEN", twoCores: "cores = 2"}
}

func (e proxmoxEngine) machines() map[string]machine {
	all := map[string]machine{}
	for _, guest := range e.Guests() {
		all[guest.Config["name"]] = machine{
			ID:       fmt.Sprint(guest.ID),
			Running:  guest.Running,
			Restarts: e.Restarts(guest.ID),
			Cores:    guest.Current["cores"],
			BootDisk: e.volume(guest.Config["scsi0"]),
			DataDisk: e.volume(guest.Config["scsi1"]),
		}
	}
	return all
}

// volume returns the id and the creation time of a drive's volume.
func (e proxmoxEngine) volume(drive string) string {
	id, _, _ := strings.Cut(drive, ",")
	for _, volume := range e.Volumes() {
		if volume.ID == id {
			return fmt.Sprint(id, " of ", volume.Created.UnixNano())
		}
	}
	return ""
}

func (e proxmoxEngine) rename(vm machine, name string) {
	e.Send(http.MethodPut, "/nodes/pve/qemu/"+vm.ID+"/config", wire.Object{"name": name})
}

func (e proxmoxEngine) databases() *database.Fleet { return database.OnProxmox(e.Simulator) }

func (e proxmoxEngine) bootedWith(vm machine, password string) bool {
	return slices.ContainsFunc(e.Guests(), func(guest proxmox.Guest) bool {
		return fmt.Sprint(guest.ID) == vm.ID && guest.HasPassword(password)
	})
}

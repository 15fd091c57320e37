package database

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

// ovirtVM is the part of the API's VM that matters here.
type ovirtVM struct {
	ID, Name, Status string
	NICs             struct {
		NIC []struct{ MAC struct{ Address string } }
	}
	Attachments struct {
		List []struct{ ID, Bootable, Active string } `json:"disk_attachment"`
	} `json:"disk_attachments"`
}

// OnOvirt starts a fleet on an oVirt simulator.
func OnOvirt(sim *ovirt.Simulator) *Fleet {
	return Start(func() []VM {
		var listing struct{ VM []ovirtVM }
		body, err := sim.Do(http.MethodGet, "/vms?search=name=db-*&follow=nics,disk_attachments", "")
		if err != nil || json.Unmarshal(body, &listing) != nil {
			return nil
		}
		var vms []VM
		for _, found := range listing.VM {
			vm := VM{Name: found.Name, ID: found.ID, Running: found.Status == "up", Boots: sim.Restarts(found.ID) + 1}
			for _, nic := range found.NICs.NIC {
				vm.MAC = nic.MAC.Address
			}
			for _, disk := range found.Attachments.List {
				switch {
				case disk.Active != "true":
				case disk.Bootable == "true":
					vm.BootDisk, vm.Image = disk.ID, imageOn(string(sim.DiskContent(disk.ID)))
				default:
					vm.DataDisk = disk.ID
				}
			}
			vms = append(vms, vm)
		}
		return vms
	})
}

var macAddress = regexp.MustCompile(`(?i)([0-9a-f]{2}:){5}[0-9a-f]{2}`)

// OnProxmox starts a fleet on a Proxmox VE simulator.
func OnProxmox(sim *proxmox.Simulator) *Fleet {
	return Start(func() []VM {
		guests, volumes := sim.Guests(), sim.Volumes()
		find := func(drive string) (id, data string) {
			for _, volume := range volumes {
				if strings.HasPrefix(drive+",", volume.ID+",") {
					return fmt.Sprintf("%s (%s)", volume.ID, volume.Created.Format("15:04:05.000")), volume.Data
				}
			}
			return "", ""
		}
		var vms []VM
		for _, guest := range guests {
			vm := VM{
				Name: guest.Current["name"], ID: strconv.Itoa(guest.ID), MAC: macAddress.FindString(guest.Current["net0"]),
				Running: guest.Running, Boots: guest.Boots,
			}
			bootDisk, data := find(guest.Current["scsi0"])
			vm.BootDisk, vm.Image = bootDisk, imageOn(data)
			vm.DataDisk, _ = find(guest.Current["scsi1"])
			vms = append(vms, vm)
		}
		return vms
	})
}

package proxmox

import (
	"fmt"
	"strconv"
)

const firstGuestID = 100

// populate fills a new cluster with the named inventory and the given number of running VMs.
func (c *cluster) populate(inventory string, vms int) error {
	c.packageVersion = c.api.Version + ".0"
	c.qemuVersion = strconv.Itoa(c.majorVersion()+1) + ".0.0"
	c.configs[ipamsPath] = sections{"pve": {"type": "pve"}}
	c.configs[realmsPath] = sections{
		"pam": {"type": "pam", "comment": "Linux PAM standard authentication"},
		"pve": {"type": "pve", "comment": "Proxmox VE authentication server"},
	}
	storages := c.sectionsAt(storagesPath)
	storages["local"] = values{"type": "dir", "path": "/var/lib/vz", "content": "backup,import,iso,snippets,vztmpl"}
	switch inventory {
	case "default":
		// Both addresses are on loopback, so a client that asks the API where SSH is stays here.
		c.addNode("pve", "127.0.0.1", "127.0.0.254")
		c.addNode("pve2", "127.0.0.2", "127.0.0.254")
		for _, n := range c.nodes {
			n.interfaces["eno2"] = values{"type": "eth", "exists": "1", "priority": "5"}
			n.interfaces["eno3"] = values{"type": "eth", "exists": "1", "priority": "6"}
		}
		storages["local-lvm"] = values{"type": "lvmthin", "vgname": "pve", "thinpool": "data", "content": "images,rootdir"}
		adminToken := &token{settings: values{"privsep": "0"}, secret: adminTokenSecret}
		c.access.addUser(adminUser, "").tokens[adminTokenName] = adminToken
		c.access.grant("/", subject{"user", adminUser}, "Administrator", true)
		return c.addFleet(vms, "local-lvm")
	case "recorded":
		c.addNode("pve", "192.0.2.10", "192.0.2.1")
		storages["data"] = values{"type": "dir", "path": "/mnt/data/a", "content": "images"}
		storages["data2"] = values{"type": "dir", "path": "/mnt/data/b", "content": "images"}
		if c.majorVersion() >= 9 {
			c.packageVersion, c.qemuVersion = "9.2.11", "7.2.22"
		}
		// The guests on the recorded node had no operating system.
		c.behaviours[AllGuests] = Behaviour{IgnoresACPI: true, SilentAgent: true, KeepsDevices: true}
		return c.addFleet(vms, "data")
	}
	return fmt.Errorf("--inventory %q: use default or recorded", inventory)
}

func (c *cluster) addFleet(vms int, storageID string) error {
	for id := firstGuestID; id < firstGuestID+vms; id++ {
		g := c.addGuest(qemu, id, c.nodes[0], nil)
		err := c.asRoot(g).buildVM(g, values{
			"name": "vm-" + g.vmid(), "memory": "1024", "cores": "1", "ostype": "l26", "agent": "1",
			"scsi0": storageID + ":10", "net0": c.printNIC(values{"model": "virtio", "bridge": "vmbr0"}),
		})
		if err != nil {
			return err
		}
		c.powerOn(g)
		g.cloudInitConfig = g.bootConfig
		g.report()
	}
	c.powerEvents = nil
	return nil
}

package contract

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

type ovirtVM struct {
	sim *ovirttest.Engine
	// templates has the ID of the template for each image.
	templates map[role]string
}

func newOvirtVM(t *testing.T) platform {
	sim := ovirttest.New(t, server.Options{TaskTime: taskTime})
	return ovirtVM{sim, map[role]string{0: sim.IDs.Template}}
}

// template returns the ID of an image's template, which it makes at first use.
func (o ovirtVM) template(image role) string {
	if o.templates[image] == "" {
		builder := o.send(http.MethodPost, wire.Object{
			"name": "builder", "cluster": ref(o.sim.IDs.Cluster), "template": ref(o.sim.IDs.Template),
		}, "vms?clone=true").String("id")
		o.grow(builder, o.sim.List("/vms/" + builder + "/diskattachments")[0].String("id"), image)
		body := wire.Object{"name": fmt.Sprint("image-", image), "vm": ref(builder)}
		o.templates[image] = o.send(http.MethodPost, body, "templates").String("id")
		o.send(http.MethodDelete, nil, "vms", builder)
	}
	return o.templates[image]
}

func (o ovirtVM) provider() acctest.Provider { return o.sim.Provider() }

func (o ovirtVM) limitedLogin() map[string]string { return o.sim.AddUser("dana") }

func (ovirtVM) resourceType() string { return "ovirt_vm" }

func (ovirtVM) powerAttribute() string { return "power_state" }

var ovirtDiskKeys = map[role]string{
	dataDisk: "data", logDisk: "log", foreignDisk: "foreign", byHandDisk: "by_hand", standaloneDisk: "standalone",
}

func (o ovirtVM) render(s spec) string {
	var disks []string
	for _, d := range s.Disks {
		disks = append(disks, block(ovirtDiskKeys[d.Role]+" =", o.diskArguments(d)))
	}
	keyed := block("disks =", disks...)
	if s.DiskKeys != "" {
		keyed = fmt.Sprintf(`disks = { for key in %s : key => { size = "5GiB", delete_on_remove = true } }`, s.DiskKeys)
	}
	return block(`resource "ovirt_vm" "web"`,
		s.sharedArguments(),
		fmt.Sprintf("name = %q\ncluster_id = %q\ntemplate_id = %q", s.Name, o.sim.IDs.Cluster, o.template(s.Image)),
		fmt.Sprintf("cpu_cores = %d\nmemory = \"1GiB\"", s.Setting),
		fmt.Sprintf("nics = { nic1 = { vnic_profile_id = %q } }", o.sim.IDs.ManagementProfile),
		keyed,
		when(!s.LeavePower, `power_state = "running"`),
		when(s.Protected, "delete_protected = true"),
		fmt.Sprintf("clone = %t", s.Clone != s.OtherOrigin),
		when(s.TimeLimit > 0, "shutdown_timeout = %q\ntimeouts { update = %[1]q }", s.TimeLimit),
	)
}

func (o ovirtVM) diskArguments(d diskSpec) string {
	switch {
	case d.Role == standaloneDisk:
		return "disk_id = ovirt_disk.standalone.id"
	case d.Existing != "":
		return fmt.Sprintf("disk_id = %q", d.Existing)
	}
	domain := o.sim.IDs.DataDomain
	if d.OnOtherStorage {
		domain = o.sim.IDs.FastDomain
	}
	return lines(
		fmt.Sprintf("size = \"%dGiB\"\nstorage_domain_id = %q", d.Role, domain),
		when(d.DeleteOnRemove, "delete_on_remove = true"),
	)
}

func (o ovirtVM) renderStandalone() (config, resourceType string) {
	return block(`resource "ovirt_disk" "standalone"`,
		`alias = "standalone"`, `format = "cow"`,
		fmt.Sprintf("size = \"%dGiB\"\nstorage_domain_id = %q", standaloneDisk, o.sim.IDs.DataDomain),
	), "ovirt_disk"
}

func (ovirtVM) rule(r request) server.Rule {
	return map[request]server.Rule{
		createRequest:   {Method: http.MethodPost, Path: "/vms$"},
		settingRequest:  {Method: http.MethodPut, Path: "/vms/[^/]+$", Body: "cores"},
		newDiskRequest:  {Method: http.MethodPost, Path: "/(diskattachments|disks)$"},
		shutdownRequest: {Method: http.MethodPost, Path: "/(shutdown|stop|reboot)$"},
		startRequest:    {Method: http.MethodPost, Path: "/(start|reboot)$"},
	}[r]
}

func (o ovirtVM) guests() []guest {
	var all []guest
	for _, vm := range o.sim.List("/vms?follow=nics,disk_attachments.disk") {
		id := vm.String("id")
		next := o.sim.Get("/vms/" + id + "?next_run=true")
		nics := vm.Objects("nics.nic")
		g := guest{
			ID: id, Name: vm.String("name"), Description: next.String("description"),
			Running: vm.String("status") == "up", Protected: vm.Bool("delete_protected"),
			Setting: vm.Int("cpu.topology.cores"), MemoryMiB: next.Int("memory") >> 20,
			Boots: len(o.sim.History(id).Boots), NICs: len(nics), Unlinked: len(nics) > 0 && !nics[0].Bool("linked"),
		}
		for _, attachment := range vm.Objects("disk_attachments.disk_attachment") {
			g.Disks = append(g.Disks, attachment.String("id"))
			if attachment.Bool("bootable") {
				g.Image = role(attachment.Int("disk.provisioned_size") >> 30)
			}
		}
		if len(nics) > 0 {
			g.MAC = nics[0].String("mac.address")
		}
		all = append(all, g)
	}
	return all
}

func (o ovirtVM) disks() []disk {
	ofTemplates := map[string]bool{}
	for _, id := range o.templates {
		ofTemplates[o.sim.List("/templates/" + id + "/diskattachments")[0].String("id")] = true
	}
	var all []disk
	for _, d := range o.sim.List("/disks") {
		if ofTemplates[d.String("id")] {
			continue
		}
		domain := d.Objects("storage_domains.storage_domain")[0].String("id")
		all = append(all, disk{
			ID: d.String("id"), Role: role(d.Int("provisioned_size") >> 30),
			OnOtherStorage: domain != o.sim.IDs.DataDomain,
		})
	}
	return all
}

func (o ovirtVM) snapshots(id string) []snapshot {
	var all []snapshot
	for _, s := range o.sim.List("/vms/" + id + "/snapshots") {
		if s.String("snapshot_type") == "regular" {
			all = append(all, snapshot{s.String("description") == "by hand", s.Int("vm.cpu.topology.cores")})
		}
	}
	return all
}

func ref(id string) wire.Object { return wire.Object{"id": id} }

func (o ovirtVM) send(method string, body wire.Object, path ...string) wire.Object {
	return o.sim.Write(method, "/"+strings.Join(path, "/"), body)
}

func (o ovirtVM) makeGuest(name string) (id, importID string) {
	id = o.send(http.MethodPost, wire.Object{
		"name": name, "memory": 1 << 30, "cluster": ref(o.sim.IDs.Cluster), "template": ref(o.sim.IDs.Template),
	}, "vms").String("id")
	o.attach(id, o.makeDisk(dataDisk), dataDisk)
	o.setPower(id, true)
	return id, id
}

func (o ovirtVM) addBystander(name string) string { return o.sim.AddBystander(name) }

func (ovirtVM) takeFreeID(string) {}

func (o ovirtVM) deleteGuest(id string) {
	o.setPower(id, false)
	o.send(http.MethodDelete, nil, "vms", id)
}

func (o ovirtVM) setPower(id string, on bool) {
	action := "stop"
	if on {
		action = "start"
	}
	o.send(http.MethodPost, nil, "vms", id, action)
}

func (o ovirtVM) setMemory(id string, mib int64) {
	o.send(http.MethodPut, wire.Object{"memory": mib << 20}, "vms", id)
}

func (o ovirtVM) rename(id, name string) {
	o.send(http.MethodPut, wire.Object{"name": name}, "vms", id)
}

func (o ovirtVM) addNIC(id string) {
	nic := wire.Object{"name": "nic2", "vnic_profile": ref(o.sim.IDs.BackendProfile)}
	o.send(http.MethodPost, nic, "vms", id, "nics")
}

func (o ovirtVM) unlinkNIC(id string) {
	nic := o.sim.List("/vms/" + id + "/nics")[0].String("id")
	o.send(http.MethodPut, wire.Object{"linked": false}, "vms", id, "nics", nic)
}

func (o ovirtVM) takeSnapshot(id string) {
	o.send(http.MethodPost, wire.Object{"description": "by hand", "persist_memorystate": false}, "vms", id, "snapshots")
}

func (o ovirtVM) makeDisk(r role) string {
	return o.send(http.MethodPost, wire.Object{
		"alias": ovirtDiskKeys[r], "format": "cow", "provisioned_size": int64(r) << 30,
		"storage_domains": wire.Object{"storage_domain": []wire.Object{ref(o.sim.IDs.DataDomain)}},
	}, "disks").String("id")
}

func (o ovirtVM) attach(id, diskID string, _ role) {
	attachment := wire.Object{"disk": ref(diskID), "interface": "virtio_scsi", "active": true}
	o.send(http.MethodPost, attachment, "vms", id, "diskattachments")
}

func (o ovirtVM) detach(id, diskID string) {
	o.send(http.MethodDelete, nil, "vms", id, "diskattachments", diskID)
}

func (o ovirtVM) grow(id, diskID string, to role) {
	size := wire.Object{"provisioned_size": int64(to) << 30}
	o.send(http.MethodPut, wire.Object{"disk": size}, "vms", id, "diskattachments", diskID)
}

func (o ovirtVM) moveToOtherStorage(_, diskID string) {
	o.send(http.MethodPost, wire.Object{"storage_domain": ref(o.sim.IDs.FastDomain)}, "disks", diskID, "move")
}

// disguiseVolumes has nothing to do, since a disk's ID is a UUID.
func (ovirtVM) disguiseVolumes() {}

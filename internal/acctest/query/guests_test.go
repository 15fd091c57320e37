package query_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/transport/wire"
)

// importUnderBoth imports guests with the configuration that each CLI generates.
func importUnderBoth(t *testing.T, owner *acctest.Workspace, ids map[string]string) {
	for _, name := range []string{"tofu", "terraform"} {
		t.Run(name, func(t *testing.T) {
			w := emptyWorkspace(t, owner)
			if name == "terraform" {
				w.UseTerraform()
			}
			for address, id := range ids {
				w.WriteFile(address+".tf", acctest.ImportBlock(address, id))
			}
			w.Plan("-generate-config-out=generated.tf")
			expectCleanImport(w, len(ids))
		})
	}
}

func TestHandMadeProxmoxGuestsGetValidConfiguration(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	if err := e.PutFile("pve", "local:vztmpl/debian.tar.zst", []byte("root")); err != nil {
		t.Fatal(err)
	}
	ids := map[string]string{}
	for i, settings := range []wire.Object{
		{},
		{"template": 1, "scsi0": "local-lvm:1", "ide2": "none,media=cdrom", "balloon": 0},
		{
			"name": "rich", "bios": "ovmf", "machine": "q35", "ostype": "win11", "cpu": "host,flags=+aes", "cores": 2,
			"cpuunits": 200, "cpulimit": 1.5, "numa": 1, "numa0": "cpus=0-1,memory=2048", "memory": 2048, "balloon": 1024,
			"efidisk0": "local-lvm:1,efitype=4m,pre-enrolled-keys=1", "tpmstate0": "local-lvm:1,version=v2.0",
			"scsi0": "local-lvm:4,discard=on,iothread=1,mbps_rd=10", "sata1": "local-lvm:0.5,backup=0",
			"ide2": "local-lvm:cloudinit", "ciuser": "admin", "cipassword": "made-up", "nameserver": "192.0.2.53",
			"ipconfig1": "ip=192.0.2.5/24,gw=192.0.2.1", "net1": "e1000,bridge=vmbr0,tag=7,rate=5,link_down=1",
			"net3": "virtio,bridge=vmbr0,trunks=2;3,mtu=1", "serial0": "socket", "vga": "serial0", "usb0": "spice",
			"rng0": "source=/dev/urandom", "watchdog": "model=i6300esb,action=reset", "audio0": "device=AC97",
			"startup": "order=2", "agent": "1,fstrim_cloned_disks=1", "tags": "b;a", "boot": "order=scsi0", "hotplug": "0",
			"description": "two\nlines", "protection": 1, "args": "-no-reboot", "keyboard": "de", "affinity": "0-1",
		},
	} {
		settings["vmid"] = 100 + i
		e.Send(http.MethodPost, "/nodes/pve/qemu", settings)
		ids[fmt.Sprint("proxmox_virtual_environment_vm.n", i)] = fmt.Sprint(100 + i)
	}
	for i, settings := range []wire.Object{
		{},
		{
			"hostname": "rich", "unprivileged": 1, "features": "nesting=1,keyctl=1", "cores": 2, "swap": 0,
			"mp1": "local-lvm:1,mp=/srv,backup=1", "mp2": "/mnt/share,mp=/share,ro=1", "nameserver": "192.0.2.53",
			"net1": "name=eth1,bridge=vmbr0,ip=192.0.2.6/24,gw=192.0.2.1,ip6=auto", "searchdomain": "example.test",
			"startup": "order=1,up=5", "tty": 0, "cmode": "shell", "dev0": "/dev/net/tun", "timezone": "host",
		},
	} {
		settings.Merge(wire.Object{"vmid": 200 + i, "ostemplate": "local:vztmpl/debian.tar.zst", "rootfs": "local-lvm:2"})
		e.Send(http.MethodPost, "/nodes/pve/lxc", settings)
		ids[fmt.Sprint("proxmox_virtual_environment_container.n", i)] = fmt.Sprint(200 + i)
	}
	importUnderBoth(t, e.Workspace(), ids)
}

func TestHandMadeOvirtVMsGetValidConfiguration(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	add := func(path string, fields wire.Object) string {
		body := wire.Object{}
		for name, value := range fields {
			body.Set(name, value)
		}
		defer e.WaitIdle()
		return e.Write(http.MethodPost, path, body).String("id")
	}
	add("/vms", wire.Object{
		"name": "bare", "cluster.id": e.IDs.Cluster, "template.id": ovirt.BlankTemplate,
		"instance_type.id": e.List("/instancetypes")[0]["id"],
	})
	rich := add("/vms", wire.Object{
		"name": "rich", "cluster.id": e.IDs.Cluster, "template.id": e.IDs.Template, "cpu.mode": "host_passthrough",
		"cpu.topology.cores": 2, "placement_policy.affinity": "pinned",
		"placement_policy.hosts.host": []wire.Object{{"id": e.IDs.Host1}}, "lease.storage_domain.id": e.IDs.DataDomain,
		"cpu.cpu_tune.vcpu_pins.vcpu_pin": []wire.Object{{"vcpu": 0, "cpu_set": "1"}}, "high_availability.enabled": true,
		"custom_properties.custom_property": []wire.Object{{"name": "hugepages", "value": "2048"}},
		"serial_number.policy":              "custom", "serial_number.value": "s-1", "initialization.host_name": "rich",
		"initialization.user_name": "admin", "initialization.root_password": "made-up", "delete_protected": true,
		"initialization.custom_script": "runcmd: [ls]\n",
	})
	add("/vms/"+rich+"/nics", wire.Object{"name": "unplugged", "plugged": false})
	add("/vms/"+rich+"/watchdogs", wire.Object{"model": "i6300esb", "action": "reset"})
	add("/vms/"+rich+"/diskattachments", wire.Object{
		"interface": "virtio_scsi", "active": false, "disk.alias": "shared", "disk.format": "raw", "disk.shareable": true,
		"disk.provisioned_size": 1 << 30, "disk.storage_domains.storage_domain": []wire.Object{{"id": e.IDs.DataDomain}},
	})
	importUnderBoth(t, e.Workspace(), map[string]string{"ovirt_vm.bare": "bare", "ovirt_vm.rich": "rich"})
}

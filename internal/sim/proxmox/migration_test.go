package proxmox_test

import (
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

const migrate100 = "POST " + vm100 + "/migrate"

func TestStorageMapLeavesSharedVolumesAlone(t *testing.T) {
	c := start(t, withVMs(1))
	c.addStorages()
	c.must(c.sim.AddSharedStorage("nas"))
	c.ok("PUT "+vm100+"/config", "scsi1=nas:1")
	online := []string{"target=pve2", "online=1", "with-local-disks=1"}
	c.fails("400…cannot be combined", migrate100, append(online, "targetstorage=local-lvm:tank,1")...)
	c.fails("500 storage 'local' does not support vm images", migrate100, append(online, "targetstorage=local")...)

	upid := c.ok(migrate100, append(online, "targetstorage=tank")...)
	c.wantLogged(upid, "volume 'local-lvm:vm-100-disk-0' is 'tank:vm-100-disk-0' on the target")
	c.wantFields("/nodes/pve2/qemu/100/config",
		"scsi0=tank:vm-100-disk-0,format=raw,size=10G", "scsi1=nas:100/vm-100-disk-0.raw,size=1G")
}

func TestLocalVolumesThatKeepAVMOnItsNode(t *testing.T) {
	c := start(t)
	c.addStorages()
	c.ok("POST "+thinContent, "vmid=900", "filename=vm-900-data", "size=1G")
	c.ok("POST "+vms, "vmid=100", "scsi0=local-lvm:1")
	c.ok("POST "+vms, "vmid=101", "scsi0=files:1,format=qcow2")
	c.ok("POST "+vms, "vmid=102", "scsi0=local-lvm:vm-900-data")
	c.ok("POST "+vms, "vmid=103", "scsi0=local-lvm:1")
	c.ok("POST "+vms+"/103/snapshot", "snapname=kept")
	c.ok("POST "+vms, "vmid=104", "scsi0=tank:1", "template=1")
	c.ok("POST "+vms+"/104/clone", "newid=105")
	for _, row := range []struct{ vmid, storage, reason string }{
		{"100", "tank", "cannot migrate from storage type 'lvmthin' to 'zfspool'"},
		{"101", "thick", "unsupported format 'qcow2' for storage type lvm"},
		{"102", "1", "owned by other VM (owner = VM 900)"},
		{"103", "1", "non-migratable snapshot exists"},
		{"104", "1", "referenced by linked clone(s)"},
		{"105", "1", "as it's a clone of 'base-104-disk-0'"},
	} {
		vm := vms + "/" + row.vmid
		upid := c.fails("task: migration aborted", "POST "+vm+"/migrate", "target=pve2", "targetstorage="+row.storage)
		c.wantLogged(upid, row.reason)
		c.wantFields(vm+"/config", "lock=")
	}
}

func TestReplicationSkipsForeignVolumesAndReversesOnMigration(t *testing.T) {
	c := start(t)
	c.addStorages()
	job := []string{"id=100-0", "type=local", "target=pve2"}
	c.ok("POST /nodes/pve/storage/tank/content", "vmid=900", "filename=vm-900-data", "size=1G")
	c.ok("POST "+vms, "vmid=100", "scsi1=tank:vm-900-data")
	c.fails("500 No replicatable volumes found", "POST /cluster/replication", job...)
	c.ok("PUT "+vm100+"/config", "scsi0=tank:1", "delete=scsi1")
	c.ok("POST /cluster/replication", job...)
	c.ok(migrate100, "target=pve2")
	c.wantFields("/cluster/replication/100-0", "source=pve2", "target=pve")
}

func TestHAForcesAVMAndNeverAContainer(t *testing.T) {
	c := start(t, withVMs(1))
	c.addContainer("101", "start=1")
	c.sim.SetBehaviour(proxmox.AllGuests, proxmox.Behaviour{IgnoresACPI: true})
	c.must(c.sim.ManageWithHA(100))
	c.must(c.sim.ManageWithHA(101))
	c.ok("POST "+vm100+"/status/shutdown", "timeout=1", "forceStop=0")
	c.ok("POST /nodes/pve/lxc/101/status/shutdown", "timeout=1", "forceStop=1")
	c.wantPower(100, "pve", proxmox.PowerStop)
	c.wantPower(101, "pve", proxmox.PowerStart)
	c.wantList("/cluster/resources?type=vm", "hastate", "stopped", "error")
}

func TestHADropsTheStorageMapAndRestartsAContainerToMoveIt(t *testing.T) {
	c := start(t, withVMs(1))
	c.addStorages()
	c.addContainer("101", "start=1")
	c.must(c.sim.ManageWithHA(100))
	c.must(c.sim.ManageWithHA(101))
	c.ok(migrate100, "target=pve2", "online=1", "targetstorage=thick")
	c.ok("POST /nodes/pve/lxc/101/migrate", "target=pve2", "restart=1", "target-storage=thick")
	c.wantPower(100, "pve2")
	c.wantPower(101, "pve2", proxmox.PowerStart, proxmox.PowerShutdown, proxmox.PowerStart)
	c.wantVolumes("pve local:vztmpl/root.tar.zst", "pve2 local-lvm:vm-100-disk-0", "pve2 local-lvm:vm-101-disk-0")
}

func TestHAGivesUpOnAGuestThatStartsNowhere(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100")
	c.must(c.sim.ManageWithHA(100))
	c.sim.SetBehaviour(100, proxmox.Behaviour{StartError: "out of memory"})
	c.ok("POST " + vm100 + "/status/start")
	c.wantPower(100, "pve2")
	c.wantList("/nodes/pve/tasks?typefilter=qmstart", "status", "out of memory", "out of memory")
	c.wantList("/cluster/ha/status/current", "state", "error")

	c.sim.SetBehaviour(100, proxmox.Behaviour{})
	const start = "POST /nodes/pve2/qemu/100/status/start"
	c.wantLogged(c.fails("task: command 'ha-manager set", start), "in error state, must be disabled")
	c.ok("PUT /cluster/ha/resources/vm:100", "state=disabled")
	c.ok(start)
	c.wantPower(100, "pve2", proxmox.PowerStart)
}

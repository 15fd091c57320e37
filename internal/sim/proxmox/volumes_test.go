package proxmox_test

import (
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

const thinContent = "/nodes/pve/storage/local-lvm/content"

func TestDestroyFreesOnlyTheDisksThatTheVMOwnsAndLists(t *testing.T) {
	c := start(t)
	for _, name := range []string{"vm-100-cd", "vm-100-loose", "vm-900-data"} {
		c.ok("POST "+thinContent, "vmid="+name[3:6], "filename="+name, "size=1G")
	}
	c.ok("POST "+vms, "vmid=100", "scsi0=local-lvm:1", "scsi1=local-lvm:vm-900-data",
		"ide0=local-lvm:vm-100-cd,media=cdrom", "ide2=local-lvm:cloudinit")
	c.ok("DELETE " + vm100)
	c.wantVolumes("pve local-lvm:vm-100-cd", "pve local-lvm:vm-100-loose", "pve local-lvm:vm-900-data")

	c.ok("POST "+vms, "vmid=100")
	c.ok("DELETE "+vm100, "destroy-unreferenced-disks=1")
	c.wantVolumes("pve local-lvm:vm-900-data")
}

func TestReassignedDiskIsRenamedAndKeepsItsData(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("POST "+vms, "vmid=101", "scsi0=local-lvm:1,ssd=1", "scsi1=local-lvm:1")
	c.sim.WriteDisk("pve", "local-lvm:vm-101-disk-0", "orders")
	const give = "POST " + vms + "/101/move_disk"
	c.fails("500 Target disk key 'scsi0' is already in use", give, "disk=scsi0", "target-vmid=100")
	c.fails("500 failed to parse source disk", give, "disk=scsi0", "target-vmid=100", "target-disk=virtio0")
	c.fails("500 VM 100: detected modified", give, "disk=scsi1", "target-vmid=100", "target-digest=00")

	c.ok(give, "disk=scsi0", "target-vmid=100", "target-disk=scsi3")
	c.wantFields(vm100+"/config?current=1", "scsi3=local-lvm:vm-100-disk-1,size=1G,ssd=1")
	c.wantData("local-lvm:vm-100-disk-1", "orders")
	c.fails("500 Disk 'scsi0' for VM '101' does not exist", give, "disk=scsi0", "target-vmid=100", "target-disk=scsi3")

	c.ok("POST "+vms+"/101/snapshot", "snapname=kept")
	c.fails("500 Can't move disk used by a snapshot", give, "disk=scsi1", "target-vmid=100")
	c.fails("400…can't unplug bootdisk 'scsi0'", "PUT "+vm100+"/config", "delete=scsi0")
}

func TestStorageLimitsMovesAndResizes(t *testing.T) {
	c := start(t, withVMs(1))
	c.addStorages()
	c.ok("PUT "+vm100+"/config", "scsi1=local-lvm:1,aio=io_uring")
	c.fails("task: storage migration failed…aio=io_uring", "POST "+vm100+"/move_disk", "disk=scsi1", "storage=thick")
	c.ok("POST "+vm100+"/move_disk", "disk=scsi0", "storage=thick", "format=qcow2", "delete=1")
	c.wantFields(vm100+"/config", "scsi0=thick:vm-100-disk-0,size=10G")

	c.ok("POST "+vms, "vmid=101", "scsi0=files:1")
	c.ok("POST " + vms + "/101/template")
	c.fails("task: command '/usr/bin/qemu-img resize", "PUT "+vms+"/101/resize", "disk=scsi0", "size=2G")
}

func TestOfflineStorageReportsItsVolumesAsMissing(t *testing.T) {
	c := start(t, withVMs(1))
	c.sim.SetStorageOffline("local-lvm", true)
	c.wantFields("/nodes/pve/storage/local-lvm/status", "active=0", "enabled=1")
	c.fails("500 storage 'local-lvm' is not online", "GET "+thinContent)
	c.fails("500 can't get size…Failed to find logical volume", "GET "+thinContent+"/vm-100-disk-0")
	c.ok("POST " + vm100 + "/status/stop")
	c.fails("task: storage 'local-lvm' is not online", "POST "+vm100+"/status/start")
	c.fails("task: WARNINGS: 1", "DELETE "+vm100)

	c.sim.SetStorageOffline("local-lvm", false)
	c.wantList(thinContent, "volid", "local-lvm:vm-100-disk-0")
}

func TestTransientFaultsFailOnceAndHaveNoEffect(t *testing.T) {
	c := start(t, withVMs(1))
	c.sim.FailWorkerStart("resize")
	c.sim.HideVolume("local-lvm:vm-100-disk-0", 1)
	grow := []string{"disk=scsi0", "size=+1G"}
	c.fails("500 got no worker upid", "PUT "+vm100+"/resize", grow...)
	c.fails("task: volume 'local-lvm:vm-100-disk-0' does not exist", "PUT "+vm100+"/resize", grow...)
	c.ok("PUT "+vm100+"/resize", grow...)
	c.wantFields(vm100+"/config", "scsi0=local-lvm:vm-100-disk-0,size=11G")

	c.sim.FailWorkerStart("qmcreate")
	c.fails("500 got no worker upid", "POST "+vms, "vmid=101")
	c.wantFields(vms+"/101/config", "lock=create")

	c.sim.SetNodeJustDown("pve2")
	c.fails("595", "GET /nodes/pve2/qemu")
	c.wantList("/nodes", "status", "online", "online")
}

func TestStartBeforeTheCleanupBlocksIt(t *testing.T) {
	c := start(t, withVMs(1))
	c.sim.SetBehaviour(100, proxmox.Behaviour{CleanupDelay: time.Hour})
	cleanUp := func() {
		c.sim.Jobs.FastForward()
		c.sim.WaitIdle()
	}
	for _, restart := range []struct {
		pause   func()
		blocked int
	}{{cleanUp, 0}, {func() {}, 1}} {
		_, err := c.sim.Admin("POST", vm100+"/status/shutdown", nil)
		c.must(err)
		restart.pause()
		_, err = c.sim.Admin("POST", vm100+"/status/start", nil)
		c.must(err)
		cleanUp()
		if g, _ := c.sim.Guest(100); g.BlockedCleanups != restart.blocked {
			t.Errorf("got %d blocked clean-ups, want %d", g.BlockedCleanups, restart.blocked)
		}
	}
}

func TestDisksOfADestroyedPoolAreUsedUntilWiped(t *testing.T) {
	c := start(t)
	const pools = "/nodes/pve/disks/zfs"
	c.ok("POST "+pools, "name=kept", "raidlevel=single", "devices=/dev/sdb")
	c.ok("POST "+pools, "name=wiped", "raidlevel=single", "devices=/dev/sdc")
	c.ok("DELETE " + pools + "/kept")
	c.ok("DELETE "+pools+"/wiped", "cleanup-disks=1")
	c.wantList("/nodes/pve/disks/list", "used", "BIOS boot", "ZFS")
}

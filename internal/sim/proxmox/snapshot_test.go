package proxmox_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

func TestRollbackRestoresDataAndConfigurationAndCutsThePower(t *testing.T) {
	c := start(t, withVMs(1))
	const disk = "local-lvm:vm-100-disk-0"
	c.sim.WriteDisk("pve", disk, "before")
	c.ok("POST "+vm100+"/snapshot", "snapname=good")
	c.sim.WriteDisk("pve", disk, "after")
	c.ok("PUT "+vm100+"/config", "name=later", "description=kept", "cores=4", "scsi1=local-lvm:1")

	c.ok("POST "+vm100+"/snapshot/good/rollback", "start=1")
	c.wantData(disk, "before")
	c.wantFields(vm100+"/config", "name=vm-100", "description=kept", "cores=1", "scsi1=",
		"unused0=local-lvm:vm-100-disk-1")
	c.wantPower(100, "pve", proxmox.PowerStop, proxmox.PowerStart)

	c.ok("DELETE " + thinContent + "/" + disk)
	c.fails("task: ", "POST "+vm100+"/snapshot/good/rollback")
	c.wantFields(vm100+"/config", "lock=rollback")
}

func TestWhichVolumesTakeSnapshots(t *testing.T) {
	c := start(t)
	c.addStorages()
	c.ok("POST "+vms, "vmid=100", "scsi0=tank:1", "ide2=files:cloudinit,format=raw")
	c.ok("POST "+vm100+"/snapshot", "snapname=older")
	c.ok("POST "+vm100+"/snapshot", "snapname=newer")
	c.fails("task: can't rollback, 'older' is not most recent", "POST "+vm100+"/snapshot/older/rollback")

	c.ok("PUT "+vm100+"/config", "scsi1=files:1,backup=0")
	c.wantFields(vm100+"/feature?feature=snapshot", "hasFeature=0")
	c.fails("task: snapshot feature is not available", "POST "+vm100+"/snapshot", "snapname=raw")
}

// backups lists the archives on the storage local, oldest first.
func (c *client) backups() (ids []string) {
	for _, v := range c.sim.Volumes() {
		if v.Content == "backup" {
			ids = append(ids, v.ID)
		}
	}
	return ids
}

func TestRestoredVMHasOnlyTheDisksThatWereSaved(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "scsi0=local-lvm:1", "scsi1=local-lvm:1,backup=0", "net0=virtio=02:00:00:00:00:01")
	c.sim.WriteDisk("pve", "local-lvm:vm-100-disk-0", "saved")
	c.ok("POST /nodes/pve/vzdump", "vmid=100", "compress=zstd")
	c.sim.WriteDisk("pve", "local-lvm:vm-100-disk-0", "lost")
	archive := "archive=" + c.backups()[0]

	c.ok("POST "+vms, "vmid=101", archive)
	c.wantFields(vms+"/101/config",
		"net0=virtio=02:00:00:00:00:01", "scsi1=", "description=scsi1: local-lvm:vm-100-disk-1,backup=0,size=1G")
	c.wantData("local-lvm:vm-101-disk-0", "saved")

	c.fails("500 unable to restore VM 100 - VM 100 already exists", "POST "+vms, "vmid=100", archive)
	c.ok("POST "+vms, "vmid=100", archive, "force=1")
	c.wantFields(vm100+"/config", "unused0=local-lvm:vm-100-disk-1")
	c.wantData("local-lvm:vm-100-disk-0", "saved")
}

func TestRestoreOverAContainerEmptiesAnUnsavedMountPoint(t *testing.T) {
	c := start(t)
	c.addContainer("100", "mp0=local-lvm:1,mp=/srv")
	c.sim.WriteDisk("pve", "local-lvm:vm-100-disk-0", "root")
	c.sim.WriteDisk("pve", "local-lvm:vm-100-disk-1", "srv")
	c.ok("POST /nodes/pve/vzdump", "vmid=100")
	archive := c.backups()[0]
	c.ok("POST /nodes/pve/lxc", "vmid=100", "ostemplate="+archive, "restore=1", "force=1", "storage=local-lvm")
	c.wantVolumes(
		"pve local-lvm:vm-100-disk-2", "pve local-lvm:vm-100-disk-3", "pve "+archive, "pve local:vztmpl/root.tar.zst",
	)
	c.wantData("local-lvm:vm-100-disk-2", "root")
	c.wantData("local-lvm:vm-100-disk-3", "")
}

func TestOneBackupPrunesOlderOnesThatAreNotProtected(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("PUT /storage/local", "prune-backups=keep-last=1")
	c.ok("POST /nodes/pve/vzdump", "vmid=100", "storage=local", "protected=1")
	c.ok("POST /nodes/pve/vzdump", "vmid=100")
	before := c.backups()
	c.wantLogged(c.fails("task: job errors", "POST /nodes/pve/vzdump", "vmid=100", "remove=0"), "max backup limit of 1")

	c.ok("POST /nodes/pve/vzdump", "vmid=100", "mode=stop")
	if after := c.backups(); len(after) != 2 || after[0] != before[0] || after[1] == before[1] {
		t.Errorf("got the backups %q after %q", after, before)
	}
	c.wantPower(100, "pve", proxmox.PowerShutdown, proxmox.PowerStart)
	c.fails("task: cannot remove protected volume", "DELETE "+local+"/content/"+before[0])
}

func TestDiskOfAnOVAIsUnpackedOnAWorkingStorage(t *testing.T) {
	c := start(t)
	c.addStorages()
	var ova bytes.Buffer
	members := tar.NewWriter(&ova)
	for name, content := range map[string]string{
		"root.raw": strings.Repeat("x", 4096),
		"app.ovf": `<Envelope><References><File id="f" href="root.raw"/></References>
			<DiskSection><Disk diskId="d" fileRef="f"/></DiskSection><VirtualSystem><Name>My App</Name>
			<VirtualHardwareSection><Item><InstanceID>1</InstanceID><ResourceType>20</ResourceType></Item>
			<Item><ResourceType>17</ResourceType><Parent>1</Parent><AddressOnParent>2</AddressOnParent>
			<HostResource>ovf:/disk/d</HostResource></Item></VirtualHardwareSection></VirtualSystem></Envelope>`,
	} {
		c.must(members.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := fmt.Fprint(members, content)
		c.must(err)
	}
	c.must(members.Close())
	c.wantProblem("task: command 'tar -t", c.upload(local, "bad.ova", []byte("no archive"), "content=import"))
	c.wantProblem("", c.upload(local, "app.ova", ova.Bytes(), "content=import"))
	c.wantFields(local+"/import-metadata?volume=import/app.ova",
		"disks=map[sata2:map[volid:local:import/app.ova/root.raw]]",
		"create-args=map[boot:order=sata2 name:My-App ostype:other]")

	const drive = "sata2=local-lvm:0,import-from=local:import/app.ova/root.raw"
	c.fails("400…import working storage 'local'", "POST "+vms, "vmid=100", drive)
	c.ok("POST "+vms, "vmid=100", drive, "import-working-storage=files")
	c.wantVolumes("pve local-lvm:vm-100-disk-0", "pve local:import/app.ova")
}

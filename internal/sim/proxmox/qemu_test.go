package proxmox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
)

func TestCreateStoresValuesAsTheEngineDoes(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "tags=Web;db,web", "description=two\nlines \n", "cipassword=hush", "ostype=win11",
		"virtio1=local-lvm:1.5,discard=on,backup=off", "efidisk0=local-lvm:1,efitype=4m", "ide2=local-lvm:cloudinit",
		"net2=bridge=vmbr0,model=e1000,macaddr=02:00:00:00:00:07")
	c.wantFields(vm100+"/config", "tags=db;web", "description=two\nlines", "cipassword=**********",
		"machine=pc-i440fx-10.0",
		"virtio1=local-lvm:vm-100-disk-1,backup=0,discard=on,size=1536M",
		"efidisk0=local-lvm:vm-100-disk-0,efitype=4m,size=4M",
		"ide2=local-lvm:vm-100-cloudinit,media=cdrom", "net2=e1000=02:00:00:00:00:07,bridge=vmbr0",
		"boot=order=virtio1;ide2;net2")
	c.fails("500 unable to create VM 100 - VM 100 already exists on node 'pve'", "POST /nodes/pve2/qemu", "vmid=100")
	c.fails("task: …volume 'local:iso/no.iso' does not exist",
		"POST "+vms, "vmid=101", "ide0=local-lvm:1", "ide1=local:iso/no.iso,media=cdrom")
	c.ok("DELETE " + vm100)
	c.wantVolumes()
}

func TestUpdateChecks(t *testing.T) {
	c := start(t, withVMs(1))
	digest := fieldsOf(c.ok("GET " + vm100 + "/config"))["digest"]
	c.ok("PUT "+vm100+"/config", "name=new", "digest="+digest)
	c.fails("500 checksum mismatch", "PUT "+vm100+"/config", "name=newer", "digest="+digest)
	c.fails("500 no options specified", "PUT "+vm100+"/config")
	c.fails("500 balloon value too large", "PUT "+vm100+"/config", "balloon=2048")
	c.fails("500 invalid bootorder", "PUT "+vm100+"/config", "boot=order=sata0")
	c.fails("400 …at the same time", "PUT "+vm100+"/config", "cores=2", "delete=cores")

	unlock := c.sim.LockGuest(100, "backup", 0)
	c.fails("500 VM is locked (backup)", "PUT "+vm100+"/config", "protection=1")
	unlock()
	c.ok("PUT "+vm100+"/config", "protection=1")
	c.fails("protection mode enabled", "PUT "+vm100+"/config", "delete=scsi0")
	c.fails("protection mode enabled", "DELETE "+vm100)
}

func TestRunningVMHotplugsSomeChangesAndQueuesOthers(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "start=1", "hotplug=network,disk,cpu,memory",
		"numa=1", "cores=4", "vcpus=1", "memory=1024",
		"scsi0=local-lvm:1", "net0=virtio=02:00:00:00:00:01,bridge=vmbr0", "ide2=none")
	for _, change := range []string{
		"name=live", "ciuser=live", "vcpus=3", "memory=2048", "balloon=512", "scsi1=local-lvm:1", "delete=scsi1",
		"scsi0=local-lvm:vm-100-disk-0,mbps=10", "net0=virtio=02:00:00:00:00:01,bridge=vmbr0,tag=5",
		"net1=e1000,bridge=vmbr0",
	} {
		c.ok("PUT "+vm100+"/config", change)
		c.wantPending(100)
	}
	for _, change := range []string{
		"cores=8", "balloon=0", "sata0=local-lvm:1", "agent=1", "tablet=0", "scsi0=local-lvm:vm-100-disk-0,ssd=1",
	} {
		key, _, _ := strings.Cut(change, "=")
		c.ok("PUT "+vm100+"/config", change)
		c.wantPending(100, key)
		c.ok("PUT "+vm100+"/config", "revert="+key)
		c.wantPending(100)
	}
	c.fails("400 …hotplug problem - bridge 'vmbr7' does not exist", "PUT "+vm100+"/config", "net2=virtio,bridge=vmbr7")
	c.wantPending(100, "net2")
	if restarts := c.sim.Restarts(100); restarts != 0 {
		t.Errorf("restarted %d times", restarts)
	}
}

func TestARebootAppliesPendingChanges(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("PUT "+vm100+"/config", "cores=2", "delete=ostype")
	c.wantFields(vm100+"/config", "cores=2", "ostype=")
	c.wantFields(vm100+"/config?current=1", "cores=1", "ostype=l26")
	c.wantList(vm100+"/pending", "pending", "2")
	c.ok("POST " + vm100 + "/status/reset")
	c.wantPending(100, "ostype", "cores")

	c.ok("POST " + vm100 + "/status/reboot")
	c.sim.WaitIdle()
	c.wantFields(vm100+"/status/current", "status=running", "cpus=2")
	c.wantPending(100)
}

func TestPower(t *testing.T) {
	c := start(t, withVMs(1))
	c.fails("task: VM 100 already running", "POST "+vm100+"/status/start")
	c.fails("500 VM 100 is running - destroy failed", "DELETE "+vm100)
	c.ok("POST " + vm100 + "/status/shutdown")
	c.ok("POST " + vm100 + "/status/stop")

	c.sim.SetBehaviour(100, proxmox.Behaviour{StartError: "no KVM"})
	c.fails("task: no KVM", "POST "+vm100+"/status/start")
	c.sim.SetBehaviour(100, proxmox.Behaviour{IgnoresACPI: true})
	c.ok("POST " + vm100 + "/status/start")
	c.fails("task: VM quit/powerdown failed - got timeout", "POST "+vm100+"/status/shutdown", "timeout=0")
	stuck, _ := c.begin("POST "+vm100+"/status/shutdown", "timeout=3600")
	c.ok("POST "+vm100+"/status/stop", "overrule-shutdown=1")
	_, problem := c.finish(stuck, "")
	c.wantProblem("received interrupt", problem)

	var actions []proxmox.PowerAction
	for _, event := range c.sim.PowerEvents() {
		actions = append(actions, event.Action)
	}
	want := []proxmox.PowerAction{proxmox.PowerShutdown, proxmox.PowerStart, proxmox.PowerStop}
	if !slices.Equal(actions, want) {
		t.Errorf("got %v, want %v", actions, want)
	}
}

func TestDisks(t *testing.T) {
	c := start(t)
	c.must(c.sim.AddSharedStorage("nas"))
	c.ok("POST /nodes/pve/storage/local-lvm/content", "vmid=900", "filename=vm-900-data", "size=1G")
	c.ok("POST "+vms, "vmid=100", "scsi0=local-lvm:2", "scsi1=local-lvm:vm-900-data")
	c.ok("PUT "+vm100+"/resize", "disk=scsi0", "size=+1G")
	c.fails("task: shrinking disks is not supported", "PUT "+vm100+"/resize", "disk=scsi0", "size=2G")
	c.fails("unsupported format 'qcow2'", "PUT "+vm100+"/config", "scsi2=local-lvm:1,format=qcow2")

	c.ok("POST "+vm100+"/move_disk", "disk=scsi0", "storage=nas", "format=qcow2")
	c.wantFields(vm100+"/config", "scsi0=nas:100/vm-100-disk-0.qcow2,size=3G", "unused0=local-lvm:vm-100-disk-0")
	c.ok("PUT "+vm100+"/config", "scsi0=nas:1", "delete=unused0")
	c.wantFields(vm100+"/config", "scsi0=nas:100/vm-100-disk-1.raw,size=1G", "unused0=nas:100/vm-100-disk-0.qcow2")
	c.ok("PUT "+vm100+"/config", "virtio0=nas:100/vm-100-disk-0.qcow2")
	c.wantFields(vm100+"/config", "unused0=")

	c.ok("DELETE " + vm100)
	c.wantVolumes("pve local-lvm:vm-900-data")
}

func TestTemplatesAndClones(t *testing.T) {
	c := start(t)
	c.must(c.sim.AddSharedStorage("nas"))
	c.ok("POST "+vms, "vmid=100", "name=base", "scsi0=nas:1", "ide2=nas:cloudinit",
		"net0=virtio=02:00:00:00:00:01,bridge=vmbr0")
	c.ok("POST "+vm100+"/firewall/rules", "type=in", "action=DROP")
	c.fails("500 Linked clone feature is not supported", "POST "+vm100+"/clone", "newid=101", "full=0")
	c.ok("POST " + vm100 + "/template")
	c.fails("task: you can't start a vm if it's a template", "POST "+vm100+"/status/start")

	c.ok("POST "+vm100+"/clone", "newid=101", "target=pve2")
	c.wantFields("/nodes/pve2/qemu/101/config", "name=Copy-of-VM-base", "template=", "lock=",
		"scsi0=nas:100/base-100-disk-0.raw/101/vm-101-disk-0.qcow2,size=1G",
		"ide2=nas:101/vm-101-cloudinit.qcow2,media=cdrom,size=4M")
	c.wantList("/nodes/pve2/qemu/101/firewall/rules", "action", "DROP")
	if clone, _ := c.sim.Guest(101); !strings.HasPrefix(clone.Config["net0"], "virtio=BC:24:11:") {
		t.Errorf("the clone's NIC is %s, want a new MAC", clone.Config["net0"])
	}
	c.fails("task: base volume …is still in use", "DELETE "+vm100)
	c.fails("500 can't clone to non-shared storage",
		"POST "+vm100+"/clone", "newid=102", "full=1", "storage=local-lvm", "target=pve2")
}

func TestOneOfTwoClonesToTheSameIDFails(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "template=1", "scsi0=local-lvm:1")
	c.sim.Jobs.SetTaskTime(100 * time.Millisecond)
	first, firstProblem := c.begin("POST "+vm100+"/clone", "newid=101")
	_, secondProblem := c.finish(c.begin("POST "+vm100+"/clone", "newid=101"))
	_, firstProblem = c.finish(first, firstProblem)
	if (firstProblem == "") == (secondProblem == "") {
		t.Errorf("got %q and %q, want one failure", firstProblem, secondProblem)
	}
	c.wantVolumes("pve local-lvm:base-100-disk-0", "pve local-lvm:vm-101-disk-0")
}

func TestMigration(t *testing.T) {
	c := start(t, withVMs(1))
	c.fails("500 can't migrate running VM without --online", "POST "+vm100+"/migrate", "target=pve2")
	c.fails("task: migration aborted", "POST "+vm100+"/migrate", "target=pve2", "online=1")
	c.ok("POST "+vm100+"/migrate", "target=pve2", "online=1", "with-local-disks=1")
	c.wantFields("/nodes/pve2/qemu/100/status/current", "status=running", "lock=")
	c.wantVolumes("pve2 local-lvm:vm-100-disk-0")

	c.must(c.sim.PutFile("pve2", "local:iso/seed.iso", []byte("x")))
	c.ok("PUT /nodes/pve2/qemu/100/config", "ide2=local:iso/seed.iso,media=cdrom")
	upid := c.fails("task: migration aborted",
		"POST /nodes/pve2/qemu/100/migrate", "target=pve", "online=1", "with-local-disks=1")
	c.wantLogged(upid, "can't migrate local disk 'local:iso/seed.iso': local cdrom image")
}

func TestTasksOfAnHAGuestOnlySubmitARequest(t *testing.T) {
	c := start(t, withVMs(1))
	c.must(c.sim.ManageWithHA(100))
	if upid := c.ok("POST " + vm100 + "/status/shutdown"); !strings.Contains(fmt.Sprint(upid), ":hastop:") {
		t.Errorf("got task %s", upid)
	}
	c.sim.WaitIdle()
	c.wantFields(vm100+"/status/current", "status=stopped")
	c.fails("500 unable to remove VM 100 - used in HA resources", "DELETE "+vm100)
	c.ok("POST "+vm100+"/migrate", "target=pve2")
	c.sim.WaitIdle()
	c.ok("DELETE /nodes/pve2/qemu/100", "purge=1")
	c.wantList("/cluster/ha/resources", "sid")
}

// firstAddresses returns the first address of each interface that the agent reports.
func (c *client) firstAddresses(vm string) (addresses []string) {
	c.t.Helper()
	for _, nic := range c.ok("GET " + vm + "/agent/network-get-interfaces").(map[string]any)["result"].([]any) {
		addresses = append(addresses, fieldsOf(nic.(map[string]any)["ip-addresses"].([]any)[0])["ip-address"])
	}
	return addresses
}

func TestAgent(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "agent=1", "scsi0=local-lvm:1", "net0=virtio", "net1=virtio",
		"ipconfig0=ip=198.51.100.7/24")
	c.fails("500 VM 100 is not running", "POST "+vm100+"/agent/ping")
	c.ok("POST " + vm100 + "/status/start")
	for _, behaviour := range []proxmox.Behaviour{{SilentAgent: true}, {AgentDelay: time.Hour}} {
		c.sim.SetBehaviour(proxmox.AllGuests, behaviour)
		c.fails("500 QEMU guest agent is not running", "POST "+vm100+"/agent/ping")
	}
	c.sim.SetBehaviour(100, proxmox.Behaviour{AgentDelay: time.Nanosecond})
	c.ok("PUT "+vm100+"/config", "ipconfig0=ip=198.51.100.8/24")
	got := c.firstAddresses(vm100)
	want := []string{"127.0.0.1", "198.51.100.7", "10.101.0.102"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCloudInit(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "ide2=local-lvm:cloudinit", "ciuser=old", "cicustom=vendor=local:snippets/v.yaml")
	c.fails("already attached at 'ide2'", "PUT "+vm100+"/config", "scsi5=local-lvm:cloudinit")
	c.fails("task: volume 'local:snippets/v.yaml' does not exist", "POST "+vm100+"/status/start")
	c.must(c.sim.PutFile("pve", "local:snippets/v.yaml", []byte("{}")))
	c.ok("POST " + vm100 + "/status/start")
	c.ok("PUT "+vm100+"/config", "ciuser=new")
	c.wantPending(100)
	c.wantList(vm100+"/cloudinit", "pending", "new")
	c.ok("PUT " + vm100 + "/cloudinit")
	c.wantList(vm100+"/cloudinit", "pending")
}

func TestSnapshots(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("POST "+vm100+"/snapshot", "snapname=before")
	c.fails("task: snapshot name 'before' already used", "POST "+vm100+"/snapshot", "snapname=before")
	c.ok("PUT "+vm100+"/config", "name=after", "scsi1=local-lvm:1")
	c.ok("POST " + vm100 + "/snapshot/before/rollback")
	c.wantFields(vm100+"/config", "name=vm-100", "parent=before", "scsi1=", "unused0=local-lvm:vm-100-disk-1")
	c.fails("500 unable to create template, because VM contains snapshots", "POST "+vm100+"/template")
	c.ok("DELETE " + vm100 + "/snapshot/before")
	c.wantList(vm100+"/snapshot", "name", "current")
}

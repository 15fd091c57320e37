package vm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestS38ExampleWithOnlyATokenOnOldestAndNewestEngine(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"8.4", "9.2"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, server.Options{EngineVersion: version, TaskTime: 5 * time.Millisecond})
			acctest.LifeCycle{
				Type: vmType, Path: "/nodes/pve/qemu/{id}/config", ImportID: "pve/{id}",
				Created: map[string]string{"cores": "2", "memory": "2048", "onboot": "1", "scsihw": "virtio-scsi-pci", "boot": "order=scsi0;net0"},
				Edits:   []string{"cores = 2", "cores = 4"},
				Updated: map[string]string{"cores": "4", "tags": "web"},
				Drift:   []acctest.Call{{Body: wire.Object{"cores": 1, "tags": "other"}}},
				Remove: []acctest.Call{
					{Method: http.MethodPost, Path: "/nodes/pve/qemu/{id}/status/stop"}, {Path: "/nodes/pve/qemu/{id}"},
				},
			}.Run(r.Workspace, r.sim)
			if commands := r.sim.SSHCommands(); len(commands) > 0 {
				t.Errorf("SSH was used: %v", commands)
			}
			r.expectVolumes("images")
		})
	}
}

func TestAttributeThatTheEngineLacksFailsThePlan(t *testing.T) {
	t.Parallel()
	config := subjectWith("started = false", "allow_ksm = false")
	newRig(t, server.Options{EngineVersion: "8.4"}).use(config).TryPlan().ExpectError("allow_ksm", "9.1")
	r := newRig(t)
	r.use(config).Apply()
	r.expect(subjectID, map[string]string{"allow-ksm": "0"})
}

func TestEveryBlockIsWrittenReadBackAndRemoved(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.sim.Workspace(pvetest.RootLogin)
	r.must(r.sim.PutFile("pve", "local:snippets/hook.sh", []byte("#!/bin/sh\n")))
	r.must(r.sim.PutFile("pve", "local:iso/install.iso", []byte("iso")))
	everything := acctest.File(t, "internal", "proxmox", "vm", "testdata", "everything.tf")
	r.use(everything).Apply()
	r.Plan().ExpectEmpty()
	r.expect(subjectID, map[string]string{
		"description": `Says "hello" & 100%`, "tags": "alpha;zeta", "machine": "q35,viommu=intel", "args": "-no-reboot", "hookscript": "local:snippets/hook.sh",
		"agent": "1,fstrim_cloned_disks=1,type=isa", "amd-sev": "es,no-debug=1", "audio0": "device=AC97,driver=none", "ide3": "local:iso/install.iso,media=cdrom",
		"cpu": "host,flags=+aes;-pcid", "vcpus": "3", "cpulimit": "1.5", "cpuunits": "200", "affinity": "0-1", "numa": "1", "arch": "",
		"scsi0": "size=3G,cache=writeback,ssd=1,queues=2,mbps_rd=50,iops_wr_max=900,serial=abc", "virtio1": "size=1G,iothread=1,backup=0,!ssd",
		"efidisk0": "efitype=4m,pre-enrolled-keys=1", "tpmstate0": "version=v2.0", "hostpci0": "0000:01:00.0,pcie=1,rombar=0",
		"memory": "2048", "balloon": "1024", "ivshmem": "size=16", "hugepages": "2", "keephugepages": "1",
		"net0": "e1000=02:00:00:00:00:AB,tag=20,firewall=1,rate=12.5,trunks=10;30", "net3": "link_down=1,mtu=1400,queues=2",
		"numa0": "cpus=0-3,memory=2048,policy=bind", "rng0": "/dev/urandom,max_bytes=0", "serial0": "socket", "serial1": "/dev/ttyS0",
		"smbios1": "base64=1,serial=YSwgYg==", "startup": "order=3,down=0,!up", "usb0": "1234:5678,usb3=1", "vga": "qxl,memory=32",
		"watchdog": "ib700,action=reset", "ciuser": "ops", "cipassword": "example-password", "nameserver": "192.0.2.53 192.0.2.54",
		"ipconfig0": "ip=198.51.100.7/24,gw=198.51.100.1,ip6=auto", "boot": "order=ide3;scsi0", "hotplug": "usb,disk",
	})
	before := r.sim.MustGuest(subjectID)

	r.set(subjectID, wire.Object{
		"delete": "agent,amd-sev,audio0,ide3,hostpci0,ivshmem,numa0,rng0,serial0,startup,usb0,vga,watchdog,ciuser,cipassword,sshkeys,ipconfig0,efidisk0,tpmstate0,net3,cpu,scsihw",
	})
	r.update()
	r.expectSame(before, "cipassword")

	r.use(subjectWith("started = false", disk("scsi0", 3))).update()
	gone := map[string]string{"cores": "2", "memory": "2048", "scsi0": "!cache=writeback,!mbps", "boot": "order=scsi0"}
	for key := range strings.SplitSeq("amd-sev audio0 ide2 ide3 virtio1 efidisk0 tpmstate0 hostpci0 net0 net3 numa0 rng0 serial0 serial1 startup usb0 watchdog "+
		"ciuser cipassword sshkeys nameserver ipconfig0 args hookscript tags description", " ") {
		gone[key] = ""
	}
	r.expect(subjectID, gone)

	r.use(everything).Apply()
	r.reimport(map[string]string{subject: "100"})
	r.applyQuietly()
	r.Destroy()
	r.expectVolumes("images")
}

func TestS13AnEditTouchesNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`description = "one"`, block("agent", "enabled = true"), block("cpu", "cores = 1"), disk("scsi0", 4), disk("sata1", 2), block("network_device"))).Apply()
	// What no attribute declares is the engine's, also inside a declared device.
	r.set(subjectID, wire.Object{"shares": 500, "scsi0": r.sim.MustGuest(subjectID).Config["scsi0"] + ",werror=report"})
	before := r.sim.MustGuest(subjectID)

	change := r.edit(`"one"`, `"two"`).Plan().ExpectOnly(subject, "update").ExpectNoWarning().Change(subject)
	if unknown := fmt.Sprint(change.AfterUnknown); strings.Count(unknown, "true") != 1 || !strings.Contains(unknown, "pending_changes:true") {
		t.Errorf("want only pending_changes unknown, got %s", unknown)
	}
	// A concurrent edit, between the provider's read and its write.
	r.sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Fault: server.Before(func() { r.set(subjectID, wire.Object{"cpuunits": 300}) })})
	r.ApplyPlan()
	r.expect(subjectID, map[string]string{"description": "two", "cpuunits": "300"})
	if writes := r.sim.Writes(); !strings.Contains(writes[len(writes)-1].Body, "digest") {
		t.Errorf("the write has no digest: %s", writes[len(writes)-1].Body)
	}
	r.edit("cores = 1", "cores = 2").update()
	r.expectSame(before, "description", "cpuunits", "cores")
}

func TestS29OnlyTheEnginesWordDropsAVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("started = false")).Apply()

	for _, fault := range []server.Fault{
		server.Respond(http.StatusNotFound, "text/html", "<h1>does not exist</h1>"),
		server.Respond(http.StatusForbidden, "application/json", `{"data":null,"message":"Permission check failed (/vms/100, VM.Audit)"}`),
	} {
		rule := r.sim.Inject(server.Rule{Path: "/qemu/100/", Times: server.Always, Fault: fault})
		r.TryPlan().ExpectError("Cannot read")
		rule.Remove()
	}

	r.set(subjectID, wire.Object{"smbios1": "uuid=11111111-2222-3333-4444-555555555555"})
	r.Plan().ExpectEmpty()

	// Creation times are in whole seconds.
	time.Sleep(time.Second)
	r.sim.Send(http.MethodDelete, r.path(subjectID, ""), nil)
	r.Plan().ExpectOnly(subject, "create")
	r.makeVM(subjectID, wire.Object{"name": "other"})
	r.TryPlan().ExpectError("another guest", "state rm", "import")
	r.TryApply("-destroy", "-refresh=false").ExpectError("another guest")

	r.sim.Send(http.MethodDelete, r.path(subjectID, ""), nil)
	r.Destroy("-refresh=false")
}

func TestBadInputFailsThePlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, cases := range []map[string][]string{{
		`tags = ["two words!"]`:                                                                   {"tags", "two words!"},
		block("memory", "dedicated = 512", "floating = 1024"):                                     {"memory.floating", "memory.dedicated"},
		disk("scsi0", 1) + "\n" + disk("scsi0", 2):                                                {"slot scsi0"},
		disk("ide3", 1) + "\n" + block("cdrom"):                                                   {"slot ide3"},
		disk("scsi31", 1):                                                                         {"interface", "scsi31"},
		disk("scsi1", 1, `datastore_id = ""`):                                                     {"disk[scsi1]", "path_in_datastore"},
		block("initialization", `user_data_wo = "text"`):                                          {"user_data_wo_version"},
		block("initialization", block("ip_config", block("ipv4", `address = "192.0.2.1"`))):       {"ipv4.address", "prefix length"},
		block("initialization", `user_data = "text"`, `vendor_data_file_id = "local:snippets/a"`): {"vendor_data_file_id"},
	}, {
		`kvm_arguments = "-no-reboot"`:                                          {"kvm_arguments", "root@pam"},
		block("usb", `host = "1234:5678"`):                                      {"usb[usb0]", "mapping"},
		block("memory", `hugepages = "2"`):                                      {"memory.hugepages", "root@pam"},
		disk("scsi0", 4, `file_id = "local:iso/debian.img"`):                    {"disk[scsi0].file_id", `content_type = "import"`},
		disk("scsi1", 1, `serial = "a,cache=unsafe"`):                           {"disk[scsi1]", "comma"},
		disk("scsi2", 1, `datastore_id = ""`, `path_in_datastore = "/dev/sdb"`): {"disk[scsi2].path_in_datastore", "root@pam"},
	}} {
		config, id := "", subjectID
		for body := range cases {
			config, id = config+named(fmt.Sprint("vm", id), id, body), id+1
		}
		result := r.use(config).TryApply()
		for _, words := range cases {
			result.ExpectError(words...)
		}
	}
	r.sim.ExpectNoWrites()
}

func TestSomeoneElsesRootOnlyChangeBlocksNoPlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("started = false")).Apply()
	r.set(subjectID, wire.Object{"args": "-no-reboot"})
	r.Plan().ExpectEmpty()
	r.post(subjectID, "/template", nil)
	r.Plan().ExpectEmpty().ExpectWarning("converted to a template")
	r.Destroy()
	r.expectNothingLeft()
}

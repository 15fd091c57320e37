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

func TestExampleWithOnlyATokenOnOldestAndNewestEngine(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"8.4", "9.2"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, server.Options{EngineVersion: version, TaskTime: 5 * time.Millisecond})
			acctest.LifeCycle{
				Type: vmType, Path: "/nodes/pve/qemu/{id}/config", ImportID: "pve/{id}",
				Created: map[string]string{
					"cores":  "2",
					"memory": "2048",
					"onboot": "1",
					"scsihw": "virtio-scsi-pci",
					"boot":   "order=scsi0;net0",
				},
				Edits:   []string{"cores = 2", "cores = 4"},
				Updated: map[string]string{"cores": "4", "tags": "web"},
				Drift:   []acctest.Call{{Body: wire.Object{"cores": 1, "tags": "other"}}},
				Remove: []acctest.Call{
					{Method: http.MethodPost, Path: "/nodes/pve/qemu/{id}/status/stop"}, {Path: "/nodes/pve/qemu/{id}"},
				},
			}.Run(r.Workspace, r.Sim)
			if commands := r.Sim.SSHCommands(); len(commands) > 0 {
				t.Errorf("SSH was used: %v", commands)
			}
			r.ExpectVolumes("images")
		})
	}
}

func TestAttributeThatTheEngineLacksFailsThePlan(t *testing.T) {
	t.Parallel()
	config := subjectWith("started = false", "allow_ksm = false")
	newRig(t, server.Options{EngineVersion: "8.4"}).Use(config).TryPlan().ExpectError("allow_ksm", "9.1")
	r := newRig(t)
	r.Use(config).Apply()
	r.ExpectConfig(subjectID, map[string]string{"allow-ksm": "0"})
}

func TestEveryBlockIsWrittenReadBackAndRemoved(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.Sim.Workspace(pvetest.RootLogin)
	r.Must(r.Sim.PutFile("pve", "local:snippets/hook.sh", []byte("#!/bin/sh\n")))
	r.Must(r.Sim.PutFile("pve", "local:iso/install.iso", []byte("iso")))
	everything := acctest.File(t, "internal", "proxmox", "vm", "testdata", "everything.tf")
	r.Use(everything).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{
		"description":   `Says "hello" & 100%`,
		"tags":          "alpha;zeta",
		"machine":       "q35,viommu=intel",
		"args":          "-no-reboot",
		"hookscript":    "local:snippets/hook.sh",
		"agent":         "1,fstrim_cloned_disks=1,type=isa",
		"amd-sev":       "es,no-debug=1",
		"audio0":        "device=AC97,driver=none",
		"ide3":          "local:iso/install.iso,media=cdrom",
		"cpu":           "host,flags=+aes;-pcid",
		"vcpus":         "3",
		"cpulimit":      "1.5",
		"cpuunits":      "200",
		"affinity":      "0-1",
		"numa":          "1",
		"arch":          "",
		"scsi0":         "size=3G,cache=writeback,ssd=1,queues=2,mbps_rd=50,iops_wr_max=900,serial=abc",
		"virtio1":       "size=1G,iothread=1,backup=0,!ssd",
		"efidisk0":      "efitype=4m,pre-enrolled-keys=1",
		"tpmstate0":     "version=v2.0",
		"hostpci0":      "0000:01:00.0,pcie=1,rombar=0",
		"memory":        "2048",
		"balloon":       "1024",
		"ivshmem":       "size=16",
		"hugepages":     "2",
		"keephugepages": "1",
		"net0":          "e1000=02:00:00:00:00:AB,tag=20,firewall=1,rate=12.5,trunks=10;30",
		"net3":          "link_down=1,mtu=1400,queues=2",
		"numa0":         "cpus=0-3,memory=2048,policy=bind",
		"rng0":          "/dev/urandom,max_bytes=0",
		"serial0":       "socket",
		"serial1":       "/dev/ttyS0",
		"smbios1":       "base64=1,serial=YSwgYg==",
		"startup":       "order=3,down=0,!up",
		"usb0":          "1234:5678,usb3=1",
		"vga":           "qxl,memory=32",
		"watchdog":      "ib700,action=reset",
		"ciuser":        "ops",
		"cipassword":    "example-password",
		"nameserver":    "192.0.2.53 192.0.2.54",
		"ipconfig0":     "ip=198.51.100.7/24,gw=198.51.100.1,ip6=auto",
		"boot":          "order=ide3;scsi0",
		"hotplug":       "usb,disk",
	})
	before := r.Sim.MustGuest(subjectID)

	r.SetConfig(subjectID, wire.Object{
		"delete": "agent,amd-sev,audio0,ide3,hostpci0,ivshmem,numa0,rng0,serial0,startup,usb0,vga," +
			"watchdog,ciuser,cipassword,sshkeys,ipconfig0,efidisk0,tpmstate0,net3,cpu,scsihw",
	})
	r.Update()
	r.ExpectConfigUnchanged(before, "cipassword")

	r.Use(subjectWith("started = false", disk("scsi0", 3))).Update()
	gone := map[string]string{"cores": "2", "memory": "2048", "scsi0": "!cache=writeback,!mbps", "boot": "order=scsi0"}
	const removedKeys = `amd-sev audio0 ide2 ide3 virtio1 efidisk0 tpmstate0 hostpci0 net0 net3 numa0 rng0
		serial0 serial1 startup usb0 watchdog ciuser cipassword sshkeys nameserver ipconfig0
		args hookscript tags description`
	for key := range strings.FieldsSeq(removedKeys) {
		gone[key] = ""
	}
	r.ExpectConfig(subjectID, gone)

	r.Use(everything).Apply()
	r.Reimport(map[string]string{subject: "100"})
	r.ApplyWithoutWrites()
	r.Destroy()
	r.ExpectVolumes("images")
}

func TestAnEditTouchesNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		`description = "one"`,
		block("agent", "enabled = true"),
		block("cpu", "cores = 1"),
		disk("scsi0", 4),
		disk("sata1", 2),
		block("network_device"),
	)).Apply()
	// Values that no attribute declares are left alone, even inside a declared device.
	r.SetConfig(subjectID, wire.Object{
		"shares": 500,
		"scsi0":  r.Sim.MustGuest(subjectID).Config["scsi0"] + ",werror=report",
	})
	before := r.Sim.MustGuest(subjectID)

	change := r.Edit(`"one"`, `"two"`).Plan().ExpectOnly(subject, "update").ExpectNoWarning().Change(subject)
	unknown := fmt.Sprint(change.AfterUnknown)
	if strings.Count(unknown, "true") != 1 || !strings.Contains(unknown, "pending_changes:true") {
		t.Errorf("want only pending_changes unknown, got %s", unknown)
	}
	// Someone edits the VM between the provider's read and its write.
	concurrentEdit := func() { r.SetConfig(subjectID, wire.Object{"cpuunits": 300}) }
	r.Sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Fault: server.Before(concurrentEdit)})
	r.ApplyPlan()
	r.ExpectConfig(subjectID, map[string]string{"description": "two", "cpuunits": "300"})
	if writes := r.Sim.Writes(); !strings.Contains(writes[len(writes)-1].Body, "digest") {
		t.Errorf("the write has no digest: %s", writes[len(writes)-1].Body)
	}
	r.Edit("cores = 1", "cores = 2").Update()
	r.ExpectConfigUnchanged(before, "description", "cpuunits", "cores")
}

func TestOnlyTheEnginesNotFoundRemovesAVMFromState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("started = false")).Apply()

	for _, fault := range []server.Fault{
		server.Respond(http.StatusNotFound, "text/html", "<h1>does not exist</h1>"),
		server.Respond(http.StatusForbidden, "application/json",
			`{"data":null,"message":"Permission check failed (/vms/100, VM.Audit)"}`),
	} {
		rule := r.Sim.Inject(server.Rule{Path: "/qemu/100/", Times: server.Always, Fault: fault})
		r.TryPlan().ExpectError("Cannot read")
		rule.Remove()
	}

	r.SetConfig(subjectID, wire.Object{"smbios1": "uuid=11111111-2222-3333-4444-555555555555"})
	r.Plan().ExpectEmpty()

	// Creation times are in whole seconds.
	time.Sleep(time.Second)
	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, ""), nil)
	r.Plan().ExpectOnly(subject, "create")
	r.CreateGuest(subjectID, wire.Object{"name": "other"})
	r.TryPlan().ExpectError("another guest", "state rm", "import")
	r.TryApply("-destroy", "-refresh=false").ExpectError("another guest")

	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, ""), nil)
	r.Destroy("-refresh=false")
}

func TestBadInputFailsThePlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	noPrefixLength := block("initialization", block("ip_config", block("ipv4", `address = "192.0.2.1"`)))
	textAndSnippet := block("initialization", `user_data = "text"`, `vendor_data_file_id = "local:snippets/a"`)
	hostDevice := disk("scsi2", 1, `datastore_id = ""`, `path_in_datastore = "/dev/sdb"`)
	for _, cases := range []map[string][]string{{
		`tags = ["two words!"]`:                               {"tags", "two words!"},
		block("memory", "dedicated = 512", "floating = 1024"): {"memory.floating", "memory.dedicated"},
		disk("scsi0", 1) + "\n" + disk("scsi0", 2):            {"slot scsi0"},
		disk("ide3", 1) + "\n" + block("cdrom"):               {"slot ide3"},
		disk("scsi31", 1):                                     {"interface", "scsi31"},
		disk("scsi1", 1, `datastore_id = ""`):                 {"disk[scsi1]", "path_in_datastore"},
		block("initialization", `user_data_wo = "text"`):      {"user_data_wo_version"},
		noPrefixLength:                                        {"ipv4.address", "prefix length"},
		textAndSnippet:                                        {"vendor_data_file_id"},
	}, {
		`kvm_arguments = "-no-reboot"`:                       {"kvm_arguments", "root@pam"},
		block("usb", `host = "1234:5678"`):                   {"usb[usb0]", "mapping"},
		block("memory", `hugepages = "2"`):                   {"memory.hugepages", "root@pam"},
		disk("scsi0", 4, `file_id = "local:iso/debian.img"`): {"disk[scsi0].file_id", `content_type = "import"`},
		disk("scsi1", 1, `serial = "a,cache=unsafe"`):        {"disk[scsi1]", "comma"},
		hostDevice: {"disk[scsi2].path_in_datastore", "root@pam"},
	}} {
		config := ""
		id := subjectID
		for body := range cases {
			config += named(fmt.Sprint("vm", id), id, body)
			id++
		}
		result := r.Use(config).TryApply()
		for _, words := range cases {
			result.ExpectError(words...)
		}
	}
	r.Sim.ExpectNoWrites()
}

func TestSomeoneElsesRootOnlyChangeBlocksNoPlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("started = false")).Apply()
	r.SetConfig(subjectID, wire.Object{"args": "-no-reboot"})
	r.Plan().ExpectEmpty()
	r.Post(subjectID, "/template", nil)
	r.Plan().ExpectEmpty().ExpectWarning("converted to a template")
	r.Destroy()
	r.ExpectNothingLeft()
}

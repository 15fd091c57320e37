package ovirt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestCreateModes(t *testing.T) {
	e := start(t)
	e.do("POST /vms", `{"name":"blank","cluster":{"id":"<cluster>"},"template":{"id":"<blank>"},"memory":"2147483648"}`).
		is(201).
		has("status=down", "os.type=other", "bios.type=q35_ovmf", "time_zone.name=Etc/GMT", "memory_policy.max=8589934592",
			"memory_policy.guaranteed=2147483648")
	e.do("POST /vms", vmBody("thin", "")).is(202).as("thin").
		has("status=image_locked", "creation_status=pending", "template.id=<debian>", "description=")
	e.get("/vms/<thin>?follow=nics").has("status=down", "nics.nic.0.name=nic1", "nics.nic.0.vnic_profile.id=<mgmt>")
	override := `"disk_attachments":{"disk_attachment":[{"disk":{"id":"<debian_disk>","alias":"os","format":"raw",` +
		`"sparse":false,"storage_domains":{"storage_domain":[{"id":"<fast>"}]}}}]}`
	e.ok("POST /vms?clone=true", vmBody("full", override)).as("full").
		has("template.id=<blank>", "original_template.id=<debian>")
	e.get("/vms/<full>/diskattachments?follow=disk").
		has("disk_attachment.0.disk.alias=os", "disk_attachment.0.disk.format=raw",
			"disk_attachment.0.disk.storage_domains.storage_domain.0.id=<fast>")
	e.ok("POST /vms", vmBody("sized", `"memory":1073741824,"instance_type":{"name":"Medium"}`)).has("memory=4294967296",
		"cpu.topology.sockets=2")
	e.with("X-Ovirt-Expect", "201-created").do("POST /vms", vmBody("awaited", "")).is(201).has("status=down")
	e.refuses(
		refusal{"POST /vms", vmBody("a", override), 400, "can not be defined as Raw"},
		refusal{"POST /vms", vmBody("a", `"storage_domain":{"id":"<fast>"}`), 400, "does not contain the VM Template"},
		refusal{"POST /vms", vmBody("a", `"id":"<thin>"`), 400, "given Id already exists"},
		refusal{"POST /vms", vmBody("thin", ""), 409, "already in use"},
		refusal{"POST /vms", vmBody("a b", ""), 400, "special characters"},
		refusal{"POST /vms", vmBody(strings.Repeat("a", 65), ""), 400, "too long"},
		refusal{"POST /vms", vmBody("a", `"description":"a – b"`), 400, "special characters"},
		refusal{"POST /vms", vmBody("a", `"memory_policy":{"guaranteed":2147483648}`), 400, "Guaranteed cannot exceed"},
		refusal{"PUT /vms/<thin>", `{"memory":8589934592}`, 409, "cannot exceed maximum memory"},
		refusal{"PUT /vms/<thin>", `{"cpu":{"topology":{"threads":9}}}`, 409, "Maximum number of"},
		refusal{"PUT /vms/<thin>", `{"os":{"type":"windows_2022"}}`, 400, "Invalid time zone"},
		refusal{"PUT /vms/<thin>", `{"lease":{"storage_domain":{"id":"<data>"}}}`, 409, "high availability is off"},
		refusal{
			"PUT /vms/<thin>", `{"cpu":{"cpu_tune":{"vcpu_pins":{"vcpu_pin":[{"vcpu":0,"cpu_set":"1"}]}}}}`, 400,
			"host is not selected",
		},
		refusal{"PUT /vms/<thin>", `{"template":{"id":"<blank>"}}`, 400, "cannot be changed"},
	)
	e.FailNext(ovirt.CreateVM, "storage is away")
	e.ok("POST /vms", vmBody("failing", "")).as("failing")
	e.do("GET /vms/<failing>", "").is(404)
	e.get("/disks").has("disk.#=5")
}

func TestWorkInProgressHoldsLocks(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.freeze()
	e.ok("POST /vms", vmBody("new", "")).as("new")
	e.ok("POST /vms", vmBody("parallel", ""))
	e.ok("POST /vms/<new>/nics", `{"name":"nic2"}`)
	e.do("POST /vms/<vm>/diskattachments",
		`{"interface":"virtio","disk":`+diskBody("data", `"format":"cow"`)+`}`).is(201).as("added")
	e.get("/disks/<added>").has("status=locked", "alias=web_Disk2")
	e.do("POST /vms/<vm>/start", "{}").is(409).says("[Cannot run VM: The following disks are locked: web_Disk2.")
	e.ok("PUT /disks/<root>", `{"alias":"renamed"}`).has("alias=debian-12", "status=locked")
	e.refuses(
		refusal{"PUT /vms/<new>", `{"comment":"x"}`, 409, "Related operation is currently in progress"},
		refusal{"POST /vms/<new>/start", "{}", 409, "VM is locked"},
		refusal{"DELETE /templates/<debian>", "", 409, "in use to create VM"},
		refusal{"PUT /disks/<root>", `{"alias":"again"}`, 409, "Disk is locked"},
		refusal{"DELETE /vms/<vm>", "", 409, "Disk is locked"},
	)
}

func TestClearingSettings(t *testing.T) {
	e := start(t)
	e.newVM(`"high_availability":{"enabled":true},"lease":{"storage_domain":{"id":"<data>"}},` +
		`"time_zone":{"name":"Europe/Oslo"},"cpu":{"mode":"host_model"},
		"custom_properties":{"custom_property":[{"name":"sndbuf","value":"0"}]},` +
		`"placement_policy":{"hosts":{"host":[{"name":"host2"}]}},"os":{"type":"plan9"}`)
	e.get("/vms/<vm>").has("storage_error_resume_behaviour=kill", "placement_policy.hosts.host.0.id=<host2>",
		"cpu.mode=-", "os.type=other")
	e.ok("PUT /vms/<vm>", `{"lease":null,"os":{"boot":{"devices":{}}}}`).has("lease.storage_domain.id=<data>",
		"os.boot.devices.device.0=hd")
	e.ok("PUT /vms/<vm>", `{"lease":{},"custom_properties":{},"time_zone":{"name":""},`+
		`"placement_policy":{"affinity":"pinned"}}`).
		has("lease=-", "custom_properties=-", "time_zone.name=Etc/GMT", "placement_policy.hosts=-")
}

func TestHotPlug(t *testing.T) {
	e := start(t)
	e.runVM("")
	e.ok("PUT /vms/<vm>", `{"memory":536870912,"memory_policy":{"guaranteed":536870912}}`).
		has("memory=1073741824", "memory_policy.guaranteed=1073741824", "next_run_configuration_exists=false")
	e.ok("PUT /vms/<vm>", `{"memory":2147483648,"cpu":{"topology":{"sockets":4}}}`).has("memory=2147483648",
		"cpu.topology.sockets=4", "next_run_configuration_exists=false")
	e.ok("PUT /vms/<vm>", `{"memory":1073741824,"cpu":{"topology":{"sockets":2}}}`).has("memory=1073741824",
		"cpu.topology.sockets=2")
	e.FailNext(ovirt.HotPlugCPU, "the guest said no")
	e.ok("PUT /vms/<vm>", `{"cpu":{"topology":{"sockets":3}}}`).has("cpu.topology.sockets=2",
		"next_run_configuration_exists=false")
	e.refuses(
		refusal{"PUT /vms/<vm>", `{"memory":1178599424}`, 400, "not dividable"},
		refusal{
			"PUT /vms/<vm>", `{"memory":8589934592,"memory_policy":{"max":8589934592}}`, 409,
			"cannot exceed maximum memory",
		},
		refusal{"PUT /vms/<vm>", `{"cpu":{"topology":{"sockets":100}}}`, 400, "not available on the host"},
	)
	expect(t, "restarts", e.Restarts(e.ids["vm"]), 0)
}

func TestNextRun(t *testing.T) {
	e := start(t)
	e.runVM(`"initialization":{"host_name":"web","user_name":"ops"}`)
	e.ok("PUT /vms/<vm>", `{"comment":"now","cpu":{"topology":{"cores":2}}}`).has("comment=now", "cpu.topology.cores=1",
		"next_run_configuration_exists=true")
	e.get("/vms/<vm>?next_run=true").has("cpu.topology.cores=2")
	e.get("/vms?next_run=true").has("vm.0.cpu.topology.cores=1")

	e.ok("PUT /vms/<vm>", `{"comment":"a plain PUT loses what was pending"}`).has("next_run_configuration_exists=true")
	e.get("/vms/<vm>?next_run=true").has("cpu.topology.cores=1")

	e.ok("PUT /vms/<vm>?next_run=true", `{"memory":2147483648}`).has("memory=2147483648")
	e.do("PUT /vms/<vm>", `{"comment":"x"}`).is(400).says("memory next run configuration already exists")
	e.ok("POST /vms/<vm>/reboot", "{}")
	e.get("/vms/<vm>").has("status=up", "memory=2147483648", "next_run_configuration_exists=false",
		"initialization.host_name=web", "initialization.user_name=-")
	expect(t, "memory at the second boot", e.History(e.ids["vm"]).Boots[1].Memory, 2*gib)
}

func TestInitialization(t *testing.T) {
	e := start(t)
	e.runVM(`"initialization":{"root_password":"first","nic_configurations":{"nic_configuration":[
		{"name":"eth0","on_boot":true,"boot_protocol":"static","ip":{"address":"192.0.2.7"}}]}}`)
	e.get("/vms/<vm>").has("initialization.root_password=******",
		"initialization.nic_configurations.nic_configuration.0.ipv6=map[]")
	e.get("/vms/<vm>/reporteddevices").has("reported_device.0.ips.ip.0.address=192.0.2.7")
	restart := func(body string) ovirt.Boot {
		e.ok("POST /vms/<vm>/stop", "{}")
		e.ok("POST /vms/<vm>/start", body)
		boots := e.History(e.ids["vm"]).Boots
		return boots[len(boots)-1]
	}
	expect(t, "first start", e.History(e.ids["vm"]).Boots[0].Initialized, "cloud_init")
	expect(t, "later start", restart("{}").Initialized, "")
	e.ok("PUT /vms/<vm>", `{"initialization":{"root_password":"second"}}`)
	expect(t, "stored password stays", strings.Contains(restart(`{"use_initialization":true}`).Initialization, "first"),
		true)
	e.ok("PUT /vms/<vm>", `{"initialization":{}}`)
	e.ok("PUT /vms/<vm>", `{"initialization":{"root_password":"second"}}`)
	expect(t, "password changes after clearing",
		strings.Contains(restart(`{"use_cloud_init":true}`).Initialization, "second"), true)
	e.do("PUT /vms/<vm>", `{"initialization":{"nic_configurations":{"nic_configuration":[{"name":"eth0"}]}}}`).
		is(400).says("Start On Boot")
}

func TestPower(t *testing.T) {
	e := start(t)
	e.runVM("")
	vm := e.ids["vm"]
	after := func(action, status string) {
		t.Helper()
		e.ok("POST /vms/<vm>/"+action, "{}")
		e.get("/vms/<vm>").has("status=" + status)
	}
	e.refuses(
		refusal{"POST /vms/<vm>/start", "{}", 409, "because the VM is in Up status"},
		refusal{"DELETE /vms/<vm>?force=true", "", 409, "VM is running"},
	)
	after("suspend", "suspended")
	after("start", "up")
	e.Pause(vm)
	after("start", "up")
	after("migrate", "up")
	e.get("/vms/<vm>").has("host.id=<host2>")
	e.SetHostResponding(e.IDs.Host2, false)
	e.do("POST /vms/<vm>/stop", "{}").is(409).says("Unknown status")
	e.SetHostResponding(e.IDs.Host2, true)
	expect(t, "restarts", e.Restarts(vm), 0)

	e.SetGuest("web", ovirt.Guest{IgnoresACPI: true})
	after("shutdown", "up")
	after("stop", "down")
	after("stop", "down")
	e.SetGuest("web", ovirt.Guest{NoAddress: true})
	after("start", "up")
	e.get("/vms/<vm>/reporteddevices").has("reported_device.#=0")
	after("shutdown", "down")
	history := e.History(vm)
	expect(t, "boots, clean shutdowns, power-offs", [3]int{len(history.Boots), history.CleanShutdowns, history.PowerOffs},
		[3]int{2, 1, 1})

	e.SetGuest("web", ovirt.Guest{AddressDelay: 20 * time.Millisecond})
	after("start", "up")
	e.get("/vms/<vm>/reporteddevices").has("reported_device.0.ips.ip.0.version=v4")
}

func TestStartNeedsADiskAndAHost(t *testing.T) {
	e := start(t)
	e.ok("POST /vms", `{"name":"blank","cluster":{"id":"<cluster>"},"template":{"id":"<blank>"}}`).as("empty")
	e.do("POST /vms/<empty>/start", "{}").is(409).says("Cannot run VM without at least one bootable disk.")
	e.runVM(`"placement_policy":{"affinity":"pinned","hosts":{"host":[{"id":"<host2>"}]}}`)
	e.get("/vms/<vm>").has("host.id=<host2>")
	e.ok("POST /vms", vmBody("wide", `"cpu":{"topology":{"cores":128}}`)).as("wide")
	e.refuses(
		refusal{"POST /vms/<vm>/migrate", "{}", 409, "pinned to Host"},
		refusal{"POST /hosts/<host2>/deactivate", "{}", 409, "cannot be migrated"},
		refusal{"POST /vms/<wide>/start", "{}", 409, "no host that satisfies"},
	)
}

func TestDeletingAVMDeletesItsUnsharedDisks(t *testing.T) {
	e := start(t)
	e.newVM(`"delete_protected":true`)
	for name, fields := range map[string]string{"own": `"format":"cow"`, "shared": `"format":"raw","shareable":true`} {
		e.ok("POST /disks", diskBody("data", fields)).as(name)
		e.ok("POST /vms/<vm>/diskattachments", `{"interface":"virtio","disk":{"id":"<`+name+`>"}}`).has("active=false")
	}
	e.do("DELETE /vms/<vm>", "").is(409).says("Delete protection")
	e.ok("PUT /vms/<vm>", `{"delete_protected":false}`)
	e.do("DELETE /vms/<vm>?detach_only=true", "").is(409).says("based from template")
	e.ok("DELETE /vms/<vm>", "").has("status=complete")
	e.do("GET /disks/<own>", "").is(404)
	e.get("/disks/<shared>").has("status=ok")
}

func TestNICs(t *testing.T) {
	e := start(t)
	e.runVM("")
	mac := e.get("/vms/<vm>/nics").value("nic.0.mac.address")
	e.ok("POST /vms/<vm>/nics", `{"name":"nic2","vnic_profile":{"name":"backend"}}`).as("nic").
		has("vnic_profile=-", "interface=virtio", "plugged=true")
	e.ok("PUT /vms/<vm>/nics/<nic>", `{"vnic_profile":{"id":"<backend>"}}`)
	e.get("/vms/<vm>/nics/<nic>/reporteddevices").has("reported_device.#=2")
	e.refuses(
		refusal{"POST /vms/<vm>/nics", `{"name":"nic1"}`, 409, "already in use"},
		refusal{
			"POST /vms/<vm>/nics", `{"name":"nic3","mac":{"address":"` + mac + `"}}`, 409,
			"already in use by VM or snapshot",
		},
		refusal{"POST /vms/<vm>/nics", `{"name":"nic3","mac":{"address":"01:00:00:00:00:01"}}`, 400, "unicast"},
		refusal{"PUT /vms/<vm>/nics/<nic>", `{"interface":"e1000"}`, 409, "while the interface is plugged"},
		refusal{"DELETE /vms/<vm>/nics/<nic>", "", 409, "plugged to a running VM"},
	)
	e.ok("PUT /vms/<vm>/nics/<nic>", `{"interface":"e1000","plugged":false,"vnic_profile":{}}`).has("vnic_profile=-")
	e.ok("DELETE /vms/<vm>/nics/<nic>", "")
}

func TestOtherDevices(t *testing.T) {
	e := start(t)
	e.newVM(`"cpu":{"topology":{"cores":2}},"placement_policy":{"hosts":{"host":[{"id":"<host1>"}]}}`)
	e.ok("POST /disks", diskBody("data", `"format":"raw","content_type":"iso"`)).as("iso")
	e.ok("POST /vms/<vm>/watchdogs", `{"model":"i6300esb","action":"reset"}`)
	e.ok("POST /vms/<vm>/numanodes", `{"index":0,"memory":512,"cpu":{"cores":{"core":[{"index":0}]}}}`)
	e.ok("POST /vms/<vm>/hostdevices", `{"name":"usb_1_1"}`)
	e.ok("POST /vms/<vm>/graphicsconsoles", `{"protocol":"spice"}`)
	e.get("/vms/<vm>").has("display.type=spice", "numa_tune_mode=interleave")
	e.refuses(
		refusal{"POST /vms/<vm>/watchdogs", `{"model":"i6300esb","action":"none"}`, 409, "already exists"},
		refusal{
			"POST /vms/<vm>/numanodes", `{"index":1,"memory":512,"cpu":{"cores":{"core":[{"index":0}]}}}`, 400,
			"more than one NUMA node",
		},
		refusal{"PUT /vms/<vm>/cdroms/<blank>", `{"file":{"id":"<root>"}}`, 400, "Invalid ISO image path"},
	)
	e.ok("PUT /vms/<vm>", `{"display":{"type":"vnc"},"placement_policy":{"affinity":"migratable"}}`)
	e.get("/vms/<vm>?follow=graphics_consoles,host_devices").has("graphics_consoles.graphics_console.#=1",
		"host_devices.host_device.#=0")

	e.ok("POST /vms/<vm>/start", "{}")
	e.ok("PUT /vms/<vm>/cdroms/<blank>?current=true", `{"file":{"id":"<iso>"}}`).has("file.id=<iso>")
	e.get("/vms/<vm>/cdroms").has("cdrom.0.file=-")
}

func TestClusterChangeClearsPlacement(t *testing.T) {
	e := start(t)
	e.runVM(`"placement_policy":{"hosts":{"host":[{"id":"<host1>"}]}}`)
	e.ok("POST /clusters", `{"name":"other","data_center":{"id":"<dc>"},"cpu":{"architecture":"x86_64"}}`).as("other")
	e.ok("POST /clusters/<cluster>/affinitygroups", `{"name":"g","vms":{"vm":[{"id":"<vm>"}]}}`).as("group")
	e.do("PUT /vms/<vm>", `{"cluster":{"name":"other"}}`).is(409).says("Try stopping the VM")
	e.ok("POST /vms/<vm>/stop", "{}")
	e.ok("PUT /vms/<vm>", `{"cluster":{"name":"other"}}`).has("cluster.id=<other>", "placement_policy.hosts=-")
	e.get("/clusters/<cluster>/affinitygroups/<group>/vms").has("vm.#=0")
}

// The test uses a request's allocations as a measure of its work, which must not grow with the number of VMs.
func TestRequestsCostTheSameInAFleet(t *testing.T) {
	cost := func(vms int) float64 {
		sim, err := ovirt.New(ovirt.Options{Options: server.Options{VMs: vms, TaskTime: time.Hour}})
		if err != nil {
			t.Fatal(err)
		}
		defer sim.Close()
		name := "new"
		return testing.AllocsPerRun(5, func() {
			name += "x"
			for _, request := range [][3]string{
				{"POST", "/vms", vmBody(name, "")},
				{"GET", "/vms?search=name=vm-0001&follow=disk_attachments.disk,nics,reported_devices"},
				{"GET", "/storagedomains"}, {"GET", "/hosts"}, {"GET", "/"},
			} {
				if _, err := sim.Do(request[0], request[1], request[2]); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
	if few, many := cost(1), cost(1000); many > few*1.1 {
		t.Errorf("%.0f allocations with 1,000 VMs, %.0f with one", many, few)
	}
}

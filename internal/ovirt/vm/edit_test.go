package vm_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestEditsOfDisks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["standalone"] = r.createFloatingDisk("standalone", "")
	r.ids["other"] = r.createFloatingDisk("other", "")
	r.ids["system"] = r.createFloatingDisk("system", "")
	exists := func(key string, want bool) func(guest) {
		return func(g guest) {
			if got := g.engine.Get("/disks/"+g.disk(key)) != nil; got != want {
				g.T.Errorf("%s: disk %s exists: %t, want %t", g.name, key, got, want)
			}
		}
	}
	const override = `clone = true
		template_disk_attachment_override {
			disk_id           = "$template_disk"
			format            = "cow"
			storage_domain_id = "$data"
		}`
	const data = `, data = { size = "1GiB" }`
	r.runScenarios(map[string]scenario{
		"middle_removed": {
			before: running + `disks = {
				a = { size = "1GiB" }, b = { size = "2GiB" }, c = { size = "3GiB" }, d = { size = "4GiB" }
			}`,
			edit: []string{
				`a = { size = "1GiB" }, b = { size = "2GiB" }, c = { size = "3GiB" }`,
				`c = { size = "3GiB" }, a = { size = "1GiB" }`,
			},
			warns: []string{`detach disk "middle_removed_b"`, "stays on storage domain"},
			state: fields{"owned_disk_ids.#": 4},
			check: exists("b", true),
			engine: fields{
				"disk.#":                                 4,
				"disk.middle_removed_a.provisioned_size": gib,
				"disk.middle_removed_c.provisioned_size": 3 * gib,
				"disk.middle_removed_d.provisioned_size": 4 * gib,
			},
		},
		"deleted": {
			before: running + `disks = { data = { size = "1GiB", delete_on_remove = true } }`,
			edit:   []string{`data = { size = "1GiB", delete_on_remove = true }`, ""},
			warns:  []string{"will delete disk"},
			check:  exists("data", false),
		},
		"boot_forgotten": {
			before: running + withData,
			edit:   []string{"root = { bootable = true }, ", ""},
			warns:  []string{"keeps its boot disk"},
			engine: fields{"disk.#": 2},
		},
		"omitted": {
			before: running + withData,
			edit:   []string{withData, ""},
			warns:  []string{"omitted_data", "disks = {}"},
			engine: fields{"disk.#": 2},
		},
		"no_rename": {
			before:   running + withData,
			edit:     []string{"data =", "db ="},
			newDisks: []string{"db"},
			warns:    []string{"no rename", `alias = "no_rename_data"`},
			check:    exists("data", true),
		},
		"rename": {
			before:   running + withData,
			edit:     []string{"data = {", `db = { alias = "rename_data",`},
			newDisks: []string{"db"},
			check:    func(g guest) { g.expectState(fields{"disks.db.id": g.disk("data")}) },
		},
		"hot_added": {
			before:   running + `disks = { root = { bootable = true } }`,
			edit:     []string{"true }", "true }" + data},
			newDisks: []string{"data"},
			engine: fields{
				"disk.hot_added_data.active":                              true,
				"disk.hot_added_data.storage_domains.storage_domain.0.id": "$data",
			},
		},
		"sata_added": {
			before:   running + `disks = {}`,
			edit:     []string{"{}", `{ data = { size = "1GiB", interface = "sata" } }`},
			newDisks: []string{"data"},
			restart:  true,
			engine:   fields{"disk.sata_added_data.active": true, "status": "up"},
		},
		"new_bus": {
			before:  running + withData,
			edit:    []string{`"1GiB"`, `"2GiB", interface = "virtio", read_only = true`},
			restart: true,
			engine: fields{
				"disk.new_bus_data.interface":        "virtio",
				"disk.new_bus_data.read_only":        true,
				"disk.new_bus_data.provisioned_size": 2 * gib,
			},
		},
		"new_bus_unplugged": {
			before: running + withData,
			edit:   []string{`"1GiB"`, `"1GiB", interface = "virtio", active = false`},
			engine: fields{"disk.new_bus_unplugged_data.interface": "virtio", "disk.new_bus_unplugged_data.active": false},
		},
		"moved": {
			before: running + withData,
			edit:   []string{`"1GiB"`, `"1GiB", storage_domain_id = "$fast", alias = "db"`},
			engine: fields{"disk.db.storage_domains.storage_domain.0.id": "$fast"},
		},
		"other_disk_id": {
			before:   running + `disks = { data = { disk_id = "$standalone" } }`,
			edit:     []string{`"$standalone"`, `"$other", size = "2GiB"`},
			newDisks: []string{"data"},
			engine:   fields{"disk.#": 2, "disk.other.active": true, "disk.other.provisioned_size": 2 * gib},
			check:    exists("data", true),
		},
		"other_boot_disk": {
			before:   running + withData,
			edit:     []string{"root = {", `system = { disk_id = "$system",`},
			newDisks: []string{"system"},
			restart:  true,
			engine:   fields{"disk.#": 3, "disk.system.bootable": true},
		},
		"swapped_boot_disk": {
			before:  running + `disks = { root = { bootable = true }, b = { size = "1G", bootable = false } }`,
			edit:    []string{"false", "true", "{ bootable = true }", "{}"},
			restart: true,
			engine:  fields{"disk.swapped_boot_disk_b.bootable": true},
		},
		"no_controller": {
			before:  running + `disks = { root = { bootable = true, interface = "virtio_scsi" } }`,
			edit:    []string{"virtio_scsi", "virtio"},
			add:     "virtio_scsi_enabled = false",
			restart: true,
			engine:  fields{"virtio_scsi.enabled": false, "status": "up"},
		},
		"new_controller": {
			before: running + `template_id = "$blank"
				virtio_scsi_enabled = false
				disks = { root = { bootable = true, size = "1G", storage_domain_id = "$data" } }`,
			edit:     []string{"= false", "= true", "root = {", `b = { size = "1G", interface = "virtio_scsi" }, root = {`},
			newDisks: []string{"b"},
			restart:  true,
			engine:   fields{"disk.new_controller_root.interface": "virtio", "disk.new_controller_b.active": true},
		},
		"override_moved": {
			before: running + override,
			edit:   []string{"$data", "$fast"},
			engine: fields{"disk_attachments.disk_attachment.0.storage_domains.storage_domain.0.id": "$fast"},
		},
		"override_drifted": {
			before: override,
			engine: fields{"disk_attachments.disk_attachment.0.storage_domains.storage_domain.0.id": "$data"},
			outside: func(g guest) {
				g.send("POST", "/disks/"+g.attributes.Strings("owned_disk_ids")[0]+"/move", `{"storage_domain": {"id": "$fast"}}`)
			},
		},
		"override_format": {before: override, edit: []string{"cow", "raw"}, warns: []string{"cannot take", "format"}},
		"respelled": {
			before:    withData + `memory = "2GiB"`,
			edit:      []string{"1GiB", "1024 mib", "2GiB", "2G"},
			emptyPlan: true,
		},
		"grown_before_boot": {
			before:    running + `disks = { root = { bootable = true, size = "40GiB", alias = "system" } }`,
			emptyPlan: true,
			check: func(g guest) {
				sizes := g.engine.History(g.id).Boots[0].DiskSizes
				if len(sizes) != 1 || sizes["system"] != 40*gib {
					g.T.Errorf("grown_before_boot: booted with %v", sizes)
				}
			},
		},
		"clone": {
			before: `clone = true
				disks = { root = { bootable = true, alias = "copy", format = "raw", storage_domain_id = "$fast" } }`,
			emptyPlan: true,
			engine: fields{
				"disk.copy.format": "raw",
				"disk.copy.sparse": false,
				"disk.copy.storage_domains.storage_domain.0.id": "$fast",
			},
			state: fields{"template_id": "$template", "effective_template_id": "$blank"},
		},
	})
}

func TestRestartsAndHotPlug(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["iso"] = r.createFloatingDisk("install.iso", `, "content_type": "iso"`)
	const never = "restart = \"never\"\n"
	var before wire.Object
	r.runScenarios(map[string]scenario{
		"minimal": {
			add:    "os_type = \"rhel_9x64\"\nplacement_policy_affinity = \"user_migratable\"",
			engine: fields{"os.type": "rhel_9x64", "placement_policy.affinity": "user_migratable"},
		},
		"nothing_else": {
			before:  running + withData + withNIC,
			outside: func(g guest) { before = g.read() },
			add:     "description = \"new\"\ncpu_sockets = 2",
			check: func(g guest) {
				for _, doc := range []wire.Object{before, before.Object("next")} {
					doc.Set("description", "new")
					doc.Set("cpu.topology.sockets", "2")
				}
				after := g.read()
				for _, doc := range []wire.Object{before, after} {
					doc.Delete("initialization.configuration")
				}
				if diff := cmp.Diff(before, after); diff != "" {
					g.T.Errorf("nothing_else: more changed:\n%s", diff)
				}
			},
		},
		"less_memory": {
			before: "memory = \"4GiB\"",
			edit:   []string{"4GiB", "2GiB"},
			engine: fields{"memory_policy.guaranteed": 2 * gib, "memory_policy.max": 16 * gib},
		},
		"more_memory": {
			before: "memory = \"4GiB\"",
			edit:   []string{"4GiB", "64GiB"},
			engine: fields{"memory_policy.guaranteed": 4 * gib, "memory_policy.max": 256 * gib},
			state:  fields{"maximum_memory": 256 * gib},
		},
		"large_memory": {
			before:    "memory = \"64GiB\"",
			emptyPlan: true,
			engine:    fields{"memory_policy.guaranteed": 64 * gib, "memory_policy.max": 256 * gib},
		},
		"comment_running": {
			before: running + `comment = "a"`,
			edit:   []string{`"a"`, `""`},
			engine: fields{"comment": "", "status": "up"},
		},
		"comment_stopped": {
			before: `power_state = "stopped"`,
			add:    `comment = "b"`,
			engine: fields{"comment": "b"},
			check: func(g guest) {
				if len(g.engine.History(g.id).Boots) > 0 {
					g.T.Error("comment_stopped: the stopped VM was started")
				}
			},
		},
		"hot_plug": {
			before: running + "memory = \"2GiB\"\ncpu_sockets = 1",
			edit:   []string{"2GiB", "4GiB", "= 1", "= 2"},
			engine: fields{"memory": 4 * gib, "cpu.topology.sockets": 2, "next_run_configuration_exists": false},
		},
		"one_restart": {
			before:  running + "wait_for_ip = true\ncpu_cores = 1",
			edit:    []string{"= 1", "= 2"},
			add:     "memory = \"512MiB\"\nserial_console = true\ncomment = \"c\"",
			restart: true,
			warns:   []string{"restart", "cpu_cores", "memory", "serial_console"},
			check:   guest.expectCleanShutdown,
			engine:  fields{"cpu.topology.cores": 2, "memory": gib / 2, "console.enabled": true, "status": "up"},
			state:   fields{"pending_changes.#": 0, "ip_addresses.#": 1},
		},
		"restart_never": {
			before: running + never,
			add: `cpu_cores = 2
				serial_console = true
				memory = "2GiB"
				watchdog = { model = "i6300esb", action = "reset" }`,
			warns:  []string{"wait for a restart", "cpu_cores"},
			engine: fields{"cpu.topology.cores": 1, "next.cpu.topology.cores": 2, "memory": 2 * gib},
			state: fields{
				"pending_changes.#": 3,
				"pending_changes.0": "cpu_cores",
				"pending_changes.1": "serial_console",
				"pending_changes.2": "watchdog",
			},
		},
		"power_omitted": {
			outside: action("start"),
			add:     "cpu_cores = 2",
			restart: true,
			engine:  fields{"status": "up", "cpu.topology.cores": 2},
		},
		"stopping": {
			before: running,
			edit:   []string{"running", "stopped"},
			add:    "cpu_cores = 2",
			engine: fields{"status": "down", "cpu.topology.cores": 2},
		},
		"triggered":     {before: running + `restart_triggers = { v = "1" }`, edit: []string{`"1"`, `"2"`}, restart: true},
		"first_trigger": {before: running, add: `restart_triggers = { v = "1" }`},
		"pinned_away": {
			before:  running + "placement_policy_affinity = \"pinned\"\nplacement_policy_host_ids = [\"$host1\"]",
			edit:    []string{"$host1", "$host2"},
			restart: true,
			engine:  fields{"host.id": "$host2"},
		},
		"lease_added": {
			before: running,
			add:    "high_availability = true\nlease = \"$data\"",
			engine: fields{"high_availability.enabled": true, "lease.storage_domain.id": "$data"},
		},
		"lease_moved": {
			before: running + "high_availability = true\nlease = \"$data\"",
			edit:   []string{"$data", "$fast"},
			engine: fields{"lease.storage_domain.id": "$fast"},
		},
		"lease_removed": {
			before: running + "high_availability = true\nlease = \"$data\"",
			edit:   []string{"true\nlease = \"$data\"", "false"},
			engine: fields{"high_availability.enabled": false, "lease.storage_domain.id": ""},
		},
		"installed_from_cd": {
			before: running + `template_id = "$blank"
				disks = { root = { bootable = true, size = "5GiB", storage_domain_id = "$data" } }
				cd_iso = "$iso"
				boot_devices = ["cdrom", "hd"]`,
			edit:    []string{"$iso", "", `"cdrom", "hd"`, `"hd"`},
			restart: true,
			check: func(g guest) {
				boots := g.engine.History(g.id).Boots
				got := fmt.Sprint(boots[0].BootOrder, boots[0].CD == g.ids["iso"], boots[1].BootOrder, boots[1].CD == "")
				if got != "[cdrom hd] true [hd] true" {
					g.T.Errorf("installed_from_cd: booted with %s", got)
				}
			},
		},
	})
}

func TestPendingChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile("provider.tf", `provider "ovirt" { restart = "never" }`)
	const base = running + "initialization { user_name = \"ops\" }\n"
	r.useWeb(base + "cpu_cores = 1\nsoundcard_enabled = false").Apply()
	g := r.guest("web")
	r.useWeb(base + "cpu_cores = 2\nsoundcard_enabled = true\ngraphics_protocols = []").Apply().ExpectWarning("pending")
	g.expectState(fields{"pending_changes.#": 3})

	// Taking one edit back clears it, and a hot plug keeps the others.
	r.useWeb(base + "cpu_cores = 1\nsoundcard_enabled = true\ngraphics_protocols = []\ncpu_sockets = 2").Apply().
		ExpectNoWarning()
	g.expectState(fields{"pending_changes.#": 2})
	g.expectEngine(fields{"next.cpu.topology.cores": 1, "cpu.topology.sockets": 2, "soundcard_enabled": false})

	allowed := base + "restart = \"when_required\"\nsoundcard_enabled = true\ngraphics_protocols = []\n"
	r.useWeb(allowed + `restart_triggers = { v = 1 }`).Apply().ExpectNoWarning()
	g.expectRestarts(0)
	plan := r.useWeb(allowed+`restart_triggers = { v = 2 }`).Plan().ExpectWarning("will restart", "restart_triggers")
	if after, _ := plan.Change("ovirt_vm.web").After.(map[string]any); fmt.Sprint(after["restart_count"]) != "1" {
		t.Errorf("the JSON plan has restart_count %v, want 1", after["restart_count"])
	}
	r.ApplyPlan()
	g.expectRestarts(1)
	g.expectEngine(fields{
		"soundcard_enabled":                    true,
		"graphics_consoles.graphics_console.#": 0,
		"initialization.user_name":             "ops",
	})
	g.expectState(fields{"pending_changes.#": 0})
	r.Plan().ExpectEmpty()
}

func TestNoRestartThatThePlanDidNotAnnounce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(`disks = {}`).Apply()
	g := r.guest("web")
	r.useWeb("disks = {}\ncpu_cores = 2").Plan().ExpectNoWarning()
	g.request("POST", "/start", "")
	g.attachByHand("late")
	r.ApplyPlan().ExpectWarning("needs a restart", "cpu_cores")
	g.expectEngine(fields{"cpu.topology.cores": 1, "next.cpu.topology.cores": 2, "disk.late.active": true})

	r.engine.FailNext(ovirt.HotPlugMemory, "no slot")
	r.useWeb("cpu_cores = 2\nmemory = \"2GiB\"").Apply().ExpectWarning("needs a restart", "memory")
	g.expectEngine(fields{"memory": gib, "next.memory": 2 * gib, "next.cpu.topology.cores": 2})
	g.expectRestarts(0)
	r.Plan().ExpectEmpty()
}

func TestUnknownValues(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["standalone"] = r.createFloatingDisk("standalone", "")
	r.useWeb(running + withNIC + "wait_for_ip = true").Apply()
	g := r.guest("web")
	late := func(name, value string) string {
		return fmt.Sprintf("resource \"terraform_data\" %q { input = %s }\n", name, value)
	}
	inputs := late("comment", `"late"`) + late("disk", `"$standalone"`)
	const live = running + withNIC + `wait_for_ip = true
		comment = terraform_data.comment.output
		disks = { data = { disk_id = terraform_data.disk.output } }
	`
	change := r.useWeb(live, inputs).Plan().ExpectNoWarning().Change("ovirt_vm.web")
	unknown, _ := change.AfterUnknown.(map[string]any)
	if unknown["restart_count"] != nil || unknown["ip_address"] != nil {
		t.Errorf("a live change leaves unknown: %v", slices.Sorted(maps.Keys(unknown)))
	}
	r.ApplyPlan()

	change = r.useWeb(live+"memory = terraform_data.memory.output", inputs, late("memory", `"8GiB"`)).Plan().
		ExpectWarning("may restart", "memory").
		Change("ovirt_vm.web")
	unknown, _ = change.AfterUnknown.(map[string]any)
	if unknown["restart_count"] != true {
		t.Error("restart_count is known although memory is not")
	}
	r.ApplyPlan()
	g.expectEngine(fields{"memory": 8 * gib, "comment": "late", "disk.standalone.active": true})
	g.expectRestarts(1)

	// While it is unknown whether the VM keeps running, the plan can only say that it may restart.
	r.useWeb("cpu_cores = 2\npower_state = terraform_data.power.output", late("power", `"stopped"`)).Apply().
		ExpectWarning("may restart", "cpu_cores")
	g.expectEngine(fields{"status": "down", "cpu.topology.cores": 2})
	g.expectState(fields{"restart_count": 1})
	r.Plan().ExpectEmpty()
}

func TestRestartGroup(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	config := func(cores int) string {
		return r.resource("db", running+fmt.Sprintf(`count = 3
			name = "db${count.index}"
			restart_group = "db"
			wait_for_ip = true
			cpu_cores = %d`, cores))
	}
	r.Configure(config(1)).Apply()
	r.engine.ResetRequests()
	r.Configure(config(2)).Apply()
	// Each VM must be started, and asked for its address, before the next one shuts down.
	var order []string
	for _, request := range r.engine.Requests() {
		parts := strings.Split(request.Path, "/")
		if slices.Contains([]string{"shutdown", "start", "reporteddevices"}, parts[len(parts)-1]) {
			order = append(order, parts[len(parts)-2])
		}
	}
	if turns := slices.Compact(order); len(turns) != 3 {
		t.Errorf("the VMs took %d turns, want one each", len(turns))
	}

	// The provider tries a failed start once more, so two starts must fail.
	r.engine.FailNext(ovirt.StartVM, "no room")
	r.engine.FailNext(ovirt.StartVM, "no room")
	r.Configure(config(4)).TryApply().ExpectError("no room").ExpectError("was not restarted", `restart_group "db"`)
	r.engine.ExpectCount("/vms?search=status=up", 2)
	r.engine.Inject(server.Rule{Path: "/start$", Fault: server.Before(r.holdGroupListings())})
	r.Apply()
	for i := range 3 {
		r.guest(fmt.Sprintf("db[%d]", i)).expectEngine(fields{"status": "up", "cpu.topology.cores": 4})
	}
	r.Plan().ExpectEmpty()
}

func TestGuestThatIgnoresThePowerButtonNeedsForceStop(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.engine.SetGuest("web", ovirt.Guest{IgnoresACPI: true})
	const base = running + "shutdown_timeout = \"200ms\"\n"
	r.useWeb(base).Apply()
	g := r.guest("web")
	r.useWeb(base+"cpu_cores = 2").TryApply().ExpectError("did not shut down", "force_stop")
	g.expectRestarts(0)
	r.useWeb(base + "cpu_cores = 2\nforce_stop = true").Apply().ExpectWarning("will restart")
	g.expectEngine(fields{"status": "up", "cpu.topology.cores": 2})
	g.expectState(fields{"restart_count": 1})
	r.useWeb(base + "cpu_cores = 2").Apply()
	r.Destroy()
	r.engine.ExpectCount("/vms", 0)
}

package vm_test

import (
	"fmt"
	"testing"
)

// put returns an outside change that updates the VM.
func put(query, body string) func(guest) {
	return func(g guest) { g.request("PUT", query, body) }
}

// action returns an outside change that runs an action on the VM, such as "start".
func action(name string) func(guest) {
	return func(g guest) { g.request("POST", "/"+name, "") }
}

func TestDriftOfSettingsAndPower(t *testing.T) {
	t.Parallel()
	otherHost := func(g guest) string {
		return map[string]string{g.ids["host1"]: "$host2", g.ids["host2"]: "$host1"}[g.read().String("host.id")]
	}
	migrate := func(g guest) { g.request("POST", "/migrate", `{"host": {"id": "`+otherHost(g)+`"}}`) }
	newRig(t).runScenarios(map[string]scenario{
		"minimal": {
			emptyPlan: true,
			engine:    fields{"status": "down"},
			state:     fields{"placement_policy_affinity": "migratable", "power_state": "stopped"},
		},
		"inherited_devices": {before: running, emptyPlan: true, engine: fields{"disk.#": 1, "nic.#": 1}},
		"resized_stopped": {
			before:  "memory = \"2GiB\"\ncpu_cores = 2",
			outside: put("", `{"memory": 4294967296, "cpu": {"topology": {"cores": 4}}}`),
			engine:  fields{"memory": 2 * gib, "cpu.topology.cores": 2, "status": "down"},
			state:   fields{"memory": "2GiB"},
		},
		"resized_running": {
			before:  running + `memory = "2GiB"`,
			outside: put("", `{"memory": 4294967296}`),
			restart: true,
			engine:  fields{"memory": 2 * gib, "status": "up"},
		},
		"renamed": {before: running, outside: put("", `{"name": "other"}`), engine: fields{"name": "renamed"}},
		"omitted": {
			before:    running,
			outside:   put("", `{"comment": "theirs"}`),
			emptyPlan: true,
			state:     fields{"comment": "theirs"},
		},
		"ignored": {
			before:  running + "comment = \"ours\"\ndescription = \"a\"\nlifecycle { ignore_changes = [comment] }",
			outside: put("", `{"comment": "theirs"}`),
			edit:    []string{`"a"`, `"b"`},
			engine:  fields{"comment": "theirs", "description": "b"},
		},
		"stopped": {
			before:  running + "wait_for_ip = true",
			outside: action("stop"),
			boots:   1,
			engine:  fields{"status": "up"},
			state:   fields{"ip_addresses.#": 1},
		},
		"started":    {before: `power_state = "stopped"`, outside: action("start"), engine: fields{"status": "down"}},
		"left_alone": {outside: action("start"), emptyPlan: true, engine: fields{"status": "up"}},
		"paused":     {before: running, outside: func(g guest) { g.engine.Pause(g.id) }, engine: fields{"status": "up"}},
		"suspended":  {before: running, outside: action("suspend"), engine: fields{"status": "up"}},
		"suspended_and_edited": {
			before:  running + "cpu_cores = 1",
			outside: action("suspend"),
			edit:    []string{"= 1", "= 2"},
			restart: true,
			engine:  fields{"status": "up", "cpu.topology.cores": 2},
		},
		"suspended_to_stopped": {
			before:  running,
			outside: action("suspend"),
			edit:    []string{"running", "stopped"},
			engine:  fields{"status": "down"},
			check:   func(g guest) { g.expectCleanShutdown() },
		},
		"paused_left_alone": {
			outside: func(g guest) { action("start")(g); g.engine.Pause(g.id) },
			add:     `memory = "2GiB"`,
			warns:   []string{"pending"},
			engine:  fields{"status": "paused", "next.memory": 2 * gib},
		},
		"run_once": {
			before:    `boot_devices = ["hd"]`,
			emptyPlan: true,
			outside: func(g guest) {
				g.request("POST", "/start", `{"vm": {"os": {"boot": {"devices": {"device": ["network", "hd"]}}}}}`)
			},
		},
		"all_ignored": {
			before:    running + withData + "lifecycle { ignore_changes = all }",
			emptyPlan: true,
			outside:   func(g guest) { g.attachByHand("extra"); put("", `{"name": "theirs"}`)(g); g.engine.Pause(g.id) },
		},
		"migrated":      {before: running, outside: migrate, emptyPlan: true},
		"migrated_back": {before: running + `host_id = "$host2"`, outside: migrate, engine: fields{"host.id": "$host2"}},
		"queued": {
			before:  running + "cpu_cores = 2\nmemory = \"2GiB\"",
			outside: put("?next_run=true", `{"cpu": {"topology": {"cores": 4}}, "memory": 3221225472, "io": {"threads": 3}}`),
			engine:  fields{"next.cpu.topology.cores": 2, "next.memory": 2 * gib, "next.io.threads": 3},
			state:   fields{"pending_changes.#": 1, "pending_changes.0": "io_threads"},
		},
		"queued_omitted": {
			before:    running,
			outside:   put("?next_run=true", `{"cpu": {"topology": {"cores": 4}}}`),
			emptyPlan: true,
			state:     fields{"cpu_cores": 4, "pending_changes.0": "cpu_cores"},
		},
		"plug_beside_queued": {
			before:  running + "cpu_sockets = 1",
			outside: put("?next_run=true", `{"memory": 3221225472}`),
			edit:    []string{"= 1", "= 2"},
			engine:  fields{"cpu.topology.sockets": 2, "memory": gib, "next.memory": 3 * gib, "next.cpu.topology.sockets": 2},
		},
	})
}

func (g guest) expectCleanShutdown() {
	g.T.Helper()
	if history := g.engine.History(g.id); history.CleanShutdowns != 1 || history.PowerOffs != 0 {
		g.T.Errorf("%s: %d clean shutdowns and %d power cuts, want one clean shutdown",
			g.name, history.CleanShutdowns, history.PowerOffs)
	}
}

func TestDriftOfNICs(t *testing.T) {
	t.Parallel()
	const two = running + `nics = { nic1 = { vnic_profile_id = "$mgmt" }, nic2 = { vnic_profile_id = "$backend" } }` + "\n"
	change := func(body string) func(guest) { return func(g guest) { g.request("PUT", g.nic("nic2"), body) } }
	add := func(g guest) { g.request("POST", "/nics", `{"name": "extra"}`) }
	sameMACs := func(g guest) {
		g.expectEngine(fields{
			"nic.nic1.mac.address": g.attributes.String("nics.nic1.mac"),
			"nic.nic2.mac.address": g.attributes.String("nics.nic2.mac"),
		})
	}
	newRig(t).runScenarios(map[string]scenario{
		"unplugged": {before: two, outside: change(`{"plugged": false}`), engine: fields{"nic.nic2.plugged": true}},
		"unlinked":  {before: two, outside: change(`{"linked": false}`), engine: fields{"nic.nic2.linked": true}},
		"rewired": {
			before:  two,
			outside: change(`{"vnic_profile": {"id": "$mgmt"}}`),
			engine:  fields{"nic.nic2.vnic_profile.id": "$backend"},
		},
		"renamed": {before: two, outside: change(`{"name": "other"}`), engine: fields{"nic.#": 2}, check: sameMACs},
		"deleted": {
			before:  two,
			outside: func(g guest) { change(`{"plugged": false}`)(g); g.request("DELETE", g.nic("nic2"), "") },
			engine:  fields{"nic.nic2.vnic_profile.id": "$backend", "nic.nic2.plugged": true},
			check:   sameMACs,
		},
		"added": {before: two, outside: add, warns: []string{`remove NIC "extra"`}, engine: fields{"nic.#": 2}},
		"added_kept": {
			before:    two + "keep_unmanaged_devices = true",
			outside:   add,
			emptyPlan: true,
			engine:    fields{"nic.#": 3},
		},
		"added_omitted": {before: running, outside: add, emptyPlan: true, engine: fields{"nic.#": 2}},
		"added_none":    {before: "nics = {}", outside: add, engine: fields{"nic.#": 1, "nic.nic1.name": "nic1"}},
		"added_ignored": {
			before:  two + "comment = \"a\"\nlifecycle { ignore_changes = [nics] }",
			outside: add,
			edit:    []string{`"a"`, `"b"`},
			engine:  fields{"nic.#": 3},
		},
		"added_declared": {
			before:  withNIC,
			outside: add,
			edit:    []string{"nic1 =", "extra = {}, nic1 ="},
			engine:  fields{"nic.#": 2},
		},
		"middle_removed": {
			before: running + `nics = { nic1 = {}, nic2 = {}, nic3 = {} }`,
			edit:   []string{"nic2 = {}, ", ""},
			check:  func(g guest) { g.expectEngine(fields{"nic.#": 2, "nic.nic3.id": g.attributes.String("nics.nic3.id")}) },
		},
		"rewired_before_boot": {
			before:    running + `nics = { nic1 = { vnic_profile_id = "$backend" } }`,
			emptyPlan: true,
			check: func(g guest) {
				profiles := g.engine.History(g.id).Boots[0].Profiles
				if len(profiles) != 1 || profiles["nic1"] != g.ids["backend"] {
					g.T.Errorf("rewired_before_boot: booted with %v", profiles)
				}
			},
		},
		"rewired_keeps_mac": {
			before: running + `nics = {
				nic1 = { vnic_profile_id = "$mgmt", mac = "02:AB:00:00:00:01" }
				nic2 = { vnic_profile_id = "$mgmt" }
			}`,
			edit:  []string{"$mgmt", "$backend"},
			state: fields{"nics.nic1.mac": "02:AB:00:00:00:01"},
			check: func(g guest) {
				g.expectEngine(fields{
					"nic.nic1.mac.address":     "02:ab:00:00:00:01",
					"nic.nic2.mac.address":     g.attributes.String("nics.nic2.mac"),
					"nic.nic2.vnic_profile.id": "$backend",
				})
			},
		},
		"new_model": {
			before: two,
			edit:   []string{`"$backend"`, `"", interface = "e1000"`},
			warns:  []string{"unplug"},
			engine: fields{"nic.nic2.interface": "e1000", "nic.nic2.plugged": true, "nic.nic2.vnic_profile.id": ""},
		},
		"no_rename": {
			before: two,
			edit:   []string{"nic2", "nic3"},
			warns:  []string{"no rename", "mac ="},
			engine: fields{"nic.#": 2},
		},
		"rename": {
			before: `nics = { old = { mac = "02:00:00:00:00:02" } }`,
			edit:   []string{"old", "new"},
			check:  func(g guest) { g.expectEngine(fields{"nic.new.id": g.attributes.String("nics.old.id")}) },
		},
	})
}

func TestDriftOfDisks(t *testing.T) {
	t.Parallel()
	const declared = running + `disks = {
		root = { bootable = true }
		data = { size = "2GiB", alias = "db", format = "raw", storage_domain_id = "$data" }
	}` + "\n"
	attachment := func(method, body string) func(guest) {
		return func(g guest) { g.request(method, "/diskattachments/"+g.disk("data"), body) }
	}
	remove := func(g guest) {
		attachment("DELETE", "")(g)
		g.send("DELETE", "/disks/"+g.disk("data"), "")
	}
	inPlace := fields{"disk.#": 2, "disk.db.active": true, "disk.db.storage_domains.storage_domain.0.id": "$data"}
	var unmanaged string
	newRig(t).runScenarios(map[string]scenario{
		"deactivated": {before: declared, outside: attachment("PUT", `{"active": false}`), engine: inPlace},
		"detached":    {before: declared, outside: attachment("DELETE", ""), engine: inPlace},
		"renamed":     {before: declared, outside: attachment("PUT", `{"disk": {"alias": "other"}}`), engine: inPlace},
		"moved": {
			before:  running + `disks = { data = { size = "1GiB", alias = "db", storage_domain_id = "$data" } }`,
			engine:  inPlace,
			outside: func(g guest) { g.send("POST", "/disks/"+g.disk("data")+"/move", `{"storage_domain": {"id": "$fast"}}`) },
		},
		"deleted": {before: declared, outside: remove, newDisks: []string{"data"}, warns: []string{"empty"}, engine: inPlace},
		"restored": {
			before:   declared,
			outside:  func(g guest) { remove(g); g.attachByHand("db") },
			newDisks: []string{"data"},
			engine:   fields{"disk.#": 2, "disk.db.interface": "virtio", "disk.db.provisioned_size": 2 * gib},
		},
		"grown": {
			before:    declared,
			outside:   attachment("PUT", fmt.Sprintf(`{"disk": {"provisioned_size": %d}}`, 5*gib)),
			emptyPlan: true,
			state:     fields{"disks.data.size": "2GiB", "disks.data.actual_size": 5 * gib},
		},
		"snapshot": {
			before:    declared,
			outside:   func(g guest) { g.request("POST", "/snapshots", `{"description": "before"}`) },
			emptyPlan: true,
			engine:    fields{"disk.db.format": "cow"},
			state:     fields{"disks.data.format": "raw"},
		},
		"snapshot_restored": {
			before: declared,
			boots:  1,
			engine: inPlace,
			outside: func(g guest) {
				const body = `{"description": "before", "persist_memorystate": false}`
				snapshot := g.request("POST", "/snapshots", body).String("id")
				action("stop")(g)
				action("snapshots/" + snapshot + "/restore")(g)
			},
		},
		"boot_detached": {
			before:  withData,
			outside: func(g guest) { g.request("DELETE", "/diskattachments/"+g.disk("root"), "") },
			check: func(g guest) {
				g.expectEngine(fields{"disk.#": 2, "disk." + g.attributes.String("disks.root.alias") + ".bootable": true})
			},
		},
		"added": {
			before:  declared,
			outside: func(g guest) { unmanaged = g.attachByHand("extra") },
			warns:   []string{`detach disk "extra"`},
			engine:  inPlace,
			check: func(g guest) {
				g.expectFields("the unmanaged disk", g.engine.Get("/disks/"+unmanaged), fields{"status": "ok"})
			},
		},
		"added_kept": {
			before:    declared + "keep_unmanaged_devices = true",
			outside:   func(g guest) { g.attachByHand("extra") },
			emptyPlan: true,
		},
		"added_omitted": {before: running, outside: func(g guest) { g.attachByHand("extra") }, emptyPlan: true},
		"lost_ignored": {
			before:   declared + "comment = \"a\"\nlifecycle { ignore_changes = [disks] }",
			outside:  func(g guest) { remove(g); g.attachByHand("extra") },
			edit:     []string{`"a"`, `"b"`},
			newDisks: []string{"data"},
			engine:   fields{"disk.#": 2, "disk.extra.active": true},
		},
		"kubernetes_volumes": {
			before: declared,
			edit:   []string{"2GiB", "3GiB"},
			engine: fields{"disk.#": 4, "disk.db.provisioned_size": 3 * gib},
			outside: func(g guest) {
				g.attachByHand("pvc-0a1b2c3d-0000-4000-8000-000000000001")
				g.attachByHand("pvc-0a1b2c3d-0000-4000-8000-000000000002")
			},
		},
	})
}

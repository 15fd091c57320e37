package vm_test

import (
	"fmt"
	"testing"
)

// put is an administrator's update of the VM.
func put(query, body string) func(guest) {
	return func(g guest) { g.do("PUT", query, body) }
}

func action(name string) func(guest) {
	return func(g guest) { g.do("POST", "/"+name, "") }
}

func TestDriftOfSettingsAndPower(t *testing.T) {
	t.Parallel()
	otherHost := func(g guest) string {
		return map[string]string{g.ids["host1"]: "$host2", g.ids["host2"]: "$host1"}[g.view().String("host.id")]
	}
	migrate := func(g guest) { g.do("POST", "/migrate", `{"host": {"id": "`+otherHost(g)+`"}}`) }
	newRig(t).tell(map[string]story{
		"S01": {quiet: true, engine: facts{"status": "down"}, state: facts{"placement_policy_affinity": "migratable", "power_state": "stopped"}},
		"S09": {before: running, quiet: true, engine: facts{"disk.#": 1, "nic.#": 1}},
		"S18_stopped": {
			before: "memory = \"2GiB\"\ncpu_cores = 2",
			meddle: put("", `{"memory": 4294967296, "cpu": {"topology": {"cores": 4}}}`),
			engine: facts{"memory": 2 * gib, "cpu.topology.cores": 2, "status": "down"}, state: facts{"memory": "2GiB"},
		},
		"S18_running": {
			before: running + `memory = "2GiB"`, meddle: put("", `{"memory": 4294967296}`),
			restart: true, engine: facts{"memory": 2 * gib, "status": "up"},
		},
		"renamed": {before: running, meddle: put("", `{"name": "other"}`), engine: facts{"name": "renamed"}},
		"omitted": {before: running, meddle: put("", `{"comment": "theirs"}`), quiet: true, state: facts{"comment": "theirs"}},
		"ignored": {
			before: running + "comment = \"ours\"\ndescription = \"a\"\nlifecycle { ignore_changes = [comment] }",
			meddle: put("", `{"comment": "theirs"}`), edit: []string{`"a"`, `"b"`}, engine: facts{"comment": "theirs", "description": "b"},
		},
		"stopped":    {before: running + "wait_for_ip = true", meddle: action("stop"), boots: 1, engine: facts{"status": "up"}, state: facts{"ip_addresses.#": 1}},
		"started":    {before: `power_state = "stopped"`, meddle: action("start"), engine: facts{"status": "down"}},
		"left_alone": {meddle: action("start"), quiet: true, engine: facts{"status": "up"}},
		"paused":     {before: running, meddle: func(g guest) { g.engine.Pause(g.id) }, engine: facts{"status": "up"}},
		"suspended":  {before: running, meddle: action("suspend"), engine: facts{"status": "up"}},
		"suspended_and_edited": {
			before: running + "cpu_cores = 1", meddle: action("suspend"), edit: []string{"= 1", "= 2"},
			restart: true, engine: facts{"status": "up", "cpu.topology.cores": 2},
		},
		"suspended_to_stopped": {
			before: running, meddle: action("suspend"), edit: []string{"running", "stopped"}, engine: facts{"status": "down"},
			check: func(g guest) { g.shutDownCleanly() },
		},
		"paused_left_alone": {
			meddle: func(g guest) { action("start")(g); g.engine.Pause(g.id) }, add: `memory = "2GiB"`,
			warns: []string{"pending"}, engine: facts{"status": "paused", "next.memory": 2 * gib},
		},
		"run_once": {
			before: `boot_devices = ["hd"]`, quiet: true,
			meddle: func(g guest) {
				g.do("POST", "/start", `{"vm": {"os": {"boot": {"devices": {"device": ["network", "hd"]}}}}}`)
			},
		},
		"all_ignored": {
			before: running + withData + "lifecycle { ignore_changes = all }", quiet: true,
			meddle: func(g guest) { g.attachByHand("extra"); put("", `{"name": "theirs"}`)(g); g.engine.Pause(g.id) },
		},
		"migrated":      {before: running, meddle: migrate, quiet: true},
		"migrated_back": {before: running + `host_id = "$host2"`, meddle: migrate, engine: facts{"host.id": "$host2"}},
		"queued": {
			before: running + "cpu_cores = 2\nmemory = \"2GiB\"",
			meddle: put("?next_run=true", `{"cpu": {"topology": {"cores": 4}}, "memory": 3221225472, "io": {"threads": 3}}`),
			engine: facts{"next.cpu.topology.cores": 2, "next.memory": 2 * gib, "next.io.threads": 3},
			state:  facts{"pending_changes.#": 1, "pending_changes.0": "io_threads"},
		},
		"queued_omitted": {
			before: running, meddle: put("?next_run=true", `{"cpu": {"topology": {"cores": 4}}}`),
			quiet: true, state: facts{"cpu_cores": 4, "pending_changes.0": "cpu_cores"},
		},
		"plug_beside_queued": {
			before: running + "cpu_sockets = 1", meddle: put("?next_run=true", `{"memory": 3221225472}`), edit: []string{"= 1", "= 2"},
			engine: facts{"cpu.topology.sockets": 2, "memory": gib, "next.memory": 3 * gib, "next.cpu.topology.sockets": 2},
		},
	})
}

func (g guest) shutDownCleanly() {
	g.T.Helper()
	if history := g.engine.History(g.id); history.CleanShutdowns != 1 || history.PowerOffs != 0 {
		g.T.Errorf("%s: %d clean shutdowns and %d power cuts, want one clean shutdown", g.name, history.CleanShutdowns, history.PowerOffs)
	}
}

func TestDriftOfNICs(t *testing.T) {
	t.Parallel()
	const two = running + `nics = { nic1 = { vnic_profile_id = "$mgmt" }, nic2 = { vnic_profile_id = "$backend" } }` + "\n"
	change := func(body string) func(guest) { return func(g guest) { g.do("PUT", g.nic("nic2"), body) } }
	add := func(g guest) { g.do("POST", "/nics", `{"name": "extra"}`) }
	sameMACs := func(g guest) {
		g.holds(facts{"nic.nic1.mac.address": g.was.String("nics.nic1.mac"), "nic.nic2.mac.address": g.was.String("nics.nic2.mac")})
	}
	newRig(t).tell(map[string]story{
		"unplugged": {before: two, meddle: change(`{"plugged": false}`), engine: facts{"nic.nic2.plugged": true}},
		"unlinked":  {before: two, meddle: change(`{"linked": false}`), engine: facts{"nic.nic2.linked": true}},
		"rewired":   {before: two, meddle: change(`{"vnic_profile": {"id": "$mgmt"}}`), engine: facts{"nic.nic2.vnic_profile.id": "$backend"}},
		"renamed":   {before: two, meddle: change(`{"name": "other"}`), engine: facts{"nic.#": 2}, check: sameMACs},
		"deleted": {
			before: two, meddle: func(g guest) { change(`{"plugged": false}`)(g); g.do("DELETE", g.nic("nic2"), "") },
			engine: facts{"nic.nic2.vnic_profile.id": "$backend", "nic.nic2.plugged": true}, check: sameMACs,
		},
		"added":          {before: two, meddle: add, warns: []string{`remove NIC "extra"`}, engine: facts{"nic.#": 2}},
		"added_kept":     {before: two + "keep_unmanaged_devices = true", meddle: add, quiet: true, engine: facts{"nic.#": 3}},
		"added_omitted":  {before: running, meddle: add, quiet: true, engine: facts{"nic.#": 2}},
		"added_none":     {before: "nics = {}", meddle: add, engine: facts{"nic.#": 1, "nic.nic1.name": "nic1"}},
		"added_ignored":  {before: two + "comment = \"a\"\nlifecycle { ignore_changes = [nics] }", meddle: add, edit: []string{`"a"`, `"b"`}, engine: facts{"nic.#": 3}},
		"added_declared": {before: withNIC, meddle: add, edit: []string{"nic1 =", "extra = {}, nic1 ="}, engine: facts{"nic.#": 2}},
		"S11": {
			before: running + `nics = { nic1 = {}, nic2 = {}, nic3 = {} }`, edit: []string{"nic2 = {}, ", ""},
			check: func(g guest) { g.holds(facts{"nic.#": 2, "nic.nic3.id": g.was.String("nics.nic3.id")}) },
		},
		"S15": {
			before: running + `nics = { nic1 = { vnic_profile_id = "$backend" } }`, quiet: true,
			check: func(g guest) {
				if profiles := g.engine.History(g.id).Boots[0].Profiles; len(profiles) != 1 || profiles["nic1"] != g.ids["backend"] {
					g.T.Errorf("S15: booted with %v", profiles)
				}
			},
		},
		"S34": {
			before: running + `nics = { nic1 = { vnic_profile_id = "$mgmt", mac = "02:AB:00:00:00:01" }, nic2 = { vnic_profile_id = "$mgmt" } }`,
			edit:   []string{"$mgmt", "$backend"}, state: facts{"nics.nic1.mac": "02:AB:00:00:00:01"},
			check: func(g guest) {
				g.holds(facts{"nic.nic1.mac.address": "02:ab:00:00:00:01", "nic.nic2.mac.address": g.was.String("nics.nic2.mac"), "nic.nic2.vnic_profile.id": "$backend"})
			},
		},
		"new_model": {
			before: two, edit: []string{`"$backend"`, `"", interface = "e1000"`}, warns: []string{"unplug"},
			engine: facts{"nic.nic2.interface": "e1000", "nic.nic2.plugged": true, "nic.nic2.vnic_profile.id": ""},
		},
		"no_rename": {before: two, edit: []string{"nic2", "nic3"}, warns: []string{"no rename", "mac ="}, engine: facts{"nic.#": 2}},
		"rename": {
			before: `nics = { old = { mac = "02:00:00:00:00:02" } }`, edit: []string{"old", "new"},
			check: func(g guest) { g.holds(facts{"nic.new.id": g.was.String("nics.old.id")}) },
		},
	})
}

func TestDriftOfDisks(t *testing.T) {
	t.Parallel()
	const declared = running + `disks = { root = { bootable = true }, data = { size = "2GiB", alias = "db", format = "raw", storage_domain_id = "$data" } }` + "\n"
	attachment := func(method, body string) func(guest) {
		return func(g guest) { g.do(method, "/diskattachments/"+g.disk("data"), body) }
	}
	remove := func(g guest) {
		attachment("DELETE", "")(g)
		g.send("DELETE", "/disks/"+g.disk("data"), "")
	}
	inPlace := facts{"disk.#": 2, "disk.db.active": true, "disk.db.storage_domains.storage_domain.0.id": "$data"}
	var stray string
	newRig(t).tell(map[string]story{
		"deactivated": {before: declared, meddle: attachment("PUT", `{"active": false}`), engine: inPlace},
		"detached":    {before: declared, meddle: attachment("DELETE", ""), engine: inPlace},
		"renamed":     {before: declared, meddle: attachment("PUT", `{"disk": {"alias": "other"}}`), engine: inPlace},
		"moved": {
			before: running + `disks = { data = { size = "1GiB", alias = "db", storage_domain_id = "$data" } }`, engine: inPlace,
			meddle: func(g guest) { g.send("POST", "/disks/"+g.disk("data")+"/move", `{"storage_domain": {"id": "$fast"}}`) },
		},
		"deleted": {before: declared, meddle: remove, newDisks: []string{"data"}, warns: []string{"empty"}, engine: inPlace},
		"restored": {
			before: declared, meddle: func(g guest) { remove(g); g.attachByHand("db") },
			newDisks: []string{"data"}, engine: facts{"disk.#": 2, "disk.db.interface": "virtio", "disk.db.provisioned_size": 2 * gib},
		},
		"grown": {
			before: declared, meddle: attachment("PUT", fmt.Sprintf(`{"disk": {"provisioned_size": %d}}`, 5*gib)),
			quiet: true, state: facts{"disks.data.size": "2GiB", "disks.data.actual_size": 5 * gib},
		},
		"snapshot": {
			before: declared, meddle: func(g guest) { g.do("POST", "/snapshots", `{"description": "before"}`) },
			quiet: true, engine: facts{"disk.db.format": "cow"}, state: facts{"disks.data.format": "raw"},
		},
		"snapshot_restored": {
			before: declared, boots: 1, engine: inPlace,
			meddle: func(g guest) {
				snapshot := g.do("POST", "/snapshots", `{"description": "before", "persist_memorystate": false}`).String("id")
				action("stop")(g)
				action("snapshots/" + snapshot + "/restore")(g)
			},
		},
		"boot_detached": {
			before: withData, meddle: func(g guest) { g.do("DELETE", "/diskattachments/"+g.disk("root"), "") },
			check: func(g guest) {
				g.holds(facts{"disk.#": 2, "disk." + g.was.String("disks.root.alias") + ".bootable": true})
			},
		},
		"added": {
			before: declared, meddle: func(g guest) { stray = g.attachByHand("extra") }, warns: []string{`detach disk "extra"`}, engine: inPlace,
			check: func(g guest) { g.expect("the stray disk", g.engine.Get("/disks/"+stray), facts{"status": "ok"}) },
		},
		"added_kept":    {before: declared + "keep_unmanaged_devices = true", meddle: func(g guest) { g.attachByHand("extra") }, quiet: true},
		"added_omitted": {before: running, meddle: func(g guest) { g.attachByHand("extra") }, quiet: true},
		"lost_ignored": {
			before: declared + "comment = \"a\"\nlifecycle { ignore_changes = [disks] }", meddle: func(g guest) { remove(g); g.attachByHand("extra") },
			edit: []string{`"a"`, `"b"`}, newDisks: []string{"data"}, engine: facts{"disk.#": 2, "disk.extra.active": true},
		},
		"S08": {
			before: declared, edit: []string{"2GiB", "3GiB"}, engine: facts{"disk.#": 4, "disk.db.provisioned_size": 3 * gib},
			meddle: func(g guest) {
				g.attachByHand("pvc-0a1b2c3d-0000-4000-8000-000000000001")
				g.attachByHand("pvc-0a1b2c3d-0000-4000-8000-000000000002")
			},
		},
	})
}

package vm_test

import (
	"testing"
)

// createRichTemplate makes a template with a second disk, two NICs, memory limits and a password.
func (r *rig) createRichTemplate() {
	r.T.Helper()
	source := guest{rig: r, name: "source", id: r.send("POST", "/vms?clone=true", `{
		"name": "source", "cluster": {"id": "$cluster"}, "template": {"id": "$template"},
		"memory": 4294967296, "memory_policy": {"guaranteed": 4294967296, "max": 17179869184},
		"initialization": {"user_name": "inherited", "root_password": "of the template"}}`).String("id")}
	source.attachByHand("logs")
	source.request("POST", "/nics", `{"name": "nic2"}`)
	r.ids["template"] = r.send("POST", "/templates", `{"name": "rich", "vm": {"id": "`+source.id+`"}}`).String("id")
	source.request("DELETE", "", "")
}

func TestWhatAVMInheritsFromItsTemplate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createRichTemplate()
	r.runScenarios(map[string]scenario{
		"inherited_devices": {
			before:    running + withData + "nics = {}",
			emptyPlan: true,
			engine:    fields{"disk.#": 3, "nic.#": 2},
			state:     fields{"owned_disk_ids.#": 3},
		},
		"small_memory": {
			before:    `memory = "2GiB"`,
			emptyPlan: true,
			engine:    fields{"memory_policy.guaranteed": 2 * gib, "memory_policy.max": 8 * gib},
		},
		"large_memory": {
			before:    `memory = "64GiB"`,
			emptyPlan: true,
			engine:    fields{"memory_policy.guaranteed": 64 * gib, "memory_policy.max": 256 * gib},
		},
		"by_key": {
			before:    `disks = { logs = { size = "3GiB" } }`,
			emptyPlan: true,
			engine:    fields{"disk.#": 2, "disk.logs.provisioned_size": 3 * gib},
		},
		"by_alias": {
			before:    "clone = true\n" + `disks = { var = { alias = "logs", storage_domain_id = "$fast" } }`,
			emptyPlan: true,
			engine:    fields{"disk.#": 2, "disk.logs.storage_domains.storage_domain.0.id": "$fast"},
		},
		"password": {
			before:    running + `initialization { root_password = "our own" }`,
			emptyPlan: true,
			check: func(g guest) {
				g.ExpectText(g.engine.History(g.id).Boots[0].Initialization, "our own", "inherited")
			},
		},
	})
	r.Destroy()
	// Only the disks of the two templates are left.
	r.engine.ExpectCount("/disks", 3)
}

func TestCopyOfASnapshot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := r.resource("source", withData+"cpu_cores = 2")
	r.Configure(source).Apply()
	r.ids["snapshot"] = r.guest("source").request("POST", "/snapshots", `{"description": "golden"}`).String("id")
	const body = running + "template_id = null\n" +
		`disks = { root = { bootable = true }, data = { alias = "source_data", size = "2GiB" } }` + "\n"
	r.Converge(source + r.resource("web", body+`snapshot_id = "$snapshot"`))
	g := r.guest("web")
	g.expectEngine(fields{
		"status":                            "up",
		"cpu.topology.cores":                2,
		"disk.#":                            2,
		"disk.source_data.provisioned_size": 2 * gib,
	})
	r.Configure(source+r.resource("web", body+`snapshot_id = "$data"`)).Plan().ExpectOnly(g.address(), "replace").
		ExpectWarning("to change snapshot_id")
	r.Configure(source+r.resource("web", body)).Apply().ExpectOnly(g.address(), "update")
	r.Destroy()
	r.engine.ExpectCount("/disks", 1)
}

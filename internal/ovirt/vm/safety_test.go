package vm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

func TestPlanRefusesBadInput(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// Core does not plan after a validation error, so the errors of validation and those of planning
	// each need a run of their own.
	for _, stage := range []map[string][]string{{
		`memory = "4GB"`: {"Invalid memory", "ambiguous"},
		`memory = 2048`:  {"Invalid memory", "counts bytes"},
		"memory = \"2GiB\"\nmemory_guaranteed = \"4GiB\"": {"memory_guaranteed (4GiB)", "memory (2GiB)"},
		"memory = \"64GiB\"\nmaximum_memory = \"16GiB\"":  {"memory (64GiB)", "maximum_memory (16GiB)"},
		`name = "my vm"`:                                               {"Invalid name"},
		`cluster_id = "Default"`:                                       {"Invalid cluster_id", "data source"},
		`disks = { a = { size = 20 } }`:                                {`disks["a"].size`, "20GiB"},
		`disks = { "my disk" = { size = "1G" } }`:                      {`disks["my disk"]`, "alias"},
		`disks = { a = { bootable = true }, b = { bootable = true } }`: {"both have bootable"},
		`nics = { a = { mac = "01:00:00:00:00:01" } }`:                 {`nics["a"].mac`, "unicast"},
		"high_availability = false\nlease = \"$data\"":                 {"needs high_availability"},
		`disks = { a = { interface = "sata", read_only = true } }`:     {"cannot be read-only", "virtio"},
		`shutdown_timeout = "5"`:                                       {"shutdown_timeout", "duration"},
	}, {
		`disks = { root = { bootable = true, format = "raw" } }`:              {"only be cow", "clone"},
		`disks = { root = { bootable = true, storage_domain_id = "$fast" } }`: {"where its template's is", "clone"},
		`disks = { data = {} }`: {"needs a size"},
		"template_id = \"$blank\"\ndisks = { data = { size = \"1GiB\" } }": {"storage_domain_id"},
		"template_disk_attachment_override {\ndisk_id = \"$data\"\n}":      {"template's disks are"},
	}} {
		var config string
		for body := range stage {
			config += r.resource(fmt.Sprint("vm", len(config)), body)
		}
		result := r.Configure(config).TryPlan()
		for _, words := range stage {
			result.ExpectError(words...)
		}
	}
}

func TestEditsThatTheEngineCannotMake(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	disks := func(entry string) string { return "disks = { data = { " + entry + " } }" }
	r.useWeb(disks(`size = "4GiB", read_only = true`)).Apply()
	r.useWeb(disks(`size = "5GiB"`)).TryPlan().ExpectError("cannot grow", "read_only = false")
	r.useWeb(disks(`size = "4GiB", read_only = false`)).Apply()
	g := r.guest("web")
	r.useWeb(disks(`size = "2GiB", format = "raw"`)).TryPlan().ExpectError("shrink", "4GiB", "2GiB").ExpectError("format")
	r.useWeb(`disks = {
		root = { bootable = true, storage_domain_id = "$fast" }
		data = { size = "4GiB", storage_domain_id = "$fast" }
	}`).Plan().
		ExpectWarning(`refuse to move disk "root"`, "Copy the template's disk").ExpectNoWarning(`move disk "data"`)

	// A size above the last declared one is no shrink, even if the disk was grown further by hand.
	g.send("PUT", "/disks/"+g.disk("data"), fmt.Sprintf(`{"provisioned_size": %d}`, 9*gib))
	r.engine.ResetRequests()
	r.useWeb(disks(`size = "6GiB"`)).Apply()
	r.engine.ExpectNoWrites()

	r.useWeb(disks(`size = "6GiB"`) + "\ncomment = \"new\"").Plan()
	g.send("DELETE", "/disks/"+g.disk("data"), "")
	r.TryApply(acctest.PlanFile).ExpectError("Plan again")
	g.expectEngine(fields{"disk.#": 1, "comment": ""})
}

func TestReplacementKeepsData(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const standalone = `resource "ovirt_disk" "kept" {
		alias             = "kept"
		format            = "raw"
		size              = 1073741824
		storage_domain_id = "$data"
	}`
	disks := func(data string) string {
		return running + `disks = {
			root = { bootable = true, size = "40GiB" }
			kept = { disk_id = ovirt_disk.kept.id }
			data = { size = "1GiB"` + data + " }\n}\n"
	}
	r.useWeb(disks(""), standalone).Apply()
	old := r.guest("web")
	r.useWeb(disks("")+"clone = true", standalone).TryPlan().
		ExpectError("would delete its data", "web_data", "ignore_changes", "standalone", "tofu taint")

	byHand := old.attachByHand("by_hand")
	r.useWeb(disks(", delete_on_remove = true")+"clone = true", standalone).Apply().
		ExpectOnly(old.address(), "replace").ExpectWarning("will be replaced", "disks go with it", "web_data")
	old.expectCleanShutdown()
	g := r.guest("web")
	g.expectState(fields{"disks.kept.id": old.disk("kept"), "disks.root.actual_size": 40 * gib})
	g.expectEngine(fields{"disk.#": 3, "disk.kept.active": true})
	r.Plan().ExpectEmpty()

	// The VM's own disk is deleted with it, even if someone has detached the disk.
	g.request("DELETE", "/diskattachments/"+g.disk("data"), "")
	r.Destroy("-target=" + g.address())
	r.engine.ExpectCount("/disks", 3)
	for _, id := range []string{byHand, old.disk("kept")} {
		g.expectFields("a disk that is not the VM's", r.engine.Get("/disks/"+id), fields{"status": "ok"})
	}
}

func TestTaintDeletesOnlyItsOwnDisks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["system"] = r.createFloatingDisk("system", "")
	r.useWeb(`template_id = "$blank"
		disks = {
			root = { bootable = true, disk_id = "$system" }
			data = { size = "1GiB", storage_domain_id = "$data" }
		}`).Apply()
	old := r.guest("web")
	old.expectState(fields{"owned_disk_ids.#": 1, "owned_disk_ids.0": old.disk("data")})
	r.Run("taint", old.address())
	r.Apply()
	r.guest("web").expectEngine(fields{"disk.#": 2, "disk.system.id": "$system"})
	r.engine.ExpectCount("/disks", 3)
}

func TestDestroyChecksBeforeItStops(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running).Apply()
	g := r.guest("web")
	g.attachByHand("kept")
	r.Plan("-destroy").ExpectWarning("Destroying", "Detached and kept", `: "kept"`)
	g.request("PUT", "", `{"delete_protected": true}`)
	r.TryApply(acctest.PlanFile).ExpectError("delete protection")
	r.TryPlan("-destroy").ExpectError("delete protection")

	g.request("PUT", "", `{"delete_protected": false}`)
	snapshot := g.request("POST", "/snapshots", `{"description": "nightly"}`).String("id")
	r.TryApply("-destroy").ExpectError(`"kept"`, `snapshot "nightly"`)
	g.expectEngine(fields{"status": "up", "disk.#": 2})

	g.request("DELETE", "/snapshots/"+snapshot, "")
	r.Destroy()
	r.engine.ExpectCount("/disks", 2)
}

func TestImportMatchesDisksAndWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["standalone"] = r.createFloatingDisk("standalone", "")
	bodies := map[string]string{
		"thin": running + `memory = "2GiB"
			restart_triggers = { v = 1 }
			nics  = { nic2 = { vnic_profile_id = "$backend" } }
			disks = {
				root = { bootable = true, size = "20GiB" }
				data = { size = "1GiB" }
				named = { alias = "db", size = "1GiB" }
				kept = { disk_id = "$standalone" }
			}` + cloudInit,
		"clone": "clone = true\ntemplate_disk_attachment_override {\ndisk_id = \"$template_disk\"\nformat = \"raw\"\n}",
		"plain": "",
	}
	var config, imports string
	for name, body := range bodies {
		config += r.resource(name, body)
		imports += acctest.ImportBlock("ovirt_vm."+name, name)
	}
	r.Configure(config).Apply()
	thin := r.guest("thin")
	thin.attachByHand("undeclared")
	r.Forget("ovirt_vm.thin", "ovirt_vm.clone", "ovirt_vm.plain")
	r.engine.ResetRequests()

	r.Configure(strings.Replace(config, "data = {", "mistyped = {", 1)+imports).TryPlan().
		ExpectError(`"mistyped"`, "thin_data", "undeclared")
	r.Configure(strings.ReplaceAll(config, r.ids["template"], r.ids["blank"])+imports).TryPlan().
		ExpectError("would delete its data", "thin_data")
	updates := map[string]string{"ovirt_vm.thin": "update", "ovirt_vm.clone": "update", "ovirt_vm.plain": "update"}
	r.Converge(config + imports).ExpectActions(updates).ExpectNoWarning()
	r.engine.ExpectNoWrites()
	thin.expectState(fields{
		"id":             thin.id,
		"memory":         "2GiB",
		"disks.data.id":  thin.disk("data"),
		"disks.named.id": thin.disk("named"),
	})

	r.Configure(config+r.resource("nobody", "")).Try("import", "-no-color", "ovirt_vm.nobody", "nobody").
		ExpectError("no VM with that id or name")
	r.Configure(config).Destroy()
	// The template's disk, the standalone disk and the undeclared disk are left.
	r.engine.ExpectCount("/disks", 3)
}

func TestOnlyAReportedOriginReplacesAnImportedVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["source"] = r.createBlankVM("source").id
	r.ids["other"] = r.send("POST", "/templates", `{"name": "other", "vm": {"id": "$source"}}`).String("id")
	var config string
	want := map[string]string{}
	for name, tc := range map[string]struct{ query, origin, declared, action string }{
		"thin":           {"", "$template", "$other", "replace"},
		"clone":          {"?clone=true", "$template", "$other", "replace"},
		"clone_of":       {"?clone=true", "$template", "$template", "update"},
		"clone_as_shown": {"?clone=true", "$template", "$blank", "update"},
		"unreported":     {"", "$blank", "$other", "update"},
	} {
		body := fmt.Sprintf(`{"name": %q, "cluster": {"id": "$cluster"}, "template": {"id": %q}}`, name, tc.origin)
		r.send("POST", "/vms"+tc.query, body)
		config += r.resource(name, fmt.Sprintf("template_id = %q", tc.declared))
		config += acctest.ImportBlock("ovirt_vm."+name, name)
		want["ovirt_vm."+name] = tc.action
	}
	r.Converge(config).
		ExpectActions(want).
		ExpectWarning(`VM "thin" will be replaced`).
		ExpectWarning(`VM "unreported" was imported`, "only recorded")
	r.guest("thin").expectEngine(fields{"template.id": "$other"})
	r.guest("unreported").expectEngine(fields{"template.id": "$blank"})
}

func TestAnUndeclaredPasswordIsKeptOrItsLossAnnounced(t *testing.T) {
	t.Parallel()
	setPassword := func(g guest) { g.request("PUT", "", `{"initialization": {"root_password": "by hand"}}`) }
	newRig(t).runScenarios(map[string]scenario{
		"restarted": {
			before:  running,
			outside: setPassword,
			add:     "cpu_cores = 2\ngraphics_protocols = [\"spice\"]",
			restart: true,
			engine:  fields{"cpu.topology.cores": 2, "initialization.root_password": "******"},
		},
		"queued": {
			before:  running + `restart = "never"`,
			outside: setPassword,
			add:     "cpu_cores = 2",
			warns:   []string{"lose the password", "root_password_wo"},
			engine:  fields{"next.cpu.topology.cores": 2},
		},
	})
}

func TestPlanExplainsAChangeThatCannotBeApplied(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const never = running + "restart = \"never\"\n"
	r.useWeb(never).Apply()
	r.useWeb(never + `disks = { root = { bootable = true, interface = "sata" } }`).Apply()
	r.Plan().
		ExpectWarning(`cannot change disks["root"]`, "stays in every plan", "when_required").
		ExpectNoWarning("Restart it yourself")
	r.guest("web").expectRestarts(0)
}

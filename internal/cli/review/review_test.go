package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	proxmoxschemas "github.com/virtform/virtform/internal/proxmox/schemas"
)

const (
	diskID    = "11111111-1111-1111-1111-111111111111"
	profileID = "22222222-2222-2222-2222-222222222222"
	// vmState is the inside of an object, with a boot disk and a data disk.
	vmState = `"id": "vm", "name": "db", "status": "up", "restart_group": "sql",
		"disks": {"root": {"id": "boot", "bootable": true}, "data": {"id": "` + diskID + `"}},
		"destroy_effects": [
			{"kind": "delete_data", "id": "boot", "name": "\"debian\" (10GiB, id boot)", "size": 10737418240},
			{"kind": "delete_data", "id": "` + diskID + `", "name": "\"db_data\" (50GiB, id x)", "size": 53687091200}]`
)

func plan(sections ...string) string {
	return `{"format_version": "1.2", "planned_values": {}, ` + strings.Join(append(sections, `"checks": []`), ", ") + "}"
}

// entry returns an element of resource_changes or resource_drift. Its members go beside the change.
func entry(typeName, actions, values string, members ...string) string {
	return fmt.Sprintf(`{"address": "%s.x", "mode": "managed", "type": %[1]q, %s "change": {"actions": [%s], %s}}`,
		typeName, strings.Join(members, ""), actions, values)
}

func changes(entries ...string) string {
	return `"resource_changes": [` + strings.Join(entries, ",") + "]"
}

func action(typeName, arguments string, members ...string) string {
	return fmt.Sprintf(`"action_invocations": [{"address": "action.a", "type": %q, %s "config_values": {%s}}]`,
		typeName, strings.Join(members, ""), arguments)
}

func read(text string) (*Report, error) {
	return Read(strings.NewReader(text), &ovirtschemas.Catalog, &proxmoxschemas.Catalog)
}

func mustRead(t *testing.T, text string) *Report {
	t.Helper()
	report, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	report.Deny(Categories)
	return report
}

func TestEachChangeFallsUnderItsCategories(t *testing.T) {
	const everything = "data-loss, destroy, restart, stop, detach"
	before := `"before": {` + vmState + `}`
	update := func(after, unknown string) string {
		return changes(entry("ovirt_vm", `"update"`,
			before+`, "after": {`+vmState+`, `+after+`}, "after_unknown": {`+unknown+`}`))
	}
	for name, c := range map[string]struct{ section, denied, text string }{
		"empty": {changes(), "", "No changes."},
		"restart with a power cut": {
			update(`"planned_effects": {"restart": [{"id": "vm", "reason": "memory"}], "power_off": [{"id": "vm"}]}`, ""),
			"restart", `vm, in group "sql" (memory)`,
		},
		"possible rebuild": {
			update(`"planned_effects": {}`,
				`"template_id": true, "planned_effects": {"rebuild": true, "delete_data": true, "rollback": true}`),
			"data-loss, restart", `its boot disk "debian", 10 GiB (depends on template_id)`,
		},
		"possible deletion": {
			update(`"planned_effects": {}`, `"disks": true, "planned_effects": {"rebuild": true, "delete_data": true}`),
			"data-loss", `any disk, such as disk "debian", disk "db_data"`,
		},
		"unknown effects":       {update(`"cpu_cores": 2`, `"planned_effects": true`), everything, "plan again"},
		"update of older state": {update(`"planned_effects": null`, ""), everything, "-refresh=false"},
		"newer kind of effect":  {update(`"planned_effects": {"shred": [{"id": "vm"}]}`, ""), everything, "shred"},
		"destroy of older state": {
			changes(entry("ovirt_disk", `"delete"`, `"before": {"id": "d", "destroy_effects": null}`)), everything, "unknown",
		},
		"peer's type": {
			changes(entry("proxmox_vm_qemu", `"update"`, `"before": {"id": "1"}, "after": {}`)), everything, "unknown",
		},
		"create before destroy": {
			changes(entry("ovirt_vm", `"create", "delete"`, before+`, "after": {"planned_effects": {}}`)),
			"data-loss, destroy, restart, stop", `disk "db_data", 50 GiB`,
		},
		"deposed": {
			changes(entry("ovirt_vm", `"delete"`, before, `"deposed": "abc",`)), "data-loss, destroy, stop", "(deposed abc)",
		},
		"destroy of a start": {
			changes(entry("ovirt_vm_start", `"delete"`,
				`"before": {"id": "vm", "destroy_effects": [{"kind": "stop", "id": "vm"}]}`)),
			"destroy, stop", "the VM stays",
		},
		"cascade": {
			changes(entry("ovirt_network", `"delete"`, `"before": {"id": "n"}`)), "destroy", "vNIC profiles are deleted",
		},
		"forget": {changes(entry("ovirt_vm", `"forget"`, before)), "", "it stays on the engine"},
		"move and import": {
			changes(entry("ovirt_vm", `"no-op"`, `"importing": {"id": "vm"}`, `"previous_address": "ovirt_vm.old",`)),
			"", "1 import, 1 move",
		},
		"newer action":   {changes(entry("ovirt_tag", `"shred"`, before)), everything, `"shred"`},
		"other provider": {changes(entry("aws_instance", `"delete"`, before)), "", "other providers are not reviewed: 1"},
		"deferred": {
			`"complete": false, "deferred_changes": [{"reason": "provider_config_unknown", "resource_change": ` +
				entry("ovirt_vm", `"delete"`, before) + "}]",
			"", "The plan is partial",
		},
		"snapshot action": {action("ovirt_vm_snapshot", `"vm_id": "vm"`), "", "invoke"},
		"start action":    {action("proxmox_guest_power", `"vm_id": 100, "operation": "start"`), "", "guest 100"},
		"forced shutdown": {
			action("ovirt_vm_power", `"operation": "shutdown", "force_stop": true`), "stop", "may power off",
		},
		"unknown operation": {
			action("ovirt_vm_power", "", `"config_unknown": {"operation": true},`), "restart, stop", "may stop",
		},
		"rollback action": {
			action("proxmox_guest_rollback", `"snapshot_name": "monday"`), "data-loss, restart", "snapshot monday",
		},
		"plain backup": {action("proxmox_guest_backup", `"mode": null, "prune": false`), "", "invoke"},
		"backup that prunes": {
			action("proxmox_guest_backup", `"mode": "stop", "prune": true`), "data-loss, restart", "older backups",
		},
		"action of a newer provider": {action("ovirt_vm_shred", ""), everything, "unknown"},
	} {
		report := mustRead(t, plan(c.section))
		if JoinCategories(report.Denied) != c.denied || !strings.Contains(report.Text(), c.text) {
			t.Errorf("%s: want %q denied, and %q in:\n%s", name, c.denied, c.text, report.Text())
		}
	}
}

// driftPlan returns a plan that puts back what a refresh found. Its sections are in alphabetical order.
func driftPlan(declared, found, sensitive string, sections ...string) string {
	values := `"before": {%s}, "after": {%s, "planned_effects": {}}, "after_sensitive": {%s}`
	return plan(append(sections,
		changes(entry("ovirt_vm", `"update"`, fmt.Sprintf(values, found, declared, sensitive))),
		`"resource_drift": [`+entry("ovirt_vm", `"update"`, fmt.Sprintf(values, declared, found, ""))+"]")...)
}

func profileState(sensitive string) string {
	return `"prior_state": {"values": {"root_module": {"child_modules": [{"resources": [{"address": "data.p",
		"mode": "data", "type": "ovirt_vnic_profile", "values": {"id": "` + profileID + `", "name": "dmz"},
		"sensitive_values": {` + sensitive + `}}]}]}}}`
}

func TestDriftShowsNamesAndNoComputedValues(t *testing.T) {
	report := mustRead(t, driftPlan(
		`"status": "up", "nics": {"eth": {"vnic_profile_id": "`+profileID+`", "ip_addresses": ["a"]}}`,
		`"status": "down", "nics": {"eth": {"vnic_profile_id": "`+diskID+`", "ip_addresses": []}}`,
		"", profileState("")))
	want := Drift{
		Address: "ovirt_vm.x", Attribute: `nics["eth"].vnic_profile_id`, Declared: `"dmz"`, Found: `"` + diskID + `"`,
	}
	if len(report.Drift) != 1 || report.Drift[0] != want {
		t.Errorf("got %+v, want %+v", report.Drift, want)
	}
}

func TestSensitiveValuesAreNeverShown(t *testing.T) {
	for name, c := range map[string]struct{ plan, secret string }{
		"found value": {driftPlan(`"comment": "a"`, `"comment": "hush"`, `"comment": true`), "hush"},
		"number":      {driftPlan(`"cpu_cores": 2`, `"cpu_cores": 77`, `"cpu_cores": true`), "77"},
		"nested": {
			driftPlan(`"nics": {}`, `"nics": {"eth": {"mac": "hush"}}`, `"nics": {"eth": {"mac": true}}`), "hush",
		},
		"key": {driftPlan(`"nics": {"hush": {"id": "n"}}`, `"nics": {"hush": {"id": null}}`, `"nics": true`), "hush"},
		"name of an id": {
			driftPlan(`"cluster_id": "`+profileID+`"`, `"cluster_id": "x"`, "", profileState(`"name": true`)), "dmz",
		},
		"variable": {
			driftPlan(`"comment": "a"`, `"comment": "say \"hush\""`, "", `"variables": {"v": {"value": ["\"hush\""]}}`,
				`"configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}}`), "hush",
		},
		"short name in a disk's": {
			plan(changes(entry("ovirt_vm", `"delete"`, `"before": {`+vmState+`}, "before_sensitive": {"name": true}`))), "db",
		},
		"argument of an action": {
			plan(action("proxmox_guest_rollback", `"snapshot_name": "hush"`, `"config_sensitive": {"snapshot_name": true},`)),
			"hush",
		},
	} {
		report := mustRead(t, c.plan)
		for format, render := range Formats {
			if text := render(report); strings.Contains(text, c.secret) || len(report.Denied) == 0 {
				t.Errorf("%s: want a finding without %q in the %s form:\n%s", name, c.secret, format, text)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	hostile := `"name": "a\n::error::\u001b[2J\u202e ` + "`` <b> | @all" + `"`
	report := mustRead(t, plan(changes(entry("ovirt_vm", `"delete"`,
		`"before": {"destroy_effects": [{"kind": "detach", "id": "d", `+hostile+`}]}`))))
	const shown = `a\n::error::\x1b[2J\u202e ` + "`` <b> | @all"
	if text := report.Text(); !strings.Contains(text, shown) {
		t.Errorf("want %s in:\n%s", shown, text)
	}
	if text := report.Markdown(); !strings.Contains(text, ": ``` "+shown+" ```\n") {
		t.Errorf("want one code span with %s in:\n%s", shown, text)
	}
}

func TestPlanIsReadAsShellsSaveIt(t *testing.T) {
	text := plan(changes(entry("ovirt_vm", `"delete"`, `"before": {`+vmState+`}`)))
	want := mustRead(t, text).JSON()
	windows := strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{"\ufeff" + windows, powerShell} {
		if got := mustRead(t, saved).JSON(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for length := range len(text) {
		if _, err := read(text[:length]); err == nil {
			t.Fatalf("the first %d bytes pass as a plan", length)
		}
	}
}

func TestWhatIsNoPlanIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                       "empty",
		plan()[:30]:                 "truncated",
		"PK\x03\x04\x14":            "binary plan",
		"OpenTofu will perform":     "not valid JSON",
		"null":                      "not a plan",
		"{}":                        "not a plan",
		"[]":                        "not a plan",
		plan(changes("{}")):         "not a plan",
		plan(changes("null")):       "not a plan",
		plan(changes(), changes()):  "not a plan",
		plan() + plan():             "a second one",
		plan(`"errored": true`):     "planning failed",
		`{"format_version": "1.0"}`: "a state",

		`{"version": 4, "lineage": "x", "resources": []}`:    "a state",
		`{"format_version": "1.0", "values": {}}`:            "a state",
		`{"@level": "info"}` + "\n" + `{"@level": "info"}`:   "plan -json",
		`{"format_version": "2.0", "resource_changes": [ ]}`: "newer virtform",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// BenchmarkTenThousandVMs reviews a plan that repairs drift on every VM, each with all of its attributes.
func BenchmarkTenThousandVMs(b *testing.B) {
	values := map[string]any{}
	for _, definition := range ovirtschemas.Catalog.Resources {
		if definition.Names[0] == "ovirt_vm" {
			for _, field := range definition.Type().Fields {
				values[field.Name] = nil
			}
		}
	}
	if err := json.Unmarshal([]byte("{"+vmState+`, "planned_effects": {}}`), &values); err != nil {
		b.Fatal(err)
	}
	vm := func(memory string) string {
		values["memory"] = memory
		data, err := json.Marshal(values)
		if err != nil {
			b.Fatal(err)
		}
		return string(data)
	}
	section := func(before, after string) string {
		one := entry("ovirt_vm", `"update"`, `"before": `+vm(before)+`, "after": `+vm(after))
		entries := make([]string, 10_000)
		for i := range entries {
			entries[i] = strings.Replace(one, "ovirt_vm.x", fmt.Sprintf("ovirt_vm.x[%d]", i), 1)
		}
		return strings.Join(entries, ",")
	}
	text := plan(`"resource_drift": [`+section("4GiB", "2GiB")+"]", changes(section("2GiB", "4GiB")))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		report, err := read(text)
		if err != nil || len(report.Drift) != 10_000 {
			b.Fatalf("want drift on every VM: %v", err)
		}
		report.Text()
	}
}

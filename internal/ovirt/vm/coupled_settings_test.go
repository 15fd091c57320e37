package vm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/server"
)

func TestSettingsThatDependOnOthers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["type"] = r.send("POST", "/instancetypes", `{"name": "three", "memory": 3221225472}`).String("id")
	r.runScenarios(map[string]scenario{
		"windows": {
			before:    `os_type = "windows_2019x64"`,
			emptyPlan: true,
			engine:    fields{"time_zone.name": "GMT Standard Time"},
		},
		"to_windows": {
			before:  running,
			add:     `os_type = "windows_2022"`,
			restart: true,
			engine:  fields{"os.type": "windows_2022", "time_zone.name": "GMT Standard Time"},
		},
		"from_windows": {
			before: `os_type = "windows_2022"`,
			edit:   []string{"windows_2022", "rhel_9x64"},
			engine: fields{"time_zone.name": "Etc/GMT"},
		},
		"sso": {before: running, add: "sso = false", restart: true, engine: fields{"sso.methods.method.#": 0}},
		"type_added_by_hand": {
			before:  `memory = "2GiB"`,
			outside: func(g guest) { g.request("PUT", "", `{"instance_type": {"id": "$type"}}`) },
			engine:  fields{"memory": 2 * gib, "instance_type.id": ""},
		},
		"latest":    {add: "use_latest_template_version = true", engine: fields{"use_latest_template_version": true}},
		"no_serial": {before: `serial_policy = "vm"`, edit: []string{`"vm"`, `"none"`}},
		"as_typed": {
			before: `nics = { a = { mac = "02-00-5E-AA-BB-01" }, b = { mac = "0200.5eaa.bb02" } }
				initialization { authorized_ssh_keys = "\ufeff# ops\r\nssh-ed25519 AAAA ops\r\n" }`,
			emptyPlan: true,
			engine: fields{
				"nic.a.mac.address": "02:00:5e:aa:bb:01", "nic.b.mac.address": "02:00:5e:aa:bb:02",
				"initialization.authorized_ssh_keys": "ssh-ed25519 AAAA ops",
			},
		},
	})
}

func TestInstanceTypeOverridesWithoutARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["type"] = r.send("POST", "/instancetypes", `{"name": "three", "memory": 3221225472}`).String("id")
	const body = running + "instance_type_id = \"$type\"\nmemory = \"4GiB\"\ncpu_cores = 4\n"
	r.useWeb(body).ApplyAndConverge().ExpectWarning("takes cpu_cores, memory from its instance type")
	g := r.guest("web")
	r.useWeb(body + `comment = "edited"`).Apply().ExpectWarning("from its instance type")
	g.expectEngine(fields{"memory": 3 * gib})
	g.expectState(fields{"memory": "3GiB"})
	g.expectRestarts(0)

	r.useWeb(strings.Replace(body, "$type", "", 1)).ApplyAndConverge().ExpectWarning("will restart", "cpu_cores")
	g.expectEngine(fields{"memory": 4 * gib, "cpu.topology.cores": 4})
}

func TestIgnoredChangeRestartsOnlyOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running).Apply()
	r.engine.Inject(server.Rule{
		Method: "PUT", Path: "/vms/[^/]+$", Times: server.Always, Fault: server.Respond(200, "application/json", "{}"),
	})
	for range 3 {
		r.useWeb(running+"cpu_cores = 2").TryApply().ExpectError("cpu_cores", "holds another value")
		r.guest("web").expectRestarts(1)
	}
}

func TestStaticAddress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := func(cores int) string {
		return r.resource("web", fmt.Sprintf(running+`wait_for_ip = true
			cpu_cores = %d
			name = "web"
			initialization_nic {
				name = "eth0"
				ipv4 {
					address = "10.0.0.50"
					netmask = "255.255.255.0"
				}
			}`, cores)) + `resource "terraform_data" "record" { triggers_replace = [ovirt_vm.web.ip_address] }` + "\n"
	}
	r.Configure(source(1)).Apply()
	g := r.guest("web")
	r.ids["snapshot"] = g.request("POST", "/snapshots", `{"description": "golden"}`).String("id")
	r.Converge(source(2) + r.resource("copy", "template_id = null\nsnapshot_id = \"$snapshot\"")).
		ExpectActions(map[string]string{"ovirt_vm.web": "update", "ovirt_vm.copy": "create"}).
		ExpectWarning(`VM "copy" inherits the static address 10.0.0.50`)
	g.expectRestarts(1)
	g.expectState(fields{"ip_address": "10.0.0.50"})
}

func TestMarksInTheCommentAreHidden(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const lookups = `data "ovirt_vm" "one" { id = ovirt_vm.web.id }
		data "ovirt_vms" "all" { name = data.ovirt_vm.one.name }
		output "comments" { value = "${data.ovirt_vm.one.comment}|${data.ovirt_vms.all.vms[0].comment}" }`
	r.useWeb(running+"restart_group = \"db\"\ncomment = \"first \"", lookups).Apply()
	g := r.guest("web")
	g.request("PUT", "?next_run=true", `{"cpu": {"topology": {"cores": 2}}}`)

	r.useWeb(running+"restart_group = \"db\"\ncomment = \"second\"", lookups).Apply()
	if comment := g.read().String("comment"); !strings.HasPrefix(comment, "second virtform-group-") {
		t.Errorf("the engine has the comment %q", comment)
	}
	if comments := r.Output("comments"); comments != "second|second" {
		t.Errorf("the data sources have the comments %q", comments)
	}

	r.useWeb(running + `comment = "second"`).ApplyAndConverge()
	g.expectEngine(fields{"comment": "second", "next.comment": "second", "next.cpu.topology.cores": 2})
	g.expectRestarts(0)
}

func TestUnknownPowerBesideAMigration(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running + `host_id = "$host1"`).Apply()
	r.useWeb("host_id = \"$host2\"\npower_state = terraform_data.power.output",
		`resource "terraform_data" "power" { input = "stopped" }`).Apply()
	r.guest("web").expectEngine(fields{"status": "down"})
}

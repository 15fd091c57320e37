package vm_test

import (
	"archive/zip"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

// allSettings holds two values for each attribute that no other test edits. After the change to the
// second value, the field of the VM on the engine must be want.
var allSettings = []struct{ attribute, first, second, field, want string }{
	{"vm_type", `"desktop"`, `"high_performance"`, "type", "high_performance"},
	{"timezone", `"Europe/London"`, `"Europe/Warsaw"`, "time_zone.name", "Europe/Warsaw"},
	{"stateless", "false", "true", "stateless", "true"},
	{"serial_policy", `"vm"`, `"custom"`, "serial_number.policy", "custom"},
	{"serial_policy_value", "null", `"SN-1"`, "serial_number.value", "SN-1"},
	{"custom_emulated_machine", `"pc-q35-rhel8.6.0"`, `""`, "custom_emulated_machine", ""},
	{"custom_compatibility_version", `""`, `"4.7"`, "custom_compatibility_version.minor", "7"},
	{"custom_properties", `{ sap_agent = "true" }`, "{}", "custom_properties.custom_property.#", "1"},
	{"huge_pages", "0", "2048", "custom_properties.custom_property.0.value", "2048"},
	{"cpu_sockets", "2", "1", "cpu.topology.sockets", "1"},
	{"cpu_threads", "1", "2", "cpu.topology.threads", "2"},
	{"cpu_mode", `"host_model"`, `"host_passthrough"`, "cpu.mode", "host_passthrough"},
	{"cpu_shares", "512", "1024", "cpu_shares", "1024"},
	{"cpu_pinning", `{ 0 = "1", 1 = "2" }`, `{ 0 = "3" }`, "cpu.cpu_tune.vcpu_pins.vcpu_pin.0.cpu_set", "3"},
	{"io_threads", "2", "0", "io.threads", "0"},
	{"memory", `"4GiB"`, `"2GiB"`, "memory", "2147483648"},
	{"memory_guaranteed", `"1GiB"`, `"1.5GiB"`, "memory_policy.guaranteed", "1610612736"},
	{"maximum_memory", `"8GiB"`, "4294967296", "memory_policy.max", "4294967296"},
	{"memory_ballooning", "true", "false", "memory_policy.ballooning", "false"},
	{
		"numa_nodes",
		`[{ memory = "2GiB", cores = [0] }, { memory = "2GiB", cores = [1] }]`,
		`[{ memory = "2GiB", cores = [0, 1], host_nodes = [1], tune_mode = "strict" }]`,
		"",
		"",
	},
	{"bios_type", `"q35_sea_bios"`, `"q35_ovmf"`, "bios.type", "q35_ovmf"},
	{"os_type", `"rhel_8x64"`, `"rhel_9x64"`, "os.type", "rhel_9x64"},
	{"tpm_enabled", "false", "true", "tpm_enabled", "true"},
	{"boot_menu", "false", "true", "bios.boot_menu.enabled", "true"},
	{"kernel_path", `"/boot/a"`, `"/boot/b"`, "os.kernel", "/boot/b"},
	{"initrd_path", `"/boot/i"`, `""`, "os.initrd", ""},
	{"kernel_params", `"quiet"`, `"console=ttyS0 a=\"b c\""`, "os.cmdline", `console=ttyS0 a="b c"`},
	{"placement_policy_affinity", `"user_migratable"`, `"pinned"`, "placement_policy.affinity", "pinned"},
	{"placement_policy_host_ids", `["$host1"]`, `["$host2"]`, "placement_policy.hosts.host.0.id", "$host2"},
	{"host_devices", `["usb_1_1"]`, `["usb_1_1", "pci_0000_3b_00_0"]`, "host_devices.host_device.#", "2"},
	{"high_availability_priority", "1", "50", "high_availability.priority", "50"},
	{
		"storage_error_resume_behaviour",
		`"auto_resume"`,
		`"leave_paused"`,
		"storage_error_resume_behaviour",
		"leave_paused",
	},
	{"tag_ids", `["$tag1"]`, `["$tag2"]`, "tags.tag.0.id", "$tag2"},
	{"affinity_label_ids", `["$label1"]`, `["$label2"]`, "affinity_labels.affinity_label.0.id", "$label2"},
	{"virtio_scsi_multi_queues_enabled", "false", "true", "virtio_scsi_multi_queues_enabled", "true"},
	{"multi_queues_enabled", "true", "false", "multi_queues_enabled", "false"},
	{"graphics_protocols", `["spice"]`, `["vnc"]`, "graphics_consoles.graphics_console.0.protocol", "vnc"},
	{"keyboard_layout", "null", `"de"`, "display.keyboard_layout", "de"},
	{"smartcard_enabled", "true", "false", "display.smartcard_enabled", "false"},
	{"serial_console", "true", "false", "console.enabled", "false"},
	{"usb_support", "true", "false", "usb.enabled", "false"},
	{"soundcard_enabled", "false", "true", "soundcard_enabled", "true"},
	{"sso", "true", "false", "sso.methods.method.#", "0"},
	{"rng_device", `"urandom"`, `"none"`, "rng_device.source", ""},
	{"watchdog", `{ model = "i6300esb", action = "reset" }`, "{}", "watchdogs.watchdog.#", "0"},
}

func TestEverySettingIsUpdatedInPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, n := range []string{"1", "2"} {
		r.ids["tag"+n] = r.send("POST", "/tags", `{"name": "tag`+n+`"}`).String("id")
		r.ids["label"+n] = r.send("POST", "/affinitylabels", `{"name": "label`+n+`"}`).String("id")
	}
	var first, second string
	want := fields{}
	for _, s := range allSettings {
		first += s.attribute + " = " + s.first + "\n"
		second += s.attribute + " = " + s.second + "\n"
		if s.field != "" {
			want[s.field] = s.want
		}
	}
	numa := func(g guest) {
		g.expectFields("NUMA", g.engine.Get("/vms/"+g.id+"/numanodes"), fields{
			"items.#":                1,
			"items.0.memory":         2048,
			"items.0.numa_tune_mode": "strict",
		})
	}
	const cluster = `{"name": "second", "data_center": {"id": "$datacenter"}, "cpu": {"type": "Intel Nehalem Family"}}`
	r.ids["elsewhere"] = r.send("POST", "/clusters", cluster).String("id")
	r.ids["small"] = r.send("POST", "/instancetypes", `{"name": "small-one", "memory": 3221225472}`).String("id")
	firstUnlabelled := acctest.Edit(t, first, `["$label1"]`, "[]")
	secondUnlabelled := acctest.Edit(t, second, `["$label2"]`, "[]")
	r.runScenarios(map[string]scenario{
		"stopped": {before: first, edit: []string{first, second}, engine: want, check: numa},
		"drifted": {
			before: second,
			engine: want,
			check:  numa,
			outside: func(g guest) {
				g.request("DELETE", "/numanodes/"+g.engine.List("/vms/" + g.id + "/numanodes")[0].String("id"), "")
				g.request("PUT", "", `{"type": "server", "custom_properties": {},
					"cpu": {"mode": "custom", "cpu_tune": {}}, "rng_device": {"source": "urandom"},
					"placement_policy": {"affinity": "migratable"}, "tpm_enabled": false,
					"custom_compatibility_version": {}}`)
				g.request("POST", "/watchdogs", `{"model": "i6300esb", "action": "pause"}`)
				g.request("POST", "/tags", `{"id": "$tag1"}`)
			},
		},
		"running": {
			before:  running + firstUnlabelled,
			edit:    []string{firstUnlabelled, secondUnlabelled},
			restart: true,
			check:   numa,
			engine:  fields{"status": "up", "host.id": "$host2", "host_devices.host_device.#": 2, "tpm_enabled": true},
		},
		"cluster": {
			before: "cluster_id = \"$cluster\"\naffinity_label_ids = [\"$label1\"]",
			edit:   []string{"$cluster", "$elsewhere"},
			engine: fields{"cluster.id": "$elsewhere", "affinity_labels.affinity_label.#": 1},
		},
		"typed": {add: `instance_type_id = "$small"`, engine: fields{"memory": 3 * gib}, state: fields{"memory": 3 * gib}},
		"untyped": {
			before: `instance_type_id = "$small"`,
			edit:   []string{"$small", ""},
			add:    `memory = "2GiB"`,
			engine: fields{"memory": 2 * gib, "instance_type.id": ""},
		},
	})
}

const cloudInit = `
initialization_hostname      = "web.example.com"
initialization_custom_script = <<-EOT
  packages: [nginx]
  write_files:
    - path: /etc/motd
      content: "<b>café & $${HOME}</b>"
EOT
initialization {
  user_name           = "ops"
  timezone            = "Europe/Oslo"
  dns_servers         = "192.0.2.53"
  authorized_ssh_keys = "ssh-ed25519 AAAA ops\n"
  root_password       = "first secret"
}
initialization_nic {
  name = "eth0"
  ipv4 {
    address = "192.0.2.10"
    netmask = "255.255.255.0"
    gateway = "192.0.2.1"
  }
  ipv6 {
    address = "2001:db8::10"
    netmask = "64"
  }
}
initialization_nic {
  name    = "eth1"
  on_boot = true
  ipv4 { boot_protocol = "dhcp" }
}
`

// reinitialize starts the VM with initialization, and returns the data that the guest got.
func (g guest) reinitialize() string {
	g.T.Helper()
	g.request("POST", "/stop", "")
	g.request("POST", "/start", `{"use_initialization": true}`)
	boots := g.engine.History(g.id).Boots
	return boots[len(boots)-1].Initialization
}

func TestInitialization(t *testing.T) {
	t.Parallel()
	const nics = "initialization.nic_configurations.nic_configuration."
	delivers := func(words ...string) func(guest) {
		return func(g guest) {
			got := g.reinitialize()
			for _, word := range words {
				if !strings.Contains(got, word) {
					g.T.Errorf("%s: the guest got no %q in %s", g.name, word, got)
				}
			}
		}
	}
	kind := func(want string) func(guest) {
		return func(g guest) {
			if boot := g.engine.History(g.id).Boots[0]; boot.Initialized != want {
				g.T.Errorf("%s: the first boot was initialized by %q, want %q", g.name, boot.Initialized, want)
			}
		}
	}
	const ignition = `initialization_custom_script = jsonencode({ ignition = { version = "3.2.0" } })`
	newRig(t).runScenarios(map[string]scenario{
		"new_address": {
			before: running + cloudInit,
			edit:   []string{"192.0.2.10", "192.0.2.11"},
			warns:  []string{"initializes again"},
			engine: fields{
				nics + "0.ip.address":         "192.0.2.11",
				nics + "0.ipv6_boot_protocol": "static",
				nics + "1.boot_protocol":      "dhcp",
				"initialization.timezone":     "Europe/Oslo",
			},
		},
		"first_boot": {
			before:    running + cloudInit + "wait_for_ip = true",
			emptyPlan: true,
			check:     kind("cloud_init"),
			engine:    fields{"initialization.host_name": "web.example.com"},
			state:     fields{"ip_address": "192.0.2.10", "ip_addresses.1": "2001:db8::10"},
		},
		"wiped": {
			before:  running + cloudInit,
			outside: put("", `{"initialization": {}}`),
			check:   delivers("first secret", "nginx", "ops", "eth1"),
		},
		"new_password": {
			before: running + cloudInit,
			edit:   []string{"first secret", "second secret"},
			check:  delivers("second secret", "nginx"),
		},
		"restarted": {
			before:  running + cloudInit,
			outside: put("", `{"initialization": {"org_name": "theirs"}}`),
			add:     "cpu_cores = 2",
			restart: true,
			check:   delivers("first secret", `"ops"`, "theirs"),
		},
		"ignition": {before: running + "os_type = \"rhcos_x64\"\n" + ignition, emptyPlan: true, check: kind("ignition")},
		"sysprep": {
			before: running + `os_type = "windows_2019x64"
				timezone = "GMT Standard Time"
				initialization {
					domain              = "corp.example.com"
					windows_license_key = "AAAAA"
				}`,
			outside: put("", `{"initialization": {"windows_license_key": "BBBBB"}}`),
			check:   kind("sysprep"),
			engine:  fields{"initialization.windows_license_key": "AAAAA"},
		},
	})
}

// savedPlan returns the content of all files in the saved plan's archive.
func (r *rig) savedPlan() string {
	r.T.Helper()
	archive, err := zip.OpenReader(filepath.Join(r.Dir, acctest.PlanFile))
	r.Must(err)
	defer archive.Close()
	var all strings.Builder
	for _, file := range archive.File {
		content, err := file.Open()
		r.Must(err)
		_, err = io.Copy(&all, content)
		r.Must(err)
	}
	return all.String()
}

func TestWriteOnlySecrets(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	apply := func(secret, version string) {
		t.Helper()
		r.useWeb(running+strings.ReplaceAll(`
			initialization_custom_script_wo         = "script-${var.secret}"
			initialization_custom_script_wo_version = VERSION
			initialization {
				root_password_wo               = "password-${var.secret}"
				root_password_wo_version       = VERSION
				windows_license_key_wo         = "key-${var.secret}"
				windows_license_key_wo_version = VERSION
			}`, "VERSION", version), `variable "secret" { ephemeral = true }`)
		r.Provider.Env["TF_VAR_secret"] = secret
		r.Plan()
		r.ApplyPlan()
		r.Plan().ExpectEmpty()
		if kept := r.savedPlan() + r.ReadFile(acctest.StateFile); strings.Contains(kept, "hunter") {
			t.Errorf("version %s of a secret is in the plan or the state", version)
		}
	}
	expectSecrets := func(got, secret string) {
		t.Helper()
		if strings.Count(got, "-"+secret) != 3 {
			t.Errorf("the guest got %s, want three secrets with %s", got, secret)
		}
	}
	apply("hunter1", "1")
	g := r.guest("web")
	expectSecrets(r.engine.History(g.id).Boots[0].Initialization, "hunter1")
	apply("hunter2", "2")
	expectSecrets(g.reinitialize(), "hunter2")

	r.Forget(g.address())
	r.Import(g.address(), g.id)
	if strings.Contains(r.ReadFile(acctest.StateFile), "hunter") {
		t.Error("the import put a secret in the state")
	}
	r.engine.ResetRequests()
	apply("hunter3", "3")
	r.engine.ExpectNoWrites()
}

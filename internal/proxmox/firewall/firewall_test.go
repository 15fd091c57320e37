package firewall_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

type fields = map[string]string

var unmanagedRule = acctest.Call{
	Method: http.MethodPost,
	Body:   wire.Object{"type": "in", "action": "DROP", "enable": 1},
}

var lifeCycles = []acctest.LifeCycle{{
	Type: "proxmox_virtual_environment_cluster_firewall", Path: "/cluster/firewall/options", Permanent: true,
	Created: fields{"enable": "1", "policy_in": "DROP", "log_ratelimit": "1,burst=10,rate=5/second"},
	Edits:   []string{"true", "false", "= 10", "= 20"},
	Updated: fields{"enable": "0", "ebtables": "0", "log_ratelimit": "1,burst=20,rate=5/second"},
	Drift:   []acctest.Call{{Body: wire.Object{"delete": "ebtables"}}},
}, {
	Type: "proxmox_node_firewall", Path: "/nodes/pve/firewall/options", Permanent: true,
	Created: fields{"log_level_in": "info", "nf_conntrack_max": "524288", "enable": "1"},
	Edits:   []string{`"info"`, "null"}, Updated: fields{"log_level_in": "nolog", "enable": "1"},
	Drift: []acctest.Call{{Body: wire.Object{"enable": 0}}},
}, {
	Type:      "proxmox_virtual_environment_firewall_options",
	Path:      "/nodes/pve/qemu/100/firewall/options",
	Permanent: true,
	ImportID:  "vm/pve/100",
	Created:   fields{"enable": "1", "policy_in": "REJECT", "ndp": "0", "radv": "1"},
	Edits:     []string{"REJECT", "DROP"}, Updated: fields{"policy_in": "DROP", "ndp": "0"},
	Drift: []acctest.Call{{Body: wire.Object{"delete": "ndp"}}},
}, {
	Type: "proxmox_virtual_environment_firewall_alias", Path: "/cluster/firewall/aliases/{id}", ImportID: "cluster/{id}",
	Created: fields{"cidr": "192.0.2.0/24", "comment": "Head office"},
	Edits:   []string{`= "office"`, `= "desk"`, "192.0.2.0/24", "192.0.2.7/32"},
	Updated: fields{"name": "desk", "cidr": "192.0.2.7", "comment": "Head office"},
	Drift:   []acctest.Call{{Body: wire.Object{"cidr": "203.0.113.0/24"}}},
}, {
	Type: "proxmox_virtual_environment_firewall_ipset", Path: "/cluster/firewall/ipset/{id}", ImportID: "cluster/{id}",
	Created: fields{"items.#": "2", "items.0.cidr": "192.0.2.0/24", "items.1.nomatch": "1"},
	Edits:   []string{`= "admins"`, `= "staff"`, "192.0.2.0/24", "198.51.100.7/32", "Visitors", "Lobby"},
	Updated: fields{"items.#": "2", "items.0.comment": "Lobby", "items.0.nomatch": "1", "items.1.cidr": "198.51.100.7"},
	Drift:   []acctest.Call{{Method: http.MethodPost, Body: wire.Object{"cidr": "203.0.113.0/24"}}},
	Remove:  []acctest.Call{{Body: wire.Object{"force": 1}}},
}, {
	Type: "proxmox_virtual_environment_cluster_firewall_security_group", Path: "/cluster/firewall/groups/{id}",
	Created: fields{"items.#": "2", "items.0.macro": "HTTPS", "items.1.dport": "8080", "items.1.enable": "1"},
	Edits:   []string{`= "web"`, `= "www"`, "8080", "8081", "HTTPS", "ssh"},
	Updated: fields{"items.#": "2", "items.0.macro": "SSH", "items.1.dport": "8081"},
	Drift:   []acctest.Call{unmanagedRule},
	Remove:  []acctest.Call{{Path: "/cluster/firewall/groups/www/0"}, {Path: "/cluster/firewall/groups/www/0"}, {}},
}, {
	// Rules that are deleted by hand come back by an update.
	Type:      "proxmox_virtual_environment_firewall_rules",
	Path:      "/nodes/pve/firewall/rules",
	ImportID:  "node/pve",
	Permanent: true,
	Created: fields{
		"items.#": "2", "items.0.dport": "22,8006", "items.1.type": "group", "items.1.action": "web",
		"items.1.enable": "1",
	},
	Edits:   []string{`"Administration"`, "null"},
	Updated: fields{"items.#": "2", "items.0.comment": "", "items.0.enable": "1", "items.1.action": "web"},
	Drift:   []acctest.Call{{Method: http.MethodDelete, Path: "/nodes/pve/firewall/rules/0"}, unmanagedRule},
}}

func TestLifeCycles(t *testing.T) {
	t.Parallel()
	pvetest.RunLifeCycles(t, lifeCycles)
}

const rulesAddress = "proxmox_virtual_environment_firewall_rules.test"

// portRules returns a rule for each port, in the firewall that the arguments name.
func portRules(arguments, ports string) string {
	return fmt.Sprintf(`resource "proxmox_virtual_environment_firewall_rules" "test" {
  %s
  dynamic "rule" {
    for_each = split(" ", %q)
    content {
      type   = "in"
      action = "ACCEPT"
      proto  = "tcp"
      dport  = rule.value
    }
  }
}`, arguments, ports)
}

func expectPorts(t *testing.T, e *pvetest.Engine, path, want string) {
	t.Helper()
	var ports []string
	for _, rule := range e.List(path) {
		if rule.Bool("enable") {
			ports = append(ports, rule.String("dport"))
		}
	}
	if got := strings.Join(ports, " "); got != want {
		t.Errorf("the rules in force are for %q, want %q", got, want)
	}
}

func TestAGuestsRulesKeepOrderAndIdentity(t *testing.T) {
	t.Parallel()
	const path, guest = "/nodes/pve/qemu/100/firewall/rules", "node_name = \"pve\"\nvm_id = 100"
	e := pvetest.New(t, server.Options{VMs: 1})
	w := e.Workspace()
	w.Configure(portRules(guest, "22 80 443")).Apply()
	before := e.WriteCount()
	w.Converge(portRules(guest, "22 25 80 443"))
	expectPorts(t, e, path, "22 25 80 443")
	if writes := e.Writes()[before:]; len(writes) != 3 {
		t.Errorf("want one rule added, moved and enabled, got %v", writes)
	}
	w.ExpectAttrs(rulesAddress, fields{"rule.2.pos": "2", "rule.2.dport": "80"})

	w.Configure(portRules(strings.Replace(guest, "pve", "pve2", 1), "443 22")).Apply().ExpectOnly(rulesAddress, "update")
	expectPorts(t, e, path, "443 22")
	w.Configure(portRules("", "443 22")).Apply().ExpectOnly(rulesAddress, "replace")
	expectPorts(t, e, path, "")
	expectPorts(t, e, "/cluster/firewall/rules", "443 22")
}

func TestOthersRulesAreNeverLostUnplanned(t *testing.T) {
	t.Parallel()
	const path = "/cluster/firewall/rules"
	e := pvetest.New(t)
	byHand := func(port string) {
		e.Send(http.MethodPost, path, wire.Object{
			"type": "in", "action": "ACCEPT", "proto": "tcp", "dport": port, "enable": 1,
		})
	}
	byHand("8006")
	w := e.Workspace()
	w.Configure(portRules("", "22")).TryApply().ExpectError("has rules already", "Import")
	w.Import(rulesAddress, "cluster")

	e.Inject(server.Rule{Method: http.MethodPut, Path: path, Fault: server.Before(func() { byHand("53") })})
	w.TryApply().ExpectError("someone else changed the rules")
	expectPorts(t, e, path, "53 8006")
	w.Apply()
	expectPorts(t, e, path, "22")
}

func TestBadScopesAndRulesAreRefused(t *testing.T) {
	t.Parallel()
	pvetest.New(t).Workspace().Configure(`
resource "proxmox_virtual_environment_firewall_rules" "bad" {
  vm_id = 100
  rule { type = "in" }
  rule {
    security_group = "web"
    dport          = "80"
  }
}
resource "proxmox_virtual_environment_firewall_ipset" "bad" {
  node_name = "pve"
  name      = "bad"
  cidr { name = "192.0.2.1" }
  cidr { name = "192.0.2.1/32" }
}`).TryPlan().ExpectError("Missing node_name").ExpectError("Incomplete rule[0]").
		ExpectError("dport conflicts with security_group").
		ExpectError("A node has no aliases").ExpectError("Duplicate cidr")
}

func TestNamesKeepTheirCase(t *testing.T) {
	t.Parallel()
	const config = `
resource "proxmox_virtual_environment_firewall_ipset" "test" {
  name = "Trusted"
  cidr { name = "192.0.2.1" }
}
resource "proxmox_virtual_environment_cluster_firewall_security_group" "test" {
  name    = "Web"
  comment = "first"
}
resource "proxmox_virtual_environment_firewall_rules" "test" {
  rule { security_group = proxmox_virtual_environment_cluster_firewall_security_group.test.name }
}`
	e := pvetest.New(t)
	w := e.Workspace()
	w.Converge(config)
	w.Converge(acctest.Edit(t, config, "Trusted", "TRUSTED", "192.0.2.1", "192.0.2.2", "Web", "Sites", "first", ""))
	rules, groups := e.List("/cluster/firewall/rules"), e.List("/cluster/firewall/groups")
	if len(rules) != 1 || rules[0].String("action") != groups[0].String("group") {
		t.Errorf("the rules %v do not include the group %v", rules, groups)
	}
	w.Destroy()
	if sets := e.List("/cluster/firewall/ipset"); len(sets) > 0 {
		t.Errorf("destroy left %v", sets)
	}
}

func TestARefusedRuleLeavesNothingInForce(t *testing.T) {
	t.Parallel()
	const path = "/cluster/firewall/rules"
	e := pvetest.New(t)
	w := e.Workspace()
	// The ports are unknown in each plan.
	config := strings.Replace(portRules("", "PORTS"), `"PORTS"`, "terraform_data.ports.output", 1) + `
resource "terraform_data" "ports" { input = "22 99999" }`
	refusal := `{"data":null,"message":"Parameter verification failed.","errors":{"dport":"invalid port"}}`
	e.Inject(server.Rule{
		Method: http.MethodPost, Body: "99999",
		Fault: server.Respond(http.StatusBadRequest, "application/json", refusal),
	})
	w.Configure(config).TryApply().ExpectError("rule[1]", "dport")
	expectPorts(t, e, path, "")
	w.Converge(acctest.Edit(t, config, "22 99999", "25 80"))
	w.Configure(acctest.Edit(t, config, "22 99999", "80 25")).Apply()
	expectPorts(t, e, path, "80 25")
}

package access_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

type fields = map[string]string

func put(body wire.Object) []acctest.Call { return []acctest.Call{{Body: body}} }

var lifeCycles = []acctest.LifeCycle{{
	Type: "proxmox_virtual_environment_user", Path: "/access/users/{id}",
	Created: fields{"email": "alice@example.com", "groups": `["operators"]`, "enable": "1", "comment": "On call"},
	Edits: []string{
		`comment = "On call"`, `expiration_date = "2040-01-01T01:00:00+01:00"`,
		"proxmox_virtual_environment_group.operators.id", "",
	},
	Updated: fields{"comment": "", "expire": "2208988800", "groups.#": "0", "enable": "1", "firstname": ""},
	Drift:   put(wire.Object{"enable": 0, "firstname": "Mallory", "groups": "operators"}),
	Data: map[string]fields{
		"data.proxmox_virtual_environment_user.root": {
			"id": "root@pam", "enabled": "true", "groups": "[]", "acl": "[]", "expiration_date": "1970-01-01T00:00:00Z",
		},
		"data.proxmox_virtual_environment_users.all": {
			"id": "users", "user_ids": `["admin@pve","alice@pve","alice_theirs@pve","root@pam"]`,
			"groups": `[[],["operators"],[],[]]`, "comments.1": "On call", "enabled.1": "true",
		},
	},
}, {
	Type: "proxmox_virtual_environment_group", Path: "/access/groups/{id}",
	Created: fields{"comment": "May start and stop guests"},
	Edits:   []string{"May start and stop guests", ""}, Updated: fields{"comment": ""},
	Drift: put(wire.Object{"comment": "edited"}),
	Data: map[string]fields{
		"data.proxmox_virtual_environment_group.operators": {"comment": "{comment}", "members": "[]"},
		"data.proxmox_virtual_environment_groups.all":      {"group_ids": `["operators"]`, "comments.0": "{comment}"},
	},
}, {
	// The response has a field for each privilege.
	Type: "proxmox_virtual_environment_role", Path: "/access/roles/{id}",
	Created: fields{"#": "2"},
	Edits:   []string{`"VM.PowerMgmt"`, `"VM.Console", "VM.Clone"`}, Updated: fields{"#": "3"},
	Drift: put(wire.Object{"privs": "Sys.Modify", "append": 1}),
	Data: map[string]fields{
		"data.proxmox_virtual_environment_role.auditor": {
			"id": "PVEAuditor", "special": "true", "privileges.0": "Datastore.Audit",
		},
		"data.proxmox_virtual_environment_roles.all": {
			"role_ids.17": "Power", "special.17": "false", "privileges.17": "{privileges}",
		},
	},
}, {
	Type: "proxmox_user_token", Path: "/access/users/ci@pve/token/deploy",
	Created: fields{"expire": "2208988800", "privsep": "1", "comment": "Used by the pipeline"},
	Edits: []string{
		`expiration_date = "2040-01-01T00:00:00Z"`, "privileges_separation = false", `"Used by the pipeline"`,
		"null",
	},
	Updated: fields{"expire": "0", "privsep": "0", "comment": ""},
	Drift:   put(wire.Object{"expire": 2000000000, "comment": "edited"}),
}, {
	Type: "proxmox_acl", Path: "/access/acl",
	Exists:  func(doc wire.Object) bool { return find(doc, "ugid", "operators") != nil },
	Created: fields{"items.1.path": "/vms", "items.1.roleid": "PVEVMUser", "items.1.propagate": "1"},
	Edits:   []string{"true", "false"}, Updated: fields{"items.1.propagate": "0"},
	Drift: put(wire.Object{"path": "/vms", "roles": "PVEVMUser", "groups": "operators"}),
	Remove: []acctest.Call{
		{Method: http.MethodPut, Body: wire.Object{"path": "/vms", "roles": "PVEVMUser", "groups": "operators", "delete": 1}},
	},
}, {
	Type: "proxmox_virtual_environment_pool", Path: "/pools/{id}",
	Created: fields{"comment": "Web servers"},
	Edits:   []string{"Web servers", ""}, Updated: fields{"comment": ""},
	Drift: put(wire.Object{"comment": "edited"}),
	Data: map[string]fields{
		"data.proxmox_virtual_environment_pool.web":  {"id": "web", "comment": "Web servers", "members": "[]"},
		"data.proxmox_virtual_environment_pools.all": {"pool_ids": `["web","web-theirs"]`},
	},
}, {
	Type: "proxmox_pool_membership", Path: "/pools/web",
	Created: fields{"members.0.storage": "local"},
	Remove:  []acctest.Call{{Method: http.MethodPut, Body: wire.Object{"storage": "local", "delete": 1}}},
	Data: map[string]fields{
		"data.proxmox_virtual_environment_pool.web": {
			"members.0.datastore_id": "local", "members.0.type": "{type}", "members.0.vm_id": "0",
		},
	},
}, {
	Type: "proxmox_realm_ldap", Path: "/access/domains/{id}",
	Created: fields{
		"type": "ldap", "user_attr": "uid", "mode": "ldaps", "verify": "1",
		"sync-defaults-options": "enable-new=1,scope=both",
	},
	Edits:   []string{`"ldaps"`, "null", "ldap.example.com", "ldap2.example.com"},
	Updated: fields{"mode": "", "server1": "ldap2.example.com", "port": ""},
	Drift:   put(wire.Object{"port": 1636, "server1": "elsewhere.example.com"}),
}, {
	Type: "proxmox_realm_openid", Path: "/access/domains/{id}",
	Created: fields{"type": "openid", "client-key": "change-me-soon", "username-claim": "email", "autocreate": "1"},
	Edits:   []string{"change-me-soon", "the-next-one", "version = 1", "version = 2"},
	Updated: fields{"client-key": "the-next-one", "autocreate": "1"},
	Drift:   put(wire.Object{"autocreate": 0}),
}, {
	Type: "proxmox_realm_sync", Path: "/nodes/pve/tasks?typefilter=auth-realm-sync", Permanent: true,
	Created: fields{"items.#": "1", "items.0.id": "corp"},
	Edits:   []string{`"users"`, `"both"`}, Updated: fields{"items.#": "2"},
}}

func find(listing wire.Object, field, value string) wire.Object {
	items := listing.Objects("items")
	if i := slices.IndexFunc(items, func(item wire.Object) bool { return item.String(field) == value }); i >= 0 {
		return items[i]
	}
	return nil
}

func TestLifeCycles(t *testing.T) {
	t.Parallel()
	pvetest.RunLifeCycles(t, lifeCycles)
}

func TestPasswordChangesAndStaysOutOfState(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	privileges := []string{"User.Modify", "Realm.AllocateUser", "Group.Allocate", "Sys.Audit"}
	if _, err := e.AddUser("clerk@pve", "clerks-own-password", privileges...); err != nil {
		t.Fatal(err)
	}
	w := e.Workspace(fields{"PROXMOX_VE_USERNAME": "clerk@pve", "PROXMOX_VE_PASSWORD": "clerks-own-password"})
	config := acctest.File(t, "examples", "resources", "proxmox_virtual_environment_user", "resource.tf")
	w.Configure(config).Apply()
	w.Configure(acctest.Edit(t, config, "change-me-soon", "the-next-one", "version = 1", "version = 2")).Apply()
	if state := w.ReadFile(acctest.StateFile); strings.Contains(state, "the-next-one") {
		t.Error("state has the password")
	}
	alice := e.Connect(fields{
		"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_USERNAME": "alice@pve", "PROXMOX_VE_PASSWORD": "the-next-one",
	})
	if _, err := alice.Version(t.Context()); err != nil {
		t.Errorf("logging in with the new password: %v", err)
	}
}

func TestACLBlocksLeaveOtherEntriesAlone(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	const config = `
resource "proxmox_virtual_environment_group" "inline" {
  group_id = "inline"
  dynamic "acl" {
    for_each = ["/vms/", "/storage"]
    content {
      path    = acl.value
      role_id = "PVEAuditor"
    }
  }
}
resource "proxmox_virtual_environment_user" "plain" { user_id = "plain@pve" }
resource "proxmox_user_token" "plain" {
  user_id    = proxmox_virtual_environment_user.plain.id
  token_name = "api"
}
resource "proxmox_acl" "user" {
  path    = "/nodes/"
  role_id = "PVEAuditor"
  user_id = proxmox_virtual_environment_user.plain.id
}
resource "proxmox_acl" "token" {
  path     = "/pool"
  role_id  = "PVEAuditor"
  token_id = proxmox_user_token.plain.id
}`
	expect := func(want string) {
		t.Helper()
		var got []string
		for _, entry := range e.List("/access/acl") {
			got = append(got, entry.String("path"))
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("there are entries on %v, want %s", got, want)
		}
	}
	w.Converge(config)
	expect("/ /nodes /pool /storage /vms")
	if _, err := e.Connect(fields{
		"PROXMOX_VE_API_TOKEN": w.Attr("proxmox_user_token.plain", "value"),
	}).Version(t.Context()); err != nil {
		t.Errorf("logging in with the token's value: %v", err)
	}
	w.Configure(acctest.Edit(t, config, `"/storage"`, `"/sdn"`)).Apply().ExpectNoWarning("engine holds another")
	expect("/ /nodes /pool /sdn /vms")
	w.Converge(acctest.Edit(t, config, `"/vms/", "/storage"`, ""))
	expect("/ /nodes /pool")

	blind, err := e.AddUser("blind@pve", "", "VM.Audit")
	if err != nil {
		t.Fatal(err)
	}
	w.Provider.Env["PROXMOX_VE_API_TOKEN"] = blind
	w.Configure(`resource "proxmox_acl" "user" {
  path    = "/nodes/"
  role_id = "PVEAuditor"
  user_id = "plain@pve"
}`).TryPlan("-target=proxmox_acl.user").ExpectError("cannot see the entries of /nodes")
}

func TestEphemeralTokenLastsForOneRun(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	p := e.Provider()
	p.Binary = true
	w := acctest.New(t, p)
	w.Configure(acctest.File(t, "examples", "ephemeral-resources", "proxmox_user_token", "ephemeral-resource.tf")).Apply()
	if e.Get("/pools/web") == nil {
		t.Error("the token made no pool")
	}
	if tokens := e.List("/access/users/admin@pve/token"); len(tokens) != 1 {
		t.Errorf("the user is left with the tokens %v", tokens)
	}
	if strings.Contains(w.ReadFile(acctest.StateFile), "admin@pve!") {
		t.Error("state has the token")
	}
}

func TestAnEntryNamesOnePrincipal(t *testing.T) {
	t.Parallel()
	pvetest.New(t).Workspace().Configure(`
resource "proxmox_acl" "both" {
  path     = "/"
  role_id  = "PVEAuditor"
  user_id  = "a@pve"
  group_id = "a"
}
resource "proxmox_pool_membership" "none" { pool_id = "web" }`).TryPlan().
		ExpectError("group_id conflicts with user_id").ExpectError("exactly one of vm_id, storage_id")
}

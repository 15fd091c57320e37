package proxmox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestOnlyAnUpdateHashesTheCloudInitPassword(t *testing.T) {
	c := start(t)
	inClear := func(reader *client) bool {
		return strings.Contains(fmt.Sprint(reader.ok("GET "+vm100+"/cloudinit/dump", "type=user")), "password: secret")
	}
	c.ok("POST "+vms, "vmid=100", "cipassword=secret")
	if !inClear(c) || inClear(c.withPrivileges("auditor@pve", "VM.Audit")) {
		t.Error("after a create, the password must be in clear for those with VM.Config.Cloudinit alone")
	}
	c.ok("PUT "+vm100+"/config", "cipassword=secret")
	if g, _ := c.sim.Guest(100); inClear(c) || !g.HasPassword("secret") || g.HasPassword("other") {
		t.Errorf("after an update, the password is stored as %q", g.Config["cipassword"])
	}
}

func TestPoolPrivilegesDoNotAllowTagsOnCreate(t *testing.T) {
	c := start(t)
	team := c.withPrivileges("team@pve", "Sys.Audit")
	c.ok("POST /pools", "poolid=team")
	c.ok("PUT /access/acl", "path=/pool/team", "users=team@pve", "roles=PVEVMAdmin")
	team.fails("task: unable to create VM 100 - 403…VM.Config.Options",
		"POST "+vms, "vmid=100", "pool=team", "tags=web")
	team.ok("POST "+vms, "vmid=100", "pool=team")
	team.ok("PUT "+vm100+"/config", "tags=web")
	team.wantList("/nodes/pve/tasks?userfilter=team@pve!api", "type")
}

func TestValuesThatTheEngineChangesOrRefuses(t *testing.T) {
	c := start(t)
	const container = "/nodes/pve/lxc/100/config"
	c.addContainer("100", "cpuunits=20000")
	c.fails("400…invalid time zone", "PUT "+container, "timezone=Moon/Base")
	c.fails("500 bridge 'vmbr9' does not exist", "PUT "+container, "net0=name=eth0,bridge=vmbr9", "memory=64")
	c.wantFields(container, "cpuunits=10000", "memory=64")

	c.fails("400…DOCUMENTATION", "POST /nodes/pve/network", "iface=vmbr1", "type=bridge", "cidr6=2001:db8:1::1/64")

	c.ok("POST /nodes/pve/ceph/pool", "name=fast", "size=4", "min_size=3")
	c.ok("PUT /nodes/pve/ceph/pool/fast", "size=5")
	c.wantFields("/nodes/pve/ceph/pool/fast/status", "min_size=2")
	c.ok("PUT /nodes/pve/ceph/pool/fast", "size=4", "min_size=3")
	c.wantFields("/nodes/pve/ceph/pool/fast/status", "min_size=3")
}

func TestOneTimeCodeWorksOnce(t *testing.T) {
	c := start(t).with(nil)
	c.sim.RequireOTP(proxmox.RootUser, "111111")
	const login, user = "POST /access/ticket", "username=" + proxmox.RootUser
	challenge := fieldsOf(c.ok(login, user, "password="+proxmox.RootPassword))["ticket"]
	c.fails("401", login, user, "password="+challenge)

	ticket := fieldsOf(c.ok(login, user, "tfa-challenge="+challenge, "password=totp:111111"))["ticket"]
	c.fails("401", login, user, "tfa-challenge="+challenge, "password=totp:111111")
	c.loggedIn(proxmox.RootUser, ticket).ok("GET /nodes")
}

func TestAddressOnABridgeInTheGuest(t *testing.T) {
	c := start(t, withVMs(1))
	c.sim.SetBehaviour(100, proxmox.Behaviour{GuestBridge: "br0", AgentDelay: 1})
	report := fmt.Sprint(c.ok("GET " + vm100 + "/agent/network-get-interfaces"))
	if _, bridge, _ := strings.Cut(report, "name:eth0"); !strings.Contains(bridge, "10.100.0.102") {
		t.Errorf("got the interfaces %s", report)
	}
}

func TestEachVersionHasItsOwnEndpoints(t *testing.T) {
	for version, want := range map[string]struct{ release, group, rule, regenerate string }{
		"8.4": {"8.4", "", "501", "400"},
		"9.1": {"9.1", "500…migrated to rules", "", "400"},
		"":    {"9.2", "500…migrated to rules", "", ""},
	} {
		t.Run(want.release, func(t *testing.T) {
			c := start(t, withVMs(1), func(o *server.Options) { o.EngineVersion = version })
			c.wantFields("/version", "release="+want.release)
			c.must(c.sim.ManageWithHA(100))
			c.fails(want.group, "POST /cluster/ha/groups", "group=front", "nodes=pve")
			c.fails(want.rule, "POST /cluster/ha/rules",
				"rule=front", "type=node-affinity", "resources=vm:100", "nodes=pve")
			c.fails(want.regenerate, "PUT /access/users/admin@pve/token/sim", "regenerate=1")
			if want.regenerate == "" {
				c.fails("401", "GET /nodes")
			}
		})
	}
}

package proxmox_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestLogins(t *testing.T) {
	c := start(t)
	c.with(nil).fails("401 No ticket", "GET /version")
	c.withToken(proxmox.AdminToken+"0").fails("401", "GET /version")
	c.with(nil).fails("401 authentication failure", "POST /access/ticket", "username=root@pam", "password=guess")
	c.fails("403 …not available with API token", "PUT /access/password", "userid=admin@pve", "password=long-enough")

	root := c.asRoot()
	root.ok("POST /pools", "poolid=one")
	cookieOnly := c.with(http.Header{"Cookie": root.header["Cookie"]})
	cookieOnly.wantList("/pools", "poolid", "one")
	cookieOnly.fails("401 Permission denied - invalid csrf token", "POST /pools", "poolid=two")

	c.loggedIn(proxmox.RootUser, strings.TrimPrefix(root.header.Get("Cookie"), "PVEAuthCookie=")).ok("GET /version")
	c.sim.ExpireTickets()
	root.fails("401", "GET /version")
	c.ok("GET /version")
}

func TestEncodings(t *testing.T) {
	c := start(t, withVMs(1))
	const asJSON, asForm = "application/json", "application/x-www-form-urlencoded"
	for _, test := range []struct {
		call, contentType string
		body              io.Reader
		want              string
	}{
		{"PUT", asJSON, strings.NewReader(`{"onboot": true, "shares": 7}`), ""},
		{"PUT", asJSON, strings.NewReader(`{"agent": false}`), "400 …JSON::PP::Boolean"},
		{"PUT", asJSON, strings.NewReader(`{"cores": null}`), "500 …undefined value"},
		{"PUT", asForm, strings.NewReader("onboot=true"), "400 …type check ('boolean')"},
		{"PUT", asForm, strings.NewReader("tags=a;b"), "400 …b:property is not defined"},
		{"PUT", "text/plain", strings.NewReader("cores=2"), "506"},
		{"PUT", asForm, io.MultiReader(strings.NewReader("cores=2")), "501 chunked"},
		{"GET", asForm, strings.NewReader("current=1"), "501 Unexpected content"},
	} {
		_, problem := c.send(test.call+" "+vm100+"/config", test.contentType, test.body)
		c.wantProblem(test.want, problem)
	}
	c.wantFields(vm100+"/config", "onboot=1", "shares=7", "cores=1")
}

func TestParametersAreCheckedAgainstTheSpec(t *testing.T) {
	c := start(t)
	for param, want := range map[string]string{
		"colour=red":                "colour:property is not defined in schema",
		"sockets=0":                 "minimum value of 1",
		"scsihw=ide":                "does not have a value in the enumeration",
		"name=under_score":          "valid DNS name",
		"sata6=local-lvm:1":         "sata6:property is not defined",
		"net3=virtio,queues=999":    "net3.queues: value must have a maximum",
		"net0=virtio,tag=1,tag=2":   "duplicate key",
		"ipconfig1=gw=10.0.0.1":     "missing property required by 'gw'",
		"cpu=pentium9":              "is not defined",
		"sshkeys=ssh-rsa AAAA":      "invalid urlencoded string",
		"cdrom=none,media=cassette": "does not have a value in the enumeration",
	} {
		c.fails("400 Parameter verification failed.…"+want, "POST "+vms, "vmid=100", param)
	}
	c.wantList(vms, "vmid")
}

func TestUnmodelledOperationsFail(t *testing.T) {
	c := start(t, withVMs(1))
	c.fails("501 Method 'GET /nowhere' not implemented", "GET /nowhere")
	c.fails("501 …not implemented by the simulator", "POST "+vm100+"/vncproxy")
}

func TestOlderEngine(t *testing.T) {
	c := start(t, withVMs(1), func(o *server.Options) { o.EngineVersion = "8.4" })
	c.wantFields("/version", "release=8.4")
	c.fails("501", "POST /cluster/sdn/lock")
	c.fails("400 …allow-ksm", "PUT "+vm100+"/config", "allow-ksm=0")
	c.withPrivileges("old@pve", "VM.Audit").fails("403 …VM.Monitor", "GET "+vm100+"/agent/network-get-interfaces")

	_, err := proxmox.New(proxmox.Options{Options: server.Options{EngineVersion: "7.0"}})
	if !strings.Contains(fmt.Sprint(err), "8.4") {
		t.Errorf("an unknown version gave %v, want the known ones", err)
	}
}

func TestPermissions(t *testing.T) {
	c := start(t, withVMs(2))
	c.ok("POST /pools", "poolid=team")
	c.ok("PUT /pools", "poolid=team", "vms=101")
	c.ok("POST /access/groups", "groupid=staff")
	c.ok("POST /access/users", "userid=kim@pve", "password=long-enough", "groups=staff")
	c.ok("PUT /access/acl", "path=/pool/team", "groups=staff", "roles=PVEVMAdmin")
	kim := c.loggedIn("kim@pve", "long-enough")
	kim.wantList(vms, "vmid", "101")
	kim.fails("403 Permission check failed (/vms/100, VM.Audit)", "GET "+vm100+"/config")
	kim.fails("403 …(/storage/local-lvm, Datastore.AllocateSpace)", "PUT "+vms+"/101/config", "scsi1=local-lvm:1")
	kim.fails("403 …(/sdn/zones/localnetwork/vmbr0/7, SDN.Use)",
		"PUT "+vms+"/101/config", "net1=virtio,bridge=vmbr0,tag=7")
	kim.fails("403 …(/, Sys.Modify)", "PUT "+vms+"/101/config", "startup=order=1")
	kim.fails("403", "POST "+vms, "vmid=102")
	kim.ok("POST "+vms, "vmid=102", "pool=team", "cores=2")

	secret := fieldsOf(kim.ok("POST /access/users/kim@pve/token/ci"))["value"]
	separated := c.withToken("kim@pve!ci=" + secret)
	separated.wantList(vms, "vmid")
	c.ok("PUT /access/acl", "path=/", "tokens=kim@pve!ci", "roles=Administrator")
	separated.wantList(vms, "vmid", "101", "102")

	c.ok("PUT /access/acl", "path=/vms/101", "users=kim@pve", "roles=NoAccess")
	kim.wantList(vms, "vmid", "102")
	c.fails("not empty (contains VM 101)", "DELETE /pools", "poolid=team")
}

func TestATokenIsNeverRoot(t *testing.T) {
	c := start(t, withVMs(1))
	c.fails("500 only root can set 'args' config", "PUT "+vm100+"/config", "args=-S")
	c.fails("500 only root can set 'affinity' config", "PUT "+vm100+"/config", "delete=affinity")
	c.fails("500 only root can set 'hostpci0'", "PUT "+vm100+"/config", "hostpci0=0000:02:00")
	c.fails("400 …Only root may use this option", "PUT "+vm100+"/config", "cores=2", "skiplock=1")
	c.asRoot().ok("PUT "+vm100+"/config", "args=-S")
}

func TestTasks(t *testing.T) {
	c := start(t)
	c.sim.FailTask("qmcreate", "out of space")
	upid := c.fails("task: unable to create VM 100 - out of space", "POST "+vms, "vmid=100", "scsi0=local-lvm:1")
	c.wantList(taskPath(upid)+"/log", "t", "TASK ERROR: unable to create VM 100 - out of space")
	c.wantList(vms, "vmid")
	c.wantVolumes()

	c.sim.WarnTask("qmcreate", "thin pool is nearly full")
	upid = c.fails("task: WARNINGS: 1", "POST "+vms, "vmid=100")
	c.wantList(taskPath(upid)+"/log", "t", "WARN: thin pool is nearly full", "TASK WARNINGS: 1")
	c.wantList("/nodes/pve/tasks?limit=1", "upid", fmt.Sprint(upid))
	c.withPrivileges("other@pve", "VM.Audit").fails("403 …Sys.Audit", "GET "+taskPath(upid)+"/status")
}

func TestATaskHoldsItsLocksUntilItEnds(t *testing.T) {
	c := start(t, func(o *server.Options) { o.TaskTime = time.Hour })
	upid, _ := c.begin("POST "+vms, "vmid=100")
	c.wantFields(taskPath(upid)+"/status", "status=running", "exitstatus=")
	c.fails("500 VM is locked (create)", "PUT "+vm100+"/config", "cores=2")
	c.fails("400 …VM 100 already exists", "GET /cluster/nextid", "vmid=100")
	c.ok("DELETE " + taskPath(upid))
	_, problem := c.finish(upid, "")
	c.wantProblem("received interrupt", problem)
	c.ok("GET /cluster/nextid", "vmid=100")
}

func TestCallsForADownNodeFail(t *testing.T) {
	c := start(t, withVMs(2))
	c.must(c.sim.MoveGuest(101, "pve2"))
	c.fails("500 Configuration file 'nodes/pve/qemu-server/101.conf' does not exist", "GET "+vms+"/101/config")
	c.sim.SetNodeDown("pve2", true)
	c.fails("595", "GET /nodes/pve2/qemu/101/config")
	c.wantList("/cluster/resources?type=vm", "status", "running", "unknown")
	c.wantList("/nodes", "status", "online", "offline")
}

func TestTheClusterListingLags(t *testing.T) {
	c := start(t)
	c.ok("POST "+vms, "vmid=100", "name=first")
	c.sim.Jobs.SetTaskTime(time.Hour)
	c.ok("GET /cluster/resources")
	c.ok("PUT "+vm100+"/config", "name=second", "tags=new")
	c.wantList("/cluster/resources?type=vm", "name", "first")
	c.wantList("/cluster/resources?type=vm", "tags", "new")
	c.wantList(vms, "name", "second")
	c.sim.Jobs.SetTaskTime(time.Nanosecond)
	c.wantList("/cluster/resources?type=vm", "name", "second")
}

func TestANodeGoesDownAndComesBackThroughTheAPI(t *testing.T) {
	c := start(t)
	c.ok("POST /nodes/pve2/qemu", "vmid=100", "onboot=1", "start=1")
	c.ok("POST /nodes/pve2/status", "command=shutdown")
	c.fails("595", "GET /nodes/pve2/qemu")
	c.ok("POST /nodes/pve2/wakeonlan")
	c.sim.WaitIdle()
	if g, _ := c.sim.Guest(100); !g.Running || g.Boots != 2 {
		t.Errorf("got %+v, want it running after a second boot", g)
	}
}

func TestABackupLocksItsGuest(t *testing.T) {
	c := start(t, withVMs(1))
	c.ok("POST /nodes/pve/vzdump", "vmid=100")
	c.wantList(local+"/content", "content", "backup")

	c.sim.Jobs.SetTaskTime(time.Hour)
	upid, _ := c.begin("POST /nodes/pve/vzdump", "vmid=100")
	for g, _ := c.sim.Guest(100); g.Config["lock"] == ""; g, _ = c.sim.Guest(100) {
		time.Sleep(time.Millisecond)
	}
	c.fails("500 VM is locked (backup)", "PUT "+vm100+"/config", "cores=2")
	c.ok("DELETE " + taskPath(upid))
	c.sim.WaitIdle()
	c.ok("PUT "+vm100+"/config", "cores=2")
}

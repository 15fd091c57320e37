package container_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/container"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestTheExamplesLifeCycle(t *testing.T) {
	t.Parallel()
	const path = "/nodes/pve/lxc/200"
	for _, version := range []string{"", "8.4"} {
		t.Run("version="+version, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, server.Options{TaskTime: 5 * time.Millisecond, EngineVersion: version})
			acctest.LifeCycle{
				Type: containerType, Path: path + "/config", ImportID: "pve/200",
				Created: map[string]string{
					"hostname":     "wiki",
					"memory":       "1024",
					"swap":         "0",
					"cores":        "1",
					"features":     "nesting=1",
					"unprivileged": "1",
					"onboot":       "1",
				},
				Edits: []string{"1024", "2048", `"10G"`, `"12G"`},
				Updated: map[string]string{
					"memory": "2048",
					"tags":   "wiki",
					"mp0":    "local-lvm:vm-200-disk-1,mp=/srv/wiki,backup=1,replicate=1,size=12G",
				},
				Drift: []acctest.Call{
					{Method: http.MethodPut, Path: path + "/config", Body: wire.Object{"memory": 64, "delete": "tags,mp0"}},
				},
				Remove: []acctest.Call{{Method: http.MethodDelete, Path: path + "?force=1"}},
				Data: map[string]map[string]string{
					"data." + containerType + ".wiki": {
						"name":     "wiki",
						"status":   "running",
						"tags.0":   "wiki",
						"template": "false",
					},
					"data." + containerType + "s.running_wikis": {
						"containers.#":           "1",
						"containers.0.vm_id":     "200",
						"containers.0.node_name": "pve",
					},
				},
			}.Run(r.Workspace, r.Sim)
			r.ExpectCounts(0, 0)
		})
	}
}

func TestEveryAttributeReachesTheEngineAndImportsWithNoWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.Sim.RootWorkspace()
	r.Sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": "web"})
	r.Must(r.Sim.PutFile("pve", "local:snippets/hook.sh", []byte("#!/bin/sh")))
	r.Use(acctest.File(t, "internal", "proxmox", "container", "testdata", "everything.tf")).ApplyAndConverge().
		ExpectNoWarning()
	const idMap = "lxc.idmap: u 0 100000 1000\nlxc.idmap: g 0 100000 65536"
	r.ExpectConfig(subjectID, map[string]string{
		"description":  "Two lines,\nand 100% text\n",
		"tags":         "a;b",
		"onboot":       "0",
		"hookscript":   "local:snippets/hook.sh",
		"timezone":     "host",
		"env":          "A=1,2\x00B=x=y",
		"console":      "0",
		"cmode":        "shell",
		"tty":          "4",
		"arch":         "i386",
		"cores":        "3",
		"cpulimit":     "1.5",
		"cpuunits":     "200",
		"dev0":         "/dev/net/tun,mode=0666,uid=5,gid=6,deny-write=1",
		"rootfs":       "size=6G,acl=1,replicate=0,mountoptions=noatime;lazytime",
		"features":     "nesting=1,keyctl=1,fuse=1,mknod=1,mount=nfs;cifs",
		"lxc":          idMap,
		"hostname":     "all",
		"entrypoint":   "/bin/app --serve",
		"searchdomain": "example.com",
		"nameserver":   "192.0.2.53 192.0.2.54",
		"memory":       "256",
		"swap":         "128",
		"ostype":       "alpine",
		"mp0":          "nas:100/vm-100-disk-0.raw,mp=/a,size=512M,backup=1,ro=1,replicate=0",
		"mp1":          "size=2G",
		"mp5":          "/mnt/media,mp=/media,shared=1",
		"net0": "name=eth0,hwaddr=02:00:00:00:00:ab,tag=7,firewall=1,mtu=1400,rate=2.5," +
			"ip=192.0.2.9/24,gw=192.0.2.1,ip6=2001:db8::9/64,gw6=2001:db8::1",
		"net1":    "",
		"net2":    "host-managed=1,ip=dhcp",
		"startup": "order=2,up=3,down=4",
	})
	account := r.Sim.RootAccount(subjectID)
	wantAccount := proxmox.RootAccount{Password: "kept-from-state", Keys: sshKey + "\n"}
	if account != wantAccount || r.Sim.MustGuest(subjectID).Pool != "web" {
		t.Errorf("root has %q, and the pool is %q", account, r.Sim.MustGuest(subjectID).Pool)
	}
	if strings.Contains(r.ReadFile(acctest.StateFile), "kept-from-state") {
		t.Error("state holds the write-only password")
	}
	r.ExpectAttrs(subject, map[string]string{
		"ip_address":                "192.0.2.9",
		"ipv4.eth0":                 "192.0.2.9",
		"ipv6.eth0":                 "2001:db8::9",
		"mount_point.0.actual_size": "0.5",
	})
	r.expectRestartsAndPending(subjectID, 0)

	r.Forget(subject)
	r.Import(subject, "100")
	r.ApplyWithoutWrites().ExpectNoWarning("restart")

	r.Edit("size         = 1000", "size         = 2000", `"1,2"`, `"3"`).Update().
		ExpectWarning("will restart", "idmap", "environment_variables")
	r.ExpectConfig(subjectID, map[string]string{
		"lxc": strings.Replace(idMap, " 1000\n", " 2000\n", 1),
		"env": "A=3\x00B=x=y",
	})
	r.expectRestartsAndPending(subjectID, 1)
}

func TestWhatNeedsRootOrSSHFailsThePlan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	privileged := named("privileged", 101, fromArchive, block("features", "nesting = true"))
	privileged = strings.Replace(privileged, "unprivileged = true", "", 1)
	r.Use(subjectWith(
		`hook_script_file_id = "local:snippets/hook.sh"`,
		block("features", "keyctl = true"),
		mountPoint("/media", "/mnt/media", ""),
		block("device_passthrough", `path = "/dev/net/tun"`),
		block("idmap", "type = \"uid\"\ncontainer_id = 0\nhost_id = 100000\nsize = 1"),
	)+privileged).TryApply().
		ExpectError("hook_script_file_id", "root@pam").
		ExpectError("features.keyctl", "root@pam").
		ExpectError("mount_point[mp0].volume", "root@pam").
		ExpectError("device_passthrough[dev0]", "root@pam").
		ExpectError("idmap", "SSH").
		ExpectError("features.nesting", "101", "unprivileged = true")
	r.Sim.ExpectNoWrites()
}

func TestBadInputNamesTheAttribute(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		nic("eth0"),
		nic("eth0"),
		mountPoint("/a", "local-lvm", "ten", `mount_options = ["fast"]`, "quota = true"),
		`environment_variables = { "a b" = "c" }`,
		block("initialization",
			`hostname = "no_name"`,
			"ip_config {\nipv4 { address = \"192.0.2.1\" }\n}",
			block("user_account", `password = "abc"`),
		),
	)).TryPlan().
		ExpectError("network_interface.name", "eth0").
		ExpectError("mount_point.size").
		ExpectError("mount_options", "fast").
		ExpectError("quota").
		ExpectError("environment_variables", "a b").
		ExpectError("hostname").
		ExpectError("ipv4.address", "prefix").
		ExpectError("password", "5")
	r.Use(named("test", subjectID,
		block("mount_point", "path = \"/a\"\nvolume = \"local-lvm\""),
		mountPoint("/b,ro=1", "nas", "1G"),
	)).TryPlan().
		ExpectError("operating_system", "clone").ExpectError("needs a size", "mp0").ExpectError("mp1", "comma")
	old := newRig(t, server.Options{EngineVersion: "8.4"})
	old.Use(subjectWith(`environment_variables = { A = "b" }`, nic("eth0", "host_managed = true"))).TryPlan().
		ExpectError("lacks environment_variables").ExpectError("lacks", "host_managed")
}

func TestAMovedContainerIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("migrate = false", mountPoint("/a", "local-lvm", "1G"))).Apply()
	r.Must(r.Sim.MoveGuest(subjectID, "pve2"))
	before := r.GuestVolumes()
	r.Plan().ExpectEmpty().ExpectWarning("has moved", "pve2")
	r.Edit("migrate = false", "migrate = true").Update().ExpectWarning("will restart", "node_name")
	r.ExpectVolumesKept(before)
	r.ExpectNode(subjectID, "pve")
	r.Must(r.Sim.ManageWithHA(subjectID))
	r.Edit(`"pve"`, `"pve2"`).Update()
	r.expectRestartsAndPending(subjectID, 2)
	r.Edit(`"pve2"`, `"pve"`, "migrate = true", "").TryPlan().ExpectError("node_name", "migrate")
}

func TestClonesKeepWhatTheyInherit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	template := named("template", 900,
		fromArchive,
		"template = true",
		block("cpu", "cores = 3"),
		block("features", "nesting = true"),
		mountPoint("/inherited", "local-lvm", "2G"),
		mountPoint("/adopted", "local-lvm", "1G"),
		nic("eth0", "vlan_id = 5"),
	)
	r.Use(template + block(`resource "`+containerType+`" "clone"`,
		`count = 4`,
		`node_name = count.index == 3 ? "pve2" : "pve"`,
		block("clone", "vm_id = "+containerType+".template.vm_id", "full = count.index > 0"),
		block("disk", "size = 5"),
		mountPoint("/own", "nas", "1G"),
		mountPoint("/adopted", "local-lvm", "3G"),
		block("initialization", `hostname = "c${count.index}"`, dhcp),
	)).ApplyAndConverge()
	r.ExpectCounts(5, 3+4*4)
	for _, clone := range r.Sim.Guests()[:4] {
		r.ExpectConfig(clone.ID, map[string]string{
			"cores": "3", "features": "nesting=1", "unprivileged": "1", "rootfs": "size=5G", "net0": "tag=5,ip=dhcp",
			"mp0": "mp=/inherited,size=2G", "mp1": "mp=/adopted,size=3G", "mp2": "mp=/own",
		})
		r.expectRestartsAndPending(clone.ID, 0)
	}
	templateDisk := r.Attr(containerType+".template", "disk.0.path_in_datastore")
	if r.Attr(containerType+".clone[3]", "ip_address") == "" || templateDisk != "local-lvm:base-900-disk-0" {
		t.Errorf("state is %v", r.Resources())
	}
	r.Destroy()
	r.ExpectCounts(0, 0)
}

func TestAContainerThatCannotStartLeavesNoDuplicate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{StartError: "no init found"})
	r.Use(subjectWith(mountPoint("/a", "local-lvm", "1G"))).TryApply().ExpectError("no init found")
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{})
	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/lxc$", Nth: 1, Fault: server.LoseResponse()})
	r.ApplyAndConverge()
	r.ExpectCounts(1, 2)
}

func TestAnotherContainerUnderItsIDIsNotTouched(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(nic("eth0"), block("initialization", `hostname = "ours"`))).Apply()
	// A different name and MAC address do not make it another container. They are drift.
	r.SetConfig(subjectID, wire.Object{"hostname": "renamed", "net0": "name=eth0,bridge=vmbr0"})
	r.Update()
	r.ExpectConfig(subjectID, map[string]string{"hostname": "ours"})

	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, "?force=1"), nil)
	r.createContainer(subjectID, wire.Object{"hostname": "theirs", "net0": "name=eth0,bridge=vmbr0"})
	r.Sim.ResetRequests()
	r.TryApply().ExpectError("another guest", "state rm")
	r.Sim.ExpectNoWrites()
}

func TestAContainerHasItsOwnFirewallRules(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	firewall := block(`resource "proxmox_virtual_environment_firewall_rules" "ssh"`,
		"node_name = "+subject+".node_name",
		"container_id = "+subject+".vm_id",
		block("rule", "type = \"in\"\naction = \"ACCEPT\"\ndport = \"22\"\nproto = \"tcp\""),
	)
	r.Use(subjectWith(nic("eth0", "firewall = true")) + firewall).ApplyAndConverge()
	rules := r.Sim.List(r.GuestPath(subjectID, "/firewall/rules"))
	if len(rules) != 1 || rules[0].String("dport") != "22" {
		t.Errorf("the rules are %v", rules)
	}
	r.Destroy()
	r.ExpectCounts(0, 0)
}

func TestARefreshTakesTwoRequestsForEachContainer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(block(`resource "`+containerType+`" "test"`, "count = 20\nnode_name = \"pve\"", fromArchive,
		mountPoint("/a", "local-lvm", "1G"), mountPoint("/b", "nas", "1G"), nic("eth0"), nic("eth1"))).Apply()
	r.Sim.ResetRequests()
	r.Plan().ExpectEmpty()
	if requests := r.Sim.Requests(); len(requests) != 2*20 {
		t.Errorf("%d requests: %v", len(requests), requests)
	}
}

func TestTheManualsTableOfCosts(t *testing.T) {
	t.Parallel()
	rows := container.Costs()
	for attribute, want := range map[string]string{
		"memory":                   "live",
		"cpu.cores":                "live",
		"features":                 "restart",
		"network_interface":        "live",
		"initialization.dns":       "restart",
		"initialization.ip_config": "live",
		"mount_point":              "restart",
		"mount_point.size":         "live",
		"node_name":                "restart",
		"vm_id":                    "replace",
	} {
		i := slices.IndexFunc(rows, func(row guest.CostRow) bool { return row.Attribute == attribute })
		if i < 0 || rows[i].Cost.String() != want {
			t.Errorf("want %s to cost %q in %v", attribute, want, rows)
		}
	}
}

package container_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestMountPointsAreAddedAndGrownInPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := mountPoint("/data", "local-lvm", "10G")
	r.Use(subjectWith(data)).Apply()
	before := r.GuestVolumes()
	r.Edit(data, mountPoint("/data", "local-lvm", "20G")+mountPoint("/logs", "local-lvm", "1G"), "size = 4", "size = 8").
		Update().
		ExpectNoWarning()
	r.ExpectConfig(subjectID, map[string]string{
		"rootfs": "local-lvm:vm-100-disk-0,size=8G",
		"mp0":    "local-lvm:vm-100-disk-1,size=20G",
		"mp1":    "mp=/logs,size=1G",
	})
	r.ExpectVolumesKept(before)
	r.expectRestartsAndPending(subjectID, 0)

	r.Sim.Send(http.MethodPut, r.GuestPath(subjectID, "/resize"), wire.Object{"disk": "mp0", "size": "+5G"})
	r.Plan().ExpectEmpty()
	r.Edit(`"20G"`, `"15G"`, "size = 8", "size = 6").TryPlan().ExpectError("shrink", "mp0").ExpectError("shrink disk")
	r.Edit(
		`"15G"`, `"20G"`,
		"size = 6", "size = 8",
		`"local-lvm"`+"\nsize = \"1G\"", `"nas"`+"\nsize = \"2G\"",
		`id = "local-lvm"`, `id = "nas"`,
	).Update().
		ExpectWarning("will restart", "disk.datastore_id", "mount_point[mp1].volume")
	r.ExpectConfig(subjectID, map[string]string{
		"rootfs": "nas:100/vm-100-disk-0.raw",
		"mp0":    "size=25G",
		"mp1":    "nas:100/vm-100-disk-1.raw,size=2G",
	})
	r.ExpectCounts(1, 3)
	r.expectRestartsAndPending(subjectID, 1)
}

func TestDevicesKeepTheirSlots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := mountPoint("/a", "local-lvm", "1G")
	b := mountPoint("/b", "local-lvm", "2G")
	c := mountPoint("/c", "local-lvm", "3G", "delete_on_remove = true")
	static := "ip_config {\nipv4 { address = \"192.0.2.9/24\" }\n}"
	r.Use(subjectWith(a, b, c, nic("eth0"), nic("eth1"), block("initialization", dhcp, static))).Apply()
	was := r.Sim.MustGuest(subjectID).Config
	volumes := r.GuestVolumes()
	r.Use(subjectWith(c, a, b, nic("eth1"), nic("eth0"), block("initialization", static, dhcp))).ApplyWithoutWrites()

	r.Use(subjectWith(b, nic("eth1"), block("initialization", static))).Update().
		ExpectWarning("mp0", "data kept", "vm-100-disk-1").ExpectWarning("mp2", "deleted").ExpectWarning("will restart")
	r.ExpectConfig(subjectID, map[string]string{
		"mp0":     "",
		"mp1":     was["mp1"],
		"mp2":     "",
		"unused0": "local-lvm:vm-100-disk-1",
		"net0":    "",
		"net1":    was["net1"],
	})
	delete(volumes, "local-lvm:vm-100-disk-3")
	r.ExpectCounts(1, 3)

	r.Use(subjectWith(
		mountPoint("/renamed", "local-lvm", "2G"),
		mountPoint("/a", "local-lvm", "5G"),
		nic("eth1"),
		block("initialization"),
	)).Update().
		ExpectWarning("data of /b", "/renamed")
	r.ExpectConfig(subjectID, map[string]string{
		"mp0": "local-lvm:vm-100-disk-3,size=5G",
		"mp1": "local-lvm:vm-100-disk-2,mp=/renamed",
	})
	r.ExpectAttrs(subject, map[string]string{"ip_address": ""})
	r.ExpectVolumesKept(volumes)
}

func TestDriftOfEachKindIsRepaired(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		block("cpu", "cores = 2"),
		block("features", "nesting = true"),
		mountPoint("/detached", "local-lvm", "1G"),
		mountPoint("/deleted", "nas", "2G"),
		nic("eth0", "vlan_id = 5"),
		block("initialization", block("dns", `server = "192.0.2.53"`), dhcp),
	)).Apply()
	was := r.Sim.MustGuest(subjectID).Config
	volumes := r.GuestVolumes()

	// Changes that are still pending are reverted without a restart.
	r.SetConfig(subjectID, wire.Object{
		"delete":     "features,mp0,cores,net0",
		"nameserver": "192.0.2.1",
		"net3":       "name=extra",
		"swap":       99,
	})
	r.Update().ExpectWarning("undeclared", "net3").ExpectNoWarning("restart")
	r.ExpectConfig(subjectID, map[string]string{
		"cores":      "2",
		"net0":       was["net0"],
		"net3":       "",
		"nameserver": "192.0.2.53",
		"swap":       "99",
	})
	r.expectRestartsAndPending(subjectID, 0)

	r.Post(subjectID, "/status/stop", nil)
	r.Sim.WaitIdle()
	r.SetConfig(subjectID, wire.Object{"delete": "mp1"})
	r.SetConfig(subjectID, wire.Object{"delete": "unused0,mp0", "mp7": "local-lvm:1,mp=/by-hand"})
	r.Update().ExpectWarning("mp1", "made again, empty").ExpectWarning("mp7", "data kept")
	r.ExpectConfig(subjectID, map[string]string{"mp0": was["mp0"], "mp1": "mp=/deleted,size=2G", "mp7": ""})
	delete(volumes, "nas:100/vm-100-disk-0.raw")
	r.ExpectVolumesKept(volumes)
	r.ExpectCounts(1, 4)

	r.SetConfig(subjectID, wire.Object{"mp7": "local-lvm:1,mp=/by-hand", "net3": "name=extra"})
	r.Edit("unprivileged", "keep_unmanaged_devices = true\nunprivileged").ApplyWithoutWrites()
}

func TestRestartsArePlanned(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		`restart = "never"`,
		block("memory", "dedicated = 512"),
		block("features", "nesting = false"),
	)).Apply()
	r.Edit("512", "1024", "nesting = false", "nesting = true").Update().
		ExpectWarning("wait for a restart", "features.nesting")
	r.ExpectAttrs(subject, map[string]string{"pending_changes": `["features.nesting"]`, "restart_count": "0"})
	r.expectRestartsAndPending(subjectID, 0, "features")
	r.Edit("nesting = true", "nesting = false", `restart = "never"`, `shutdown_timeout = "1s"`).Update().ExpectNoWarning()
	r.expectRestartsAndPending(subjectID, 0)

	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{IgnoresACPI: true})
	r.Edit("nesting = false", "nesting = true").TryApply().ExpectError("force_stop")
	unlock := r.Sim.LockGuest(subjectID, "backup", 0)
	r.Sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Nth: 2, Fault: server.Before(unlock)})
	r.Edit("shutdown_timeout", "force_stop = true\nshutdown_timeout").Update().
		ExpectWarning("will restart", "features.nesting")
	r.expectRestartsAndPending(subjectID, 1)
}

func TestValuesKnownOnlyAfterApply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	with := func(input string) string {
		const late = "terraform_data.late.output."
		return block(`resource "terraform_data" "late"`, "input = "+input) + subjectWith(
			"environment_variables = { A = "+late+"path }",
			mountPoint("/fixed", "local-lvm", "1G"),
			block("mount_point", "path = "+late+"path", "volume = "+late+"storage", "size = "+late+"size"),
			block("network_interface", "name = "+late+"nic"),
			block("initialization", block("ip_config", block("ipv4", "address = "+late+"ip"))),
		)
	}
	r.Use(with(`{ path = "/a", storage = "local-lvm", size = "1G", nic = "eth0", ip = "dhcp" }`)).ApplyAndConverge()
	r.Use(with(`{ path = "/a", storage = "local-lvm", size = "2G", nic = "lan", ip = "192.0.2.7/24" }`)).
		ApplyAndConverge().
		ExpectWarning("may restart")
	r.expectRestartsAndPending(subjectID, 0)
	r.Use(with(`{ path = "/b", storage = "nas", size = "3G", nic = "lan", ip = "192.0.2.7/24" }`)).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{
		"mp1":  "nas:100/vm-100-disk-0.raw,mp=/b,size=3G",
		"net0": "name=lan",
		"env":  "A=/b",
	})
	r.ExpectAttrs(subject, map[string]string{"ip_address": "192.0.2.7", "restart_count": "1"})
	r.ExpectCounts(1, 3)
}

func TestAnotherVolumeInASlotKeepsTheOldOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.Sim.RootWorkspace()
	r.Use(subjectWith(mountPoint("/a", "local-lvm", "1G"), mountPoint("/b", "/mnt/b", ""))).Apply()
	before := r.GuestVolumes()
	r.Use(subjectWith(mountPoint("/a", "/mnt/a", ""), mountPoint("/b", "nas", "2G"))).Update().
		ExpectWarning("another volume", "mp0", "unused disk").ExpectWarning("will restart")
	r.ExpectConfig(subjectID, map[string]string{"mp0": "/mnt/a", "mp1": "size=2G", "unused0": "local-lvm:vm-100-disk-1"})
	r.Use(subjectWith(mountPoint("/a", "local-lvm:vm-100-disk-1", "3G"), mountPoint("/b", "nas", "2G"))).Update()
	r.ExpectConfig(subjectID, map[string]string{"mp0": "local-lvm:vm-100-disk-1,size=3G", "unused0": ""})
	r.ExpectVolumesKept(before)
	r.expectRestartsAndPending(subjectID, 2)
}

func TestNoAddressIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		nic("eth0"),
		block("wait_for_ip", "ipv6 = true\ntimeout = \"100ms\""),
		block("initialization", dhcp),
	)).ApplyAndConverge().
		ExpectWarning("did not report an IPv6 address within 100ms")
}

func TestMistakesDeleteNoData(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const foreign, newer = "local-lvm:vm-999-disk-0", "local:vztmpl/debian-14.tar.zst"
	r.Must(r.Sim.PutFile("pve", newer, []byte("files")))
	r.CreateVolume(999, "vm-999-disk-0", "1G")
	outside := r.GuestVolumes()
	own := mountPoint("/own", "local-lvm", "1G", "delete_on_remove = false")
	config := subjectWith(
		"protection = true",
		own,
		mountPoint("/foreign", foreign, "1G"),
		block("initialization", block("user_account", `password = "first"`)),
	)
	r.Use(config).Apply()

	r.Edit("unprivileged = true", "", "first", "second", own, "").TryPlan().
		ExpectError("unprivileged", "taint").ExpectError("password", "ignore_changes").ExpectError("protected", "mp0")
	r.Use(config).Edit(archive, newer).TryPlan().ExpectError("would delete its data", "mp0")
	r.Use(config).TryApply("-destroy").ExpectError("protected")
	r.expectRestartsAndPending(subjectID, 0)

	r.Edit("protection = true", "", "delete_on_remove = false", "delete_on_remove = true").Update()
	r.Edit(archive, newer).ApplyAndConverge().ExpectWarning("will be replaced", "operating_system")
	r.ExpectConfig(subjectID, map[string]string{"mp1": foreign})
	r.Destroy().ExpectWarning("deletes its own disks", "vm-100-disk-1")
	r.ExpectVolumesKept(outside)
	r.ExpectCounts(0, 1)
}

package container_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestMountPointsAreAddedAndGrownInPlaceS07(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := mountPoint("/data", "local-lvm", "10G")
	r.use(subjectWith(data)).Apply()
	before := r.volumes()
	r.edit(data, mountPoint("/data", "local-lvm", "20G")+mountPoint("/logs", "local-lvm", "1G"), "size = 4", "size = 8").update().ExpectNoWarning()
	r.expect(subjectID, map[string]string{"rootfs": "local-lvm:vm-100-disk-0,size=8G", "mp0": "local-lvm:vm-100-disk-1,size=20G", "mp1": "mp=/logs,size=1G"})
	r.expectKept(before)
	r.expectRestarts(subjectID, 0)

	r.sim.Send(http.MethodPut, r.path(subjectID, "/resize"), wire.Object{"disk": "mp0", "size": "+5G"})
	r.Plan().ExpectEmpty()
	r.edit(`"20G"`, `"15G"`, "size = 8", "size = 6").TryPlan().ExpectError("shrink", "mp0").ExpectError("shrink disk")
	r.edit(`"15G"`, `"20G"`, "size = 6", "size = 8", `"local-lvm"`+"\nsize = \"1G\"", `"nas"`+"\nsize = \"2G\"", `id = "local-lvm"`, `id = "nas"`).update().
		ExpectWarning("will restart", "disk.datastore_id", "mount_point[mp1].volume")
	r.expect(subjectID, map[string]string{"rootfs": "nas:100/vm-100-disk-0.raw", "mp0": "size=25G", "mp1": "nas:100/vm-100-disk-1.raw,size=2G"})
	r.expectCounts(1, 3)
	r.expectRestarts(subjectID, 1)
}

func TestDevicesKeepTheirSlotsS11S12(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a, b, c := mountPoint("/a", "local-lvm", "1G"), mountPoint("/b", "local-lvm", "2G"), mountPoint("/c", "local-lvm", "3G", "delete_on_remove = true")
	static := "ip_config {\nipv4 { address = \"192.0.2.9/24\" }\n}"
	r.use(subjectWith(a, b, c, nic("eth0"), nic("eth1"), block("initialization", dhcp, static))).Apply()
	was, volumes := r.sim.MustGuest(subjectID).Config, r.volumes()
	r.use(subjectWith(c, a, b, nic("eth1"), nic("eth0"), block("initialization", static, dhcp))).applyQuietly()

	r.use(subjectWith(b, nic("eth1"), block("initialization", static))).update().
		ExpectWarning("mp0", "data kept", "vm-100-disk-1").ExpectWarning("mp2", "deleted").ExpectWarning("will restart")
	r.expect(subjectID, map[string]string{"mp0": "", "mp1": was["mp1"], "mp2": "", "unused0": "local-lvm:vm-100-disk-1", "net0": "", "net1": was["net1"]})
	delete(volumes, "local-lvm:vm-100-disk-3")
	r.expectCounts(1, 3)

	r.use(subjectWith(mountPoint("/renamed", "local-lvm", "2G"), mountPoint("/a", "local-lvm", "5G"), nic("eth1"), block("initialization"))).update().
		ExpectWarning("data of /b", "/renamed")
	r.expect(subjectID, map[string]string{"mp0": "local-lvm:vm-100-disk-3,size=5G", "mp1": "local-lvm:vm-100-disk-2,mp=/renamed"})
	r.ExpectAttrs(subject, map[string]string{"ip_address": ""})
	r.expectKept(volumes)
}

func TestDriftOfEachKindIsRepairedS18(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(block("cpu", "cores = 2"), block("features", "nesting = true"), mountPoint("/detached", "local-lvm", "1G"), mountPoint("/deleted", "nas", "2G"),
		nic("eth0", "vlan_id = 5"), block("initialization", block("dns", `server = "192.0.2.53"`), dhcp))).Apply()
	was, volumes := r.sim.MustGuest(subjectID).Config, r.volumes()

	// What is only queued is taken back without a restart.
	r.set(subjectID, wire.Object{"delete": "features,mp0,cores,net0", "nameserver": "192.0.2.1", "net3": "name=extra", "swap": 99})
	r.update().ExpectWarning("undeclared", "net3").ExpectNoWarning("restart")
	r.expect(subjectID, map[string]string{"cores": "2", "net0": was["net0"], "net3": "", "nameserver": "192.0.2.53", "swap": "99"})
	r.expectRestarts(subjectID, 0)

	r.post(subjectID, "/status/stop")
	r.set(subjectID, wire.Object{"delete": "mp1"})
	r.set(subjectID, wire.Object{"delete": "unused0,mp0", "mp7": "local-lvm:1,mp=/by-hand"})
	r.update().ExpectWarning("mp1", "made again, empty").ExpectWarning("mp7", "data kept")
	r.expect(subjectID, map[string]string{"mp0": was["mp0"], "mp1": "mp=/deleted,size=2G", "mp7": ""})
	delete(volumes, "nas:100/vm-100-disk-0.raw")
	r.expectKept(volumes)
	r.expectCounts(1, 4)

	r.set(subjectID, wire.Object{"mp7": "local-lvm:1,mp=/by-hand", "net3": "name=extra"})
	r.edit("unprivileged", "keep_unmanaged_devices = true\nunprivileged").applyQuietly()
}

func TestRestartsArePlannedS20S21S22(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`restart = "never"`, block("memory", "dedicated = 512"), block("features", "nesting = false"))).Apply()
	r.edit("512", "1024", "nesting = false", "nesting = true").update().ExpectWarning("wait for a restart", "features.nesting")
	r.ExpectAttrs(subject, map[string]string{"pending_changes": `["features.nesting"]`, "restart_count": "0"})
	r.expectRestarts(subjectID, 0, "features")
	r.edit("nesting = true", "nesting = false", `restart = "never"`, `shutdown_timeout = "1s"`).update().ExpectNoWarning()
	r.expectRestarts(subjectID, 0)

	r.sim.SetBehaviour(subjectID, proxmox.Behaviour{IgnoresACPI: true})
	r.edit("nesting = false", "nesting = true").TryApply().ExpectError("force_stop")
	r.sim.LockGuest(subjectID, "backup", 300*time.Millisecond)
	r.edit("shutdown_timeout", "force_stop = true\nshutdown_timeout").update().ExpectWarning("will restart", "features.nesting")
	r.expectRestarts(subjectID, 1)
}

func TestValuesKnownOnlyAfterApply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	with := func(input string) string {
		const late = "terraform_data.late.output."
		return block(`resource "terraform_data" "late"`, "input = "+input) + subjectWith(
			"environment_variables = { A = "+late+"path }", mountPoint("/fixed", "local-lvm", "1G"),
			block("mount_point", "path = "+late+"path", "volume = "+late+"storage", "size = "+late+"size"),
			block("network_interface", "name = "+late+"nic"), block("initialization", block("ip_config", block("ipv4", "address = "+late+"ip"))),
		)
	}
	r.use(with(`{ path = "/a", storage = "local-lvm", size = "1G", nic = "eth0", ip = "dhcp" }`)).Converge(r.config)
	r.use(with(`{ path = "/a", storage = "local-lvm", size = "2G", nic = "lan", ip = "192.0.2.7/24" }`)).Converge(r.config).ExpectWarning("may restart")
	r.expectRestarts(subjectID, 0)
	r.use(with(`{ path = "/b", storage = "nas", size = "3G", nic = "lan", ip = "192.0.2.7/24" }`)).Converge(r.config)
	r.expect(subjectID, map[string]string{"mp1": "nas:100/vm-100-disk-0.raw,mp=/b,size=3G", "net0": "name=lan", "env": "A=/b"})
	r.ExpectAttrs(subject, map[string]string{"ip_address": "192.0.2.7", "restart_count": "1"})
	r.expectCounts(1, 3)
}

func TestAnotherVolumeInASlotKeepsTheOldOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.sim.RootWorkspace()
	r.use(subjectWith(mountPoint("/a", "local-lvm", "1G"), mountPoint("/b", "/mnt/b", ""))).Apply()
	before := r.volumes()
	r.use(subjectWith(mountPoint("/a", "/mnt/a", ""), mountPoint("/b", "nas", "2G"))).update().
		ExpectWarning("another volume", "mp0", "unused disk").ExpectWarning("will restart")
	r.expect(subjectID, map[string]string{"mp0": "/mnt/a", "mp1": "size=2G", "unused0": "local-lvm:vm-100-disk-1"})
	r.use(subjectWith(mountPoint("/a", "local-lvm:vm-100-disk-1", "3G"), mountPoint("/b", "nas", "2G"))).update()
	r.expect(subjectID, map[string]string{"mp0": "local-lvm:vm-100-disk-1,size=3G", "unused0": ""})
	r.expectKept(before)
	r.expectRestarts(subjectID, 2)
}

func TestNoAddressIsOnlyAWarningS33(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(nic("eth0"), block("wait_for_ip", "ipv6 = true\ntimeout = \"100ms\""), block("initialization", dhcp))).
		Converge(r.config).ExpectWarning("did not report an IPv6 address within 100ms")
}

func TestDataOutlivesMistakesS10(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const foreign, newer = "local-lvm:vm-999-disk-0", "local:vztmpl/debian-14.tar.zst"
	r.sim.Must(r.sim.PutFile("pve", newer, []byte("files")))
	r.sim.Send(http.MethodPost, "/nodes/pve/storage/local-lvm/content", wire.Object{"vmid": 999, "filename": "vm-999-disk-0", "size": "1G"})
	outside, own := r.volumes(), mountPoint("/own", "local-lvm", "1G", "delete_on_remove = false")
	config := subjectWith("protection = true", own, mountPoint("/foreign", foreign, "1G"), block("initialization", block("user_account", `password = "first"`)))
	r.use(config).Apply()

	r.edit("unprivileged = true", "", "first", "second", own, "").TryPlan().
		ExpectError("unprivileged", "taint").ExpectError("password", "ignore_changes").ExpectError("protected", "mp0")
	r.use(config).edit(archive, newer).TryPlan().ExpectError("would delete its data", "mp0")
	r.use(config).TryApply("-destroy").ExpectError("protected")
	r.expectRestarts(subjectID, 0)

	r.edit("protection = true", "", "delete_on_remove = false", "delete_on_remove = true").update()
	r.edit(archive, newer).Converge(r.config).ExpectWarning("will be replaced", "operating_system")
	r.expect(subjectID, map[string]string{"mp1": foreign})
	r.Destroy().ExpectWarning("deletes its own disks", "vm-100-disk-1")
	r.expectKept(outside)
	r.expectCounts(0, 1)
}

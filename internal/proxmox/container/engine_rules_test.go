package container_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

func TestValuesThatTheEngineChoosesAreReadBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		block("cpu", "units = 20000"),
		block("initialization", `hostname = "wiki"`, block("dns", `domain = " "`)),
		mountPoint("/data", "local-lvm", "1G"),
		nic("eth0", `mac_address = ""`),
	)).Apply()
	r.Run("apply", "-refresh-only", "-auto-approve")
	r.Plan().ExpectEmpty()

	r.ExpectConfig(subjectID, map[string]string{"cpuunits": "10000"})
	r.ExpectAttrs(subject, map[string]string{
		"mount_point.0.volume":        "local-lvm:vm-100-disk-1",
		"initialization.0.entrypoint": "",
	})
	generated := r.Attr(subject, "network_interface.0.mac_address")
	if generated == "" || !strings.Contains(r.Sim.MustGuest(subjectID).Config["net0"], generated) {
		t.Errorf("a blank mac_address reads %q after a refresh", generated)
	}
}

func TestAContainerMigratesToAnotherStorage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "thin2", "type": "lvmthin", "vgname": "two", "thinpool": "data", "content": "rootdir", "nodes": "pve2",
	})
	r.Use(subjectWith("migrate = true")).Apply()
	r.Edit(`node_name = "pve"`, `node_name = "pve2"`, `"local-lvm"`, `"thin2"`).Update().ExpectWarning("will restart")
	moved := r.Sim.MustGuest(subjectID)
	if moved.Node != "pve2" || !moved.Running || !strings.HasPrefix(moved.Config["rootfs"], "thin2:") {
		t.Errorf("the container is %+v", moved)
	}
}

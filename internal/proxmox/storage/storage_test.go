package storage_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestReplicationOutlivesAFailoverAndNamesWhatItSkips(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	const standalone = "tank:vm-999999999-data"
	e.Send(
		http.MethodPost,
		"/storage",
		wire.Object{"storage": "tank", "type": "zfspool", "pool": "tank", "content": "images"},
	)
	e.Send(http.MethodPost, "/nodes/pve/storage/tank/content",
		wire.Object{"vmid": 999999999, "filename": "vm-999999999-data", "size": "1G"})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 100, "scsi0": "tank:1", "scsi1": standalone})
	const config = `resource "proxmox_replication" "job" {
  id     = "100-0"
  type   = "local"
  target = "pve2"
}`
	w := e.Workspace().Configure(config)
	w.Plan().ExpectWarning("skips " + standalone)
	w.ApplyPlan()
	e.Send(http.MethodPut, "/nodes/pve/qemu/100/config", wire.Object{"delete": "scsi1"})
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/migrate", wire.Object{"target": "pve2"})
	w.Plan().ExpectEmpty().ExpectNoWarning("skips")
	w.Converge(acctest.Edit(t, config, `"pve2"`, `"pve"`)).ExpectOnly("proxmox_replication.job", "update")
	if job := e.Get("/cluster/replication/100-0"); job.String("target") != "pve" || job.Has("remove_job") {
		t.Errorf("the job is %v", job)
	}
}

func TestPoolsKeepTheirSettingsAndTheirState(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	const config = `resource "proxmox_ceph_pool" "guests" {
  node_name = "pve"
  name      = "guests"
  size      = 3
  min_size  = 1
}
resource "proxmox_node_disk_zfs" "tank" {
  node_name = "pve"
  name      = "tank"
  raidlevel = "single"
  devices   = ["/dev/sdb"]
}`
	w := e.Workspace().Configure(config)
	w.Apply()
	w.Configure(acctest.Edit(t, config, "= 3", "= 4")).Apply()
	for _, pool := range e.List("/nodes/pve/ceph/pool") {
		if pool.String("pool_name") == "guests" && (pool.Int("size") != 4 || pool.Int("min_size") != 1) {
			t.Errorf("the pool is %v", pool)
		}
	}
	pools := map[string]string{"proxmox_ceph_pool.guests": "guests", "proxmox_node_disk_zfs.tank": "tank"}
	for address, id := range pools {
		w.ExpectAttrs(address, map[string]string{"destroy_effects.0.kind": "delete_data", "destroy_effects.0.id": id})
	}

	// The node has not imported the ZFS pool.
	e.Inject(server.Rule{Path: "/disks/zfs$", Fault: server.Respond(http.StatusOK, "application/json", `{"data":[]}`)})
	w.Plan().ExpectEmpty().ExpectWarning("/dev/sdb still holds ZFS data")
}

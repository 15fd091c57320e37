package provider_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func put(body wire.Object) []acctest.Call { return []acctest.Call{{Body: body}} }

func example(t *testing.T, typ string) string {
	t.Helper()
	return acctest.File(t, "examples", "resources", typ, "resource.tf")
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	return acctest.File(t, "internal", "proxmox", "provider", "testdata", name)
}

// listsBy returns a function that reports whether a listing has an item with this value in the field.
func listsBy(field, value string) func(wire.Object) bool {
	return func(listing wire.Object) bool {
		matches := func(item wire.Object) bool { return item.String(field) == value }
		return slices.ContainsFunc(listing.Objects("items"), matches)
	}
}

// sent counts the accepted writes that contain a text. Refused ones are left out, because a write with a stale
// digest is sent again.
func sent(e *pvetest.Engine, text string) int {
	isOther := func(r server.Request) bool { return r.Status != http.StatusOK || !strings.Contains(r.Body, text) }
	return len(slices.DeleteFunc(e.Writes(), isOther))
}

func TestStorageLifeCycles(t *testing.T) {
	t.Parallel()
	const storage = "/storage/{id}"
	pvetest.RunLifeCycles(t, []acctest.LifeCycle{{
		Type: "proxmox_storage_directory", Path: storage,
		Created: fieldValues{
			"type": "dir", "content": "backup,iso", "nodes": "pve", "shared": "0",
			"prune-backups": "keep-daily=7,keep-weekly=4",
		},
		Edits: []string{"keep_weekly = 4", "max_protected_backups = 2", `["pve"]`, "[]", "shared  = false", ""},
		Updated: fieldValues{
			"prune-backups": "keep-daily=7", "max-protected-backups": "2", "nodes": "", "shared": "1", "disable": "0",
		},
		Drift: put(wire.Object{"prune-backups": "keep-all=1", "delete": "shared", "disable": 1}),
	}, {
		Type: "proxmox_storage_nfs", Path: storage,
		Created: fieldValues{"type": "nfs", "export": "/export/pve", "options": "vers=4.2"},
		Edits:   []string{`options = "vers=4.2"`, `preallocation = "off"`},
		Updated: fieldValues{"options": "", "preallocation": "off", "content": "images,iso"},
		Drift:   put(wire.Object{"content": "backup"}),
	}, {
		Type: "proxmox_storage_cifs", Path: storage,
		Created: fieldValues{"type": "cifs", "share": "pve", "username": "pve"},
		Edits:   []string{`username = "pve"`, `username = "backup"`},
		Updated: fieldValues{"username": "backup", "domain": ""},
		Drift:   put(wire.Object{"domain": "other"}),
	}, {
		Type: "proxmox_storage_pbs", Path: storage,
		Created: fieldValues{
			"type": "pbs", "prune-backups": "keep-all=1", "content": "backup",
			"encryption-key": "{encryption_key_fingerprint}",
		},
		Edits:   []string{"keep_all = true", "keep_last = 3"},
		Updated: fieldValues{"prune-backups": "keep-last=3", "encryption-key": "{encryption_key_fingerprint}"},
		Drift:   put(wire.Object{"delete": "prune-backups"}),
	}, {
		Type: "proxmox_storage_lvm", Path: storage,
		Created: fieldValues{"type": "lvm", "vgname": "san", "shared": "1"},
		Edits:   []string{"shared       = true", "wipe_removed_volumes = true"},
		Updated: fieldValues{"shared": "0", "saferemove": "1"},
		Drift:   put(wire.Object{"delete": "saferemove"}),
	}, {
		Type: "proxmox_storage_lvmthin", Path: storage,
		Created: fieldValues{"type": "lvmthin", "vgname": "nvme", "thinpool": "guests"},
		Edits:   []string{`, "rootdir"`, ""}, Updated: fieldValues{"content": "images", "disable": "0"},
		Drift: put(wire.Object{"disable": 1}),
	}, {
		Type: "proxmox_storage_zfspool", Path: storage,
		Created: fieldValues{"type": "zfspool", "pool": "tank/guests", "sparse": "1", "blocksize": "16k"},
		Edits:   []string{"thin_provision = true", ""}, Updated: fieldValues{"sparse": "", "blocksize": "16k"},
		Drift: put(wire.Object{"blocksize": "8k"}),
	}, {
		Type: "proxmox_backup_job", Path: "/cluster/backup/{id}",
		Created: fieldValues{
			"all": "1", "mailto": "ops@example.com", "prune-backups.keep-weekly": "4", "performance.max-workers": "4",
		},
		Edits: []string{
			"all      = true", "vmid = [101, 100]\nexclude_path = [\"/a,b\", \"/c\"]", "keep-weekly = 4", "",
			"performance = {\n    max_workers = 4", "fleecing = {\nenabled = true\nstorage = \"local-lvm\"",
		},
		Updated: fieldValues{
			"all": "", "vmid": "101,100", "exclude-path": `["/a,b","/c"]`, "prune-backups": `{"keep-daily":"7"}`,
			"performance": "", "fleecing.storage": "local-lvm", "schedule": "mon..fri 21:00",
		},
		Drift: put(wire.Object{"all": 1, "schedule": "daily"}),
		Data: data{
			"data.proxmox_backup_jobs.all": {
				"id": "backup_jobs", "jobs.0.id": "nightly", "jobs.0.prune_backups.keep-daily": "7",
			},
		},
	}, {
		Type: "proxmox_replication", Path: "/cluster/replication/{id}",
		Created: fieldValues{"target": "pve2", "schedule": "*/5", "rate": "50"},
		Edits:   []string{"rate     = 50", `comment = "hourly"`},
		Updated: fieldValues{"rate": "", "comment": "hourly", "disable": "0", "remove_job": ""},
		Drift:   put(wire.Object{"disable": 1}),
		Data: data{
			"data.proxmox_replication.db":   {"guest": "210", "jobnum": "0", "source": "pve", "disable": "false"},
			"data.proxmox_replications.all": {"replications.0.id": "210-0", "replications.0.rate": "50"},
		},
	}, {
		Type: "proxmox_node_disk_zfs", Path: "/nodes/pve/disks/zfs", Exists: listsBy("name", "tank"),
		Edits:  []string{"add_storage = true", "ashift = 12\nadd_storage = true"},
		Remove: []acctest.Call{{Path: "/nodes/pve/disks/zfs/tank?cleanup-disks=1&cleanup-config=1"}},
	}, {
		Type: "proxmox_ceph_pool", Path: "/nodes/pve/ceph/pool", Exists: listsBy("pool_name", "guests"),
		Created: fieldValues{"items.0.size": "3", "items.0.target_size": "536870912000", "items.0.pg_autoscale_mode": "on"},
		Edits:   []string{"= 3", "= 4", "500G", "1T", `= "pve"`, `= "pve2"`},
		Updated: fieldValues{"items.0.size": "4", "items.0.min_size": "2", "items.0.target_size": "1099511627776"},
		Drift:   []acctest.Call{{Path: "/nodes/pve/ceph/pool/guests", Body: wire.Object{"min_size": 1}}},
		Remove:  []acctest.Call{{Path: "/nodes/pve/ceph/pool/guests?remove_storages=1"}},
		Data: data{
			"data.proxmox_ceph_status.cluster": {"health_status": "HEALTH_OK", "quorum_names": `["pve","pve2"]`},
		},
	}, {
		Type: "proxmox_oci_image", Path: "/nodes/pve/storage/local/content", ImportID: "{node_name}/{id}",
		Exists: listsBy("volid", "local:vztmpl/alpine_3.22.tar"),
		Edits:  []string{"  reference ", "  upload_timeout = 60\n  reference "},
		Remove: []acctest.Call{{Path: "/nodes/pve/storage/local/content/{id}"}},
	}})
}

func TestPoolsAreCleanedUpAsAsked(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	config := example(t, "proxmox_node_disk_zfs") +
		acctest.Edit(t, example(t, "proxmox_ceph_pool"),
			"  size ", "erasure_coding = \"k=2,m=1\"\npg_num = 64\n  size ")
	w := e.Workspace().Configure(config)
	w.Apply().ExpectNoWarning()
	if e.Get("/storage/tank").String("nodes") != "pve" ||
		e.Get("/storage/guests").String("data-pool") != "guests-data" {
		t.Fatalf("the pools have no storages: %v", e.List("/storage"))
	}

	config = acctest.Edit(t, config, "= 3", "= 4", "= 64", "= 256")
	w.Configure(config).Apply().ExpectOnly("proxmox_ceph_pool.guests", "update").ExpectNoWarning()
	coded := e.Get("/nodes/pve/ceph/pool/guests-data/status")
	copies := e.Get("/nodes/pve/ceph/pool/guests-metadata/status")
	if coded.Int("size") != 3 || coded.Int("pg_num") != 256 || copies.Int("size") != 4 || copies.Int("pg_num") != 32 {
		t.Errorf("the data pool is %v, and the metadata pool %v", coded, copies)
	}

	// The new pool can only take the disks if the old one's were wiped.
	w.Configure(acctest.Edit(t, config, "/dev/sdc", "/dev/sdd")).Apply().
		ExpectOnly("proxmox_node_disk_zfs.tank", "replace")
	w.Destroy()
	if pools, storages := e.List("/nodes/pve/ceph/pool"), e.List("/storage"); len(pools) != 0 || len(storages) != 2 {
		t.Errorf("destroy left %v and %v", pools, storages)
	}
}

func TestImageIsPulledAgainOnlyWhenAllowed(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	const content = "/nodes/pve/storage/local/content"
	plant := func() {
		e.Send(http.MethodDelete, content+"/local:vztmpl/alpine_3.22.tar", nil)
		e.Send(http.MethodPost, "/nodes/pve/storage/local/download-url", wire.Object{
			"url": "https://example.com/other", "content": "vztmpl", "filename": "alpine_3.22.tar",
		})
	}
	plant()
	config := example(t, "proxmox_oci_image")
	w := e.Workspace().Configure(config)
	w.TryApply().ExpectError("exists already", "overwrite_unmanaged")
	w.Configure(acctest.Edit(t, config, "  reference ", "overwrite_unmanaged = true\n  reference ")).Apply()
	pulled := w.Attr("proxmox_oci_image.alpine", "size")

	plant()
	w.Apply().ExpectOnly("proxmox_oci_image.alpine", "update")
	if stored := e.List(content)[0].String("size"); stored != pulled || sent(e, "alpine:3.22") != 2 {
		t.Errorf("the file has %s bytes after %d pulls, want %s", stored, sent(e, "alpine:3.22"), pulled)
	}
}

package vm_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

// snapshots returns the IDs of the VM's snapshots, oldest first.
func (g guest) snapshots() []string {
	g.T.Helper()
	var ids []string
	for _, snapshot := range g.engine.List("/vms/" + g.id + "/snapshots") {
		if snapshot.String("snapshot_type") == "regular" {
			ids = append(ids, snapshot.String("id"))
		}
	}
	return ids
}

func (g guest) restore(snapshot string) {
	g.T.Helper()
	g.request("POST", "/snapshots/"+snapshot+"/restore", "")
}

func TestSnapshotsBeforeRestartsAndARestoreByHand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ids["shared"] = r.createFloatingDisk("standalone", "")
	const standalone = `, own = { disk_id = "$shared" }`
	body := running + withNIC + "snapshots_before_restart = 1\nrestart_group = \"web\"\ncpu_cores = 1\n" +
		`disks = { root = { bootable = true }, data = { size = "1GiB" }` + standalone + " }\n"
	edit := func(pairs ...string) *acctest.Rig {
		body = acctest.Edit(t, body, pairs...)
		return r.useWeb(body)
	}
	r.useWeb(body).Apply()
	g := r.guest("web")
	edit("cores = 1", "cores = 2").Apply()
	edit("cores = 2", "cores = 3").Apply()
	if len(g.snapshots()) != 1 {
		t.Fatalf("it has the snapshots %v, want one", g.snapshots())
	}
	r.useWeb(acctest.Edit(t, body, standalone, "")).TryPlan().ExpectError("forbids", `disks["own"]`)

	edit(`"1GiB" }`, `"2GiB" }, later = { size = "1GiB" }`, "nic1", "nic2",
		"cpu_cores", "name = \"new\"\ncpu_cores").Apply()
	later := r.guest("web").disk("later")
	g.request("POST", "/stop", "")
	g.request("POST", "/previewsnapshot", `{"snapshot": {"id": "`+g.snapshots()[0]+`"}}`)
	r.TryApply().ExpectError("Commit or undo")
	g.request("POST", "/undosnapshot", "")
	r.ApplyAndConverge()
	g.expectState(fields{"disks.later.id": later})

	g.request("POST", "/stop", "")
	g.restore(g.snapshots()[0])
	r.ApplyAndConverge().ExpectWarning(`has lost disk "later"`)
	g.expectEngine(fields{
		"name": "new", "status": "up", "cpu.topology.cores": 3, "disk.web_data.id": g.disk("data"),
		"disk.web_data.provisioned_size": 2 * gib, "nic.nic2.plugged": true,
	})

	// Its own snapshot does not keep the standalone disk from outliving it.
	r.Destroy()
	r.engine.ExpectCount("/disks", 2)
}

package proxmox

import (
	"cmp"
	"fmt"
	"time"
)

func init() {
	serve(routes{"POST /nodes/{node}/vzdump": backUpGuests})
}

// backUpGuests locks each guest of the vmid parameter in turn, for one task time.
func backUpGuests(r *request) (any, error) {
	ids := r.params.list("vmid")
	if len(ids) == 0 || cmp.Or(r.params["mode"], "snapshot") != "snapshot" {
		return nil, notModelled("a backup without vmid, or in another mode than snapshot,")
	}
	s, err := r.activeStorage(r.node, cmp.Or(r.params["storage"], "local"))
	if err != nil {
		return nil, err
	}
	if !s.holds("backup") {
		return nil, failf("could not get storage information for '%s': can't use storage '%[1]s' for backups - wrong content type", s.id)
	}
	err = r.need(s.aclPath(), "Datastore.AllocateSpace")
	for _, id := range ids {
		err = firstError(err, r.need("/vms/"+id, "VM.Backup"))
	}
	if err != nil {
		return nil, err
	}
	taskID := ""
	if len(ids) == 1 {
		taskID = ids[0]
	}
	return r.spawn("vzdump", taskID, func(t *task) (outcome error) {
		for _, id := range ids {
			if err := t.backUp(t.guests[atoi(id)], s); err != nil {
				t.logf("ERROR: Backup of VM %s failed - %v", id, err)
				outcome = failf("job errors")
			}
		}
		return outcome
	}).upid, nil
}

func (t *task) backUp(g *guest, s *storage) error {
	if g == nil || g.node != t.node {
		return failf("unable to find VM")
	}
	err := t.withGuestLock(g.kind, g.id, lockPatience, func() error { return t.checkUnlocked(g) })
	if err != nil {
		return err
	}
	g.config["lock"] = "backup"
	defer delete(g.config, "lock")
	if err := t.work(); err != nil {
		return err
	}
	archive := map[string]string{"qemu": "vma", "lxc": "tar"}[g.kind.name]
	name := fmt.Sprintf("backup/vzdump-%s-%d-%s.%s", g.kind.name, g.id, time.Now().Format("2006_01_02-15_04_05"), archive)
	volumeRef{storage: s, name: name, content: "backup", format: archive}.write(newBlob(nil))
	return nil
}

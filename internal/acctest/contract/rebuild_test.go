package contract

import (
	"slices"
	"time"
)

const withRebuild = `on_origin_change = "rebuild"`

// rebuilds are the rows for the kinds of guest that have on_origin_change.
var rebuilds = rows{
	"an image rolls through a group, and a bad one stops at its first member": func(r *rig) {
		r.spec.Name, r.spec.Count, r.spec.Group = "db-${count.index}", 3, "quorum"
		service := createRebuildable(r, shortCheck)
		before, disks := r.guests(), r.disks()

		r.spec.Image = badImage
		r.configure().TryApply().ExpectWarning("rebuild").ExpectError("not ready", "rolled back")
		expectRestarted(r, before, 1)
		expectSameGuests(r, before, bootDisk)
		for _, d := range disks {
			r.expectKept(d)
		}
		r.expectDisks(bootDisk, bootDisk, bootDisk, dataDisk, dataDisk, dataDisk)

		r.spec.Image = newImage
		service.check(longCheck, withRebuild, withRollback)
		service.expectOneAtATime()
		r.configure().Apply()
		r.expectConverged()
		expectSameGuests(r, before, newImage)
		for _, d := range disks {
			if d.Role == dataDisk {
				r.expectKept(d)
			}
		}
		r.expectDisks(newImage, newImage, newImage, dataDisk, dataDisk, dataDisk)
	},

	"without a rollback the last good boot disk stays until the guest is ready": func(r *rig) {
		service := createRebuildable(r, shortCheck)
		service.check(shortCheck, withRebuild)
		boot, data := r.disk(bootDisk), r.disk(dataDisk)
		r.spec.Image = badImage
		r.configure().TryApply().ExpectError("not ready")
		r.expectKept(boot)

		r.setPower(r.guest().ID, false)
		r.spec.More += "\nlifecycle { ignore_changes = [" + r.powerAttribute() + "] }"
		r.configure().Apply().ExpectWarning("keeps")
		r.expectKept(boot)

		service.check(shortCheck, withRebuild)
		r.spec.Image = newImage
		r.configure().Apply()
		r.expectConverged()
		r.expectDisks(newImage, dataDisk)
		r.expectAttached(data)
	},

	"what cannot be rebuilt fails the plan": func(r *rig) {
		service := createRebuildable(r, shortCheck)
		r.spec.Image = newImage
		service.check(shortCheck, withRebuild, `restart = "never"`)
		r.configure().TryPlan().ExpectError("on_origin_change", `restart = "never"`)
		service.check(shortCheck, withRebuild, "snapshots_before_restart = 1")
		r.configure().TryPlan().ExpectError("snapshots_before_restart = 0")
		service.check(shortCheck, withRebuild)
		r.takeSnapshot(r.guest().ID)
		r.configure().TryPlan().ExpectError("Delete these snapshots", "hand")
	},
}

// createRebuildable creates guests that are rebuilt for another image, checked, and rolled back.
func createRebuildable(r *rig, timeout time.Duration) *health {
	r.t.Helper()
	service := r.serveHealth()
	service.check(timeout, withRebuild, withRollback)
	r.spec.Clone = true
	r.configure().Apply()
	r.engine.Jobs.Wait()
	return service
}

// expectSameGuests checks that the guests run from an image, with the IDs and MAC addresses that they had.
func expectSameGuests(r *rig, before []guest, image role) {
	r.t.Helper()
	same := func(now, old guest) bool {
		return now.ID == old.ID && now.MAC == old.MAC && now.MAC != "" && len(now.Disks) == len(old.Disks) &&
			now.Running && now.Image == image
	}
	if now := r.guests(); !slices.EqualFunc(now, before, same) {
		r.t.Errorf("want %+v running from the image of %d GiB, and got %+v", before, image, now)
	}
}

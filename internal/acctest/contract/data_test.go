package contract

import (
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/virtform/virtform/internal/sim/server"
)

var dataMoves = rows{
	"another storage moves a disk with its data": func(r *rig) {
		r.grow(r.create().ID, r.disk(dataDisk).ID, grownDisk)
		r.spec.Disks[0].OnOtherStorage = true
		r.configure().Apply().ExpectOnly(r.address(), "update")
		r.expectDisks(bootDisk, grownDisk)
		moved := r.disk(grownDisk)
		r.expectAttached(moved)
		if !moved.OnOtherStorage {
			r.t.Errorf("the disk did not move: %+v", moved)
		}
		r.expectConverged()
	},

	"disks that an administrator moved are not swapped for empty ones": func(r *rig) {
		r.addStandaloneDisk()
		id := r.create().ID
		// The log of a container's move names no volume, so a refresh must have seen the disk's slot.
		r.Apply("-refresh-only")
		r.setPower(id, false)
		for from, to := range map[role]role{dataDisk: grownDisk, standaloneDisk: grownDisk + 1} {
			r.moveToOtherStorage(id, r.disk(from).ID)
			r.grow(id, r.disk(from).ID, to)
		}
		r.Apply()
		r.expectDisks(bootDisk, grownDisk, grownDisk+1)
		r.expectAttached(r.disk(grownDisk))
		r.expectAttached(r.disk(grownDisk + 1))
	},

	"a disk that was detached by hand comes back with its data": func(r *rig) {
		id := r.create().ID
		data := r.disk(dataDisk)
		r.setPower(id, false)
		r.detach(id, data.ID)
		r.Apply().ExpectOnly(r.address(), "update")
		r.expectDisks(bootDisk, dataDisk)
		r.expectAttached(data)
	},

	"two running guests never share a disk": func(r *rig) {
		r.spec.Disks = nil
		r.spec.More = "lifecycle { create_before_destroy = true }"
		r.addStandaloneDisk()
		r.create()
		standalone := r.disk(standaloneDisk)
		var shared atomic.Bool
		watch := func() {
			users := slices.DeleteFunc(r.guests(), func(g guest) bool {
				return !g.Running || !slices.Contains(g.Disks, standalone.ID)
			})
			shared.CompareAndSwap(false, len(users) > 1)
		}
		for _, method := range []string{http.MethodPost, http.MethodDelete} {
			r.engine.Inject(server.Rule{Method: method, Times: server.Always, Fault: server.Before(watch)})
		}
		r.spec.Name = "web-2"
		r.configure().TryApply("-replace=" + r.address())
		r.engine.Jobs.Wait()
		watch()
		if shared.Load() {
			r.t.Error("two running guests had the disk")
		}
		r.expectKept(standalone)
	},
}

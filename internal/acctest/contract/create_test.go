package contract

import "github.com/virtform/virtform/internal/acctest"

var failedCreateCostsNothing = rows{
	"a retry keeps foreign disks and is not trapped by protection": func(r *rig) {
		foreign := r.addForeignDisk()
		r.spec.Protected = true
		refusal := r.refuse(startRequest)
		r.configure().TryApply().ExpectError("untaint")
		refusal.Remove()
		r.Apply().ExpectOnly(r.address(), "replace")
		r.expectAttached(foreign)
		r.expectDisks(bootDisk, dataDisk, foreignDisk)
		if g := r.guest(); !g.Running || !g.Protected {
			r.t.Errorf("want it running and protected, and got %+v", g)
		}
	},

	"untaint keeps the guest and its disks": func(r *rig) {
		refusal := r.refuse(startRequest)
		r.configure().TryApply().ExpectError("untaint")
		refusal.Remove()
		data := r.disk(dataDisk)
		r.Run("untaint", r.address())
		r.Apply().ExpectOnly(r.address(), "update")
		r.expectAttached(data)
		r.expectConverged()
	},

	"a retry keeps a disk that was attached by hand": func(r *rig) {
		refusal := r.refuse(startRequest)
		r.configure().TryApply().ExpectError()
		refusal.Remove()
		r.attach(r.guest().ID, r.makeDisk(byHandDisk), byHandDisk)
		added := r.disk(byHandDisk)
		r.TryApply()
		r.expectKept(added)
	},

	"a create that meets what a killed one left shows the import block": func(r *rig) {
		r.injectOnce(startRequest, r.Kill(acctest.AfterEngineActs))
		r.configure().TryApply()
		left := r.guest()
		data := r.disk(dataDisk)
		if result := r.TryApply(); !offersImport(result, left) {
			r.t.Errorf("no import block for %s in: %s", left.ID, diagnosticsOf(result))
		}
		r.expectKept(data)
	},
}

package vm_test

import (
	"testing"
)

func TestAffinityGroups(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const groups = `
		resource "ovirt_affinity_group" "apart" {
			name       = "apart"
			cluster_id = "$cluster"
			vms_rule {
				affinity  = "negative"
				enforcing = true
			}
		}
		resource "ovirt_affinity_group" "other" {
			name       = "other"
			cluster_id = "$cluster"
		}
		resource "ovirt_vm_affinity_group" "other" {
			cluster_id        = "$cluster"
			affinity_group_id = ovirt_affinity_group.other.id
			vm_id             = ovirt_vm.a.id
		}
	`
	const member = running + "affinity_group_ids = [ovirt_affinity_group.apart.id]\n"
	config := func(web string) string {
		return r.expand(groups) + r.resource("a", member) + r.resource("b", member) + r.resource("web", web)
	}
	r.Converge(config(running))
	a, b := r.guest("a"), r.guest("b")
	if host := a.read().String("host.id"); host == b.read().String("host.id") {
		t.Errorf("both members started on host %s", host)
	}
	members := "/clusters/$cluster/affinitygroups/" + r.Attr("ovirt_affinity_group.apart", "id") + "/vms"

	r.send("DELETE", members+"/"+a.id, "")
	r.Converge(config(member))
	r.engine.ExpectCount(r.expand(members), 3)
	r.Configure(config(member+"cpu_cores = 2")).Plan().ExpectWarning("may not start again", `"apart"`)
	r.Configure(config(running + `affinity_group_ids = ["$data"]`)).TryPlan().ExpectError("no group of its cluster")

	r.Configure(config(running + "affinity_group_ids = []\ncpu_cores = 2")).Apply().ExpectNoWarning("may not start again")
	r.engine.ExpectCount(r.expand(members), 2)
}

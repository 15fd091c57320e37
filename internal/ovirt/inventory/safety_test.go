package inventory_test

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
)

func TestPermissionsTouchOnlyWhatTheyMade(t *testing.T) {
	t.Parallel()
	const userRole = "00000000-0000-0000-0001-000000000001"
	e := ovirttest.New(t)
	user := e.Write("POST", "/users", body("user_name", "auditor@internal-authz")).String("id")
	permission := body("role.id", userRole, "user.id", user)
	inherited := e.Write("POST", "/datacenters/"+e.IDs.DataCenter+"/permissions", permission).String("id")
	quotaID := e.List("/datacenters/" + e.IDs.DataCenter + "/quotas")[0].String("id")
	grant := func(name, object string) string {
		return fmt.Sprintf("resource \"ovirt_permission\" %q {\nrole_id = %q\nuser_id = %q\n%s\n}\n",
			name, userRole, user, object)
	}
	dataCenter := fmt.Sprintf("data_center_id = %q\n", e.IDs.DataCenter)
	config := grant("cluster", fmt.Sprintf("cluster_id = %q", e.IDs.Cluster)) +
		grant("profile", fmt.Sprintf("vnic_profile_id = %q", e.IDs.BackendProfile)) +
		grant("quota", dataCenter+fmt.Sprintf("quota_id = %q", quotaID)) + grant("system", "")
	w := e.Workspace()
	w.Configure(config+grant("taken", dataCenter)).TryApply().ExpectError("already", inherited, "import")
	e.ExpectCount("/users/"+user+"/permissions", 5)

	id := w.Attr("ovirt_permission.quota", "id")
	w.Configure(config).Forget("ovirt_permission.quota")
	w.Import("ovirt_permission.quota", "quota/"+e.IDs.DataCenter+"/"+quotaID+"/"+id)
	w.Plan().ExpectEmpty()
	w.Destroy()
	e.ExpectCount("/users/"+user+"/permissions", 1)
	expect(t, e, "/permissions/"+inherited, fields{"data_center.id": e.IDs.DataCenter})
}

func TestPlanSaysThatAPoolTakesItsVMs(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := acctest.File(t, "examples", "resources", "ovirt_vm_pool", "resource.tf")
	w := e.Workspace()
	w.Configure(config).Apply().ExpectNoWarning()
	e.ExpectCount("/vms", 2)
	w.Configure(acctest.Edit(t, config, "desktop-??", "other")).Plan().ExpectWarning("destroys", "desktop-??", "Every VM")
	w.Destroy().ExpectWarning("destroys", "Every VM")
	e.ExpectCount("/vms", 0)
}

func TestAPoolOnlyGrows(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := acctest.File(t, "examples", "resources", "ovirt_vm_pool", "resource.tf")
	w := e.Workspace()
	w.Configure(config).Apply()
	w.Configure(acctest.Edit(t, config, "= 2", "= 1")).TryPlan().ExpectError("cannot shrink", "detach")
	e.Write("PUT", "/vmpools/"+w.Attr("ovirt_vm_pool.desktops", "id"), body("size", 4))
	w.Configure(config).Plan().ExpectEmpty()
	w.Converge(acctest.Edit(t, config, "= 2", "= 3"))
	e.ExpectCount("/vms", 4)
}

func TestPlanWarnsThatANetworkLosesItsProfiles(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := acctest.File(t, "examples", "resources", "ovirt_network", "resource.tf")
	w := e.Workspace()
	w.Configure(config).Apply().ExpectNoWarning()
	withoutVMs := acctest.Edit(t, config, "mtu ", "usages = []\nmtu ")
	w.Configure(withoutVMs).Apply().ExpectWarning("deletes the vNIC profiles", `"web"`)
	e.ExpectCount("/networks/"+w.Attr("ovirt_network.web", "id")+"/vnicprofiles", 0)
	w.Plan().ExpectEmpty().ExpectNoWarning()
}

func TestFailedSnapshotWorkIsAnError(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace().Configure(acctest.File(t, "examples", "resources", "ovirt_snapshot", "resource.tf"))
	e.FailNext(ovirt.CreateSnapshot, "The domain is full.")
	w.TryApply().ExpectError("The domain is full")
	w.Apply().ExpectOnly("ovirt_snapshot.installed", "create")
	e.FailNext(ovirt.RemoveSnapshot, "The merge broke off.")
	w.TryApply("-destroy").ExpectError("The merge broke off")
	snapshot := "/vms/" + w.Attr("ovirt_vm.web", "id") + "/snapshots/" + w.Attr("ovirt_snapshot.installed", "id")
	expect(t, e, snapshot, fields{"snapshot_status": "ok"})
}

func TestBadInputFailsThePlan(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	result := e.Workspace().Configure(`
resource "ovirt_permission" "two_objects" {
  role_id    = "r"
  user_id    = "u"
  cluster_id = "c"
  vm_id      = "v"
}
resource "ovirt_permission" "nobody" {
  role_id = "r"
}
resource "ovirt_permission" "half_a_quota" {
  role_id  = "r"
  user_id  = "u"
  quota_id = "q"
}
resource "ovirt_external_provider" "p" {
  type      = "foreman"
  name      = "p"
  auto_sync = true
}
resource "ovirt_datacenter" "d" {
  name                  = "d"
  compatibility_version = "newest"
}
resource "ovirt_storage_domain" "d" {
  name         = "d"
  host_id      = "h"
  storage_type = "fcp"
}
resource "ovirt_host_network" "n" {
  host_id            = "h"
  network_id         = "n"
  interface          = "eth1"
  address            = "192.0.2.1"
  ipv6_boot_protocol = "static"
  ipv6_netmask       = "/64"
}`).TryPlan()
	for _, words := range []string{
		"vm_id conflicts with cluster_id", "exactly one of user_id, group_id", "quota_id needs data_center_id",
		`auto_sync conflicts with type = "foreman"`,
		"not a version", "Missing lun_ids", "address needs a static address", "Missing ipv6_address",
		"not a prefix length",
	} {
		result.ExpectError(words)
	}
}

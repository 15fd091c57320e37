package inventory_test

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

const dependentSettings = `
data "ovirt_datacenter" "main"               { name = "Default" }
data "ovirt_scheduling_policy_unit" "cpu"    { name = "OptimalForEvenDistribution" }
data "ovirt_scheduling_policy_unit" "guests" { name = "OptimalForEvenGuestDistribution" }
resource "ovirt_cluster" "c" {
  name                          = "c"
  data_center_id                = data.ovirt_datacenter.main.id
  log_max_memory_used_threshold = 70
  scheduling_policy_properties  = { HighUtilization = "70", CpuOverCommitDurationMinutes = "5" }

  fencing_policy_skip_if_connectivity_broken_threshold = 25
}
resource "ovirt_scheduling_policy" "p" {
  name            = "p"
  balance_unit_id = data.ovirt_scheduling_policy_unit.cpu.id
  properties      = { HighUtilization = "75" }
}
resource "ovirt_affinity_label" "l" {
  name                        = "l"
  has_implicit_affinity_group = true
}
`

func TestSettingsThatDependOnOthers(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.Configure(dependentSettings).Apply().ExpectNoWarning()
	cluster := "/clusters/" + w.Attr("ovirt_cluster.c", "id")
	expect(t, e, cluster, fields{
		"log_max_memory_used_threshold": "70", "fencing_policy.skip_if_connectivity_broken.threshold": "25",
	})

	e.Write("PUT", cluster,
		body("migration.bandwidth.assignment_method", "custom", "migration.bandwidth.custom_value", 1))
	edited := acctest.Edit(t, dependentSettings,
		"unit.cpu.id", "unit.guests.id", `HighUtilization = "75"`, `HighVmCount = "20"`,
		`, CpuOverCommitDurationMinutes = "5"`, "", "= 70\n", "= 70\nmigration_bandwidth_custom_value = 200\n")
	w.Converge(edited).ExpectWarning("keeps CpuOverCommitDurationMinutes")
	expect(t, e, cluster, fields{"migration.bandwidth.custom_value": "200"})
	policy := e.Get("/schedulingpolicies/" + w.Attr("ovirt_scheduling_policy.p", "id"))
	properties := policy.Objects("properties.property")
	if len(properties) != 1 || properties[0].String("name") != "HighVmCount" {
		t.Errorf("the policy's properties are %v, want HighVmCount alone", properties)
	}

	impossible := acctest.Edit(t, edited, "group = true", "group = false") + fmt.Sprintf(`
resource "ovirt_qos" "q" {
  data_center_id = data.ovirt_datacenter.main.id
  name           = "q"
  type           = "storage"
  cpu_limit      = 10
}
resource "ovirt_cluster" "new" {
  name                                 = "new"
  data_center_id                       = %q
  migration_custom_parallel_migrations = 2
}
resource "ovirt_template" "t" { name = "t" }`, e.IDs.DataCenter)
	w.Configure(impossible).TryPlan().
		ExpectError("has_implicit_affinity_group cannot be changed").
		ExpectError(`cpu_limit needs type = "cpu"`).
		ExpectError(`needs migration_parallel_migrations_policy = "custom"`).
		ExpectError("Missing vm_id")

	// Drift that removes a required setting does not block a destroy.
	e.Write("PUT", cluster, body("migration.bandwidth.assignment_method", "auto"))
	w.Configure(edited).Plan().ExpectWarning("migration_bandwidth_custom_value needs")
	w.Destroy()
}

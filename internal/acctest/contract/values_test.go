package contract

import (
	"testing"

	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func TestNumberThatDoesNotFitOrNullElementIsTheUsersMistake(t *testing.T) {
	t.Parallel()
	ovirttest.New(t).Workspace().Configure(`
provider "ovirt" {
  alias                   = "other"
  max_concurrent_requests = 2.5
}
data "ovirt_template" "t" {
  provider = ovirt.other
  name     = "t"
}
data "ovirt_template" "fraction" { version_number = 1.5 }
resource "ovirt_vm" "numbers" {
  name       = "v"
  cluster_id = "c"
  cpu_cores  = 3 / 2
  io_threads = 1e30
  numa_nodes = [{ memory = "1GiB", cores = [0.5] }]
}
resource "ovirt_network" "too_large_for_the_engine" {
  name           = "n"
  data_center_id = "d"
  mtu            = 3e9
}
resource "ovirt_vm" "nulls" {
  name              = "v"
  cluster_id        = "c"
  boot_devices      = ["hd", null]
  tag_ids           = [null]
  custom_properties = { a = null }
  disks             = { data = null }
}`).TryPlan().
		ExpectError("max_concurrent_requests takes a whole number").
		ExpectError("version_number takes a whole number").
		ExpectError("cpu_cores takes a whole number, but the value is 1.5").
		ExpectError("out of range for io_threads").
		ExpectError("numa_nodes.cores takes a whole number").
		ExpectError("mtu", "2147483647").
		ExpectError("boot_devices must not contain null").
		ExpectError("tag_ids must not contain null").
		ExpectError("custom_properties must not contain null").
		ExpectError("disks must not contain null")
}

func TestFractionThatIsKnownOnlyInApplyIsTheUsersMistake(t *testing.T) {
	t.Parallel()
	pvetest.New(t).Workspace().Configure(`
resource "terraform_data" "size" { input = 1000 / 3 }
resource "proxmox_virtual_environment_hagroup" "null_is_no_priority" {
  group = "group"
  nodes = { pve = null }
  count = 0
}
resource "proxmox_virtual_environment_vm" "v" {
  node_name        = "pve"
  restart_triggers = { unset = null }
  memory { dedicated = terraform_data.size.output }
}`).TryApply().ExpectError("memory.dedicated takes a whole number")
}

resource "ovirt_role" "starter" {
  name        = "VmStarter"
  description = "Starts and stops VMs"
  permits     = ["login", "run_vm", "shut_down_vm"]
}

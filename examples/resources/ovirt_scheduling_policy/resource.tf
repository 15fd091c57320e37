data "ovirt_scheduling_policy_unit" "memory" {
  name = "Memory"
}

data "ovirt_scheduling_policy_unit" "even_memory" {
  name = "OptimalForMemoryEvenDistribution"
}

data "ovirt_scheduling_policy_unit" "balancer" {
  name = "OptimalForEvenDistribution"
}

resource "ovirt_scheduling_policy" "spread" {
  name            = "spread"
  balance_unit_id = data.ovirt_scheduling_policy_unit.balancer.id
  properties      = { HighUtilization = "75" }

  filter {
    scheduling_policy_unit_id = data.ovirt_scheduling_policy_unit.memory.id
  }

  weight {
    scheduling_policy_unit_id = data.ovirt_scheduling_policy_unit.even_memory.id
    factor                    = 2
  }
}

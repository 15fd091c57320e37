package ovirt

import (
	"maps"
	"slices"
	"strings"
)

const policyProperties = "properties.property"

// unitProperties lists the properties that each policy unit reads.
var unitProperties = map[string][]string{
	"OptimalForEvenDistribution": {
		"HighUtilization", "CpuOverCommitDurationMinutes", "VCpuToPhysicalCpuRatio",
		"MaxFreeMemoryForOverUtilized", "MinFreeMemoryForUnderUtilized",
	},
	"OptimalForPowerSaving": {
		"HighUtilization", "LowUtilization", "CpuOverCommitDurationMinutes", "EnableAutomaticHostPowerManagement",
		"HostsInReserve", "MaxFreeMemoryForOverUtilized", "MinFreeMemoryForUnderUtilized",
	},
	"OptimalForEvenGuestDistribution": {"HighVmCount", "MigrationThreshold", "SpmVmGrace"},
	"OptimalForHaReservation":         {"ScaleDown"},
	"OptimalForCpuEvenDistribution":   {"VCpuToPhysicalCpuRatio"},
	"OptimalForCpuPowerSaving":        {"HighUtilization"},
	"OptimalForMemoryPowerSaving":     {"MaxFreeMemoryForOverUtilized", "MinFreeMemoryForUnderUtilized"},
}

// builtInTuning has the balancer of each built-in policy that has one, and its additional properties.
var builtInTuning = map[string]struct {
	balancer   string
	properties map[string]string
}{
	"evenly_distributed": {"OptimalForEvenDistribution", map[string]string{
		"HeSparesCount": "0", "VCpuToPhysicalCpuRatio": "0",
	}},
	"power_saving": {"OptimalForPowerSaving", map[string]string{"HeSparesCount": "0", "LowUtilization": "20"}},
	"vm_evenly_distributed": {"OptimalForEvenGuestDistribution", map[string]string{
		"HeSparesCount": "0", "HighVmCount": "10", "MigrationThreshold": "5", "SpmVmGrace": "5",
	}},
}

func builtInProperties(policyName string) []doc {
	if policyName == "InClusterUpgrade" {
		return []doc{}
	}
	values := map[string]string{"CpuOverCommitDurationMinutes": "2", "HighUtilization": "80"}
	maps.Copy(values, builtInTuning[policyName].properties)
	var properties []doc
	for _, name := range slices.Sorted(maps.Keys(values)) {
		properties = append(properties, doc{"name": name, "value": values[name]})
	}
	return properties
}

// knownProperties returns the properties of a policy's units, except those of a unit that is leaving.
// The policy is nil while it is being created, and then has no units.
func knownProperties(policy, leaving *object) []string {
	if policy == nil {
		return nil
	}
	if policy.isTrue("locked") {
		balancer := builtInTuning[policy.name()].balancer
		return slices.Concat(policy.column(policyProperties, "name"), unitProperties[balancer])
	}
	var names []string
	units := slices.Concat(policy.list(policyFilters), policy.list(policyWeights), policy.list(policyBalances))
	for _, unit := range except(units, leaving) {
		names = append(names, unitProperties[unit.linked("scheduling_policy_unit", policyUnits).name()]...)
	}
	return names
}

// checkProperties runs for every write to a policy or to its units, since each rewrites the whole policy.
func checkProperties(policy doc, known []string) error {
	unknown := filter(policy.column(policyProperties, "name"), func(name string) bool {
		return !slices.Contains(known, name)
	})
	return badRequestIf(len(unknown) > 0,
		" if some of the specified custom properties are not configured by the system. The keys are: %s",
		strings.Join(unknown, ", "))
}

package ovirt

import "cmp"

const defaultPolicyID = "b4ed2332-a7ac-4d5f-9596-99a439cb2812"

func schedulingPolicyCollection() *collection {
	return rules{
		required: []string{"name"},
		defaults: doc{"locked": false, "default_policy": false},
		readOnly: []string{"locked", "default_policy", "comment"},
		check: func(c *call, ch change) error {
			ch.clearBlank(c.body, "properties")
			return cmp.Or(
				checkCustomPolicy(ch.doc),
				checkName(ch.str("name"), anyScriptName, 128),
				badRequestIf(ch.nameTaken(schedulingPolicies), "The policy name is already in use."),
				checkProperties(ch.doc, knownProperties(ch.self, nil)),
			)
		},
		checkRemove: func(_ *call, policy *object) error {
			return cmp.Or(
				checkCustomPolicy(policy.doc),
				badRequestIf(policy.usedBy(clusters, "scheduling_policy"), "The policy is attached to one or more clusters."),
			)
		},
	}.apply(&collection{
		kind: schedulingPolicies, access: writesNeed("edit_storage_pool_configuration").forAdmins(),
		children: []*collection{
			unitCollection(policyFilters, "filter", doc{"position": 0}),
			unitCollection(policyWeights, "weight", doc{"factor": 1}),
			unitCollection(policyBalances, "load_balancing", nil),
		},
	})
}

func checkCustomPolicy(policy doc) error {
	return badRequestIf(policy.isTrue("locked"), "A built-in policy is locked and cannot be changed.")
}

// unitCollection serves a policy's units of one type. Each has the id of its unit.
func unitCollection(k *kind, unitType string, defaults doc) *collection {
	return rules{
		required: []string{"scheduling_policy_unit.id"},
		defaults: defaults,
		links:    map[string]*kind{"scheduling_policy_unit": policyUnits},
		check: func(c *call, ch change) error {
			unit := c.find(policyUnits, ch.str("scheduling_policy_unit.id"))
			ch.set("id", unit.id)
			var replaced *object
			if k == policyBalances {
				replaced = first(ch.parent.list(k))
			}
			known := append(knownProperties(ch.parent, replaced), unitProperties[unit.name()]...)
			positionTaken := ch.num("position") != 0 && len(having(ch.parent.list(k), "position", ch.str("position"))) > 0
			return cmp.Or(
				checkCustomPolicy(ch.parent.doc),
				badRequestIf(!unit.is("type", unitType), "The policy unit is not of the type %s.", unitType),
				badRequestIf(ch.parent.child(k, unit.id) != nil, "The policy already has this unit."),
				badRequestIf(positionTaken, "Only one filter can be first, and one last."),
				badRequestIf(ch.has("factor") && ch.num("factor") < 1, "The factor of a weight must be positive."),
				checkProperties(ch.parent.doc, known),
			)
		},
		afterStore: func(_ *call, added *object, _ change) {
			if k == policyBalances { // a policy has one balancer
				removeAll(except(added.parent.list(k), added))
			}
		},
		checkRemove: func(_ *call, o *object) error {
			return cmp.Or(checkCustomPolicy(o.parent.doc), checkProperties(o.parent.doc, knownProperties(o.parent, o)))
		},
	}.apply(&collection{kind: k, access: writesNeed("edit_storage_pool_configuration").forAdmins()})
}

var builtInPolicies = [][2]string{
	{defaultPolicyID, "none"},
	{"20d25257-b4bd-4589-92a6-c4c5c5d3fd1a", "evenly_distributed"},
	{"5a2b0939-7d46-4b73-a469-e9c2c7fc6a53", "power_saving"},
	{"8d5d7bec-68de-4a67-b53e-0ac54686d579", "vm_evenly_distributed"},
	{"7677771e-5eab-422e-83fa-dc04080d21b7", "cluster_maintenance"},
	{"8d5d7bec-68de-4a67-b53e-0ac54686d586", "InClusterUpgrade"},
}

// builtInUnits are the most used of the engine's policy units: id, name and type.
var builtInUnits = [][3]string{
	{"12262ab6-9690-4bc3-a2b3-35573b172d54", "PinToHost", "filter"},
	{"6d636bf6-a35c-4f9d-b68d-0731f720cddc", "CPU", "filter"},
	{"438b052c-90ab-40e8-9be0-a22560202ea6", "CPU-Level", "filter"},
	{"c9ddbb34-0e1d-4061-a8d7-b0893fa80932", "Memory", "filter"},
	{"72163d1c-9468-4480-99d9-0888664eb143", "Network", "filter"},
	{"e659c871-0bf1-4ccc-b748-f28f5d08ddda", "Migration", "filter"},
	{"728a21f1-f97e-4d32-bc3e-b3cc49756abb", "HostDevice", "filter"},
	{"84e6ddee-ab0d-42dd-82f0-c297779db566", "VmAffinityGroups", "filter"},
	{"e69808a9-8a41-40f1-94ba-dd5d385d82d8", "VmToHostsAffinityGroups", "filter"},
	{"7db4ab05-81ab-42e8-868a-aee2df483edb", "OptimalForCpuEvenDistribution", "weight"},
	{"4134247a-9c58-4b9a-8593-530bb9e37c59", "OptimalForMemoryEvenDistribution", "weight"},
	{"736999d0-1023-46a4-9a75-1316ed50e15b", "OptimalForCpuPowerSaving", "weight"},
	{"9dfe6086-646d-43b8-8eef-4d94de8472c8", "OptimalForMemoryPowerSaving", "weight"},
	{"7f262d70-6cac-11e3-981f-0800200c9a66", "OptimalForHaReservation", "weight"},
	{"591cdb81-ba67-45b4-9642-e28f61a97d57", "PreferredHosts", "weight"},
	{"7db4ab05-81ab-42e8-868a-aee2df483ed2", "OptimalForEvenDistribution", "load_balancing"},
	{"736999d0-1023-46a4-9a75-1316ed50e151", "OptimalForPowerSaving", "load_balancing"},
	{"d58c8e32-44e1-418f-9222-52cd887bf9e0", "OptimalForEvenGuestDistribution", "load_balancing"},
}

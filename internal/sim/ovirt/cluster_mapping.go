package ovirt

import (
	"cmp"
	"net/http"
	"slices"
)

// errNullField is the engine's response when one of its mappers reads a field that was not sent.
var errNullField = &fault{status: http.StatusInternalServerError, reason: operationFailed}

// mapCluster corrects a merged change in the places where the engine does not merge field by field.
func (c *call) mapCluster(ch change) error {
	before := ch.before
	if ch.isNew() {
		before = build(clusterDefaults())
	}
	const threshold = "log_max_memory_used_threshold"
	if !c.body.has(threshold + "_type") {
		ch.copyFrom(before, threshold)
	} else if !c.body.has(threshold) {
		ch.copyFrom(clusterDefaults(), threshold)
	}
	const hugePages = "memory_policy.transparent_hugepages.enabled"
	if !c.body.has(hugePages) && (c.body.has("memory_policy") || c.body.has("version")) {
		ch.set(hugePages, true)
	}
	const sources = "required_rng_sources.required_rng_source"
	if slices.Contains(ch.strs(sources), "hwrng") {
		ch.set(sources, []string{"urandom", "hwrng"})
	} else {
		ch.set(sources, []string{"urandom"})
	}
	if ch.is("serial_number.policy", "", "none") {
		ch.drop("serial_number")
	}
	c.mapSchedulingProperties(ch)
	return cmp.Or(
		c.mapFencingPolicy(ch),
		c.mapCustomValue(ch, before, "migration.bandwidth.assignment_method", "migration.bandwidth.custom_value"),
		c.mapCustomValue(ch, before, "migration.parallel_migrations_policy", "migration.custom_parallel_migrations"),
	)
}

// mapFencingPolicy builds a new policy from the defaults and the request. Nothing of the old one is kept.
func (c *call) mapFencingPolicy(ch change) error {
	sent := c.body.sub("fencing_policy")
	if sent == nil {
		return nil
	}
	for _, condition := range []string{"skip_if_sd_active", "skip_if_connectivity_broken"} {
		if sent.has(condition) && !sent.has(condition+".enabled") {
			return errNullField
		}
	}
	ch.set("fencing_policy", build(clusterDefaults()).sub("fencing_policy").merge(sent))
	return nil
}

// mapCustomValue reads a value only if the request also sets its choice to "custom". That choice requires the
// value.
func (c *call) mapCustomValue(ch change, before doc, choice, value string) error {
	switch {
	case !c.body.has(choice):
		ch.copyFrom(before, value)
	case !c.body.is(choice, "custom"):
		ch.drop(value)
	case c.body.num(value) < 1:
		return badRequest("A custom migration setting needs a positive value.")
	}
	return nil
}

// mapSchedulingProperties merges the request over the stored properties and the policy's own. It silently drops
// properties that the policy's units do not know.
func (c *call) mapSchedulingProperties(ch change) {
	const path = "custom_scheduling_policy_properties.property"
	policy := c.find(schedulingPolicies, ch.str("scheduling_policy.id"))
	known := knownProperties(policy, nil)
	merged := []doc{}
	for _, property := range slices.Concat(c.body.docs(path), ch.before.docs(path), policy.docs(policyProperties)) {
		name := property.str("name")
		seen := slices.ContainsFunc(merged, func(other doc) bool { return other.is("name", name) })
		if !seen && slices.Contains(known, name) {
			merged = append(merged, property)
		}
	}
	ch.set(path, merged)
	ch.clearBlank(ch.doc, "custom_scheduling_policy_properties")
}

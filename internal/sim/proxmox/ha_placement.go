package proxmox

import (
	"slices"
	"strings"
)

// Groups and rules are validated and stored, but the HA manager does not move guests to satisfy them.
const (
	haGroupsPath = "/cluster/ha/groups"
	haRulesPath  = "/cluster/ha/rules"
)

func init() {
	groups := (&sectionConfig{
		path: haGroupsPath, idParam: "group",
		missing: "no such ha group '{}'", duplicate: "ha group ID '{}' already defined", failure: "{} ha group failed: ",
		check: checkHAGroup, remove: checkHAGroupUnused,
	}).routes()
	for route, verb := range map[string]string{
		"GET " + haGroupsPath:                 "index groups",
		"POST " + haGroupsPath:                "create group",
		"GET " + haGroupsPath + "/{group}":    "read group",
		"PUT " + haGroupsPath + "/{group}":    "update group",
		"DELETE " + haGroupsPath + "/{group}": "delete group",
	} {
		groups[route] = beforeVersion9(verb, groups[route])
	}
	register(groups)
	register((&sectionConfig{
		path: haRulesPath, idParam: "rule",
		missing: "no such ha rule '{}'", duplicate: "HA rule '{}' already defined", failure: "{} ha rule failed: ",
		types: map[string]string{
			"node-affinity":     "resources! nodes! strict disable comment",
			"resource-affinity": "resources! affinity! disable comment",
		},
		guard: ignoreFalseDisable, check: checkHARule,
		visible: func(r *request, _ string, rule values) bool {
			return !r.params.has("resource") || slices.Contains(rule.list("resources"), r.params["resource"])
		},
	}).routes())
	destroyHooks = append(destroyHooks, func(c *cluster, g *guest, _ bool) { c.purgeFromHARules(g.haID()) })
}

// beforeVersion9 makes a handler fail from version 9 on, where a cluster without groups counts as migrated to rules.
func beforeVersion9(verb string, handle handler) handler {
	return func(r *request) (any, error) {
		if r.majorVersion() >= 9 {
			return nil, failf("cannot %s: ha groups have been migrated to rules", verb)
		}
		return handle(r)
	}
}

func checkHAGroup(_ *request, _ string, _, next values) error {
	if !next.has("nodes") {
		return failf("unable to delete required option 'nodes'")
	}
	next["type"] = "group"
	return nil
}

func checkHAGroupUnused(r *request, id string, _ values) error {
	resources := r.sectionsAt(haResourcesPath)
	for _, sid := range sortedKeys(resources) {
		if resources[sid]["group"] == id {
			return failf("ha group is used by service '%s'", sid)
		}
	}
	return nil
}

// ignoreFalseDisable drops disable=0, as the engine does. A rule can be enabled again only with delete=disable.
func ignoreFalseDisable(r *request) error {
	if !r.params.flag("disable") {
		delete(r.params, "disable")
	}
	return nil
}

func checkHARule(r *request, id string, _, next values) error {
	resources := sortedSet(next.list("resources"))
	next["resources"] = strings.Join(resources, ",")
	for _, sid := range resources {
		if r.sectionsAt(haResourcesPath)[sid] == nil {
			return failf("cannot use unmanaged resource(s) %s.", sid)
		}
	}
	for _, entry := range next.list("nodes") {
		if name, _, _ := strings.Cut(entry, ":"); r.nodeNamed(name) == nil {
			return failf("cannot use non-existent node(s) %s.", name)
		}
	}
	if problem := r.haRuleConflict(id, next); problem != "" && !next.flag("disable") {
		return failf("400 Rule '%s' is invalid.\nresources: %s", id, problem)
	}
	return nil
}

// haRuleConflict returns the reason why no placement can satisfy a rule, or "".
func (c *cluster) haRuleConflict(id string, rule values) string {
	resources := rule.list("resources")
	switch {
	case rule.has("affinity") && len(resources) < 2:
		return "rule is ineffective as there are less than two resources"
	case rule["affinity"] == "negative" && len(resources) > len(c.nodes):
		return "rule defines more resources than available nodes"
	}
	for otherID, other := range c.sectionsAt(haRulesPath) {
		shared := slices.DeleteFunc(other.list("resources"), func(sid string) bool {
			return !slices.Contains(resources, sid)
		})
		switch {
		case otherID == id || other.flag("disable") || other["type"] != rule["type"]:
		case rule.has("nodes") && len(shared) > 0:
			return "resource '" + shared[0] + "' is already used in another node affinity rule"
		case other["affinity"] != rule["affinity"] && len(shared) > 1:
			return "rule shares two or more resources with a " + other["affinity"] + " resource affinity rule"
		}
	}
	return ""
}

// purgeFromHARules takes a resource out of every rule, and deletes the rules that it leaves empty.
func (c *cluster) purgeFromHARules(sid string) {
	rules := c.sectionsAt(haRulesPath)
	for id, rule := range rules {
		rest := slices.DeleteFunc(rule.list("resources"), func(other string) bool { return other == sid })
		rule["resources"] = strings.Join(rest, ",")
		if len(rest) == 0 {
			delete(rules, id)
		}
	}
}

func purgeHAResource(r *request, sid string, _ values) error {
	if r.params.flagOr("purge", true) {
		r.purgeFromHARules(sid)
	}
	return nil
}

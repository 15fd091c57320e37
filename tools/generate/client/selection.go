package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/virtform/virtform/spec"
)

const suggestions = 3

// selectUsed returns the part of the catalog that the source names or reaches.
func (c *catalog) selectUsed(used *usage) (*catalog, error) {
	selected := &catalog{models: map[string]*spec.Schema{}, operations: map[string]*operation{}}
	var known []string
	for name, op := range c.operations {
		known = append(known, name)
		if !used.hasName(name) {
			continue
		}
		selected.operations[name] = op
		c.reach(op.params, used, selected)
		c.reach(op.body, used, selected)
		c.reach(op.result, used, selected)
	}
	for name, model := range c.models {
		names := []string{name}
		for _, value := range model.Enum {
			names = append(names, name+goName(value))
		}
		known = append(known, names...)
		if slices.ContainsFunc(names, used.hasName) {
			c.reach(spec.RefTo(name), used, selected)
		}
	}
	var unknown []error
	for _, name := range slices.Sorted(maps.Keys(used.names)) {
		if !slices.Contains(known, name) {
			unknown = append(unknown, fmt.Errorf("%s: the API has no %s; did you mean %s?",
				used.names[name], name, strings.Join(nearest(name, known), ", ")))
		}
	}
	return selected, errors.Join(unknown...)
}

// reach selects the model that a schema refers to. Nearly all of oVirt's models link to each other,
// so a member that leads to another model gets a field only if the source names it.
func (c *catalog) reach(s *spec.Schema, used *usage, selected *catalog) {
	name := referredModel(s)
	if name == "" || selected.models[name] != nil {
		return
	}
	model := *c.models[name]
	model.Properties = maps.Clone(model.Properties)
	maps.DeleteFunc(model.Properties, func(member string, schema *spec.Schema) bool {
		return referredModel(schema) != "" && !used.hasMember(goName(member)) && !used.hasMember("Get"+goName(member))
	})
	selected.models[name] = &model
	for _, member := range model.Properties {
		c.reach(member, used, selected)
	}
}

// referredModel returns the name of a value's model or enum, or of its items', or "".
func referredModel(s *spec.Schema) string {
	switch {
	case s == nil:
		return ""
	case s.Items != nil:
		return referredModel(s.Items)
	}
	return s.RefName()
}

func nearest(name string, known []string) []string {
	distances := map[string]int{}
	for _, candidate := range known {
		distances[candidate] = levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
	}
	sorted := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(a, b))
	})
	return sorted[:min(suggestions, len(sorted))]
}

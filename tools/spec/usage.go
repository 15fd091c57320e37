package main

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

// usage maps a component or operation to the resources and data sources that use it.
type usage map[string][]string

// readUsage finds what each entry of the generator's configuration calls. A
// data source that is like a resource has no paths of its own, and is not listed.
func readUsage(root, engine string, doc *spec.Document) (usage, error) {
	engines, err := config.Load(root)
	if err != nil {
		return nil, err
	}
	entries := cmp.Or(engines[engine], &config.Engine{})
	byPath := map[string][]*spec.Operation{}
	for _, op := range doc.Operations() {
		byPath[withoutParameterNames(op.Path)] = append(byPath[withoutParameterNames(op.Path)], op)
	}
	u := usage{}
	for kind, group := range map[string]map[string]*config.Entry{"": entries.Resources, "data.": entries.DataSources} {
		for key, e := range group {
			name := kind + cmp.Or(e.Prefix, cmp.Or(entries.Prefixes...)) + key
			for _, call := range []string{e.Path, e.Item, e.Create, e.Read, e.Update, e.Delete, e.List} {
				parts := callPattern.FindStringSubmatch(call)
				for _, op := range byPath[withoutParameterNames(parts[2])] {
					if op.Method == parts[1] || (parts[1] == "" && (kind == "" || op.Method == http.MethodGet)) {
						u.add(doc, op, name)
					}
				}
			}
		}
	}
	return u, nil
}

var (
	// callPattern finds the method, if any, and the path in "POST /templates?seal={seal}".
	callPattern      = regexp.MustCompile(`^([A-Z]*) ?([^?# ]*)`)
	parameterPattern = regexp.MustCompile(`\{[^}]*\}`)
)

// withoutParameterNames drops the names of a path's parameters, which entries choose freely.
func withoutParameterNames(path string) string { return parameterPattern.ReplaceAllString(path, "{}") }

// add records that the named resource uses op, and the types that op reads and writes.
func (u usage) add(doc *spec.Document, op *spec.Operation, resource string) {
	u.note(operationName(op), resource)
	for _, s := range []*spec.Schema{op.Body(), op.Answer()} {
		if list := doc.Resolve(s); list != nil && list.List != "" {
			s = list.Member(list.List).Items
		}
		u.addTypes(doc, s, resource)
	}
}

// addTypes stops at other objects, of which a resource holds only the id.
func (u usage) addTypes(doc *spec.Document, s *spec.Schema, resource string) {
	if s == nil || (s.Ref != "" && !u.note(s.RefName(), resource)) {
		return
	}
	s = doc.Resolve(s)
	for _, child := range append(slices.Collect(maps.Values(s.Properties)), s.Items) {
		if child != nil && !child.Link && !child.Common && !hasCollection(doc, child) {
			u.addTypes(doc, child, resource)
		}
	}
}

// hasCollection reports whether a type has a top-level collection, as a host does and a display does
// not. The model does not declare every reference to such an object as a link.
func hasCollection(doc *spec.Document, s *spec.Schema) bool {
	return s.Ref != "" && doc.Paths["/"+ovirtPlural(strings.ToLower(s.RefName()))] != nil
}

// note records a use, and reports whether it is new.
func (u usage) note(owner, resource string) bool {
	i, found := slices.BinarySearch(u[owner], resource)
	if !found {
		u[owner] = slices.Insert(u[owner], i, resource)
	}
	return !found
}

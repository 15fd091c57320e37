package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

// report says in Markdown what adding version to old changed.
func report(old, union *spec.Document, version string, usedBy usage) string {
	now := union.At(version)
	var out strings.Builder
	fmt.Fprintf(&out, "## %s %s\n\n", union.Info.Title, version)
	if len(old.Versions) == 0 {
		fmt.Fprintf(&out, "The first version, with %d operations.\n", len(now.Operations()))
		return out.String()
	}
	base, changes := compareWithNearest(old, now, version)
	if base == version {
		base = "the " + version + " that spec/ held"
	}
	if len(changes) == 0 {
		fmt.Fprintf(&out, "Compared with %s, no member or operation was added, dropped or retyped.\n", base)
		return out.String()
	}
	fmt.Fprintf(&out, "Compared with %s.\n", base)
	for _, kind := range []changeKind{added, dropped, retyped} {
		ofKind := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.kind != kind })
		if len(ofKind) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n%s%s", kind, notes[kind], strings.Join(lines(ofKind), ""))
		}
	}
	fmt.Fprintf(&out, "\n### Resources touched\n\n%s\nNext: `make generate build`.\n", affectedResources(changes, usedBy))
	return out.String()
}

var notes = map[changeKind]string{
	dropped: "These stay in spec/ for the versions that have them.\n\n",
	retyped: "An attribute keeps the type that it had, so that no configuration breaks.\n\n",
}

// compareWithNearest picks, of the plausible versions, the one that differs least.
func compareWithNearest(old, now *spec.Document, version string) (base string, changes []change) {
	for _, candidate := range baselines(old.Versions, version) {
		if found := diff(old.At(candidate), now); base == "" || len(found) <= len(changes) {
			base, changes = candidate, found
		}
	}
	return base, changes
}

// lines lists types and their members, then operations, then the members of
// operations. One of those that changed in many operations takes one line.
func lines(changes []change) []string {
	var types, operations []string
	places := map[string][]string{}
	for _, c := range changes {
		isOperation := strings.Contains(c.owner, " ")
		switch {
		case isOperation && c.member == "":
			operations = append(operations, fmt.Sprintf("- operation `%s`\n", c.owner))
		case isOperation:
			label := labelled(c.member, c.detail)
			places[label] = append(places[label], "`"+c.owner+"`")
		case c.member == "" && c.kind != retyped:
			types = append(types, fmt.Sprintf("- type `%s`\n", c.owner))
		default:
			types = append(types, "- "+labelled(c.name(), c.detail)+"\n")
		}
	}
	labels := map[string][]string{}
	for _, label := range slices.Sorted(maps.Keys(places)) {
		where := strings.Join(places[label], ", ")
		labels[where] = append(labels[where], label)
	}
	for _, where := range slices.Sorted(maps.Keys(labels)) {
		operations = append(operations, fmt.Sprintf("- in %s: %s\n", where, strings.Join(labels[where], ", ")))
	}
	return append(types, operations...)
}

// name is a change's full name, such as Vm.memory or NicInterface=e1000e.
func (c change) name() string {
	if c.member == "" || strings.HasPrefix(c.member, valueSeparator) {
		return c.owner + c.member
	}
	return join(c.owner, c.member)
}

func labelled(name, detail string) string {
	if detail == "" {
		return "`" + name + "`"
	}
	return fmt.Sprintf("`%s` (%s)", name, detail)
}

// affectedResources lists the resources under the types and operations that changed.
func affectedResources(changes []change, usedBy usage) string {
	var out strings.Builder
	for i, c := range changes {
		if (i == 0 || changes[i-1].owner != c.owner) && len(usedBy[c.owner]) > 0 {
			fmt.Fprintf(&out, "- `%s`: %s\n", c.owner, strings.Join(usedBy[c.owner], ", "))
		}
	}
	if out.Len() == 0 {
		return "None.\n"
	}
	return out.String()
}

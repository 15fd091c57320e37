package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// How a configuration may use an attribute.
const (
	required = "required"
	optional = "optional"
	computed = "computed"
)

const replaces = "replaces"

// snapshot holds each type and attribute by its path. As text, it has one line for each.
type snapshot map[string]entry

type entry struct {
	Type, Use string
	Replaces  bool
}

func (s snapshot) String() string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(s)) {
		words := []string{path, s[path].Type, s[path].Use}
		if s[path].Replaces {
			words = append(words, replaces)
		}
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	return text.String()
}

func parse(text string) snapshot {
	s := snapshot{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= 3 {
			s[words[0]] = entry{words[1], words[2], slices.Contains(words[3:], replaces)}
		}
	}
	return s
}

// breakingChanges lists what would stop a configuration written for before from working now.
func breakingChanges(before, now snapshot) []string {
	var found []string
	for path, old := range before {
		switch e, ok := now[path]; {
		case !ok:
			found = append(found, path+" is gone")
		case e.Type != old.Type:
			found = append(found, fmt.Sprintf("%s changes type from %s to %s", path, old.Type, e.Type))
		case e.Use == required && old.Use != required:
			found = append(found, path+" becomes required")
		case e.Use == computed && old.Use != computed:
			found = append(found, path+" can no longer be set")
		case e.Replaces && !old.Replaces && old.Use != computed:
			found = append(found, path+" starts to replace its resource")
		}
	}
	for path, e := range now {
		_, known := before[path]
		if _, parentKnown := before[path[:max(strings.LastIndex(path, "."), 0)]]; !known && parentKnown && e.Use == required {
			found = append(found, path+" is new and required")
		}
	}
	slices.Sort(found)
	return found
}

package main

import (
	"regexp"
	"strings"
)

var wordPattern = regexp.MustCompile(`[A-Za-z0-9]+`)

// pascal turns "disk_attachment" or "download-url" into an exported Go name.
func pascal(name string) string {
	var out strings.Builder
	for _, word := range wordPattern.FindAllString(name, -1) {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return out.String()
}

// singular undoes the plurals that occur in the engines' paths and members.
func singular(name string) string {
	switch {
	case strings.HasSuffix(name, "ies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case strings.HasSuffix(name, "errata"):
		return strings.TrimSuffix(name, "a") + "um"
	case strings.HasSuffix(name, "aliases"):
		return strings.TrimSuffix(name, "es")
	}
	return strings.TrimSuffix(name, "s")
}

// pathParameter returns the name in a segment such as "{vmid}".
func pathParameter(segment string) (name string, ok bool) {
	name, ok = strings.CutPrefix(segment, "{")
	return strings.TrimSuffix(name, "}"), ok
}

// spelledOutID names an operation by its whole path, for when its short id is taken.
func spelledOutID(method, path string) string {
	return pascal(strings.ToLower(method) + strings.ReplaceAll(path, "{", "by_"))
}

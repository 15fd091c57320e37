package generic

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// PatternAttribute is the argument of a listing that holds a pattern for [MatchName].
const PatternAttribute = "name_pattern"

// MatchName reports whether a name matches a pattern of [path.Match], in which a slash is an ordinary
// character. The empty pattern matches every name.
func MatchName(pattern, name string) bool {
	hideSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	matched, _ := path.Match(hideSlashes(pattern), hideSlashes(name))
	return matched || pattern == ""
}

// CheckPattern returns an error if a pattern for [MatchName] is malformed.
func CheckPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return errors.New(`that is not a pattern such as "web-*" or "db[12]"; ` +
			"put a backslash before a bracket or a backslash that is part of the name")
	}
	return nil
}

// HasTags reports whether every wanted tag is among the tags. Both engines ignore the case of tags.
func HasTags(tags, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool {
		return !slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, name) })
	})
}

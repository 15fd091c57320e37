package adopt

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Filter selects guests. A guest must meet every condition that is set, and meets one by matching any of its
// values.
type Filter struct {
	// Names are patterns of [path.Match].
	Names []string
	Tags  []string
	// Places is keyed like [Guest.Places].
	Places map[string][]string
}

// CheckPattern returns an error if a name pattern is malformed.
func CheckPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf(`%w; write one such as "web-*" or "db[12]"`, err)
	}
	return nil
}

// Matches reports whether the filter chooses the guest.
func (f Filter) Matches(g Guest) bool {
	for place, wanted := range f.Places {
		if !meets(wanted, g.Places[place], strings.EqualFold) {
			return false
		}
	}
	matchesPattern := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	return meets(f.Tags, g.Tags, strings.EqualFold) && meets(f.Names, []string{g.Name}, matchesPattern)
}

func meets(wanted, have []string, match func(wanted, have string) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool {
		return slices.ContainsFunc(have, func(h string) bool { return match(w, h) })
	})
}

package adopt

import (
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/generic"
)

// Filter selects guests. A guest must meet every condition that is set, and meets one by matching any of its
// values.
type Filter struct {
	// Names are patterns of [generic.MatchName].
	Names []string
	Tags  []string
	// Places is keyed like [Guest.Places].
	Places map[string][]string
	// Excludes are patterns of the names, types and addresses of objects to leave out, guests or not.
	Excludes []string
}

// Matches reports whether the filter chooses the guest.
func (f Filter) Matches(g Guest) bool {
	for place, wanted := range f.Places {
		if !meets(wanted, g.Places[place], strings.EqualFold) {
			return false
		}
	}
	return meets(f.Tags, g.Tags, strings.EqualFold) && f.matchesName(g.Name)
}

func (f Filter) matchesName(name string) bool {
	return meets(f.Names, []string{name}, generic.MatchName)
}

func (f Filter) choosesGuests() bool { return len(f.Names)+len(f.Tags)+len(f.Places) > 0 }

func (f Filter) excludes(o *object) bool {
	if len(f.Excludes) == 0 {
		return false
	}
	names := []string{o.Name, o.qualifiedName, o.ImportID, o.Keys.String("id"), o.address()}
	names = append(names, o.kind.definition.Names...)
	// An address and a type match only a pattern that starts like them, so that "*vm*" excludes by name alone.
	provider, _, _ := strings.Cut(o.kind.Name, "_")
	return slices.ContainsFunc(f.Excludes, func(pattern string) bool {
		if strings.HasPrefix(pattern, provider+"_") {
			return meets([]string{pattern}, names, generic.MatchName)
		}
		return slices.Contains(names, pattern) || generic.MatchName(pattern, o.Name)
	})
}

func meets(wanted, have []string, match func(wanted, have string) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool {
		return slices.ContainsFunc(have, func(h string) bool { return match(w, h) })
	})
}

package adopt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
)

// shortID is how much of an id goes into a label: the first group of a UUID, or all of a number.
const shortID = 9

// named is an object that needs a label.
type named struct{ name, id, noun string }

// labels gives each object a distinct label, which does not depend on their
// order. Objects whose names give the same one all get their id after it.
func labels(objects []named) map[named]string {
	uses := map[string]int{}
	for _, o := range objects {
		uses[o.stem()]++
	}
	chosen, taken := map[named]string{}, map[string]bool{}
	for _, o := range slices.SortedFunc(slices.Values(objects), func(a, b named) int { return cmp.Compare(a.id, b.id) }) {
		label := o.stem()
		if uses[label] > 1 {
			for suffix := "_" + words(o.id[:min(shortID, len(o.id))]); uses[label] > 0 || taken[label]; {
				label += suffix
			}
		}
		chosen[o], taken[label] = label, true
	}
	return chosen
}

func (o named) stem() string {
	switch stem := words(o.name); {
	case stem == "":
		return o.noun + "_" + words(o.id[:min(shortID, len(o.id))])
	case !hclsyntax.ValidIdentifier(stem):
		return o.noun + "_" + stem
	default:
		return stem
	}
}

// words joins a text's runs of letters and digits, of any script, with underscores.
func words(text string) string {
	return strings.Join(strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit) || r > unicode.MaxASCII && !hclsyntax.ValidIdentifier("a"+string(r))
	}), "_")
}

// labelGuests gives the guests in the order of their labels.
func labelGuests(guests []Guest) []adopted {
	objects := make([]named, len(guests))
	for i, g := range guests {
		objects[i] = named{g.Name, g.ID, g.Kind.Noun}
	}
	chosen, labelled := labels(objects), make([]adopted, len(guests))
	for i, g := range guests {
		labelled[i] = adopted{Guest: g, label: chosen[objects[i]]}
	}
	slices.SortFunc(labelled, func(a, b adopted) int { return cmp.Compare(a.label, b.label) })
	return labelled
}

package adopt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
)

// shortID is how many characters of an id go into a label: the first group of a UUID, or a whole number.
const shortID = 9

// named is an object that needs a label.
type named struct{ name, id, noun string }

// labels assigns each object a distinct label that does not depend on the objects' order. If several names
// lead to the same label, each of those objects gets its id appended.
func labels(objects []named) map[named]string {
	uses := map[string]int{}
	for _, o := range objects {
		uses[o.stem()]++
	}
	chosen := map[named]string{}
	taken := map[string]bool{}
	byID := func(a, b named) int { return cmp.Compare(a.id, b.id) }
	for _, o := range slices.SortedFunc(slices.Values(objects), byID) {
		label := o.stem()
		if uses[label] > 1 {
			suffix := "_" + words(o.id[:min(shortID, len(o.id))])
			for uses[label] > 0 || taken[label] {
				label += suffix
			}
		}
		chosen[o] = label
		taken[label] = true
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
	isSeparator := func(r rune) bool {
		if !unicode.In(r, unicode.Letter, unicode.Digit) {
			return true
		}
		return r > unicode.MaxASCII && !hclsyntax.ValidIdentifier("a"+string(r))
	}
	return strings.Join(strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), isSeparator), "_")
}

// labelGuests labels the guests, and returns them sorted by label.
func labelGuests(guests []Guest) []adopted {
	objects := make([]named, len(guests))
	for i, g := range guests {
		objects[i] = named{g.Name, g.ID, g.Kind.Noun}
	}
	chosen := labels(objects)
	labelled := make([]adopted, len(guests))
	for i, g := range guests {
		labelled[i] = adopted{Guest: g, label: chosen[objects[i]]}
	}
	slices.SortFunc(labelled, func(a, b adopted) int { return cmp.Compare(a.label, b.label) })
	return labelled
}

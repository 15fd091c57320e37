package adopt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
)

// shortIDLength is how many characters of an id go into a label: the first group of a UUID, or a whole number.
const shortIDLength = 9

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
			suffix := "_" + o.shortID()
			for uses[label] > 0 || taken[label] {
				label += suffix
			}
		}
		chosen[o] = label
		taken[label] = true
	}
	return chosen
}

func (o named) shortID() string { return words(o.id[:min(shortIDLength, len(o.id))]) }

func (o named) stem() string {
	switch stem := words(o.name); {
	case stem == "":
		return o.noun + "_" + o.shortID()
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

// labelObjects gives each object the label that it has in an empty folder, and sorts the objects by it.
func labelObjects(objects []*object) {
	names := make([]named, len(objects))
	for i, o := range objects {
		names[i] = o.named()
	}
	chosen := labels(names)
	for i, o := range objects {
		o.label = chosen[names[i]]
	}
	slices.SortFunc(objects, func(a, b *object) int { return cmp.Compare(a.label, b.label) })
}

// named returns what an object's label is made of.
func (o *object) named() named {
	if o.kind.guest {
		return named{o.Name, o.Keys.String("id"), o.kind.Noun}
	}
	return named{o.qualifiedName, o.mark, o.kind.Noun}
}

// assignLabels changes the labels that the folder has given to something else, and sorts the objects by address.
func (r *run) assignLabels(objects []*object) {
	reserved := map[string]bool{}
	for _, k := range r.kinds {
		if k.listing != nil {
			for _, o := range k.listing.objects {
				reserved[o.address()] = true
			}
		}
	}
	for _, o := range objects {
		switch {
		case o.claim != nil:
			o.label = o.claim.label
		case r.folder.taken[o.address()]:
			for r.folder.taken[o.address()] || reserved[o.address()] {
				o.label += "_" + o.named().shortID()
			}
		}
		r.folder.taken[o.address()] = true
	}
	slices.SortFunc(objects, func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.kind.Name, b.kind.Name), cmp.Compare(a.label, b.label))
	})
}

package adopt

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

const (
	reasonFiltered = "the filters do not choose them"
	reasonExcluded = "--exclude names them"
)

// choose reads and returns the objects to write, ordered by address. It reports the others.
func (r *run) choose(ctx context.Context) ([]*object, error) {
	var guests, others []*object
	listedGuests, matchedGuests := 0, 0
	for _, k := range r.kinds {
		if !k.wanted || k.listing == nil {
			continue
		}
		for _, o := range k.listing.objects {
			if k.guest {
				listedGuests++
			}
			if k.guest && r.Filter.Matches(o.Guest) {
				matchedGuests++
			}
			switch {
			case !r.isLacking(o):
			case k.guest:
				guests = append(guests, o)
			default:
				others = append(others, o)
			}
		}
	}
	if r.wantsGuests() && r.Filter.choosesGuests() && matchedGuests == 0 {
		return nil, r.nothingError()
	}
	if len(others) > 0 {
		r.Notef("Reading %d objects other than guests\n", len(others))
	}
	others, err := r.readAll(ctx, others, r.readPlain)
	if err != nil || r.DryRun || !r.wantsGuests() {
		return append(others, guests...), err
	}
	r.Notef("Reading %d of %d guests\n", len(guests), listedGuests)
	guests, err = r.readAll(ctx, guests, r.readGuest)
	return append(others, guests...), err
}

func (r *run) wantsGuests() bool {
	return slices.ContainsFunc(r.kinds, func(k *kind) bool { return k.guest && k.wanted })
}

// isLacking reports whether the run should write an object, as far as the listing tells. If not, it says why.
func (r *run) isLacking(o *object) bool {
	reason := r.reasonAgainst(o, o.Keys)
	switch {
	case o.claim == nil && reason != "":
		r.report.leaveOut(reason, o.kind, o.title())
	case o.claim == nil:
		return true
	case reason != "":
	case r.restorable(o), r.Force && !r.DryRun && o.rewritable():
		return true
	default:
		r.report.Held++
	}
	return false
}

// reasonAgainst says why an object with these values is left out, or returns "".
func (r *run) reasonAgainst(o *object, values tfvalue.Object) string {
	askedFor := o.kind.guest && slices.Contains(r.Filter.Names, o.Name)
	switch {
	case o.Temporary:
		return "the provider made them for the length of an apply"
	case o.kind.guest && !r.Filter.Matches(o.Guest):
		return reasonFiltered
	case r.Filter.excludes(o):
		return reasonExcluded
	case o.LeaveOut != "" && o.claim == nil && !askedFor:
		return o.LeaveOut
	case o.kind.guest:
		return ""
	}
	for _, condition := range slices.Sorted(maps.Keys(o.kind.LeaveOutIf)) {
		if holds(condition, values) {
			return o.kind.LeaveOutIf[condition]
		}
	}
	if guest := r.guestOf(o, values); guest != nil && r.reasonAgainst(guest, nil) != "" {
		return "they belong to a guest that is left out"
	}
	return ""
}

// reasonAgainstValues is reasonAgainst for a plain object that has been read.
func (r *run) reasonAgainstValues(o *object, values tfvalue.Object) string {
	// In a run without guests, name patterns can only be meant for the objects themselves.
	if !r.wantsGuests() && r.guestOf(o, values) == nil && !r.Filter.matchesName(o.Name) {
		return reasonFiltered
	}
	return r.reasonAgainst(o, values)
}

// guestOf returns the guest that a plain object is about, as a snapshot is, or nil.
func (r *run) guestOf(o *object, values tfvalue.Object) *object {
	for _, f := range o.kind.Fields {
		text := values.String(f.Name)
		if f.Nesting != attr.Leaf || text == "" {
			continue
		}
		for _, reference := range o.kind.References[f.Name] {
			target := r.byType[reference.Type]
			_, value, _, ok := split(reference, text)
			if ok && target != nil && target.guest {
				if guests := target.listing.having(reference.Attribute, value); len(guests) > 0 {
					return guests[0]
				}
			}
		}
	}
	return nil
}

// holds evaluates a condition of the form "attribute=pattern". A map is matched by its keys.
func holds(condition string, values tfvalue.Object) bool {
	name, pattern, _ := strings.Cut(condition, "=")
	texts := slices.AppendSeq([]string{values.String(name)}, maps.Keys(tfvalue.AsObject(values[name])))
	return slices.ContainsFunc(texts, func(text string) bool { return generic.MatchName(pattern, text) })
}

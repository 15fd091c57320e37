package firewall

import (
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// identityMembers say what a rule matches and does. A rule that differs in any
// other member is the same rule, edited.
var identityMembers = []string{"type", "action", "source", "sport", "dest", "dport", "proto", "icmp-type", "macro", "iface"}

// edit is one write to a list of rules.
type edit struct {
	method string
	// pos is the rule's position at that moment. A POST has none: it inserts at the top.
	pos    int
	params wire.Object
	// length is how many rules the list has before the write.
	length int
	// rule is the index of the wanted rule that the write serves, or obsolete.
	rule int
}

// obsolete marks a rule that continues no wanted one.
const obsolete = -1

// planEdits gives the writes that turn one list of rules into another. The list
// is in force all the while: a new rule arrives disabled and is enabled in its
// place, from the top down, and obsolete rules go last.
func planEdits(have, want []wire.Object) []edit {
	order := pair(have, want) // for each position, the index of its wanted rule
	held := make([]wire.Object, len(want))
	for pos, i := range order {
		if i != obsolete {
			held[i] = have[pos]
		}
	}
	var edits []edit
	add := func(method string, pos, rule int, params wire.Object) {
		edits = append(edits, edit{method, pos, params, len(order), rule})
	}
	next := 0 // the position after the rules that are in place
	for i := range want {
		if held[i] == nil {
			held[i] = want[i].Clone()
			held[i]["enable"] = false
			add(http.MethodPost, 0, i, held[i])
			order, next = slices.Insert(order, 0, i), next+1
		}
		pos := slices.Index(order, i)
		if landing := landingOf(order, pos, next); landing != pos {
			add(http.MethodPut, pos, i, wire.Object{"moveto": next})
			order, pos = slices.Insert(slices.Delete(order, pos, pos+1), landing, i), landing
		}
		next = pos + 1
	}
	for pos, i := range order {
		if i != obsolete && !sameSettings(held[i], want[i]) {
			add(http.MethodPut, pos, i, settingsOf(held[i], want[i]))
		}
	}
	for pos := len(order) - 1; pos >= 0; pos-- {
		if order[pos] == obsolete {
			add(http.MethodDelete, pos, obsolete, wire.Object{})
			order = slices.Delete(order, pos, pos+1)
		}
	}
	return edits
}

// landingOf gives where the rule at pos belongs if it is to stand before the one
// now at next. Obsolete rules in between are no reason to move.
func landingOf(order []int, pos, next int) int {
	switch {
	case pos < next:
		return next - 1
	case slices.ContainsFunc(order[next:pos], func(i int) bool { return i != obsolete }):
		return next
	}
	return pos
}

// pair finds the wanted rule that each present one continues, equal ones first.
func pair(have, want []wire.Object) []int {
	order := slices.Repeat([]int{obsolete}, len(have))
	paired := make([]bool, len(want))
	for _, same := range []func(a, b wire.Object) bool{sameRule, sameIdentity} {
		for pos := range have {
			for i := 0; i < len(want) && order[pos] == obsolete; i++ {
				if !paired[i] && same(have[pos], want[i]) {
					order[pos], paired[i] = i, true
				}
			}
		}
	}
	return order
}

func sameRule(a, b wire.Object) bool { return sameIdentity(a, b) && sameSettings(a, b) }

func sameIdentity(a, b wire.Object) bool {
	return !slices.ContainsFunc(identityMembers, func(member string) bool {
		// The cluster spells a macro in its own case.
		return a.String(member) != b.String(member) && (member != "macro" || !strings.EqualFold(a.String(member), b.String(member)))
	})
}

func sameSettings(a, b wire.Object) bool {
	return a.Bool("enable") == b.Bool("enable") && a.String("comment") == b.String("comment") && a.String("log") == b.String("log")
}

// settingsOf gives the parameters that edit a rule without changing its identity.
func settingsOf(have, want wire.Object) wire.Object {
	params := wire.Object{"enable": want.Bool("enable")}
	var unset []string
	for _, member := range []string{"comment", "log"} {
		if want.Has(member) {
			params[member] = want[member]
		} else if have.Has(member) {
			unset = append(unset, member)
		}
	}
	if len(unset) > 0 {
		params["delete"] = strings.Join(unset, ",")
	}
	return params
}

package firewall

import (
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// identityFields say what a rule matches and does. Two rules that differ only in other fields count as
// the same rule, so that it is edited in place.
var identityFields = []string{
	"type", "action", "source", "sport", "dest", "dport", "proto", "icmp-type", "macro", "iface",
}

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

// obsolete is the index given to an existing rule that matches no wanted one.
const obsolete = -1

// planEdits returns the writes that turn one list of rules into another. The firewall stays active
// meanwhile. New rules are therefore added disabled, moved into place, and enabled from the top down.
// Obsolete rules are deleted last.
func planEdits(have, want []wire.Object) []edit {
	order := matchRules(have, want)
	// current holds, for each wanted rule, what the cluster has of it so far.
	current := make([]wire.Object, len(want))
	for pos, i := range order {
		if i != obsolete {
			current[i] = have[pos]
		}
	}
	var edits []edit
	add := func(method string, pos, rule int, params wire.Object) {
		edits = append(edits, edit{method, pos, params, len(order), rule})
	}
	next := 0 // The position after the rules that are already in place.
	for i := range want {
		if current[i] == nil {
			current[i] = want[i].Clone()
			current[i]["enable"] = false
			add(http.MethodPost, 0, i, current[i])
			order = slices.Insert(order, 0, i)
			next++
		}
		pos := slices.Index(order, i)
		if target := targetPosition(order, pos, next); target != pos {
			add(http.MethodPut, pos, i, wire.Object{"moveto": next})
			order = slices.Insert(slices.Delete(order, pos, pos+1), target, i)
			pos = target
		}
		next = pos + 1
	}
	for pos, i := range order {
		if i != obsolete && !sameSettings(current[i], want[i]) {
			add(http.MethodPut, pos, i, settingsOf(current[i], want[i]))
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

// targetPosition returns where the rule at pos ends up when it is moved in front of the one at next.
// It stays at pos if only obsolete rules lie in between.
func targetPosition(order []int, pos, next int) int {
	switch {
	case pos < next:
		return next - 1
	case slices.ContainsFunc(order[next:pos], func(i int) bool { return i != obsolete }):
		return next
	}
	return pos
}

// matchRules returns, for each existing rule, the index of its wanted rule. Equal rules are matched first.
func matchRules(have, want []wire.Object) []int {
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
	return !slices.ContainsFunc(identityFields, func(field string) bool {
		if field == "macro" {
			// The cluster changes the case of a macro's name.
			return !strings.EqualFold(a.String(field), b.String(field))
		}
		return a.String(field) != b.String(field)
	})
}

func sameSettings(a, b wire.Object) bool {
	return a.Bool("enable") == b.Bool("enable") &&
		a.String("comment") == b.String("comment") &&
		a.String("log") == b.String("log")
}

// settingsOf returns the parameters that edit a rule without changing its identity.
func settingsOf(have, want wire.Object) wire.Object {
	params := wire.Object{"enable": want.Bool("enable")}
	var unset []string
	for _, field := range []string{"comment", "log"} {
		if want.Has(field) {
			params[field] = want[field]
		} else if have.Has(field) {
			unset = append(unset, field)
		}
	}
	if len(unset) > 0 {
		params["delete"] = strings.Join(unset, ",")
	}
	return params
}

package firewall

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

// replay makes one edit as the cluster would.
func replay(t *testing.T, rules []wire.Object, e edit) []wire.Object {
	t.Helper()
	if len(rules) != e.length {
		t.Fatalf("%+v meets %d rules", e, len(rules))
	}
	switch {
	case e.method == http.MethodPost:
		return slices.Insert(rules, 0, e.params.Clone())
	case e.method == http.MethodDelete:
		return slices.Delete(rules, e.pos, e.pos+1)
	case e.params.Has("moveto"):
		moved := rules[e.pos]
		rules[e.pos] = nil
		rules = slices.Insert(rules, int(e.params.Int("moveto")), moved)
		return slices.DeleteFunc(rules, func(r wire.Object) bool { return r == nil })
	}
	rules[e.pos] = rules[e.pos].Clone()
	rules[e.pos].Merge(e.params)
	for member := range strings.SplitSeq(e.params.String("delete"), ",") {
		delete(rules[e.pos], member)
	}
	return rules
}

func TestEditsReachTheWantedRules(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded on purpose
	draw := func() (rules []wire.Object) {
		for range random.IntN(7) {
			rule := wire.Object{"dport": strconv.Itoa(random.IntN(6)), "enable": random.IntN(4) > 0}
			if random.IntN(3) == 0 {
				rule["comment"] = "note"
			}
			rules = append(rules, rule)
		}
		return rules
	}
	for range 3000 {
		have, want := draw(), draw()
		rules := slices.Clone(have)
		for _, e := range planEdits(have, want) {
			if e.method == http.MethodPost && e.params.Bool("enable") {
				t.Fatalf("from %v to %v, a rule is in force before it is in place", have, want)
			}
			rules = replay(t, rules, e)
		}
		if !slices.EqualFunc(rules, want, sameRule) {
			t.Fatalf("from %v to %v, the edits gave %v", have, want, rules)
		}
		if edits := planEdits(rules, want); len(edits) > 0 {
			t.Fatalf("%v is as wanted, yet needs %+v", rules, edits)
		}
	}
}

func TestEditsLeaveOtherRulesAlone(t *testing.T) {
	t.Parallel()
	rules := func(ports string) (list []wire.Object) {
		for port := range strings.FieldsSeq(ports) {
			list = append(list, wire.Object{"dport": port, "enable": true})
		}
		return list
	}
	for want, writes := range map[string]string{
		"9 1 2 3": "POST PUT",
		"1 9 2 3": "POST PUT PUT",
		"1 2 3 9": "POST PUT PUT",
		"1 3":     "DELETE",
		"3 1 2":   "PUT",
	} {
		var methods []string
		for _, e := range planEdits(rules("1 2 3"), rules(want)) {
			methods = append(methods, e.method)
		}
		if got := strings.Join(methods, " "); got != writes {
			t.Errorf("1 2 3 to %s takes %s, want %s", want, got, writes)
		}
	}
}

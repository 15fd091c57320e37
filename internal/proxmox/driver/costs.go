package driver

import (
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/guest"
)

// Costs lists what changing each attribute costs a running guest with the sample's settings. The sample must
// have one device of each kind. A block whose attributes all cost the same gets a single row.
func (l *Layout) Costs(sample Settings) []guest.CostRow {
	return costsOf(l.NewGuest(0, sample), l.attributes, "")
}

func costsOf(g *Guest, attributes []attribute, slot string) []guest.CostRow {
	var rows []guest.CostRow
	for i := range attributes {
		a := &attributes[i]
		if a.mapped {
			edit := Edit{Key: a.keyIn(slot), Set: Props{a.wireField: Undetermined}}
			rows = append(rows, guest.CostRow{Attribute: a.path, Cost: edit.cost(g, nil)})
			continue
		}
		inner := slot
		if a.rule.hasSlot() {
			inner = strings.Join(g.Keys(a.rule.holds), "")
			if inner == "" {
				inner = a.rule.Slot(0)
			}
		}
		children := costsOf(g, a.children, inner)
		differs := func(row guest.CostRow) bool { return row.Cost != children[0].Cost }
		if len(children) > 1 && !slices.ContainsFunc(children, differs) {
			children = []guest.CostRow{{Attribute: a.path, Cost: children[0].Cost}}
		}
		rows = append(rows, children...)
	}
	return rows
}

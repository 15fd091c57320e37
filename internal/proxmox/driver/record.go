package driver

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/tfvalue"
)

// Origin is where a guest came from.
type Origin string

// The origins. Defaults count as declared only on a guest that was Made.
const (
	Made     Origin = "made"
	Cloned   Origin = "cloned"
	Imported Origin = "imported"
)

// Record is a guest's private state: what a refresh, which sees no
// configuration, and a plan, which must not ask the engine, need to know.
type Record struct {
	Origin Origin `json:"origin"`
	// Confirmed is whether an apply has seen the configuration. Until then state,
	// which an import or the peer wrote, may hold blocks that nobody declared.
	Confirmed bool `json:"confirmed,omitempty"`
	// Home is the declared node.
	Home     string   `json:"home"`
	Identity []string `json:"identity,omitempty"`
	// Met is when the guest was first seen, in seconds since 1970.
	Met int64 `json:"met,omitempty"`
	// Seen is the guest at the last refresh or apply.
	Seen *Guest `json:"seen,omitempty"`
	// Applied is the configuration after the last apply. It tells an edit from a repair.
	Applied Config `json:"applied,omitempty"`
	// Declared lists the slots of the exclusive blocks, and Inherited those that
	// came with the origin or were forgotten.
	Declared  []string `json:"declared,omitempty"`
	Inherited []string `json:"inherited,omitempty"`
	// Unfinished is whether the last apply failed halfway.
	Unfinished bool `json:"unfinished,omitempty"`
	// Owed lists the keys that wait for an announced restart which did not happen.
	Owed []string `json:"owed,omitempty"`
}

// privateState is the framework's type for it, which is not exported.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadRecord gives the stored record, or a first one for state that has none.
func (l *Layout) loadRecord(ctx context.Context, private privateState, state tfvalue.Object) *Record {
	record := &Record{}
	if data, _ := private.GetKey(ctx, generic.PrivateKey); json.Unmarshal(data, record) != nil {
		return newRecord(state)
	}
	if record.Seen != nil {
		record.Seen.layout = l
	}
	return record
}

// IsClone reports whether the values have a clone block.
func IsClone(values tfvalue.Object) bool { return !tfvalue.Empty(values["clone"]) }

func newRecord(values tfvalue.Object) *Record {
	record := &Record{Origin: Made, Home: values.String("node_name")}
	if IsClone(values) {
		record.Origin = Cloned
	}
	return record
}

func (r *Record) store(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	data, err := json.Marshal(r)
	if err != nil {
		diags.AddError("Cannot store private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, generic.PrivateKey, data)...)
}

// node gives the node on which the guest was last seen.
func (r *Record) node() string {
	if r.Seen != nil {
		return r.Seen.Node
	}
	return r.Home
}

// adopt takes note of a guest that is seen for the first time.
func (r *Record) adopt(g *Guest) {
	r.Applied, r.Met = g.Config, time.Now().Unix()
	if r.Origin == Made {
		return
	}
	slottedBlocks(g.layout.attributes, func(a *attribute) {
		if a.rule.Exclusive {
			r.Inherited = append(r.Inherited, g.Keys(a.rule.holds)...)
		}
	})
}

func (r *Record) see(g *Guest) {
	r.Seen, r.Identity = g, g.layout.Identity(g)
	r.Owed = slices.DeleteFunc(r.Owed, func(key string) bool { _, pending := g.Pending[key]; return !pending })
}

// isAnother reports whether g is not the recorded guest. One mark alone may
// change, as when someone edits it.
func (r *Record) isAnother(g *Guest) bool {
	marks := g.layout.Identity(g)
	if len(marks) == 0 || len(marks) != len(r.Identity) {
		return false
	}
	for i, mark := range marks {
		if mark == r.Identity[i] {
			return false
		}
	}
	return true
}

// declare takes note of the exclusive blocks in values. A device that was
// declared and is still there without its block is left alone from now on.
func (r *Record) declare(g *Guest, values tfvalue.Object) {
	before := r.Declared
	r.Declared = nil
	slottedBlocks(g.layout.attributes, func(a *attribute) {
		for i, block := range values.Objects(a.path) {
			if a.rule.Exclusive {
				r.Declared = append(r.Declared, a.rule.Key(i, block))
			}
		}
	})
	for _, slot := range before {
		if !slices.Contains(r.Declared, slot) {
			r.Inherited = slices.DeleteFunc(r.Inherited, func(other string) bool { return other == slot })
			if g.Has(slot) {
				r.Inherited = append(r.Inherited, slot)
			}
		}
	}
}

// strays lists the devices of an exclusive kind that someone added by hand.
func (r *Record) strays(rule Block, g *Guest) []string {
	if !rule.Exclusive {
		return nil
	}
	return g.Keys(func(g *Guest, key string) bool {
		return rule.holds(g, key) && !slices.Contains(r.Declared, key) && !slices.Contains(r.Inherited, key) &&
			(rule.LeftAlone == nil || !rule.LeftAlone(g, key))
	})
}

package driver

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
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
	Home string `json:"home"`
	// Met is when the guest was first seen, in state that has no guest_identity yet.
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
	// FailedCreate is set from a create that failed until an update succeeds.
	FailedCreate *FailedCreate `json:"failed_create,omitempty"`
	// Images lists the cloud-init images that the VM has had and that may still exist.
	Images []string `json:"images,omitempty"`
}

// FailedCreate tells what a create that failed has made, since destroying its guest deletes nothing else.
type FailedCreate struct {
	// Attached lists the volumes that were there before, and that the create only attached.
	Attached []string `json:"attached,omitempty"`
	// Made lists the volumes that it made. It is nil until the guest has been read.
	Made []string `json:"made"`
}

// spares reports whether a volume must outlive the guest.
func (f *FailedCreate) spares(volume string) bool {
	return f != nil && !slices.Contains(f.Made, volume)
}

// loadRecord returns the stored record, or a first one for a guest that has none.
func (l *Layout) loadRecord(input guest.Input, values tfvalue.Object) (*Record, error) {
	if input.Private == nil {
		return newRecord(values), nil
	}
	record := &Record{}
	if err := json.Unmarshal(input.Private, record); err != nil {
		return nil, err
	}
	known := slices.Contains([]Origin{Made, Cloned, Imported}, record.Origin)
	if !known || record.node() == "" || record.Seen != nil && record.Seen.Config == nil {
		return nil, errors.New("it lacks the guest's origin, node or configuration")
	}
	if record.Seen != nil {
		record.Seen.layout = l
	}
	return record, nil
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

// node gives the node on which the guest was last seen.
func (r *Record) node() string {
	if r.Seen != nil {
		return r.Seen.Node
	}
	return r.Home
}

// adopt takes note of a guest that is seen for the first time.
func (r *Record) adopt(g *Guest) {
	r.Applied = g.Config
	if r.Origin == Made {
		return
	}
	slottedBlocks(g.layout.attributes, func(a *attribute) {
		if a.rule.Exclusive {
			r.Inherited = append(r.Inherited, g.Keys(a.rule.holds)...)
		}
	})
}

// see takes note of the guest as it is now.
func (r *Record) see(g *Guest) {
	r.Seen = g
	if failed := r.FailedCreate; failed != nil && failed.Made == nil {
		failed.Made = []string{}
		for _, slot := range g.Keys(g.layout.Volumes.Holds) {
			if volume := g.volumeIn(slot); !slices.Contains(failed.Attached, volume) {
				failed.Made = append(failed.Made, volume)
			}
		}
	}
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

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

// These are the origins. Defaults count as declared only for a guest that was created from scratch. A guest that
// was restored from a backup counts as cloned.
const (
	Created  Origin = "made"
	Cloned   Origin = "cloned"
	Imported Origin = "imported"
)

// PrivateState is stored in Terraform's private state. It holds what a refresh needs, which cannot see the
// configuration, and what a plan needs, which must not query the engine.
type PrivateState struct {
	Origin Origin `json:"origin"`
	// Confirmed is true once an apply has seen the configuration. Until then, state comes from an import or
	// from the bpg provider, and may hold blocks that were never declared.
	Confirmed bool `json:"confirmed,omitempty"`
	// DeclaredNode is the node in the configuration.
	DeclaredNode string `json:"home"`
	// FirstSeen is the Unix time at which the guest was first seen. Only state that predates guest_identity has it.
	FirstSeen int64 `json:"met,omitempty"`
	// LastRead is the guest at the last refresh or apply.
	LastRead *Guest `json:"seen,omitempty"`
	// Applied holds the settings after the last apply. They distinguish a user's edit from a repair of drift.
	Applied Settings `json:"applied,omitempty"`
	// Declared lists the slots of the exclusive blocks. Inherited lists the slots that came from a clone's
	// source or an import, or whose block was removed while the device stayed.
	Declared  []string `json:"declared,omitempty"`
	Inherited []string `json:"inherited,omitempty"`
	// Unfinished is true if the last apply failed halfway.
	Unfinished bool `json:"unfinished,omitempty"`
	// FailedCreate is set when a create fails, and cleared when an update succeeds.
	FailedCreate *FailedCreate `json:"failed_create,omitempty"`
	// Images lists the cloud-init images that the VM has had and that may still exist.
	Images []string `json:"images,omitempty"`
	// SeenNotes are the guest's notes after the last apply that succeeded. State is at least as new as they are.
	SeenNotes []DiskNote `json:"seen_notes,omitempty"`
	// Former holds what a rollback would write to each key, while a restart is unfinished. Like Applied, it has
	// only the mask of a password.
	Former Settings `json:"former,omitempty"`
	// SetAside maps a slot to the new volume that a rollback took out of it.
	SetAside Settings `json:"set_aside,omitempty"`
}

// FailedCreate records which volumes a failed create made, because destroying that guest must delete only
// those.
type FailedCreate struct {
	// Attached lists the existing volumes that the create only attached.
	Attached []string `json:"attached,omitempty"`
	// Created lists the volumes that it made. It is nil until the guest has been read.
	Created []string `json:"made"`
}

// keeps reports whether a volume must outlive the guest.
func (f *FailedCreate) keeps(volume string) bool {
	return f != nil && !slices.Contains(f.Created, volume)
}

// loadPrivateState decodes the private state, or returns a new one for a guest that has none.
func (l *Layout) loadPrivateState(input guest.Input, values tfvalue.Object) (*PrivateState, error) {
	if input.Private == nil {
		return newPrivateState(values), nil
	}
	private := &PrivateState{}
	if err := json.Unmarshal(input.Private, private); err != nil {
		return nil, err
	}
	known := slices.Contains([]Origin{Created, Cloned, Imported}, private.Origin)
	if !known || private.node() == "" || private.LastRead != nil && private.LastRead.Settings == nil {
		return nil, errors.New("it lacks the guest's origin, node or configuration")
	}
	if private.LastRead != nil {
		private.LastRead.layout = l
	}
	return private, nil
}

// IsClone reports whether the values have a clone block.
func IsClone(values tfvalue.Object) bool { return !tfvalue.Empty(values["clone"]) }

func newPrivateState(values tfvalue.Object) *PrivateState {
	private := &PrivateState{Origin: Created, DeclaredNode: values.String("node_name")}
	if IsCopy(values) {
		private.Origin = Cloned
	}
	return private
}

// node returns the node on which the guest was last seen.
func (r *PrivateState) node() string {
	if r.LastRead != nil {
		return r.LastRead.Node
	}
	return r.DeclaredNode
}

// recordFirstRead initialises the private state from the first read of a guest.
func (r *PrivateState) recordFirstRead(g *Guest) {
	r.Applied = g.Settings
	if r.Origin == Created {
		return
	}
	visitSlotBlocks(g.layout.attributes, func(a *attribute) {
		if a.rule.Exclusive {
			r.Inherited = append(r.Inherited, g.Keys(a.rule.holds)...)
		}
	})
}

// recordRead stores the latest read of the guest.
func (r *PrivateState) recordRead(g *Guest) {
	r.LastRead = g
	if failed := r.FailedCreate; failed != nil && failed.Created == nil {
		failed.Created = []string{}
		for _, slot := range g.Keys(g.layout.Volumes.Holds) {
			if volume := g.volumeIn(slot); !slices.Contains(failed.Attached, volume) {
				failed.Created = append(failed.Created, volume)
			}
		}
	}
}

// recordDeclared stores the slots of the exclusive blocks in values. A device that is still present after its block
// was removed is left alone from now on.
func (r *PrivateState) recordDeclared(g *Guest, values tfvalue.Object) {
	before := r.Declared
	r.Declared = nil
	visitSlotBlocks(g.layout.attributes, func(a *attribute) {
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

// unmanagedSlots lists the devices of an exclusive kind that someone added by hand.
func (r *PrivateState) unmanagedSlots(rule Block, g *Guest) []string {
	if !rule.Exclusive {
		return nil
	}
	return g.Keys(func(g *Guest, key string) bool {
		return rule.holds(g, key) && !slices.Contains(r.Declared, key) && !slices.Contains(r.Inherited, key) &&
			(rule.IgnoreUndeclared == nil || !rule.IgnoreUndeclared(g, key))
	})
}

// Package change reads the effects of one resource's change from a plan.
package change

import (
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// Effects returns the effects of a change from its prior and planned values, as the plugin
// protocol carries them. Planned is nil in a destroy.
func Effects(prior, planned tfvalue.Object) effect.List {
	if planned == nil {
		return append(effect.OnDestroy(prior), ownDeletion(prior.String("id")))
	}
	return effect.Planned(planned)
}

// ownDeletion is the effect that every destroy implies.
func ownDeletion(id string) effect.Effect { return effect.Effect{Kind: effect.Delete, ID: id} }

// jsonEffect is an element of either attribute that holds effects.
type jsonEffect struct {
	Kind   effect.Kind `json:"kind"`
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Size   int64       `json:"size"`
	Reason string      `json:"reason"`
}

func (e jsonEffect) of(kind effect.Kind) effect.Effect {
	return effect.Effect{Kind: kind, ID: e.ID, Name: e.Name, Size: e.Size, Reason: e.Reason}
}

// jsonChange is the part of a change in a JSON plan that concerns effects.
type jsonChange struct {
	Before struct {
		ID      string       `json:"id"`
		Destroy []jsonEffect `json:"destroy_effects"`
	} `json:"before"`
	After struct {
		Planned map[effect.Kind][]jsonEffect `json:"planned_effects"`
	} `json:"after"`
	AfterUnknown struct {
		// Planned is true, or an object that holds true for each unknown list.
		Planned any `json:"planned_effects"`
	} `json:"after_unknown"`
}

// FromJSON returns the effects of a change to one of our resources in the output of
// "tofu show -json". A replacement has those of its destroy and those of its create. A list that is
// unknown becomes an effect that is only possible, on any object.
func FromJSON(change *tfjson.Change) (effect.List, error) {
	actions := change.Actions
	destroys := actions.Delete() || actions.Replace()
	writes := actions.Create() || actions.Update() || actions.Replace()
	if !destroys && !writes {
		return nil, nil
	}
	var decoded jsonChange
	data, err := json.Marshal(change)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the effects of a change: %w", err)
	}
	var effects effect.List
	if destroys {
		for _, e := range decoded.Before.Destroy {
			effects = append(effects, e.of(e.Kind))
		}
		effects = append(effects, ownDeletion(decoded.Before.ID))
	}
	if writes {
		effects = append(effects, decoded.planned()...)
	}
	return effects, nil
}

func (c jsonChange) planned() effect.List {
	var effects effect.List
	unknownKinds, _ := c.AfterUnknown.Planned.(map[string]any)
	for _, kind := range effect.Kinds {
		if c.AfterUnknown.Planned == true || unknownKinds[string(kind)] == true {
			effects = append(effects, effect.Effect{Kind: kind, Possible: true})
		}
		for _, e := range c.After.Planned[kind] {
			effects = append(effects, e.of(kind))
		}
	}
	return effects
}

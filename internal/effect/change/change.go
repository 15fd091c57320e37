// Package change reads the effects of one resource's change from a plan.
package change

import (
	"encoding/json"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

// Effects returns the effects of a change from its prior and planned values, as the plugin
// protocol carries them. Planned is nil in a destroy.
func Effects(prior, planned tfvalue.Object) effect.List {
	if planned == nil {
		return withOwnDeletion(effect.OnDestroy(prior), prior.String("id"))
	}
	return effect.Planned(planned)
}

// withOwnDeletion adds the deletion that a destroy implies, unless the effects say what becomes of that id.
// For example, an attachment has the id of its disk, and that disk is only detached.
func withOwnDeletion(effects effect.List, id string) effect.List {
	if slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.ID == id }) {
		return effects
	}
	return append(effects, effect.Effect{Kind: effect.Delete, ID: id})
}

// JSON holds the effects of a change in the output of "tofu show -json".
type JSON struct {
	// Destroy is what destroying the prior object does, including its own deletion.
	Destroy effect.List
	// Planned is what a create or an update does. A list that is unknown is one effect that is only
	// possible, on any object.
	Planned effect.List
	// HasDestroy and HasPlanned are false where the attribute is missing, null or unknown as a whole.
	HasDestroy, HasPlanned bool
}

// jsonEffect is an element of either attribute that holds effects.
type jsonEffect struct {
	Kind   effect.Kind `json:"kind"`
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Size   float64     `json:"size"`
	Reason string      `json:"reason"`
}

func (e jsonEffect) of(kind effect.Kind) effect.Effect {
	return effect.Effect{Kind: kind, ID: e.ID, Name: e.Name, Size: int64(e.Size), Reason: e.Reason}
}

// ReadJSON reads both attributes, whatever the change's actions are. It keeps the kinds that it does not know.
func ReadJSON(change *tfjson.Change) (JSON, error) {
	before, _ := change.Before.(map[string]any)
	after, _ := change.After.(map[string]any)
	unknown, _ := change.AfterUnknown.(map[string]any)
	var destroy []jsonEffect
	var planned map[effect.Kind][]jsonEffect
	data, err := json.Marshal([]any{before[effect.DestroyAttribute], after[effect.PlannedAttribute]})
	if err == nil {
		err = json.Unmarshal(data, &[]any{&destroy, &planned})
	}
	if err != nil {
		return JSON{}, fmt.Errorf("reading the effects of a change: %w", err)
	}

	result := JSON{HasDestroy: destroy != nil, HasPlanned: planned != nil}
	for _, e := range destroy {
		result.Destroy = append(result.Destroy, e.of(e.Kind))
	}
	id, _ := before["id"].(string)
	result.Destroy = withOwnDeletion(result.Destroy, id)

	unknownKinds, _ := unknown[effect.PlannedAttribute].(map[string]any)
	for _, kind := range kindsIn(planned, unknownKinds) {
		if unknown[effect.PlannedAttribute] == true || unknownKinds[string(kind)] == true {
			result.Planned = append(result.Planned, effect.Effect{Kind: kind, Possible: true})
		}
		for _, e := range planned[kind] {
			result.Planned = append(result.Planned, e.of(kind))
		}
	}
	return result, nil
}

// kindsIn returns [effect.Kinds], followed by any kinds of a newer provider.
func kindsIn(planned map[effect.Kind][]jsonEffect, unknown map[string]any) []effect.Kind {
	var others []effect.Kind
	for kind := range planned {
		others = append(others, kind)
	}
	for kind := range unknown {
		others = append(others, effect.Kind(kind))
	}
	others = slices.DeleteFunc(others, func(kind effect.Kind) bool { return slices.Contains(effect.Kinds, kind) })
	slices.Sort(others)
	return slices.Concat(effect.Kinds, slices.Compact(others))
}

// FromJSON returns the effects that follow from the actions of a change to one of our resources.
// A replacement has those of its destroy and those of its create.
func FromJSON(change *tfjson.Change) (effect.List, error) {
	found, err := ReadJSON(change)
	var effects effect.List
	if slices.Contains(change.Actions, tfjson.ActionDelete) {
		effects = found.Destroy
	}
	if slices.Contains(change.Actions, tfjson.ActionCreate) || change.Actions.Update() {
		effects = append(effects, found.Planned...)
	}
	return effects, err
}

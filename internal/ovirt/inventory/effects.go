package inventory

import (
	"fmt"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// hostEffects lists what an update does that takes a host through maintenance.
func hostEffects(plan *generic.Planning) effect.List {
	if plan.Prior == nil || plan.Prior.Bool("maintenance") {
		return nil
	}
	stop := newEffect(effect.Stop, plan.Prior.String("id"), describe("host", plan.Prior))
	effects := append(whenSwitchedOn(plan, "maintenance", stop), whenEdited(plan, "cluster_id", stop)...)
	if len(effects) > 0 {
		// The engine moves whichever VMs run there at that moment.
		effects = append(effects, effect.Effect{Kind: effect.Migrate, Possible: true})
	}
	return effects
}

// domainEffects lists what a plan does that puts a storage domain into maintenance or moves it to
// another data center.
func domainEffects(plan *generic.Planning) effect.List {
	id, name := plan.Prior.String("id"), describe("storage domain", plan.Prior)
	stop := newEffect(effect.Stop, id, name)
	stop.Possible = plan.Prior == nil // A new domain has no id yet.
	effects := whenSwitchedOn(plan, "maintenance", stop)
	if plan.Prior.String("data_center_id") != "" {
		effects = append(effects, whenEdited(plan, "data_center_id", stop)...)
		effects = append(effects, whenEdited(plan, "data_center_id", newEffect(effect.Detach, id, name))...)
	}
	return effects
}

func whenSwitchedOn(plan *generic.Planning, attribute string, e effect.Effect) effect.List {
	if plan.Prior.Bool(attribute) || !plan.Planned.Bool(attribute) && !plan.Planned.Unknown(attribute) {
		return nil
	}
	return whenEdited(plan, attribute, e)
}

// whenEdited returns the effect if the configuration gives the attribute another value, or may do so.
func whenEdited(plan *generic.Planning, attribute string, e effect.Effect) effect.List {
	if plan.Config.Null(attribute) || tfvalue.Equal(plan.Planned[attribute], plan.Prior[attribute]) {
		return nil
	}
	e.Possible = e.Possible || plan.Planned.Unknown(attribute)
	return effect.List{e}
}

func domainDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	id, name := values.String("id"), describe("storage domain", values)
	removal := newEffect(effect.Delete, id, name)
	if values.Bool("format") {
		removal = newEffect(effect.DeleteData, id, name+" and every disk on it")
	}
	return effect.List{newEffect(effect.Stop, id, name), removal}
}

func poolDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := describe("VM pool", values) + " with its VMs and their disks"
	return effect.List{newEffect(effect.DeleteData, values.String("id"), name)}
}

func snapshotDestroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	name := fmt.Sprintf("snapshot %q", values.String("description"))
	return effect.List{newEffect(effect.DeleteData, values.String("id"), name)}
}

func describe(noun string, values tfvalue.Object) string {
	return fmt.Sprintf("%s %q", noun, values.String("name"))
}

func newEffect(kind effect.Kind, id, name string) effect.Effect {
	return effect.Effect{Kind: kind, ID: id, Name: name}
}

package driver

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// presence is what a plan knows of the guest or device that holds an attribute.
type presence int

const (
	// present: means that the engine has it, and its values are known.
	present presence = iota
	// toCreate means that apply will create it.
	toCreate
	// disabled means that the engine does not have it, and apply will not create it.
	disabled
	// unknownPresence means that a clone may inherit it, or that its slot is unknown.
	unknownPresence
)

// place describes the slot that a block occupies.
type place struct {
	slot     string
	presence presence
	// moved is true if the block had another position in the prior state.
	moved bool
}

// planner fills in what a configuration omits.
type planner struct {
	current *Guest
	// defaultsCount is true if an attribute's default counts as declared.
	defaultsCount bool
	// root is true if the provider is logged in as root@pam.
	root bool
}

func (p planner) object(attributes []attribute, at place, config, prior tfvalue.Object) tfvalue.Object {
	values := make(tfvalue.Object, len(attributes))
	for i := range attributes {
		a := &attributes[i]
		v := config[a.Name]
		switch {
		case a.WriteOnly:
			values[a.Name] = a.None()
		case a.Nesting != attr.Leaf && a.Mode == attr.Computed:
			values[a.Name] = omittedLocal(a, prior)
		case a.Nesting != attr.Leaf:
			values[a.Name] = p.blocks(a, at, v, prior[a.Name])
		case !tfvalue.Null(v) && p.onlySpellingDiffers(a, at, v, prior[a.Name]):
			values[a.Name] = prior[a.Name]
		case !tfvalue.Null(v):
			values[a.Name] = v
		case a.isReadable(at.slot):
			values[a.Name] = p.omitted(a, at, prior[a.Name])
		default:
			values[a.Name] = omittedLocal(a, prior)
		}
	}
	return values
}

// onlySpellingDiffers reports whether a configured value is only another spelling of the prior one, which an import or
// the bpg provider may have written. Terraform lets a plan keep the prior value, but only from the same
// position.
func (p planner) onlySpellingDiffers(a *attribute, at place, v, prior tftypes.Value) bool {
	if at.moved || at.presence != present || !tfvalue.Known(prior) || tfvalue.Equal(v, prior) || !v.IsFullyKnown() {
		return false
	}
	holds := func(v tftypes.Value) bool { return tfvalue.Equal(a.read(p.current, at.slot, v), v) }
	written := a.isMapped(at.slot)
	return written && a.same(v, prior) || (written || a.quirk.IgnoreSpelling) && holds(v) && holds(prior)
}

func omittedLocal(a *attribute, parent tfvalue.Object) tftypes.Value {
	switch {
	case tfvalue.Known(a.Default) || a.Mode == attr.Clears:
		return a.fromState(tftypes.Value{})
	case parent == nil:
		return tfvalue.UnknownOf(a.Type)
	}
	return a.fromState(parent[a.Name])
}

func (p planner) omitted(a *attribute, at place, prior tftypes.Value) tftypes.Value {
	switch {
	case a.quirk.Accepts != nil && tfvalue.Known(a.Default) && p.onlySpellingDiffers(a, at, a.Default, prior):
		return prior
	case tfvalue.Known(a.Default) && p.defaultApplies(a, at):
		return a.Default
	case at.presence == present && prior.Type() != nil && prior.IsNull() && a.isAbsent(p.current, at.slot):
		return prior // Older state has null for what a refresh now reads as "" or the engine's default.
	case at.presence == present:
		return a.read(p.current, at.slot, prior)
	case at.presence == disabled, at.presence == toCreate && (tfvalue.Known(prior) || tfvalue.Known(a.Default)):
		return a.fromState(prior)
	}
	return tfvalue.UnknownOf(a.Type)
}

// defaultApplies reports whether the attribute's default counts as declared. It does not if the login lacks the
// privilege to restore it.
func (p planner) defaultApplies(a *attribute, at place) bool {
	if a.path == "started" && p.current.Is("template") {
		return false // A template cannot start, and the bpg provider's state has false.
	}
	if !p.defaultsCount {
		return a.quirk.DefaultOnClone && at.presence == unknownPresence
	}
	return p.root || at.presence != present || a.key == "" || !p.current.layout.RootOnly(a.key, nil)
}

func (p planner) blocks(a *attribute, at place, config, prior tftypes.Value) tftypes.Value {
	if !tfvalue.Known(config) {
		return config
	}
	priors, blocks := a.Objects(prior), a.Objects(config)
	for i, block := range blocks {
		switch {
		case block == nil:
			return config // a block that is unknown as a whole
		case a.rule.hasSlot():
			blocks[i] = p.device(a, i, at, block, priors)
		default:
			blocks[i] = p.object(a.children, at, block, a.blockAt(priors, ""))
		}
	}
	return a.Value(blocks...)
}

func (p planner) device(
	a *attribute, position int, parent place, config tfvalue.Object, priors []tfvalue.Object,
) tfvalue.Object {
	rule := a.rule
	config = withDefault(a, rule.SlotAttribute, config)
	at := place{slot: rule.Key(position, config), presence: parent.presence}
	at.moved = position >= len(priors) || rule.Key(position, priors[position]) != at.slot
	switch {
	case at.slot == "":
		at.presence = unknownPresence
	case at.presence != present, rule.IsSetting:
	case !rule.holds(p.current, at.slot) && !rule.holds(p.current.Live(), at.slot):
		at.presence = toCreate
	case !rule.holds(p.current, at.slot):
		p.current = p.current.Live() // Its removal is only queued.
	}
	if rule.EnabledAttribute != "" && config.Null(rule.EnabledAttribute) && at.presence == present && !p.defaultsCount {
		config[rule.EnabledAttribute] = tfvalue.Bool(true)
	}
	config = withDefault(a, rule.EnabledAttribute, config)
	if config.Known(rule.EnabledAttribute) && !config.Bool(rule.EnabledAttribute) {
		at.presence = disabled
	}
	block := p.object(a.children, at, config, a.blockAt(priors, at.slot))
	if rule.SlotAttribute != "" && config.Null(rule.SlotAttribute) {
		block[rule.SlotAttribute] = tfvalue.String(at.slot)
	}
	return block
}

// withDefault fills in one omitted attribute of a block, if it has a default.
func withDefault(block *attribute, name string, config tfvalue.Object) tfvalue.Object {
	if field, ok := block.Fields.Find(name); ok && config.Null(name) {
		config[name] = field.Default
	}
	return config
}

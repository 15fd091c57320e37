package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Step is one change to a guest.
type Step = guest.Step[*Machine]

// Desired is the state that a plan asks for, with the context needed to diff it.
type Desired struct {
	// Name names the guest in messages, as in `VM "web"`.
	Name string
	// Values are the planned attributes. An unknown one is left as it is.
	Values tfvalue.Object
	// Prior is the prior state, or nil for a new guest.
	Prior tfvalue.Object
	// Config is the Terraform configuration. Use it for values only if they are write-only, because during
	// apply it does not reflect ignore_changes.
	Config       tfvalue.Object
	PrivateState *PrivateState
	// Support says which attributes the engine's version lacks. It is known only during apply.
	Support generic.Support
}

// Phase says when a step runs, relative to the edits of the settings.
type Phase int

// The phases run in this order. Keys are removed after Release, and the volumes that they held are deleted in
// Discard. The guest then migrates to its node. All other edits are written between Prepare and Finish.
const (
	Release Phase = iota
	Discard
	Prepare
	Finish
	phases
)

// Refusal is an edit that cannot be made, and fails the plan.
type Refusal struct{ Summary, Detail string }

// Requirement is a privilege or credential that a change requires of the provider's login.
type Requirement struct {
	Attribute string
	// Repair is true if the change only reverts drift. An unmet requirement of a repair is a warning, because
	// a failing plan would also block destroy.
	Repair bool
	Check  func(*engine.Client) error
}

// ChangeSet collects the edits and steps that bring a guest to its desired state. Building one does no I/O.
type ChangeSet struct {
	Desired
	// Current is the guest that the plan was made against. It is empty for a new one.
	Current *Guest
	// AddressesChange is true if the guest's addresses may change.
	AddressesChange bool
	// AwaitsAddress is true if apply must wait for an address even though the guest keeps running.
	AwaitsAddress bool
	// DisksChange is true if the result of [GuestType.GeneratedDisks] may change.
	DisksChange bool
	// MigrationCost is what a migration costs the running guest. The guest type sets it.
	MigrationCost guest.Cost
	// AfterPruning deletes the files that only a snapshot kept. It runs whenever the update has deleted a snapshot.
	AfterPruning Step

	Refusals     []Refusal
	Requirements []Requirement

	edits           map[string]*Edit
	steps           [phases][]Step
	restartUnknowns []string
	dropped         []dropped
	volumes         []VolumeSpec
	// rebuild is nil for a container.
	rebuild *rebuild
	// possibleEffects are the effects that unknown values may turn out to have.
	possibleEffects effect.List
	// unknownBlocks maps the path of each unknown set of blocks to its label.
	unknownBlocks map[string]string
	// unknownVolume names an unknown attribute that could select any volume.
	unknownVolume string
	// chosenNode is the node that apply has chosen from node_names. trialNode is set in a copy of the change
	// set that only collects the reasons against a node.
	chosenNode, trialNode string
}

func newChangeSet(current *Guest, desired Desired) *ChangeSet {
	return &ChangeSet{Desired: desired, Current: current, edits: map[string]*Edit{}, unknownBlocks: map[string]string{}}
}

// Diff returns the changes that turn the current guest into the desired one.
func Diff(guestType GuestType, current *Guest, desired Desired) *ChangeSet {
	cs := newChangeSet(current, desired)
	root := scope{base: current}
	if cs.IsNew() {
		root.base = nil
	}
	cs.compare(current.layout.attributes, root, desired.Values, desired.Prior)
	guestType.Diff(cs)
	cs.protectDisks()
	cs.warnOfKeptDevices()
	for _, edit := range cs.Edits() {
		cs.checkEdit(edit)
	}
	return cs
}

// IsNew reports whether the guest does not exist yet.
func (cs *ChangeSet) IsNew() bool { return cs.Current.Node == "" }

// Edit returns the edit of a key, creating an empty one if there is none yet.
func (cs *ChangeSet) Edit(key string) *Edit {
	if cs.edits[key] == nil {
		cs.edits[key] = &Edit{Key: key}
	}
	return cs.edits[key]
}

// Changes reports whether a key is or may be edited or removed.
func (cs *ChangeSet) Changes(key string) bool {
	edit := cs.edits[key]
	return edit != nil && (len(edit.Attributes) > 0 || len(edit.unknown) > 0)
}

// Creates reports whether a new device is created in the slot.
func (cs *ChangeSet) Creates(slot string) bool {
	return cs.edits[slot] != nil && cs.edits[slot].Exists != nil
}

// Removes reports whether the device in a slot is removed.
func (cs *ChangeSet) Removes(slot string) bool { return cs.edits[slot] != nil && cs.edits[slot].Remove }

// Remove adds the removal of a key, unless another device replaces it.
func (cs *ChangeSet) Remove(key, attribute string) *Edit {
	edit := cs.Edit(key)
	edit.Remove = edit.Exists == nil
	return edit.addAttribute(attribute)
}

// Withdraw removes a key's edit from the change set and returns it, so that a step can apply it by other means.
func (cs *ChangeSet) Withdraw(key string) *Edit {
	edit := cs.Edit(key)
	delete(cs.edits, key)
	return edit
}

// Edits returns the edits, sorted by key.
func (cs *ChangeSet) Edits() []*Edit {
	var edits []*Edit
	for _, key := range slices.SortedFunc(maps.Keys(cs.edits), compareKeys) {
		if len(cs.edits[key].Attributes) > 0 {
			edits = append(edits, cs.edits[key])
		}
	}
	return edits
}

// After returns the guest as it will be after the edits, as far as that is known.
func (cs *ChangeSet) After() *Guest {
	after := cs.Current.layout.NewGuest(cs.Current.ID, merged(cs.Current.Settings, nil))
	after.Owners = cs.Current.Owners
	for _, edit := range cs.Edits() {
		// The plan has already refused any edit that cannot be formatted.
		after.Settings[edit.Key], _ = edit.applyTo(cs.Current)
		if !after.Has(edit.Key) {
			delete(after.Settings, edit.Key)
		}
	}
	return after
}

// Applied returns the guest as the last apply left it.
func (cs *ChangeSet) Applied() *Guest {
	return cs.Current.layout.NewGuest(cs.Current.ID, cs.PrivateState.Applied)
}

// Cost returns what an edit costs the guest while it runs.
func (cs *ChangeSet) Cost(edit *Edit) guest.Cost { return edit.cost(cs.Current.Live(), nil) }

// Add appends a step to a phase.
func (cs *ChangeSet) Add(phase Phase, step Step) { cs.steps[phase] = append(cs.steps[phase], step) }

// Notice adds a warning to the plan.
func (cs *ChangeSet) Notice(summary, detail string) {
	cs.Add(Finish, Step{Notices: []guest.Notice{{Summary: summary, Detail: detail}}})
}

// Refuse fails the plan. Use it only when the user changed the configuration, never for drift.
func (cs *ChangeSet) Refuse(summary, detail string) {
	cs.Refusals = append(cs.Refusals, Refusal{summary, detail})
}

// RefuseEdit fails the plan if isEdit says that the user changed the configuration, or if the guest is new.
// Otherwise it only warns, because an error about drift would also block destroy.
func (cs *ChangeSet) RefuseEdit(isEdit bool, summary, detail string) {
	if isEdit || cs.Prior == nil || cs.trialNode != "" {
		cs.Refuse(summary, detail)
	} else {
		cs.Notice(summary, detail)
	}
}

// MayCause records that an attribute's unknown value could have an effect of this kind.
func (cs *ChangeSet) MayCause(kind effect.Kind, attribute string) {
	if cs.Prior != nil {
		cs.possibleEffects = append(cs.possibleEffects, effect.Effect{Kind: kind, Reason: attribute, Possible: true})
	}
}

// guestEffect returns an effect on the guest itself.
func (cs *ChangeSet) guestEffect(kind effect.Kind, reason string) effect.Effect {
	name := cs.Current.layout.describe(cs.Prior)
	return effect.Effect{Kind: kind, ID: formatID(cs.Current.ID), Name: name, Reason: reason}
}

// MayRestart records that an attribute's unknown value could require a restart.
func (cs *ChangeSet) MayRestart(attribute string) {
	cs.restartUnknowns = append(cs.restartUnknowns, attribute)
}

// RequireRoot returns a [Requirement.Check] that returns refusal unless the provider is logged in as root@pam.
func RequireRoot(refusal error) func(*engine.Client) error {
	return func(c *engine.Client) error {
		if _, ok := c.Root(); !ok {
			return refusal
		}
		return nil
	}
}

var errRootOnly = errors.New(`only root@pam may change this, and no API token counts as root. ` +
	`Give the provider username = "root@pam" with its password. For a VM's PCI or USB device, a mapping needs neither`)

func (cs *ChangeSet) checkEdit(edit *Edit) {
	layout := cs.Current.layout
	attributes := joinNames(edit.Attributes)
	text, err := edit.applyTo(cs.Current)
	if err != nil {
		cs.Refuse(fmt.Sprintf("Invalid %s of %s", attributes, cs.Name), err.Error()+".")
		return
	}
	after, _ := layout.parse(edit.Key, text)
	if layout.RootOnly(edit.Key, after) || layout.RootOnly(edit.Key, cs.Current.Props(edit.Key)) {
		cs.Requirements = append(cs.Requirements, Requirement{
			Attribute: attributes,
			Repair:    cs.Prior != nil && layout.equal(edit.Key, text, cs.PrivateState.Applied[edit.Key]),
			Check:     RequireRoot(errRootOnly),
		})
	}
}

// mayRestart lists the unknown attributes that could call for a restart.
func (cs *ChangeSet) mayRestart() []string {
	attributes := slices.Clone(cs.restartUnknowns)
	if cs.Migrates() && cs.migrationCost().NeedsRestart() {
		attributes = append(attributes, cs.migrationUnknowns()...)
	}
	for _, edit := range cs.edits {
		attributes = append(attributes, edit.mayRestart(cs.Current.Live())...)
	}
	slices.Sort(attributes)
	return slices.Compact(attributes)
}

// cancelRemovalEdits returns the edits that cancel queued removals of devices that must stay. A shutdown would
// otherwise carry those removals out.
func (cs *ChangeSet) cancelRemovalEdits() []*Edit {
	var edits []*Edit
	for _, edit := range cs.Edits() {
		if running := cs.Current.Pending[edit.Key]; running != "" && !cs.Current.Has(edit.Key) && !edit.Remove {
			edits = append(edits, &Edit{Key: edit.Key, Set: Props{WholeValue: running}})
		}
	}
	return edits
}

// stillPending lists the pending attributes that the edits do not revert.
func (cs *ChangeSet) stillPending() []string {
	if len(cs.Current.Pending) == 0 {
		return nil
	}
	layout, after := cs.Current.layout, cs.After()
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(cs.Current.Pending)), func(key string) bool {
		return layout.equal(key, after.Settings[key], cs.Current.Pending[key])
	})
	return layout.pendingAttributes(cs.Current, keys)
}

// Steps returns the steps in the order in which they run.
func (cs *ChangeSet) Steps() guest.Steps[*Machine] {
	var (
		announced                            []Step
		unprotect, remove, settings, protect []*Edit
	)
	for _, edit := range cs.Edits() {
		announced = append(announced, Step{
			Attributes: edit.Attributes, Cost: cs.Cost(edit), Notices: edit.Notices, Effects: edit.effects(cs.Current),
		})
		switch {
		case edit.Remove:
			remove = append(remove, edit)
		case edit.Key != "protection":
			settings = append(settings, edit)
		case ParseBool(edit.Set[WholeValue]):
			protect = append(protect, edit)
		default:
			// Protection blocks disk removal even in the request that turns it off.
			unprotect = append(unprotect, edit)
		}
	}
	last := writeSteps("change", protect)
	for i := range last {
		last[i].Last = true
	}
	prepares := func(step Step) bool { return step.Prepares }
	release := guest.Steps[*Machine](cs.steps[Release])
	return slices.Concat(
		announced,
		release.Where(prepares),
		writeSteps("change", unprotect),
		release.Without(prepares),
		writeSteps("remove", remove),
		cs.steps[Discard],
		cs.migrationSteps(),
		cs.steps[Prepare],
		writeSteps("change", settings),
		cs.steps[Finish],
		cs.poolSteps(),
		cs.conversionSteps(),
		last,
	)
}

// writeSteps returns up to two steps: one for the edits that can be sent to a running guest, and one for the
// rest.
func writeSteps(verb string, all []*Edit) []Step {
	var steps []Step
	for _, cost := range []guest.Cost{guest.Live, guest.Offline} {
		offline := cost == guest.Offline
		edits := slices.DeleteFunc(slices.Clone(all), func(edit *Edit) bool { return edit.Offline != offline })
		var attributes []string
		for _, edit := range edits {
			attributes = append(attributes, edit.Attributes...)
		}
		if len(edits) > 0 {
			steps = append(steps, Step{
				Name: verb + " " + joinNames(attributes), Cost: cost,
				Run: func(ctx context.Context, m *Machine) error { return m.Write(ctx, edits...) },
			})
		}
	}
	return steps
}

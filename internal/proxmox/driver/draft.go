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

// Want is the state that a plan asks for, with the context needed to diff it.
type Want struct {
	// Name names the guest in messages, as in `VM "web"`.
	Name string
	// Values are the planned attributes. An unknown one is left as it is.
	Values tfvalue.Object
	// Prior is the prior state, or nil for a new guest.
	Prior tfvalue.Object
	// Config is the Terraform configuration. Use it for values only if they are write-only, because during
	// apply it does not reflect ignore_changes.
	Config tfvalue.Object
	Record *Record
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

// Need is a privilege or credential that a change requires of the provider's login.
type Need struct {
	Attribute string
	// Repair is true if the change only reverts drift. An unmet requirement of a repair is a warning, because
	// a failing plan would also block destroy.
	Repair bool
	Check  func(*engine.Client) error
}

// Draft collects the edits and steps that bring a guest to its desired state. Building one does no I/O.
type Draft struct {
	Want
	// Have is the guest that the plan was made against. It is empty for a new one.
	Have *Guest
	// Readdresses is true if the guest's addresses may change.
	Readdresses bool
	// AwaitsAddress is true if apply must wait for an address even though the guest keeps running.
	AwaitsAddress bool
	// DisksChange is true if the result of [Overlay.Generated] may change.
	DisksChange bool
	// MigrationCost is what a migration costs the running guest. The guest type sets it.
	MigrationCost guest.Cost

	Refusals []Refusal
	Needs    []Need

	edits    map[string]*Edit
	steps    [phases][]Step
	possible []string
	dropped  []dropped
	volumes  []VolumeSpec
	// possibleEffects are the effects that unknown values may turn out to have.
	possibleEffects effect.List
	// unknownBlocks maps the path of each unknown set of blocks to its label.
	unknownBlocks map[string]string
	// unknownVolume names an unknown attribute that could select any volume.
	unknownVolume string
}

func newDraft(have *Guest, want Want) *Draft {
	return &Draft{Want: want, Have: have, edits: map[string]*Edit{}, unknownBlocks: map[string]string{}}
}

// Steps returns the changes that turn the current guest into the desired one.
func Steps(overlay Overlay, have *Guest, want Want) *Draft {
	d := newDraft(have, want)
	root := scope{base: have}
	if d.New() {
		root.base = nil
	}
	d.compare(have.layout.attributes, root, want.Values, want.Prior)
	overlay.Draft(d)
	d.protectDisks()
	d.noteKept()
	for _, edit := range d.Edits() {
		d.check(edit)
	}
	return d
}

// New reports whether the guest does not exist yet.
func (d *Draft) New() bool { return d.Have.Node == "" }

// Edit returns the edit of a key, creating an empty one if there is none yet.
func (d *Draft) Edit(key string) *Edit {
	if d.edits[key] == nil {
		d.edits[key] = &Edit{Key: key}
	}
	return d.edits[key]
}

// Changes reports whether a key is edited or removed, or may be.
func (d *Draft) Changes(key string) bool {
	edit := d.edits[key]
	return edit != nil && (len(edit.Attributes) > 0 || len(edit.unknown) > 0)
}

// Makes reports whether a device is put into the slot.
func (d *Draft) Makes(slot string) bool { return d.edits[slot] != nil && d.edits[slot].Made != nil }

// Removes reports whether the device in a slot is removed.
func (d *Draft) Removes(slot string) bool { return d.edits[slot] != nil && d.edits[slot].Remove }

// Remove adds the removal of a key, unless another device replaces it.
func (d *Draft) Remove(key, attribute string) *Edit {
	edit := d.Edit(key)
	edit.Remove = edit.Made == nil
	return edit.serve(attribute)
}

// Take removes a key's edit from the change set and returns it, so that a step can apply it by other means.
func (d *Draft) Take(key string) *Edit {
	edit := d.Edit(key)
	delete(d.edits, key)
	return edit
}

// Edits lists the edits by key.
func (d *Draft) Edits() []*Edit {
	var edits []*Edit
	for _, key := range slices.SortedFunc(maps.Keys(d.edits), compareKeys) {
		if len(d.edits[key].Attributes) > 0 {
			edits = append(edits, d.edits[key])
		}
	}
	return edits
}

// After returns the guest as it will be after the edits, as far as that is known.
func (d *Draft) After() *Guest {
	after := d.Have.layout.NewGuest(d.Have.ID, merged(d.Have.Config, nil))
	after.Owners = d.Have.Owners
	for _, edit := range d.Edits() {
		// The plan has already refused any edit that cannot be formatted.
		after.Config[edit.Key], _ = edit.over(d.Have)
		if !after.Has(edit.Key) {
			delete(after.Config, edit.Key)
		}
	}
	return after
}

// Applied returns the guest as the last apply left it.
func (d *Draft) Applied() *Guest { return d.Have.layout.NewGuest(d.Have.ID, d.Record.Applied) }

// Cost returns what an edit costs the guest while it runs.
func (d *Draft) Cost(edit *Edit) guest.Cost { return edit.cost(d.Have.Live(), nil) }

// Add adds a step.
func (d *Draft) Add(phase Phase, step Step) { d.steps[phase] = append(d.steps[phase], step) }

// Notice adds a warning to the plan.
func (d *Draft) Notice(summary, detail string) {
	d.Add(Finish, Step{Notices: []guest.Notice{{Summary: summary, Detail: detail}}})
}

// Refuse fails the plan. Use it only when the user changed the configuration, never for drift.
func (d *Draft) Refuse(summary, detail string) {
	d.Refusals = append(d.Refusals, Refusal{summary, detail})
}

// RefuseEdit fails the plan if isEdit says that the user changed the configuration, or if the guest is new.
// Otherwise it only warns, because an error about drift would also block destroy.
func (d *Draft) RefuseEdit(isEdit bool, summary, detail string) {
	if isEdit || d.Prior == nil {
		d.Refuse(summary, detail)
	} else {
		d.Notice(summary, detail)
	}
}

// May records that an attribute's unknown value could have an effect of this kind.
func (d *Draft) May(kind effect.Kind, attribute string) {
	if d.Prior != nil {
		d.possibleEffects = append(d.possibleEffects, effect.Effect{Kind: kind, Reason: attribute, Possible: true})
	}
}

// guestEffect returns an effect on the guest itself.
func (d *Draft) guestEffect(kind effect.Kind, reason string) effect.Effect {
	return effect.Effect{Kind: kind, ID: formatID(d.Have.ID), Name: d.Have.layout.describe(d.Prior), Reason: reason}
}

// MayRestart records that an attribute's unknown value could require a restart.
func (d *Draft) MayRestart(attribute string) { d.possible = append(d.possible, attribute) }

// NeedsRoot returns a [Need.Check] that returns refusal unless the provider is logged in as root@pam.
func NeedsRoot(refusal error) func(*engine.Client) error {
	return func(c *engine.Client) error {
		if _, ok := c.Root(); !ok {
			return refusal
		}
		return nil
	}
}

var errRootOnly = errors.New(`only root@pam may change this, and no API token counts as root. ` +
	`Give the provider username = "root@pam" with its password. For a VM's PCI or USB device, a mapping needs neither`)

func (d *Draft) check(edit *Edit) {
	layout := d.Have.layout
	attributes := list(edit.Attributes)
	text, err := edit.over(d.Have)
	if err != nil {
		d.Refuse(fmt.Sprintf("Invalid %s of %s", attributes, d.Name), err.Error()+".")
		return
	}
	after, _ := layout.parse(edit.Key, text)
	if layout.RootOnly(edit.Key, after) || layout.RootOnly(edit.Key, d.Have.Props(edit.Key)) {
		d.Needs = append(d.Needs, Need{
			Attribute: attributes,
			Repair:    d.Prior != nil && layout.equal(edit.Key, text, d.Record.Applied[edit.Key]),
			Check:     NeedsRoot(errRootOnly),
		})
	}
}

// mayRestart lists the unknown attributes that could call for a restart.
func (d *Draft) mayRestart() []string {
	attributes := slices.Clone(d.possible)
	for _, name := range []string{"node_name", "migrate"} {
		if d.Migrates() && d.migrationCost().NeedsRestart() && d.Values.Unknown(name) {
			attributes = append(attributes, name)
		}
	}
	for _, edit := range d.edits {
		attributes = append(attributes, edit.mayRestart(d.Have.Live())...)
	}
	slices.Sort(attributes)
	return slices.Compact(attributes)
}

// rescues returns the edits that cancel queued removals of devices that must stay. A shutdown would otherwise
// carry those removals out.
func (d *Draft) rescues() []*Edit {
	var edits []*Edit
	for _, edit := range d.Edits() {
		if running := d.Have.Pending[edit.Key]; running != "" && !d.Have.Has(edit.Key) && !edit.Remove {
			edits = append(edits, &Edit{Key: edit.Key, Set: Props{Whole: running}})
		}
	}
	return edits
}

// stillPending lists the pending attributes that the edits do not revert.
func (d *Draft) stillPending() []string {
	if len(d.Have.Pending) == 0 {
		return nil
	}
	layout, after := d.Have.layout, d.After()
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(d.Have.Pending)), func(key string) bool {
		return layout.equal(key, after.Config[key], d.Have.Pending[key])
	})
	return layout.pendingAttributes(d.Have, keys)
}

// Ordered returns the steps in the order in which they run.
func (d *Draft) Ordered() guest.Steps[*Machine] {
	var (
		announced                            []Step
		unprotect, remove, settings, protect []*Edit
	)
	for _, edit := range d.Edits() {
		announced = append(announced, Step{
			Attributes: edit.Attributes, Cost: d.Cost(edit), Notices: edit.Notices, Effects: edit.effects(d.Have),
		})
		switch {
		case edit.Remove:
			remove = append(remove, edit)
		case edit.Key != "protection":
			settings = append(settings, edit)
		case True(edit.Set[Whole]):
			protect = append(protect, edit)
		default:
			// Protection blocks disk removal even in the request that turns it off.
			unprotect = append(unprotect, edit)
		}
	}
	last := writing("change", protect)
	for i := range last {
		last[i].Last = true
	}
	return slices.Concat(
		announced,
		writing("change", unprotect),
		d.steps[Release],
		writing("remove", remove),
		d.steps[Discard],
		d.migration(),
		d.steps[Prepare],
		writing("change", settings),
		d.steps[Finish],
		d.pooling(),
		d.conversion(),
		last,
	)
}

// writing returns up to two steps: one for the edits that can be sent to a running guest, and one for the
// rest.
func writing(verb string, all []*Edit) []Step {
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
				Name: verb + " " + list(attributes), Cost: cost,
				Run: func(ctx context.Context, m *Machine) error { return m.Write(ctx, edits...) },
			})
		}
	}
	return steps
}

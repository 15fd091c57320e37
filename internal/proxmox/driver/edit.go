package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Edit changes one key of the guest's settings. It holds only the fields that change, and is merged into the
// engine's current value when it is sent. This preserves changes that others made to the remaining fields.
type Edit struct {
	Key string
	// Attributes are the schema attributes that caused the edit, as the user writes them.
	Attributes []string
	// Set holds the new field values. An empty value removes the field.
	Set Props
	// Remove removes the key. A volume that it held is kept.
	Remove bool
	// Offline is true if the edit must wait until the guest is down.
	Offline bool
	// Exists is set if the edit creates a device, in which case Set is the device's whole value. It reports
	// whether the device already exists, so that a retry does not create it twice.
	Exists  func(*Guest) bool
	Notices []guest.Notice

	// device is true if the key holds a device. Setting fields alone does not create a missing device.
	device bool
	// unknown maps each field that is known only after apply to its attribute.
	unknown Props
}

// Put sets one field on behalf of an attribute.
func (e *Edit) Put(attribute, field, text string) *Edit {
	if e.Set == nil {
		e.Set = Props{}
	}
	e.Set[field] = text
	return e.addAttribute(attribute)
}

// addAttribute records an attribute as a cause of the edit. An edit that creates or removes a whole block records
// only the first one.
func (e *Edit) addAttribute(attribute string) *Edit {
	wholeBlock := e.Exists != nil || e.Remove
	if !slices.Contains(e.Attributes, attribute) && (len(e.Attributes) == 0 || !wholeBlock) {
		e.Attributes = append(e.Attributes, attribute)
	}
	return e
}

// Warn adds a warning to the plan.
func (e *Edit) Warn(summary, detail string) {
	e.Notices = append(e.Notices, guest.Notice{Summary: summary, Detail: detail})
}

// applyTo returns the key's text after the edit.
func (e *Edit) applyTo(g *Guest) (string, error) {
	text := g.Settings[e.Key]
	switch {
	case e.Remove:
		return "", nil
	case e.Exists != nil && e.Exists(g):
		return text, nil
	case e.Exists != nil:
		text = ""
	case e.device && text == "":
		// Either the device's removal is queued and can be cancelled, or the device is gone.
		text = g.Pending[e.Key]
		if text == "" {
			return "", nil
		}
	}
	if len(e.Set) == 0 {
		return text, nil
	}
	return g.layout.merge(e.Key, text, e.Set)
}

// replacesVolume reports whether the edit takes the volume in its key off the guest.
func (e *Edit) replacesVolume(g *Guest) bool {
	volume := g.volumeIn(e.Key)
	if volume == "" {
		return false
	}
	text, _ := e.applyTo(g) // An edit that cannot be formatted is refused elsewhere.
	return g.layout.NewGuest(g.ID, Settings{e.Key: text}).volumeIn(e.Key) != volume
}

// effects returns what the edit would detach from g.
func (e *Edit) effects(g *Guest) effect.List {
	switch {
	case e.replacesVolume(g):
		return effect.List{g.volumeEffect(effect.Detach, e.Key)}
	case e.Remove && IsNIC(g, e.Key) && g.Has(e.Key):
		return effect.List{{Kind: effect.Detach, ID: formatID(g.ID) + "/" + e.Key, Name: "NIC " + e.Key}}
	}
	return nil
}

// Params returns the request parameters that apply the edits to g. They are empty if g already has all the
// edits. An edit back to the running value reverts the queued change instead.
func Params(g *Guest, edits []*Edit) (wire.Object, error) {
	texts := map[string]string{}
	var reverted []string
	if g.token != "" {
		texts["description"] = g.Settings["description"]
	}
	for _, edit := range edits {
		text, err := edit.applyTo(g)
		running, pending := g.Pending[edit.Key]
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", strings.Join(edit.Attributes, ", "), err)
		case g.layout.equal(edit.Key, text, g.Settings[edit.Key]):
		case pending && g.layout.equal(edit.Key, text, running):
			reverted = append(reverted, edit.Key)
		case edit.Key == "tags":
			texts[edit.Key] = tagsWith(text, g.hiddenTags(g.marks, g.Notes))
		default:
			texts[edit.Key] = text
		}
	}
	params := wire.Object{}
	var deleted []string
	for _, key := range slices.SortedFunc(maps.Keys(texts), compareKeys) {
		if texts[key] == "" {
			deleted = append(deleted, key)
		} else {
			params[key] = texts[key]
		}
	}
	if len(deleted) > 0 {
		params["delete"] = strings.Join(deleted, ",")
	}
	if len(reverted) > 0 {
		params["revert"] = strings.Join(reverted, ",")
	}
	return params, nil
}

// Write makes the edits in one request.
func (m *Machine) Write(ctx context.Context, edits ...*Edit) error {
	defer func() { m.lastDevices = m.cached }()
	release, err := m.reserveVolumes(ctx, m.hotPlugged(edits))
	defer release()
	if err != nil {
		return err
	}
	// A PUT is synchronous, and would outlast the cluster proxy's timeout while a VM's disk is copied.
	changesDevices := slices.ContainsFunc(edits, func(e *Edit) bool { return e.Exists != nil || e.Remove })
	asTask := m.layout.Kind == engine.QEMU && changesDevices
	err = m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		for _, edit := range edits {
			for _, e := range edit.effects(current) {
				if err := effect.Check(ctx, e.Kind, e.ID); err != nil {
					return nil, err
				}
			}
		}
		params, err := Params(current, edits)
		if err != nil || len(params) == 0 {
			return nil, err
		}
		if err := m.addWorkingStorage(ctx, params, edits); err != nil {
			return nil, err
		}
		if asTask {
			return current.withDigest(api.PostNodeQemuConfig(m.Node, m.ID).With(params).Call), nil
		}
		return current.withDigest(api.PutNodeGuestConfig(m.Ref()).With(params).Call), nil
	})
	if err != nil && m.queuedDespite(ctx, err, edits) {
		generic.Warn(ctx, fmt.Sprintf("%s could not take a change while it runs", m.Name),
			"The change waits for a restart. "+err.Error())
		return nil
	}
	return err
}

// hotPlugged lists the volumes of other owners that the edits attach to a running guest.
func (m *Machine) hotPlugged(edits []*Edit) []string {
	if m.power == Stopped || m.changes == nil {
		return nil
	}
	var volumes []string
	for _, v := range m.changes.volumes {
		fillsSlot := func(e *Edit) bool { return e.Key == v.Slot && e.Exists != nil }
		if v.attaches() && slices.ContainsFunc(edits, fillsSlot) {
			volumes = append(volumes, v.Desired)
		}
	}
	exclusive := m.changes.After().foreignVolumes()
	return slices.DeleteFunc(volumes, func(volume string) bool { return !slices.Contains(exclusive, volume) })
}

// queuedDespite reports whether the engine stored the edits, and only failed to
// plug one of them into the running guest.
func (m *Machine) queuedDespite(ctx context.Context, err error, edits []*Edit) bool {
	if !errors.As(err, new(*engine.Fault)) && !errors.As(err, new(*engine.TaskError)) {
		return false
	}
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return false
	}
	left, err := Params(current, edits)
	return err == nil && len(left) == 0 && len(current.queued(edits)) > 0
}

// queued lists the attributes of the edits that wait for the next boot.
func (g *Guest) queued(edits []*Edit) []string {
	var attributes []string
	for _, edit := range edits {
		if _, pending := g.Pending[edit.Key]; pending {
			attributes = append(attributes, edit.Attributes...)
		}
	}
	return attributes
}

// withDigest returns the call with g's digest added, so that the engine refuses it if the settings have
// changed since g was read.
func (g *Guest) withDigest(call api.Call) *api.Call {
	return new(call.With(wire.Object{"digest": g.digest}))
}

// cost returns what the edit costs the running guest if the fields in also are set as well.
func (e *Edit) cost(live *Guest, also Props) guest.Cost {
	if e.Offline {
		return guest.Offline
	}
	from := live.Props(e.Key)
	to := Props{}
	if e.Exists == nil {
		maps.Copy(to, from)
	}
	if whole, replaced := e.Set[WholeValue]; replaced {
		to, _ = live.layout.parse(e.Key, whole)
	} else {
		maps.Copy(to, e.Set)
	}
	if len(also) > 0 {
		to = merged(to, also)
	}
	maps.DeleteFunc(to, func(_, text string) bool { return text == "" })
	if e.Remove || len(to) == 0 && e.Exists == nil {
		to = nil
	}
	if e.Exists == nil && len(Differences(from, to)) == 0 {
		return guest.Live
	}
	return live.layout.Cost(live, e.Key, from, to)
}

func merged[M ~map[string]string](a, b M) M {
	both := make(M, len(a)+len(b))
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// Undetermined is the value that [Layout.Cost] receives for a field that is known only after apply.
const Undetermined = "(known after apply)"

// mayRestart lists the unknown attributes that could make the edit cost a restart.
func (e *Edit) mayRestart(live *Guest) []string {
	var attributes []string
	for field, attribute := range e.unknown {
		if e.cost(live, Props{field: Undetermined}).NeedsRestart() {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

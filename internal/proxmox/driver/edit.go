package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Edit changes one key of the configuration. It holds only the members that
// change, and is laid over the value that the engine has when it is sent, so
// what someone else did to the others is kept.
type Edit struct {
	Key string
	// Attributes are those that the edit serves, as the user writes them.
	Attributes []string
	// Set holds the new members; "" removes one.
	Set Props
	// Remove removes the key. A volume that it held is kept.
	Remove bool
	// Offline is whether the edit must wait until the guest is down.
	Offline bool
	// Made is set on an edit that makes a device, where Set is the whole value.
	// It reports whether the device is there, so that none is made twice.
	Made    func(*Guest) bool
	Notices []guest.Notice

	// device is whether the key holds a device, which members alone cannot make.
	device bool
	// unknown maps each member that is known only after apply to its attribute.
	unknown Props
}

// Put sets one member on behalf of an attribute.
func (e *Edit) Put(attribute, member, text string) *Edit {
	if e.Set == nil {
		e.Set = Props{}
	}
	e.Set[member] = text
	return e.serve(attribute)
}

// serve names an attribute, unless the edit makes or removes all of its block.
func (e *Edit) serve(attribute string) *Edit {
	if !slices.Contains(e.Attributes, attribute) && (len(e.Attributes) == 0 || e.Made == nil && !e.Remove) {
		e.Attributes = append(e.Attributes, attribute)
	}
	return e
}

// Warn adds a warning to the plan.
func (e *Edit) Warn(summary, detail string) {
	e.Notices = append(e.Notices, guest.Notice{Summary: summary, Detail: detail})
}

// over gives the key's text after the edit.
func (e *Edit) over(g *Guest) (string, error) {
	text := g.Config[e.Key]
	switch {
	case e.Remove:
		return "", nil
	case e.Made != nil && e.Made(g):
		return text, nil
	case e.Made != nil:
		text = ""
	case e.device && text == "":
		// Its removal is queued, and can be taken back; or else it is gone.
		if text = g.Pending[e.Key]; text == "" {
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
	text, _ := e.over(g) // An edit that does not print is refused elsewhere.
	return g.layout.NewGuest(g.ID, Config{e.Key: text}).volumeIn(e.Key) != volume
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

// Params gives the parameters that carry out the edits on g, or none if it has
// them all. Going back to a running value takes the queued one back.
func Params(g *Guest, edits []*Edit) (wire.Object, error) {
	texts, reverted := map[string]string{}, []string{}
	if g.token != "" {
		texts["description"] = g.Config["description"]
	}
	for _, edit := range edits {
		text, err := edit.over(g)
		running, pending := g.Pending[edit.Key]
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", strings.Join(edit.Attributes, ", "), err)
		case g.layout.equal(edit.Key, text, g.Config[edit.Key]):
		case pending && g.layout.equal(edit.Key, text, running):
			reverted = append(reverted, edit.Key)
		case edit.Key == "tags":
			texts[edit.Key] = tagsWith(text, g.marks)
		default:
			texts[edit.Key] = text
		}
	}
	params, deleted := wire.Object{}, []string{}
	for _, key := range slices.SortedFunc(maps.Keys(texts), compareKeys) {
		if texts[key] == "" {
			deleted = append(deleted, key)
		} else {
			params[key] = texts[key]
		}
	}
	for name, keys := range map[string][]string{"delete": deleted, "revert": reverted} {
		if len(keys) > 0 {
			params[name] = strings.Join(keys, ",")
		}
	}
	return params, nil
}

// Write makes the edits in one request.
func (m *Machine) Write(ctx context.Context, edits ...*Edit) error {
	defer func() { m.wiring = m.have }()
	release, err := m.reserveVolumes(ctx, m.hotPlugged(edits))
	defer release()
	if err != nil {
		return err
	}
	// A VM's PUT would outlast the cluster's proxy while it copies a disk.
	method := http.MethodPut
	if m.layout.Kind == engine.QEMU && slices.ContainsFunc(edits, func(e *Edit) bool { return e.Made != nil || e.Remove }) {
		method = http.MethodPost
	}
	err = m.Ensure(ctx, m.Limits.Write, func(have *Guest) (*Request, error) {
		for _, edit := range edits {
			for _, e := range edit.effects(have) {
				if err := effect.Check(ctx, e.Kind, e.ID); err != nil {
					return nil, err
				}
			}
		}
		params, err := Params(have, edits)
		if err != nil || len(params) == 0 {
			return nil, err
		}
		return &Request{Method: method, Path: m.At("/config"), Params: have.Guarded(params)}, nil
	})
	if err != nil && m.queuedDespite(ctx, err, edits) {
		engine.Warn(ctx, fmt.Sprintf("%s could not take a change while it runs", m.Name), "The change waits for a restart. "+err.Error())
		return nil
	}
	return err
}

// hotPlugged lists the volumes of other owners that the edits give to a guest that runs.
func (m *Machine) hotPlugged(edits []*Edit) []string {
	if m.power == Stopped || m.draft == nil {
		return nil
	}
	var volumes []string
	for _, v := range m.draft.volumes {
		if v.attaches() && slices.ContainsFunc(edits, func(e *Edit) bool { return e.Key == v.Slot && e.Made != nil }) {
			volumes = append(volumes, v.Wanted)
		}
	}
	exclusive := m.draft.After().foreignVolumes()
	return slices.DeleteFunc(volumes, func(volume string) bool { return !slices.Contains(exclusive, volume) })
}

// queuedDespite reports whether the engine stored the edits, and only failed to
// plug one of them into the running guest.
func (m *Machine) queuedDespite(ctx context.Context, err error, edits []*Edit) bool {
	if !errors.As(err, new(*engine.Fault)) && !errors.As(err, new(*engine.TaskError)) {
		return false
	}
	have, err := m.Have(ctx)
	if err != nil {
		return false
	}
	left, err := Params(have, edits)
	return err == nil && len(left) == 0 && len(have.queued(edits)) > 0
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

// Guarded adds the digest to a request's parameters, so that the engine refuses
// it if the configuration has changed since g was read.
func (g *Guest) Guarded(params wire.Object) wire.Object {
	params["digest"] = g.digest
	return params
}

// cost is what the edit costs the running guest, with the given members set too.
func (e *Edit) cost(live *Guest, also Props) guest.Cost {
	if e.Offline {
		return guest.Offline
	}
	from := live.Props(e.Key)
	to := Props{}
	if e.Made == nil {
		maps.Copy(to, from)
	}
	if whole, replaced := e.Set[Whole]; replaced {
		to, _ = live.layout.parse(e.Key, whole)
	} else {
		maps.Copy(to, e.Set)
	}
	if len(also) > 0 {
		to = merged(to, also)
	}
	if maps.DeleteFunc(to, func(_, text string) bool { return text == "" }); e.Remove || len(to) == 0 && e.Made == nil {
		to = nil
	}
	if e.Made == nil && len(Differences(from, to)) == 0 {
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

// Undetermined stands in [Layout.Cost] for a member that is known only after apply.
const Undetermined = "(known after apply)"

// mayRestart lists the unknown attributes that could make the edit cost a restart.
func (e *Edit) mayRestart(live *Guest) []string {
	var attributes []string
	for member, attribute := range e.unknown {
		if e.cost(live, Props{member: Undetermined}).NeedsRestart() {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

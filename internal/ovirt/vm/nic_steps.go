package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

func nicPath(key string) string { return entryPath("nics", key) }

// steps returns the steps for the NICs. Removals come first, to free names and MAC addresses. No step needs a
// restart.
func (b nicBinding) steps(want Desired) steps {
	var all steps
	for _, n := range b.all {
		if b.isRemoved(n, want) {
			all = append(all, b.removeStep(n, want))
		}
	}
	var additions steps
	for _, key := range b.keys {
		n, bound := b.nics[key]
		switch w := want.NICs[key]; {
		case w.Ignored:
		case !bound:
			additions = append(additions, b.addStep(key, w))
		case w.differs(key, n):
			all = append(all, updateNICStep(key, n, want))
		}
	}
	return append(all, additions...)
}

// change returns the update that makes a NIC match its entry, and the attributes that the update changes.
func (w NICSpec) change(key string, n NIC) (update *api.Nic, attributes []string) {
	update = &api.Nic{}
	if w.Interface.differs(n.Interface) {
		update.Interface = new(api.NicInterface(w.Interface.Value))
		attributes = append(attributes, "interface")
	}
	if w.Linked.differs(n.Linked) {
		update.Linked = new(w.Linked.Value)
		attributes = append(attributes, "linked")
	}
	if w.MAC.differs(n.MAC) {
		update.Mac = &api.Mac{Address: new(w.MAC.Value)}
		attributes = append(attributes, "mac")
	}
	if n.Name != key {
		update.Name = new(key)
		attributes = append(attributes, "name")
	}
	if w.Plugged.differs(n.Plugged) {
		update.Plugged = new(w.Plugged.Value)
		attributes = append(attributes, "plugged")
	}
	if w.Profile.differs(n.Profile) {
		update.VnicProfile = profileReference(w.Profile.Value)
		attributes = append(attributes, "vnic_profile_id")
	}
	return update, attributes
}

func (w NICSpec) differs(key string, n NIC) bool {
	_, attributes := w.change(key, n)
	return len(attributes) > 0
}

// profileReference refers to a vNIC profile. For "" it returns an empty reference, which means no profile.
func profileReference(id string) *api.VnicProfile {
	if id == "" {
		return &api.VnicProfile{}
	}
	return &api.VnicProfile{ID: new(id)}
}

func (n NIC) removal() effect.Effect {
	return effect.Effect{Kind: effect.Detach, ID: n.ID, Name: fmt.Sprintf("NIC %q", n.Name)}
}

func (b nicBinding) removeStep(n NIC, want Desired) step {
	s := step{
		Name:       fmt.Sprintf("remove NIC %q", n.Name),
		Attributes: []string{nicPath(cmp.Or(n.Key, unmanagedPrefix+n.ID))},
		Effects:    effect.List{n.removal()},
		Run: func(ctx context.Context, m *Machine) error {
			if err := m.client.RemoveNIC(ctx, m.id, n.ID); err != nil {
				return err
			}
			m.private.NICs = slices.DeleteFunc(m.private.NICs, func(other NIC) bool { return other.ID == n.ID })
			return nil
		},
	}
	for _, key := range b.keys {
		// Once its MAC address is known, a key without a NIC may turn out to match this one.
		_, bound := b.nics[key]
		mayMatch := want.NICs[key].MAC.Unknown || want.NICs[key].Ignored && b.deletedNIC(key) == nil
		if !bound && mayMatch {
			s.Effects[0].Possible = true
			s.Effects[0].Reason = nicPath(key)
		}
	}
	if n.Key == "" {
		s.Notices = want.notice(fmt.Sprintf("will remove NIC %q", n.Name),
			"The NIC with MAC address %s is not in nics. Declare it, or set keep_unmanaged_devices = true, to keep it.",
			n.MAC)
	}
	for _, key := range b.keys {
		if _, bound := b.nics[key]; !bound && n.Key != "" && b.deletedNIC(key) == nil {
			summary := fmt.Sprintf("drops NIC %q and adds %q, which is no rename", n.Key, key)
			s.Notices = append(s.Notices, want.notice(summary,
				"%s will be a new NIC. To make this a rename, set mac = %q in it.", nicPath(key), n.MAC)...)
		}
	}
	return s
}

// deletedNIC returns a key's deleted NIC, or nil.
func (b nicBinding) deletedNIC(key string) *NIC {
	return find(b.all, func(n NIC) bool { return n.Deleted && n.Key == key })
}

func updateNICStep(key string, n NIC, want Desired) step {
	update, attributes := want.NICs[key].change(key, n)
	s := step{Name: "change " + nicPath(key), Run: func(ctx context.Context, m *Machine) error {
		updated, err := m.client.EditNIC(ctx, m.id, n.ID, update)
		if err == nil {
			m.saveNIC(key, n, updated)
		}
		return err
	}}
	for _, name := range attributes {
		s.Attributes = append(s.Attributes, nicPath(key)+"."+name)
	}
	if n.Plugged && (update.Mac != nil || update.Interface != nil) {
		s.Notices = want.notice(fmt.Sprintf("will unplug NIC %q for a moment", key),
			"The engine changes the MAC address or the model of a running guest's NIC only while it is unplugged.")
	}
	return s
}

// addStep returns the step that adds a key's NIC. If the key's previous NIC was deleted, the new one takes its
// profile, its model and, if that is still free, its MAC address.
func (b nicBinding) addStep(key string, w NICSpec) step {
	body, _ := w.change(key, NIC{Plugged: true, Linked: true})
	if w.Profile.Set {
		body.VnicProfile = profileReference(w.Profile.Value)
	}
	if previous := b.deletedNIC(key); previous != nil {
		body.VnicProfile = cmp.Or(body.VnicProfile, profileReference(previous.Profile))
		body.Interface = cmp.Or(body.Interface, new(api.NicInterface(previous.Interface)))
		body.Mac = cmp.Or(body.Mac, &api.Mac{Address: new(previous.MAC)})
	}
	add := func(ctx context.Context, m *Machine) error {
		created, err := m.client.CreateNIC(ctx, m.id, body)
		if !w.MAC.Set && body.Mac != nil && errors.Is(err, engine.ErrAlreadyInUse) {
			body.Mac = nil
			created, err = m.client.CreateNIC(ctx, m.id, body)
		}
		if err == nil {
			m.saveNIC(key, NIC{}, created)
			m.noteMade(created.GetID())
		}
		return err
	}
	return step{Name: "add " + nicPath(key), Attributes: []string{nicPath(key)}, Run: add}
}

// saveNIC saves a key's NIC in the private state, with the values from the engine's response.
func (m *Machine) saveNIC(key string, n NIC, response *api.Nic) {
	n.Key = key
	n.read(response)
	m.private.NICs = append(slices.DeleteFunc(m.private.NICs, func(old NIC) bool { return old.Key == key }), n)
}

package vm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

func nicPath(key string) string { return entryPath("nics", key) }

// steps removes first, which frees names and MAC addresses. None needs a restart.
func (b nicBinding) steps(want Wish) steps {
	var all steps
	for _, n := range b.all {
		if b.leaving(n, want) {
			all = append(all, b.removeStep(n, want))
		}
	}
	var additions steps
	for _, key := range b.keys {
		n, bound := b.nics[key]
		switch w := want.NICs[key]; {
		case w.Frozen:
		case !bound:
			additions = append(additions, b.addStep(key, w))
		case len(w.change(key, n)) > 0:
			all = append(all, updateNICStep(key, n, want))
		}
	}
	return append(all, additions...)
}

// change gives the members in which a NIC is not as wished.
func (w NICWish) change(key string, n NIC) wire.Object {
	change := wire.Object{}
	set := func(differs bool, member string, value any) {
		if differs {
			change.Set(member, value)
		}
	}
	set(n.Name != key, "name", key)
	set(w.Profile.differs(n.Profile), "vnic_profile", reference(w.Profile.Value))
	set(w.Interface.differs(n.Interface), "interface", w.Interface.Value)
	set(w.MAC.differs(n.MAC), "mac.address", w.MAC.Value)
	set(w.Plugged.differs(n.Plugged), "plugged", w.Plugged.Value)
	set(w.Linked.differs(n.Linked), "linked", w.Linked.Value)
	return change
}

// reference refers to an object, or for "" to none.
func reference(id string) wire.Object {
	if id == "" {
		return wire.Object{}
	}
	return engine.Ref(id)
}

func (n NIC) removal() effect.Effect {
	return effect.Effect{Kind: effect.Detach, ID: n.ID, Name: fmt.Sprintf("NIC %q", n.Name)}
}

func (b nicBinding) removeStep(n NIC, want Wish) step {
	s := step{
		Name:       fmt.Sprintf("remove NIC %q", n.Name),
		Attributes: []string{nicPath(cmp.Or(n.Key, unmanagedPrefix+n.ID))},
		Effects:    effect.List{n.removal()},
		Run: func(ctx context.Context, m *Machine) error {
			if err := m.client.RemoveNIC(ctx, m.id, n.ID); err != nil {
				return err
			}
			m.rec.NICs = slices.DeleteFunc(m.rec.NICs, func(other NIC) bool { return other.ID == n.ID })
			return nil
		},
	}
	for _, key := range b.keys {
		// A key without a NIC takes the one with its MAC address.
		if _, bound := b.nics[key]; !bound && (want.NICs[key].MAC.Unknown || want.NICs[key].Frozen && b.former(key) == nil) {
			s.Effects[0].Possible, s.Effects[0].Reason = true, nicPath(key)
		}
	}
	if n.Key == "" {
		s.Notices = want.notice(fmt.Sprintf("will remove NIC %q", n.Name),
			"The NIC with MAC address %s is not in nics. Declare it, or set keep_unmanaged_devices = true, to keep it.", n.MAC)
	}
	for _, key := range b.keys {
		if _, bound := b.nics[key]; !bound && n.Key != "" && b.former(key) == nil {
			s.Notices = append(s.Notices, want.notice(fmt.Sprintf("drops NIC %q and adds %q, which is no rename", n.Key, key),
				"%s will be a new NIC. To make this a rename, set mac = %q in it.", nicPath(key), n.MAC)...)
		}
	}
	return s
}

// former gives a key's deleted NIC, or nil.
func (b nicBinding) former(key string) *NIC {
	return find(b.all, func(n NIC) bool { return n.Deleted && n.Key == key })
}

func updateNICStep(key string, n NIC, want Wish) step {
	change := want.NICs[key].change(key, n)
	s := step{Name: "change " + nicPath(key), Run: func(ctx context.Context, m *Machine) error {
		doc, err := m.client.UpdateNIC(ctx, m.id, n.ID, change)
		if err == nil {
			m.keepNIC(key, n, doc)
		}
		return err
	}}
	for _, field := range slices.Sorted(maps.Keys(change)) {
		s.Attributes = append(s.Attributes, nicPath(key)+"."+strings.Replace(field, "vnic_profile", "vnic_profile_id", 1))
	}
	if n.Plugged && (change.Has("mac") || change.Has("interface")) {
		s.Notices = want.notice(fmt.Sprintf("will unplug NIC %q for a moment", key),
			"The engine changes the MAC address or the model of a running guest's NIC only while it is unplugged.")
	}
	return s
}

// addStep makes a deleted NIC again as it was, with its MAC address if that is still free.
func (b nicBinding) addStep(key string, w NICWish) step {
	body := wire.Object{}
	if former := b.former(key); former != nil {
		body = wire.Object{"vnic_profile": reference(former.Profile), "interface": former.Interface, "mac": wire.Object{"address": former.MAC}}
	}
	if w.Profile.Set {
		body["vnic_profile"] = reference(w.Profile.Value)
	}
	body.Merge(w.change(key, NIC{Plugged: true, Linked: true}))
	add := func(ctx context.Context, m *Machine) error {
		doc, err := m.client.AddNIC(ctx, m.id, body)
		if !w.MAC.Set && body.Has("mac") && engine.Says(err, "already in use") {
			delete(body, "mac")
			doc, err = m.client.AddNIC(ctx, m.id, body)
		}
		if err == nil {
			m.keepNIC(key, NIC{}, doc)
		}
		return err
	}
	return step{Name: "add " + nicPath(key), Attributes: []string{nicPath(key)}, Run: add}
}

// keepNIC records a key's NIC as the engine answered with it.
func (m *Machine) keepNIC(key string, n NIC, doc wire.Object) {
	n.Key = key
	n.read(doc)
	m.rec.NICs = append(slices.DeleteFunc(m.rec.NICs, func(old NIC) bool { return old.Key == key }), n)
}

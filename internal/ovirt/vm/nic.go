package vm

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// NIC is a network interface of the VM, or a deleted one that still has a key in "nics".
type NIC struct {
	ID      string `json:"id"`
	Key     string `json:"key,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	// Inherited NICs came with the template, or were there at the import.
	Inherited bool `json:"inherited,omitempty"`
	// Unplanned is true for a NIC that appeared during this apply.
	Unplanned bool `json:"-"`

	Name      string `json:"name"`
	Profile   string `json:"profile,omitempty"`
	Interface string `json:"interface,omitempty"`
	MAC       string `json:"mac,omitempty"`
	Plugged   bool   `json:"plugged,omitempty"`
	Linked    bool   `json:"linked,omitempty"`

	// Addresses are those that the running guest reports.
	Addresses []string `json:"-"`
}

// NICSpec is one entry of the attribute "nics".
type NICSpec struct {
	// Ignored is true if the entry is unknown or under ignore_changes, so it asks for no change.
	Ignored bool

	Profile, Interface, MAC Option[string]
	Plugged, Linked         Option[bool]
}

func readNICSpec(entry tfvalue.Object) NICSpec {
	return NICSpec{
		Ignored:   entry == nil,
		Profile:   option(entry["vnic_profile_id"], tfvalue.AsString),
		Interface: option(entry["interface"], tfvalue.AsString),
		MAC:       option(entry["mac"], func(v tftypes.Value) string { return mac.Normalize(tfvalue.AsString(v)) }),
		Plugged:   option(entry["plugged"], tfvalue.AsBool),
		Linked:    option(entry["linked"], tfvalue.AsBool),
	}
}

// unmanaged reports whether someone added the NIC outside the configuration.
func (n NIC) unmanaged() bool { return n.Key == "" && !n.Inherited }

// read copies the properties of the engine's NIC.
func (n *NIC) read(nic *api.Nic) {
	n.ID = nic.GetID()
	n.Deleted = false
	n.Name = nic.GetName()
	n.Profile = nic.GetVnicProfile().GetID()
	n.Interface = string(nic.GetInterface())
	n.MAC = mac.Normalize(nic.GetMac().GetAddress())
	n.Plugged = nic.GetPlugged()
	n.Linked = nic.GetLinked()
}

// readNICs returns the VM's NICs sorted by name, followed by the deleted NICs that still have a key.
func readNICs(vm wire.Object, known []NIC, from deviceSource) []NIC {
	var nics []NIC
	for _, nic := range rest.DecodeAll[*api.Nic](vm.Objects("nics.nic")) {
		n := NIC{
			Inherited: from == fromTemplate || from == foundAtImport || from == foundAtRebuild,
			Unplanned: from == addedAfterPlan,
		}
		if old := find(known, func(old NIC) bool { return old.ID == nic.GetID() }); old != nil {
			n = *old
		}
		n.read(nic)
		nics = append(nics, n)
	}
	slices.SortFunc(nics, func(a, b NIC) int { return cmp.Compare(a.Name, b.Name) })
	assignAddresses(nics, reportedDevices(vm))
	for _, n := range known {
		if n.Key != "" && !slices.ContainsFunc(nics, func(living NIC) bool { return living.ID == n.ID }) {
			n.Deleted = true
			n.Plugged = false
			n.Addresses = nil
			nics = append(nics, n)
		}
	}
	return nics
}

// nicEntries returns the value of "nics". The prior entries come from a state or a plan.
func nicEntries(nics []NIC, prior tfvalue.Object, keepUnmanaged bool) tftypes.Value {
	typ := fields().Get("nics").Type
	all := tfvalue.Object{}
	for _, n := range nics {
		switch {
		case n.Key != "":
			all[n.Key] = n.entry(tfvalue.AsObject(prior[n.Key])).Value(tfvalue.ElementType(typ))
		case n.unmanaged() && !keepUnmanaged:
			all[unmanagedPrefix+n.ID] = n.entry(nil).Value(tfvalue.ElementType(typ))
		}
	}
	return all.Value(typ)
}

func (n NIC) entry(prior tfvalue.Object) tfvalue.Object {
	entry := tfvalue.Object{
		"name":            tfvalue.String(n.Name),
		"vnic_profile_id": tfvalue.String(n.Profile),
		"interface":       tfvalue.String(n.Interface),
		"mac":             tfvalue.String(n.MAC),
		"plugged":         tfvalue.Bool(n.Plugged),
		"linked":          tfvalue.Bool(n.Linked),
		"ip_addresses":    tfvalue.Strings(n.Addresses),
	}
	if !n.Deleted {
		entry["id"] = tfvalue.String(n.ID)
	}
	if mac.Same(prior.String("mac"), n.MAC) && n.MAC != "" {
		entry["mac"] = prior["mac"]
	}
	return entry
}

// nicBinding pairs the declared keys with NICs.
type nicBinding struct {
	keys []string
	all  []NIC
	// nics holds the existing NIC of each key that has one.
	nics map[string]NIC
}

// bindNICs decides which NIC each declared key refers to. A key keeps the NIC that it had. A key without one
// takes the unbound NIC with its name, or else the one with its MAC address.
func bindNICs(have VM, want Desired) nicBinding {
	b := nicBinding{keys: declaredKeys(want.NICs), all: have.NICs, nics: map[string]NIC{}}
	for _, matches := range []func(string, NIC) bool{
		func(key string, n NIC) bool { return n.Key == key },
		func(key string, n NIC) bool { return n.Name == key && !want.NICs[key].Ignored },
		func(key string, n NIC) bool { return want.NICs[key].MAC.Set && want.NICs[key].MAC.Value == n.MAC },
	} {
		for _, key := range b.keys {
			match := find(have.NICs, func(n NIC) bool { return !n.Deleted && b.keyOf(n) == "" && matches(key, n) })
			if _, bound := b.nics[key]; !bound && match != nil {
				b.nics[key] = *match
			}
		}
	}
	return b
}

// keyOf returns the key that is bound to a NIC, or "".
func (b nicBinding) keyOf(n NIC) string {
	for key, bound := range b.nics {
		if bound.ID == n.ID {
			return key
		}
	}
	return ""
}

// isRemoved reports whether apply removes a NIC.
func (b nicBinding) isRemoved(n NIC, want Desired) bool {
	_, ignored := want.NICs[unmanagedPrefix+n.ID]
	if ignored || want.NICs == nil || n.Deleted || b.keyOf(n) != "" {
		return false
	}
	return n.Key != "" || n.unmanaged() && !want.KeepUnmanaged && !n.Unplanned
}

// save saves the binding in the private state before any step runs.
func (b nicBinding) save(private *privateState, want Desired) {
	for i := range private.NICs {
		n := &private.NICs[i]
		_, keyStays := want.NICs[n.Key]
		_, keyTaken := b.nics[n.Key]
		toRecreate := n.Deleted && keyStays && !keyTaken
		if !toRecreate && !b.isRemoved(*n, want) {
			n.Key = b.keyOf(*n)
		}
	}
	private.NICs = slices.DeleteFunc(private.NICs, func(n NIC) bool { return n.Deleted && n.Key == "" })
}

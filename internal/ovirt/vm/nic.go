package vm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// NIC is a network interface of the VM, or a deleted one that a key stands for.
type NIC struct {
	ID      string `json:"id"`
	Key     string `json:"key,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	// Inherited NICs came with the template, or were there at the import.
	Inherited bool `json:"inherited,omitempty"`
	// Unplanned NICs turned up during this apply.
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

// NICWish is one entry of the attribute "nics".
type NICWish struct {
	// Frozen entries are unknown or under ignore_changes, and ask for nothing.
	Frozen bool

	Profile, Interface, MAC Option[string]
	Plugged, Linked         Option[bool]
}

func nicWish(entry tfvalue.Object) NICWish {
	return NICWish{
		Frozen:    entry == nil,
		Profile:   option(entry["vnic_profile_id"], tfvalue.AsString),
		Interface: option(entry["interface"], tfvalue.AsString),
		MAC:       option(entry["mac"], func(v tftypes.Value) string { return mac.Normalize(tfvalue.AsString(v)) }),
		Plugged:   option(entry["plugged"], tfvalue.AsBool),
		Linked:    option(entry["linked"], tfvalue.AsBool),
	}
}

// stray reports whether someone added the NIC to a VM whose NICs are all to be declared.
func (n NIC) stray() bool { return n.Key == "" && !n.Inherited }

func (n *NIC) read(doc wire.Object) {
	n.ID, n.Name, n.Deleted = doc.String("id"), doc.String("name"), false
	n.Profile, n.Interface = doc.String("vnic_profile.id"), doc.String("interface")
	n.MAC = mac.Normalize(doc.String("mac.address"))
	n.Plugged, n.Linked = doc.Bool("plugged"), doc.Bool("linked")
}

// readNICs lists the VM's NICs by name, then the deleted ones that have a key.
func readNICs(vm wire.Object, known []NIC, from arrival) []NIC {
	var nics []NIC
	for _, doc := range vm.Objects("nics.nic") {
		n := NIC{Inherited: from == born || from == found || from == recovered, Unplanned: from == unplanned}
		if old := find(known, func(old NIC) bool { return old.ID == doc.String("id") }); old != nil {
			n = *old
		}
		n.read(doc)
		nics = append(nics, n)
	}
	slices.SortFunc(nics, func(a, b NIC) int { return cmp.Compare(a.Name, b.Name) })
	assignAddresses(nics, reportedDevices(vm))
	for _, n := range known {
		if n.Key != "" && !slices.ContainsFunc(nics, func(living NIC) bool { return living.ID == n.ID }) {
			n.Deleted, n.Plugged, n.Addresses = true, false, nil
			nics = append(nics, n)
		}
	}
	return nics
}

// reportedDevices returns the interfaces that a guest reports, unless it is down. They outlast a shutdown.
func reportedDevices(vm wire.Object) []wire.Object {
	if powerOf(vm.String("status")) == powerStopped {
		return nil
	}
	return vm.Objects("reported_devices.reported_device")
}

// assignAddresses joins the guest's reports to the NICs by MAC address.
func assignAddresses(nics []NIC, reported []wire.Object) {
	for i := range nics {
		var addresses []string
		for _, device := range reported {
			if mac.Same(device.String("mac.address"), nics[i].MAC) {
				addresses = append(addresses, engine.ReportedAddresses(device)...)
			}
		}
		nics[i].Addresses = guest.UsableAddresses(addresses)
	}
}

// addressesOf returns the addresses at which the guest can be reached.
func addressesOf(nics []NIC, reported []wire.Object) []string {
	var macs []string
	for _, n := range nics {
		if !n.Deleted {
			macs = append(macs, n.MAC)
		}
	}
	interfaces := make([]guest.Interface, len(reported))
	for i, device := range reported {
		interfaces[i] = guest.Interface{
			Name: device.String("name"), MAC: device.String("mac.address"), Addresses: engine.ReportedAddresses(device),
		}
	}
	return guest.ReachableAddresses(macs, interfaces)
}

// nicEntries gives the attribute "nics". Prior holds its entries in a state or a plan.
func nicEntries(nics []NIC, prior tfvalue.Object, keepUnmanaged bool) tftypes.Value {
	typ, all := fields().Get("nics").Type, tfvalue.Object{}
	for _, n := range nics {
		switch {
		case n.Key != "":
			all[n.Key] = n.entry(tfvalue.AsObject(prior[n.Key])).Value(tfvalue.ElementType(typ))
		case n.stray() && !keepUnmanaged:
			all[unmanagedPrefix+n.ID] = n.entry(nil).Value(tfvalue.ElementType(typ))
		}
	}
	return all.Value(typ)
}

func (n NIC) entry(prior tfvalue.Object) tfvalue.Object {
	entry := tfvalue.Object{
		"name": tfvalue.String(n.Name), "vnic_profile_id": tfvalue.String(n.Profile), "interface": tfvalue.String(n.Interface),
		"mac": tfvalue.String(n.MAC), "plugged": tfvalue.Bool(n.Plugged), "linked": tfvalue.Bool(n.Linked),
		"ip_addresses": tfvalue.Strings(n.Addresses),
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
	// nics holds the living NIC of each key that has one.
	nics map[string]NIC
}

// bindNICs keeps each key's NIC, and gives a key without one the unclaimed NIC of its name or MAC address.
func bindNICs(have VM, want Wish) nicBinding {
	b := nicBinding{all: have.NICs, nics: map[string]NIC{}}
	b.keys = slices.DeleteFunc(slices.Sorted(maps.Keys(want.NICs)), func(key string) bool { return strings.HasPrefix(key, unmanagedPrefix) })
	for _, matches := range []func(string, NIC) bool{
		func(key string, n NIC) bool { return n.Key == key },
		func(key string, n NIC) bool { return n.Name == key && !want.NICs[key].Frozen },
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

// keyOf gives the key that is bound to a NIC, or "".
func (b nicBinding) keyOf(n NIC) string {
	for key, bound := range b.nics {
		if bound.ID == n.ID {
			return key
		}
	}
	return ""
}

// leaving reports whether apply removes a NIC.
func (b nicBinding) leaving(n NIC, want Wish) bool {
	if _, ignored := want.NICs[unmanagedPrefix+n.ID]; ignored || want.NICs == nil || n.Deleted || b.keyOf(n) != "" {
		return false
	}
	return n.Key != "" || n.stray() && !want.KeepUnmanaged && !n.Unplanned
}

// commit writes the binding into the record, before any step runs.
func (b nicBinding) commit(rec *record, want Wish) {
	for i := range rec.NICs {
		n := &rec.NICs[i]
		_, keyStays := want.NICs[n.Key]
		_, keyTaken := b.nics[n.Key]
		if awaited := n.Deleted && keyStays && !keyTaken; !awaited && !b.leaving(*n, want) {
			n.Key = b.keyOf(*n)
		}
	}
	rec.NICs = slices.DeleteFunc(rec.NICs, func(n NIC) bool { return n.Deleted && n.Key == "" })
}

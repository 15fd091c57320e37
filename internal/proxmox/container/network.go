package container

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

var (
	nicBlock = driver.Block{
		Slot: driver.Indexed("net"), SlotAttribute: slotAttribute, Switch: "enabled", Exclusive: true,
	}
	// ipConfigBlock holds the address fields of a NIC's key.
	ipConfigBlock = driver.Block{
		Slot: nicBlock.Slot, SlotAttribute: slotAttribute, Setting: true, Part: true, Holds: hasIPConfig,
	}
)

func hasIPConfig(g *driver.Guest, key string) bool {
	isSet := func(member string) bool { return g.Text(key, member) != "" }
	return driver.IsNIC(g, key) && slices.ContainsFunc([]string{"ip", "gw", "ip6", "gw6"}, isSet)
}

func draftNICs(d *driver.Draft) {
	d.Readdresses = !d.Values["network_interface"].IsFullyKnown() || tfvalue.Unknown(d.Values["initialization"]) ||
		d.Values.Object("initialization") != nil && !d.Values.Get("initialization.ip_config").IsFullyKnown()
	for _, edit := range d.Edits() {
		switch {
		case !driver.IsNIC(d.Have, edit.Key):
			continue
		case edit.Made == nil && !d.Have.Has(edit.Key) && !d.Have.Live().Has(edit.Key):
			d.Take(edit.Key)
			label := driver.Label("initialization.ip_config", edit.Key)
			d.Notice(fmt.Sprintf("%s has no network interface for %s", d.Name, label),
				"The block has no effect. Each ip_config goes with the network_interface at the same position.")
			continue
		case edit.Remove && !slices.Contains(d.Record.Declared, edit.Key):
			edit.Warn(fmt.Sprintf("%s loses the undeclared network interface %s", d.Name, edit.Key),
				"It was added by hand. To keep it, declare it, or set keep_unmanaged_devices = true.")
		}
		d.Readdresses = true
	}
	d.AwaitsAddress = d.Readdresses
}

// interfaces are the network interfaces inside a running container.
type interfaces []*api.GetNodeLxcInterfacesItem

func askInterfaces(ctx context.Context, m *driver.Machine) (interfaces, error) {
	if !m.Running() {
		return nil, nil
	}
	return engine.List(ctx, m.Client, api.GetNodeLxcInterfaces(m.Node, m.ID))
}

// own lists the addresses at which the container can be reached, by slot and IPv4 first.
func (all interfaces) own(have *driver.Guest) []string {
	var macs []string
	for _, slot := range have.Live().Keys(driver.IsNIC) {
		macs = append(macs, have.Live().Text(slot, "hwaddr"))
	}
	reported := make([]guest.Interface, len(all))
	for i, item := range all {
		reported[i] = guest.Interface{Name: item.GetName(), MAC: item.GetHwaddr()}
		for _, address := range item.GetIpAddresses() {
			reported[i].Addresses = append(reported[i].Addresses, address.GetIpAddress())
		}
	}
	return guest.ReachableAddresses(macs, reported)
}

// first returns each interface's first address of a family, "inet" or "inet6".
func (all interfaces) first(family string) tfvalue.Object {
	byName := tfvalue.Object{}
	for _, reported := range all {
		for _, address := range slices.Backward(reported.GetIpAddresses()) {
			if name := reported.GetName(); name != "lo" && address.GetIpAddressType() == family {
				byName[name] = tfvalue.String(address.GetIpAddress())
			}
		}
	}
	return byName
}

// AddressAttributes implements [driver.Overlay].
func (overlay) AddressAttributes() []string { return []string{"ip_address", "ipv4", "ipv6"} }

// Addresses implements [driver.Overlay]. If the request fails, values is left unchanged.
func (overlay) Addresses(ctx context.Context, m *driver.Machine, have *driver.Guest, values tfvalue.Object) bool {
	var reported interfaces
	if len(have.Live().Keys(driver.IsNIC)) > 0 {
		var err error
		if reported, err = askInterfaces(ctx, m); err != nil {
			generic.Warn(ctx, "Cannot read the addresses of "+m.Name, err.Error())
			return false
		}
	}
	values["ipv4"] = reported.first("inet").Value(textMap)
	values["ipv6"] = reported.first("inet6").Value(textMap)
	values["ip_address"] = tfvalue.OptionalString(cmp.Or(reported.own(have)...))
	return len(reported) > 0
}

// getsAddress reports whether a NIC is configured to get an address.
func getsAddress(g *driver.Guest, key string) bool {
	assigns := func(ip string) bool { return ip != "" && ip != "manual" }
	return driver.IsNIC(g, key) && (assigns(g.Text(key, "ip")) || assigns(g.Text(key, "ip6")))
}

// AddressWait implements [driver.Overlay].
func (overlay) AddressWait(m *driver.Machine, have *driver.Guest) *guest.AddressWait {
	asked := m.Values.Object("wait_for_ip")
	if !m.Running() || len(have.Keys(driver.IsNIC)) == 0 || asked == nil && len(have.Keys(getsAddress)) == 0 {
		return nil
	}
	addressWait := driver.NewAddressWait(asked, func(ctx context.Context) ([]string, error) {
		reported, err := askInterfaces(ctx, m)
		return reported.own(have), err
	})
	// Validation has refused a duration that does not parse.
	timeout := cmp.Or(asked.String("timeout"), tfvalue.AsString(defaultOf("wait_for_ip.timeout")))
	addressWait.Timeout, _ = time.ParseDuration(timeout)
	addressWait.Advice = "Check initialization.ip_config, and that operating_system.type names the distribution: " +
		`an "unmanaged" one gets no network settings. wait_for_ip sets what to wait for, and how long.`
	return addressWait
}

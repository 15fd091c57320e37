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
	"github.com/virtform/virtform/internal/proxmox/driver"
)

var (
	nicBlock = driver.Block{
		Slot: driver.Indexed("net"), SlotAttribute: slotAttribute, EnabledAttribute: "enabled", Exclusive: true,
	}
	// ipConfigBlock holds the address fields of a NIC's key.
	ipConfigBlock = driver.Block{
		Slot: nicBlock.Slot, SlotAttribute: slotAttribute, IsSetting: true, IsPartial: true, Holds: hasIPConfig,
	}
)

func hasIPConfig(g *driver.Guest, key string) bool {
	isSet := func(field string) bool { return g.Text(key, field) != "" }
	return driver.IsNIC(g, key) && slices.ContainsFunc([]string{"ip", "gw", "ip6", "gw6"}, isSet)
}

func diffNICs(cs *driver.ChangeSet) {
	cs.AddressesChange = !cs.Values["network_interface"].IsFullyKnown() || tfvalue.Unknown(cs.Values["initialization"]) ||
		cs.Values.Object("initialization") != nil && !cs.Values.Get("initialization.ip_config").IsFullyKnown()
	for _, edit := range cs.Edits() {
		switch {
		case !driver.IsNIC(cs.Current, edit.Key):
			continue
		case edit.Exists == nil && !cs.Current.Has(edit.Key) && !cs.Current.Live().Has(edit.Key):
			cs.Withdraw(edit.Key)
			label := driver.Label("initialization.ip_config", edit.Key)
			cs.Notice(fmt.Sprintf("%s has no network interface for %s", cs.Name, label),
				"The block has no effect. Each ip_config goes with the network_interface at the same position.")
			continue
		case edit.Remove && !slices.Contains(cs.PrivateState.Declared, edit.Key):
			edit.Warn(fmt.Sprintf("%s loses the undeclared network interface %s", cs.Name, edit.Key),
				"It was added by hand. To keep it, declare it, or set keep_unmanaged_devices = true.")
		}
		cs.AddressesChange = true
	}
	cs.AwaitsAddress = cs.AddressesChange
}

// interfaces are the network interfaces inside a running container.
type interfaces []guest.Interface

func queryInterfaces(ctx context.Context, m *driver.Machine) (interfaces, error) {
	if !m.Running() {
		return nil, nil
	}
	return m.Interfaces(ctx)
}

// reachableAddresses lists the addresses at which the container can be reached, by slot and IPv4 first.
func (all interfaces) reachableAddresses(current *driver.Guest) []string {
	var macs []string
	for _, slot := range current.Live().Keys(driver.IsNIC) {
		macs = append(macs, current.Live().Text(slot, "hwaddr"))
	}
	return guest.ReachableAddresses(macs, all)
}

// firstAddresses returns each interface's first address of a family.
func (all interfaces) firstAddresses(family func(guest.Interface) []string) tfvalue.Object {
	byName := tfvalue.Object{}
	for _, reported := range all {
		if addresses := family(reported); reported.Name != "lo" && len(addresses) > 0 {
			byName[reported.Name] = tfvalue.String(addresses[0])
		}
	}
	return byName
}

// AddressAttributes implements [driver.GuestType].
func (containerType) AddressAttributes() []string { return []string{"ip_address", "ipv4", "ipv6"} }

// ReadAddresses implements [driver.GuestType]. If the request fails, values is left unchanged.
func (containerType) ReadAddresses(
	ctx context.Context, m *driver.Machine, current *driver.Guest, values tfvalue.Object,
) bool {
	var reported interfaces
	if len(current.Live().Keys(driver.IsNIC)) > 0 {
		var err error
		if reported, err = queryInterfaces(ctx, m); err != nil {
			generic.Warn(ctx, "Cannot read the addresses of "+m.Name, err.Error())
			return false
		}
	}
	values["ipv4"] = reported.firstAddresses(guest.Interface.IPv4).Value(textMap)
	values["ipv6"] = reported.firstAddresses(guest.Interface.IPv6).Value(textMap)
	values["ip_address"] = tfvalue.OptionalString(cmp.Or(reported.reachableAddresses(current)...))
	return len(reported) > 0
}

// getsAddress reports whether a NIC is configured to get an address.
func getsAddress(g *driver.Guest, key string) bool {
	assigns := func(ip string) bool { return ip != "" && ip != "manual" }
	return driver.IsNIC(g, key) && (assigns(g.Text(key, "ip")) || assigns(g.Text(key, "ip6")))
}

// AddressWait implements [driver.GuestType].
func (containerType) AddressWait(m *driver.Machine, current *driver.Guest) *guest.AddressWait {
	asked := m.Values.Object("wait_for_ip")
	if !m.Running() || len(current.Keys(driver.IsNIC)) == 0 || asked == nil && len(current.Keys(getsAddress)) == 0 {
		return nil
	}
	addressWait := driver.NewAddressWait(asked, func(ctx context.Context) ([]string, error) {
		reported, err := queryInterfaces(ctx, m)
		return reported.reachableAddresses(current), err
	})
	// Validation has already refused a duration that does not parse.
	timeout := cmp.Or(asked.String("timeout"), tfvalue.AsString(defaultOf("wait_for_ip.timeout")))
	addressWait.Timeout, _ = time.ParseDuration(timeout)
	addressWait.Advice = "Check initialization.ip_config, and that operating_system.type names the distribution: " +
		`an "unmanaged" one gets no network settings. wait_for_ip sets what to wait for, and how long.`
	return addressWait
}

package vm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// agentPatience bounds the one question of a refresh. An agent that runs answers
// at once, and the engine takes longer than this to give up on one that does not.
const agentPatience = 2 * time.Second

func draftAgent(d *driver.Draft) {
	if !d.Changes("agent") && tfvalue.Equal(d.Values["agent"], d.Prior["agent"]) {
		return
	}
	d.Readdresses = d.Readdresses || !tfvalue.Equal(d.Values.Get("agent.wait_for_ip.disabled"), d.Prior.Get("agent.wait_for_ip.disabled"))
	if after := d.After(); after.Has("agent") && after.Text("agent", "enabled") == "" {
		d.Edit("agent").Put("agent.enabled", "enabled", driver.Flag(false)) // the one member that the engine demands
	}
}

// netInterface is an interface as the guest reports it.
type netInterface struct {
	name, mac  string
	ipv4, ipv6 []string
}

func askAgent(ctx context.Context, m *driver.Machine) ([]netInterface, error) {
	answer, err := m.Client.Get(ctx, m.At("/agent/network-get-interfaces"), nil)
	var interfaces []netInterface
	for _, item := range answer.Objects("result") {
		reported := netInterface{name: item.String("name"), mac: strings.ToUpper(item.String("hardware-address"))}
		for _, address := range item.Objects("ip-addresses") {
			if address.String("ip-address-type") == "ipv6" {
				reported.ipv6 = append(reported.ipv6, address.String("ip-address"))
			} else {
				reported.ipv4 = append(reported.ipv4, address.String("ip-address"))
			}
		}
		interfaces = append(interfaces, reported)
	}
	return interfaces, err
}

// hasAgent reports whether there is an agent to ask.
func hasAgent(m *driver.Machine, have *driver.Guest) bool {
	return m.Running() && driver.True(have.Live().Text("agent", "enabled")) && !m.Values.Bool("agent.wait_for_ip.disabled")
}

// ownAddresses lists the addresses at which the VM can be reached, by slot and IPv4 first.
func ownAddresses(have *driver.Guest, interfaces []netInterface) []string {
	reported := make([]guest.Interface, len(interfaces))
	for i, item := range interfaces {
		reported[i] = guest.Interface{Name: item.name, MAC: item.mac, Addresses: slices.Concat(item.ipv4, item.ipv6)}
	}
	return guest.ReachableAddresses(macAddresses(have.Live()), reported)
}

// AddressAttributes implements [driver.Overlay].
func (overlay) AddressAttributes() []string {
	return []string{"ip_address", "ipv4_addresses", "ipv6_addresses", "network_interface_names", "mac_addresses"}
}

// Addresses implements [driver.Overlay]. An agent that is silent changes nothing.
func (overlay) Addresses(ctx context.Context, m *driver.Machine, have *driver.Guest, values tfvalue.Object) bool {
	var interfaces []netInterface
	if hasAgent(m, have) {
		ctx, cancel := context.WithTimeout(ctx, agentPatience)
		defer cancel()
		var err error
		if interfaces, err = askAgent(ctx, m); errors.Is(err, engine.ErrPermission) {
			engine.Warn(ctx, "This login may not ask guest agents for addresses", err.Error())
		}
		if err != nil && !tfvalue.Empty(values["network_interface_names"]) {
			return false
		}
	}
	var (
		names, macs []string
		ipv4, ipv6  []tftypes.Value
	)
	for _, reported := range interfaces {
		names, macs = append(names, reported.name), append(macs, reported.mac)
		ipv4, ipv6 = append(ipv4, tfvalue.Strings(reported.ipv4)), append(ipv6, tfvalue.Strings(reported.ipv6))
	}
	if len(interfaces) == 0 {
		macs = macAddresses(have)
	}
	lists := values["ipv4_addresses"].Type()
	values["ipv4_addresses"], values["ipv6_addresses"] = tfvalue.List(lists, ipv4...), tfvalue.List(lists, ipv6...)
	values["network_interface_names"], values["mac_addresses"] = tfvalue.Strings(names), tfvalue.Strings(macs)
	values["ip_address"] = tfvalue.NullOf(tftypes.String)
	if own := ownAddresses(have, interfaces); len(own) > 0 {
		values["ip_address"] = tfvalue.String(own[0])
	}
	return len(interfaces) > 0
}

// AddressWait implements [driver.Overlay].
func (overlay) AddressWait(m *driver.Machine, have *driver.Guest) *guest.AddressWait {
	if !hasAgent(m, have) || len(macAddresses(have)) == 0 {
		return nil
	}
	addressWait := driver.NewAddressWait(m.Values.Object("agent.wait_for_ip"), func(ctx context.Context) ([]string, error) {
		interfaces, err := askAgent(ctx, m)
		return ownAddresses(have, interfaces), err
	})
	// Validation has refused a duration that does not parse.
	addressWait.Timeout, _ = time.ParseDuration(cmp.Or(m.Values.String("agent.timeout"), defaultOf("agent.timeout")))
	addressWait.Advice = "Check that qemu-guest-agent runs in the guest, and that its network is up. " +
		"agent.timeout sets how long to wait, and agent.wait_for_ip what for."
	return addressWait
}

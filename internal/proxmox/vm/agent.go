package vm

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// agentTimeout limits the single agent query of a refresh. The engine gives up on a silent agent by itself after
// three seconds, so this only has to end a request that hangs. A slow response must not cost a VM its addresses.
const agentTimeout = 10 * time.Second

func diffAgent(cs *driver.ChangeSet) {
	if !cs.Changes("agent") && tfvalue.Equal(cs.Values["agent"], cs.Prior["agent"]) {
		return
	}
	const disabled = "agent.wait_for_ip.disabled"
	cs.AddressesChange = cs.AddressesChange || !tfvalue.Equal(cs.Values.Get(disabled), cs.Prior.Get(disabled))
	if after := cs.After(); after.Has("agent") && after.Text("agent", "enabled") == "" {
		cs.Edit("agent").Put("agent.enabled", "enabled", driver.FormatBool(false)) // The engine requires this field.
	}
}

// hasAgent reports whether there is an agent to ask.
func hasAgent(m *driver.Machine, current *driver.Guest) bool {
	enabled := driver.ParseBool(current.Live().Text("agent", "enabled"))
	return m.Running() && enabled && !m.Values.Bool("agent.wait_for_ip.disabled")
}

// ownAddresses lists the addresses at which the VM can be reached, by slot and IPv4 first.
func ownAddresses(current *driver.Guest, interfaces []guest.Interface) []string {
	return guest.ReachableAddresses(macAddresses(current.Live()), interfaces)
}

// AddressAttributes implements [driver.GuestType].
func (vmType) AddressAttributes() []string {
	return []string{"ip_address", "ipv4_addresses", "ipv6_addresses", "network_interface_names", "mac_addresses"}
}

// ReadAddresses implements [driver.GuestType]. If the agent does not respond, known addresses are kept.
func (vmType) ReadAddresses(ctx context.Context, m *driver.Machine, current *driver.Guest, values tfvalue.Object) bool {
	var interfaces []guest.Interface
	if hasAgent(m, current) {
		ctx, cancel := context.WithTimeout(ctx, agentTimeout)
		defer cancel()
		var err error
		interfaces, err = m.Interfaces(ctx)
		if errors.Is(err, engine.ErrPermission) {
			generic.Warn(ctx, "This login may not ask guest agents for addresses", err.Error())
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
		names = append(names, reported.Name)
		macs = append(macs, reported.MAC)
		ipv4 = append(ipv4, tfvalue.Strings(reported.IPv4()))
		ipv6 = append(ipv6, tfvalue.Strings(reported.IPv6()))
	}
	if len(interfaces) == 0 {
		macs = macAddresses(current)
	}
	lists := values["ipv4_addresses"].Type()
	values["ipv4_addresses"] = tfvalue.List(lists, ipv4...)
	values["ipv6_addresses"] = tfvalue.List(lists, ipv6...)
	values["network_interface_names"] = tfvalue.Strings(names)
	values["mac_addresses"] = tfvalue.Strings(macs)
	values["ip_address"] = tfvalue.NullOf(tftypes.String)
	if own := ownAddresses(current, interfaces); len(own) > 0 {
		values["ip_address"] = tfvalue.String(own[0])
	}
	return len(interfaces) > 0
}

// AddressWait implements [driver.GuestType].
func (vmType) AddressWait(m *driver.Machine, current *driver.Guest) *guest.AddressWait {
	if !hasAgent(m, current) || len(macAddresses(current)) == 0 {
		return nil
	}
	families := m.Values.Object("agent.wait_for_ip")
	addressWait := driver.NewAddressWait(families, func(ctx context.Context) ([]string, error) {
		interfaces, err := m.Interfaces(ctx)
		return ownAddresses(current, interfaces), err
	})
	// Validation has already refused a duration that does not parse.
	addressWait.Timeout, _ = time.ParseDuration(cmp.Or(m.Values.String("agent.timeout"), defaultOf("agent.timeout")))
	addressWait.Advice = "Check that qemu-guest-agent runs in the guest, and that its network is up. " +
		"agent.timeout sets how long to wait, and agent.wait_for_ip what for."
	return addressWait
}

// noAgentError is a [guest.ErrCannotAsk] that does not blame the login.
type noAgentError struct{}

func (noAgentError) Error() string {
	return "it has neither agent.enabled nor a static address in initialization.ip_config"
}

func (noAgentError) Unwrap() error { return guest.ErrCannotAsk }

// QueryAddresses implements [driver.GuestType].
func (vmType) QueryAddresses(ctx context.Context, m *driver.Machine, current *driver.Guest) ([]string, error) {
	if !driver.ParseBool(current.Live().Text("agent", "enabled")) {
		return nil, noAgentError{}
	}
	interfaces, err := m.Interfaces(ctx)
	return ownAddresses(current, interfaces), err
}

package engine

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
)

// Interfaces returns the network interfaces inside a running guest. For a VM it asks the guest agent.
func (c *Client) Interfaces(ctx context.Context, g Guest) ([]guest.Interface, error) {
	if g.Kind == LXC {
		return c.containerInterfaces(ctx, g)
	}
	// The API description has no model for this response.
	response, err := Do(ctx, c, api.GetNodeQemuAgentNetworkGetInterfaces(g.Node, g.ID))
	var interfaces []guest.Interface
	for _, item := range response.Objects("result") {
		reported := guest.Interface{Name: item.String("name"), MAC: strings.ToUpper(item.String("hardware-address"))}
		for _, address := range item.Objects("ip-addresses") {
			reported.Addresses = append(reported.Addresses, address.String("ip-address"))
		}
		interfaces = append(interfaces, reported)
	}
	return interfaces, err
}

func (c *Client) containerInterfaces(ctx context.Context, g Guest) ([]guest.Interface, error) {
	items, err := List(ctx, c, api.GetNodeLxcInterfaces(g.Node, g.ID))
	var interfaces []guest.Interface
	for _, item := range items {
		reported := guest.Interface{Name: item.GetName(), MAC: item.GetHwaddr()}
		for _, address := range item.GetIpAddresses() {
			reported.Addresses = append(reported.Addresses, address.GetIpAddress())
		}
		interfaces = append(interfaces, reported)
	}
	return interfaces, err
}

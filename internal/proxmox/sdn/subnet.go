package sdn

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// nameSubnet sets the id that the cluster will give a new subnet, because the response is empty.
func (s store) nameSubnet(ctx context.Context, req *generic.Request) error {
	vnet, err := engine.Do(ctx, s.client, api.GetClusterSdnVnet(req.Values.String("vnet")))
	if err != nil {
		return err
	}
	network := strings.Replace(req.Values.String("cidr"), "/", "-", 1)
	req.Values["id"] = tfvalue.String(vnet.GetZone() + "-" + network)
	return nil
}

// validateSubnet finds at plan time what the cluster would refuse halfway through an apply.
func validateSubnet(config tfvalue.Object, diags *diag.Diagnostics) {
	if !config.Known("cidr") {
		return
	}
	invalid := func(name, detail string) {
		root, _, _ := strings.Cut(name, ".")
		diags.AddAttributeError(path.Root(root), "Invalid "+name, detail)
	}
	network, err := netip.ParsePrefix(config.String("cidr"))
	if err != nil {
		invalid("cidr", fmt.Sprintf(`%q is not a network; write one such as "10.0.0.0/24".`, config.String("cidr")))
		return
	}
	for _, name := range []string{"gateway", "dhcp_range.start_address", "dhcp_range.end_address"} {
		// A network of one address is routed through a gateway outside it.
		if text := config.String(name); text != "" && !network.IsSingleIP() {
			if address, err := netip.ParseAddr(text); err != nil || !network.Contains(address) {
				invalid(name, fmt.Sprintf("%q is not an address in %s.", text, network))
			}
		}
	}
}

// Package provider is the Proxmox VE provider: its arguments and its list of types.
package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/access"
	"github.com/virtform/virtform/internal/proxmox/apt"
	"github.com/virtform/virtform/internal/proxmox/certificate"
	"github.com/virtform/virtform/internal/proxmox/container"
	"github.com/virtform/virtform/internal/proxmox/discovery"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/files"
	"github.com/virtform/virtform/internal/proxmox/firewall"
	"github.com/virtform/virtform/internal/proxmox/guestaction"
	"github.com/virtform/virtform/internal/proxmox/hardware"
	"github.com/virtform/virtform/internal/proxmox/inventory"
	"github.com/virtform/virtform/internal/proxmox/network"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/proxmox/sdn"
	"github.com/virtform/virtform/internal/proxmox/snapshot"
	"github.com/virtform/virtform/internal/proxmox/storage"
	"github.com/virtform/virtform/internal/proxmox/system"
	"github.com/virtform/virtform/internal/proxmox/vm"
)

// New returns the provider, which reads its environment through getenv.
func New(version string, getenv func(string) string) provider.Provider {
	return &generic.Provider[*engine.Client]{
		Name: "proxmox", Version: version, Arguments: arguments,
		Connect: func(arguments tfvalue.Object, diags *diag.Diagnostics) *engine.Client {
			return Connect(arguments, version, getenv, diags)
		},
		Catalog:           &schemas.Catalog,
		Overlays:          overlays(),
		Discovery:         discovery.New(),
		ActionTypes:       guestaction.Actions(),
		Ephemeral:         access.Ephemeral(),
		CustomDataSources: []func() datasource.DataSource{inventory.NewVMDataSource},
		Custom:            []func() resource.Resource{container.NewResource, vm.NewResource},
	}
}

func overlays() generic.Overlays[*engine.Client] {
	all := generic.Overlays[*engine.Client]{}
	for _, some := range []generic.Overlays[*engine.Client]{
		access.Overlays(),
		apt.Overlays(),
		certificate.Overlays(),
		container.Overlays(),
		disk.Overlays(),
		files.Overlays(),
		firewall.Overlays(),
		hardware.Overlays(),
		inventory.Overlays(),
		network.Overlays(),
		sdn.Overlays(),
		snapshot.Overlays(),
		storage.Overlays(),
		system.Overlays(),
	} {
		maps.Copy(all, some)
	}
	return all
}

// Package provider is the oVirt provider: its arguments and its list of types.
package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/affinity"
	"github.com/virtform/virtform/internal/ovirt/discovery"
	"github.com/virtform/virtform/internal/ovirt/disk"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/inventory"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/ovirt/template"
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/ovirt/vmpart"
)

// New returns the provider, which reads its environment through getenv.
func New(version string, getenv func(string) string) provider.Provider {
	return &generic.Provider[*engine.Client]{
		Name: "ovirt", Version: version, Arguments: arguments,
		Connect: func(arguments tfvalue.Object, diags *diag.Diagnostics) *engine.Client {
			return Connect(arguments, version, getenv, diags)
		},
		Catalog:     &schemas.Catalog,
		Overlays:    overlays(),
		Discovery:   discovery.New(),
		Custom:      []func() resource.Resource{vm.NewResource},
		ActionTypes: vm.Actions(),
	}
}

func overlays() engine.Overlays {
	all := engine.Overlays{}
	for _, some := range []engine.Overlays{
		affinity.Overlays(), disk.Overlays(), inventory.Overlays(), template.Overlays(), vmpart.Overlays(),
	} {
		maps.Copy(all, some)
	}
	return all
}

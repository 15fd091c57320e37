// Package providers lists the providers that this module builds.
package providers

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/generic"
	ovirt "github.com/virtform/virtform/internal/ovirt/provider"
	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	proxmox "github.com/virtform/virtform/internal/proxmox/provider"
	proxmoxschemas "github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/serve"
)

// Provider is one of the providers in this module.
type Provider struct {
	Name    string
	New     func(version string, getenv func(string) string) provider.Provider
	Catalog *generic.Catalog
}

// All returns both providers.
func All() []Provider {
	return []Provider{
		{"ovirt", ovirt.New, &ovirtschemas.Catalog},
		{"proxmox", proxmox.New, &proxmoxschemas.Catalog},
	}
}

// Server returns the provider's protocol server, which reads the process's environment.
func (p Provider) Server(version string) serve.ProviderServer {
	return serve.New(p.New(version, os.Getenv))
}

// Schemas returns the schemas that the provider reports to core. The framework validates each of them.
func (p Provider) Schemas(ctx context.Context) (*tfprotov6.GetProviderSchemaResponse, error) {
	schemas, err := p.Server("").GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err == nil && len(schemas.Diagnostics) > 0 {
		err = fmt.Errorf("%s: %s: %s", p.Name, schemas.Diagnostics[0].Summary, schemas.Diagnostics[0].Detail)
	}
	return schemas, err
}

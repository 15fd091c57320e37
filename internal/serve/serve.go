// Package serve puts a provider behind the plugin protocol.
package serve

import (
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Namespace is the providers' address without their name.
const Namespace = "registry.local/virtform"

// New gives the protocol server of a provider.
func New(p provider.Provider) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(p)()
}

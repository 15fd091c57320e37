package serve

import "github.com/hashicorp/terraform-plugin-go/tfprotov6"

// ReplaceFramework lets a test see which calls a server hands to the framework.
func ReplaceFramework(served, framework tfprotov6.ProviderServer) {
	served.(*server).ProviderServer = framework
}

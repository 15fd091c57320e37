// Package distribution holds the names under which OpenTofu and Terraform look
// for the providers, in a local mirror as in a release.
package distribution

import (
	"fmt"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// Providers lists the providers that the one executable serves.
var Providers = []string{"ovirt", "proxmox"}

// Source is a source address without the provider's name.
type Source struct {
	Host, Namespace string
}

// ParseSource parses HOST/NAMESPACE or a provider's full address, and normalises it as OpenTofu does.
func ParseSource(text string) (Source, error) {
	parts := strings.Split(strings.TrimSuffix(text, "/"), "/")
	if len(parts) == 2 && !slices.Contains(Providers, parts[1]) {
		parts = append(parts, Providers[0])
	}
	if len(parts) != 3 || !slices.Contains(Providers, parts[2]) {
		return Source{}, fmt.Errorf("%q is not HOST/NAMESPACE, such as registry.example.com/platform", text)
	}
	address, err := tfaddr.ParseProviderSource(strings.Join(parts, "/"))
	if err != nil {
		return Source{}, fmt.Errorf("%q is not a valid HOST/NAMESPACE: %w", text, err)
	}
	return Source{Host: address.Hostname.String(), Namespace: address.Namespace}, nil
}

// Address returns a provider's source address.
func (s Source) Address(provider string) string {
	return s.Host + "/" + s.Namespace + "/" + provider
}

// Package returns the prefix of all of a provider's file names.
func Package(provider string) string { return "terraform-provider-" + provider }

// Executable returns the name of a provider's program on an operating system.
func Executable(provider, version, goos string) string {
	name := Package(provider) + "_v" + version
	if goos == "windows" {
		name += ".exe"
	}
	return name
}

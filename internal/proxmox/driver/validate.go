package driver

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Invalid reports a bad value of an attribute, which is named by its dotted path or its [Label].
func Invalid(diags *diag.Diagnostics, attribute, format string, args ...any) {
	root := attribute[:strings.IndexAny(attribute+".", ".[")]
	diags.AddAttributeError(path.Root(root), "Invalid "+attribute, fmt.Sprintf(format, args...))
}

var dnsName = regexp.MustCompile(`^(?i)([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)

// ValidateName checks the attribute that names the guest.
func ValidateName(config tfvalue.Object, attribute string, diags *diag.Diagnostics) {
	if name := config.String(attribute); name != "" && !dnsName.MatchString(name) {
		Invalid(diags, attribute, "%q is not a DNS name. "+
			"Use letters, digits, hyphens and dots, with a letter or digit at each end.", name)
	}
}

// ValidateIPConfig checks the addresses in initialization.ip_config. More lists the keywords that this guest
// type accepts in addition to dhcp and auto.
func ValidateIPConfig(config tfvalue.Object, diags *diag.Diagnostics, more ...string) {
	for _, block := range config.Objects("initialization.ip_config") {
		for family, words := range map[string][]string{"ipv4": {"dhcp"}, "ipv6": {"dhcp", "auto"}} {
			address := block.String(family + ".address")
			words = append(words, more...)
			if address == "" || slices.Contains(words, address) {
				continue
			}
			if prefix, err := netip.ParsePrefix(address); err != nil || prefix.Addr().Is4() != (family == "ipv4") {
				Invalid(diags, "initialization.ip_config."+family+".address",
					"%q is neither an %s address with its prefix length, nor one of %q.", address, family, words)
			}
		}
	}
}

// ValidateMACAddresses checks the addresses in the blocks of a guest's NICs.
func ValidateMACAddresses(config tfvalue.Object, block string, diags *diag.Diagnostics) {
	for _, nic := range config.Objects(block) {
		if text := nic.String("mac_address"); text != "" {
			if _, err := mac.Parse(text); err != nil {
				Invalid(diags, block+".mac_address", "%v.", err)
			}
		}
	}
}

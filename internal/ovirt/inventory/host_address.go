package inventory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	assignmentList = "ip_address_assignments.ip_address_assignment"
	staticProtocol = "static"
)

// ipFamilies pairs each IP version with the prefix of its attributes.
var ipFamilies = []struct{ version, prefix string }{{"v4", ""}, {"v6", "ipv6_"}}

// ipFields are the fields of a static address.
var ipFields = []string{"address", "netmask", "gateway"}

// readAssignments copies an attachment's list of addresses to the separate fields that the attributes
// read.
func readAssignments(attachment wire.Object) {
	for _, family := range ipFamilies {
		attachment.Set(family.prefix+"boot_protocol", "none")
		for _, assignment := range attachment.Objects(assignmentList) {
			if cmp.Or(assignment.String("ip.version"), "v4") != family.version {
				continue
			}
			attachment.Set(family.prefix+"boot_protocol", assignment.String("assignment_method"))
			for _, field := range ipFields {
				if text := assignment.String("ip." + field); text != "" {
					attachment.Set(family.prefix+field, text)
				}
			}
		}
	}
}

// writeAssignments sets an attachment's list of addresses from the current attributes and the changes.
// It always writes the whole list, because the engine replaces it.
func writeAssignments(attachment, current, changes wire.Object) {
	value := func(name string) string {
		if changes.Has(name) {
			return changes.String(name)
		}
		return current.String(name)
	}
	var assignments []wire.Object
	for _, family := range ipFamilies {
		protocol := cmp.Or(value(family.prefix+"boot_protocol"), "none")
		ip := wire.Object{"version": family.version}
		for _, field := range ipFields {
			if text := value(family.prefix + field); protocol == staticProtocol && text != "" {
				ip.Set(field, text)
			}
		}
		assignments = append(assignments, wire.Object{"assignment_method": protocol, "ip": ip})
	}
	attachment.Set(assignmentList, assignments)
}

func validateHostNetwork(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, family := range ipFamilies {
		protocol := family.prefix + "boot_protocol"
		static := config.String(protocol) == staticProtocol
		for _, field := range ipFields {
			name := family.prefix + field
			switch {
			case static && field != "gateway" && config.Null(name):
				diags.AddAttributeError(path.Root(name), "Missing "+name,
					fmt.Sprintf("Set it, or set %s to something other than %q.", protocol, staticProtocol))
			case !static && !config.Unknown(protocol) && config.String(name) != "":
				diags.AddAttributeError(path.Root(name), name+" needs a static address",
					fmt.Sprintf("Set %s = %q, or remove %s.", protocol, staticProtocol, name))
			}
		}
	}
	if prefix := config.String("ipv6_netmask"); strings.Trim(prefix, "0123456789") != "" {
		diags.AddAttributeError(path.Root("ipv6_netmask"), "Invalid ipv6_netmask",
			fmt.Sprintf(`%q is not a prefix length. Write a number such as "64".`, prefix))
	}
	if config.Known("bond_options") && config.Null("bond_slaves") {
		diags.AddAttributeError(path.Root("bond_options"), "bond_options needs bond_slaves",
			"Name the bond's interfaces in bond_slaves.")
	}
}

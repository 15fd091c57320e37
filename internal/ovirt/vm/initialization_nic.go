package vm

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	guestNICList = initializationField + ".nic_configurations.nic_configuration"
	noProtocol   = "none"
)

// guestNIC is one initialization_nic block, with its defaults filled in.
type guestNIC struct {
	name       string
	onBoot     bool
	ipv4, ipv6 addressing
}

// addressing says how a guest's interface gets its IPv4 or its IPv6 address.
type addressing struct{ protocol, address, netmask, gateway string }

// impliedProtocol returns the protocol of an ipv4 or ipv6 block that omits boot_protocol.
func (a addressing) impliedProtocol() string {
	if a.address == "" {
		return "dhcp"
	}
	return "static"
}

func guestNICs(blocks tftypes.Value) []guestNIC {
	family := func(block tfvalue.Object) addressing {
		if block == nil {
			return addressing{protocol: noProtocol}
		}
		a := addressing{
			address: block.String("address"),
			netmask: block.String("netmask"),
			gateway: block.String("gateway"),
		}
		a.protocol = cmp.Or(block.String("boot_protocol"), a.impliedProtocol())
		return a
	}
	var nics []guestNIC
	for _, block := range tfvalue.AsObjects(blocks) {
		nics = append(nics, guestNIC{
			name: block.String("name"), onBoot: block.Null("on_boot") || block.Bool("on_boot"),
			ipv4: family(block.Object("ipv4")), ipv6: family(block.Object("ipv6")),
		})
	}
	return nics
}

func sameGuestNICs(a, b tftypes.Value) bool { return slices.Equal(guestNICs(a), guestNICs(b)) }

// readGuestNICs returns the initialization_nic blocks, leaving out values that equal their defaults.
func readGuestNICs(doc wire.Object, typ tftypes.Type) tftypes.Value {
	var blocks []tfvalue.Object
	for _, nic := range doc.Objects(guestNICList) {
		block := tfvalue.Object{
			"name": tfvalue.String(nic.String("name")),
			"ipv4": readAddressing(nic.Object("ip"), nic.String("boot_protocol"), tfvalue.AttributeType(typ, "ipv4")),
			"ipv6": readAddressing(nic.Object("ipv6"), nic.String("ipv6_boot_protocol"), tfvalue.AttributeType(typ, "ipv6")),
		}
		if !nic.Bool("on_boot") {
			block["on_boot"] = tfvalue.Bool(false)
		}
		blocks = append(blocks, block)
	}
	if blocks == nil {
		return tfvalue.NullOf(typ)
	}
	return tfvalue.Objects(typ, blocks...)
}

func readAddressing(ip wire.Object, protocol string, typ tftypes.Type) tftypes.Value {
	a := addressing{protocol: cmp.Or(protocol, noProtocol), address: ip.String("address")}
	if a == (addressing{protocol: noProtocol}) {
		return tfvalue.NullOf(typ)
	}
	block := tfvalue.Object{}
	for _, field := range []string{"address", "netmask", "gateway"} {
		block[field] = tfvalue.OptionalString(ip.String(field))
	}
	// oVirt/ovirt v2 stores an IPv6 address without a protocol.
	if protocol != "" && protocol != a.impliedProtocol() {
		block["boot_protocol"] = tfvalue.String(protocol)
	}
	return tfvalue.Objects(typ, block)
}

func writeGuestNICs(body wire.Object, values tfvalue.Object) {
	var nics []wire.Object
	for _, nic := range guestNICs(values["initialization_nic"]) {
		nics = append(nics, wire.Object{
			"name": nic.name, "on_boot": nic.onBoot,
			"boot_protocol": nic.ipv4.protocol, "ip": nic.ipv4.document("v4"),
			"ipv6_boot_protocol": nic.ipv6.protocol, "ipv6": nic.ipv6.document("v6"),
		})
	}
	body.Set(guestNICList, nics)
}

func (a addressing) document(version string) wire.Object {
	ip := wire.Object{}
	for field, value := range map[string]string{"address": a.address, "netmask": a.netmask, "gateway": a.gateway} {
		if value != "" {
			ip[field] = value
			ip["version"] = version
		}
	}
	return ip
}

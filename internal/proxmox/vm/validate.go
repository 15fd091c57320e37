package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// maxBlocks holds the number of slots for each block whose slot follows from its position.
var maxBlocks = map[string]int{
	"network_device": 32, "serial_device": 4, "usb": 14, "virtiofs": 10, "initialization.ip_config": 32,
}

// validator checks the rules that involve more than one attribute.
type validator struct {
	config tfvalue.Object
	diags  *diag.Diagnostics
}

// Validate implements [driver.GuestType].
func (vmType) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	v := validator{config, diags}
	driver.ValidateName(config, "name", diags)
	floating := config.Int("memory.floating")
	dedicated := config.Int("memory.dedicated")
	if dedicated > 0 && floating > dedicated {
		driver.Invalid(v.diags, "memory.floating",
			"It is %d MiB, and cannot exceed memory.dedicated, which is %d MiB.", floating, dedicated)
	}
	// Generated configuration repeats the addresses of the network_device blocks, which does no harm.
	var chosen []string
	for _, device := range config.Objects("network_device") {
		chosen = append(chosen, device.String("mac_address"))
	}
	if listed := config.Strings("mac_addresses"); len(listed) > 0 && !containsAll(listed, chosen) {
		diags.AddAttributeWarning(path.Root("mac_addresses"), "Setting mac_addresses has no effect",
			"It reports the addresses that the VM has. To choose one, set mac_address in a network_device block.")
	}
	driver.ValidateMACAddresses(config, "network_device", diags)
	v.slots()
	v.disks()
	v.cloudInit()
}

func (v validator) slots() {
	for name, limit := range maxBlocks {
		if count := len(tfvalue.AsList(v.config.Get(name))); count > limit {
			v.diags.AddError("Too many "+name+" blocks",
				fmt.Sprintf("There are %d, and a VM has room for %d.", count, limit))
		}
	}
	taken := map[string]string{}
	useSlot := func(name, slot string) {
		if other := taken[slot]; other != "" && slot != "" {
			driver.Invalid(v.diags, name,
				"Both a %s block and a %s block use the slot %s. Give each a slot of its own.", other, name, slot)
		}
		taken[slot] = name
	}
	for _, name := range []string{"disk", "network_device", "hostpci", "numa"} {
		for i, block := range v.config.Objects(name) {
			useSlot(name, layout().Blocks[name].Key(i, block))
		}
	}
	for _, drive := range v.config.Objects("cdrom") {
		if drive != nil && drive.Null("interface") {
			useSlot("cdrom", defaultOf("cdrom.interface"))
		} else {
			useSlot("cdrom", drive.String("interface"))
		}
	}
	useSlot("initialization", v.config.String("initialization.interface"))
}

func (v validator) disks() {
	for _, block := range v.config.Objects("disk") {
		label := driver.Label("disk", block.String("interface"))
		switch {
		case block.String("file_id") != "" && block.String("import_from") != "":
			driver.Invalid(v.diags, label, "Set either file_id or import_from, not both.")
		case strings.HasSuffix(imageOf(block), ".ova"):
			driver.Invalid(v.diags, label, "%q is a whole appliance. Name a disk inside it, as in %q. "+
				"The data source proxmox_import_metadata lists them.", imageOf(block), imageOf(block)+"/disk1.vmdk")
		case imageOf(block) != "" && block.String("path_in_datastore") != "":
			driver.Invalid(v.diags, label,
				"path_in_datastore attaches a volume that exists, and an image fills a new one. Set only one of them.")
		case block.Known("datastore_id") && block.String("datastore_id") == "" &&
			tfvalue.Empty(block["path_in_datastore"]):
			driver.Invalid(v.diags, label,
				`datastore_id = "" passes a device of the node through, and needs its path in path_in_datastore.`)
		}
	}
}

func (v validator) cloudInit() {
	const root = "initialization"
	block := v.config.Object(root)
	if block == nil {
		return
	}
	usesISO := false
	for _, name := range slices.Concat(dataAttributes, []string{"user_account.password"}) {
		isSet := block.String(name) != "" || block.Known(name+"_wo_version")
		usesISO = usesISO || isSet && slices.Contains(dataAttributes, name)
		// An ephemeral value may be null in one phase and set in another, so only its absent version is refused.
		if block.Known(name+"_wo") && block.Null(name+"_wo_version") {
			driver.Invalid(v.diags, root+"."+name+"_wo",
				"It needs %s_wo_version, whose change tells when to send it again.", name)
		}
	}
	snippets := []string{"user_data_file_id", "vendor_data_file_id", "network_data_file_id", "meta_data_file_id"}
	for _, name := range snippets {
		if usesISO && block.String(name) != "" {
			driver.Invalid(v.diags, root+"."+name, "Snippets reach only the engine's cloud-init drive, "+
				"which user_data, vendor_data and network_data replace. "+
				"Give either the texts or the snippets.")
		}
	}
	driver.ValidateIPConfig(v.config, v.diags)
}

// containsAll reports whether there are wanted addresses, and the list has each of them.
func containsAll(list, wanted []string) bool {
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(mac string) bool { return !slices.Contains(list, mac) })
}

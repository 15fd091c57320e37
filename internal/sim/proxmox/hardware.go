package proxmox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// pciDevices lists the PCI devices that every node has.
var pciDevices = []values{
	{
		"id": "0000:00:00.0", "class": "0x060000", "vendor": "0x8086", "device": "0x29c0", "iommugroup": "0",
		"device_name": "Host bridge",
	},
	{
		"id": "0000:01:00.0", "class": "0x020000", "vendor": "0x8086", "device": "0x1572", "iommugroup": "11",
		"device_name":      "Ethernet controller",
		"subsystem_vendor": "0x8086", "subsystem_device": "0x0007",
	},
	{
		"id": "0000:02:00.0", "class": "0x030000", "vendor": "0x10de", "device": "0x1eb8", "iommugroup": "12",
		"device_name":      "Graphics card",
		"subsystem_vendor": "0x10de", "subsystem_device": "0x12a2",
	},
}

// usbDevices holds the id of the device at each port of every node.
var usbDevices = values{"1-2": "0403:6001"}

// mappingKind describes one type of hardware mapping: PCI, USB or directory.
type mappingKind struct {
	bus, failure string
	// checksKey is the field of a listing that holds the results of the check-node parameter.
	checksKey string
	// fits returns an error unless the node has the device that a map entry describes.
	fits func(id string, entry values) error
}

func init() {
	register(routes{"GET /nodes/{node}/hardware/pci": listPCIDevices})
	register(mappingKind{"pci", "{} hardware mapping failed: ", "checks", fitsPCIDevice}.routes())
	register(mappingKind{"usb", "{} hardware mapping failed: ", "errors", fitsUSBDevice}.routes())
	// The simulator has no file system, so every directory counts as existing.
	fitsDirectory := func(string, values) error { return nil }
	register(mappingKind{"dir", "{} directory mapping failed: ", "checks", fitsDirectory}.routes())
}

func listPCIDevices(r *request) (any, error) {
	hidden, rows := []string{"05", "06", "0b"}, []object{}
	if r.params.has("pci-class-blacklist") {
		hidden = r.params.list("pci-class-blacklist")
	}
	for _, device := range pciDevices {
		inClass := func(class string) bool { return strings.HasPrefix(device["class"], "0x"+class) }
		if !slices.ContainsFunc(hidden, inClass) {
			row := device.typed(r.operation.Params)
			row["iommugroup"] = device.number("iommugroup")
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (k mappingKind) routes() routes {
	mappings := &sectionConfig{
		path: "/cluster/mapping/" + k.bus, idParam: "id",
		missing: "mapping '{}' not found", duplicate: k.bus + " ID '{}' already defined", failure: k.failure,
		visible: func(r *request, id string, _ values) bool {
			return r.hasPrivilege("/mapping/"+k.bus+"/"+id, "Mapping.Modify", "Mapping.Use", "Mapping.Audit")
		},
		check: k.check, view: k.view,
	}
	family := mappings.routes()
	family["DELETE "+mappings.path+"/{id}"] = noData(func(r *request) error {
		delete(r.sectionsAt(mappings.path), r.params["id"])
		return nil
	})
	return family
}

// check requires the map parameter in an update too, because the engine validates an update like a create.
func (k mappingKind) check(r *request, _ string, _, next values) error {
	if !r.params.has("map") {
		return failf("missing value for required option 'map'")
	}
	for _, entry := range next.array("map") {
		name := parseProperties(entry, "")["node"]
		if count := len(entriesOn(name, next)); k.bus == "dir" && count > 1 {
			return failf("Node '%s' is specified %d times.", name, count)
		}
	}
	return nil
}

func entriesOn(nodeName string, mapping values) (entries []values) {
	for _, text := range mapping.array("map") {
		if entry := parseProperties(text, ""); entry["node"] == nodeName {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (k mappingKind) view(r *request, id string, mapping values, row object) {
	row["type"] = k.bus
	if r.params.has("id") {
		delete(row, "id")
	}
	if !r.params.has("check-node") {
		return
	}
	entries, findings := entriesOn(r.params["check-node"], mapping), []values{}
	if len(entries) == 0 {
		message := fmt.Sprintf("No mapping for node %s.", r.params["check-node"])
		findings = append(findings, values{"severity": "warning", "message": message})
	}
	for _, entry := range entries {
		if err := k.fits(id, entry); err != nil {
			message := fmt.Sprintf("Invalid configuration: %v\n", err)
			findings = append(findings, values{"severity": "error", "message": message})
		}
	}
	row[k.checksKey] = findings
}

func fitsPCIDevice(id string, entry values) error {
	address, _, _ := strings.Cut(entry["path"], ";")
	if !strings.Contains(address, ".") {
		address += ".0"
	}
	at := slices.IndexFunc(pciDevices, func(device values) bool { return device["id"] == address })
	if at < 0 {
		return failf("pci device '%s' not found", address)
	}
	device := pciDevices[at]
	bare := strings.NewReplacer("0x", "").Replace
	actual := values{"id": device["vendor"] + ":" + device["device"], "iommugroup": device["iommugroup"]}
	if device.has("subsystem_vendor") {
		actual["subsystem-id"] = device["subsystem_vendor"] + ":" + device["subsystem_device"]
	}
	for _, key := range actual.keys() {
		if !entry.has(key) {
			return failf("missing expected property '%s' for device '%s'", key, address)
		}
		if bare(entry[key]) != bare(actual[key]) {
			return failf("'%s' does not match for '%s' (%s != %s)", key, id, bare(actual[key]), bare(entry[key]))
		}
	}
	return nil
}

func fitsUSBDevice(id string, entry values) error {
	for port, device := range usbDevices {
		switch {
		case cmp.Or(entry["path"], port) != port:
		case device == entry["id"]:
			return nil
		case entry.has("path"):
			return failf("'id' does not match for '%s' (%s != %s)", id, device, entry["id"])
		}
	}
	return failf("usb device '%s' not found", cmp.Or(entry["path"], entry["id"]))
}

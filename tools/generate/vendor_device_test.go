package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/tools/generate/model"
	"github.com/virtform/virtform/tools/generate/schemas"
)

// vendorDevices describes an engine with one more NIC model and one more disk interface.
const vendorDevices = `{
  "root": "system",
  "types": [
    {"kind": "primitive", "name": "string"},
    {"kind": "enum", "name": "nic_interface", "values": [{"name": "virtio"}, {"name": "vmxnet3"}]},
    {"kind": "enum", "name": "disk_interface", "values": [{"name": "virtio"}, {"name": "nvme"}]},
    {"kind": "struct", "name": "nic", "attributes": [{"name": "interface", "type": "nic_interface"}]},
    {"kind": "struct", "name": "disk_attachment", "attributes": [{"name": "interface", "type": "disk_interface"}]}
  ],
  "services": [
    {"name": "system", "locators": [{"name": "vms", "service": "vms"}]},
    {"name": "vms", "locators": [{"name": "vm", "service": "vm", "parameters": [{"name": "id", "type": "string"}]}]},
    {"name": "vm", "locators": [{"name": "nics", "service": "nics"}, {"name": "disk_attachments", "service": "disks"}]},
    {"name": "nics", "methods": [
      {"name": "add", "parameters": [{"name": "nic", "type": "nic", "in": true, "out": true}]}
    ]},
    {"name": "disks", "methods": [
      {"name": "add", "parameters": [{"name": "attachment", "type": "disk_attachment", "in": true, "out": true}]}
    ]}
  ]
}`

func TestVendorDeviceModelsReachTheVM(t *testing.T) {
	root := copyInputs(t)
	description := filepath.Join(root, "vendor.json")
	must(t, os.WriteFile(description, []byte(vendorDevices), 0o600))

	goCommand(t, "run", "./tools/spec", "-root", root, "-engine", "ovirt", "-version", "zvirt-4.4", "-from", description)
	provider, err := model.Load(root, "ovirt")
	must(t, err)
	must(t, schemas.Generate(t.Context(), root, provider, regexp.MustCompile("^vm$")))

	const schemaFile = "internal/ovirt/schemas/vm_resource_gen.go"
	before := acctest.File(t, schemaFile)
	after, err := os.ReadFile(filepath.Join(root, schemaFile))
	must(t, err)
	for existing, added := range map[string]string{"e1000": "vmxnet3", "spapr_vscsi": "nvme"} {
		validator := regexp.MustCompile(`OneOf\([^)]*"` + existing + `"[^)]*\)`)
		if strings.Contains(validator.FindString(before), added) {
			t.Fatalf("%s is valid without the vendor's description", added)
		}
		if got := validator.FindString(string(after)); !strings.Contains(got, added) {
			t.Errorf("the validator that accepts %s does not accept %s: %s", existing, added, got)
		}
	}
}

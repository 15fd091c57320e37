package fleet

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/ovirt/vm"
)

// Styles returns the style of a VM.
func (*Fleet) Styles() map[*generic.Definition]adopt.Style {
	return map[*generic.Definition]adopt.Style{schemas.VMResource: style}
}

var style = adopt.Style{
	Leading: []string{
		"name", "description", "comment", "cluster_id", "template_id", "clone",
		"cpu_sockets", "cpu_cores", "cpu_threads", "memory", "power_state",
		"disks.disk_id", "disks.alias", "disks.bootable", "disks.size", "nics.vnic_profile_id",
	},
	FreeText: []string{"kernel_params", "custom_properties"},
	Hidden: []string{
		// The engine fills these in from the cluster.
		"cpu_profile_id", "quota_id", "graphics_protocols", "video_type", "rng_device", "sso",
		"nics.mac",
	},
}

// Secrets returns the password, the licence key and the script, if the VM has them.
func (*Fleet) Secrets(_ tfvalue.Object, private []byte) ([]string, error) {
	return vm.StoredSecrets(private)
}

// maximumFactor is the default ratio of a VM's maximum memory to its memory.
const maximumFactor = 4

// deviceDefaults holds the default values of a new disk, NIC or initialization.
var deviceDefaults = map[string]tfvalue.Object{
	"disks": {
		"bootable": tfvalue.Bool(false), "read_only": tfvalue.Bool(false), "sparse": tfvalue.Bool(true),
		"format": tfvalue.String("cow"), "interface": tfvalue.String("virtio_scsi"),
	},
	"nics":           {"interface": tfvalue.String("virtio")},
	"initialization": {"regenerate_ssh_keys": tfvalue.Bool(false)},
}

// Trim removes what a new VM would get from its template or from the engine.
func (f *Fleet) Trim(values tfvalue.Object) {
	trimMemory(values)
	f.trimInherited(values)
	adopt.Drop(values, tfvalue.Object{"cpu_mode": tfvalue.String("custom"), "timezone": tfvalue.String("Etc/GMT")})
	// A clone can outlive its template, and the template's data source would then fail every plan.
	if values.String("template_id") == engine.BlankTemplateID || values.Bool("clone") {
		delete(values, "template_id")
	}
	if !slices.Contains([]string{"running", "stopped"}, values.String("power_state")) {
		delete(values, "power_state")
	}
	for _, name := range []string{"initialization", "nics"} {
		adopt.EditObjects(values, name, func(_ string, object tfvalue.Object) {
			adopt.Drop(object, deviceDefaults[name])
		})
	}
	adopt.EditObjects(values, "disks", func(key string, disk tfvalue.Object) {
		adopt.Drop(disk, deviceDefaults["disks"])
		if disk.String("alias") == values.String("name")+"_"+key {
			delete(disk, "alias")
		}
		if disk.Known("disk_id") {
			for _, name := range []string{"alias", "size", "storage_domain_id", "format", "sparse"} {
				delete(disk, name)
			}
		}
	})
}

func trimMemory(values tfvalue.Object) {
	if memory, err := attr.ParseSize(values.String("memory")); err == nil {
		adopt.Drop(values, tfvalue.Object{
			"memory_guaranteed": values["memory"],
			"maximum_memory":    tfvalue.String(attr.FormatSize(maximumFactor * memory)),
		})
	}
}

// trimInherited removes the settings that equal the template's. If the template lacks a setting, it
// removes the value false or 0.
func (f *Fleet) trimInherited(values tfvalue.Object) {
	template := f.templates[values.String("effective_template_id")]
	for _, field := range schemas.VMResource.Type().Fields {
		inheritable := field.Mode == attr.Inherited && field.Nesting == attr.Leaf
		alwaysWritten := field.Codec == "size" || strings.HasPrefix(field.Wire, "cpu.topology.")
		if !inheritable || alwaysWritten {
			continue
		}
		value := values[field.Name]
		inherited := field.Decode(template, tftypes.Value{})
		off := tfvalue.Equal(value, tfvalue.Bool(false)) || tfvalue.Equal(value, tfvalue.Int(0))
		if field.Same(value, inherited) || (off && !tfvalue.Known(inherited)) {
			delete(values, field.Name)
		}
	}
}

package vm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// conflict is a combination of settings that the engine refuses.
type conflict struct {
	// attributes lists the attributes involved. The error names the first one that the plan changes.
	attributes []string
	// onlyX86 is true for rules about the firmware and chipset of a PC.
	onlyX86 bool
	// found reports whether the planned settings have the conflict. Settings that cannot be predicted are not
	// known.
	found  func(next tfvalue.Object) bool
	advice string
}

const (
	chipsetI440FX      = "i440fx_sea_bios"
	longestDescription = 255
	highestPriority    = 100
)

var isValidDescription = matcher(`^[\x00-\x7f\p{L}]*$`)

var conflicts = []conflict{
	{
		attributes: []string{"tpm_enabled", "bios_type"},
		onlyX86:    true,
		found: func(next tfvalue.Object) bool {
			return next.Bool("tpm_enabled") && strings.HasSuffix(next.String("bios_type"), "sea_bios")
		},
		advice: `A TPM needs UEFI firmware. Set bios_type to "q35_ovmf" or "q35_secure_boot", or set tpm_enabled = false.`,
	},
	{
		attributes: []string{"timezone", "os_type"},
		found: func(next tfvalue.Object) bool {
			return next.Known("os_type") && !zoneFits(next.String("timezone"), next.String("os_type"))
		},
		advice: `Windows takes a timezone such as "GMT Standard Time", and other systems one such as "Etc/GMT". ` +
			"Set one that fits os_type, or leave timezone out.",
	},
	{
		attributes: []string{"serial_policy", "serial_policy_value"},
		found: func(next tfvalue.Object) bool {
			return next.String("serial_policy") == "custom" && tfvalue.Empty(next["serial_policy_value"])
		},
		advice: `serial_policy = "custom" needs a serial_policy_value.`,
	},
	{
		attributes: []string{"cpu_pinning", "placement_policy_host_ids"},
		found: func(next tfvalue.Object) bool {
			hosts := next["placement_policy_host_ids"]
			return len(next.Object("cpu_pinning")) > 0 && tfvalue.Known(hosts) && tfvalue.Empty(hosts)
		},
		advice: "cpu_pinning names the CPUs of certain hosts. Set placement_policy_host_ids, or cpu_pinning = {}.",
	},
	{
		attributes: []string{"lease"},
		found: func(next tfvalue.Object) bool {
			return next.String("lease") != "" && next.Known("high_availability") && !next.Bool("high_availability")
		},
		advice: "A lease needs high_availability = true.",
	},
	{
		attributes: []string{"memory_guaranteed"},
		found:      func(next tfvalue.Object) bool { return exceeds(next, "memory_guaranteed", "memory") },
		advice:     "memory_guaranteed cannot be more than the VM's memory. Lower it, or set memory too.",
	},
	{
		attributes: []string{"maximum_memory"},
		found:      func(next tfvalue.Object) bool { return exceeds(next, "memory", "maximum_memory") },
		advice:     "maximum_memory cannot be less than the VM's memory. Raise it, or set memory too.",
	},
	{
		attributes: []string{"description"},
		found: func(next tfvalue.Object) bool {
			text := next.String("description")
			return !isValidDescription(text) || len([]rune(text)) > longestDescription
		},
		advice: "The engine takes up to 255 letters and ASCII characters in description, so no emoji or typographic " +
			"dashes and quotes. The attribute comment takes any text.",
	},
	{
		attributes: []string{"high_availability_priority"},
		found: func(next tfvalue.Object) bool {
			priority := next.Int("high_availability_priority")
			return priority < 0 || priority > highestPriority
		},
		advice: "high_availability_priority must be from 0 to 100.",
	},
	{
		attributes: []string{"monitors"},
		found: func(next tfvalue.Object) bool {
			return next.Known("monitors") && !slices.Contains([]int64{1, 2, 4}, next.Int("monitors"))
		},
		advice: "monitors must be 1, 2 or 4.",
	},
	{
		attributes: []string{"disks", "virtio_scsi_enabled"},
		found: func(next tfvalue.Object) bool {
			return usesInterface(next, interfaceVirtioSCSI) && next.Known("virtio_scsi_enabled") &&
				!next.Bool("virtio_scsi_enabled")
		},
		advice: `A disk with interface = "virtio_scsi" needs virtio_scsi_enabled = true.`,
	},
	{
		attributes: []string{"disks", "bios_type"},
		onlyX86:    true,
		found: func(next tfvalue.Object) bool {
			chipset := next.String("bios_type")
			return usesInterface(next, "ide") && strings.HasPrefix(chipset, "q35") ||
				usesInterface(next, "sata") && chipset == chipsetI440FX
		},
		advice: `A disk's interface can be "ide" only with bios_type = "i440fx_sea_bios", ` +
			`and "sata" only with the others.`,
	},
}

func exceeds(values tfvalue.Object, size, limit string) bool {
	return values.Known(size) && values.Known(limit) && memoryOf(values[size]) > memoryOf(values[limit])
}

func usesInterface(values tfvalue.Object, name string) bool {
	for _, entry := range values.Object("disks") {
		if tfvalue.AsObject(entry).String("interface") == name {
			return true
		}
	}
	return false
}

// checkConflicts refuses changes that would give the VM incompatible settings. The VM has the inherited
// settings wherever the configuration declares none.
func (p *plan) checkConflicts(ctx context.Context, client *engine.Client, inherited tfvalue.Object) {
	next := maps.Clone(inherited)
	if namesInstanceType(p.config) {
		for _, name := range append([]string{"tpm_enabled", "virtio_scsi_enabled"}, instanceTypeSettings...) {
			delete(next, name)
		}
	}
	maps.Copy(next, impliedSettings(VM{Settings: inherited}, p.want))
	maps.Copy(next, p.want.Settings)
	next["disks"] = p.config["disks"]
	for _, c := range conflicts {
		changed := slices.IndexFunc(c.attributes, p.setsNewValue)
		if changed < 0 || !c.found(next) || c.onlyX86 && !p.onX86(ctx, client) {
			continue
		}
		name := c.attributes[changed]
		p.refuse(path.Root(name), fmt.Sprintf("The engine would refuse %s of %s", name, p.want.label()), c.advice)
	}
}

// cluster returns the configured cluster, or nil if it is unknown or missing. checkLinks reports a missing
// one.
func (p *plan) cluster(ctx context.Context, client *engine.Client) *api.Cluster {
	if !p.config.Known("cluster_id") {
		return nil
	}
	cluster, _ := engine.Lookup(ctx, client, api.GetCluster(p.config.String("cluster_id")))
	return cluster
}

func (p *plan) onX86(ctx context.Context, client *engine.Client) bool {
	return p.cluster(ctx, client).GetCpu().GetArchitecture() == api.ArchitectureX8664
}

// templateSettings returns the settings that a new VM gets from its template and cluster.
func templateSettings(template wire.Object, cluster *api.Cluster) tfvalue.Object {
	values := tfvalue.Object{"serial_policy_value": tfvalue.UnknownOf(tftypes.String)}
	if template == nil {
		return values
	}
	for _, name := range []string{
		"bios_type", "high_availability", "memory", "os_type", "placement_policy_host_ids", "serial_policy_value",
		"timezone", "tpm_enabled",
	} {
		values[name] = settingNamed(name).decode(template, tftypes.Value{})
	}
	chipset := values.String("bios_type")
	if chipset == "" || chipset == "cluster_default" || template.String("id") == engine.BlankTemplateID {
		values["bios_type"] = tfvalue.OptionalString(string(cluster.GetBiosType()))
	}
	if template.String("id") == engine.BlankTemplateID {
		delete(values, "os_type") // It then depends on the cluster's architecture.
	}
	return values
}

// setsNewValue reports whether the configuration changes an attribute to a known value.
func (p *plan) setsNewValue(attribute string) bool {
	return p.config.Known(attribute) && p.changes(attribute)
}

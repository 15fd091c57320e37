package container

import (
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

var layout = sync.OnceValue(func() *driver.Layout {
	l := &driver.Layout{
		Kind: engine.LXC, Noun: "container", Type: schemas.ContainerResource.Type(),
		Format: formatOf, Cost: cost, RootOnly: rootOnly, Identifiers: identifiers, WeakIDIsEditable: true, Bind: bindPlan,
		NameAttribute: "initialization.hostname", Volumes: volumeRules,
		StaticAddresses: func(g *driver.Guest) []string { return g.StaticAddresses("net") },
		Blocks:          blocks, Quirks: quirks,
	}
	return l.Compile()
})

// rootBlock is the root volume, which stays when its block is removed.
var rootBlock = driver.Block{Slot: driver.Fixed(rootSlot), Stays: func(*driver.Guest, string) bool { return true }}

var blocks = map[string]driver.Block{
	"device_passthrough":            {Slot: driver.Indexed("dev")},
	"disk":                          rootBlock,
	"features":                      {Clears: true},
	"initialization.dns":            {Clears: true},
	"initialization.ip_config":      ipConfigBlock,
	"initialization.ip_config.ipv4": {Clears: true},
	"initialization.ip_config.ipv6": {Clears: true},
	"mount_point":                   mountBlock,
	"network_interface":             nicBlock,
	"startup":                       {Clears: true},
	// The block needs template_file_id, which the engine does not record.
	"operating_system": {ShowOnImport: func(*driver.Guest) bool { return false }},
}

var quirks = map[string]driver.Quirk{
	"network_interface.mac_address": driver.MACAddress,
	"initialization.dns.domain":     {Canonical: driver.Trimmed},
	"cpu.cores":                     {Canonical: driver.UnsetIf("0")},
	"description":                   {Canonical: plainText},
	"disk.actual_size":              {Read: driver.ReadActualSize},
	"disk.datastore_id":             {Read: readStorage},
	"disk.mount_options":            {Canonical: driver.AnyOrder},
	"disk.path_in_datastore":        {Read: readVolumeID},
	"disk.size":                     {Read: readRootSize},
	"environment_variables":         {Read: readEnvironment},
	"features.mount":                {Canonical: driver.AnyOrder},
	"idmap":                         {Read: readIDMap},
	"memory.swap":                   {Explicit: true},
	"mount_point.actual_size":       {Read: driver.ReadActualSize},
	"mount_point.mount_options":     {Canonical: driver.AnyOrder},
	"mount_point.path":              {Canonical: absolute},
	"mount_point.path_in_datastore": {Read: readVolumeID},
	"mount_point.size":              {Read: readSize},
	"mount_point.volume":            {Read: readSource, IgnoreSpelling: true, IsPlaceholder: namesStorage},
	"network_interface.bridge":      {EmptyIfAbsent: true},
	"start_on_boot":                 {DefaultOnClone: true},
	"tags":                          {Canonical: driver.AnyOrder},
	"unprivileged":                  {Read: readUnprivileged},
}

// plainText ignores the white space that the engine and the bpg provider add around a description.
func plainText(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func formatOf(key string) (driver.Format, bool) {
	format, ok := property.Container(key)
	if key == "startup" {
		return driver.StartupFormat{Format: format}, ok
	}
	return format, ok
}

// identifiers returns the container's identifiers. A container has no UUID, but another container with the same id
// has different MAC addresses and usually a different name.
func identifiers(g *driver.Guest) driver.Identifiers {
	found := driver.Identifiers{Weak: g.Settings["hostname"]}
	for _, slot := range g.Keys(driver.IsNIC) {
		found.Unique = append(found.Unique, strings.ToUpper(strings.ReplaceAll(g.Text(slot, "hwaddr"), ":", "")))
	}
	return found
}

// rootOnly does not cover features and mounts, because their rules depend on more than the value. See
// [diffFeatures] and [diffMounts].
func rootOnly(key string, _ driver.Props) bool {
	return key == "hookscript" || driver.Family(key) == "dev"
}

// defaultOf returns the default of an attribute.
func defaultOf(path string) tftypes.Value {
	return schemas.ContainerResource.Type().Fields.Get(path).Default
}

// isRepair reports whether a key's edit only restores the value from the last apply.
func isRepair(cs *driver.ChangeSet, key string) bool {
	return cs.Prior != nil && len(driver.Differences(cs.After().Props(key), cs.Applied().Props(key))) == 0
}

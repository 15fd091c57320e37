package vm

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

var layout = sync.OnceValue(func() *driver.Layout {
	l := &driver.Layout{
		Kind: engine.QEMU, Noun: "VM", Type: schemas.VMResource.Type(),
		Format: formatOf, Cost: cost, RootOnly: rootOnly, Identifiers: identifiers,
		NameAttribute: "name", Volumes: volumeRules, BootSlot: bootSlot,
		StaticAddresses: func(g *driver.Guest) []string { return g.StaticAddresses("ipconfig") },
		Blocks:          maps.Clone(plainBlocks), Quirks: maps.Clone(plainQuirks),
	}
	for _, describe := range []func(*driver.Layout){describeDisks, describeCDROM, describeCloudInit} {
		describe(l)
	}
	return l.Compile()
})

// plainBlocks are the blocks that need no code of their own.
var plainBlocks = map[string]driver.Block{
	"amd_sev":        {Slot: driver.Fixed("amd-sev")},
	"audio_device":   {Slot: driver.Fixed("audio0"), EnabledAttribute: "enabled"},
	"hostpci":        {Slot: driver.Indexed("hostpci"), SlotAttribute: "device"},
	"network_device": nicBlock,
	"numa":           {Slot: driver.Indexed("numa"), SlotAttribute: "device"},
	"rng":            {Slot: driver.Fixed("rng0")},
	"serial_device":  {Slot: driver.Indexed("serial")},
	"smbios":         {ShowOnImport: hasSMBIOSText},
	"startup":        {Clears: true},
	"usb":            {Slot: driver.Indexed("usb")},
	"virtiofs":       {Slot: driver.Indexed("virtiofs")},
	"watchdog":       {Slot: driver.Fixed("watchdog"), EnabledAttribute: "enabled"},
}

var plainQuirks = map[string]driver.Quirk{
	"agent.enabled":              {Explicit: true},
	"cpu.architecture":           {Canonical: driver.UnsetIf("x86_64")},
	"cpu.flags":                  {Canonical: driver.AnyOrder},
	"description":                {Canonical: driver.Trimmed},
	"hotplug":                    {Canonical: canonicalHotplug},
	"machine":                    {Accepts: acceptsPinned},
	"memory.floating":            {Explicit: true},
	"network_device.bridge":      {EmptyIfAbsent: true},
	"network_device.mac_address": driver.MACAddress,
	"on_boot":                    {DefaultOnClone: true},
	"serial_device.device":       {FillsSlot: true},
	"smbios.uuid":                {Accepts: driver.AcceptsGenerated, IsPlaceholder: driver.IsBlank},
	"tags":                       {Canonical: driver.AnyOrder},
}

// identifiers returns the VM's identifiers. The creation time is only a weak one, since a clone inherits it.
func identifiers(g *driver.Guest) driver.Identifiers {
	var found driver.Identifiers
	for _, id := range []string{g.Text("smbios1", "uuid"), g.Settings["vmgenid"]} {
		// A vmgenid of 0 or 1 is a setting, not an id.
		if len(id) > 1 {
			found.Unique = append(found.Unique, strings.ToLower(id))
		}
	}
	if _, after, has := strings.Cut(g.Settings["meta"], "ctime="); has {
		found.Weak, _, _ = strings.Cut(after, ",")
	}
	return found
}

var rootOnlyKeys = []string{
	"affinity", "amd-sev", "arch", "args", "hookscript", "hugepages", "ivshmem", "keephugepages",
}

func rootOnly(key string, value driver.Props) bool {
	switch driver.Family(key) {
	case "serial":
		return value != nil && value[driver.WholeValue] != "socket"
	case "usb":
		return value["host"] != "" && value["host"] != "spice"
	case "hostpci":
		return value["host"] != "" || value["romfile"] != ""
	}
	return slices.Contains(rootOnlyKeys, key)
}

// defaultOf returns the default of a text attribute.
func defaultOf(path string) string {
	return tfvalue.AsString(schemas.VMResource.Type().Fields.Get(path).Default)
}

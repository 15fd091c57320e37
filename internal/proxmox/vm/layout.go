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
		Format: formatOf, Cost: cost, RootOnly: rootOnly, Traces: traces,
		NameAttribute: "name", Volumes: volumeRules,
		StaticAddresses: func(g *driver.Guest) []string { return g.StaticAddresses("ipconfig") },
		Blocks:          maps.Clone(plainBlocks), Quirks: maps.Clone(plainQuirks),
	}
	for _, describe := range []func(*driver.Layout){describeDisks, describeCDROM, describeCloudInit} {
		describe(l)
	}
	return l.Compile()
})

// plainBlocks are those that need nothing but a slot.
var plainBlocks = map[string]driver.Block{
	"amd_sev":        {Slot: driver.Fixed("amd-sev")},
	"audio_device":   {Slot: driver.Fixed("audio0"), Switch: "enabled"},
	"hostpci":        {Slot: driver.Indexed("hostpci"), SlotAttribute: "device"},
	"network_device": nicBlock,
	"numa":           {Slot: driver.Indexed("numa"), SlotAttribute: "device"},
	"rng":            {Slot: driver.Fixed("rng0")},
	"serial_device":  {Slot: driver.Indexed("serial")},
	"smbios":         {Imported: hasSMBIOSText},
	"startup":        {Clears: true},
	"usb":            {Slot: driver.Indexed("usb")},
	"virtiofs":       {Slot: driver.Indexed("virtiofs")},
	"watchdog":       {Slot: driver.Fixed("watchdog"), Switch: "enabled"},
}

var plainQuirks = map[string]driver.Quirk{
	"agent.enabled":              {Explicit: true},
	"allow_ksm":                  {Absent: tfvalue.Bool(true)},
	"cpu.architecture":           {Canonical: driver.NothingFor("x86_64")},
	"cpu.flags":                  {Canonical: driver.AnyOrder},
	"cpu.type":                   {Absent: tfvalue.String("kvm64")},
	"description":                {Canonical: driver.Trimmed},
	"hostpci.rombar":             {Absent: tfvalue.Bool(true)},
	"hotplug":                    {Absent: tfvalue.String(defaultHotplug), Canonical: canonicalHotplug},
	"kvm":                        {Absent: tfvalue.Bool(true)},
	"machine":                    {Accepts: acceptsPinned},
	"memory.floating":            {Explicit: true},
	"network_device.bridge":      {Absent: tfvalue.String("")},
	"network_device.mac_address": driver.MACAddress,
	"rng.max_bytes":              {Absent: tfvalue.Int(1024)},
	"rng.period":                 {Absent: tfvalue.Int(1000)},
	"on_boot":                    {Absent: tfvalue.Bool(false), NewClone: true},
	"scsi_hardware":              {Absent: tfvalue.String("lsi")},
	"serial_device.device":       {Whole: true},
	"smbios.uuid":                {Accepts: driver.Generated, Resolves: driver.IsBlank},
	"tags":                       {Canonical: driver.AnyOrder},
}

// traces takes the creation time for a weak one, since a clone inherits its source's.
func traces(g *driver.Guest) driver.Traces {
	var found driver.Traces
	for _, id := range []string{g.Text("smbios1", "uuid"), g.Config["vmgenid"]} {
		// A vmgenid of 0 or 1 is a setting, and no id.
		if len(id) > 1 {
			found.Unique = append(found.Unique, strings.ToLower(id))
		}
	}
	if _, after, has := strings.Cut(g.Config["meta"], "ctime="); has {
		found.Weak, _, _ = strings.Cut(after, ",")
	}
	return found
}

var rootOnlyKeys = []string{"affinity", "amd-sev", "arch", "args", "hookscript", "hugepages", "ivshmem", "keephugepages"}

func rootOnly(key string, value driver.Props) bool {
	switch driver.Family(key) {
	case "serial":
		return value != nil && value[driver.Whole] != "socket"
	case "usb":
		return value["host"] != "" && value["host"] != "spice"
	case "hostpci":
		return value["host"] != "" || value["romfile"] != ""
	}
	return slices.Contains(rootOnlyKeys, key)
}

// defaultOf gives the default of a text attribute.
func defaultOf(path string) string {
	return tfvalue.AsString(schemas.VMResource.Type().Fields.Get(path).Default)
}

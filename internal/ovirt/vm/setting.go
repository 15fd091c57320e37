package vm

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The values of the option "cost" in generator_config.yml. A change to a field without that option, such as
// one that a newer engine added, waits for the next boot.
const (
	// costLive means that a change takes effect immediately.
	costLive = "live"
	// costHot means that a change can be hot-plugged, within limits.
	costHot = "hot"
	// costOffline means that the engine refuses a change while the VM runs.
	costOffline = "offline"
)

// views says which values the engine reports for a field that has a pending change.
type views int

const (
	bothViews views = iota
	runningOnly
	nextOnly
)

// setting is an attribute that is read back and repaired, other than disks, nics and the power state. Most
// settings need nothing but their generated field.
type setting struct {
	attr.Field
	conversion
}

// conversion is the hand-written part of a setting. Every field of it is optional.
type conversion struct {
	// rootField is the top-level field of the VM's document that holds the value. It defaults to the first part
	// of the generated field's path.
	rootField string
	// read returns the value of a by_hand attribute. Without it, the attribute is read as a list at its path.
	read func(doc wire.Object, typ tftypes.Type) tftypes.Value
	// same reports whether two spellings mean the same.
	same func(a, b tftypes.Value) bool
	// write puts the value into the body of a VM update. It receives all values, because some fields hold
	// several.
	write func(body wire.Object, values tfvalue.Object)
	// send writes a value that has its own URL and so cannot be part of a VM update.
	send          func(m *Machine, ctx context.Context, value tftypes.Value) error
	reportedViews views
	// adminOnly is true if the engine shows the value only to administrators.
	adminOnly bool
}

// conversions returns the hand-written parts of the settings, by attribute. It is a function because a
// variable would cause an initialization cycle.
func conversions() map[string]conversion {
	return map[string]conversion{
		// The generated field reads these.
		"cpu_mode":                    {same: sameCPUMode},
		"maximum_memory":              {same: sameMemory},
		"memory":                      {same: sameMemory},
		"memory_guaranteed":           {same: sameMemory},
		"placement_policy_affinity":   {write: writePlacement, adminOnly: true},
		"rng_device":                  {write: writeRNG, reportedViews: runningOnly},
		"serial_console":              {reportedViews: runningOnly},
		"soundcard_enabled":           {reportedViews: runningOnly},
		"tpm_enabled":                 {reportedViews: runningOnly},
		"use_latest_template_version": {write: writeLatestVersion},
		"virtio_scsi_enabled":         {reportedViews: runningOnly},

		// These are by_hand, and part of a VM update.
		"cpu_pinning":                  {read: readPinning, write: writePinning},
		"custom_compatibility_version": {read: readCompatibility, write: writeCompatibility},
		"custom_properties":            {read: readProperties, write: writeProperties},
		"huge_pages":                   {read: readHugePages, write: writeProperties},
		"placement_policy_host_ids":    {write: writePlacement, adminOnly: true},
		"sso":                          {read: readSSO, write: writeSSO},
		"initialization_nic": {
			rootField: initializationField, read: readGuestNICs, same: sameGuestNICs, write: writeGuestNICs,
		},

		// These are by_hand, and have their own URLs.
		"affinity_label_ids": {send: (*Machine).changeLabels, adminOnly: true},
		groupsName:           {rootField: groupsField, read: readGroups, send: (*Machine).changeGroups, adminOnly: true},
		"cd_iso":             {read: readCD, send: (*Machine).changeCD},
		"graphics_protocols": {send: (*Machine).changeConsoles, reportedViews: nextOnly},
		"host_devices":       {read: readHostDevices, send: (*Machine).changeHostDevices, adminOnly: true},
		"numa_nodes":         {rootField: numaField, read: readNUMA, same: sameNUMA, send: (*Machine).changeNUMA},
		"tag_ids":            {send: (*Machine).changeTags, adminOnly: true},
		"watchdog":           {read: readWatchdog, send: (*Machine).changeWatchdog, reportedViews: nextOnly},
	}
}

func fields() attr.Fields { return schemas.VMResource.Type().Fields }

var table struct {
	once     sync.Once
	settings []setting
}

// settings returns all settings. The list is built on first use.
func settings() []setting {
	table.once.Do(func() {
		special := conversions()
		for _, f := range fields() {
			c, converted := special[f.Name]
			if !converted && (!f.Mapped() || f.Wire == "" || f.Mode == attr.Computed) {
				continue
			}
			field, _, _ := strings.Cut(f.Wire, ".")
			c.rootField = cmp.Or(c.rootField, field)
			if f.ByHand {
				if c.read == nil {
					c.read = listReader(f)
				}
				// The value is compared as a whole.
				f.ByHand = false
				f.Nesting = attr.Leaf
			}
			table.settings = append(table.settings, setting{f, c})
		}
	})
	return table.settings
}

// settingNamed returns an attribute's setting. For any other name it returns a setting that never differs.
func settingNamed(name string) setting {
	if s := find(settings(), func(s setting) bool { return s.Name == name }); s != nil {
		return *s
	}
	return setting{Field: attr.Field{Type: tftypes.String, Local: true}}
}

// deferrable reports whether the engine can hold a change for the next boot.
func (s setting) deferrable() bool {
	return s.Cost != costLive && s.Cost != costOffline && s.rootField != initializationField
}

// decode reads the value from a document. It returns prior if that is another spelling of the same value.
func (s setting) decode(doc wire.Object, prior tftypes.Value) tftypes.Value {
	var value tftypes.Value
	switch {
	case s.read == nil:
		value = s.Decode(doc, prior)
	case s.Block && tfvalue.Empty(prior):
		// Terraform compares the number of blocks, so one that the configuration lacks would be a permanent
		// diff.
		return s.None()
	default:
		value = s.read(doc, s.Type)
	}
	switch {
	case !tfvalue.Known(prior):
	case !tfvalue.Known(value) && s.read != nil && !s.Block:
		// The engine has none of the declared items. An empty list, unlike null, keeps the attribute being
		// read.
		return tfvalue.List(s.Type)
	case !tfvalue.Known(value):
	case s.same != nil && s.same(prior, value):
		return prior
	case s.Codec == "size":
		return sizeLike(prior, bytesOf(value))
	}
	return value
}

// differs reports whether a declared value is known and differs from the existing one.
func (s setting) differs(want, have tftypes.Value) bool {
	switch {
	case !tfvalue.Known(want) || !want.IsFullyKnown() || tfvalue.Equal(want, have):
		return false
	case s.same != nil && tfvalue.Known(have) && s.same(want, have):
		return false
	}
	return len(attr.Fields{s.Field}.Changes(tfvalue.Object{s.Name: want}, tfvalue.Object{s.Name: have})) > 0
}

// encode returns the body of an update that sets the given settings to their values.
func encode(changed []setting, values tfvalue.Object) (wire.Object, error) {
	body := wire.Object{}
	for _, s := range changed {
		value := values[s.Name]
		switch {
		case s.write != nil:
			s.write(body, values)
		case strings.HasSuffix(s.Wire, ".id") && tfvalue.Empty(value):
			body.Set(s.rootField, wire.Object{}) // An empty reference clears a link.
		default:
			part, err := attr.Fields{s.Field}.Encode(values)
			if err != nil {
				return nil, fmt.Errorf("invalid %w", err)
			}
			body.Merge(part)
		}
	}
	return body, nil
}

func settingNames(changed []setting) []string {
	list := make([]string, len(changed))
	for i, s := range changed {
		list[i] = s.Name
	}
	return list
}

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

// The cost marks of the generator's configuration. A field without one, such as
// a member that a newer engine added, waits for the next boot.
const (
	// markLive members change at once.
	markLive = "live"
	// markHot members can be hot-plugged, within limits.
	markHot = "hot"
	// markOffline members are refused while the VM runs.
	markOffline = "offline"
)

// views says which values of a member with a pending change the engine shows.
type views int

const (
	bothViews views = iota
	runningOnly
	nextOnly
)

// setting is an attribute, other than disks, nics and power, that is read back
// and repaired. Most are just their generated field.
type setting struct {
	attr.Field
	conversion
}

// conversion is what a setting needs beyond its generated field. All is optional.
type conversion struct {
	// member is the top-level member of the VM's document that holds the value.
	member string
	// read gives the value in a document.
	read func(doc wire.Object, typ tftypes.Type) tftypes.Value
	// same reports whether two spellings mean the same.
	same func(a, b tftypes.Value) bool
	// write puts the value into a body. It gets all values, as some members hold several.
	write func(body wire.Object, values tfvalue.Object)
	// send writes a value that has a URL of its own.
	send  func(m *Machine, ctx context.Context, value tftypes.Value) error
	shows views
	// adminOnly values are hidden from other logins.
	adminOnly bool
}

func conversions() map[string]conversion {
	return map[string]conversion{
		"memory":                       {same: sameMemory},
		"maximum_memory":               {same: sameMemory},
		"memory_guaranteed":            {same: sameMemory},
		"serial_console":               {shows: runningOnly},
		"soundcard_enabled":            {shows: runningOnly},
		"tpm_enabled":                  {shows: runningOnly},
		"virtio_scsi_enabled":          {shows: runningOnly},
		"rng_device":                   {write: writeRNG, shows: runningOnly},
		"sso":                          {read: readSSO, write: writeSSO},
		"use_latest_template_version":  {write: writeLatestVersion},
		"cpu_mode":                     {same: sameCPUMode},
		"cpu_pinning":                  {read: readPinning, write: writePinning},
		"custom_compatibility_version": {read: readCompatibility, write: writeCompatibility},
		"custom_properties":            {read: readProperties, write: writeProperties},
		"huge_pages":                   {read: readHugePages, write: writeProperties},
		"placement_policy_affinity":    {write: writePlacement, adminOnly: true},
		"placement_policy_host_ids":    {write: writePlacement, adminOnly: true},
		"initialization_nic":           {member: initializationMember, read: readGuestNICs, same: sameGuestNICs, write: writeGuestNICs},
		"cd_iso":                       {read: readCD, send: (*Machine).changeCD},
		"watchdog":                     {read: readWatchdog, send: (*Machine).changeWatchdog, shows: nextOnly},
		"graphics_protocols":           {send: (*Machine).changeConsoles, shows: nextOnly},
		"numa_nodes":                   {member: numaMember, read: readNUMA, same: sameNUMA, send: (*Machine).changeNUMA},
		"host_devices":                 {read: readHostDevices, send: (*Machine).changeHostDevices, adminOnly: true},
		"tag_ids":                      {send: (*Machine).changeTags, adminOnly: true},
		"affinity_label_ids":           {send: (*Machine).changeLabels, adminOnly: true},
	}
}

func fields() attr.Fields { return schemas.VMResource.Type().Fields }

var table struct {
	once     sync.Once
	settings []setting
}

// settings lists every field that the engine stores.
func settings() []setting {
	table.once.Do(func() {
		special := conversions()
		for _, f := range fields() {
			c, converted := special[f.Name]
			if !converted && (!f.Mapped() || f.Wire == "" || f.Mode == attr.Computed) {
				continue
			}
			member, _, _ := strings.Cut(f.Wire, ".")
			c.member = cmp.Or(c.member, member)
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

// settingNamed gives the zero setting for an attribute that is none.
func settingNamed(name string) setting {
	if s := find(settings(), func(s setting) bool { return s.Name == name }); s != nil {
		return *s
	}
	return setting{Field: attr.Field{Type: tftypes.String, Local: true}}
}

// deferrable reports whether the engine can hold a change for the next boot.
func (s setting) deferrable() bool {
	return s.Cost != markLive && s.Cost != markOffline && s.member != initializationMember
}

// decode reads the value from a document, in prior's spelling if that means the same.
func (s setting) decode(doc wire.Object, prior tftypes.Value) tftypes.Value {
	var value tftypes.Value
	switch {
	case s.read == nil:
		value = s.Decode(doc, prior)
	case s.Block && tfvalue.Empty(prior):
		// Core counts blocks: one that the configuration lacks is a diff without end.
		return s.None()
	default:
		value = s.read(doc, s.Type)
	}
	switch {
	case !tfvalue.Known(prior):
	case !tfvalue.Known(value) && s.read != nil && !s.Block:
		// Declared and all gone: an empty list keeps it watched.
		return tfvalue.List(s.Type)
	case !tfvalue.Known(value):
	case s.same != nil && s.same(prior, value):
		return prior
	case s.Codec == "size":
		return sizeLike(prior, bytesOf(value))
	}
	return value
}

// differs reports whether a declared value is known, and not the one there.
func (s setting) differs(want, have tftypes.Value) bool {
	switch {
	case !tfvalue.Known(want) || !want.IsFullyKnown() || tfvalue.Equal(want, have):
		return false
	case s.same != nil && tfvalue.Known(have) && s.same(want, have):
		return false
	}
	return len(attr.Fields{s.Field}.Changes(tfvalue.Object{s.Name: want}, tfvalue.Object{s.Name: have})) > 0
}

// encode gives the body that sets these settings to their values.
func encode(changed []setting, values tfvalue.Object) (wire.Object, error) {
	body := wire.Object{}
	for _, s := range changed {
		value := values[s.Name]
		switch {
		case s.write != nil:
			s.write(body, values)
		case strings.HasSuffix(s.Wire, ".id") && tfvalue.Empty(value):
			body.Set(s.member, wire.Object{}) // an empty reference clears a link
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

func names(changed []setting) []string {
	list := make([]string, len(changed))
	for i, s := range changed {
		list[i] = s.Name
	}
	return list
}

// Package driver is the [guest.Driver] that Proxmox VE's VMs and containers share. A [Layout] maps the
// attributes of one type of guest to its settings, and a [GuestType] adds the behaviour that a table cannot
// express.
//
// A refresh reads the engine into a [Guest] and stores it in private state. Plan and apply both pass that
// guest and the planned attributes to [Diff], so they always agree. Each step checks the guest before it
// writes, through a [Machine], so it is safe to repeat after a lost response or a concurrent edit.
package driver

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Settings is what Proxmox VE calls a guest's configuration. It maps keys such as "net0" to their text. This
// package reserves the name Config for the Terraform configuration.
type Settings map[string]string

// Props are the fields of one key's value. A value that is not a property string has the single field
// [WholeValue].
type Props map[string]string

// WholeValue is the field name that stands for a key's entire value.
const WholeValue = ""

// Power is a guest's power state.
type Power string

// These are the power states. A paused or hibernated guest continues where it was when it is resumed.
const (
	Stopped    Power = "stopped"
	Running    Power = "running"
	Paused     Power = "paused"
	Hibernated Power = "hibernated"
)

// Guest is a guest as it was read from the engine at one moment.
type Guest struct {
	ID   int64  `json:"id"`
	Node string `json:"node"`
	// Settings holds the values that apply from the next boot on.
	Settings Settings `json:"config"`
	// Pending holds the running value of each key that the next boot will change, or "" if the key is being
	// added.
	Pending Settings `json:"pending,omitempty"`
	Power   Power    `json:"power"`
	Pool    string   `json:"pool,omitempty"`
	// Missing lists volumes that the settings refer to but that their storage lacks. Only the volumes that
	// [GuestType.Inspect] looks for can appear here.
	Missing []string `json:"missing,omitempty"`
	// Carried lists the standalone disks on the node's own storages, which a migration must take along.
	Carried []string `json:"carried,omitempty"`
	// HasLocalSnapshot is true if a snapshot of volumes on the node's own storages rules out a live migration.
	HasLocalSnapshot bool `json:"local_snapshot,omitempty"`
	// Owners maps a volume to the id of the guest that the engine deletes it with, if the engine was asked.
	Owners map[string]int64 `json:"owners,omitempty"`
	// Notes are the records of a rebuild. HelperVolumes lists the volumes of a temporary VM that one has left.
	Notes         []DiskNote `json:"notes,omitempty"`
	HelperVolumes []string   `json:"helper_volumes,omitempty"`
	// Interrupted is true if the marks show a restart that has not been seen to its end.
	Interrupted bool `json:"interrupted,omitempty"`

	// marks and token are removed from Settings when the guest is read. See marks.go.
	marks        []string
	token        string
	digest, lock string
	layout       *Layout
	parsed       map[string]Props
	live         *Guest
}

// NewGuest returns a guest with these settings and no pending change.
func (l *Layout) NewGuest(id int64, config Settings) *Guest {
	return &Guest{ID: id, Settings: config, Power: Stopped, layout: l}
}

// fromRows builds a guest from the engine's list of current and pending values. The rows are not decoded
// into models, because a value may be a number or a string and every refresh reads all of them.
func (l *Layout) fromRows(id int64, node string, rows []wire.Object) *Guest {
	g := l.NewGuest(id, make(Settings, len(rows)))
	g.Node = node
	g.Pending = Settings{}
	for _, row := range rows {
		key := row.String("key")
		next := textOf(row, "value")
		if row.Has("pending") || row.Int("delete") != 0 {
			g.Pending[key] = next
			next = textOf(row, "pending")
		}
		if next != "" {
			g.Settings[key] = next
		}
	}
	g.digest = g.Settings["digest"]
	g.lock = g.Settings["lock"]
	delete(g.Settings, "digest")
	delete(g.Settings, "lock")
	g.hideMarks()
	return g
}

// textOf returns a field of a row. The engine stores an emptied list as a single space, which reads as "".
func textOf(row wire.Object, name string) string {
	if text := row.String(name); strings.TrimSpace(text) != "" {
		return text
	}
	return ""
}

// Props returns the fields of a key's value, or nil. Callers must not change them.
func (g *Guest) Props(key string) Props {
	props, ok := g.parsed[key]
	if !ok && g.Has(key) {
		// A value that does not parse reads as empty here, and fails any edit of it.
		props, _ = g.layout.parse(key, g.Settings[key])
		if g.parsed == nil {
			g.parsed = map[string]Props{}
		}
		g.parsed[key] = props
	}
	return props
}

// Text returns one field of a key's value, or "".
func (g *Guest) Text(key, field string) string {
	if field == WholeValue {
		return g.Settings[key]
	}
	return g.Props(key)[field]
}

// Has reports whether the settings have the key.
func (g *Guest) Has(key string) bool { return g.Settings[key] != "" }

// Is reports whether a key holds a boolean that is true.
func (g *Guest) Is(key string) bool { return ParseBool(g.Settings[key]) }

// ParseBool parses any of the engine's spellings of a boolean.
func ParseBool(text string) bool {
	on, _ := wire.Of(text).Bool()
	return on
}

// Keys returns the keys for which keep is true, in natural order: "net2" comes before "net10".
func (g *Guest) Keys(keep func(g *Guest, key string) bool) []string {
	var keys []string
	for key := range g.Settings {
		if keep(g, key) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

// Live returns the guest as it runs, without its pending changes.
func (g *Guest) Live() *Guest {
	if len(g.Pending) == 0 {
		return g
	}
	if g.live == nil {
		g.live = g.layout.NewGuest(g.ID, maps.Clone(g.Settings))
		g.live.Owners = g.Owners
		maps.Copy(g.live.Settings, g.Pending)
		maps.DeleteFunc(g.live.Settings, func(_, text string) bool { return text == "" })
	}
	return g.live
}

// SplitKey returns the family and the index of a key such as "net2". The index
// is -1 where there is none.
func SplitKey(key string) (family string, index int) {
	family = strings.TrimRight(key, "0123456789")
	index, err := strconv.Atoi(key[len(family):])
	if err != nil {
		return key, -1
	}
	return family, index
}

// Family returns a key without its index, such as "net" for "net2".
func Family(key string) string {
	family, _ := SplitKey(key)
	return family
}

// IsNIC reports whether a key holds a network device. It can be passed to [Guest.Keys].
func IsNIC(_ *Guest, key string) bool { return Family(key) == "net" }

func compareKeys(a, b string) int {
	familyA, indexA := SplitKey(a)
	familyB, indexB := SplitKey(b)
	return cmp.Or(cmp.Compare(familyA, familyB), cmp.Compare(indexA, indexB))
}

// Differences lists the fields in which two values differ.
func Differences(a, b Props) []string {
	var fields []string
	for field, text := range a {
		if b[field] != text {
			fields = append(fields, field)
		}
	}
	for field, text := range b {
		if _, seen := a[field]; !seen && text != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// StaticAddresses lists the addresses in the fields ip and ip6 of a family of keys, such as "ipconfig".
func (g *Guest) StaticAddresses(family string) []string {
	var addresses []string
	for _, key := range g.Keys(func(_ *Guest, key string) bool { return Family(key) == family }) {
		for _, field := range []string{"ip", "ip6"} {
			if prefix, err := netip.ParsePrefix(g.Text(key, field)); err == nil {
				addresses = append(addresses, prefix.Addr().String())
			}
		}
	}
	return addresses
}

// clone returns a copy whose settings may be modified.
func (g *Guest) clone() *Guest {
	return &Guest{
		ID: g.ID, Node: g.Node, Settings: maps.Clone(g.Settings), Pending: g.Pending, Power: g.Power, Pool: g.Pool,
		Missing: g.Missing, Owners: g.Owners, Carried: g.Carried, HasLocalSnapshot: g.HasLocalSnapshot, layout: g.layout,
		Notes: g.Notes, HelperVolumes: g.HelperVolumes, Interrupted: g.Interrupted,
	}
}

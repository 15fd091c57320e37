// Package driver is the [guest.Driver] that VMs and containers share. A [Layout] says how a kind's
// attributes lie in the engine's configuration, and an [Overlay] adds what no table can say.
//
// A refresh reads the engine into a [Guest] and keeps it in private state. Plan
// and apply both hand that value and the planned attributes to [Steps], so they
// cannot disagree. Each step then makes sure of its outcome on a [Machine],
// which is why it can be repeated after a lost answer or a concurrent edit.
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

// Config is a guest's configuration: "net0" and its text, and so on.
type Config map[string]string

// Props are the members of one key's value. A value that is no property string
// is the single member [Whole].
type Props map[string]string

// Whole names all of a key's value, as opposed to one member of it.
const Whole = ""

// Power is a guest's power state.
type Power string

// The power states. A paused or hibernated guest goes on when it is resumed.
const (
	Stopped    Power = "stopped"
	Running    Power = "running"
	Paused     Power = "paused"
	Hibernated Power = "hibernated"
)

// Guest is a guest as the engine had it at one moment.
type Guest struct {
	ID   int64  `json:"id"`
	Node string `json:"node"`
	// Config holds the values of the next boot.
	Config Config `json:"config"`
	// Pending holds the running value, or "" for none, of each key that the next
	// boot will change.
	Pending Config `json:"pending,omitempty"`
	Power   Power  `json:"power"`
	Pool    string `json:"pool,omitempty"`
	// Missing lists volumes that the configuration names and their storage lacks,
	// as far as the overlay looked.
	Missing []string `json:"missing,omitempty"`
	// Carried lists the standalone disks on the node's own storages, which a migration must take along.
	Carried []string `json:"carried,omitempty"`
	// Owners holds the id that the engine frees each volume with, where it was asked.
	Owners map[string]int64 `json:"owners,omitempty"`

	// marks and token are hidden from Config; see marks.go.
	marks        []string
	token        string
	digest, lock string
	layout       *Layout
	parsed       map[string]Props
	live         *Guest
}

// NewGuest gives a guest with this configuration and no pending change.
func (l *Layout) NewGuest(id int64, config Config) *Guest {
	return &Guest{ID: id, Config: config, Power: Stopped, layout: l}
}

// fromRows reads the engine's list of current and pending values.
func (l *Layout) fromRows(id int64, node string, rows []wire.Object) *Guest {
	g := l.NewGuest(id, make(Config, len(rows)))
	g.Node, g.Pending = node, Config{}
	for _, row := range rows {
		key, next := row.String("key"), textOf(row, "value")
		if row.Has("pending") || row.Int("delete") != 0 {
			g.Pending[key], next = next, textOf(row, "pending")
		}
		if next != "" {
			g.Config[key] = next
		}
	}
	g.digest, g.lock = g.Config["digest"], g.Config["lock"]
	delete(g.Config, "digest")
	delete(g.Config, "lock")
	g.hideMarks()
	return g
}

// textOf takes the single space that stands for an emptied list for no value.
func textOf(row wire.Object, name string) string {
	if text := row.String(name); strings.TrimSpace(text) != "" {
		return text
	}
	return ""
}

// Props gives the members of a key's value, or nil. Callers must not change them.
func (g *Guest) Props(key string) Props {
	props, ok := g.parsed[key]
	if !ok && g.Has(key) {
		// A value that does not parse reads as empty here, and fails any edit of it.
		props, _ = g.layout.parse(key, g.Config[key])
		if g.parsed == nil {
			g.parsed = map[string]Props{}
		}
		g.parsed[key] = props
	}
	return props
}

// Text gives one member of a key's value, or "".
func (g *Guest) Text(key, member string) string {
	if member == Whole {
		return g.Config[key]
	}
	return g.Props(key)[member]
}

// Has reports whether the configuration has the key.
func (g *Guest) Has(key string) bool { return g.Config[key] != "" }

// Is reports whether a key holds a boolean that is true.
func (g *Guest) Is(key string) bool { return True(g.Config[key]) }

// True reads any of the engine's spellings of a boolean.
func True(text string) bool {
	on, _ := wire.Of(text).Bool()
	return on
}

// Keys lists the configuration's keys that pass a test, "net2" before "net10".
func (g *Guest) Keys(keep func(g *Guest, key string) bool) []string {
	var keys []string
	for key := range g.Config {
		if keep(g, key) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

// Live gives the guest as it runs, without its pending changes.
func (g *Guest) Live() *Guest {
	if len(g.Pending) == 0 {
		return g
	}
	if g.live == nil {
		g.live = g.layout.NewGuest(g.ID, maps.Clone(g.Config))
		g.live.Owners = g.Owners
		maps.Copy(g.live.Config, g.Pending)
		maps.DeleteFunc(g.live.Config, func(_, text string) bool { return text == "" })
	}
	return g.live
}

// SplitKey gives the family and the index of a key such as "net2". The index
// is -1 where there is none.
func SplitKey(key string) (family string, index int) {
	family = strings.TrimRight(key, "0123456789")
	index, err := strconv.Atoi(key[len(family):])
	if err != nil {
		return key, -1
	}
	return family, index
}

// Family gives "net" for "net2", and a key without an index as it is.
func Family(key string) string {
	family, _ := SplitKey(key)
	return family
}

// IsNIC reports whether a key holds a network device. It suits [Guest.Keys].
func IsNIC(_ *Guest, key string) bool { return Family(key) == "net" }

func compareKeys(a, b string) int {
	familyA, indexA := SplitKey(a)
	familyB, indexB := SplitKey(b)
	return cmp.Or(cmp.Compare(familyA, familyB), cmp.Compare(indexA, indexB))
}

// Differences lists the members in which two values differ.
func Differences(a, b Props) []string {
	var members []string
	for member, text := range a {
		if b[member] != text {
			members = append(members, member)
		}
	}
	for member, text := range b {
		if _, seen := a[member]; !seen && text != "" {
			members = append(members, member)
		}
	}
	return members
}

// StaticAddresses lists the addresses in the members ip and ip6 of a family of keys, such as "ipconfig".
func (g *Guest) StaticAddresses(family string) []string {
	var addresses []string
	for _, key := range g.Keys(func(_ *Guest, key string) bool { return Family(key) == family }) {
		for _, member := range []string{"ip", "ip6"} {
			if prefix, err := netip.ParsePrefix(g.Text(key, member)); err == nil {
				addresses = append(addresses, prefix.Addr().String())
			}
		}
	}
	return addresses
}

package ovirt

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
)

const defaultMACPoolID = "58ca604b-017d-0374-0220-00000000014e"

func macPoolCollection() *collection {
	return rules{
		required: []string{"name"},
		defaults: doc{"description": "", "allow_duplicates": false, "default_pool": false},
		readOnly: []string{"default_pool"},
		check:    checkMACPool,
		checkRemove: func(_ *call, pool *object) error {
			return cmp.Or(
				conflictIf(pool.isTrue("default_pool"), "The default MAC Pool cannot be removed."),
				checkUnused(pool.referrers(clusters, "mac_pool"), "MAC Pool"),
			)
		},
	}.apply(&collection{
		kind: macPools, children: []*collection{permissionCollection()},
		access: access{add: "create_mac_pool", update: "edit_mac_pool", remove: "delete_mac_pool"}.forAdmins(),
	})
}

type macRange struct{ from, to int64 }

func (r macRange) overlaps(other macRange) bool { return r.from <= other.to && other.from <= r.to }

// parseMAC returns a MAC address as a number, or -1 if the text is not one.
func parseMAC(text string) int64 {
	octets, err := net.ParseMAC(text)
	if err != nil || len(octets) != 6 || !strings.Contains(text, ":") {
		return -1
	}
	var n int64
	for _, octet := range octets {
		n = n<<8 | int64(octet)
	}
	return n
}

func formatMAC(n int64) string {
	return fmt.Sprintf("%02x:%02x:%02x:%02x:%02x:%02x", n>>40, n>>32&0xff, n>>24&0xff, n>>16&0xff, n>>8&0xff, n&0xff)
}

func rangesOf(pool doc) []macRange {
	var ranges []macRange
	for _, r := range pool.docs("ranges.range") {
		ranges = append(ranges, macRange{parseMAC(r.str("from")), parseMAC(r.str("to"))})
	}
	return ranges
}

func checkMACPool(c *call, ch change) error {
	ranges := rangesOf(ch.doc)
	var others []macRange
	for _, pool := range except(c.root.list(macPools), ch.self) {
		others = append(others, rangesOf(pool.doc)...)
	}
	for i, r := range ranges {
		err := cmp.Or(
			badRequestIf(r.from < 0 || r.to < r.from, "A range is not a pair of ascending MAC addresses."),
			badRequestIf(r.from>>40&1 == 1, "A range must hold unicast addresses."),
			conflictIf(slices.ContainsFunc(ranges[:i], r.overlaps), "The ranges of the MAC Pool overlap."),
			conflictIf(slices.ContainsFunc(others, r.overlaps), "A range overlaps with a range of another MAC Pool."),
		)
		if err != nil {
			return err
		}
	}
	return cmp.Or(
		checkName(ch.str("name"), anyText, 255),
		badRequestIf(len(ranges) == 0, "A MAC Pool must have at least one range."),
		nameInUse(ch.nameTaken(macPools), macPools),
	)
}

// freeMACs returns up to count unused addresses, starting after the last one allocated.
func freeMACs(pool *object, count int) []int64 {
	var free []int64
	last := pool.num("_last")
	for _, window := range []macRange{{last + 1, 1 << 48}, {0, last}} {
		for _, r := range rangesOf(pool.doc) {
			for n := max(r.from, window.from); n <= min(r.to, window.to) && len(free) < count; n++ {
				if len(pool.engine.where(nics, "mac.address", formatMAC(n))) == 0 {
					free = append(free, n)
				}
			}
		}
	}
	return free
}

func checkFreeMACs(cluster *object, count int) error {
	free := freeMACs(cluster.linked("mac_pool", macPools), count)
	return conflictIf(len(free) < count, "Not enough MAC addresses left in MAC Address Pool.")
}

// allocateMAC takes the next free address of a cluster's pool. The caller must first call checkFreeMACs.
func allocateMAC(cluster *object) string {
	pool := cluster.linked("mac_pool", macPools)
	n := freeMACs(pool, 1)[0]
	pool.update(doc{"_last": n})
	return formatMAC(n)
}

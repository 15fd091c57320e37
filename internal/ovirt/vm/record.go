package vm

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// record is the resource's private state: what a plan must know about the VM
// and the attributes cannot say.
type record struct {
	// Seen is whether the VM has been read. Its devices at that moment are left alone.
	Seen bool `json:"seen"`
	// Imported holds from an import until the first apply.
	Imported bool `json:"imported,omitempty"`
	// Whole holds from an import with [WholeSuffix] until its first reading.
	Whole bool `json:"whole,omitempty"`
	// Suggested holds from any other import until the first apply. Meanwhile the keys of disks and
	// nics in state are only suggestions, for outputs to read, and no device has one here.
	Suggested bool   `json:"suggested,omitempty"`
	Host      string `json:"host,omitempty"`
	// Drifted lists the attributes that have changed outside since the last apply.
	Drifted []string `json:"drifted,omitempty"`

	Disks []Disk `json:"disks,omitempty"`
	NICs  []NIC  `json:"nics,omitempty"`
	// DiskSeed goes into the ids of the next new disks; see [Wish.newDiskID].
	DiskSeed string `json:"disk_seed,omitempty"`
	// Making maps the alias of each disk that was asked for, and has no id yet, to its key.
	// Only state from releases that let the engine choose the id has it.
	Making map[string]string `json:"making,omitempty"`
	// Secrets lists the secret members that the initialization holds.
	Secrets []string `json:"secrets,omitempty"`

	// Boot identifies the run of the guest that the members below are about.
	Boot string `json:"boot,omitempty"`
	// Running holds the running values of the members that have a change pending.
	Running wire.Object `json:"running,omitempty"`
	// Queued holds the queued members that the engine's next-run view leaves out.
	Queued wire.Object `json:"queued,omitempty"`
}

func (rec *record) clone() *record {
	other := *rec
	other.Disks, other.NICs = slices.Clone(rec.Disks), slices.Clone(rec.NICs)
	return &other
}

// rebuild fills in the devices from the attributes. Core withholds private state when it replaces a
// tainted resource, and state that someone edited may have lost it.
func (rec *record) rebuild(values tfvalue.Object) {
	rec.Disks, rec.NICs = nil, nil
	owned := values.Strings("owned_disk_ids")
	for key, entry := range keyedEntries(values, "disks") {
		d := Disk{ID: entry.String("id"), Key: key, Alias: entry.String("alias"), Size: entry.Int("actual_size")}
		d.Domain, d.Attachment = entry.String("storage_domain_id"), diskWish(entry).attachment(Attachment{})
		d.Owned = slices.Contains(owned, d.ID)
		d.Born = d.Owned && d.Bootable
		rec.Disks = append(rec.Disks, d)
	}
	for _, id := range owned {
		if !slices.ContainsFunc(rec.Disks, func(d Disk) bool { return d.ID == id }) {
			rec.Disks = append(rec.Disks, Disk{ID: id, Lineage: Lineage{Owned: true, Born: true}})
		}
	}
	for key, entry := range keyedEntries(values, "nics") {
		rec.NICs = append(rec.NICs, NIC{
			ID: entry.String("id"), Key: key, Name: entry.String("name"), Profile: entry.String("vnic_profile_id"),
			Interface: entry.String("interface"), MAC: mac.Normalize(entry.String("mac")),
			Plugged: entry.Bool("plugged"), Linked: entry.Bool("linked"),
		})
	}
}

// keyedEntries yields, in order, the entries of disks or nics in state that stand for a declared device.
func keyedEntries(values tfvalue.Object, attribute string) iter.Seq2[string, tfvalue.Object] {
	return func(yield func(string, tfvalue.Object) bool) {
		devices := values.Object(attribute)
		for _, key := range slices.Sorted(maps.Keys(devices)) {
			entry := tfvalue.AsObject(devices[key])
			if entry.Known("id") && !strings.HasPrefix(key, unmanagedPrefix) && !yield(key, entry) {
				return
			}
		}
	}
}

// arrival says where the devices come from that a reading shows for the first time.
type arrival int

const (
	// added devices were put there by someone else.
	added arrival = iota
	// unplanned devices were added after the plan, which could not announce their removal.
	unplanned
	// born devices came with the template.
	born
	// found devices were there when the VM was imported.
	found
	// recovered devices were there when the record had to be rebuilt.
	recovered
)

// find gives the first item that passes the test, or nil.
func find[T any](items []T, test func(T) bool) *T {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return &items[i]
	}
	return nil
}

package vm

import (
	"iter"
	"slices"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// privateState is the resource's private state. It holds what a plan must know about the VM beyond its
// attributes. Its JSON is stored in users' state, so the tags must not change.
type privateState struct {
	// Seen is true once the VM has been read. The devices that the first read finds are left alone.
	Seen bool `json:"seen"`
	// Imported is true from an import until the first apply.
	Imported bool `json:"imported,omitempty"`
	// DeclareDevices is true from an import with [WholeSuffix] until the first read.
	DeclareDevices bool `json:"whole,omitempty"`
	// KeysSuggested is true from any other import until the first apply. In that time, the keys of disks and nics
	// in state are only suggestions for outputs to read, and no device in the private state has a key.
	KeysSuggested bool   `json:"suggested,omitempty"`
	Host          string `json:"host,omitempty"`
	// Drifted lists the attributes that have changed outside since the last apply.
	Drifted []string `json:"drifted,omitempty"`

	Disks []Disk `json:"disks,omitempty"`
	NICs  []NIC  `json:"nics,omitempty"`
	// DiskSeed is an input to the ids of the next new disks; see [Desired.newDiskID].
	DiskSeed string `json:"disk_seed,omitempty"`
	// RequestedByAlias maps the alias of each requested disk that has no id yet to its key. It occurs only in
	// state from releases that let the engine choose the id.
	RequestedByAlias map[string]string `json:"making,omitempty"`
	// Builder is the temporary VM that an unfinished rebuild has left, or nil.
	Builder *builder `json:"builder,omitempty"`
	// Former is set from the beginning of an update that may be rolled back until an update succeeds.
	Former *formerVM `json:"former,omitempty"`
	// BeforeKill holds the former values of the settings that a killed restart may have changed, as Former does.
	BeforeKill map[string][]byte `json:"before_kill,omitempty"`
	// Pooled is true if the VM belongs to a pool.
	Pooled bool `json:"pooled,omitempty"`
	// Secrets lists the secret fields that the initialization holds.
	Secrets []string `json:"secrets,omitempty"`

	// Boot identifies the boot of the guest that Running and Queued belong to.
	Boot string `json:"boot,omitempty"`
	// Running holds the running values of the fields that have a change pending.
	Running wire.Object `json:"running,omitempty"`
	// Queued holds the queued fields that the engine's next-run view leaves out.
	Queued wire.Object `json:"queued,omitempty"`
}

func (private *privateState) clone() *privateState {
	other := *private
	other.Disks = slices.Clone(private.Disks)
	other.NICs = slices.Clone(private.NICs)
	return &other
}

// rebuild restores the devices from the attributes. Terraform withholds private state when it replaces a
// tainted resource, and state that someone edited may have lost it.
func (private *privateState) rebuild(values tfvalue.Object) {
	private.Disks, private.NICs = nil, nil
	owned := values.Strings("owned_disk_ids")
	for key, entry := range keyedEntries(values, "disks") {
		d := Disk{ID: entry.String("id"), Key: key, Alias: entry.String("alias"), Size: entry.Int("actual_size")}
		d.Domain = entry.String("storage_domain_id")
		d.Attachment = readDiskSpec(entry).attachment(Attachment{})
		d.Owned = slices.Contains(owned, d.ID)
		d.FromTemplate = d.Owned && d.Bootable
		private.Disks = append(private.Disks, d)
	}
	for _, id := range owned {
		if !slices.ContainsFunc(private.Disks, func(d Disk) bool { return d.ID == id }) {
			private.Disks = append(private.Disks, Disk{ID: id, Provenance: Provenance{Owned: true, FromTemplate: true}})
		}
	}
	for key, entry := range keyedEntries(values, "nics") {
		private.NICs = append(private.NICs, NIC{
			ID: entry.String("id"), Key: key, Name: entry.String("name"), Profile: entry.String("vnic_profile_id"),
			Interface: entry.String("interface"), MAC: mac.Normalize(entry.String("mac")),
			Plugged: entry.Bool("plugged"), Linked: entry.Bool("linked"),
		})
	}
}

// keyedEntries yields, sorted by key, the entries of disks or nics in state that are declared and have a
// device.
func keyedEntries(values tfvalue.Object, attribute string) iter.Seq2[string, tfvalue.Object] {
	return func(yield func(string, tfvalue.Object) bool) {
		devices := values.Object(attribute)
		for _, key := range declaredKeys(devices) {
			entry := tfvalue.AsObject(devices[key])
			if entry.Known("id") && !yield(key, entry) {
				return
			}
		}
	}
}

// deviceSource says where a device came from when a read finds it for the first time.
type deviceSource int

const (
	// addedOutside means that someone else added the device.
	addedOutside deviceSource = iota
	// addedAfterPlan means that the device was added after the plan, which therefore did not announce its removal.
	addedAfterPlan
	// fromTemplate means that the device came with the template.
	fromTemplate
	// foundAtImport means that the VM had the device when it was imported.
	foundAtImport
	// foundAtRebuild means that the VM had the device when the private state was rebuilt.
	foundAtRebuild
)

// find returns the first item that passes the test, or nil.
func find[T any](items []T, test func(T) bool) *T {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return &items[i]
	}
	return nil
}

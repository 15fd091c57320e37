package vm

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/wire"
)

// record is the resource's private state: what a plan must know about the VM
// and the attributes cannot say.
type record struct {
	// Seen is whether the VM has been read. Its devices at that moment are left alone.
	Seen bool `json:"seen"`
	// Imported holds from an import until the first apply.
	Imported bool `json:"imported,omitempty"`
	// Whole holds from an import with [WholeSuffix] until its first reading.
	Whole bool   `json:"whole,omitempty"`
	Host  string `json:"host,omitempty"`

	Disks []Disk `json:"disks,omitempty"`
	NICs  []NIC  `json:"nics,omitempty"`
	// Making maps the alias of each disk that was asked for, and has no id yet, to its key.
	Making map[string]string `json:"making,omitempty"`
	// Secrets lists the secret members that the initialization holds.
	Secrets []string `json:"secrets,omitempty"`

	// Boot identifies the run of the guest that the members below are about.
	Boot string `json:"boot,omitempty"`
	// Running holds the running values of the members that have a change pending.
	Running wire.Object `json:"running,omitempty"`
	// Queued holds the queued members that the engine's next-run view leaves out.
	Queued wire.Object `json:"queued,omitempty"`
	// Owed is whether an announced restart failed to happen.
	Owed bool `json:"owed,omitempty"`
}

// privateState is the framework's store, whose type is not exported.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadRecord(ctx context.Context, private privateState, diags *diag.Diagnostics) *record {
	rec := &record{}
	data, more := private.GetKey(ctx, generic.PrivateKey)
	diags.Append(more...)
	if len(data) == 0 {
		return rec
	}
	if err := json.Unmarshal(data, rec); err != nil {
		diags.AddError("The VM's private state is damaged", err.Error()+". Remove the VM from state and import it.")
	}
	return rec
}

func (rec *record) save(ctx context.Context, private privateState, diags *diag.Diagnostics) {
	data, err := json.Marshal(rec)
	if err != nil {
		diags.AddError("Cannot store the VM's private state", err.Error())
		return
	}
	diags.Append(private.SetKey(ctx, generic.PrivateKey, data)...)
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
)

// find gives the first item that passes the test, or nil.
func find[T any](items []T, test func(T) bool) *T {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return &items[i]
	}
	return nil
}

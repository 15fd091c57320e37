package guest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// privateVersion is the format of private state. Version 1 had no number, and was the driver's alone.
const privateVersion = 2

var errNewerPrivateState = errors.New("a newer release of this provider wrote it. Use that release or a later one")

// owed says what is left of an announced restart that did not finish.
type owed string

const (
	// owedRestart means that the guest was not asked to shut down. If it is found down, someone else stopped it.
	owedRestart owed = "restart"
	// owedStart means that the guest was asked to shut down, or may have been.
	owedStart owed = "start"
)

// privateState is what the runtime remembers of a guest beside its attributes.
type privateState struct {
	Version int `json:"version"`
	// Imported is true from an import until the first apply.
	Imported bool `json:"imported,omitempty"`
	Owed     owed `json:"owed,omitempty"`
	// Unready is true from the beginning of a restart that is to be checked until the guest is seen ready.
	Unready bool `json:"unready,omitempty"`
	// Snapshots are those that the runtime took, oldest first. They are read only with snapshots_before_restart.
	Snapshots []Snapshot `json:"snapshots,omitempty"`
	// LastRestart is the number in the newest restart mark that this state knows of.
	LastRestart int64 `json:"last_restart,omitempty"`
	// NotTaken maps each attribute whose change the engine ignored to a hash of the value that was sent.
	NotTaken map[string]string `json:"not_taken,omitempty"`
	// Plan passes from a plan to its apply.
	Plan *privatePlan `json:"plan,omitempty"`

	Driver json.RawMessage `json:"driver,omitempty"`
}

// privatePlan is what apply must know of its plan and cannot read from the attributes.
type privatePlan struct {
	// Attributes are those that the planned steps serve.
	Attributes    []string `json:"attributes,omitempty"`
	AwaitsAddress bool     `json:"awaits_address,omitempty"`
	// Destroy is what the plan of a destroy named.
	Destroy effect.List `json:"destroy,omitempty"`
	// KeepsForRollback is true if the plan left out the steps that wait until the guest is ready.
	KeepsForRollback bool `json:"keeps_for_rollback,omitempty"`
	TakesSnapshot    bool `json:"takes_snapshot,omitempty"`
	// MustRun is true if the configuration declares that the guest runs.
	MustRun bool `json:"must_run,omitempty"`
}

func loadPrivate(ctx context.Context, store privateStore) (privateState, error) {
	data, _ := store.GetKey(ctx, generic.PrivateKey) // It fails only for a reserved key.
	if len(data) == 0 {
		return privateState{}, nil
	}
	var header struct {
		Version int             `json:"version"`
		Owed    json.RawMessage `json:"owed"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return privateState{}, err
	}
	var private privateState
	switch {
	case header.Version > privateVersion:
		return private, fmt.Errorf("its private state has version %d: %w", header.Version, errNewerPrivateState)
	case header.Version == 0:
		// Version 1 had the field owed only while a restart was owed, as true or as a list.
		private.Driver = data
		if len(header.Owed) > 0 {
			private.Owed = owedRestart
		}
		return private, nil
	}
	err := json.Unmarshal(data, &private)
	return private, err
}

func (p privateState) save(ctx context.Context, store privateStore, diags *diag.Diagnostics) {
	p.Version = privateVersion
	data, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Cannot store private state", err.Error())
		return
	}
	diags.Append(store.SetKey(ctx, generic.PrivateKey, data)...)
}

// updateOwed brings what is owed up to date after a refresh.
func (p *privateState) updateOwed(status Status, values tfvalue.Object, importing bool) {
	// A mark that state does not know of comes from a run that was killed in the middle of a restart.
	if number := restartNumber(status); number > p.LastRestart {
		p.LastRestart = number
		if !importing {
			p.Owed = owedStart
		}
	}
	p.Unready = p.Unready || status.isUnready()
	restartedSince := status.Power == Running && tfvalue.Empty(values["pending_changes"])
	stoppedByAnother := status.Power == Stopped && p.Owed == owedRestart
	if restartedSince || stoppedByAnother {
		p.Owed = ""
	}
}

// rememberNotTaken records the values that the engine ignored.
func (p *privateState) rememberNotTaken(attributes []string, planned tfvalue.Object) {
	p.NotTaken = map[string]string{}
	for _, attribute := range attributes {
		p.NotTaken[attribute] = valueHash(planned, attribute)
	}
}

// splitNotTaken separates the attributes that ask again for a value that the engine has ignored before.
func (p *privateState) splitNotTaken(attributes []string, planned tfvalue.Object) (others, notTaken []string) {
	others = slices.DeleteFunc(slices.Clone(attributes), func(attribute string) bool {
		hash, recorded := p.NotTaken[attribute]
		if !recorded || hash != valueHash(planned, attribute) {
			return false
		}
		notTaken = append(notTaken, attribute)
		return true
	})
	return others, notTaken
}

// valueHash identifies the planned value of an attribute, or of the root attribute that holds it.
func valueHash(planned tfvalue.Object, attribute string) string {
	value := planned.Get(attribute)
	if value.Type() == nil {
		value = planned[rootOf(attribute)]
	}
	if value.Type() == nil {
		return ""
	}
	return shortHash(value.String(), 16)
}

// rootOf returns "disk" for "disk[scsi0].size".
func rootOf(attribute string) string {
	return attribute[:strings.IndexAny(attribute+".", ".[")]
}

func shortHash(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:digits]
}

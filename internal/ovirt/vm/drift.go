package vm

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// A destroy begins with an ordinary plan, so a plan error about something that the user did not edit would
// block it. The private state therefore lists the attributes that changed outside Terraform. If one of them
// cannot be repaired, the plan only warns, and the apply fails with the engine's own message.

// recordDrift records the attributes that a refresh found changed.
func (private *privateState) recordDrift(before *privateState, prior, values tfvalue.Object) {
	for _, s := range settings() {
		if prior.Known(s.Name) && !tfvalue.Equal(prior[s.Name], values[s.Name]) {
			private.Drifted = append(private.Drifted, s.Name)
		}
	}
	if !tfvalue.Equal(prior["host_id"], values["host_id"]) {
		private.Drifted = append(private.Drifted, "host_id")
	}
	if prior.Known(originName) && !tfvalue.Equal(prior[originName], values[originName]) {
		private.Drifted = append(private.Drifted, originName)
	}
	if before.Seen && !sameWhenSaved(before.Disks, private.Disks) {
		private.Drifted = append(private.Drifted, "disks", overrideBlock)
	}
	if before.Seen && !sameWhenSaved(before.NICs, private.NICs) {
		private.Drifted = append(private.Drifted, "nics")
	}
	slices.Sort(private.Drifted)
	private.Drifted = slices.Compact(private.Drifted)
}

// sameWhenSaved compares devices, ignoring what the private state does not keep, such as their addresses.
func sameWhenSaved[T any](a, b []T) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// refuse reports a change that cannot work. It is an error if the user made the edit, and a warning if the
// change repairs drift.
func (p *plan) refuse(at path.Path, summary, detail string) {
	if slices.Contains(p.private.Drifted, at.Steps()[0].String()) {
		p.diags.AddAttributeWarning(at, summary, detail+" Until then an apply cannot repair the VM.")
		return
	}
	p.diags.AddAttributeError(at, summary, detail)
}

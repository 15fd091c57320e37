package engine

import (
	"errors"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
)

func TestTypedRequestsAreGuarded(t *testing.T) {
	ctx := effect.Allow(t.Context(), effect.Effect{Kind: effect.Detach, ID: "disk"})
	// A client without a connection shows that nothing is sent.
	client := new(Client)
	_, stopErr := Do(ctx, client, api.StopVm("vm", nil))
	deleting := api.RemoveVmDiskAttachmentParams{DetachOnly: new(false)}
	for _, err := range []error{
		stopErr,
		Delete(ctx, client, api.RemoveVm("vm")),
		Delete(ctx, client, api.RemoveVmDiskAttachment("vm", "disk", deleting)),
	} {
		if !errors.Is(err, effect.ErrNotPlanned) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

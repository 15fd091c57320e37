package engine

import (
	"errors"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/spec"
)

func TestEveryClassifiedPathIsAnOperation(t *testing.T) {
	routes := map[string]bool{}
	for _, op := range spec.Ovirt().Operations() {
		routes[op.Method+" "+rest.Route(op.Path)] = true
	}
	for method, list := range map[string]map[string]effect.Kind{"DELETE": removalKinds, "POST": actionKinds} {
		for route := range list {
			if !routes[method+" "+route] {
				t.Errorf("the API has no %s %s", method, route)
			}
		}
	}
}

func TestDestructiveCallsNeedTheirEffect(t *testing.T) {
	deleting := api.RemoveVmDiskAttachmentParams{DetachOnly: new(false)}
	for _, tc := range []struct {
		call             api.Call
		needs, notEnough effect.Kind
	}{
		{api.RemoveTag("it").Call, effect.Delete, effect.Detach},
		{api.RemoveVmSnapshot("vm", "it").Call, effect.DeleteData, effect.Overwrite},
		{api.RemoveVmDiskAttachment("vm", "it").Call, effect.Detach, effect.Stop},
		{api.RemoveVmDiskAttachment("vm", "it", deleting).Call, effect.Delete, effect.Detach},
		{api.StopVm("it", nil).Call, effect.PowerOff, effect.Restart},
		{api.ShutdownVm("it", nil).Call, effect.Stop, effect.Start},
		{api.StartVm("it", nil).Call, effect.Start, effect.Stop},
		{api.MoveDisk("it", nil).Call, effect.Migrate, effect.Delete},
		{api.DeactivateHost("it", nil).Call, effect.Stop, effect.Migrate},
	} {
		if err := guard(effect.Allow(t.Context(), effect.Effect{Kind: tc.needs, ID: "it"}), tc.call); err != nil {
			t.Errorf("%s was refused: %v", tc.call.Path, err)
		}
		others := effect.List{{Kind: tc.needs, ID: "vm"}, {Kind: tc.notEnough, ID: "it"}}
		// A client without a connection shows that nothing is sent.
		_, err := new(Client).Do(effect.Allow(t.Context(), others...), tc.call)
		if !errors.Is(err, effect.ErrNotPlanned) {
			t.Errorf("%s got %v, want a refusal", tc.call.Path, err)
		}
	}
	if err := guard(effect.Allow(t.Context()), api.RemoveVmTag("vm", "it").Call); err != nil {
		t.Errorf("taking a tag off a VM was refused: %v", err)
	}
}

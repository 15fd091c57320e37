package engine

import (
	"errors"
	"net/url"
	"testing"

	"github.com/virtform/virtform/internal/effect"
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
	deleting := url.Values{"detach_only": {"false"}}
	for _, tc := range []struct {
		call             Call
		needs, notEnough effect.Kind
	}{
		{Call{Op: "RemoveTag", Args: []string{"it"}}, effect.Delete, effect.Detach},
		{Call{Op: "RemoveVmSnapshot", Args: []string{"vm", "it"}}, effect.DeleteData, effect.Overwrite},
		{Call{Op: opRemoveAttachment, Args: []string{"vm", "it"}}, effect.Detach, effect.Stop},
		{Call{Op: opRemoveAttachment, Args: []string{"vm", "it"}, Query: deleting}, effect.Delete, effect.Detach},
		{Call{Op: "StopVm", Args: []string{"it"}}, effect.PowerOff, effect.Restart},
		{Call{Op: "ShutdownVm", Args: []string{"it"}}, effect.Stop, effect.Start},
		{Call{Op: "StartVm", Args: []string{"it"}}, effect.Start, effect.Stop},
		{Call{Op: opMoveDisk, Args: []string{"it"}}, effect.Migrate, effect.Delete},
		{Call{Op: "DeactivateHost", Args: []string{"it"}}, effect.Stop, effect.Migrate},
	} {
		if err := guard(effect.Allow(t.Context(), effect.Effect{Kind: tc.needs, ID: "it"}), tc.call); err != nil {
			t.Errorf("%s was refused: %v", tc.call.Op, err)
		}
		others := effect.List{{Kind: tc.needs, ID: "vm"}, {Kind: tc.notEnough, ID: "it"}}
		// A client without a connection shows that nothing is sent.
		_, err := new(Client).Do(effect.Allow(t.Context(), others...), tc.call)
		if !errors.Is(err, effect.ErrNotPlanned) {
			t.Errorf("%s got %v, want a refusal", tc.call.Op, err)
		}
	}
	if err := guard(effect.Allow(t.Context()), Call{Op: "RemoveVmTag", Args: []string{"vm", "it"}}); err != nil {
		t.Errorf("taking a tag off a VM was refused: %v", err)
	}
}

package serve_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/serve"
)

// recorder stands in for the framework, and lists the calls that reach it.
type recorder struct {
	tfprotov6.ProviderServer
	calls []string
}

func (r *recorder) ValidateResourceConfig(
	context.Context, *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	r.calls = append(r.calls, "validate")
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (r *recorder) UpgradeResourceState(
	context.Context, *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	r.calls = append(r.calls, "upgrade")
	return &tfprotov6.UpgradeResourceStateResponse{}, nil
}

func (r *recorder) ReadResource(
	context.Context, *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	r.calls = append(r.calls, "read")
	return &tfprotov6.ReadResourceResponse{}, nil
}

func (r *recorder) PlanResourceChange(
	context.Context, *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	r.calls = append(r.calls, "plan")
	return &tfprotov6.PlanResourceChangeResponse{}, nil
}

// guestConfigs holds a small valid configuration of each guest.
var guestConfigs = map[string]tfvalue.Object{
	"ovirt_vm":                              {"name": tfvalue.String("web"), "cluster_id": tfvalue.String(aUUID)},
	"proxmox_virtual_environment_vm":        {"node_name": tfvalue.String("pve")},
	"proxmox_virtual_environment_container": {"node_name": tfvalue.String("pve")},
}

const aUUID = "11111111-2222-3333-4444-555555555555"

// expectFrameworkCalls makes the calls of one plan for each guest, with every attribute set in state. It
// checks which of them reached the framework.
func expectFrameworkCalls(t *testing.T, want ...string) {
	t.Helper()
	checked := 0
	for _, p := range providers.All() {
		for _, definition := range p.Catalog.Resources {
			if config, ok := guestConfigs[definition.Names[0]]; ok {
				checked++
				if got := frameworkCalls(t, p.Server("test"), definition.Type(), config); !slices.Equal(got, want) {
					t.Errorf("%s: the framework served %q, want %q", definition.Names[0], got, want)
				}
			}
		}
	}
	if checked != len(guestConfigs) {
		t.Errorf("only %d guests were found", checked)
	}
}

func frameworkCalls(t *testing.T, server tfprotov6.ProviderServer, typ *generic.Type, values tfvalue.Object) []string {
	t.Helper()
	framework := &recorder{}
	serve.ReplaceFramework(server, framework)
	objectType := typ.Fields.ObjectType()
	generated := generator{rand.New(rand.NewPCG(1, 0)), 1, false}.object(typ.Fields)
	state, errState := tfprotov6.NewDynamicValue(objectType, generated)
	config, errConfig := tfprotov6.NewDynamicValue(objectType, values.Value(objectType))
	ctx := t.Context()
	_, errValidate := server.ValidateResourceConfig(ctx,
		&tfprotov6.ValidateResourceConfigRequest{TypeName: typ.Name, Config: &config})
	_, errUpgrade := server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: typ.Name, Version: generic.SchemaVersion, RawState: &tfprotov6.RawState{JSON: stored(generated)},
	})
	_, errRead := server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: typ.Name, CurrentState: &state})
	_, errPlan := server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: typ.Name, Config: &config, ProposedNewState: &config, PriorState: &state,
	})
	if err := errors.Join(errState, errConfig, errValidate, errUpgrade, errRead, errPlan); err != nil {
		t.Fatal(err)
	}
	return framework.calls
}

func TestGuestsTakeTheShortcut(t *testing.T) {
	t.Setenv(serve.FrameworkOnlyVariable, "")
	expectFrameworkCalls(t)
}

func TestVariableTurnsTheShortcutOff(t *testing.T) {
	t.Setenv(serve.FrameworkOnlyVariable, "1")
	expectFrameworkCalls(t, "validate", "upgrade", "read", "plan")
}

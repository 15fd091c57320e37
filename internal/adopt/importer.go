package adopt

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/serve"
	"github.com/virtform/virtform/internal/tfvalue"
)

// connected is a provider that uses a given client, so that a run logs in once.
type connected struct {
	provider.ProviderWithEphemeralResources
	client generic.Engine
}

func (c connected) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = c.client
}

// importer makes the calls that core makes for an import block.
type importer struct{ server tfprotov6.ProviderServer }

func newImporter(ctx context.Context, p provider.Provider, client generic.Engine) (importer, error) {
	full, ok := p.(provider.ProviderWithEphemeralResources)
	if !ok {
		return importer{}, fmt.Errorf("%T is not one of our providers", p)
	}
	server := serve.New(connected{full, client})
	resp, err := server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{})
	if err == nil {
		_, err = sift(resp.Diagnostics)
	}
	return importer{server}, err
}

// read gives the state that importing a guest would store, or nil if it is gone.
func (i importer) read(ctx context.Context, g Guest) (values tfvalue.Object, warnings []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	typ := g.Kind.Definition.Type()
	imported, err := i.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: typ.Name, ID: g.ImportID})
	if err == nil {
		_, err = sift(imported.Diagnostics)
	}
	if err != nil {
		return nil, nil, err
	}
	stub := imported.ImportedResources[0]
	refreshed, err := i.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: typ.Name, CurrentState: stub.State, Private: stub.Private})
	if err == nil {
		warnings, err = sift(refreshed.Diagnostics)
	}
	if err != nil {
		return nil, nil, err
	}
	state, err := refreshed.NewState.Unmarshal(typ.Fields.ObjectType())
	return tfvalue.AsObject(state), warnings, err
}

// sift parts warnings from errors.
func sift(diagnostics []*tfprotov6.Diagnostic) (warnings []string, err error) {
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, errors.New(d.Detail))
		} else {
			warnings = append(warnings, d.Summary)
		}
	}
	return warnings, err
}

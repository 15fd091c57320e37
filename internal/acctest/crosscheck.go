package acctest

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/serve"
)

// CrossCheck is a server that checks package serve against the plugin framework. While On is true, it
// sends each call without side effects to both, and fails the call if their responses differ.
type CrossCheck struct {
	tfprotov6.ProviderServer
	On atomic.Bool

	framework tfprotov6.ProviderServer
	schemas   func() (*tfprotov6.GetProviderSchemaResponse, error)
}

// NewCrossCheck wraps a server made by [serve.New].
func NewCrossCheck(server tfprotov6.ProviderServer) *CrossCheck {
	schemas := sync.OnceValues(func() (*tfprotov6.GetProviderSchemaResponse, error) {
		return server.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	})
	return &CrossCheck{ProviderServer: server, framework: serve.Framework(server), schemas: schemas}
}

// responseParts holds the parts of a response that core acts on.
type responseParts struct {
	value       *tfprotov6.DynamicValue
	private     []byte
	replace     []*tftypes.AttributePath
	diagnostics []*tfprotov6.Diagnostic
}

func crossCheck[Req, Resp any](ctx context.Context, c *CrossCheck, typeName string, req Req,
	call func(tfprotov6.ProviderServer, context.Context, Req) (Resp, error), read func(Resp) responseParts,
) (Resp, error) {
	resp, err := call(c.ProviderServer, ctx, req)
	if err != nil || !c.On.Load() {
		return resp, err
	}
	want, err := call(c.framework, ctx, req)
	if err != nil {
		return resp, err
	}
	return resp, c.compare(typeName, read(resp), read(want))
}

func (c *CrossCheck) compare(typeName string, got, want responseParts) error {
	gotTexts := sortedDiagnostics(got.diagnostics)
	wantTexts := sortedDiagnostics(want.diagnostics)
	if !slices.Equal(gotTexts, wantTexts) {
		return fmt.Errorf("%s: the diagnostics are %q, and the framework's %q", typeName, gotTexts, wantTexts)
	}
	isError := func(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }
	if slices.ContainsFunc(want.diagnostics, isError) || want.value == nil {
		return nil
	}
	sameReplacement := slices.EqualFunc(got.replace, want.replace, (*tftypes.AttributePath).Equal)
	if !bytes.Equal(got.private, want.private) || !sameReplacement {
		return fmt.Errorf("%s: private state and replacement are %s %v, and the framework's %s %v",
			typeName, got.private, got.replace, want.private, want.replace)
	}
	schemas, err := c.schemas()
	if err != nil {
		return err
	}
	valueType := schemas.ResourceSchemas[typeName].ValueType()
	gotValue, err := got.value.Unmarshal(valueType)
	if err != nil {
		return err
	}
	wantValue, err := want.value.Unmarshal(valueType)
	if err != nil {
		return err
	}
	if !gotValue.Equal(wantValue) {
		differences, _ := gotValue.Diff(wantValue)
		return fmt.Errorf("%s: the value differs from the framework's: %v", typeName, differences)
	}
	return nil
}

// sortedDiagnostics returns diagnostics as text. It sorts them because the
// framework walks attributes in no fixed order.
func sortedDiagnostics(diagnostics []*tfprotov6.Diagnostic) []string {
	var texts []string
	for _, d := range diagnostics {
		texts = append(texts, fmt.Sprint(d.Severity, d.Attribute.String(), d.Summary, d.Detail))
	}
	slices.Sort(texts)
	return texts
}

// ValidateResourceConfig implements [tfprotov6.ProviderServer].
func (c *CrossCheck) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return crossCheck(ctx, c, req.TypeName, req, tfprotov6.ProviderServer.ValidateResourceConfig,
		func(r *tfprotov6.ValidateResourceConfigResponse) responseParts {
			return responseParts{diagnostics: r.Diagnostics}
		})
}

// UpgradeResourceState implements [tfprotov6.ProviderServer].
func (c *CrossCheck) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return crossCheck(ctx, c, req.TypeName, req, tfprotov6.ProviderServer.UpgradeResourceState,
		func(r *tfprotov6.UpgradeResourceStateResponse) responseParts {
			return responseParts{value: r.UpgradedState, diagnostics: r.Diagnostics}
		})
}

// PlanResourceChange implements [tfprotov6.ProviderServer].
func (c *CrossCheck) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return crossCheck(ctx, c, req.TypeName, req, tfprotov6.ProviderServer.PlanResourceChange,
		func(r *tfprotov6.PlanResourceChangeResponse) responseParts {
			return responseParts{r.PlannedState, r.PlannedPrivate, r.RequiresReplace, r.Diagnostics}
		})
}

// readAttempts is how often a read is compared before a difference counts. The
// engine may change between two reads, as when a guest reports its address.
const readAttempts = 3

// ReadResource implements [tfprotov6.ProviderServer].
func (c *CrossCheck) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (resp *tfprotov6.ReadResourceResponse, err error) {
	summarize := func(r *tfprotov6.ReadResourceResponse) responseParts {
		return responseParts{value: r.NewState, private: r.Private, diagnostics: r.Diagnostics}
	}
	for range readAttempts {
		resp, err = crossCheck(ctx, c, req.TypeName, req, tfprotov6.ProviderServer.ReadResource, summarize)
		if err == nil || !c.On.Load() {
			break
		}
	}
	return resp, err
}

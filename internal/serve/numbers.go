package serve

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// numberChecker rejects a number that does not fit its attribute, before the framework sees it. Core has only
// one number type, and the framework would report a fraction in an integer attribute as a bug in the provider.
type numberChecker struct {
	tfprotov6.ProviderServer
	provider provider.ProviderWithEphemeralResources

	once                              sync.Once
	resources, dataSources, ephemeral schemaTypes
}

// schemaTypes builds each type's schema on first use, because building all of them would slow the start.
type schemaTypes map[string]func() attr.Type

func checkNumbers(p provider.ProviderWithEphemeralResources, next tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return &numberChecker{ProviderServer: next, provider: p}
}

func (c *numberChecker) indexed(ctx context.Context) *numberChecker {
	c.once.Do(func() { c.index(context.WithoutCancel(ctx)) })
	return c
}

func (c *numberChecker) index(ctx context.Context) {
	c.resources, c.dataSources, c.ephemeral = schemaTypes{}, schemaTypes{}, schemaTypes{}
	for _, newResource := range c.provider.Resources(ctx) {
		var metadata resource.MetadataResponse
		newResource().Metadata(ctx, resource.MetadataRequest{}, &metadata)
		c.resources[metadata.TypeName] = sync.OnceValue(func() attr.Type {
			var resp resource.SchemaResponse
			newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
			return resp.Schema.Type()
		})
	}
	for _, newDataSource := range c.provider.DataSources(ctx) {
		var metadata datasource.MetadataResponse
		newDataSource().Metadata(ctx, datasource.MetadataRequest{}, &metadata)
		c.dataSources[metadata.TypeName] = sync.OnceValue(func() attr.Type {
			var resp datasource.SchemaResponse
			newDataSource().Schema(ctx, datasource.SchemaRequest{}, &resp)
			return resp.Schema.Type()
		})
	}
	for _, newEphemeral := range c.provider.EphemeralResources(ctx) {
		var metadata ephemeral.MetadataResponse
		newEphemeral().Metadata(ctx, ephemeral.MetadataRequest{}, &metadata)
		c.ephemeral[metadata.TypeName] = sync.OnceValue(func() attr.Type {
			var resp ephemeral.SchemaResponse
			newEphemeral().Schema(ctx, ephemeral.SchemaRequest{}, &resp)
			return resp.Schema.Type()
		})
	}
}

func (c *numberChecker) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	var resp provider.SchemaResponse
	c.provider.Schema(ctx, provider.SchemaRequest{}, &resp)
	if problems := badNumbers(ctx, resp.Schema.Type, req.Config); problems != nil {
		return &tfprotov6.ValidateProviderConfigResponse{PreparedConfig: req.Config, Diagnostics: problems}, nil
	}
	return c.ProviderServer.ValidateProviderConfig(ctx, req)
}

func (c *numberChecker) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if problems := badNumbers(ctx, c.indexed(ctx).resources[req.TypeName], req.Config); problems != nil {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: problems}, nil
	}
	return c.ProviderServer.ValidateResourceConfig(ctx, req)
}

func (c *numberChecker) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	if problems := badNumbers(ctx, c.indexed(ctx).dataSources[req.TypeName], req.Config); problems != nil {
		return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: problems}, nil
	}
	return c.ProviderServer.ValidateDataResourceConfig(ctx, req)
}

func (c *numberChecker) ValidateEphemeralResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest,
) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	if problems := badNumbers(ctx, c.indexed(ctx).ephemeral[req.TypeName], req.Config); problems != nil {
		return &tfprotov6.ValidateEphemeralResourceConfigResponse{Diagnostics: problems}, nil
	}
	return c.ProviderServer.ValidateEphemeralResourceConfig(ctx, req)
}

// badNumbers returns a diagnostic for each number that does not fit. It leaves an unknown type and an
// unreadable configuration for the framework to report.
func badNumbers(
	ctx context.Context, schemaType func() attr.Type, config *tfprotov6.DynamicValue,
) []*tfprotov6.Diagnostic {
	if schemaType == nil || config == nil {
		return nil
	}
	root := schemaType()
	value, err := config.Unmarshal(root.TerraformType(ctx))
	if err != nil {
		return nil
	}
	var problems []*tfprotov6.Diagnostic
	// The visitor returns no error, so neither does the walk.
	_ = tftypes.Walk(value, func(at *tftypes.AttributePath, v tftypes.Value) (bool, error) {
		if !tfvalue.Known(v) || !v.Type().Is(tftypes.Number) {
			return true, nil
		}
		found, _, _ := tftypes.WalkAttributePath(root, at)
		if typ, ok := found.(attr.Type); ok {
			if _, err := typ.ValueFromTerraform(ctx, v); err != nil {
				problems = append(problems, numberProblem(at, typ, v))
			}
		}
		return true, nil
	})
	return problems
}

func numberProblem(at *tftypes.AttributePath, typ attr.Type, v tftypes.Value) *tfprotov6.Diagnostic {
	var name strings.Builder
	for _, step := range at.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			fmt.Fprintf(&name, ".%s", string(step))
		case tftypes.ElementKeyString:
			fmt.Fprintf(&name, "[%q]", string(step))
		}
	}
	attribute := strings.TrimPrefix(name.String(), ".")
	var number big.Float
	_ = v.As(&number) // the caller has checked that it is a known number
	detail := fmt.Sprintf("%s is out of range for %s. Write a number that the setting can have.",
		number.Text('g', 10), attribute)
	if typ.Equal(types.Int64Type) && !number.IsInt() && !number.IsInf() {
		detail = fmt.Sprintf("%s takes a whole number, but the value is %s. "+
			"Round it, for example with floor() or ceil().", attribute, number.Text('g', 10))
	}
	// The protocol cannot address an element of a set, so the diagnostic points at the set.
	steps := at.Steps()
	if i := slices.IndexFunc(steps, isSetElement); i >= 0 {
		steps = steps[:i]
	}
	return &tfprotov6.Diagnostic{
		Severity:  tfprotov6.DiagnosticSeverityError,
		Summary:   "Invalid " + attribute,
		Detail:    detail,
		Attribute: tftypes.NewAttributePathWithSteps(steps),
	}
}

func isSetElement(step tftypes.AttributePathStep) bool {
	_, ok := step.(tftypes.ElementKeyValue)
	return ok
}

package generic

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport"
)

// These are the values of "restart", both on a guest and in the provider block.
const (
	RestartWhenRequired = "when_required"
	RestartNever        = "never"
)

// Provider serves a catalog of types for one kind of engine.
type Provider[E Engine] struct {
	Name, Version string
	// Arguments returns the provider block's schema without restart, engine_version and
	// max_concurrent_requests, which are added to every provider.
	Arguments func() schema.Schema
	// Connect builds the engine's client from known arguments, or adds an error. It sends no request.
	Connect func(arguments tfvalue.Object, diags *diag.Diagnostics) E

	Catalog   *Catalog
	Overlays  Overlays[E]
	Discovery Discovery[E]
	// These types implement the framework's interfaces themselves.
	Custom            []func() resource.Resource
	CustomDataSources []func() datasource.DataSource
	Ephemeral         []func() ephemeral.EphemeralResource
	ActionTypes       []func() action.Action
}

// Closer is an [Engine] that has a session to end when the provider or the command exits.
type Closer interface {
	Close(context.Context)
}

// Metadata implements [provider.Provider].
func (p *Provider[E]) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = p.Name, p.Version
}

// Schema implements [provider.Provider].
func (p *Provider[E]) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	const mostConcurrentRequests = 1000
	resp.Schema = p.Arguments()
	resp.Schema.Attributes["restart"] = TextArgument(
		"The default of each guest's `restart`. With `when_required`, the default, a change that needs a restart "+
			"gets one, and the plan says so. With `never` it waits for the next boot.",
		stringvalidator.OneOf(RestartWhenRequired, RestartNever))
	resp.Schema.Attributes["engine_version"] = TextArgument(
		"The version of the API description to check attributes against, such as a vendor's build that was added " +
			"with `make spec`. By default the engine is asked for its version.")
	resp.Schema.Attributes["max_concurrent_requests"] = NumberArgument(fmt.Sprintf(
		"The most requests in flight at once; %d by default. "+
			"Fewer are sent while the engine answers that it is busy.",
		transport.DefaultMaxInFlight), 1, mostConcurrentRequests)
}

// Configure implements [provider.Provider].
func (p *Provider[E]) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		// Without an engine, resources plan from their state. Apply configures again.
		if req.ClientCapabilities.DeferralAllowed {
			resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
		}
		return
	}
	engine := p.Connect(tfvalue.AsObject(req.Config.Raw), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.ResourceData = engine
	resp.DataSourceData = engine
	resp.EphemeralResourceData = engine
	resp.ActionData = engine
}

// Resources implements [provider.Provider].
func (p *Provider[E]) Resources(context.Context) []func() resource.Resource {
	return append(p.plainResources(), p.Custom...)
}

// DataSources implements [provider.Provider].
func (p *Provider[E]) DataSources(context.Context) []func() datasource.DataSource {
	return append(DataSources(p.Catalog, p.Overlays), p.CustomDataSources...)
}

// EphemeralResources implements [provider.ProviderWithEphemeralResources].
func (p *Provider[E]) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return p.Ephemeral
}

// Actions implements [provider.ProviderWithActions].
func (p *Provider[E]) Actions(context.Context) []func() action.Action { return p.ActionTypes }

// TextArgument returns an optional string argument for a provider block.
func TextArgument(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

// SecretArgument returns an optional, sensitive string argument for a provider block.
func SecretArgument(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}

// FlagArgument returns an optional boolean argument for a provider block.
func FlagArgument(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

// NumberArgument returns an optional whole number argument for a provider block.
func NumberArgument(description string, least, most int64) schema.Attribute {
	return schema.Int64Attribute{
		Optional: true, MarkdownDescription: description,
		Validators: []validator.Int64{int64validator.Between(least, most)},
	}
}

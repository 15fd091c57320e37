// Package serve serves a provider over the plugin protocol.
//
// The framework handles every call except those that core makes for each instance of a resource: validate,
// upgrade, read, plan and apply. For those, the framework would walk the whole schema several times to run
// defaults, plan modifiers and semantic equality. Our schemas have none of them, yet the walks take most of a
// large run's time. This package therefore calls the resource directly, and falls back to the framework for
// anything unusual.
package serve

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Namespace is the providers' address without their name.
const Namespace = "registry.local/virtform"

// FrameworkOnlyVariable names the variable that makes the framework serve every call.
const FrameworkOnlyVariable = "VIRTFORM_FRAMEWORK_ONLY"

// ProviderServer is the whole protocol. The plugin library keeps the newer calls in interfaces of their own.
type ProviderServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// fullProvider is what [generic.Provider] implements.
type fullProvider interface {
	provider.ProviderWithEphemeralResources
	provider.ProviderWithActions
	generic.Searcher
}

// New returns the protocol server of a provider.
func New(p provider.Provider) ProviderServer {
	full, ok := p.(fullProvider)
	if !ok {
		return frameworkOf(p)
	}
	s := &server{provider: &recordingProvider{fullProvider: full}}
	s.frameworkOnly, _ = wire.Of(strings.TrimSpace(os.Getenv(FrameworkOnlyVariable))).Bool()
	framework := frameworkOf(s.provider)
	s.identities = &identifier{ProviderServer: checkNumbers(s.provider, framework), provider: s.provider}
	s.ProviderServer, s.ActionServer = s.identities, framework
	s.stopped, s.stop = context.WithCancel(context.Background())
	return s
}

func frameworkOf(p provider.Provider) ProviderServer {
	framework, _ := providerserver.NewProtocol6(p)().(ProviderServer)
	return framework
}

// recordingProvider wraps a provider to record the response of its Configure, which holds the provider data.
type recordingProvider struct {
	fullProvider
	configured atomic.Pointer[provider.ConfigureResponse]
}

func (o *recordingProvider) Configure(
	ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse,
) {
	o.fullProvider.Configure(ctx, req, resp)
	o.configured.Store(resp)
}

// server handles the direct calls, and passes all others to the framework.
type server struct {
	// ProviderServer is the framework, with identities.
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
	identities    *identifier
	provider      *recordingProvider
	frameworkOnly bool

	once          sync.Once
	resourceTypes map[string]func() *resourceType

	// stopped is cancelled when core forwards Ctrl-C.
	stopped context.Context
	stop    context.CancelFunc
}

// directResource is a resource that may be called without the framework; see [generic.Base.ResourceType].
type directResource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithModifyPlan
	resource.ResourceWithValidateConfig
	ResourceType() *generic.Type
}

// resourceType holds what all calls for one resource type share.
type resourceType struct {
	new    func() resource.Resource
	schema schema.Schema
	fields attr.Fields
	typ    tftypes.Object
	rules  rules
}

func (s *server) index(ctx context.Context) {
	s.resourceTypes = map[string]func() *resourceType{}
	for _, newResource := range s.provider.Resources(ctx) {
		r, ok := newResource().(directResource)
		if !ok {
			continue
		}
		var metadata resource.MetadataResponse
		r.Metadata(ctx, resource.MetadataRequest{}, &metadata)
		s.resourceTypes[metadata.TypeName] = sync.OnceValue(func() *resourceType {
			var described resource.SchemaResponse
			r.Schema(ctx, resource.SchemaRequest{}, &described)
			fields := r.ResourceType().Fields
			return &resourceType{
				new:    newResource,
				schema: described.Schema,
				fields: fields,
				typ:    fields.ObjectType(),
				rules:  rulesOf(described.Schema.Attributes, described.Schema.Blocks),
			}
		})
	}
}

// call is one protocol call to a resource.
type call struct {
	*resourceType
	resource directResource
	// needsFramework is set when the request turns out to need the framework.
	needsFramework bool
}

// beginCall prepares a direct call. It returns nil if the framework must handle the call.
func (s *server) beginCall(ctx context.Context, typeName string) *call {
	if s.frameworkOnly {
		return nil
	}
	s.once.Do(func() { s.index(context.WithoutCancel(ctx)) })
	configured := s.provider.configured.Load()
	if s.resourceTypes[typeName] == nil || configured != nil && configured.Deferred != nil {
		return nil
	}
	c := &call{resourceType: s.resourceTypes[typeName]()}
	c.resource, _ = c.new().(directResource)
	if configured != nil {
		req := resource.ConfigureRequest{ProviderData: configured.ResourceData}
		c.resource.Configure(ctx, req, &resource.ConfigureResponse{})
	}
	return c
}

// stoppable returns a context that is cancelled on Ctrl-C, like the framework's contexts.
func (s *server) stoppable(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(s.stopped, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

func (s *server) StopProvider(
	ctx context.Context, req *tfprotov6.StopProviderRequest,
) (*tfprotov6.StopProviderResponse, error) {
	s.stop()
	return s.ProviderServer.StopProvider(ctx, req)
}

// Close ends the engine session, if there is one, of a server that [New] returned.
func Close(ctx context.Context, served tfprotov6.ProviderServer) {
	s, ok := served.(*server)
	if !ok {
		return
	}
	if configured := s.provider.configured.Load(); configured != nil {
		if engine, ok := configured.ResourceData.(generic.Closer); ok {
			engine.Close(ctx)
		}
	}
}

// Framework returns the framework behind a server, so that tests can compare the two.
func Framework(served tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	if s, ok := served.(*server); ok {
		return s.ProviderServer
	}
	return served
}

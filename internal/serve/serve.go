// Package serve puts a provider behind the plugin protocol.
//
// The framework serves every call but those that core makes for each instance of
// a resource. For these it would walk the whole schema several times, to run
// defaults, plan modifiers and semantic equality that our schemas do not have,
// and that walk is most of a large plan's time. So this package calls the
// resource directly, and leaves anything unusual to the framework.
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

// New gives the protocol server of a provider.
func New(p provider.Provider) tfprotov6.ProviderServer {
	full, ok := p.(provider.ProviderWithEphemeralResources)
	if !ok {
		return providerserver.NewProtocol6(p)()
	}
	s := &server{provider: &observed{ProviderWithEphemeralResources: full}}
	s.frameworkOnly, _ = wire.Of(strings.TrimSpace(os.Getenv(FrameworkOnlyVariable))).Bool()
	s.ProviderServer = checkNumbers(s.provider, providerserver.NewProtocol6(s.provider)())
	s.stopped, s.stop = context.WithCancel(context.Background())
	return s
}

// observed remembers how the framework configured a provider.
type observed struct {
	provider.ProviderWithEphemeralResources
	configured atomic.Pointer[provider.ConfigureResponse]
}

func (o *observed) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	o.ProviderWithEphemeralResources.Configure(ctx, req, resp)
	o.configured.Store(resp)
}

type server struct {
	// ProviderServer is the framework.
	tfprotov6.ProviderServer
	provider      *observed
	frameworkOnly bool

	once  sync.Once
	kinds map[string]func() *kind

	// stopped ends when core passes Ctrl-C on.
	stopped context.Context
	stop    context.CancelFunc
}

// direct is a resource that may be called without the framework; see [generic.Base.Described].
type direct interface {
	resource.ResourceWithConfigure
	resource.ResourceWithModifyPlan
	resource.ResourceWithValidateConfig
	Described() *generic.Type
}

// kind is what the calls for one type of resource share.
type kind struct {
	new    func() resource.Resource
	schema schema.Schema
	fields attr.Fields
	typ    tftypes.Object
	rules  rules
}

func (s *server) index(ctx context.Context) {
	s.kinds = map[string]func() *kind{}
	for _, newResource := range s.provider.Resources(ctx) {
		r, ok := newResource().(direct)
		if !ok {
			continue
		}
		var metadata resource.MetadataResponse
		r.Metadata(ctx, resource.MetadataRequest{}, &metadata)
		s.kinds[metadata.TypeName] = sync.OnceValue(func() *kind {
			var described resource.SchemaResponse
			r.Schema(ctx, resource.SchemaRequest{}, &described)
			fields := r.Described().Fields
			return &kind{newResource, described.Schema, fields, fields.ObjectType(), rulesOf(described.Schema.Attributes, described.Schema.Blocks)}
		})
	}
}

// call is one protocol call to a resource.
type call struct {
	*kind
	resource direct
	// unusual is set once something must be left to the framework.
	unusual bool
}

// begin gives nil when the framework must serve the call.
func (s *server) begin(ctx context.Context, typeName string) *call {
	if s.frameworkOnly {
		return nil
	}
	s.once.Do(func() { s.index(context.WithoutCancel(ctx)) })
	configured := s.provider.configured.Load()
	if s.kinds[typeName] == nil || configured != nil && configured.Deferred != nil {
		return nil
	}
	c := &call{kind: s.kinds[typeName]()}
	c.resource, _ = c.new().(direct)
	if configured != nil {
		c.resource.Configure(ctx, resource.ConfigureRequest{ProviderData: configured.ResourceData}, &resource.ConfigureResponse{})
	}
	return c
}

// stoppable gives a context that Ctrl-C ends, as the framework's do.
func (s *server) stoppable(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(s.stopped, cancel)
	return ctx, func() { release(); cancel() }
}

func (s *server) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	s.stop()
	return s.ProviderServer.StopProvider(ctx, req)
}

// Close ends the engine's session of a server that [New] returned, if it has one.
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

// Framework gives the framework behind a server, so that tests can compare the two.
func Framework(served tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	if s, ok := served.(*server); ok {
		return s.ProviderServer
	}
	return served
}

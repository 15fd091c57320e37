package serve

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

// identifier adds resource identities to the framework's responses.
//
// An identity is derived from the state in the same response, so no resource has to set it, and every response
// that has state has the identity of that state. The identity that core sends back is not needed. The framework
// is never told about identities, so it must not be passed one.
type identifier struct {
	tfprotov6.ProviderServer
	provider *recordingProvider
	// types holds an *identifiedType for each type name that was asked for.
	types sync.Map
}

// identifiedType is a resource type that has an identity.
type identifiedType struct {
	*generic.Identity
	stateType, identityType tftypes.Object
}

// typeOf returns nil for a type without an identity.
func (s *identifier) typeOf(name string) *identifiedType {
	cached, ok := s.types.Load(name)
	if !ok {
		var t *identifiedType
		if identity := s.provider.Identity(name); identity != nil {
			t = &identifiedType{identity, identity.Definition.Type().Fields.ObjectType(), identity.Fields.ObjectType()}
		}
		cached, _ = s.types.LoadOrStore(name, t)
	}
	t, _ := cached.(*identifiedType)
	return t
}

// all returns the types that have an identity, by each of their names.
func (s *identifier) all() map[string]*identifiedType {
	all := map[string]*identifiedType{}
	for _, d := range s.provider.Importable() {
		for _, name := range d.Names {
			all[name] = s.typeOf(name)
		}
	}
	return all
}

// encode returns the identity of the object with these attributes, or nil if it has none.
func (t *identifiedType) encode(values tfvalue.Object) *tfprotov6.ResourceIdentityData {
	if t == nil {
		return nil
	}
	identity := t.Of(values)
	if identity == nil {
		return nil
	}
	data, _ := pack(identity.Value(t.identityType), t.Fields) // Known scalars always encode.
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: data}}
}

// ofState returns the identity of the object in a state that the framework encoded.
func (t *identifiedType) ofState(state *tfprotov6.DynamicValue) *tfprotov6.ResourceIdentityData {
	if t == nil || state == nil {
		return nil
	}
	value, err := unpack(state.MsgPack, t.stateType, t.Definition.Type().Fields)
	if err != nil {
		return nil
	}
	return t.encode(tfvalue.AsObject(value))
}

func (s *identifier) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*tfprotov6.ResourceIdentitySchema{}
	for name, t := range s.all() {
		schemas[name] = &tfprotov6.ResourceIdentitySchema{}
		for _, f := range t.Fields {
			attribute := &tfprotov6.ResourceIdentitySchemaAttribute{
				Name: f.Name, Type: f.Type, Description: fmt.Sprintf("The resource's `%s`.", f.Name),
				RequiredForImport: t.Required(f.Name), OptionalForImport: !t.Required(f.Name),
			}
			schemas[name].IdentityAttributes = append(schemas[name].IdentityAttributes, attribute)
		}
	}
	return &tfprotov6.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (s *identifier) UpgradeResourceIdentity(
	_ context.Context, req *tfprotov6.UpgradeResourceIdentityRequest,
) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	t := s.typeOf(req.TypeName)
	if t == nil || req.RawIdentity == nil {
		return &tfprotov6.UpgradeResourceIdentityResponse{}, nil
	}
	// Whatever cannot be read is dropped, since the next refresh derives the identity again.
	stored, _ := req.RawIdentity.UnmarshalWithOpts(t.identityType, tfprotov6.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
	data, err := pack(tfvalue.AsObject(stored).Value(t.identityType), t.Fields)
	upgraded := &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: data}}
	return &tfprotov6.UpgradeResourceIdentityResponse{UpgradedIdentity: upgraded}, err
}

func (s *identifier) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	bare := *req
	bare.CurrentIdentity = nil
	resp, err := s.ProviderServer.ReadResource(ctx, &bare)
	if err == nil {
		resp.NewIdentity = s.typeOf(req.TypeName).ofState(resp.NewState)
	}
	return resp, err
}

func (s *identifier) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	bare := *req
	bare.PriorIdentity = nil
	resp, err := s.ProviderServer.PlanResourceChange(ctx, &bare)
	if err == nil {
		resp.PlannedIdentity = s.typeOf(req.TypeName).ofState(resp.PlannedState)
	}
	return resp, err
}

func (s *identifier) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	bare := *req
	bare.PlannedIdentity = nil
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, &bare)
	if err == nil {
		resp.NewIdentity = s.typeOf(req.TypeName).ofState(resp.NewState)
	}
	return resp, err
}

func (s *identifier) MoveResourceState(
	ctx context.Context, req *tfprotov6.MoveResourceStateRequest,
) (*tfprotov6.MoveResourceStateResponse, error) {
	bare := *req
	bare.SourceIdentity = nil
	resp, err := s.ProviderServer.MoveResourceState(ctx, &bare)
	if err == nil {
		resp.TargetIdentity = s.typeOf(req.TargetTypeName).ofState(resp.TargetState)
	}
	return resp, err
}

// ImportResourceState turns an import by identity into one by id.
func (s *identifier) ImportResourceState(
	ctx context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	t := s.typeOf(req.TypeName)
	bare := *req
	bare.Identity = nil
	if t != nil && req.ID == "" && req.Identity != nil && req.Identity.IdentityData != nil {
		var err error
		if bare.ID, err = s.importID(ctx, t, req.Identity.IdentityData); err != nil {
			failure := errorDiagnostic("Cannot import "+req.TypeName+" by this identity", err)
			return &tfprotov6.ImportResourceStateResponse{Diagnostics: failure}, nil
		}
	}
	resp, err := s.ProviderServer.ImportResourceState(ctx, &bare)
	if err != nil {
		return nil, err
	}
	for _, imported := range resp.ImportedResources {
		imported.Identity = t.ofState(imported.State)
	}
	return resp, nil
}

func (s *identifier) importID(ctx context.Context, t *identifiedType, data *tfprotov6.DynamicValue) (string, error) {
	identity, err := data.Unmarshal(t.identityType)
	engine, engineErr := s.engine()
	if err := errors.Join(err, engineErr); err != nil {
		return "", err
	}
	ctx, cancel := t.Definition.Type().WithTimeout(ctx, nil, "read")
	defer cancel()
	return t.ImportID(ctx, engine, tfvalue.AsObject(identity))
}

func (s *identifier) engine() (generic.Engine, error) {
	if configured := s.provider.configured.Load(); configured != nil {
		if engine, ok := configured.ResourceData.(generic.Engine); ok {
			return engine, nil
		}
	}
	return nil, generic.ErrUnconfigured
}

func errorDiagnostic(summary string, err error) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Detail: err.Error()}}
}

package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport"
)

// This file serves a list resource for each type that has an identity.

// listSchema returns the arguments of the type's list resource.
func (t *identifiedType) listSchema() *tfprotov6.Schema {
	block := &tfprotov6.SchemaBlock{Description: "Lists the objects that " + t.Definition.Names[0] + " can import."}
	add := func(name string, typ tftypes.Type, description string) {
		block.Attributes = append(block.Attributes, &tfprotov6.SchemaAttribute{
			Name: name, Type: typ, Optional: true,
			Description: description, DescriptionKind: tfprotov6.StringKindMarkdown,
		})
	}
	add(generic.PatternAttribute, tftypes.String,
		"Lists only the objects whose name matches this pattern, such as `web-*`.")
	add("built_in", tftypes.Bool, "`false` leaves out the objects that came with the engine. `true` lists only those.")
	if t.Tagged {
		add("tags", tftypes.List{ElementType: tftypes.String}, "Lists only the objects that have all of these tags.")
	}
	for _, f := range t.Filters {
		add(f.Name, f.Type, fmt.Sprintf("Lists only the objects with this `%s`.", f.Name))
	}
	return &tfprotov6.Schema{Block: block}
}

func (s *server) GetProviderSchema(
	ctx context.Context, req *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.ListResourceSchemas = map[string]*tfprotov6.Schema{}
	for name, t := range s.identities.all() {
		resp.ListResourceSchemas[name] = t.listSchema()
	}
	return resp, nil
}

func (s *server) GetMetadata(
	ctx context.Context, req *tfprotov6.GetMetadataRequest,
) (*tfprotov6.GetMetadataResponse, error) {
	resp, err := s.ProviderServer.GetMetadata(ctx, req)
	if err != nil {
		return nil, err
	}
	for name := range s.identities.all() {
		resp.ListResources = append(resp.ListResources, tfprotov6.ListResourceMetadata{TypeName: name})
	}
	return resp, nil
}

// listConfig decodes and checks the arguments of a list block. They are nil if it has no config block.
func (s *server) listConfig(typeName string, data *tfprotov6.DynamicValue) (*identifiedType, tfvalue.Object, error) {
	t := s.identities.typeOf(typeName)
	if t == nil {
		return nil, nil, errors.New("it has no list resource")
	}
	if data == nil {
		return t, nil, nil
	}
	value, err := data.Unmarshal(t.listSchema().ValueType())
	if err != nil {
		return nil, nil, err
	}
	config := tfvalue.AsObject(value)
	if err := generic.CheckPattern(config.String(generic.PatternAttribute)); err != nil {
		return nil, nil, fmt.Errorf("check name_pattern: %w", err)
	}
	if slices.ContainsFunc(tfvalue.AsList(config["tags"]), tfvalue.Null) {
		return nil, nil, errors.New("tags must not contain null")
	}
	return t, config, nil
}

func (s *server) ValidateListResourceConfig(
	_ context.Context, req *tfprotov6.ValidateListResourceConfigRequest,
) (*tfprotov6.ValidateListResourceConfigResponse, error) {
	resp := &tfprotov6.ValidateListResourceConfigResponse{}
	if _, _, err := s.listConfig(req.TypeName, req.Config); err != nil {
		resp.Diagnostics = errorDiagnostic("Cannot list "+req.TypeName, err)
	}
	return resp, nil
}

func (s *server) ListResource(
	ctx context.Context, req *tfprotov6.ListResourceRequest,
) (*tfprotov6.ListResourceServerStream, error) {
	return &tfprotov6.ListResourceServerStream{Results: func(yield func(tfprotov6.ListResourceResult) bool) {
		ctx, done := s.stoppable(ctx)
		defer done()
		found, diags := s.find(ctx, req)
		for batch := range slices.Chunk(found, transport.DefaultMaxInFlight) {
			for _, result := range s.listResults(ctx, req, batch) {
				// Core takes an event without an identity for the end of the list.
				result.Diagnostics = append(diags, result.Diagnostics...)
				diags = result.Diagnostics
				if result.Identity == nil {
					continue
				}
				if diags = nil; !yield(result) {
					return
				}
			}
		}
		if len(diags) > 0 {
			yield(tfprotov6.ListResourceResult{Diagnostics: diags})
		}
	}}, nil
}

// find returns the objects of a list block, up to its limit.
func (s *server) find(
	ctx context.Context, req *tfprotov6.ListResourceRequest,
) ([]generic.Found, []*tfprotov6.Diagnostic) {
	t, config, err := s.listConfig(req.TypeName, req.Config)
	engine, engineErr := s.identities.engine()
	if err := errors.Join(err, engineErr); err != nil {
		return nil, errorDiagnostic("Cannot list "+req.TypeName, err)
	}
	filter := generic.Filter{
		NamePattern: config.String(generic.PatternAttribute), Tags: config.Strings("tags"), Values: tfvalue.Object{},
	}
	for _, f := range t.Filters {
		filter.Values[f.Name] = config[f.Name]
	}
	ctx, cancel := t.Definition.Type().WithTimeout(ctx, nil, "read")
	defer cancel()
	found, err := s.provider.NewSearch(engine)(ctx, t.Definition, filter)

	var diags []*tfprotov6.Diagnostic
	switch {
	case errors.Is(err, generic.ErrUnsupported):
		diags = append(diags, warning("This engine lacks "+req.TypeName, err.Error()))
	case err != nil && ctx.Err() == nil && (len(found) > 0 || errors.Is(err, generic.ErrUnreachable)):
		diags = append(diags, warning("The list of "+req.TypeName+" is incomplete", err.Error()))
	case err != nil:
		return nil, errorDiagnostic("Cannot list "+req.TypeName, err)
	}
	found = slices.DeleteFunc(found, func(f generic.Found) bool {
		return config.Known("built_in") && f.BuiltIn != config.Bool("built_in")
	})
	if req.Limit > 0 && int64(len(found)) > req.Limit {
		diags = append(diags, warning("The list of "+req.TypeName+" is incomplete", fmt.Sprintf(
			"It shows %d of %d objects. Raise limit in the list block to get them all.", req.Limit, len(found))))
		found = found[:req.Limit]
	}
	return found, diags
}

func warning(summary, detail string) *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: summary, Detail: detail}
}

// listResults returns a result for each object. One whose state was asked for and cannot be read has no identity.
func (s *server) listResults(
	ctx context.Context, req *tfprotov6.ListResourceRequest, objects []generic.Found,
) []tfprotov6.ListResourceResult {
	results := make([]tfprotov6.ListResourceResult, len(objects))
	var reads sync.WaitGroup
	for i, object := range objects {
		results[i].DisplayName = object.DisplayName()
		if !req.IncludeResource {
			results[i].Identity = s.identities.typeOf(req.TypeName).encode(object.Values)
			continue
		}
		reads.Go(func() {
			read, err := s.importAndRead(ctx, req.TypeName, object.ImportID)
			if err != nil {
				summary := fmt.Sprintf("%s %q is missing from the list", req.TypeName, object.DisplayName())
				results[i].Diagnostics = append(results[i].Diagnostics, warning(summary, err.Error()))
				return
			}
			results[i].Resource, results[i].Identity = read.NewState, read.NewIdentity
			results[i].Diagnostics = read.Diagnostics
		})
	}
	reads.Wait()
	return results
}

// importAndRead makes the calls that core makes for an import block, so that a result holds the same state.
func (s *server) importAndRead(ctx context.Context, typeName, id string) (*tfprotov6.ReadResourceResponse, error) {
	imported, err := s.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id})
	if err != nil {
		return nil, err
	}
	if err := firstError(imported.Diagnostics); err != nil {
		return nil, err
	}
	object := imported.ImportedResources[0]
	read, err := s.ReadResource(ctx,
		&tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: object.State, Private: object.Private})
	if err != nil {
		return nil, err
	}
	return read, firstError(read.Diagnostics)
}

func firstError(diags []*tfprotov6.Diagnostic) error {
	for _, d := range diags {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return fmt.Errorf("%s: %s", d.Summary, d.Detail)
		}
	}
	return nil
}

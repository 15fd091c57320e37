package serve

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// GenerateResourceConfig puts back the values that the framework leaves out because they are deprecated or empty,
// unless leaving them out means the same. The first apply would otherwise reset them to their defaults.
func (s *server) GenerateResourceConfig(
	ctx context.Context, req *tfprotov6.GenerateResourceConfigRequest,
) (*tfprotov6.GenerateResourceConfigResponse, error) {
	resp, err := s.ProviderServer.GenerateResourceConfig(ctx, req)
	t := s.identities.typeOf(req.TypeName)
	if err != nil || t == nil || resp.Config == nil {
		return resp, err
	}
	state, err := req.State.Unmarshal(t.stateType)
	if err != nil {
		return nil, err
	}
	generated, err := resp.Config.Unmarshal(t.stateType)
	if err != nil {
		return nil, err
	}
	values, config := tfvalue.AsObject(state), tfvalue.AsObject(generated)
	for _, f := range t.Definition.Type().Fields {
		hasOtherDefault := tfvalue.Known(f.Default) && !tfvalue.Equal(values[f.Name], f.Default)
		if config.Null(f.Name) && hasOtherDefault && f.Mode != attr.Computed {
			config[f.Name] = values[f.Name]
		}
	}
	encoded, err := tfprotov6.NewDynamicValue(t.stateType, config.Value(t.stateType))
	resp.Config = &encoded
	return resp, err
}

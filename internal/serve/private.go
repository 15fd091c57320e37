package serve

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/generic"
)

// private describes the framework's private state, whose type is internal and cannot be named here.
type private[T any] interface {
	*T
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// decodePrivate decodes private state from the framework's encoding. The last argument only supplies the type.
// Any key other than ours, such as the framework's own import marker, leaves the call to the framework.
func decodePrivate[T any, P private[T]](ctx context.Context, c *call, data []byte, _ P) P {
	state := P(new(T))
	var keys map[string][]byte
	if len(data) > 0 && json.Unmarshal(data, &keys) != nil {
		c.needsFramework = true
	}
	for key, value := range keys {
		if key != generic.PrivateKey || state.SetKey(ctx, key, value).HasError() {
			c.needsFramework = true
		}
	}
	return state
}

func encodePrivate[T any, P private[T]](ctx context.Context, state P) []byte {
	value, _ := state.GetKey(ctx, generic.PrivateKey)
	if len(value) == 0 {
		return nil
	}
	data, _ := json.Marshal(map[string][]byte{generic.PrivateKey: value}) // A map of bytes always encodes.
	return data
}

package serve

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/generic"
)

// private is the framework's private state, whose type cannot be named from outside it.
type private[T any] interface {
	*T
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// openPrivate reads private state in the framework's encoding. The last argument
// only gives the type. Any key but ours, such as the framework's own note of an
// import, makes the call unusual.
func openPrivate[T any, P private[T]](ctx context.Context, c *call, data []byte, _ P) P {
	opened := P(new(T))
	var keys map[string][]byte
	if len(data) > 0 && json.Unmarshal(data, &keys) != nil {
		c.unusual = true
	}
	for key, value := range keys {
		c.unusual = c.unusual || key != generic.PrivateKey || opened.SetKey(ctx, key, value).HasError()
	}
	return opened
}

func closePrivate[T any, P private[T]](ctx context.Context, opened P) []byte {
	value, _ := opened.GetKey(ctx, generic.PrivateKey)
	if len(value) == 0 {
		return nil
	}
	data, _ := json.Marshal(map[string][]byte{generic.PrivateKey: value}) // A map of bytes always encodes.
	return data
}

package effect

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// ErrNotPlanned is the guard's refusal. The request was not sent.
var ErrNotPlanned = errors.New("the plan did not announce that, so it was not done; plan again, and apply the new plan")

type allowedKey struct{}

// Allow returns a context in which the guard also permits these effects.
func Allow(ctx context.Context, effects ...Effect) context.Context {
	before, _ := ctx.Value(allowedKey{}).(List)
	return context.WithValue(ctx, allowedKey{}, slices.Concat(before, effects))
}

// AllowOwn returns a context in which anything may be done to an object that this very apply
// has made, such as cleaning up after a failed upload. The caller must have proof of that.
func AllowOwn(ctx context.Context, id string) context.Context {
	var effects List
	for _, kind := range Kinds {
		effects = append(effects, Effect{Kind: kind, ID: id})
	}
	return Allow(ctx, effects...)
}

// Check is the guard. The adapters call it before each destructive request, and send the
// request only if it returns nil. Whatever was not allowed is refused.
func Check(ctx context.Context, kind Kind, id string) error {
	allowed, _ := ctx.Value(allowedKey{}).(List)
	if allowed.Permits(kind, id) {
		return nil
	}
	return fmt.Errorf("this would %s %s, but %w", verbs[kind], id, ErrNotPlanned)
}

var verbs = map[Kind]string{
	DeleteData: "delete",
	Delete:     "delete",
	Detach:     "detach",
	Overwrite:  "overwrite",
	Migrate:    "move",
	Restart:    "restart",
	Stop:       "stop",
	PowerOff:   "cut the power of",
	Start:      "start",
}

package driver

import (
	"context"
	"fmt"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Timeout limits a wait, and names the attribute that sets the limit.
type Timeout struct {
	Duration  time.Duration
	Attribute string
}

// Seconds returns the timeout that an attribute sets in seconds.
func Seconds(values tfvalue.Object, attribute string) Timeout {
	return Timeout{time.Duration(values.Int(attribute)) * time.Second, attribute}
}

// Run calls do with the timeout applied. If time runs out, the error names the attribute.
func (l Timeout) Run(ctx context.Context, do func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, l.Duration)
	defer cancel()
	err := do(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%w; %s sets that limit", err, l.Attribute)
	}
	return err
}

// Timeouts holds the timeout of each operation on a guest.
type Timeouts struct {
	// Write covers any change that has no timeout of its own, and the wait for a lock.
	Write, Create, Move, Migrate, Start, Shutdown, Stop Timeout
}

package generic

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

type warningsKey struct{}

type warnings struct {
	mu    sync.Mutex
	diags *diag.Diagnostics
}

// WithWarnings sends the warnings of calls under the returned context to diags.
func WithWarnings(ctx context.Context, diags *diag.Diagnostics) context.Context {
	if diags == nil {
		return ctx
	}
	return context.WithValue(ctx, warningsKey{}, &warnings{diags: diags})
}

// Warn shows a warning to the user, or logs it outside [WithWarnings].
func Warn(ctx context.Context, summary, detail string) {
	sink, ok := ctx.Value(warningsKey{}).(*warnings)
	if !ok {
		tflog.Warn(ctx, summary, map[string]any{"detail": detail})
		return
	}
	sink.mu.Lock()
	defer sink.mu.Unlock()
	sink.diags.AddWarning(summary, detail)
}

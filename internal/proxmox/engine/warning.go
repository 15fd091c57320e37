package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/generic"
)

// WithWarnings is [generic.WithWarnings].
func WithWarnings(ctx context.Context, diags *diag.Diagnostics) context.Context {
	return generic.WithWarnings(ctx, diags)
}

// Warn is [generic.Warn].
func Warn(ctx context.Context, summary, detail string) { generic.Warn(ctx, summary, detail) }

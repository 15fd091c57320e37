package generic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// MatchVersion returns the spec's version to use for an engine's version, or "" if there is none. An exact
// match wins. Otherwise it looks at the versions with the same major and minor number, and picks the newest
// that is not newer than the engine, or else the oldest.
func MatchVersion(described []string, actual string) string {
	if slices.Contains(described, actual) {
		return actual
	}
	have, err := version.NewVersion(actual)
	if err != nil {
		return ""
	}
	var series []*version.Version
	for _, name := range described {
		if v, err := version.NewVersion(name); err == nil && slices.Equal(v.Segments()[:2], have.Segments()[:2]) {
			series = append(series, v)
		}
	}
	slices.SortFunc(series, (*version.Version).Compare)
	match := ""
	for _, v := range series {
		if match == "" || v.LessThanOrEqual(have.Core()) {
			match = v.Original()
		}
	}
	return match
}

// WarnUnknownVersion warns that the spec does not describe the engine's version.
func WarnUnknownVersion(described []string, actual string, diags *diag.Diagnostics) {
	diags.AddWarning(fmt.Sprintf("Unknown engine version %q", actual), fmt.Sprintf(
		"This provider knows %s. It refuses no attribute for this engine, which may refuse some itself. "+
			"Set the provider's engine_version to the nearest of those, "+
			"or regenerate the provider from this engine's description.",
		strings.Join(described, ", ")))
}

// CheckVersion adds an error if the engine lacks the type, and for each configured attribute that it lacks. It
// may send a request, so call it only for a plan that changes something.
func (t *Type) CheckVersion(ctx context.Context, engine Engine, config tfvalue.Object, diags *diag.Diagnostics) {
	t.CheckVersionSince(ctx, engine, config, nil, diags)
}

// CheckVersionSince is [Type.CheckVersion] for an object that may exist already.
// It accepts an attribute that has not changed since the prior state, so that an
// upgrade of the engine never blocks a destroy.
func (t *Type) CheckVersionSince(
	ctx context.Context, engine Engine, config, prior tfvalue.Object, diags *diag.Diagnostics,
) {
	actual, err := engine.Version(ctx)
	if err != nil {
		diags.AddError("Cannot reach the engine", err.Error())
		return
	}
	match := MatchVersion(t.Described, actual)
	if match == "" {
		WarnUnknownVersion(t.Described, actual, diags)
		return
	}
	lacks := func(versions []string) bool { return versions != nil && !slices.Contains(versions, match) }
	detail := func(versions []string) string {
		return fmt.Sprintf("It needs engine version %s, and this engine is %s. Remove it or upgrade the engine; "+
			"for a vendor's build, set the provider's engine_version.",
			strings.Join(versions, " or "), actual)
	}
	if lacks(t.Versions) {
		diags.AddError("This engine lacks "+t.Name, detail(t.Versions))
		return
	}
	changed := t.Fields.Where(func(f attr.Field) bool { return !tfvalue.Equal(config[f.Name], prior[f.Name]) })
	changed.Walk(config, path.Empty(), func(d attr.Declared) {
		// An explicit default is accepted, because an older engine behaves that way too.
		if lacks(d.Versions) && !tfvalue.Equal(d.Written, d.Default) {
			diags.AddAttributeError(d.At, fmt.Sprintf("This engine lacks %s", d.At), detail(d.Versions))
		}
	})
}

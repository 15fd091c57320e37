package generic

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Support tells which fields an engine's version has. The zero value supports all fields.
type Support struct {
	// versions holds the spec's version that matches the engine's. For an unknown version, it holds the spec's
	// versions just before and after it.
	versions []string
	known    bool
}

// Support returns which fields the engine has. It may request the engine's version.
func (t *Type) Support(ctx context.Context, engine Engine) (Support, error) {
	actual, err := engine.Version(ctx)
	if err != nil {
		return Support{}, err
	}
	if match := MatchVersion(t.Described, actual); match != "" {
		return Support{versions: []string{match}, known: true}, nil
	}
	return Support{versions: neighbours(t.Described, actual)}, nil
}

// neighbours returns the releases next to a version. Described is in ascending order.
func neighbours(described []string, actual string) []string {
	have, err := version.NewVersion(actual)
	if err != nil {
		return nil
	}
	var found []string
	for _, name := range described {
		release, err := version.NewVersion(name)
		if err != nil {
			continue // a vendor's build
		}
		if release.GreaterThan(have) {
			return append(found, name)
		}
		found = []string{name}
	}
	return found
}

// Omits reports whether a value must not be sent, because the engine lacks the
// field. An engine of an unknown version still gets any value but the default.
func (s Support) Omits(f attr.Field, value tftypes.Value) bool {
	if f.Versions == nil || s.versions == nil {
		return false
	}
	if slices.ContainsFunc(s.versions, func(name string) bool { return slices.Contains(f.Versions, name) }) {
		return false
	}
	return s.known || tfvalue.Known(f.Default) && tfvalue.Equal(value, f.Default)
}

// Prune returns a copy of values in which every value that [Support.Omits] is null, at any depth.
func (s Support) Prune(fields attr.Fields, values tfvalue.Object) tfvalue.Object {
	pruned := maps.Clone(values)
	for _, f := range fields {
		if tfvalue.Known(values[f.Name]) {
			pruned[f.Name] = s.prune(f, values[f.Name])
		}
	}
	return pruned
}

func (s Support) prune(f attr.Field, value tftypes.Value) tftypes.Value {
	switch {
	case s.Omits(f, value):
		return f.None()
	case !tfvalue.Known(value) || !value.IsFullyKnown() || !f.Fields.Versioned():
		return value
	case f.Nesting == attr.Map:
		entries := tfvalue.AsObject(value)
		for key, entry := range entries {
			entries[key] = s.Prune(f.Fields, tfvalue.AsObject(entry)).Value(f.Fields.ObjectType())
		}
		return entries.Value(f.Type)
	}
	objects := f.Objects(value)
	for i := range objects {
		objects[i] = s.Prune(f.Fields, objects[i])
	}
	return f.Value(objects...)
}

// Supported removes the values that the engine does not support from the changes, also inside lists. If the
// plan passed [Type.CheckVersion], only default values are ever removed.
func (t *Type) Supported(ctx context.Context, engine Engine, changes attr.Changes) (attr.Changes, error) {
	if !slices.ContainsFunc(changes, func(c attr.Change) bool { return c.Versioned() }) {
		return changes, nil
	}
	support, err := t.Support(ctx, engine)
	if err != nil {
		return nil, err
	}
	supported := changes.Where(func(c attr.Change) bool { return !support.Omits(c.Field, c.Value) })
	for i, c := range supported {
		supported[i].Value = support.prune(c.Field, c.Value)
	}
	return supported, nil
}

// KeepUnsupported restores the prior value of an attribute that an upgrade removed from the engine, and warns
// about it. Otherwise the attribute would show drift that no apply can repair. The engine's version is
// requested only if such a value has changed.
func (t *Type) KeepUnsupported(
	ctx context.Context, engine Engine, read, prior tfvalue.Object, diags *diag.Diagnostics,
) {
	for _, f := range t.Fields {
		old := prior[f.Name]
		if f.Versions == nil || f.Mode == attr.Computed || !tfvalue.Known(old) || tfvalue.Equal(old, read[f.Name]) {
			continue
		}
		support, err := t.Support(ctx, engine)
		if err != nil || !support.known || !support.Omits(f, old) {
			continue
		}
		read[f.Name] = old
		diags.AddWarning(fmt.Sprintf("This engine no longer has %s of %s", f.Name, t.Name),
			"The attribute has no effect since the engine's upgrade. Remove it from the configuration.")
	}
}

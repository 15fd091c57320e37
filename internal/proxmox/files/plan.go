package files

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	attribute "github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// plannedFile is what the plans of uploads, downloads and images have in common.
type plannedFile struct {
	// name is the file's name as the configuration spells it, or "" while that is unknown.
	name    string
	content string
	// overwriteAttribute names the attribute that lets a create overwrite an existing file.
	overwriteAttribute string
	// sizeAttribute names the attribute that is unknown in a plan that writes the file.
	sizeAttribute string
}

// plan checks where the file goes, and announces what it overwrites.
func (f plannedFile) plan(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	// OpenTofu plans a replacement a second time, as a create.
	if plan.Diagnostics.HasError() || len(plan.Replace) > 0 && plan.Planned.String("id") == plan.Prior.String("id") {
		return
	}
	planned, id := plan.Planned, plan.Planned.String("id")
	isNew := plan.Prior == nil || len(plan.Replace) > 0
	mayTakeOver := planned.Bool(f.overwriteAttribute) || planned.Unknown(f.overwriteAttribute)
	free, lookupErr := true, error(nil)
	if isNew && mayTakeOver {
		free, lookupErr = isFree(ctx, c, planned)
	}
	switch {
	case !free:
		// The effect is only possible, because in a replacement the file is gone by the time OpenTofu plans again.
		plan.Effects = effect.List{
			{Kind: effect.Overwrite, ID: id, Name: "the file", Reason: f.overwriteAttribute, Possible: true},
		}
	case !isNew && planned.Unknown(f.sizeAttribute):
		plan.Effects = effect.List{
			{
				Kind:     effect.Overwrite,
				ID:       id,
				Name:     "the file",
				Size:     plan.Prior.Int(f.sizeAttribute),
				Reason:   "its source",
				Possible: !plan.Prior.Bool("outdated") && hasUnknownSource(planned),
			},
		}
	}
	node := planned.String("node_name")
	if c == nil || node == "" || !planned.Known("datastore_id") {
		return
	}
	f.checkNameClash(ctx, c, plan, isNew)
	if !isNew {
		return
	}
	if name, err := c.CheckStorage(ctx, node, planned.String("datastore_id"), f.content); err != nil {
		plan.Diagnostics.AddAttributeError(attribute.Root(name), "Cannot store the file there", err.Error()+".")
		return
	}
	if id == "" || len(plan.Effects) == 0 {
		return
	}
	switch {
	case lookupErr == nil:
		plan.WarnOfFinding(fmt.Sprintf("File %s exists, and will be overwritten", id), fmt.Sprintf(
			"It then belongs to this resource, and is deleted with it. Set %s = false to refuse instead.",
			f.overwriteAttribute))
	case !c.IsPlanned(planned.String("datastore_id")):
		plan.WarnOfFinding(fmt.Sprintf("File %s may be overwritten", id),
			fmt.Sprintf("The plan cannot tell whether it exists: %v", lookupErr))
	}
}

// warnOfUnknownFormat says why the plan lacks the id of an image, whose name ends in its format.
func warnOfUnknownFormat(plan *generic.Planning, source string, err error) {
	plan.WarnOfFinding("The format of the image in "+source+" is not known yet",
		fmt.Sprintf("The apply reads it again to choose the file's name. It cannot be used now: %v", err))
}

func hasUnknownSource(planned tfvalue.Object) bool {
	for _, name := range []string{"source_raw", "source_file", "file_mode"} {
		if !tfvalue.Null(planned[name]) && !planned[name].IsFullyKnown() {
			return true
		}
	}
	return false
}

// checkNameClash refuses a new file that would be stored under the same name as another file of this plan. The
// cluster allows only some characters in a name, and replaces the others with underscores.
func (f plannedFile) checkNameClash(ctx context.Context, c *engine.Client, plan *generic.Planning, isNew bool) {
	id, node := plan.Planned.String("id"), plan.Planned.String("node_name")
	if _, byAPI := apiContent[f.content]; !byAPI || id == "" || f.name == "" {
		return
	}
	if isNew && strings.ContainsFunc(f.name, func(r rune) bool { return r > unicode.MaxASCII }) {
		plan.Diagnostics.AddWarning(
			fmt.Sprintf("File %q will be stored as %s", f.name, id),
			`Proxmox VE keeps only ASCII letters, digits, "_", "." and "-" in such a name. `+
				`Set file_name to choose another.`,
		)
	}
	for _, other := range c.ExpectFile(id, engine.ExpectedFile{Node: node, Name: f.name, New: isNew}) {
		// Two files that are both in state are left alone, since an error would block their destroy.
		clashes := other.Name != f.name && (isNew || other.New)
		if clashes && (other.Node == node || c.IsOnSharedStorage(ctx, node, id)) {
			plan.Diagnostics.AddError("Two files would get the same file_name", fmt.Sprintf(
				`%q and %q would both be stored as %s. Set a file_name of ASCII letters, digits, "_", "." and "-".`,
				other.Name, f.name, id))
			return
		}
	}
}

// isFree reports whether writing a new file certainly costs nobody's data: the storage lacks it, or this run made
// it. The second case keeps the plan during apply the same, when two resources write one file.
// An error says why the storage could not tell.
func isFree(ctx context.Context, c *engine.Client, planned tfvalue.Object) (bool, error) {
	if c == nil || !planned.Known("node_name") || !planned.Known("id") {
		return false, nil
	}
	_, err := fileStore{client: c}.find(ctx, &generic.Request{Values: planned})
	if errors.Is(err, generic.ErrNotFound) || c.HasBegunFile(ctx, planned.String("node_name"), planned.String("id")) {
		return true, nil
	}
	return false, err
}

// findBeforeCreate looks for a file that is about to be created. The context that it returns allows overwriting
// a file that this run has made.
func (s fileStore) findBeforeCreate(ctx context.Context, req *generic.Request) (context.Context, error) {
	node, id := req.Values.String("node_name"), req.Values.String("id")
	_, err := s.find(ctx, req)
	if errors.Is(err, generic.ErrNotFound) {
		s.client.BeginFile(ctx, node, id)
	} else if s.client.HasBegunFile(ctx, node, id) {
		ctx = effect.Allow(ctx, effect.Effect{Kind: effect.Overwrite, ID: id})
	}
	return ctx, err
}

func destroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	size := max(values.Int("size"), values.Int("file_size"))
	return effect.List{{Kind: effect.DeleteData, ID: values.String("id"), Name: "the file", Size: size}}
}

// deleteToOverwrite deletes the file before it is downloaded again, because a node cannot overwrite a file.
func (s fileStore) deleteToOverwrite(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	if err := effect.Check(ctx, effect.Overwrite, id); err != nil {
		return err
	}
	ctx = effect.Allow(generic.WithWarnings(ctx, req.Diagnostics), effect.Effect{Kind: effect.Delete, ID: id})
	return s.client.DeleteVolume(ctx, req.Values.String("node_name"), id)
}

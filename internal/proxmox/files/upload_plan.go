package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	attribute "github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

var errOneSource = errors.New("write either one source_file block or one source_raw block")

func hasSource(values tfvalue.Object) bool {
	return slices.ContainsFunc([]string{"source_file", "source_raw"}, func(name string) bool {
		return values.Unknown(name) || len(values.Objects(name)) > 0
	})
}

func validateUpload(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Unknown("source_file") || config.Unknown("source_raw") {
		return
	}
	if len(config.Objects("source_file"))+len(config.Objects("source_raw")) > 1 {
		addInvalid(diags, "source_raw", errOneSource)
	}
	if _, err := image.ParseChecksum(config.String("source_file.checksum")); err != nil {
		addInvalid(diags, "source_file.checksum", err)
	}
	length := int64(len(config.String("source_raw.data")))
	if size := config.Int("source_raw.resize"); size > 0 && size < length {
		addInvalid(diags, "source_raw.resize", fmt.Errorf("it can only pad, and data has %d bytes", length))
	}
}

// sourceName returns the file name that follows from the source, and whether it is known yet.
func sourceName(values tfvalue.Object) (string, bool) {
	location := values.String("source_file.path")
	switch {
	case values.Known("source_raw.file_name"):
		return values.String("source_raw.file_name"), true
	case values.Unknown("source_file.file_name"):
		return "", false
	case values.String("source_file.file_name") != "":
		return values.String("source_file.file_name"), true
	case isURL(location):
		return nameInURL(location), true
	}
	return filepath.Base(location), values.Known("source_file.path")
}

func guessContent(name string) string {
	if strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") {
		return "snippets"
	}
	for content, rule := range apiContent {
		if rule.pattern.MatchString(name) {
			return content
		}
	}
	if unpacked := image.UnpackedName(name); unpacked != name && checkImportable(unpacked) == nil {
		return importContent
	}
	return ""
}

func planUpload(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if !hasSource(plan.Config) {
		// Only an imported file needs no source, for as long as it stays where it is.
		if plan.Prior == nil || hasSource(plan.Prior) || len(plan.Replace) > 0 {
			addInvalid(plan.Diagnostics, "source_raw", errOneSource)
		}
		return
	}
	completeUpload(ctx, c, plan)
	name, _ := sourceName(plan.Planned)
	plannedFile{
		name: name, content: plan.Planned.String("content_type"),
		overwriteAttribute: "overwrite", sizeAttribute: "file_size",
	}.plan(ctx, c, plan)
}

// completeUpload fills in the computed attributes of the plan, and checks that the provider can store the file.
func completeUpload(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	planName(ctx, c, plan)
	if plan.Diagnostics.HasError() {
		return
	}
	if plan.Prior != nil && !tfvalue.Equal(plan.Planned["id"], plan.Prior["id"]) {
		plan.Replace = append(plan.Replace, "id")
	}
	if len(plan.Replace) == 0 && !needsWriting(plan.Planned, plan.Prior) {
		return
	}
	markUnknown(plan, "file_size", "source_size", "file_tag", "file_modification_date")
	plan.Planned["outdated"] = tfvalue.Bool(false)
	content := plan.Planned.String("content_type")
	if _, byAPI := apiContent[content]; byAPI || content == "" || c == nil {
		return
	}
	if _, hasSSH := c.SSH(); !hasSSH {
		plan.Diagnostics.AddAttributeError(attribute.Root("content_type"),
			fmt.Sprintf("Storing %s content needs SSH", content),
			"The API cannot store it, and the provider has no SSH credentials. "+
				"For cloud-init, put the text in the VM's initialization.user_data instead, "+
				"which needs only an API token. Otherwise give the provider an ssh block "+
				"with a username, and a password, private_key or agent.")
	}
}

// planName works out content_type, file_name and id from the source.
func planName(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	planned := plan.Planned
	name, known := sourceName(planned)
	if !known {
		// The name will probably stay the same. If it does not, the file must be replaced, so that is planned.
		markUnknown(plan, "id", "file_name")
		return
	}
	// The content type in state may come from an earlier configuration, so it is kept until the source's name
	// changes.
	priorName, hadSource := sourceName(plan.Prior)
	if plan.Config.Null("content_type") && (!planned.Known("content_type") || hadSource && name != priorName) {
		guessed := cmp.Or(guessContent(name), guessContent(planned.String("source_file.path")))
		content := cmp.Or(guessed, planned.String("content_type"))
		if content == "" {
			addInvalid(plan.Diagnostics, "content_type",
				fmt.Errorf("the name %q does not tell the content type; set it", name))
			return
		}
		planned["content_type"] = tfvalue.String(content)
	}
	if !planned.Known("content_type") || !planned.Known("datastore_id") {
		markUnknown(plan, "id", "file_name")
		return
	}
	check := checkName(planned.String("content_type"), name)
	if planned.String("content_type") == importContent && planned.Object("source_file") != nil {
		check = checkImportable(name)
	}
	if check != nil {
		addInvalid(plan.Diagnostics, "content_type", check)
		return
	}
	if err := nameUpload(ctx, c, planned, plan.Prior); err != nil {
		markUnknown(plan, "id", "file_name") // Another resource may still write the source.
		if planned.Known("source_file.path") {
			warnOfUnknownFormat(plan, "source_file.path", err)
		}
	}
}

// nameUpload sets id and file_name. It fails if they depend on a source that cannot be read.
func nameUpload(ctx context.Context, c *engine.Client, values, prior tfvalue.Object) error {
	name, _ := sourceName(values)
	if values.String("content_type") == importContent {
		var err error
		if name, err = importName(ctx, uploadSource(c, values), name, prior.String("id")); err != nil {
			return err
		}
	}
	id := volumeID(values, name)
	_, _, name = engine.SplitVolume(id)
	values["id"], values["file_name"] = tfvalue.String(id), tfvalue.String(name)
	return nil
}

// needsWriting reports whether the file must be written. It does not read the source, so that OpenTofu's
// second plan agrees with the first.
func needsWriting(planned, prior tfvalue.Object) bool {
	if prior == nil || prior.Bool("outdated") {
		return true
	}
	if imported := prior.Object("source_file") == nil && prior.Object("source_raw") == nil; imported {
		// Only the size can tell whether the stored file is the declared one.
		if planned.Object("source_raw") == nil {
			return false
		}
		return !planned.Known("source_raw.data") || int64(len(rawContent(planned))) != prior.Int("file_size")
	}
	inputs := []string{"source_raw.data", "source_raw.resize", "source_file.path", "source_file.checksum", "file_mode"}
	changes := func(name string) bool { return planned.Unknown(name) || planned.String(name) != prior.String(name) }
	return slices.ContainsFunc(inputs, changes)
}

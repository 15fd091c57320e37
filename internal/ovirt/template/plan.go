package template

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/disk"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

const (
	latestVersion = "latest_version_id"
	imageVersions = "image_versions"
	imageDomain   = "image.storage_domain_id"
)

var (
	origin  = disk.Origin{URL: "image.url", File: "image.file", Checksum: "image.checksum"}
	sources = []string{"vm_id", "image", "ova"}
)

func validate(config tfvalue.Object, diags *diag.Diagnostics) {
	if slices.ContainsFunc(sources, config.Known) {
		generic.RequireOne(sources...)(config, diags)
	}
	origin.Validate(config, diags)
	if config.Known("image") && !origin.IsSet(config) {
		diags.AddAttributeError(path.Root("image"), "Missing image.url or image.file", "Set one of them.")
	}
	if config.Known("ova.path") && !strings.HasPrefix(ovaPath(config), "/") {
		diags.AddAttributeError(path.Root("ova"), "Invalid ova.path",
			"Give the absolute path of the file on the host, such as /var/tmp/appliance.ova.")
	}
	refuse := func(name, source, reason string) {
		if config.Known(source) && config.Known(name) && !tfvalue.Empty(config[name]) {
			diags.AddAttributeError(path.Root(name), fmt.Sprintf("%s conflicts with %s", name, source),
				fmt.Sprintf("%s Remove %s.", reason, name))
		}
	}
	refuse("base_template_id", "image", "A template from an image adds its own versions when the image changes.")
	refuse("base_template_id", "ova", "The engine cannot import an OVA as a version.")
	refuse("seal", "ova", "The engine does not seal what it imports.")
}

func plan(ctx context.Context, c *engine.Client, p *generic.Planning) {
	hasOtherSource := !p.Config.Null("image") || !p.Config.Null("ova")
	if hasOtherSource && p.Config.Null("vm_id") {
		p.Planned["vm_id"] = tfvalue.OptionalString("")
	}
	switch {
	case p.Prior == nil && !hasOtherSource && p.Config.Null("vm_id"):
		p.Diagnostics.AddAttributeError(path.Root("vm_id"), "Missing vm_id, image or ova",
			"Set one of them to create this ovirt_template. Only an imported one can leave all out.")
	case p.Planned.Null("image") || len(p.Replace) > 0:
	case p.Prior == nil:
		planLeftoversOfCreate(ctx, c, p)
	default:
		planVersion(p)
		planLeftoversOfUpdate(p)
	}
}

// planVersion decides which version will hold the configured image. An unknown latest_version_id tells the
// apply to find or add one.
func planVersion(p *generic.Planning) {
	if id := p.Prior.Object(imageVersions).String(declaredKey(p.Planned)); id != "" {
		p.Planned[latestVersion] = tfvalue.String(id)
		return
	}
	if needsVersion(p.Prior, p.Planned) {
		markUnknown(p, latestVersion)
		markUnknown(p, imageVersions)
		markUnknown(p, "status")
	}
}

func needsVersion(prior, planned tfvalue.Object) bool {
	hasChecksum := func(values tfvalue.Object) bool {
		return values.Unknown(origin.Checksum) || !origin.ChecksumOf(values).IsZero()
	}
	switch {
	case !prior.Known("image"):
		// After an import, only the marks can show that the image is another one.
		wasImported := !prior.Known("vm_id")
		return !wasImported || hasChecksum(planned) && len(prior.Object(imageVersions)) > 0
	case !prior.Known(latestVersion):
		return true // Someone has deleted the version.
	case hasChecksum(planned) && !hasChecksum(prior):
		return true // Nothing shows that the version has this checksum.
	}
	sameDomain := strings.EqualFold(prior.String(imageDomain), planned.String(imageDomain))
	return !sameDomain || len(origin.Changes(prior, planned)) > 0
}

func markUnknown(p *generic.Planning, name string) {
	p.Planned[name] = tfvalue.UnknownOf(p.Type.Fields.Get(name).Type)
}

// planLeftoversOfUpdate announces the removal of a builder that the refresh found.
func planLeftoversOfUpdate(p *generic.Planning) {
	for _, e := range effect.OnDestroy(p.Prior) {
		if e.Name == builderVMName || e.Name == builderDiskName {
			e.Reason = leftoverReason
			p.Effects = append(p.Effects, e)
		}
	}
	if len(p.Effects) > 0 {
		markUnknown(p, imageVersions) // The run may have finished its version.
		warnOfLeftovers(p)
	}
}

// planLeftoversOfCreate asks the engine, as there is no state. The effects are only possible, because the
// destroy of a tainted template may have removed the builder by the time OpenTofu plans again.
func planLeftoversOfCreate(ctx context.Context, c *engine.Client, p *generic.Planning) {
	possible := effect.List{{Kind: effect.Delete, Possible: true}}
	clusterIsKnown := p.Config.Known("cluster_id") || p.Config.Null("cluster_id") && p.Planned.Known(imageDomain)
	if c == nil || !clusterIsKnown || !p.Planned.Known("name") {
		p.Effects = possible
		return
	}
	clusterID, err := clusterForImage(ctx, c, p.Planned)
	if err != nil {
		return // The apply reports the error, unless another resource has mended it by then.
	}
	leftovers, err := builderFor(c, p.Planned.String("name"), clusterID).leftovers(ctx)
	// After an error the apply looks again, and the guard keeps it from deleting what it finds.
	if err == nil && len(leftovers) > 0 {
		p.Effects = possible
		warnOfLeftovers(p)
	}
}

func warnOfLeftovers(p *generic.Planning) {
	detail := "This plan deletes that temporary VM and its disk."
	warn := p.Diagnostics.AddWarning
	if p.Prior == nil {
		warn = p.WarnOfFinding
		detail += " If that run also made the template, it is deleted and made again."
	}
	warn(fmt.Sprintf("An earlier run left the builder of template %q", p.Planned.String("name")),
		detail+" If another run is still building the template, let it end first.")
}

package vm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// templateDiskSet describes the disks that a new VM gets from its template.
type templateDiskSet struct {
	disks []Disk
	// copies lists the storage domains that hold each disk, by id.
	copies map[string][]string
	// hidden is true if the template may have disks that the login cannot see. The engine lists
	// none for a login whose permission is on the template alone.
	hidden bool
}

func templateDisks(ctx context.Context, client *engine.Client, template string) (templateDiskSet, error) {
	in := templateDiskSet{copies: map[string][]string{}}
	if template == engine.BlankTemplateID {
		return in, nil
	}
	params := api.ListTemplateDiskAttachmentsParams{Follow: new("disk")}
	attachments, err := engine.LookupList(ctx, client, api.ListTemplateDiskAttachments(template, params))
	for _, attachment := range attachments {
		d := Disk{ID: attachment.GetID()}
		d.readAttachment(attachment)
		in.disks = append(in.disks, d)
		in.copies[d.ID] = engine.DiskDomainIDs(attachment.Disk)
	}
	if err != nil || len(in.disks) > 0 {
		return in, err
	}
	info, err := client.Info(ctx)
	in.hidden = !info.Admin
	return in, err
}

// uncheckedOverrides converts the override blocks without checking them, for a template whose disks are hidden.
func uncheckedOverrides(planned tfvalue.Object) []wire.Object {
	var attachments []wire.Object
	for _, block := range planned.Objects(overrideBlock) {
		w := overrideSpec(block)
		disk := &api.Disk{ID: new(w.DiskID.Value)}
		if !planned.Bool("clone") || w.Format.Set || w.Sparse.Set {
			format, sparse := w.layout(formatCow, true)
			disk.Format = new(api.DiskFormat(format))
			disk.Sparse = new(sparse)
		}
		if w.Domain.Set {
			disk.StorageDomains = engine.DomainList(w.Domain.Value)
		}
		attachments = append(attachments, rest.Encode(&api.DiskAttachment{Disk: disk}))
	}
	return attachments
}

// checkHiddenTemplate refuses a non-default format for the boot disk of a template whose disks are hidden.
// Asking for a format needs the id of the template's disk.
func checkHiddenTemplate(want Desired, planned tfvalue.Object, diags *diag.Diagnostics) {
	for key, w := range want.Disks {
		unusual := w.Format.differs(formatCow) || w.Sparse.differs(true)
		if unusual && w.Bootable.Value && !w.DiskID.given() && tfvalue.Empty(planned[overrideBlock]) {
			diskError(diags, key, fmt.Sprintf("This login cannot choose the format of disk %q of %s", key, want.label()),
				"The engine hides the template's disks from it. Leave out format and sparse, or set clone = true and "+
					"name the template's disk in a %s block.", overrideBlock)
		}
	}
}

// overridesDisks reports whether the configuration may say how an inherited disk is to be made.
func overridesDisks(want Desired, planned tfvalue.Object) bool {
	for _, w := range want.Disks {
		// An entry with only a size and a domain is usually a new disk. If it is not, the disk is moved later.
		placesInherited := w.Domain.Set && (w.Bootable.Value || !w.Size.Set)
		if !w.DiskID.Set && (w.Format.Set || w.Sparse.Set || w.Alias.Set || placesInherited) {
			return true
		}
	}
	return !tfvalue.Empty(planned[overrideBlock])
}

// diskSpecs returns the declared values of each inherited disk, by id. An entry of "disks" takes precedence over
// an override block.
func (in templateDiskSet) diskSpecs(want Desired, planned tfvalue.Object) (map[string]DiskSpec, diskBinding, error) {
	specs := map[string]DiskSpec{}
	for _, block := range planned.Objects(overrideBlock) {
		w := overrideSpec(block)
		if _, known := in.copies[w.DiskID.Value]; w.DiskID.Set && !known {
			return nil, diskBinding{}, fmt.Errorf("%s names the disk %s, and the template's disks are: %s",
				overrideBlock, w.DiskID.Value, listDisks(in.disks))
		}
		specs[w.DiskID.Value] = w
	}
	bound, err := bindDisks(VM{Disks: in.disks}, want)
	for key, d := range bound.disks {
		w := want.Disks[key]
		block := specs[d.ID]
		specs[d.ID] = DiskSpec{
			Alias: w.Alias, Domain: either(w.Domain, block.Domain),
			Format: either(w.Format, block.Format), Sparse: either(w.Sparse, block.Sparse),
		}
	}
	return specs, bound, err
}

func either[T comparable](first, second Option[T]) Option[T] {
	if first.given() {
		return first
	}
	return second
}

// overrides returns the disk attachments for the request that creates the VM. The engine takes either all of
// the template's disks or none.
func (in templateDiskSet) overrides(want Desired, planned tfvalue.Object) ([]wire.Object, error) {
	if in.hidden {
		return uncheckedOverrides(planned), nil
	}
	specs, _, err := in.diskSpecs(want, planned)
	if err != nil || len(specs) == 0 {
		return nil, err
	}
	var attachments []wire.Object
	for _, d := range in.disks {
		w := specs[d.ID]
		format, sparse := formatCow, true
		if planned.Bool("clone") {
			if w.moves(d) && d.Sparse {
				// The other domain may be block storage, where only cow can be sparse.
				d.Format = formatCow
			}
			format, sparse = w.layout(d.Format, d.Sparse)
		}
		attachments = append(attachments, rest.Encode(&api.DiskAttachment{Disk: &api.Disk{
			ID:             new(d.ID),
			Alias:          new(w.Alias.or(d.Alias)),
			Format:         new(api.DiskFormat(format)),
			Sparse:         new(sparse),
			StorageDomains: engine.DomainList(w.Domain.or(d.Domain)),
		}}))
	}
	return attachments, nil
}

// check fails the plan of a new VM whose disks cannot be as declared.
func (in templateDiskSet) check(want Desired, planned tfvalue.Object, diags *diag.Diagnostics) {
	if in.hidden {
		checkHiddenTemplate(want, planned, diags)
		return
	}
	specs, bound, err := in.diskSpecs(want, planned)
	if err != nil {
		diags.AddError("Cannot match the disks of "+want.label()+" to its template's", err.Error()+".")
		return
	}
	bound.checkNew(VM{Disks: in.disks}, want, diags)
	if planned.Bool("clone") || planned.Unknown("clone") {
		return
	}
	for _, d := range in.disks {
		at := path.Root(overrideBlock)
		if key := bound.keyOf(d); key != "" {
			at = path.Root("disks").AtMapKey(key)
		}
		switch w := specs[d.ID]; {
		case w.Format.differs(formatCow) || w.Sparse.differs(true):
			diags.AddAttributeError(at, fmt.Sprintf("The disk %q of a thin VM can only be cow and sparse", d.Alias),
				"It is a layer on the template's disk. Set clone = true to give the VM a full copy in another format.")
		case w.Domain.Set && !slices.Contains(in.copies[d.ID], w.Domain.Value):
			diags.AddAttributeError(at, fmt.Sprintf("The disk %q of a thin VM must be where its template's is", d.Alias),
				fmt.Sprintf("The template's disk is on storage domain %s. Set clone = true, or copy that disk to %s first.",
					strings.Join(in.copies[d.ID], " and "), w.Domain.Value))
		}
	}
}

// warnOfThinMoves warns if a thin disk is to move to a domain that has no copy of its template's disk. This is
// not an error, because the move may be the repair of an outside change.
func (p *plan) warnOfThinMoves(ctx context.Context, client *engine.Client) {
	bound, _ := bindDisks(p.have, p.want) // Steps has reported its error.
	moving := slices.DeleteFunc(bound.keys, func(key string) bool {
		d := bound.disks[key]
		isCopy := d.Mark.Replaces != "" || d.Bootable && p.mayRebuild()
		return !d.FromTemplate || isCopy || !p.want.Disks[key].moves(d)
	})
	if len(moving) == 0 {
		return
	}
	in, err := templateDisks(ctx, client, p.prior.String("effective_template_id"))
	domains := slices.Concat(slices.Collect(maps.Values(in.copies))...)
	if err != nil || len(domains) == 0 {
		return
	}
	for _, key := range moving {
		if d, w := bound.disks[key], p.want.Disks[key]; !slices.Contains(domains, w.Domain.Value) {
			guest.Warn(p.diags, p.want.notice(fmt.Sprintf("is thin, so the engine will refuse to move disk %q", key),
				"The disk is a layer on its template's, which is not on storage domain %s. "+
					"Copy the template's disk there first, or set storage_domain_id to %s.",
				w.Domain.Value, d.Domain)...)
		}
	}
}

package vm

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

func diskError(diags *diag.Diagnostics, key, summary, detail string, args ...any) {
	diags.AddAttributeError(path.Root("disks").AtMapKey(key), summary, fmt.Sprintf(detail, args...))
}

// check fails the plan for edits that the engine cannot make. It never fails because of an outside change,
// since that would also block a destroy.
func (b diskBinding) check(have VM, want Desired, diags *diag.Diagnostics) {
	for _, key := range b.keys {
		if d, bound := b.disks[key]; bound && d.ID != b.rebuilt {
			checkEdit(key, d, have, want, diags)
		}
	}
	b.checkNew(have, want, diags)
}

// checkNew fails the plan if a key's new disk cannot be created, or if the key may mean an imported disk.
func (b diskBinding) checkNew(have VM, want Desired, diags *diag.Diagnostics) {
	unmatched := disksWhere(have.Disks, func(d Disk) bool {
		return d.Imported && b.keyOf(d) == "" && !isKubernetesVolume(d.Alias)
	})
	for _, key := range b.keysNeedingNewDisk(want) {
		w := want.Disks[key]
		d := b.newDisk(key, have, want)
		switch {
		case w.Alias.Unknown || w.Bootable.Unknown || want.Name == "":
			// The key may still match a disk once its values are known.
		case have.PriorDisks == nil && len(unmatched) > 0:
			diskError(diags, key, fmt.Sprintf("Cannot tell which disk of %s is %q", want.label(), key),
				"No disk matches this key, and no key matches %s. If it is one of those, set its alias or disk_id. "+
					"If it is a new disk, apply once without it.", listDisks(unmatched))
		case d.Size == 0 && !w.Size.Unknown:
			diskError(diags, key, fmt.Sprintf("A new disk of %s needs a size", want.label()),
				"%s matches no disk that the VM has or gets from its template. "+
					"Set size to make one, or disk_id to attach one.", diskPath(key))
		case d.Domain == "" && !w.Domain.Unknown:
			diskError(diags, key, fmt.Sprintf("A new disk of %s needs a storage domain", want.label()),
				"Set storage_domain_id in %s: there is no boot disk whose domain it could share.", diskPath(key))
		}
	}
}

// checkEdit fails the plan if an entry asks its existing disk to shrink, to grow while read-only, or to
// change its format.
func checkEdit(key string, d Disk, have VM, want Desired, diags *diag.Diagnostics) {
	w := want.Disks[key]
	previous := have.PriorDisks[key]
	if d.Key != key {
		if _, restored := have.PriorDisks[key]; restored || d.Format == formatCow && d.Sparse {
			// A restored disk is taken as it is. A cow, sparse disk may only look that way because of a
			// snapshot.
			return
		}
		previous = DiskSpec{}
	}
	if w.Size.Set && w.Size.Value < previous.Size.Value && w.Size.Value < d.Size {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot shrink", key, want.label()),
			"The disk is %s and the configuration asks for %s. Set size back to %s or more, or add a new disk.",
			attr.FormatSize(d.Size), attr.FormatSize(w.Size.Value), attr.FormatSize(previous.Size.Value))
	}
	staysReadOnly := d.Presence == attached && d.ReadOnly && w.ReadOnly.or(true) && !w.ReadOnly.Unknown
	if w.grows(d) && staysReadOnly {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot grow while it is read-only", key, want.label()),
			"Set size back to %s, or apply the new size with read_only = false.", attr.FormatSize(d.Size))
	}
	if d.Format == "" {
		return
	}
	formatEdited := w.Format.differs(previous.Format.Value) && w.Format.differs(d.Format)
	sparseEdited := w.Sparse.differs(previous.Sparse.or(d.Sparse)) && w.Sparse.differs(d.Sparse)
	if formatEdited || sparseEdited {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot change its format", key, want.label()),
			"The disk has format = %q and sparse = %t, and the engine cannot change that in place. "+
				"Set them back, or add a new disk.", d.Format, d.Sparse)
	}
}

// checkLayouts refuses new disks with a combination of format and sparse that their storage does not support.
func (p *plan) checkLayouts(ctx context.Context, client *engine.Client, bound diskBinding, have VM) {
	for _, key := range bound.keysNeedingNewDisk(p.want) {
		d := bound.newDisk(key, have, p.want)
		at := path.Root("disks").AtMapKey(key).AtName("sparse")
		if w := p.want.Disks[key]; w.Format.Unknown || w.Sparse.Unknown || w.Domain.Unknown || !w.Sparse.Set {
			continue
		}
		summary := fmt.Sprintf("Disk %q of %s cannot have format = %q with sparse = %t",
			key, p.want.label(), d.Format, d.Sparse)
		if d.Format == formatCow && !d.Sparse {
			p.refuse(at, summary, `A cow disk is always sparse. Set format = "raw", or leave sparse out.`)
		}
		if d.Format != formatRaw || !d.Sparse || d.Domain == "" {
			continue
		}
		domain, _ := engine.Lookup(ctx, client, api.GetStorageDomain(d.Domain)) // checkLinks reports a missing one.
		if storage := domain.GetStorage().GetType(); storage == api.StorageTypeIscsi || storage == api.StorageTypeFcp {
			p.refuse(at, summary, fmt.Sprintf(`The domain %q is block storage, where only format = "cow" can be sparse.`,
				domain.GetName()))
		}
	}
}

package vm

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
)

func diskError(diags *diag.Diagnostics, key, summary, detail string, args ...any) {
	diags.AddAttributeError(path.Root("disks").AtMapKey(key), summary, fmt.Sprintf(detail, args...))
}

// check fails the plan for the edits that the engine cannot make. An outside
// change never does, since that would block destroy too.
func (b binding) check(have VM, want Wish, diags *diag.Diagnostics) {
	for _, key := range b.keys {
		if d, bound := b.disks[key]; bound {
			checkEdit(key, d, have, want, diags)
		}
	}
	b.checkNew(have, want, diags)
}

// checkNew fails the plan for a key whose disk cannot, or perhaps should not, be made.
func (b binding) checkNew(have VM, want Wish, diags *diag.Diagnostics) {
	unmatched := disksWhere(have.Disks, func(d Disk) bool {
		return d.Found && b.keyOf(d) == "" && !kubernetesVolume(d.Alias)
	})
	for _, key := range b.making(want) {
		w, d := want.Disks[key], b.draft(key, have, want)
		switch {
		case w.Alias.Unknown || w.Bootable.Unknown || want.Name == "":
			// It may yet match a disk.
		case have.Formerly == nil && len(unmatched) > 0:
			diskError(diags, key, fmt.Sprintf("Cannot tell which disk of %s is %q", want.title(), key),
				"No disk matches this key, and no key matches %s. If it is one of those, set its alias or disk_id. "+
					"If it is a new disk, apply once without it.", listDisks(unmatched))
		case d.Size == 0 && !w.Size.Unknown:
			diskError(diags, key, fmt.Sprintf("A new disk of %s needs a size", want.title()),
				"%s matches no disk that the VM has or gets from its template. Set size to make one, or disk_id to attach one.", diskPath(key))
		case d.Domain == "" && !w.Domain.Unknown:
			diskError(diags, key, fmt.Sprintf("A new disk of %s needs a storage domain", want.title()),
				"Set storage_domain_id in %s: there is no boot disk whose domain it could share.", diskPath(key))
		}
	}
}

func checkEdit(key string, d Disk, have VM, want Wish, diags *diag.Diagnostics) {
	w := want.Disks[key]
	former, sameDisk := have.Formerly[key], d.Key == key
	if !sameDisk {
		if _, restored := have.Formerly[key]; restored || d.Format == formatCow && d.Sparse {
			// A snapshot makes any disk read so.
			return
		}
		former = DiskWish{}
	}
	if w.Size.Set && w.Size.Value < former.Size.Value && w.Size.Value < d.Size {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot shrink", key, want.title()),
			"The disk is %s and the configuration asks for %s. Set size back to %s or more, or add a new disk.",
			attr.FormatSize(d.Size), attr.FormatSize(w.Size.Value), attr.FormatSize(former.Size.Value))
	}
	if w.grows(d) && d.Presence == attached && d.ReadOnly && w.ReadOnly.or(true) && !w.ReadOnly.Unknown {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot grow while it is read-only", key, want.title()),
			"Set size back to %s, or apply the new size with read_only = false.", attr.FormatSize(d.Size))
	}
	if d.Format == "" {
		return
	}
	if w.Format.differs(former.Format.Value) && w.Format.differs(d.Format) ||
		w.Sparse.differs(former.Sparse.or(d.Sparse)) && w.Sparse.differs(d.Sparse) {
		diskError(diags, key, fmt.Sprintf("Disk %q of %s cannot change its format", key, want.title()),
			"The disk has format = %q and sparse = %t, and the engine cannot change that in place. Set them back, or add a new disk.", d.Format, d.Sparse)
	}
}

package vm

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// overrideBlock is the block with which oVirt/ovirt v2 says where and how a template's disk is copied.
const overrideBlock = "template_disk_attachment_override"

// overrideSpec reads one block.
func overrideSpec(block tfvalue.Object) DiskSpec {
	w := readDiskSpec(block)
	if provisioning := block.String("provisioning"); provisioning != "" {
		w.Sparse = Option[bool]{Value: provisioning == "sparse", Set: true}
	}
	return w
}

// overridden returns the override block and the disk that it describes, or a nil block. The engine keeps no
// link from a copy to the template's disk, so they can be paired only if there is exactly one of each. An
// entry of "disks" for that disk takes precedence.
func overridden(disks []Disk, blocks tftypes.Value) (tfvalue.Object, Disk) {
	inherited := disksWhere(disks, func(d Disk) bool { return (d.FromTemplate || d.Imported) && !d.Spare })
	all := tfvalue.AsObjects(blocks)
	if len(inherited) != 1 || len(all) != 1 || !inherited[0].FromTemplate || inherited[0].Key != "" {
		return nil, Disk{}
	}
	return all[0], inherited[0]
}

// readOverride updates a block's declared storage domain to the one that its disk is on.
func readOverride(values tfvalue.Object, disks []Disk) {
	if block, d := overridden(disks, values[overrideBlock]); block.Known("storage_domain_id") && d.Domain != "" {
		block["storage_domain_id"] = tfvalue.String(d.Domain)
		values[overrideBlock] = fields().Get(overrideBlock).Value(block)
	}
}

func (b diskBinding) overrideSteps(have VM, want Desired) steps {
	block, d := overridden(have.Disks, want.Settings[overrideBlock])
	w := DiskSpec{Domain: overrideSpec(block).Domain}
	if !w.moves(d) || b.keyOf(d) != "" || d.ID == b.rebuilt {
		return nil
	}
	return updateDiskSteps(overrideBlock, d, w)
}

// warnOverride warns if an edit of the override blocks cannot be applied to the VM.
func (p *plan) warnOverride() {
	before, _ := overridden(p.private.Disks, p.prior[overrideBlock])
	after, _ := overridden(p.private.Disks, p.planned[overrideBlock])
	onlyMoves := before != nil && after != nil &&
		tfvalue.Equal(before["format"], after["format"]) && tfvalue.Equal(before["provisioning"], after["provisioning"])
	if p.changes(overrideBlock) && !onlyMoves && !tfvalue.Empty(p.planned[overrideBlock]) {
		guest.Warn(p.diags, p.want.notice("cannot take all of the change to "+overrideBlock,
			"A disk's format is fixed once it is made, and of several disks the engine cannot say "+
				"which is the copy of which. To move or grow a disk, declare it in disks.")...)
	}
}

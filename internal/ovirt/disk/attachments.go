package disk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachmentsField is the name of the list in the engine's collection of attachments.
const attachmentsField = "disk_attachment"

// attachmentsStore manages several attachments of one VM. Its document normally holds only the
// attachments that have a block. If the resource detaches unmanaged disks, the document holds all
// attachments, so that the plan shows the unmanaged ones being removed.
type attachmentsStore struct {
	generic.Store
	client *engine.Client
}

// blockFor returns the attachment block of a disk, or nil.
func blockFor(values tfvalue.Object, diskID string) tfvalue.Object {
	for _, block := range values.Objects("attachment") {
		if block.String("disk_id") == diskID {
			return block
		}
	}
	return nil
}

func (s attachmentsStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attachments, err := s.client.ListAttachments(ctx, req.Values.String("vm_id"))
	if err != nil {
		return nil, err
	}
	managed := []wire.Object{}
	for _, attachment := range attachments {
		id := attachment.GetID()
		if detachesUnmanaged(req.Values) || blockFor(req.Values, id) != nil || blockFor(req.Prior, id) != nil {
			managed = append(managed, rest.Encode(attachment))
		}
	}
	return wire.Object{attachmentsField: managed, attachedAttribute: diskIDs(attachments)}, nil
}

func detachesUnmanaged(values tfvalue.Object) bool {
	return values.Bool("detach_unmanaged") || values.Bool("remove_unmanaged")
}

func diskIDs(attachments []*api.DiskAttachment) []string {
	ids := make([]string, len(attachments))
	for i, attachment := range attachments {
		ids[i] = attachment.GetID()
	}
	return ids
}

func (s attachmentsStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	current, err := s.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	req.Current = current
	// A failure leaves nothing in the state, so the next apply continues with what is attached.
	// A tainted resource would be replaced, which would detach those disks first.
	return nil, s.Update(ctx, req)
}

func (s attachmentsStore) Update(ctx context.Context, req *generic.Request) error {
	current := map[string]wire.Object{}
	var toDetach []wire.Object
	for _, attachment := range req.Current.Objects(attachmentsField) {
		id := attachment.String("id")
		if blockFor(req.Values, id) != nil {
			current[id] = attachment
			continue
		}
		// Check them all first, so that a disk attached after the plan stops the apply before any write.
		if err := effect.Check(ctx, effect.Detach, id); err != nil {
			return err
		}
		toDetach = append(toDetach, attachment)
	}
	for _, attachment := range toDetach {
		if err := s.detach(ctx, req, attachment.String("id")); err != nil {
			return fmt.Errorf("taking disk %q off the VM: %w", attachment.String("disk.alias"), err)
		}
	}
	// A VM has one bootable disk at most, so the old one must lose the flag first.
	blocks := req.Values.Objects("attachment")
	slices.SortStableFunc(blocks, func(a, b tfvalue.Object) int { return cmp.Compare(bootRank(a), bootRank(b)) })
	for _, block := range blocks {
		if err := s.applyBlock(ctx, req, block, current[block.String("disk_id")]); err != nil {
			return fmt.Errorf("attaching disk %s: %w", block.String("disk_id"), err)
		}
	}
	return nil
}

func bootRank(block tfvalue.Object) int {
	if block.Bool("bootable") {
		return 1
	}
	return 0
}

// detach detaches a disk. With remove_unmanaged it also deletes the disk, unless another VM uses it.
func (s attachmentsStore) detach(ctx context.Context, req *generic.Request, diskID string) error {
	err := s.client.DetachDisk(ctx, req.Values.String("vm_id"), diskID)
	if err != nil || !req.Values.Bool("remove_unmanaged") {
		return err
	}
	users, err := s.client.OtherDiskUsers(ctx, diskID, "")
	if err != nil {
		return engine.IgnoreNotFound(err)
	}
	if users.Any() {
		req.Diagnostics.AddWarning(fmt.Sprintf("Disk %s was detached, but not deleted", diskID),
			"Another VM has it too.")
		return nil
	}
	return s.client.DeleteDisk(ctx, diskID)
}

// applyBlock makes an attachment match its block. If current is nil, it attaches the disk.
func (s attachmentsStore) applyBlock(
	ctx context.Context, req *generic.Request, block tfvalue.Object, current wire.Object,
) error {
	fields := req.Type.Fields.Get("attachment").Fields
	body, _, err := fields.Changes(block, fields.Decode(current, nil)).Encode()
	if err != nil || len(body) == 0 {
		return err
	}
	vmID := req.Values.String("vm_id")
	change := rest.Decode[*api.DiskAttachment](body)
	if current == nil {
		return s.client.AttachDisk(ctx, vmID, change)
	}
	return changeAttachment(ctx, s.client, vmID, rest.Decode[*api.DiskAttachment](current), change)
}

func (s attachmentsStore) Delete(ctx context.Context, req *generic.Request) error {
	for _, block := range req.Values.Objects("attachment") {
		if err := s.client.DetachDisk(ctx, req.Values.String("vm_id"), block.String("disk_id")); err != nil {
			return fmt.Errorf("detaching disk %s: %w", block.String("disk_id"), err)
		}
	}
	return nil
}

func validateAttachments(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Bool("detach_unmanaged") && config.Bool("remove_unmanaged") {
		diags.AddAttributeError(path.Root("remove_unmanaged"), "Conflicting attributes",
			"Set detach_unmanaged to keep the other disks, or remove_unmanaged to delete them, but not both.")
	}
	seen := map[string]bool{}
	for _, block := range config.Objects("attachment") {
		id := block.String("disk_id")
		if block.Known("disk_id") && seen[id] {
			diags.AddAttributeError(path.Root("attachment"), "A disk is listed twice",
				fmt.Sprintf("Keep one attachment block for disk %s.", id))
		}
		seen[id] = true
	}
}

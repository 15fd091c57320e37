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
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachmentsField is the list in the engine's collection of attachments.
const attachmentsField = "disk_attachment"

// attachmentsStore keeps several attachments of one VM. Its document holds
// only those that are its business: the listed ones, or all if it is to clear
// the others away, so that the plan shows them leaving.
type attachmentsStore struct {
	generic.Store
	client *engine.Client
}

func blockFor(values tfvalue.Object, diskID string) tfvalue.Object {
	for _, block := range values.Objects("attachment") {
		if block.String("disk_id") == diskID {
			return block
		}
	}
	return nil
}

func (s attachmentsStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	attachments, err := s.client.Attachments(ctx, req.Values.String("vm_id"))
	all := diskIDs(attachments)
	if !detachesUnmanaged(req.Values) {
		attachments = slices.DeleteFunc(attachments, func(a wire.Object) bool {
			return blockFor(req.Values, a.String("id")) == nil && blockFor(req.Prior, a.String("id")) == nil
		})
	}
	return wire.Object{attachmentsField: attachments, attachedAttribute: all}, err
}

func detachesUnmanaged(values tfvalue.Object) bool {
	return values.Bool("detach_unmanaged") || values.Bool("remove_unmanaged")
}

func diskIDs(attachments []wire.Object) []string {
	ids := make([]string, len(attachments))
	for i, attachment := range attachments {
		ids[i] = attachment.String("id")
	}
	return ids
}

func (s attachmentsStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	// A failure leaves nothing in state: the next apply takes up what is attached,
	// where replacing a tainted resource would detach it first.
	var err error
	if req.Current, err = s.Read(ctx, req); err != nil {
		return nil, err
	}
	return nil, s.Update(ctx, req)
}

func (s attachmentsStore) Update(ctx context.Context, req *generic.Request) error {
	current := map[string]wire.Object{}
	var leaving []wire.Object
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
		leaving = append(leaving, attachment)
	}
	for _, attachment := range leaving {
		if err := s.detach(ctx, req, attachment.String("id")); err != nil {
			return fmt.Errorf("taking disk %q off the VM: %w", attachment.String("disk.alias"), err)
		}
	}
	// A VM has one bootable disk at most, so the old one gives way first.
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

// applyBlock makes one attachment, which current is nil for if it is new, as its block says.
func (s attachmentsStore) applyBlock(ctx context.Context, req *generic.Request, block tfvalue.Object, current wire.Object) error {
	fields, vmID := req.Type.Fields.Get("attachment").Fields, req.Values.String("vm_id")
	body, _, err := fields.Changes(block, fields.Decode(current, nil)).Encode()
	switch {
	case err != nil || len(body) == 0:
		return err
	case current != nil:
		return changeAttachment(ctx, s.client, vmID, current, body)
	}
	_, err = s.client.AddAttachment(ctx, vmID, body)
	return err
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
			diags.AddAttributeError(path.Root("attachment"), "A disk is listed twice", fmt.Sprintf("Keep one attachment block for disk %s.", id))
		}
		seen[id] = true
	}
}

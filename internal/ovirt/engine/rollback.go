package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// InPreview reports whether the VM shows this snapshot in place of its own state.
func InPreview(snapshot *api.Snapshot) bool {
	return snapshot.GetSnapshotStatus() == api.SnapshotStatusInPreview
}

// IsStateBeforePreview reports whether an entry of a VM's snapshots holds the state that a preview has replaced.
func IsStateBeforePreview(snapshot *api.Snapshot) bool {
	return snapshot.GetSnapshotType() == api.SnapshotTypePreview
}

// RollBack takes a stopped VM back to a snapshot. That destroys the later snapshots, and the images that the
// snapshot lacks. With memory, the VM's next start resumes from the memory that the snapshot holds.
//
// It previews the snapshot and then commits it, because the engine's own restore hides which of the two failed.
// A preview that is under way is undone first.
func (c *Client) RollBack(ctx context.Context, vmID, snapshotID string, memory bool) error {
	snapshots, err := c.settledSnapshots(ctx, vmID)
	if err == nil && slices.ContainsFunc(snapshots, InPreview) {
		err = c.endPreview(ctx, vmID, api.UndoSnapshotVm(vmID, nil), "undo the earlier preview")
	}
	if err == nil {
		err = c.preview(ctx, vmID, snapshotID, memory)
	}
	if err != nil {
		return err
	}
	err = c.endPreview(ctx, vmID, api.CommitSnapshotVm(vmID, nil), "commit the snapshot")
	if !errors.As(err, new(*Fault)) {
		return err
	}
	if undoErr := c.endPreview(ctx, vmID, api.UndoSnapshotVm(vmID, nil), "undo the preview"); undoErr != nil {
		return fmt.Errorf("%w. The VM still previews the snapshot: %w", err, undoErr)
	}
	return fmt.Errorf("%w. The preview was undone, so the VM is as it was", err)
}

func (c *Client) preview(ctx context.Context, vmID, snapshotID string, memory bool) error {
	ctx = TrackWrites(ctx)
	body := &api.Action{Snapshot: &api.Snapshot{ID: &snapshotID}, RestoreMemory: &memory}
	began := LookupInList(c, api.ListVmSnapshots(vmID), IsStateBeforePreview)
	if _, err := Post(ctx, c, api.PreviewSnapshotVm(vmID, body), began); err != nil {
		return fmt.Errorf("could not preview the snapshot: %w", err)
	}
	c.jobFailed(ctx) // This only waits, since the snapshots show the outcome to every login.
	snapshots, err := c.settledSnapshots(ctx, vmID)
	isShown := func(snapshot *api.Snapshot) bool { return InPreview(snapshot) && snapshot.GetID() == snapshotID }
	if err == nil && !slices.ContainsFunc(snapshots, isShown) {
		return c.JobError(ctx, "the engine failed to preview the snapshot")
	}
	return err
}

// endPreview commits or undoes a preview. The argument what completes "could not".
func (c *Client) endPreview(ctx context.Context, vmID string, request api.Request[*api.Action], what string) error {
	ctx = TrackWrites(ctx)
	began := func(ctx context.Context) (wire.Object, error) {
		snapshots, err := List(ctx, c, api.ListVmSnapshots(vmID))
		if err != nil || slices.ContainsFunc(snapshots, InPreview) {
			return nil, err
		}
		return rest.Encode(&api.Action{}), nil
	}
	if _, err := Post(ctx, c, request, began); err != nil {
		return fmt.Errorf("could not %s: %w", what, err)
	}
	// The engine logs a commit as complete even if its storage work fails, so only the job tells.
	failed := c.jobFailed(ctx)
	snapshots, err := c.settledSnapshots(ctx, vmID)
	if err == nil && (failed || slices.ContainsFunc(snapshots, InPreview)) {
		return c.JobError(ctx, "the engine failed to %s; check the VM's disks", what)
	}
	return err
}

// settledSnapshots lists a VM's snapshots once neither they, the VM nor its disks are locked.
func (c *Client) settledSnapshots(ctx context.Context, vmID string) (snapshots []*api.Snapshot, err error) {
	err = wait.Until(ctx, "the work on the snapshots of VM "+vmID, func(ctx context.Context) (bool, error) {
		vm, err := c.GetVM(ctx, vmID)
		if err != nil || vm.GetStatus() == api.VmStatusImageLocked {
			return false, err
		}
		attachments, err := c.ListAttachments(ctx, vmID)
		isLocked := func(attachment *api.DiskAttachment) bool { return attachment.GetDisk().GetStatus() == statusLocked }
		if err != nil || slices.ContainsFunc(attachments, isLocked) {
			return false, err
		}
		snapshots, err = List(ctx, c, api.ListVmSnapshots(vmID))
		isBusy := func(snapshot *api.Snapshot) bool { return snapshot.GetSnapshotStatus() == statusLocked }
		return !slices.ContainsFunc(snapshots, isBusy), err
	})
	return snapshots, err
}

// jobFailed waits for the last write's job, and reports whether it has failed. A login that may not list jobs
// cannot tell.
func (c *Client) jobFailed(ctx context.Context) bool {
	id, _ := lastWrite(ctx)
	var jobs []*api.Job
	has := func(status api.JobStatus) bool {
		return slices.ContainsFunc(jobs, func(job *api.Job) bool { return job.GetStatus() == status })
	}
	_ = wait.Until(ctx, "the job to end", func(ctx context.Context) (done bool, err error) {
		jobs, err = List(ctx, c, api.ListJobs(api.ListJobsParams{Search: new(searchTerm("correlation_id", id))}))
		return !has(api.JobStatusStarted), err
	})
	return has(api.JobStatusFailed)
}

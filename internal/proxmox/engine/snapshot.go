package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// CurrentSnapshot is the name under which the cluster lists the guest's present state among its snapshots.
const CurrentSnapshot = "current"

// maxSends limits how often a request is sent after lost responses.
const maxSends = 5

// Snapshot is a snapshot of a VM or a container.
type Snapshot struct {
	// Description has no white space at its end, since the cluster does not keep that.
	Name, Description string
	// Parent names the snapshot that this one follows, and is "" for the first.
	Parent string
	Time   time.Time
	// Memory is true if the snapshot holds the memory of the running VM.
	Memory bool
	// Unfinished is true while the snapshot is being taken or deleted, or after that has failed halfway.
	Unfinished bool
}

// SnapshotID returns the id of a guest's snapshot in effects, such as "100/before_upgrade".
func SnapshotID(guestID int64, name string) string { return fmt.Sprintf("%d/%s", guestID, name) }

// Snapshots lists a guest's snapshots, newest first. The listing is not cached. It fails with [ErrNotFound]
// if the guest is not on its node.
func (c *Client) Snapshots(ctx context.Context, guest Guest) ([]Snapshot, error) {
	listed, err := List(ctx, c, api.GetNodeGuestSnapshot(guest.Ref()))
	var snapshots []Snapshot
	parents := map[string]string{}
	for _, item := range listed {
		if item.GetName() == CurrentSnapshot {
			continue
		}
		parents[item.GetName()] = item.GetParent()
		snapshots = append(snapshots, Snapshot{
			Name: item.GetName(), Description: TrimDescription(item.GetDescription()), Parent: item.GetParent(),
			Time: time.Unix(item.GetSnaptime(), 0), Memory: item.GetVmstate(), Unfinished: item.Extra.Has("snapstate"),
		})
	}
	// Times are in whole seconds, so the number of ancestors decides between snapshots of the same second.
	depth := func(name string) (n int) {
		for ; name != "" && n <= len(parents); name = parents[name] {
			n++
		}
		return n
	}
	slices.SortFunc(snapshots, func(a, b Snapshot) int {
		return cmp.Or(b.Time.Compare(a.Time), depth(b.Name)-depth(a.Name), cmp.Compare(a.Name, b.Name))
	})
	return snapshots, err
}

// TrimDescription returns a description as [Snapshot] has it.
func TrimDescription(text string) string { return strings.TrimRight(text, " \t\r\n") }

// FindSnapshot returns a guest's snapshot by name, or nil if the guest has none of that name.
func (c *Client) FindSnapshot(ctx context.Context, guest Guest, name string) (*Snapshot, error) {
	snapshots, err := c.Snapshots(ctx, guest)
	if i := slices.IndexFunc(snapshots, func(s Snapshot) bool { return s.Name == name }); i >= 0 {
		return &snapshots[i], nil
	}
	return nil, err
}

// SnapshotConfig returns the settings that a snapshot holds.
func (c *Client) SnapshotConfig(ctx context.Context, guest Guest, name string) (wire.Object, error) {
	return Do(ctx, c, api.GetNodeGuestConfig(guest.Ref(), api.GetNodeGuestConfigParams{Snapshot: new(name)}).Raw())
}

// VolumesInSnapshot returns the volumes that one snapshot names, CD images included, ordered by slot.
func (c *Client) VolumesInSnapshot(ctx context.Context, guest Guest, name string) ([]VolumeUse, error) {
	config, err := c.SnapshotConfig(ctx, guest, name)
	var uses []VolumeUse
	for _, slot := range slices.Sorted(maps.Keys(config)) {
		if drive := config.String(slot); volumeSlot.MatchString(slot) {
			use := VolumeUse{Guest: guest, Volume: DriveVolume(drive), Slot: slot, Drive: drive, Snapshot: name}
			uses = append(uses, use)
		}
	}
	return uses, err
}

// CanSnapshot reports whether the storage and format of each of the guest's disks allow a snapshot.
func (c *Client) CanSnapshot(ctx context.Context, guest Guest) (bool, error) {
	params := api.GetNodeGuestFeatureParams{Feature: new("snapshot")}
	response, err := Do(ctx, c, api.GetNodeGuestFeature(guest.Ref(), params))
	return response.GetHasFeature(), err
}

// NoSnapshotsAdvice says what to do about a guest for which [Client.CanSnapshot] is false.
const NoSnapshotsAdvice = "Each of its disks must be on a storage with snapshots, such as LVM-thin, ZFS or Ceph, " +
	"or be a qcow2 file; a raw file, a plain LVM volume or a bind mount rules them out"

// CreateSnapshot takes the snapshot with this Name, Description and Memory, and waits for it.
//
// It sends the request again after a lost response, which is harmless because the cluster refuses a name that
// is taken. The snapshot then counts as ours if it has this description, so that must hold a random value.
// If another snapshot has the name, the error matches [ErrExists].
func (c *Client) CreateSnapshot(ctx context.Context, guest Guest, snapshot Snapshot) error {
	request := api.PostNodeGuestSnapshot(guest.Ref(), api.PostNodeGuestSnapshotParams{
		Snapname: new(snapshot.Name), Description: new(snapshot.Description),
	})
	if snapshot.Memory {
		request = request.With(wire.Object{"vmstate": true})
	}
	err := c.Run(ctx, request.Call)
	for sent := 1; errors.Is(err, ErrResponseLost) && sent < maxSends && ctx.Err() == nil; sent++ {
		err = c.Run(ctx, request.Call)
	}
	var failed *TaskError
	if !errors.As(err, &failed) {
		return err
	}
	if strings.Contains(failed.Exit, "snapshot feature is not available") {
		return fmt.Errorf("%s: %w", NoSnapshotsAdvice, err)
	}
	found, _ := c.FindSnapshot(ctx, guest, snapshot.Name) // If the listing fails, the task's error stands.
	switch {
	case found == nil || found.Unfinished:
		return err
	case found.Description != TrimDescription(snapshot.Description):
		return fmt.Errorf("a snapshot named %q %w", snapshot.Name, ErrExists)
	}
	return nil
}

// DescribeSnapshot changes a snapshot's description.
func (c *Client) DescribeSnapshot(ctx context.Context, guest Guest, name, description string) error {
	params := api.PutNodeGuestSnapshotConfigParams{Description: new(description)}
	return c.Run(transport.Repeatable(ctx), api.PutNodeGuestSnapshotConfig(guest.Ref(), name, params).Call)
}

// DeleteSnapshot deletes a snapshot, and succeeds if it is gone already. The guard checks its [SnapshotID].
func (c *Client) DeleteSnapshot(ctx context.Context, guest Guest, name string) error {
	err := c.Run(transport.Repeatable(ctx), api.DeleteNodeGuestSnapshotBySnapname(guest.Ref(), name).Call)
	if errors.As(err, new(*TaskError)) {
		if found, listErr := c.FindSnapshot(ctx, guest, name); listErr == nil && found == nil {
			return nil
		}
	}
	return err
}

// RollBack takes a guest back to a snapshot. It cuts the power of a guest that still runs, and a snapshot with
// memory leaves the guest running.
func (c *Client) RollBack(ctx context.Context, guest Guest, name string) error {
	taskType := map[Kind]string{QEMU: "qmrollback", LXC: "vzrollback"}[guest.Kind]
	_, err := c.runOnce(ctx, guest, taskType, api.PostNodeGuestSnapshotRollback(guest.Ref(), name))
	return err
}

package disk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The API can copy, migrate or grow a volume only through a VM, and it names a new volume after that VM's id.
// So a standalone disk is moved through a holder: a temporary VM whose id is the owner id of all standalone
// disks. Only one VM can have that id, so the holder also acts as a cluster-wide lock on moves.
//
// Destroying the holder would delete the disks in its slots. With the option to destroy unreferenced disks, it
// would delete every standalone disk. So the holder is protected, and it has a disk attached as a CD whenever
// no task needs it as a disk, because a destroy does not delete CDs.

const (
	holderName = "virtform-disk-move"
	holderLock = "standalone disk holder"
	// holderNotice is the start of the holder's description. The journal follows it.
	holderNotice = "DO NOT DELETE. This VM is moving a standalone disk, and deleting it can delete that disk and " +
		"every other standalone disk. Apply the configuration that has the disk again, which removes this VM.\n\n"
	// abandonedAfter is how long a move waits for another disk's holder that makes no progress.
	abandonedAfter = 20 * time.Second
)

var holderID = strconv.FormatInt(engine.DiskOwner, 10)

var errOwnerIDTaken = fmt.Errorf(
	"a guest has the id %s, and deleting it would delete every standalone disk; give it another id", holderID)

// journal describes a move, so that another run can finish it. It is stored in the holder's description.
type journal struct {
	// Token identifies the move. It proves that this run created the holder, even if the response was lost.
	Token string `json:"token"`
	// Node is where the move began.
	Node string `json:"node"`
	// Copy is true if the holder's slot gets a copy, and false if it gets the disk itself.
	Copy  bool          `json:"copy,omitempty"`
	Disks []journalDisk `json:"disks"`
	// Start lists the guests that the move shuts down.
	Start []int64 `json:"start,omitempty"`
	// Boot is the boot order of the guest that the disks are detached from.
	Boot string `json:"boot,omitempty"`
}

// journalDisk is a disk that moves. The holder's slot for it follows from its index.
type journalDisk struct {
	Source string        `json:"source"`
	Slots  []journalSlot `json:"slots,omitempty"`
}

// journalSlot is a guest's slot that had the disk, with its options.
type journalSlot struct {
	Guest int64  `json:"guest"`
	Key   string `json:"key"`
	Drive string `json:"drive"`
}

func slotsOf(uses []engine.VolumeUse) []journalSlot {
	var slots []journalSlot
	for _, use := range slotUses(uses) {
		slots = append(slots, journalSlot{use.Guest.ID, use.Slot, use.Drive})
	}
	return slots
}

// holder is the temporary VM, as it was last read.
type holder struct {
	client  *engine.Client
	guest   engine.Guest
	config  wire.Object
	journal journal
}

func holderSlot(index int) string { return "scsi" + strconv.Itoa(index) }

// volume returns the volume in the holder's slot for a disk, or "".
func (h *holder) volume(index int) string {
	return engine.DriveVolume(h.config.String(holderSlot(index)))
}

// isCD reports whether the slot of a disk is a CD drive.
func (h *holder) isCD(index int) bool {
	return strings.Contains(h.config.String(holderSlot(index)), "media=cdrom")
}

// indexOf returns the index of the disk that has this volume id before or after the move, or -1.
func (h *holder) indexOf(volume string) int {
	for i, disk := range h.journal.Disks {
		if disk.Source == volume || h.volume(i) == volume {
			return i
		}
	}
	return -1
}

// isMoving reports whether the holder was created to move this volume.
func (h *holder) isMoving(ctx context.Context, p location) bool {
	index := h.indexOf(p.volume)
	if index < 0 {
		return false
	}
	isSource := p == location{h.journal.Node, h.journal.Disks[index].Source}
	if isSource || p == (location{h.guest.Node, h.volume(index)}) {
		return true
	}
	storage, _, _ := findStorage(ctx, h.client, p.node, p.storage())
	return storage.Shared
}

func readHolder(ctx context.Context, c *engine.Client, guest engine.Guest) (*holder, error) {
	config, err := readConfig(ctx, c, guest)
	if err != nil {
		return nil, err
	}
	h := &holder{client: c, guest: guest, config: config}
	_, text, _ := strings.Cut(config.String("description"), "{")
	if json.Unmarshal([]byte("{"+text), &h.journal) != nil || h.journal.Token == "" || len(h.journal.Disks) == 0 {
		return nil, errOwnerIDTaken
	}
	return h, nil
}

// holderOf returns the holder of a volume's interrupted move, or nil. It does not wait.
func holderOf(ctx context.Context, c *engine.Client, p location) (*holder, error) {
	guest, found, err := c.Locate(ctx, engine.DiskOwner)
	if !found {
		return nil, err
	}
	h, err := readHolder(ctx, c, guest)
	if errors.Is(err, errOwnerIDTaken) || errors.Is(err, engine.ErrNotFound) || err == nil && !h.isMoving(ctx, p) {
		return nil, nil
	}
	return h, err
}

// idleHolder returns the holder once no task works on it, or nil if there is none.
func idleHolder(ctx context.Context, c *engine.Client) (*holder, error) {
	guest, found, err := waitUntilIdle(ctx, c, engine.DiskOwner)
	if err != nil || !found {
		return nil, err
	}
	return readHolder(ctx, c, guest)
}

// lockMoves waits until no other disk is being moved, and returns with this run's lock on moves held. If an
// earlier move of this volume was interrupted, it also returns that move's holder.
func lockMoves(ctx context.Context, c *engine.Client, p location) (own *holder, unlock func(), err error) {
	digest := ""
	changed := time.Now()
	err = wait.Until(ctx, "the move of another disk to end", func(ctx context.Context) (done bool, err error) {
		if unlock, err = c.Lock(ctx, holderLock); err != nil {
			return false, err
		}
		// The lock is released between tries, so that the other disk's own update can finish its move.
		defer func() {
			if !done || err != nil {
				unlock()
			}
		}()
		h, err := idleHolder(ctx, c)
		switch {
		case h == nil:
			return true, err
		case h.isMoving(ctx, p):
			own = h
			return true, nil
		case h.isObsolete(ctx):
			return true, h.remove(ctx)
		case h.config.String("digest") != digest:
			digest = h.config.String("digest")
			changed = time.Now()
		case time.Since(changed) > abandonedAfter:
			return false, fmt.Errorf("the move of %s is not finished, and only one disk moves at a time. "+
				"Wait for the run that moves it, or apply the configuration that has that disk again. "+
				"Do not delete VM %s",
				h.journal.Disks[0].Source, holderID)
		}
		return false, nil
	})
	return own, unlock, err
}

// isObsolete reports whether the holder is empty and its disk is gone. That happens if the request that
// creates the holder arrives late.
func (h *holder) isObsolete(ctx context.Context) bool {
	exists, err := volumeExists(ctx, h.client, location{h.journal.Node, h.journal.Disks[0].Source})
	return h.volume(0) == "" && !exists && err == nil
}

// withHolder creates the holder, calls work, and finishes the move whether or not work succeeds. It returns
// the location of the first disk. The caller must hold the lock from lockMoves.
func withHolder(ctx context.Context, c *engine.Client, j journal, work func(*holder) error) (location, error) {
	j.Token = uuid.NewString()
	h := &holder{client: c, journal: j}
	err := h.create(ctx)
	if err == nil {
		err = work(h)
	}
	var result location
	if err == nil {
		if result, err = h.finish(ctx, true); err == nil {
			return result, nil
		}
	}
	// Finishing may take as long as a migration, so the short cleanup timeout is used only if ctx has ended.
	if ctx.Err() != nil {
		cleanupCtx, cancel := cleanupContext(ctx)
		defer cancel()
		ctx = cleanupCtx
		h.abortTasks(ctx)
	}
	left, cleanupErr := idleHolder(ctx, c)
	if left != nil && left.journal.Token == j.Token {
		_, cleanupErr = left.finish(ctx, true)
	}
	if cleanupErr != nil {
		return result, unfinishedError{err, cleanupErr}
	}
	return result, err
}

// unfinishedError is a failed move that left its holder behind.
type unfinishedError struct{ cause, cleanup error }

func (e unfinishedError) Error() string {
	return fmt.Sprintf("%v\n\nThe move is not finished (%v). The data is safe, and the next apply finishes the move. "+
		"Do not delete VM %s, which holds the disk", e.cause, e.cleanup, holderID)
}

func (e unfinishedError) Unwrap() error { return e.cause }

func (h *holder) create(ctx context.Context) error {
	text, err := json.Marshal(h.journal)
	if err != nil {
		return err
	}
	return ensure(ctx, h.client, func(ctx context.Context) (*api.Call, error) {
		existing, err := idleHolder(ctx, h.client)
		switch {
		case err != nil:
			return nil, err
		case existing == nil:
			create := api.PostNodeQemu(h.journal.Node, api.PostNodeQemuParams{
				Vmid:        new(engine.DiskOwner),
				Name:        new(holderName),
				Description: new(holderNotice + string(text)),
				Protection:  new(true),
			})
			return &create.Call, nil
		case existing.journal.Token != h.journal.Token:
			return nil, errors.New("another run has just begun to move a standalone disk; " +
				"apply again when it has ended")
		}
		*h = *existing
		return nil, nil
	})
}

// abortTasks stops the holder's running copy or migration. The cluster then deletes the partial volume.
func (h *holder) abortTasks(ctx context.Context) {
	guest, found, _ := locateNow(ctx, h.client, engine.DiskOwner)
	if !found {
		return
	}
	tasks, _ := activeTasks(ctx, h.client, guest) // The caller waits for any task that is not stopped.
	for _, task := range tasks {
		if task.Type() == "qmconfig" || task.Type() == "qmigrate" {
			_ = h.client.Abort(ctx, task)
		}
	}
}

var errHolderGone = errors.New("someone removed VM " + holderID + " while it was moving the disk")

// ensure is like the function ensure, but reads the holder again before each call of next.
func (h *holder) ensure(ctx context.Context, next func() *api.Call) error {
	return ensure(effect.AllowOwn(ctx, holderID), h.client, func(ctx context.Context) (*api.Call, error) {
		now, err := idleHolder(ctx, h.client)
		if err != nil || now == nil || now.journal.Token != h.journal.Token {
			return nil, cmp.Or(err, errHolderGone)
		}
		*h = *now
		return next(), nil
	})
}

// edit returns the request for a change to the holder, or nil if there are no changes. The request has the
// digest, so the cluster carries it out at most once.
func (h *holder) edit(changes wire.Object) *api.Call {
	if len(changes) == 0 {
		return nil
	}
	changes["digest"] = h.config.String("digest")
	return new(api.PutNodeGuestConfig(h.guest.Ref()).With(changes).Call)
}

// copyTo copies the source to a storage. The holder gets the copy, and never refers to the source.
func (h *holder) copyTo(ctx context.Context, storage, format string) error {
	drive := fmt.Sprintf("%s:0,format=%s,import-from=%s", storage, format, h.journal.Disks[0].Source)
	return h.ensure(ctx, func() *api.Call {
		if h.volume(0) != "" {
			return nil
		}
		// Unlike a PUT, a POST runs the copy as a task.
		params := api.PostNodeQemuConfigParams{Digest: new(h.config.String("digest"))}
		edit := api.PostNodeQemuConfig(h.guest.Node, h.guest.ID, params).With(wire.Object{holderSlot(0): drive})
		return &edit.Call
	})
}

// attachDisks attaches the volumes to the holder as disks.
func (h *holder) attachDisks(ctx context.Context) error {
	return h.ensure(ctx, func() *api.Call {
		changes := wire.Object{}
		for i, disk := range h.journal.Disks {
			if h.volume(i) == "" || h.isCD(i) {
				changes[holderSlot(i)] = cmp.Or(h.volume(i), disk.Source)
			}
		}
		return h.edit(changes)
	})
}

// convertToCDs attaches the holder's disks as CDs instead, so that destroying the holder cannot delete them.
func (h *holder) convertToCDs(ctx context.Context) error {
	return h.ensure(ctx, func() *api.Call {
		changes := wire.Object{}
		for i := range h.journal.Disks {
			if h.volume(i) != "" && !h.isCD(i) {
				changes[holderSlot(i)] = h.volume(i) + ",media=cdrom"
			}
		}
		return h.edit(changes)
	})
}

// migrate moves the disks to another node. The cluster deletes the old volumes once the new ones are complete.
func (h *holder) migrate(ctx context.Context, node, storage string) error {
	if err := h.attachDisks(ctx); err != nil {
		return err
	}
	err := h.ensure(ctx, func() *api.Call {
		if h.guest.Node == node {
			return nil
		}
		params := api.PostNodeGuestMigrateParams{Target: new(node)}
		if storage != "" {
			params.Targetstorage = new(storage)
		}
		return new(api.PostNodeGuestMigrate(h.guest.Ref(), params).Call)
	})
	if err != nil {
		return err
	}
	return h.convertToCDs(ctx)
}

// remove destroys the holder without deleting any of its volumes.
func (h *holder) remove(ctx context.Context) error {
	if err := h.convertToCDs(ctx); err != nil {
		return err
	}
	// A destroy would delete a volume that is also listed as unused, or that is in a slot that someone added.
	volumes, err := h.client.GuestVolumes(ctx, h.guest)
	if err != nil {
		return err
	}
	isDisk := func(u engine.VolumeUse) bool { return !strings.Contains(u.Drive, "media=cdrom") }
	if index := slices.IndexFunc(volumes, isDisk); index >= 0 {
		return fmt.Errorf("removing VM %s would delete %s, which it has as %s",
			holderID, volumes[index].Volume, volumes[index].Slot)
	}
	err = h.ensure(ctx, func() *api.Call {
		if !h.config.Bool("protection") {
			return nil
		}
		return h.edit(wire.Object{"protection": false})
	})
	if err != nil {
		return err
	}
	err = h.ensure(ctx, func() *api.Call {
		params := api.DeleteNodeGuestByVmidParams{DestroyUnreferencedDisks: new(false), Purge: new(false)}
		return new(api.DeleteNodeGuestByVmid(h.guest.Ref(), params).Call)
	})
	if errors.Is(err, errHolderGone) {
		return nil
	}
	return err
}

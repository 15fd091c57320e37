package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ErrBackupLimit means that the storage holds as many backups of the guest as it keeps, and none may be pruned.
var ErrBackupLimit = errors.New("the storage keeps no more backups of this guest")

// BackupOptions says how to back a guest up.
type BackupOptions struct {
	// Mode is "snapshot", "suspend" or "stop".
	Storage, Mode, Compress string
	// Notes may use the cluster's variables, such as {{guestname}}.
	Notes     string
	Protected bool
	// Prune lets the storage's retention settings delete the guest's older backups.
	Prune bool
}

// Effects returns what a backup of the guest does besides adding an archive.
func (o BackupOptions) Effects(guestID int64) effect.List {
	var effects effect.List
	id := strconv.FormatInt(guestID, 10)
	if o.Mode != "snapshot" {
		effects = append(effects, effect.Effect{Kind: effect.Restart, ID: id})
	}
	if o.Prune {
		effects = append(effects, effect.Effect{Kind: effect.DeleteData, ID: o.Storage + ":backup/" + id})
	}
	return effects
}

// backupEffects is the guard's view of a backup request. The node's defaults may stop the guest and prune.
func backupEffects(params wire.Object) effect.List {
	prunes := !params.Has("remove") || params.Bool("remove")
	options := BackupOptions{Storage: params.String("storage"), Mode: params.String("mode"), Prune: prunes}
	return options.Effects(params.Int("vmid"))
}

// archiveInLog finds the archive's name in a backup's log, which is the only place that has it.
var archiveInLog = regexp.MustCompile(`creating (?:vzdump archive '(?:.*/)?|Proxmox Backup Server archive ')([^']+)'`)

// BackUp backs a guest up, and returns the archive's volume id, or "" if the task's log does not name it.
func (c *Client) BackUp(ctx context.Context, guest Guest, options BackupOptions) (string, error) {
	params := wire.Object{
		"vmid": strconv.FormatInt(guest.ID, 10), "storage": options.Storage, "mode": options.Mode,
		"compress": options.Compress, "remove": options.Prune,
	}
	if options.Notes != "" {
		params["notes-template"] = strings.NewReplacer(`\`, `\\`, "\r", "", "\n", `\n`).Replace(options.Notes)
	}
	if options.Protected {
		params["protected"] = true
	}
	task, err := c.runOnce(ctx, guest, "vzdump", api.PostNodeVzdump(guest.Node).With(params))
	var failed *TaskError
	if errors.As(err, &failed) && strings.Contains(failed.Error(), "max backup limit") {
		return "", fmt.Errorf("%w: %w", ErrBackupLimit, err)
	}
	if err != nil {
		return "", err
	}
	if match := archiveInLog.FindStringSubmatch(strings.Join(task.log(ctx), "\n")); match != nil {
		return options.Storage + ":backup/" + match[1], nil
	}
	return "", nil
}

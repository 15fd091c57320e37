package guestaction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest/actions"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wait"
)

// liveMode is the mode in which the guest keeps running.
const liveMode = "snapshot"

func backupAction() actions.Definition[target] {
	return actions.Definition[target]{
		Name: "backup",
		Description: "Backs a VM or container up, and waits until the archive is complete. It deletes no older " +
			"backup unless `prune` is set. The data source `proxmox_backups` lists the archives.",
		Arguments: actions.Join(actions.GroupArguments(), actions.Arguments{
			"datastore_id": actions.RequiredText("The storage for the archive, which must take `backup` content.",
				stringvalidator.LengthAtLeast(1)),
			"mode": actions.Text("With `snapshot`, the default, the guest keeps running. `suspend` pauses it meanwhile. "+
				"`stop` shuts it down, and starts it again.", stringvalidator.OneOf(liveMode, "suspend", "stop")),
			"compress": actions.Text("`zstd`, the default, `gzip`, `lzo`, or `0` for none.",
				stringvalidator.OneOf("zstd", "gzip", "lzo", "0")),
			"notes": actions.Text("A note to store with the archive. Proxmox VE replaces the variables `guestname`, " +
				"`vmid`, `node` and `cluster` where they stand in double braces."),
			"protected": actions.Flag("Protects the archive from being pruned or deleted."),
			"prune": actions.Flag("Afterwards deletes the guest's older backups that the storage's retention settings " +
				"do not keep. Without it, a storage that keeps only a number of backups refuses one more."),
		}),
		Timeout: "12h",
		Plan:    planBackup,
		Risk:    backupRisk,
		Run:     backUp,
	}
}

func backupOptions(arguments tfvalue.Object) engine.BackupOptions {
	return engine.BackupOptions{
		Storage:   arguments.String("datastore_id"),
		Mode:      cmp.Or(arguments.String("mode"), liveMode),
		Compress:  cmp.Or(arguments.String("compress"), "zstd"),
		Notes:     arguments.String("notes"),
		Protected: arguments.Bool("protected"),
		Prune:     arguments.Bool("prune"),
	}
}

func backupRisk(arguments tfvalue.Object) string {
	var risks []string
	if arguments.Unknown("mode") || backupOptions(arguments).Mode != liveMode {
		risks = append(risks, "pause or restart a guest")
	}
	if arguments.Unknown("prune") || arguments.Bool("prune") {
		risks = append(risks, "delete older backups")
	}
	return strings.Join(risks, ", and ")
}

func planBackup(ctx context.Context, c *actions.Call[target]) error {
	options := backupOptions(c.Arguments)
	if options.Mode != liveMode && c.IsUp() {
		summary := map[string]string{"stop": "will restart for its backup", "suspend": "will pause for its backup"}
		c.Warn(ctx, summary[options.Mode], fmt.Sprintf("The action has mode = %q.", options.Mode))
	}
	if options.Prune {
		c.Warn(ctx, "may lose older backups", fmt.Sprintf("The action has prune = true, so it deletes those that "+
			"the retention settings of storage %q do not keep.", options.Storage))
	}
	_, err := c.Guest.Client.CheckStorage(ctx, c.Guest.Node, options.Storage, "backup")
	return err
}

func backUp(ctx context.Context, c *actions.Call[target]) error {
	options := backupOptions(c.Arguments)
	write := func(ctx context.Context) error {
		return c.Guest.WhenUnlocked(ctx, func(g engine.Guest) error {
			c.Report("is being backed up to storage %q", options.Storage)
			archive, err := c.Guest.Client.BackUp(effect.Allow(ctx, options.Effects(g.ID)...), g, options)
			switch {
			case errors.Is(err, engine.ErrBackupLimit):
				return fmt.Errorf("set prune = true to replace the oldest backup, or delete one first, because %w", err)
			case errors.As(err, new(*wait.Error)):
				return fmt.Errorf("%w. The node may still finish the backup", err)
			case err == nil:
				c.Report("has the new backup %s", cmp.Or(archive, "on storage "+options.Storage))
			}
			return err
		})
	}
	run := c.InTurn
	if options.Mode == liveMode {
		run = c.Alone
	}
	return run(ctx, func() error { return c.Step(ctx, write) })
}

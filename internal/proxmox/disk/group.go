package disk

import (
	"context"
	"strconv"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// inRestartGroups runs a move in the turn of each restart group that it takes a member of down. The move
// must take the holder's lock only after that, as a member that migrates with its disks does.
func inRestartGroups(ctx context.Context, c *engine.Client, uses []engine.VolumeUse, move func() error) error {
	var restarted []guest.Member
	seen := map[int64]bool{}
	for _, use := range slotUses(uses) {
		id := use.Guest.ID
		if seen[id] || effect.Check(ctx, effect.Restart, strconv.FormatInt(id, 10)) != nil {
			continue
		}
		seen[id] = true
		live, err := c.LiveStatus(ctx, use.Guest.Kind, use.Guest.Node, id)
		if err != nil {
			return err
		}
		if member := live.Member(); member.Power == guest.Running {
			restarted = append(restarted, member)
		}
	}
	return c.Groups.InTurn(ctx, restarted, c.GroupMembers, move)
}

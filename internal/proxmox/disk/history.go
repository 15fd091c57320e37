package disk

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// A move renames a volume, and only the log of the move's task links the old name to the new one.

// maxTasks bounds how many tasks of one kind are searched on each node.
const maxTasks = 100

var (
	copiedLine   = regexp.MustCompile(`create full clone of drive (?:(\w+) )?\(([^)]+)\)`)
	createdLine  = regexp.MustCompile(`successfully created disk '([^']+)'`)
	targetLine   = regexp.MustCompile(`starting migration of VM \d+ to node '([^']+)'`)
	migratedLine = regexp.MustCompile(`volume '([^']+)' is '([^']+)' on the target`)
)

// loggedMove is a move that a task's log reports.
type loggedMove struct {
	started  int64
	from, to location
	// guest and slot say where to look if the log does not name the new volume.
	guest int64
	slot  string
}

// searchTasks returns where the latest move of a volume took it, or the zero location if there was no move.
func (t *tracker) searchTasks(ctx context.Context, p location, sourceKept bool) (location, error) {
	moves, err := t.loggedMoves(ctx, p.node)
	same := func(a, b location) bool {
		if a.volume != b.volume || a.node == b.node {
			return a == b
		}
		storage, _, _ := findStorage(ctx, t.client, a.node, a.storage())
		return storage.Shared
	}
	for i, move := range moves {
		switch {
		case same(move.to, p):
			return location{}, nil // Older tasks are about another volume with this name.
		case !same(move.from, p):
			continue
		case move.slot != "":
			return t.copyInSlot(ctx, move.guest, move.slot), nil
		}
		// When a move is undone, its copy is deleted, and a later move may use the copy's name again.
		later := slices.Clone(moves[:i])
		slices.Reverse(later)
		next := slices.IndexFunc(later, func(m loggedMove) bool { return same(m.from, move.to) || same(m.to, move.to) })
		if next >= 0 && same(later[next].to, move.to) {
			return location{}, nil
		}
		if sourceKept {
			if uses, _ := usesOf(ctx, t.client, move.to, false); len(slotUses(uses)) == 0 {
				return location{}, nil
			}
		}
		return move.to, nil
	}
	return location{}, err
}

// loggedMoves returns the cluster's moves since the disk was recorded, newest first.
func (t *tracker) loggedMoves(ctx context.Context, home string) ([]loggedMove, error) {
	nodes, err := t.client.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	var moves []loggedMove
	for _, node := range nodes {
		if !node.Online {
			continue
		}
		for _, query := range []api.GetNodeTasksParams{{Typefilter: new("qmmove")}, {Vmid: new(engine.DiskOwner)}} {
			query.Limit = new(int64(maxTasks))
			query.Since = new(max(0, t.since.Unix()))
			more, nodeErr := t.movesOn(ctx, node.Name, query)
			moves = append(moves, more...)
			if nodeErr != nil && node.Name == home {
				err = nodeErr
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b loggedMove) int { return int(b.started - a.started) })
	return moves, err
}

func (t *tracker) movesOn(ctx context.Context, node string, query api.GetNodeTasksParams) ([]loggedMove, error) {
	tasks, err := t.client.ListTasks(ctx, node, query)
	var moves []loggedMove
	for _, task := range tasks {
		if !task.Succeeded || !slices.Contains([]string{"qmmove", "qmconfig", "qmigrate"}, task.Type()) {
			continue
		}
		log, err := task.Log(ctx)
		if err != nil {
			return moves, err
		}
		moves = append(moves, parseMoves(node, task, log)...)
	}
	return moves, err
}

func parseMoves(node string, task engine.Task, log string) []loggedMove {
	var moves []loggedMove
	if target := targetLine.FindStringSubmatch(log); target != nil {
		for _, line := range migratedLine.FindAllStringSubmatch(log, -1) {
			from, to := location{node, line[1]}, location{target[1], line[2]}
			moves = append(moves, loggedMove{started: task.StartTime(), from: from, to: to})
		}
		return moves
	}
	copied := copiedLine.FindStringSubmatch(log)
	if copied == nil {
		return nil
	}
	move := loggedMove{started: task.StartTime(), from: location{node, copied[2]}}
	if created := createdLine.FindStringSubmatch(log); created != nil {
		move.to = location{node, engine.DriveVolume(created[1])}
	} else {
		move.guest, _ = strconv.ParseInt(task.Object(), 10, 64)
		move.slot = copied[1]
	}
	return []loggedMove{move}
}

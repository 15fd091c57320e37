package snapshot

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// A new snapshot's description ends with a random token, which proves whose it is after a lost response.
const tokenStart = "virtform-create-"

var tokenLine = regexp.MustCompile(`\s*` + tokenStart + `[0-9a-f-]{36}$`)

// NewToken returns a token for [Take].
func NewToken() string { return tokenStart + uuid.NewString() }

// withoutToken returns a description as its author wrote it.
func withoutToken(description string) string { return tokenLine.ReplaceAllString(description, "") }

// Take takes a snapshot with the token in its description. [RemoveToken] must follow.
func Take(ctx context.Context, m *driver.Machine, snapshot engine.Snapshot, token string) error {
	snapshot.Description = strings.TrimPrefix(engine.TrimDescription(snapshot.Description)+"\n"+token, "\n")
	return m.WhenUnlocked(ctx, func(g engine.Guest) error { return m.Client.CreateSnapshot(ctx, g, snapshot) })
}

// RemoveToken gives a snapshot that [Take] has taken its plain description.
func RemoveToken(ctx context.Context, m *driver.Machine, snapshot engine.Snapshot) error {
	return describe(ctx, m, snapshot.Name, snapshot.Description)
}

func describe(ctx context.Context, m *driver.Machine, name, description string) error {
	return m.OnItsNode(ctx, func(g engine.Guest) error {
		return m.Client.DescribeSnapshot(ctx, g, name, engine.TrimDescription(description))
	})
}

// List returns a guest's snapshots, newest first.
func List(ctx context.Context, m *driver.Machine) (snapshots []engine.Snapshot, err error) {
	err = m.OnItsNode(ctx, func(g engine.Guest) error {
		snapshots, err = m.Client.Snapshots(ctx, g)
		return err
	})
	return snapshots, err
}

// wasRefused reports whether the cluster itself said that it took no snapshot.
func wasRefused(err error) bool {
	saidNo := errors.As(err, new(*engine.Fault)) || errors.As(err, new(*engine.TaskError))
	return saidNo && !errors.Is(err, engine.ErrResponseLost) && !errors.Is(err, engine.ErrLocked) &&
		!errors.Is(err, engine.ErrLockTimeout) && !errors.Is(err, engine.ErrNodeDown)
}

// Command snapshot keeps spec/<engine>/schema.snapshot, the list of all that a
// configuration can rely on. It records what a provider gained. It fails, and
// writes nothing, when the provider would break a configuration.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/virtform/virtform/internal/cli/providers"
)

func main() {
	for _, p := range providers.All() {
		if err := update(context.Background(), filepath.Join("spec", p.Name, "schema.snapshot"), p); err != nil {
			fmt.Fprintln(os.Stderr, "snapshot:", err)
			os.Exit(1)
		}
	}
}

func update(ctx context.Context, path string, p providers.Provider) error {
	now, err := take(ctx, p)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if broken := breakingChanges(parse(string(text)), now); len(broken) > 0 {
		return fmt.Errorf("the %s provider would break configurations that %s promises to keep:\n  %s", p.Name, path,
			strings.Join(broken, "\n  "))
	}
	return os.WriteFile(path, []byte(now.String()), 0o644)
}

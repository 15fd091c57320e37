// Command docs writes docs/<engine>/, each provider's manual in the registries'
// format, with tfplugindocs. It runs at the top of the checkout and needs no tofu.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/virtform/virtform/internal/cli/providers"
)

const templates = "docs/templates"

func main() {
	for _, p := range providers.All() {
		if err := write(context.Background(), p); err != nil {
			fmt.Fprintf(os.Stderr, "docs: %s: %v\n", p.Name, err)
			os.Exit(1)
		}
	}
}

func write(ctx context.Context, p providers.Provider) error {
	// tfplugindocs takes only a folder of templates that is relative to the checkout.
	work, err := os.MkdirTemp(".", ".docs")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	schemaFile, source := filepath.Join(work, "schema.json"), filepath.Join(work, "templates")
	if err := writeSchemas(ctx, schemaFile, p); err != nil {
		return err
	}
	if err := fillTemplates(source, p); err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, "go", "tool", "tfplugindocs", "generate",
		"--provider-name", p.Name, "--providers-schema", schemaFile,
		"--website-source-dir", source, "--rendered-website-dir", filepath.Join("docs", p.Name)).CombinedOutput()
	if err != nil {
		return fmt.Errorf("tfplugindocs: %w\n%s", err, output)
	}
	return nil
}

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

const templatesDir = "docs/templates"

func main() {
	for _, p := range providers.All() {
		if err := write(context.Background(), p); err != nil {
			fmt.Fprintf(os.Stderr, "docs: %s: %v\n", p.Name, err)
			os.Exit(1)
		}
	}
}

func write(ctx context.Context, p providers.Provider) error {
	// tfplugindocs accepts the templates' folder only as a path relative to the checkout.
	work, err := os.MkdirTemp(".", ".docs")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	schemaFile := filepath.Join(work, "schema.json")
	source := filepath.Join(work, "templates")
	manual := filepath.Join("docs", p.Name)
	if err := writeSchemas(ctx, schemaFile, p); err != nil {
		return err
	}
	if err := fillTemplates(source, p); err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, "go", "tool", "tfplugindocs", "generate",
		"--provider-name", p.Name, "--providers-schema", schemaFile,
		"--website-source-dir", source, "--rendered-website-dir", manual).CombinedOutput()
	if err != nil {
		return fmt.Errorf("tfplugindocs: %w\n%s", err, output)
	}
	if err := arrangePages(manual, p.Name); err != nil {
		return err
	}
	return addIdentities(manual, p)
}

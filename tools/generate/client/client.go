// Package client generates an engine's API client with oapi-codegen.
//
// The stock templates spend over a hundred lines on an operation. Ours spend a
// few and leave the rest to internal/rest, so the whole API compiles in seconds.
package client

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/virtform/virtform/spec"
)

//go:embed templates/*.tmpl
var templates embed.FS

// Generate writes internal/<engine>/api from spec/<engine>/wire.json, in the checkout at root.
func Generate(root, engine string) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	doc, err := spec.Read(root, engine)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "virtform-client")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	input, config := filepath.Join(work, "openapi.json"), filepath.Join(work, "config.json")
	if err := writeJSON(input, prepare(doc)); err != nil {
		return err
	}
	out := filepath.Join(root, "internal", engine, "api")
	for _, part := range []string{"models", "client"} {
		settings, err := configuration(part, filepath.Join(out, part+"_gen.go"))
		if err != nil {
			return err
		}
		if err := writeJSON(config, settings); err != nil {
			return err
		}
		cmd := exec.CommandContext(context.Background(), "go", "tool", "oapi-codegen", "-config", config, input)
		cmd.Dir = root
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("oapi-codegen, %s of %s: %w\n%.2000s", part, engine, err, output)
		}
	}
	if engine != "proxmox" {
		return nil
	}
	source, err := signatures(doc)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "signatures_gen.go"), source, 0o644)
}

// settings is a level of oapi-codegen's configuration file.
type settings = map[string]any

func configuration(part, output string) (settings, error) {
	entries, err := templates.ReadDir("templates")
	if err != nil {
		return nil, err
	}
	overrides := settings{}
	for _, entry := range entries {
		text, err := templates.ReadFile("templates/" + entry.Name())
		if err != nil {
			return nil, err
		}
		overrides[entry.Name()] = string(text)
	}
	lenient := func(goType string) settings { return settings{"default": settings{"type": goType}} }
	return settings{
		"package":       "api",
		"output":        output,
		"generate":      settings{part: true},
		"compatibility": settings{"always-prefix-enum-values": true},
		"output-options": settings{
			"skip-prune":         true,
			"skip-enum-validate": true,
			"user-templates":     overrides,
			"prefer-skip-optional-pointer-on-container-types": true,
			"type-mapping": settings{
				spec.Boolean: lenient("wire.Bool"),
				spec.Integer: lenient("wire.Int"),
				spec.Number:  lenient("wire.Float"),
				spec.String: settings{
					"default": settings{"type": "wire.String"},
					"formats": settings{enumFormat: settings{"type": "string"}},
				},
			},
		},
	}, nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

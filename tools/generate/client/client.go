// Package client generates an engine's API client with oapi-codegen.
//
// Our templates emit a function for each operation, which returns a typed request for the engine's
// adapter to run. Only the operations and models that the Go source names are generated.
package client

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/virtform/virtform/spec"
)

//go:embed templates/*.tmpl
var templates embed.FS

const proxmox = "proxmox"

// Generate writes internal/<engine>/api from spec/<engine>/wire.json, in the checkout at root.
// With all, it writes the whole API and not only what is used.
func Generate(root, engine string, all bool) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	doc, err := spec.Read(root, engine)
	if err != nil {
		return err
	}
	used := &usage{all: true}
	if !all {
		if used, err = findUsage(root, engine); err != nil {
			return err
		}
	}
	selected, err := newCatalog(doc, engine).selectUsed(used)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "virtform-client")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	input, config := filepath.Join(work, "openapi.json"), filepath.Join(work, "config.json")
	if err := writeJSON(input, selected.prepare(doc, engine, used)); err != nil {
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
	if engine != proxmox {
		return nil
	}
	source, err := signatures(doc, used)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "signatures_gen.go"), source, 0o644)
}

// Operations returns a line for each operation of an engine: its method, path and Go signature.
func Operations(root, engine string) ([]string, error) {
	doc, err := spec.Read(root, engine)
	if err != nil {
		return nil, err
	}
	c := newCatalog(doc, engine)
	var lines []string
	for _, op := range c.operations {
		function := c.request(op, engine)
		lines = append(lines, fmt.Sprintf("%s %s %s  api.%s(%s) %s",
			engine, op.method, op.path, op.name, function.Inputs, function.Type))
	}
	slices.Sort(lines)
	return lines, nil
}

// settings is a level of oapi-codegen's configuration file or input.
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
	goType := func(name string) settings { return settings{"default": settings{"type": name}} }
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
			"type-mapping": settings{spec.Integer: goType("int64"), spec.Number: goType("float64")},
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

// Package schemas turns a provider's model into Go. It writes the acyclic view
// of the API, runs terraform-plugin-codegen-openapi on it, patches in what OpenAPI
// cannot say, runs terraform-plugin-codegen-framework, and keeps the schema
// functions beside a description of each type for the generic runtime.
package schemas

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/tools/generate/model"
)

// Generate writes spec/<engine>/view.json and internal/<engine>/schemas, for the
// types whose entry's name matches.
func Generate(ctx context.Context, root string, p *model.Provider, only *regexp.Regexp) error {
	viewFile := filepath.Join(root, "spec", p.Name, "view.json")
	out := filepath.Join(root, "internal", p.Name, "schemas")
	if err := writeJSON(viewFile, view(p)); err != nil {
		return err
	}
	if err := writeCatalog(out, p); err != nil {
		return err
	}
	types := slices.DeleteFunc(slices.Clone(p.Types), func(t *model.Type) bool { return !only.MatchString(t.Key) })
	if len(types) == 0 {
		return nil
	}
	work, err := os.MkdirTemp("", "virtform-generate")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := runGenerators(ctx, root, work, viewFile, p.Name, types); err != nil {
		return err
	}
	for _, t := range types {
		source, err := render(filepath.Join(work, fileName(t)), t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Label(), err)
		}
		if err := os.WriteFile(filepath.Join(out, fileName(t)), source, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func runGenerators(ctx context.Context, root, work, viewFile, provider string, types []*model.Type) error {
	configFile, codeSpec := filepath.Join(work, "generator_config.yml"), filepath.Join(work, "code_spec.json")
	if err := writeJSON(configFile, newOpenAPIConfig(provider, types)); err != nil {
		return err
	}
	err := runTool(ctx, root, "tfplugingen-openapi", "generate", "--config", configFile, "--output", codeSpec, viewFile)
	if err != nil {
		return err
	}
	if err := patchFile(codeSpec, types); err != nil {
		return err
	}
	return runTool(ctx, root, "tfplugingen-framework", "generate", "all",
		"--input", codeSpec, "--output", work, "--package", "schemas")
}

// runTool fails on a warning too, because the generators only warn when they skip a resource.
func runTool(ctx context.Context, root string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", append([]string{"tool"}, args...)...)
	cmd.Dir = root
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w\n%s", args[0], err, output)
	case strings.Contains(string(output), "level=WARN"):
		return fmt.Errorf("%s skipped something:\n%s", args[0], output)
	}
	return nil
}

func fileName(t *model.Type) string {
	if t.DataSource {
		return t.Key + "_data_source_gen.go"
	}
	return t.Key + "_resource_gen.go"
}

// writeCatalog writes the lists of types, and removes the files of types that no longer exist.
func writeCatalog(out string, p *model.Provider) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(out, "*_gen.go"))
	if err != nil {
		return err
	}
	for _, file := range files {
		if !slices.ContainsFunc(p.Types, func(t *model.Type) bool { return fileName(t) == filepath.Base(file) }) {
			if err := os.Remove(file); err != nil {
				return err
			}
		}
	}
	source, err := catalog(p)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(out, "catalog_gen.go"), source, 0o644); err != nil {
		return err
	}
	if source, err = adoptions(p); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "adoptions_gen.go"), source, 0o644)
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}

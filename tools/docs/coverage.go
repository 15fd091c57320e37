package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/config"
)

// coverage is one entry's record in spec/<engine>/coverage.
type coverage struct {
	Backing     string   `yaml:"backing"`
	Differences []string `yaml:"differences"`
}

var backings = map[string]string{
	"recorded":    "recorded exchanges",
	"source":      "the engine's source",
	"description": "the description alone",
}

// coverageTable lists every type. A data source without a record has the backing of its resource,
// and any other type without one is backed by the description alone.
func coverageTable(p providers.Provider) (string, error) {
	engines, err := config.Load(".")
	if err != nil {
		return "", err
	}
	records, err := readCoverage(p.Name)
	if err != nil {
		return "", err
	}
	engine := engines[p.Name]
	unused := maps.Clone(records)
	var table strings.Builder
	section := func(title, label string, entries map[string]*config.Entry, definitions []*generic.Definition) {
		fmt.Fprintf(&table, "## %s\n\n", title)
		table.WriteString("| Names | Simulation backed by | Deliberate differences |\n|---|---|---|\n")
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			names := namesOf(key, engine.Prefixes, definitions)
			record := records[label+key]
			backing := cmp.Or(record.Backing, records[entries[key].Like].Backing, records[key].Backing, "description")
			differences := strings.ReplaceAll(strings.Join(record.Differences, " "), "|", `\|`)
			fmt.Fprintf(&table, "| `%s` | %s | %s |\n", strings.Join(names, "`<br>`"), backings[backing], differences)
			delete(unused, label+key)
		}
		table.WriteString("\n")
	}
	section("Resources", "", engine.Resources, p.Catalog.Resources)
	section("Data sources", "data.", engine.DataSources, p.Catalog.DataSources)
	if len(unused) > 0 {
		return "", fmt.Errorf("the coverage records of %v match no entry", slices.Sorted(maps.Keys(unused)))
	}
	return table.String(), nil
}

func namesOf(key string, prefixes []string, definitions []*generic.Definition) []string {
	for _, prefix := range prefixes {
		for _, d := range definitions {
			if d.Names[0] == prefix+key {
				return d.Names
			}
		}
	}
	return nil
}

func readCoverage(engine string) (map[string]coverage, error) {
	files, err := filepath.Glob(filepath.Join("spec", engine, "coverage", "*.yml"))
	if err != nil {
		return nil, err
	}
	records := map[string]coverage{}
	for _, file := range files {
		if err := config.DecodeFile(file, &records); err != nil {
			return nil, err
		}
	}
	for key, record := range records {
		if backings[record.Backing] == "" {
			return nil, fmt.Errorf("the backing of %s is %q; use recorded, source or description",
				key, record.Backing)
		}
	}
	return records, nil
}

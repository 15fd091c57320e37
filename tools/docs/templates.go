package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/guest"
	ovirtvm "github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/proxmox/container"
	proxmoxvm "github.com/virtform/virtform/internal/proxmox/vm"
)

var costs = map[string]func() []guest.CostRow{"ovirt": ovirtvm.Costs, "proxmox": proxmoxvm.Costs}

// fillTemplates copies a provider's templates to dir, with a generated table in
// place of each marker.
func fillTemplates(dir string, p providers.Provider) error {
	tables := map[string]func() (string, error){
		"<!-- costs -->":           func() (string, error) { return costTable(costs[p.Name]()), nil },
		"<!-- coverage -->":        func() (string, error) { return coverageTable(p) },
		"<!-- container costs -->": func() (string, error) { return costTable(container.Costs()), nil },
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(templatesDir, p.Name))); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for marker, table := range tables {
			if !bytes.Contains(text, []byte(marker)) {
				continue
			}
			filled, err := table()
			if err != nil {
				return err
			}
			text = bytes.ReplaceAll(text, []byte(marker), []byte(strings.TrimSpace(filled)))
		}
		return os.WriteFile(path, text, 0o600)
	})
}

func costTable(rows []guest.CostRow) string {
	var table strings.Builder
	table.WriteString("| Change | Cost | Note |\n|---|---|---|\n")
	for _, row := range rows {
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", row.Attribute, row.Cost, row.Note)
	}
	return table.String()
}

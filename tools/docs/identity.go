package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
)

// addIdentities ends the page of each importable resource under dir with its identity and its list's filters.
func addIdentities(dir string, p providers.Provider) error {
	searcher, ok := p.New("", os.Getenv).(generic.Searcher)
	if !ok {
		return nil
	}
	for _, d := range searcher.Importable() {
		file := filepath.Join(dir, "resources", strings.TrimPrefix(d.Names[0], p.Name+"_")+".md")
		page, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		text := strings.TrimRight(string(page), "\n") + "\n\n" + identitySection(searcher.Identity(d.Names[0]))
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func identitySection(identity *generic.Identity) string {
	var sets []string
	for _, set := range identity.Sets() {
		sets = append(sets, "`{"+strings.Join(set, ", ")+"}`")
	}
	filters := []string{generic.PatternAttribute, "built_in"}
	if identity.Tagged {
		filters = append(filters, "tags")
	}
	for _, f := range identity.Filters {
		filters = append(filters, f.Name)
	}
	slices.Sort(filters)
	return fmt.Sprintf("## Identity and query\n\n"+
		"- The attributes of the identity are %s.\n"+
		"- The list resource `%s` has the filters `%s`.\n\n"+
		"See [Finding and importing objects](../../guides/importing.md).\n",
		strings.Join(sets, " or "), identity.Definition.Names[0], strings.Join(filters, "`, `"))
}

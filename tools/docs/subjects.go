package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/tools/generate/config"
)

// otherSubject takes the names that no subject lists, so that a new engine version needs no edit to generate.
const otherSubject = "Other"

var (
	subjectsFile = filepath.Join(templatesDir, "subjects.yml")
	// attributeLine matches an attribute as tfplugindocs lists it, and captures its name and its type.
	attributeLine = regexp.MustCompile("^- `(\\w+)` \\(([^)]*)")
)

// arrangement is one provider's part of subjectsFile.
type arrangement struct {
	Pages      subjects            `yaml:"pages"`
	Attributes map[string]subjects `yaml:"attributes"`
}

// subjects is an ordered list. Each element maps one title to the patterns of its names.
type subjects []map[string][]string

// of returns the title of the first subject that matches the name.
func (s subjects) of(name string) string {
	for _, subject := range s {
		for title, patterns := range subject {
			for _, pattern := range patterns {
				if matched, _ := path.Match(pattern, name); matched {
					return title
				}
			}
		}
	}
	fmt.Fprintf(os.Stderr, "note: %s has no subject for %s, so it is under %q\n", subjectsFile, name, otherSubject)
	return otherSubject
}

func (s subjects) titles() []string {
	var titles []string
	for _, subject := range s {
		for title := range subject {
			titles = append(titles, title)
		}
	}
	return append(titles, otherSubject)
}

// arrangePages gives each reference page that tfplugindocs wrote under dir its subcategory, and groups the
// attributes of the resources that have subjects.
func arrangePages(dir, provider string) error {
	var arrangements map[string]arrangement
	if err := config.DecodeFile(subjectsFile, &arrangements); err != nil {
		return err
	}
	for _, kind := range []string{"resources", "data-sources", "ephemeral-resources", "actions"} {
		files, err := filepath.Glob(filepath.Join(dir, kind, "*.md"))
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := arrangements[provider].rewrite(file, kind); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return nil
}

func (a arrangement) rewrite(file, kind string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	name := strings.TrimSuffix(filepath.Base(file), ".md")
	page := strings.Replace(string(data), `subcategory: ""`, fmt.Sprintf("subcategory: %q", a.Pages.of(name)), 1)
	if groups := a.Attributes[name]; groups != nil && kind == "resources" {
		if page, err = groupAttributes(page, groups); err != nil {
			return err
		}
	}
	return os.WriteFile(file, []byte(page), 0o600)
}

// groupAttributes replaces a page's Required, Optional and Read-Only lists with one list for each subject.
func groupAttributes(page string, groups subjects) (string, error) {
	const heading, firstNested = "## Schema\n", `<a id="nested`
	before, rest, hasSchema := strings.Cut(page, heading)
	lists, after, hasNested := strings.Cut(rest, firstNested)
	if !hasSchema || !hasNested {
		return "", fmt.Errorf("expected %q and then nested schemas from tfplugindocs", heading)
	}
	bySubject := splitBySubject(lists, groups)
	titles := slices.DeleteFunc(groups.titles(), func(title string) bool { return bySubject[title] == "" })

	var links []string
	var sections strings.Builder
	for _, title := range titles {
		anchor := strings.ToLower(strings.ReplaceAll(title, " ", "-"))
		links = append(links, fmt.Sprintf("- [%s](#%s)\n", title, anchor))
		fmt.Fprintf(&sections, "### %s\n\n%s\n", title, bySubject[title])
	}
	const intro = "\nAn attribute is optional unless it is marked Required or Read-Only. " +
		"Write-only attributes need OpenTofu or Terraform 1.11 or later.\n\n"
	return before + heading + intro + strings.Join(links, "") + "\n" + sections.String() + firstNested + after, nil
}

// splitBySubject returns the attribute lines of each subject. Required and read-only attributes are marked as such,
// because they lose the heading that said so.
func splitBySubject(lists string, groups subjects) map[string]string {
	bySubject := map[string]string{}
	var section, subject string
	for line := range strings.Lines(lists) {
		title, isHeading := strings.CutPrefix(strings.TrimSpace(line), "### ")
		match := attributeLine.FindStringSubmatch(line)
		switch {
		case isHeading:
			section = title
			subject = ""
		case match != nil:
			subject = groups.of(match[1])
			if section != "Optional" && !strings.Contains(match[2], section) {
				line = strings.Replace(line, "` (", "` (**"+section+"**, ", 1)
			}
			bySubject[subject] += line
		case subject != "" && strings.TrimSpace(line) != "":
			// The description has several lines.
			bySubject[subject] += line
		}
	}
	return bySubject
}

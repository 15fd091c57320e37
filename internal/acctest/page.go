package acctest

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Page holds the fenced code blocks of a page of the manual, so that a test runs
// the very text that users copy.
type Page struct {
	t      testing.TB
	name   string
	blocks []string
}

var fencedBlock = regexp.MustCompile("(?ms)^( *)```\\w*\n(.*?)^ *```$")

// ReadPage reads a Markdown file by its path from the top of the checkout.
func ReadPage(t testing.TB, path ...string) Page {
	t.Helper()
	page := Page{t: t, name: filepath.Join(path...)}
	for _, match := range fencedBlock.FindAllStringSubmatch(File(t, path...), -1) {
		var block strings.Builder
		for line := range strings.Lines(match[2]) {
			// A block in a list is indented with its fence.
			block.WriteString(strings.TrimPrefix(line, match[1]))
		}
		page.blocks = append(page.blocks, block.String())
	}
	return page
}

// Block returns the first code block that has all the words, and fails the test if none has.
func (p Page) Block(words ...string) string {
	p.t.Helper()
	for _, block := range p.blocks {
		if anyContainsAll([]string{block}, words) {
			return block
		}
	}
	p.t.Fatalf("%s has no code block with %q", p.name, words)
	return ""
}

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/cli/providers"
)

func TestBreaks(t *testing.T) {
	const before = "resource:x type optional\nresource:x.size number optional\n"
	for _, c := range []struct{ old, new, want string }{
		{"resource:x.size number optional\n", "", "resource:x.size is gone"},
		{"number", "string", "resource:x.size changes type from number to string"},
		{"number optional", "number required", "resource:x.size becomes required"},
		{"number optional", "number computed", "resource:x.size can no longer be set"},
		{"number optional", "number optional replaces", "resource:x.size starts to replace its resource"},
		{"number optional", "number optional\nresource:x.zone string required", "resource:x.zone is new and required"},
		{"number optional", "number optional\nresource:x.zone string optional replaces", ""},
		{"number optional", "number optional\nresource:y type optional\nresource:y.name string required", ""},
	} {
		after := strings.Replace(before, c.old, c.new, 1)
		if got := strings.Join(breakingChanges(parse(before), parse(after)), "; "); got != c.want {
			t.Errorf("with %q: got %q, want %q", c.new, got, c.want)
		}
	}
}

func TestProvidersKeepTheirSnapshots(t *testing.T) {
	for _, p := range providers.All() {
		text, err := os.ReadFile(filepath.Join("..", "..", "spec", p.Name, "schema.snapshot"))
		if err != nil {
			t.Fatal(err)
		}
		now, err := take(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		for _, broken := range breakingChanges(parse(string(text)), now) {
			t.Error(broken)
		}
		for _, d := range slices.Concat(p.Catalog.Resources, p.Catalog.DataSources) {
			if now["resource:"+d.Names[0]].Type == "" && now["data:"+d.Names[0]].Type == "" {
				t.Errorf("%s is generated, but the provider does not serve it", d.Names[0])
			}
		}
	}
}

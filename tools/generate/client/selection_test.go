package client

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/spec"
)

func selectFor(t *testing.T, statements string) (*catalog, error) {
	t.Helper()
	root := t.TempDir()
	source := "package p\nimport \"example.com/internal/ovirt/api\"\nfunc f() {" + statements + "}"
	if err := os.WriteFile(filepath.Join(root, "p.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	used, err := findUsage(root, "ovirt")
	if err != nil {
		t.Fatal(err)
	}
	return newCatalog(spec.Ovirt(), "ovirt").selectUsed(used)
}

func TestOnlyWhatTheSourceNamesIsGenerated(t *testing.T) {
	t.Parallel()
	selected, err := selectFor(t, `run(api.GetVmNic("v", "n")).GetMac(); _ = api.DiskFormatCow; api := 1; api.Local()`)
	if err != nil {
		t.Fatal(err)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(selected.operations)), maps.Keys(selected.models))
	slices.Sort(names)
	if want := []string{"DiskFormat", "GetVmNic", "GetVmNicParams", "Mac", "Nic"}; !slices.Equal(names, want) {
		t.Errorf("selected %v, want %v", names, want)
	}
}

func TestUnknownNameIsAnErrorWithSuggestions(t *testing.T) {
	t.Parallel()
	_, err := selectFor(t, `api.UpdateVMNics()`)
	const want = "p.go:3:11: the API has no UpdateVMNics; did you mean UpdateVmNic,"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

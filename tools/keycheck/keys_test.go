package keycheck

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: root, Mode: mode}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load %v: %v", patterns, err)
	}
	return loaded
}

// productPackages returns the hand-written packages that the binary links.
func productPackages(t *testing.T) []string {
	t.Helper()
	var paths []string
	for pkg := range packages.Postorder(load(t, packages.NeedName|packages.NeedImports|packages.NeedDeps, ".")) {
		if strings.HasPrefix(pkg.PkgPath, module+"internal/") && pkg.Name != "api" && pkg.Name != "schemas" {
			paths = append(paths, pkg.PkgPath)
		}
	}
	return paths
}

func TestEveryStringKeyExists(t *testing.T) {
	t.Parallel()
	keys := findKeys(load(t, packages.LoadSyntax, productPackages(t)...))
	t.Logf("checked %d keys", len(keys))
	if len(keys) == 0 {
		t.Fatal("found no keys")
	}
	for _, k := range unknownKeys(t, keys) {
		t.Errorf("%s: %s has no %s %q. Correct it, or list it in undescribed.txt.", k.position, k.pkg, k.kind, k.text)
	}
}

func TestMisspeltKeysAreFound(t *testing.T) {
	t.Parallel()
	keys := findKeys(load(t, packages.LoadSyntax, "./tools/keycheck/testdata/misspelt"))
	for i := range keys {
		keys[i].pkg = "ovirt/vm"
	}
	var got []string
	for _, k := range unknownKeys(t, keys) {
		got = append(got, k.text)
	}
	//nolint:misspell // These keys are misspelt on purpose.
	want := []string{"stauts", "cpu.sockets", "vmid", "comennt", "descr", "clustr_id", "vlan_id", "nmae"}
	if !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

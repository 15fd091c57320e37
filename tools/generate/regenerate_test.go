package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/transport/wire"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/model"
	"github.com/virtform/virtform/tools/generate/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = acctest.Root(t)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// copyInputs returns a temporary folder with a copy of the generator's inputs.
func copyInputs(t *testing.T) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(filepath.Join(copied, "spec"), os.DirFS(filepath.Join(acctest.Root(t), "spec"))))
	for _, name := range []string{"go.mod", "go.sum", "generator_config.yml"} {
		must(t, os.WriteFile(filepath.Join(copied, name), []byte(acctest.File(t, name)), 0o600))
	}
	return copied
}

// regenerate adds a vendor's description to a copy of the generator's inputs, and
// builds the provider with the schemas that follow from it laid over the checkout's.
func regenerate(t *testing.T) (copied, binary string) {
	t.Helper()
	checkout, copied := acctest.Root(t), copyInputs(t)
	goCommand(t, "run", "./tools/spec", "-root", copied, "-engine", "ovirt", "-version", "zvirt-4.4",
		"-from", "tools/generate/testdata/vendor-model.json")
	p, err := model.Load(copied, "ovirt")
	must(t, err)
	must(t, schemas.Generate(t.Context(), copied, p, regexp.MustCompile("^(tag|vm)$")))

	replace := map[string]string{}
	for _, name := range []string{"catalog_gen.go", "tag_resource_gen.go", "vm_resource_gen.go"} {
		file := filepath.Join("internal", "ovirt", "schemas", name)
		replace[filepath.Join(checkout, file)] = filepath.Join(copied, file)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(copied, "overlay.json"), overlay, 0o600))
	binary = filepath.Join(copied, "virtform")
	goCommand(t, "build", "-overlay", filepath.Join(copied, "overlay.json"), "-ldflags=-s -w", "-o", binary, ".")
	return copied, binary
}

func TestVendorFieldsWorkWithNoHandWrittenChange(t *testing.T) {
	copied, binary := regenerate(t)
	union, err := spec.Read(copied, "ovirt")
	must(t, err)
	api := union.At("4.5.7")
	for component, field := range map[string]string{"Tag": "colour", "Vm": "backup_tier"} {
		added := union.Components.Schemas[component].Properties[field]
		api.Components.Schemas[component].Properties[field] = added.At("zvirt-4.4")
	}
	e := ovirttest.NewWith(t, ovirt.Options{API: api})
	provider := e.Provider()
	provider.Executable = binary
	w := acctest.New(t, provider)
	config := fmt.Sprintf(`
resource "ovirt_tag" "t" {
  name   = "t"
  colour = "teal"
}
resource "ovirt_vm" "v" {
  name        = "v"
  cluster_id  = %q
  template_id = %q
  backup_tier = 2
}`, e.IDs.Cluster, e.IDs.Template)

	w.Configure(config).TryPlan().ExpectError("colour", "zvirt-4.4").ExpectError("backup_tier", "zvirt-4.4")

	w.Converge(config + "\n" + `provider "ovirt" { engine_version = "zvirt-4.4" }`)
	tag, vm := "/tags/"+w.Attr("ovirt_tag.t", "id"), "/vms/"+w.Attr("ovirt_vm.v", "id")
	expect := func(when string) {
		if colour, tier := e.Get(tag).String("colour"), e.Get(vm).Int("backup_tier"); colour != "teal" || tier != 2 {
			t.Fatalf("after the %s the engine has the colour %q and the tier %d", when, colour, tier)
		}
	}
	expect("create")
	e.Send("PUT", tag, wire.Object{"colour": "red"})
	e.Send("PUT", vm, wire.Object{"backup_tier": 9})
	w.Apply().ExpectActions(map[string]string{"ovirt_tag.t": "update", "ovirt_vm.v": "update"})
	expect("repair")
}

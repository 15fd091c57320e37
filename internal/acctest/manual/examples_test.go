package manual

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/generic"
	ovirtschemas "github.com/virtform/virtform/internal/ovirt/schemas"
	proxmoxschemas "github.com/virtform/virtform/internal/proxmox/schemas"
)

// withoutImport lists the resources that represent no object on the engine.
var withoutImport = []string{"proxmox_sdn_applier"}

func TestEveryTypeHasItsExample(t *testing.T) {
	t.Parallel()
	catalogs := map[string]*generic.Catalog{"ovirt": &ovirtschemas.Catalog, "proxmox": &proxmoxschemas.Catalog}
	for name, catalog := range catalogs {
		provider := engines[name](t).workspace().Provider.Server()
		served, err := provider.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
		if err != nil {
			t.Fatal(err)
		}
		for _, kind := range []exampleKind{
			{"resources", "resource.tf", "resource", firstNames(served.ResourceSchemas, catalog.Resources)},
			{"data-sources", "data-source.tf", "data", firstNames(served.DataSourceSchemas, catalog.DataSources)},
			// An ephemeral resource has the names of the resource that it stands in for.
			{
				"ephemeral-resources", "ephemeral-resource.tf", "ephemeral",
				firstNames(served.EphemeralResourceSchemas, catalog.Resources),
			},
			{"actions", "action.tf", "action", slices.Sorted(maps.Keys(served.ActionSchemas))},
		} {
			kind.expectNoUnusedExample(t, name)
			for _, typ := range kind.types {
				t.Run(kind.keyword+"/"+typ, func(t *testing.T) { kind.expectExample(t, typ) })
			}
		}
	}
}

// firstNames returns the served types without their aliases.
func firstNames(served map[string]*tfprotov6.Schema, definitions []*generic.Definition) []string {
	served = maps.Clone(served)
	for _, definition := range definitions {
		for _, alias := range definition.Names[1:] {
			delete(served, alias)
		}
	}
	return slices.Sorted(maps.Keys(served))
}

// exampleKind says where the examples of one kind of type are, and how they declare it.
type exampleKind struct {
	folder, file, keyword string
	types                 []string
}

func (k exampleKind) expectExample(t *testing.T, typ string) {
	example := acctest.File(t, "examples", k.folder, typ, k.file)
	if !strings.Contains(example, k.keyword+` "`+typ+`"`) {
		t.Errorf("%s does not use the type", k.file)
	}
	if k.keyword != "resource" || slices.Contains(withoutImport, typ) {
		return
	}
	importCommand := regexp.MustCompile(`(?m)^tofu import '?` + typ + `\.([\w-]+)`)
	imported := importCommand.FindStringSubmatch(acctest.File(t, "examples", k.folder, typ, "import.sh"))
	if imported == nil || !strings.Contains(example, `resource "`+typ+`" "`+imported[1]+`"`) {
		t.Errorf("import.sh imports no %s of %s", typ, k.file)
	}
}

// expectNoUnusedExample fails for an example that no page of the manual would show.
func (k exampleKind) expectNoUnusedExample(t *testing.T, provider string) {
	folders, err := os.ReadDir(filepath.Join(acctest.Root(t), "examples", k.folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if name := folder.Name(); strings.HasPrefix(name, provider+"_") && !slices.Contains(k.types, name) {
			t.Errorf("examples/%s/%s is not the first name of a type", k.folder, name)
		}
	}
}

// Package query_test tests identities, `terraform query` and generated configuration on both engines.
package query_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/acctest/estate"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// listed is one result of `terraform query`.
type listed struct {
	Address     string
	DisplayName string      `json:"display_name"`
	Identity    wire.Object `json:"identity"`
}

// listBlock returns a list block with these filters.
func listBlock(typeName, label string, filters ...string) string {
	prefix, _, _ := strings.Cut(typeName, "_")
	return fmt.Sprintf("list %q %q {\nprovider = %s\nlimit = 1000\nconfig {\n%s\n}\n}\n",
		typeName, label, prefix, strings.Join(filters, "\n"))
}

// query runs the list blocks, and returns the results by the block's address.
func query(w *acctest.Workspace, blocks string, args ...string) (map[string][]listed, *acctest.Result) {
	w.T.Helper()
	w.WriteFile("main.tfquery.hcl", blocks)
	result := w.Try(append([]string{"query", "-json"}, args...)...)
	found := map[string][]listed{}
	for line := range strings.Lines(result.Output) {
		var event struct {
			Found *listed `json:"list_resource_found"`
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Found != nil {
			found[event.Found.Address] = append(found[event.Found.Address], *event.Found)
		}
	}
	return found, result
}

func searcherOf(w *acctest.Workspace) generic.Searcher {
	return w.Provider.New("test", func(string) string { return "" }).(generic.Searcher)
}

// emptyWorkspace returns a new workspace for the same engine and login.
func emptyWorkspace(t *testing.T, w *acctest.Workspace) *acctest.Workspace {
	return acctest.New(t, w.Provider).Configure(fmt.Sprintf("provider %q {}\n", w.Provider.Name))
}

// expectCleanImport applies the import blocks and the generated configuration.
func expectCleanImport(w *acctest.Workspace, imports int) {
	w.T.Helper()
	before := len(w.Provider.Simulator.Writes())
	result := w.Apply().ExpectNoWarning()
	for address, action := range result.Actions {
		// The first apply records an oVirt VM's devices in state.
		if action != "import" && (action != "update" || !strings.HasPrefix(address, "ovirt_vm.")) {
			w.T.Errorf("%s: the plan is to %s it", address, action)
		}
	}
	if writes := w.Provider.Simulator.Writes()[before:]; len(writes) > 0 {
		w.T.Errorf("the import wrote %v", writes)
	}
	if got := len(w.Resources()); got != imports {
		w.T.Errorf("%d resources were imported, want %d", got, imports)
	}
	w.Plan().ExpectEmpty()
}

// importsPerType keeps the test quick. Terraform imports the first objects of each type, and tofu the last.
const importsPerType = 1

// testEveryType finds every object of an estate, and imports some of each type with generated configuration.
func testEveryType(t *testing.T, filled *acctest.Workspace) {
	var blocks string
	for _, d := range searcherOf(filled).Importable() {
		blocks += listBlock(d.Names[0], "all")
	}
	t.Run("terraform", func(t *testing.T) {
		w := emptyWorkspace(t, filled).UseTerraform()
		found, result := query(w, blocks)
		result.ExpectSuccess().ExpectNoWarning("incomplete")
		expectAllListed(t, filled, found)

		limited := strings.ReplaceAll(blocks, "limit = 1000", fmt.Sprint("limit = ", importsPerType))
		found, result = query(w, limited, "-generate-config-out=generated.tf")
		result.ExpectSuccess().ExpectWarning("Raise limit").ExpectNoWarning("missing from the list")
		total := 0
		for _, objects := range found {
			total += len(objects)
		}
		expectCleanImport(w, total)
	})
	t.Run("tofu", func(t *testing.T) {
		w := emptyWorkspace(t, filled)
		ids := findAll(t, filled)
		var imports string
		for address, id := range ids {
			imports += acctest.ImportBlock(address, id)
		}
		w.WriteFile("import.tf", imports)
		w.Plan("-generate-config-out=generated.tf")
		expectCleanImport(w, len(ids))
	})
}

// findAll returns the import ids of the last objects of each type on the workspace's engine, by a new address.
func findAll(t *testing.T, w *acctest.Workspace) map[string]string {
	t.Helper()
	p := w.Provider.New("test", func(name string) string { return w.Provider.Env[name] })
	var schema provider.SchemaResponse
	p.Schema(t.Context(), provider.SchemaRequest{}, &schema)
	config := tfsdk.Config{Raw: tfvalue.Object{}.Value(schema.Schema.Type().TerraformType(t.Context()))}
	var configured provider.ConfigureResponse
	p.Configure(t.Context(), provider.ConfigureRequest{Config: config}, &configured)
	find := p.(generic.Searcher).NewSearch(configured.ResourceData.(generic.Engine))
	ids := map[string]string{}
	for _, d := range searcherOf(w).Importable() {
		found, err := find(t.Context(), d, generic.Filter{})
		if err != nil && !errors.Is(err, generic.ErrUnsupported) {
			t.Fatalf("%s: %v", d.Names[0], err)
		}
		for i, object := range found[max(len(found)-importsPerType, 0):] {
			ids[fmt.Sprintf("%s.n%d", d.Names[0], i)] = object.ImportID
		}
	}
	return ids
}

// expectAllListed checks that every resource in the workspace's state is among the results, exactly once.
func expectAllListed(t *testing.T, filled *acctest.Workspace, found map[string][]listed) {
	t.Helper()
	searcher := searcherOf(filled)
	for address, attributes := range filled.Resources() {
		typeName, _, _ := strings.Cut(address, ".")
		identity := searcher.Identity(typeName)
		if identity == nil {
			continue
		}
		matches := 0
		for _, object := range found["list."+identity.Definition.Names[0]+".all"] {
			if sameIdentity(identity, object.Identity, attributes) {
				matches++
			}
		}
		if matches != 1 {
			t.Errorf("%s was listed %d times", address, matches)
		}
	}
}

func sameIdentity(identity *generic.Identity, listed, state wire.Object) bool {
	want := identity.Of(identity.Fields.FromState(state, false))
	for _, f := range identity.Fields {
		if listed.String(f.Name) != want.String(f.Name) {
			return false
		}
	}
	return true
}

// expectNames runs the list blocks, and compares the names that each finds.
func expectNames(w *acctest.Workspace, blocks string, want map[string]string) *acctest.Result {
	w.T.Helper()
	found, result := query(w, blocks)
	result.ExpectSuccess()
	for address, names := range want {
		var got []string
		for _, object := range found[address] {
			got = append(got, object.DisplayName)
		}
		if strings.Join(got, " ") != names {
			w.T.Errorf("%s found %q, want %s", address, got, names)
		}
	}
	return result
}

func TestEveryOvirtTypeIsFoundAndImported(t *testing.T) {
	t.Parallel()
	e, filled := estate.Ovirt(t)
	testEveryType(t, filled)
	t.Run("filters", func(t *testing.T) {
		w := emptyWorkspace(t, filled).UseTerraform()
		guide := acctest.ReadPage(t, "docs", "guides", "importing.md").Block(`list "ovirt_vm"`)
		expectNames(w, guide+listBlock("ovirt_cluster", "own", "built_in = false")+
			listBlock("ovirt_nic", "web", `vm_id = "web"`)+
			listBlock("ovirt_quota", "default", fmt.Sprintf("data_center_id = %q", e.IDs.DataCenter)),
			map[string]string{
				"list.ovirt_vm.web": "web", "list.ovirt_cluster.own": "compute", "list.ovirt_nic.web": "web/nic1 web/nic2",
				"list.ovirt_quota.default": "Default/Default Default/team",
			})

		e.ResetRequests()
		query(w, listBlock("ovirt_nic", "all"))
		if requests := e.Requests(); len(requests) > 3 {
			t.Errorf("the NICs of all VMs took the requests %v", requests)
		}
		_, result := query(w, listBlock("ovirt_tag", "bad", `name_pattern = "["`))
		result.ExpectError("name_pattern")
	})
}

func TestEveryProxmoxTypeIsFoundAndImported(t *testing.T) {
	t.Parallel()
	e, filled := estate.Proxmox(t)
	// Generated configuration leaves out a deprecated attribute, which must then keep its value.
	e.Send(http.MethodPost, "/access/domains", wire.Object{
		"realm": "old", "type": "ldap", "server1": "ldap.example.test", "base_dn": "dc=old", "user_attr": "uid",
		"secure": 1,
	})
	testEveryType(t, filled)
	t.Run("filters", func(t *testing.T) {
		w := emptyWorkspace(t, filled).UseTerraform()
		e.SetNodeDown("pve2", true)
		defer e.SetNodeDown("pve2", false)
		guide := acctest.ReadPage(t, "docs", "guides", "importing.md").Block(`list "proxmox_virtual_environment_vm"`)
		expectNames(w, guide+listBlock("proxmox_virtual_environment_container", "wiki", `tags = ["WIKI"]`)+
			listBlock("proxmox_virtual_environment_role", "own", "built_in = false")+
			listBlock("proxmox_network_linux_bridge", "all"),
			map[string]string{
				"list.proxmox_virtual_environment_vm.web": "web", "list.proxmox_virtual_environment_role.own": "Power",
				"list.proxmox_virtual_environment_container.wiki": "wiki",
				"list.proxmox_network_linux_bridge.all":           "pve/vmbr0 pve/vmbr1",
			}).ExpectWarning("proxmox_network_linux_bridge is incomplete", "pve2")
	})
}

func TestProxmox8ListsWhatItHas(t *testing.T) {
	t.Parallel()
	_, filled := estate.Proxmox8(t)
	w := emptyWorkspace(t, filled).UseTerraform()
	found, result := query(w, listBlock("proxmox_hagroup", "all")+listBlock("proxmox_harule", "all"),
		"-generate-config-out=generated.tf")
	result.ExpectSuccess().ExpectWarning("This engine lacks proxmox_harule")
	expectAllListed(t, filled, found)
	expectCleanImport(w, 1)
}

func TestForbiddenListFailsTheQuery(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.Inject(server.Rule{Path: "/hosts$", Times: 10, Fault: server.ProxyPage(http.StatusForbidden)})
	w := e.Workspace().Configure(`provider "ovirt" {}`).UseTerraform()
	_, result := query(w, listBlock("ovirt_host", "all"))
	result.ExpectError("Cannot list ovirt_host")
}

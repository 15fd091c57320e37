package query_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/transport/wire"
)

// importer returns a function that imports without a CLI. It returns the values of the identity, joined by
// slashes in the order of their names, or else the error.
func importer(t *testing.T, w *acctest.Workspace) func(typeName, id string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	served := w.Provider.Server()
	schemas, err := served.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	must(err)
	config, err := tfprotov6.NewDynamicValue(schemas.Provider.ValueType(),
		tfvalue.Object{}.Value(schemas.Provider.ValueType()))
	must(err)
	_, err = served.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: &config})
	must(err)
	return func(typeName, id string) string {
		resp, err := served.ImportResourceState(t.Context(),
			&tfprotov6.ImportResourceStateRequest{TypeName: typeName, ID: id})
		must(err)
		if len(resp.Diagnostics) > 0 {
			return resp.Diagnostics[0].Detail
		}
		fields := searcherOf(w).Identity(typeName).Fields
		identity, err := resp.ImportedResources[0].Identity.IdentityData.Unmarshal(fields.ObjectType())
		must(err)
		var parts []string
		for _, f := range fields {
			if text := tfvalue.AsObject(identity).String(f.Name); text != "" {
				parts = append(parts, text)
			}
		}
		return strings.Join(parts, "/")
	}
}

func TestOvirtObjectsImportByName(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	add := func(path string, fields map[string]string) string {
		body := wire.Object{}
		for name, value := range fields {
			body.Set(name, value)
		}
		return e.Write(http.MethodPost, path, body).String("id")
	}
	type of = map[string]string
	cluster, host := e.IDs.Cluster, e.IDs.Host1
	network := e.Get("/vnicprofiles/" + e.IDs.BackendProfile).String("network.id")
	vm := add("/vms", of{"name": "my_web", "cluster.id": cluster, "template.id": ovirt.BlankTemplate})
	nic := add("/vms/"+vm+"/nics", of{"name": "nic1", "vnic_profile.id": e.IDs.BackendProfile})
	tag := add("/tags", of{"name": "in_use"})
	add("/vms/"+vm+"/tags", of{"id": tag})
	snapshot := add("/vms/"+vm+"/snapshots", of{"description": `before "v2" a/b *`})
	provider := add("/externalhostproviders", of{"name": "f", "url": "https://f.example.test"})
	user := add("/users", of{"user_name": "auditor@internal-authz"})
	east := add("/datacenters", of{"name": "east", "local": "false"})
	twin := add("/networks", of{"name": "backend", "data_center.id": east})
	e.WaitIdle()

	type row struct{ typeName, id, want string }
	rows := []row{
		{"cluster", "Default", cluster},
		{"cluster_network", "Default/backend", cluster + "/" + network},
		{"cluster_network", cluster + "/backend", cluster + "/" + network},
		{"cluster_network", "Default/" + network, cluster + "/" + network},
		{"disk", "debian-12", e.IDs.TemplateDisk},
		{"disk_resize", "debian-12", e.IDs.TemplateDisk},
		{"external_provider", "foreman/f", provider + "/foreman"},
		{"host_network", "host1/backend", host + "/" + network},
		{"nic", "my_web/nic1", nic + "/" + vm},
		{"snapshot", `my_web/before "v2" a/b *`, snapshot + "/" + vm},
		{"template", "debian-12", e.IDs.Template},
		{"user", "auditor@internal-authz", user},
		{"vm_start", "my_web", vm},
		{"vm_tag", "in_use_my_web", tag + "/" + vm},
	}
	for _, name := range []string{"a*", "ab", "a b", `"a"`, "a/b", "a or name=*", "sortby", "ü"} {
		rows = append(rows, row{"bookmark", name, add("/bookmarks", of{"name": name, "value": "Vms:"})})
	}
	importID := importer(t, e.Workspace())
	for _, r := range rows {
		if got := importID("ovirt_"+r.typeName, r.id); got != r.want {
			t.Errorf("%s %q: got %s, want %s", r.typeName, r.id, got, r.want)
		}
	}
	for _, r := range []struct {
		typeName, id string
		words        []string
	}{
		{"network", "backend", []string{"2 objects have that name", network, twin, east}},
		{"cluster", "default", []string{"nothing has that id or name", `"Default": ` + cluster}},
		{"cluster", "Def*", []string{"nothing has that id or name"}},
		{"nic", "other/nic1", []string{"<vm_id>/<id>", `"my_web/nic1": ` + vm + "/" + nic}},
		{"nic", "nic1", []string{"must have the form"}},
	} {
		got := importID("ovirt_"+r.typeName, r.id)
		for _, word := range r.words {
			if !strings.Contains(got, word) {
				t.Errorf("%s %q: %q lacks %q", r.typeName, r.id, got, word)
			}
		}
	}
}

package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/provider"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

var proxmoxSettings = map[string]string{
	"NODE": "pve", "DATASTORE": "local-lvm", "BRIDGE": "vmbr0", "FILE_DATASTORE": "local",
	"SECOND_NODE": "", "SECOND_DATASTORE": "", "IMAGE_URL": "", "OVA_URL": "", "CONTAINER_TEMPLATE_URL": "",
}

func TestAccProxmox(t *testing.T) {
	t.Parallel()
	if onRealEngine() {
		p := realProvider(t, acctest.Provider{Name: "proxmox", New: provider.New}, "PROXMOX_VE_ENDPOINT")
		proxmoxTarget(t, p).runAll(t, proxmoxScenarios)
		return
	}
	// Each scenario gets a simulator of its own, so that the audit sees one apply at a time.
	for _, s := range proxmoxScenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			e := pvetest.New(t)
			e.Send(http.MethodPost, "/storage", wire.Object{
				"storage": "second", "type": "dir", "path": "/mnt/second", "content": "images,rootdir",
			})
			s.run(t, proxmoxTarget(t, e.Provider(map[string]string{
				settingPrefix + "SECOND_NODE":            "pve2",
				settingPrefix + "SECOND_DATASTORE":       "second",
				settingPrefix + "IMAGE":                  blankImage(t),
				settingPrefix + "IMAGE_URL":              "https://images.example/disk.qcow2",
				settingPrefix + "OVA_URL":                "https://images.example/appliance.ova",
				settingPrefix + "CONTAINER_TEMPLATE_URL": "https://images.example/root.tar.zst",
			})))
		})
	}
}

func proxmoxTarget(t *testing.T, p acctest.Provider) *target {
	t.Helper()
	var diags diag.Diagnostics
	client := provider.Connect(nil, "test", func(name string) string { return p.Env[name] }, &diags)
	if diags.HasError() {
		results.add(p.Name, "connection", "settings", failed)
		t.Fatal(diags)
	}
	version, err := client.Version(t.Context())
	if err != nil {
		results.add(p.Name, "connection", "login", failed)
		t.Fatal(err)
	}
	send := func(ctx context.Context, r request) (wire.Object, error) {
		method, template, _ := strings.Cut(r.operation, " ")
		call := api.Call{Method: method, Path: template, Args: r.args, Params: r.body}
		if method != http.MethodGet {
			return nil, client.Run(ctx, call)
		}
		envelope, err := engine.Envelope(ctx, client, call)
		if doc := envelope.Object("data"); doc != nil {
			return doc, err
		}
		return envelope, err // A list stays in the field "data".
	}
	variables := readSettings(t, p, proxmoxSettings)
	return &target{name: withVersion(p.Name, version), provider: p, variables: variables, send: send}
}

// privileges requires the login to hold privileges on a path.
func privileges(path string, names ...string) requirement {
	return func(ctx context.Context, target *target) (string, error) {
		held, err := target.send(ctx, request{operation: "GET /access/permissions", body: wire.Object{"path": path}})
		for _, name := range names {
			if _, has := wire.Of(held[path]).Object()[name]; !has {
				return fmt.Sprintf("the login lacks %s on %s", name, path), err
			}
		}
		return "", err
	}
}

// fileContent requires the storage for files to take a type of content.
func fileContent(content string) requirement {
	return func(ctx context.Context, target *target) (string, error) {
		storages, err := target.send(ctx, request{
			operation: "GET /nodes/{node}/storage",
			args:      []string{fmt.Sprint(target.variables["node"])},
			body:      wire.Object{"content": content},
		})
		isNamed := func(storage wire.Object) bool {
			return storage.String("storage") == target.variables["file_datastore"]
		}
		if !slices.ContainsFunc(storages.Objects("data"), isNamed) {
			return settingPrefix + "FILE_DATASTORE does not take the content " + content, err
		}
		return "", err
	}
}

// linkedClones requires a storage for disks that can link a clone to its template.
func linkedClones(ctx context.Context, target *target) (string, error) {
	status, err := target.send(ctx, request{
		operation: "GET /nodes/{node}/storage/{storage}/status",
		args:      []string{fmt.Sprint(target.variables["node"]), fmt.Sprint(target.variables["datastore"])},
	})
	if slices.Contains([]string{"lvm", "iscsi", "iscsidirect"}, status.String("type")) {
		return settingPrefix + "DATASTORE has no linked clones", err
	}
	return "", err
}

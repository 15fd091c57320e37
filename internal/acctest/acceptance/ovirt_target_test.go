package acceptance

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/ovirt/provider"
	"github.com/virtform/virtform/internal/transport/wire"
)

var ovirtSettings = map[string]string{
	"CLUSTER": "Default", "STORAGE_DOMAIN": "data", "VNIC_PROFILE": "ovirtmgmt",
	"SECOND_STORAGE_DOMAIN": "", "HOST": "", "SECOND_HOST": "", "USER": "", "OVA_PATH": "",
}

func TestAccOvirt(t *testing.T) {
	t.Parallel()
	if onRealEngine() {
		p := realProvider(t, acctest.Provider{Name: "ovirt", New: provider.New}, "OVIRT_URL")
		ovirtTarget(t, p).runAll(t, ovirtScenarios)
		return
	}
	for _, s := range ovirtScenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p := ovirttest.New(t).Provider()
			for name, value := range map[string]string{
				"SECOND_STORAGE_DOMAIN": "fast", "HOST": "host1", "SECOND_HOST": "host2",
				"USER": "admin@internal-authz", "IMAGE": blankImage(t), "OVA_PATH": "/var/tmp/appliance.ova",
			} {
				p.Env[settingPrefix+name] = value
			}
			s.run(t, ovirtTarget(t, p))
		})
	}
}

func ovirtTarget(t *testing.T, p acctest.Provider) *target {
	t.Helper()
	var diags diag.Diagnostics
	client := provider.Connect(nil, "test", func(name string) string { return p.Env[name] }, &diags)
	if diags.HasError() {
		results.add(p.Name, "connection", "settings", failed)
		t.Fatal(diags)
	}
	t.Cleanup(func() { client.Close(t.Context()) })
	info, err := client.Info(t.Context())
	if err != nil {
		results.add(p.Name, "connection", "login", failed)
		t.Fatal(err)
	}
	send := func(ctx context.Context, r request) (wire.Object, error) {
		switch r.operation {
		case stopVM:
			return nil, client.StopVM(ctx, r.args[0], engine.StopOptions{PowerOff: true})
		case getVM:
			params := api.GetVmParams{Follow: new("disk_attachments.disk,nics"), AllContent: new(true)}
			return client.Do(ctx, api.GetVm(r.args[0], params).Call)
		}
		method, template, _ := strings.Cut(r.operation, " ")
		return client.Do(ctx, api.Call{Method: method, Path: template, Args: r.args, Body: r.body})
	}
	variables := readSettings(t, p, ovirtSettings)
	variables["administrator"] = info.Admin
	return &target{name: withVersion(p.Name, info.Version), provider: p, variables: variables, send: send}
}

// administrator requires a login with an administrator's role.
func administrator(_ context.Context, target *target) (string, error) {
	if target.variables["administrator"] != true {
		return "the login is not an administrator's", nil
	}
	return "", nil
}

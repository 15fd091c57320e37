package provider_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/provider"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func TestArgumentsAndVariablesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	type texts = map[string]string
	staleTicket := texts{"PROXMOX_VE_AUTH_TICKET": "PVE:a@pve:0::x", "PROXMOX_VE_CSRF_PREVENTION_TOKEN": "x"}
	for _, row := range []struct {
		arguments, variables texts
		wantError            string
	}{
		{arguments: texts{"api_token": "", "username": ""}, wantError: "login is missing"},
		{arguments: texts{"api_token": "", "password": ""}, wantError: "login is missing"},
		{arguments: texts{"api_token": ""}, variables: texts{"PROXMOX_VE_API_TOKEN": "a@pve!b=wrong"}},
		{arguments: texts{"auth_ticket": ""}, variables: staleTicket},
		{arguments: texts{"endpoint": "", "ca_cert": ""}},
		{arguments: texts{"endpoint": e.URL() + "/api2"}},
		{arguments: texts{"endpoint": e.URL() + "/api2/"}},
		{arguments: texts{"endpoint": e.URL() + "//api2/json/"}},
		{arguments: texts{"endpoint": e.URL() + "/api2/extjs"}},
	} {
		env := e.Provider(pvetest.RootLogin).Env
		maps.Copy(env, row.variables)
		for name := range env {
			env[name] += "\r\n"
		}
		arguments := tfvalue.Object{}
		for name, value := range row.arguments {
			arguments[name] = tfvalue.String(value)
		}
		var diags diag.Diagnostics
		client := provider.Connect(arguments, "test", func(name string) string { return env[name] }, &diags)
		if client != nil {
			if _, err := client.Version(t.Context()); err != nil {
				diags.AddError("request", err.Error())
			}
		}
		if diags.HasError() != (row.wantError != "") || !strings.Contains(fmt.Sprint(diags), row.wantError) {
			t.Errorf("%v: got %v, want the error %q", row.arguments, diags, row.wantError)
		}
	}
}

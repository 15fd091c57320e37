package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestRequestsSendExplicitZeroValuesAndNothingElse(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Request", r.Method+" "+r.URL.RequestURI()+" "+string(body))
	}))
	defer server.Close()
	settings := &api.Vm{Stateless: new(false), CpuShares: new(int64(0)), Comment: new(""), Cluster: &api.Cluster{}}
	for want, call := range map[string]api.Call{
		`PUT /vms/v {"cluster":{},"comment":"","cpu_shares":0,"stateless":false}`: api.UpdateVm("v", settings).Call,

		`PUT /vms/v {"tier":2}`:        api.UpdateVm("v", nil).WithBody(wire.Object{"tier": 2}).Call,
		`PUT /vms/v?next_run=false {}`: api.UpdateVm("v", nil, api.UpdateVmParams{NextRun: new(false)}).Call,
		`DELETE /vms/v/nics/n`:         api.RemoveVmNic("v", "n").Call,
	} {
		resp, err := api.NewClient(server.URL, server.Client()).Send(t.Context(), call)
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if got := resp.Header.Get("Request"); got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
}

func TestModelsReadTheEnginesJSONAndLoseNothing(t *testing.T) {
	t.Parallel()
	document, err := wire.Decode([]byte(`{
		"memory": "17179869184", "stateless": "false", "delete_protected": true, "cpu_shares": "many",
		"status": "from_a_later_version", "vendors_field": {"a": "b"},
		"os": {"boot": {"devices": {"device": ["hd"]}}}, "nics": {"nic": [{"id": "n", "colour": "red"}]}
	}`))
	if err != nil {
		t.Fatal(err)
	}
	want := &api.Vm{
		Memory: new(int64(16 << 30)), Stateless: new(false), DeleteProtected: new(true),
		Status: new(api.VmStatus("from_a_later_version")),
		Os: &api.OperatingSystem{
			Boot: &api.Boot{Devices: &api.BootDeviceList{Device: []api.BootDevice{api.BootDeviceHd}}},
		},
		Nics:  &api.NicList{Nic: []api.Nic{{ID: new("n"), Extra: wire.Object{"colour": "red"}}}},
		Extra: wire.Object{"cpu_shares": "many", "vendors_field": map[string]any{"a": "b"}},
	}
	vm := rest.Decode[*api.Vm](document)
	if diff := cmp.Diff(want, vm); diff != "" {
		t.Error(diff)
	}
	if id := vm.GetCluster().GetID(); id != "" {
		t.Errorf("a VM without a cluster has the cluster %q", id)
	}
	if encoded := rest.Encode(vm); !wire.Of(encoded).Equal(wire.Of(document)) {
		t.Errorf("got %v back from %v", encoded, document)
	}
}

package api_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestModelsReadTheEnginesJSON(t *testing.T) {
	t.Parallel()
	document, err := wire.Decode([]byte(`{"onboot": 1, "acpi": "0", "cores": "4", "memory": 2048, "net0": "virtio"}`))
	if err != nil {
		t.Fatal(err)
	}
	want := &api.GetNodeQemuConfigResult{
		Onboot: new(true), Acpi: new(false), Cores: new(int64(4)), Memory: new("2048"),
		Extra: wire.Object{"net0": "virtio"},
	}
	if diff := cmp.Diff(want, rest.Decode[*api.GetNodeQemuConfigResult](document)); diff != "" {
		t.Error(diff)
	}
}

func TestSharedOperationsAddressEitherKindOfGuest(t *testing.T) {
	t.Parallel()
	for _, kind := range []api.GuestKind{"qemu", "lxc"} {
		params := api.PutNodeGuestConfigParams{Onboot: new(false)}
		guest := api.Guest{Kind: kind, Node: "pve", ID: 100}
		got := api.PutNodeGuestConfig(guest, params).With(wire.Object{"net0": "x"})
		want := api.Call{
			Method: http.MethodPut, Path: "/nodes/{node}/" + string(kind) + "/{vmid}/config",
			Args: []string{"pve", "100"}, Params: wire.Object{"onboot": false, "net0": "x"},
		}
		if diff := cmp.Diff(want, got.Call); diff != "" {
			t.Error(diff)
		}
	}
}

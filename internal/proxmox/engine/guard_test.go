package engine_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestDestructiveRequestsNeedTheirEffect(t *testing.T) {
	e := withVM(t)
	client := e.Connect()
	guest := func(suffix string) engine.Path { return at("/nodes/{node}/qemu/{vmid}"+suffix, "pve", "100") }
	volume := at("/nodes/{node}/storage/{storage}/content/{volume}", "pve", "local", "local:iso/a.iso")
	planned := effect.List{{Kind: effect.Stop, ID: "100"}, {Kind: effect.Delete, ID: "101"}}
	ctx := effect.Allow(t.Context(), planned...)
	for _, request := range []struct {
		method string
		path   engine.Path
		params wire.Object
	}{
		{http.MethodDelete, guest(""), nil},
		{http.MethodPost, guest("/status/start"), nil},
		{http.MethodPost, guest("/status/stop"), nil},
		{http.MethodPost, guest("/status/reboot"), nil},
		{http.MethodPost, guest("/status/shutdown"), wire.Object{"forceStop": true}},
		{http.MethodPost, guest("/migrate"), wire.Object{"target": "pve2"}},
		{http.MethodPost, guest("/template"), nil},
		{http.MethodDelete, volume, nil},
		{http.MethodDelete, at("/pools"), wire.Object{"poolid": "lab"}},
		{http.MethodDelete, at("/storage/{storage}", "local"), nil},
	} {
		_, err := client.Write(ctx, request.method, request.path, request.params)
		expect(t, err, effect.ErrNotPlanned, "plan again")
	}
	e.ExpectNoWrites()

	_, err := client.Write(effect.AllowOwn(ctx, "100"), http.MethodDelete, guest(""), nil)
	expect(t, err, nil)
	if e.Get("/nodes/pve/qemu/100/config") != nil {
		t.Error("the permitted deletion was not sent")
	}
}

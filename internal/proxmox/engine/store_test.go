package engine_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// A VM's configuration stands in for any plain type with a property string and a digest.
func TestUpdateKeepsWhatOthersWroteIntoAPropertyString(t *testing.T) {
	e := withVM(t)
	const path = "/nodes/pve/qemu/100/config"
	e.Send(http.MethodPut, path, wire.Object{"startup": "order=1,up=5", "agent": "1", "cores": 2})
	up, enabled, cores := attr.Field{Wire: "startup.up"}, attr.Field{Wire: "agent.enabled"}, attr.Field{Wire: "cores"}
	req := &generic.Request{
		Type: &generic.Type{
			Fields: attr.Fields{{Wire: "startup.order"}, up, enabled, cores},
			Read: &generic.Operation{
				ID: "GetNodeQemuConfig", Method: http.MethodGet, Path: "/nodes/{node}/qemu/{id}/config",
			},
			Update: &generic.Operation{
				ID: "PutNodeQemuConfig", Method: http.MethodPut, Path: "/nodes/{node}/qemu/{id}/config",
			},
		},
		Values:  tfvalue.Object{"node": tfvalue.String("pve"), "id": tfvalue.Int(100)},
		Body:    wire.Object{"startup": wire.Object{"order": 2}},
		Cleared: attr.Fields{up, enabled, cores},
	}
	store := e.Connect().Store()
	var err error
	req.Current, err = store.Read(t.Context(), req)
	if err != nil || req.Current.Int("startup.up") != 5 || !req.Current.Bool("agent.enabled") {
		t.Fatalf("read %v, %v", req.Current, err)
	}

	e.Send(http.MethodPut, path, wire.Object{"startup": "order=1,up=5,down=9"})
	e.Inject(server.Rule{Method: http.MethodPut, Nth: 2, Fault: server.LoseResponse()})
	expect(t, store.Update(t.Context(), req), nil)
	if got := e.Get(path); got.String("startup") != "2,down=9" || got.Has("agent") || got.Has("cores") {
		t.Errorf("the engine has %v", got)
	}
}

package vm

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const opListWatchdogs = "ListVmWatchdogs"

// readWatchdog gives an object without values for a VM that has none.
func readWatchdog(doc wire.Object, typ tftypes.Type) tftypes.Value {
	values := tfvalue.Object{}
	for _, watchdog := range doc.Objects("watchdogs.watchdog") {
		values["model"], values["action"] = tfvalue.String(watchdog.String("model")), tfvalue.String(watchdog.String("action"))
	}
	return values.Value(typ)
}

func (m *Machine) changeWatchdog(ctx context.Context, value tftypes.Value) error {
	want, list := tfvalue.AsObject(value), engine.Call{Op: opListWatchdogs, Args: []string{m.id}}
	body := wire.Object{"model": want.String("model"), "action": want.String("action")}
	existing, err := m.client.List(ctx, list)
	switch {
	case err != nil:
	case len(existing) > 0 && want.Null("model"):
		err = m.client.Delete(ctx, engine.Call{Op: "RemoveVmWatchdog", Args: []string{m.id, existing[0].String("id")}})
	case len(existing) > 0:
		_, err = m.client.Do(ctx, engine.Call{Op: "UpdateVmWatchdog", Args: []string{m.id, existing[0].String("id")}, Body: body})
	case want.Known("model"):
		_, err = m.client.Post(ctx, engine.Call{Op: "AddVmWatchdog", Args: []string{m.id}, Body: body}, m.client.Finding(list, "model", want.String("model")))
	}
	return err
}

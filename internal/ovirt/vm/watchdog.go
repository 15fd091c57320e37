package vm

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// readWatchdog returns an object with null attributes if the VM has no watchdog.
func readWatchdog(doc wire.Object, typ tftypes.Type) tftypes.Value {
	values := tfvalue.Object{}
	for _, watchdog := range doc.Objects("watchdogs.watchdog") {
		values["model"] = tfvalue.String(watchdog.String("model"))
		values["action"] = tfvalue.String(watchdog.String("action"))
	}
	return values.Value(typ)
}

// changeWatchdog adds, updates or removes the VM's single watchdog.
func (m *Machine) changeWatchdog(ctx context.Context, value tftypes.Value) error {
	list := api.ListVmWatchdogs(m.id)
	existing, err := engine.List(ctx, m.client, list)
	if err != nil {
		return err
	}
	want := tfvalue.AsObject(value)
	body := &api.Watchdog{
		Model:  new(api.WatchdogModel(want.String("model"))),
		Action: new(api.WatchdogAction(want.String("action"))),
	}
	switch {
	case len(existing) > 0 && want.Null("model"):
		err = engine.Delete(ctx, m.client, api.RemoveVmWatchdog(m.id, existing[0].GetID()))
	case len(existing) > 0:
		_, err = engine.Do(ctx, m.client, api.UpdateVmWatchdog(m.id, existing[0].GetID(), body))
	case want.Known("model"):
		added := func(watchdog *api.Watchdog) bool { return watchdog.GetModel() == body.GetModel() }
		_, err = engine.Post(ctx, m.client, api.AddVmWatchdog(m.id, body), engine.LookupInList(m.client, list, added))
	}
	return err
}

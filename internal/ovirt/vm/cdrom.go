package vm

import (
	"context"
	"net/url"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// cdromID is the id of the one drive that every VM has.
const cdromID = "00000000-0000-0000-0000-000000000000"

func readCD(doc wire.Object, _ tftypes.Type) tftypes.Value {
	for _, drive := range doc.Objects("cdroms.cdrom") {
		if drive.Has("file.id") {
			return tfvalue.String(drive.String("file.id"))
		}
	}
	return tfvalue.String("")
}

// changeCD sets the image of later boots, and swaps the one in a running guest's drive.
func (m *Machine) changeCD(ctx context.Context, image tftypes.Value) error {
	insert := func(query url.Values) error {
		_, err := m.client.Do(ctx, engine.Call{
			Op: "UpdateVmCdrom", Args: []string{m.id, cdromID}, Query: query,
			Body: wire.Object{"file": engine.Ref(tfvalue.AsString(image))},
		})
		return err
	}
	if m.have.power() == powerRunning {
		// First, so that its failure still shows as a difference in the next plan.
		if err := insert(url.Values{"current": {"true"}}); err != nil {
			return err
		}
	}
	if err := m.overwriting(ctx, edit{}, func() error { return insert(nil) }); err != nil {
		return err
	}
	return m.requeue(ctx, nil, m.have.Settings)
}

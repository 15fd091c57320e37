package vm

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// cdromID is the id of the single CD drive that every VM has.
const cdromID = "00000000-0000-0000-0000-000000000000"

func readCD(doc wire.Object, _ tftypes.Type) tftypes.Value {
	for _, drive := range doc.Objects("cdroms.cdrom") {
		if drive.Has("file.id") {
			return tfvalue.String(drive.String("file.id"))
		}
	}
	return tfvalue.String("")
}

// changeCD sets the image for later boots. If the guest is running, it also swaps the image in its drive.
func (m *Machine) changeCD(ctx context.Context, image tftypes.Value) error {
	drive := &api.Cdrom{File: &api.File{ID: new(tfvalue.AsString(image))}}
	insert := func(params api.UpdateVmCdromParams) error {
		_, err := engine.Do(ctx, m.client, api.UpdateVmCdrom(m.id, cdromID, drive, params))
		return err
	}
	if m.have.power() == powerRunning {
		// The running guest goes first, so that a failure still shows as a difference in the next plan.
		if err := insert(api.UpdateVmCdromParams{Current: new(true)}); err != nil {
			return err
		}
	}
	insertForLaterBoots := func() error { return insert(api.UpdateVmCdromParams{}) }
	if err := m.overwriteNextRun(ctx, settingChanges{}, insertForLaterBoots); err != nil {
		return err
	}
	return m.requeue(ctx, nil, m.have.Settings)
}

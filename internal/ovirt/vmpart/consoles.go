package vmpart

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// consolesStore removes a VM's graphics consoles.
type consolesStore struct{ partStore }

func (s consolesStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.Update(ctx, req)
}

func (s consolesStore) Update(ctx context.Context, req *generic.Request) error {
	consoles, err := engine.List(ctx, s.client, api.ListVmGraphicsConsoles(vmID(req)))
	for _, console := range consoles {
		if err := engine.Delete(ctx, s.client, api.RemoveVmGraphicsConsole(vmID(req), console.GetID())); err != nil {
			return err
		}
	}
	return err
}

func validateConsoles(config tfvalue.Object, diags *diag.Diagnostics) {
	if len(config.Objects("console")) > 0 {
		diags.AddAttributeError(path.Root("console"), "This resource only removes consoles",
			"Leave the console blocks out. To choose a VM's consoles, set them on ovirt_vm instead.")
	}
}

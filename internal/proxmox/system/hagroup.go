package system

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// haGroups lets a group that the upgrade to Proxmox VE 9 turned into a rule leave the state.
// A refresh keeps it, because planning to create it again would fail, and block a destroy.
type haGroups struct{ generic.Store }

// migratedGroupError is a group that can no longer be read.
type migratedGroupError struct{}

func (migratedGroupError) Error() string {
	return `Proxmox VE 9 has turned the HA groups into rules. Remove this resource from the configuration, ` +
		`which changes nothing on the cluster, and import its rule as a proxmox_harule`
}

func (migratedGroupError) Unwrap() error { return generic.ErrUnreachable }

func (s haGroups) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	group, err := s.Store.Read(ctx, req)
	if errors.Is(err, engine.ErrMigratedToRules) {
		return nil, migratedGroupError{}
	}
	return group, err
}

func (s haGroups) Delete(ctx context.Context, req *generic.Request) error {
	err := s.Store.Delete(ctx, req)
	if !errors.Is(err, engine.ErrMigratedToRules) {
		return err
	}
	req.Diagnostics.AddWarning(fmt.Sprintf("HA group %q only leaves the state", req.Values.String("group")),
		"Proxmox VE 9 has turned the groups into rules, which are not deleted. Manage them with proxmox_harule.")
	return nil
}

// planHAGroup refuses to create or change a group on a cluster that has rules instead.
func planHAGroup(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	if c == nil || !plan.Changed() {
		return
	}
	_, err := engine.SharedList(ctx, c, api.GetClusterHaGroups())
	if errors.Is(err, engine.ErrMigratedToRules) {
		plan.Diagnostics.AddError(fmt.Sprintf("Cannot manage HA group %q", plan.Planned.String("group")), err.Error())
	}
}

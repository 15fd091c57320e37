package inventory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// maxDisksNamed limits how many disks an error lists.
const maxDisksNamed = 10

// domainLocation is a storage domain and its data center. If the domain has no data center, the
// methods that change it do nothing. The domains of one data center are changed one at a time, because
// the engine refuses most steps while the master domain is busy.
type domainLocation struct {
	client                 *engine.Client
	domainID, dataCenterID string
	local                  bool
}

func (s domainStore) locationOf(document wire.Object) domainLocation {
	domain := rest.Decode[*api.StorageDomain](document)
	location := domainLocation{
		client:   s.client,
		domainID: domain.GetID(),
		local:    domain.GetStorage().GetType() == api.StorageTypeLocalfs,
	}
	if dataCenters := domain.GetDataCenters().GetDataCenter(); len(dataCenters) > 0 {
		location.dataCenterID = dataCenters[0].GetID()
	}
	return location
}

// isLocalAndAttached is false for a local domain that the engine made, but then failed to attach.
func (l domainLocation) isLocalAndAttached() bool { return l.local && l.dataCenterID != "" }

func (l domainLocation) watcher() statusWatcher {
	read := api.GetDataCenterStorageDomain(l.dataCenterID, l.domainID)
	return statusWatcher{client: l.client, read: read.Call, noun: "the storage domain"}
}

func (l domainLocation) withDataCenterLock(ctx context.Context, work func() error) error {
	if l.dataCenterID == "" {
		return nil
	}
	return l.client.WithLock(ctx, l.dataCenterID, work)
}

// attach attaches the domain, and waits until it is active and its data center is up.
func (l domainLocation) attach(ctx context.Context) error {
	return l.withDataCenterLock(ctx, func() error {
		ctx := engine.TrackWrites(ctx)
		domain := l.watcher()
		_, err := domain.get(ctx)
		if errors.Is(err, engine.ErrNotFound) {
			attach := api.AddDataCenterStorageDomain(l.dataCenterID, &api.StorageDomain{ID: &l.domainID})
			_, err = engine.Post(ctx, l.client, attach, domain.get)
		}
		if err != nil {
			return fmt.Errorf("data_center_id: %w", err)
		}
		if _, err := domain.waitForStatus(ctx, statusActive); err != nil {
			return err
		}
		isUp := func(dataCenter *api.DataCenter) (bool, error) {
			return dataCenter.GetStatus() == api.DataCenterStatusUp, nil
		}
		_, err = engine.Await(ctx, l.client, api.GetDataCenter(l.dataCenterID), "the data center to be up", isUp)
		return err
	})
}

func (l domainLocation) setMaintenance(ctx context.Context, on bool) error {
	return l.withDataCenterLock(ctx, func() error {
		if on {
			return l.deactivate(ctx)
		}
		activate := api.ActivateDataCenterStorageDomain(l.dataCenterID, l.domainID, nil)
		_, err := l.watcher().transition(ctx, activate, statusActive)
		return err
	})
}

func (l domainLocation) deactivate(ctx context.Context) error {
	deactivate := api.DeactivateDataCenterStorageDomain(l.dataCenterID, l.domainID, nil)
	_, err := l.watcher().transition(ctx, deactivate, statusMaintenance)
	return err
}

func (l domainLocation) detach(ctx context.Context, force bool) error {
	if l.isLocalAndAttached() {
		return errors.New("data_center_id: a local domain cannot leave its data center, as the engine would format it")
	}
	return l.leave(ctx, force, api.RemoveDataCenterStorageDomain(l.dataCenterID, l.domainID).Call)
}

// leave puts the domain into maintenance, and then sends the call that takes it out of its data
// center.
func (l domainLocation) leave(ctx context.Context, force bool, removal api.Call) error {
	return l.withDataCenterLock(ctx, func() error {
		check := l.checkContents
		if !force {
			check = l.requireNoDisks
		}
		if err := check(ctx); err != nil {
			return err
		}
		if err := l.deactivate(ctx); err != nil {
			return err
		}
		if err := l.client.Delete(ctx, removal); err != nil {
			return fmt.Errorf("the domain stays in maintenance: %w", err)
		}
		return wait.Until(ctx, "the storage domain to leave its data center", func(ctx context.Context) (bool, error) {
			_, err := l.watcher().get(ctx)
			return err != nil, engine.IgnoreNotFound(err)
		})
	})
}

// requireNoDisks protects stopped VMs and templates, which the engine silently forgets when their
// domain is detached.
func (l domainLocation) requireNoDisks(ctx context.Context) error {
	disks, err := l.listDisks(ctx)
	var names []string
	for _, disk := range disks {
		names = append(names, disk.GetAlias())
	}
	if len(names) == 0 {
		return err
	}
	examples := strings.Join(names[:min(len(names), maxDisksNamed)], ", ")
	return fmt.Errorf("the domain still holds %d disks (%s), "+
		"and the engine would forget them along with their VMs and templates; "+
		"move or delete them, or first apply force_detach = true", len(names), examples)
}

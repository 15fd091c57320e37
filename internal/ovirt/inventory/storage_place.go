package inventory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// maxDisksNamed bounds the disks that an error lists.
const maxDisksNamed = 10

// domainLocation is a storage domain in a data center, or in none, where its methods do
// nothing. The domains of one data center change one by one, since the engine
// refuses most steps while its master domain is busy.
type domainLocation struct {
	client                 *engine.Client
	domainID, dataCenterID string
	local                  bool
}

func readDomain(id string) engine.Call {
	return engine.Call{Op: "GetStorageDomain", Args: []string{id}}
}

func (s domainStore) locationOf(domain wire.Object) domainLocation {
	p := domainLocation{client: s.client, domainID: domain.String("id"), local: domain.String("storage.type") == localStorage}
	if dataCenters := domain.Objects("data_centers.data_center"); len(dataCenters) > 0 {
		p.dataCenterID = dataCenters[0].String("id")
	}
	return p
}

func (p domainLocation) watcher() statusWatcher {
	return statusWatcher{p.client, engine.Call{Op: "GetDataCenterStorageDomain", Args: []string{p.dataCenterID, p.domainID}}, "the storage domain"}
}

func (p domainLocation) withDataCenterLock(ctx context.Context, work func() error) error {
	if p.dataCenterID == "" {
		return nil
	}
	return withLock(ctx, p.client, p.dataCenterID, work)
}

// attach returns when the domain is active and its data center can take disks.
func (p domainLocation) attach(ctx context.Context) error {
	return p.withDataCenterLock(ctx, func() error {
		ctx, domain := engine.Track(ctx), p.watcher()
		_, err := domain.get(ctx)
		if errors.Is(err, engine.ErrNotFound) {
			attach := engine.Call{Op: "AddDataCenterStorageDomain", Args: []string{p.dataCenterID}, Body: engine.Ref(p.domainID)}
			_, err = p.client.Post(ctx, attach, domain.get)
		}
		if err != nil {
			return fmt.Errorf("data_center_id: %w", err)
		}
		if _, err := domain.waitForStatus(ctx, statusActive); err != nil {
			return err
		}
		_, err = p.client.Await(ctx, engine.Call{Op: "GetDataCenter", Args: []string{p.dataCenterID}}, "the data center to be up",
			func(dataCenter wire.Object) (bool, error) { return dataCenter.String("status") == statusUp, nil })
		return err
	})
}

func (p domainLocation) setMaintenance(ctx context.Context, on bool) error {
	return p.withDataCenterLock(ctx, func() error {
		if on {
			return p.deactivate(ctx)
		}
		_, err := p.watcher().transition(ctx, "ActivateDataCenterStorageDomain", statusActive)
		return err
	})
}

func (p domainLocation) deactivate(ctx context.Context) error {
	_, err := p.watcher().transition(ctx, "DeactivateDataCenterStorageDomain", statusMaintenance)
	return err
}

func (p domainLocation) detach(ctx context.Context, force bool) error {
	if p.local && p.dataCenterID != "" {
		return errors.New("data_center_id: a local domain cannot leave its data center, as the engine would format it")
	}
	return p.leave(ctx, force, engine.Call{Op: "RemoveDataCenterStorageDomain", Args: p.watcher().read.Args})
}

// leave takes the domain through maintenance and then out of its data center, by the given call.
func (p domainLocation) leave(ctx context.Context, force bool, out engine.Call) error {
	return p.withDataCenterLock(ctx, func() error {
		check := p.checkContents
		if !force {
			check = p.requireNoDisks
		}
		if err := check(ctx); err != nil {
			return err
		}
		if err := p.deactivate(ctx); err != nil {
			return err
		}
		if err := p.client.Delete(ctx, out); err != nil {
			return fmt.Errorf("the domain stays in maintenance: %w", err)
		}
		return wait.Until(ctx, "the storage domain to leave its data center", func(ctx context.Context) (bool, error) {
			_, err := p.watcher().get(ctx)
			return err != nil, engine.IgnoreNotFound(err)
		})
	})
}

// requireNoDisks guards the stopped VMs and the templates that the engine
// forgets without a word when their domain leaves.
func (p domainLocation) requireNoDisks(ctx context.Context) error {
	disks, err := p.listDisks(ctx)
	var names []string
	for _, disk := range disks {
		names = append(names, disk.String("alias"))
	}
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("the domain still holds %d disks (%s), and the engine would forget them along with their VMs and templates; "+
		"move or delete them, or first apply force_detach = true", len(names), strings.Join(names[:min(len(names), maxDisksNamed)], ", "))
}

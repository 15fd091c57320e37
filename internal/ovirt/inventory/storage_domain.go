package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const localStorage = "localfs"

// connectionFields are the storage settings that the engine changes only through the domain's
// connection.
var connectionFields = []string{"mount_options", "nfs_retrans", "nfs_timeo", "nfs_version", "username", "password"}

// domainStore also attaches storage domains to their data center, and detaches them.
type domainStore struct {
	generic.Store
	client *engine.Client
}

func (s domainStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req.Take("data_center.id")
	req.Take("maintenance")
	if err := s.setHost(ctx, req); err != nil {
		return nil, err
	}
	addressLUNs(req)
	domain, err := s.Store.Create(ctx, req)
	if err != nil {
		return nil, err
	}
	// A local domain joins its host's data center by itself.
	current, err := s.client.Do(ctx, api.GetStorageDomain(domain.String("id")).Call)
	if err != nil {
		return domain, err
	}
	location := s.locationOf(current)
	location.dataCenterID = cmp.Or(req.Values.String("data_center_id"), location.dataCenterID)
	err = location.attach(ctx)
	if err == nil && req.Values.Bool("maintenance") {
		err = location.setMaintenance(effect.AllowOwn(ctx, location.domainID), true)
	}
	return domain, err
}

func (s domainStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	domain, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	if req.Type.Effects && mayDetachWithDisks(req.Values) {
		if err := s.locationOf(domain).addContents(ctx, domain); err != nil {
			return nil, err
		}
	}
	return domain, s.addDerivedFields(ctx, req, domain)
}

func (s domainStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	all, err := s.Store.List(ctx, req)
	for _, domain := range all {
		if err := s.addDerivedFields(ctx, req, domain); err != nil {
			return nil, err
		}
	}
	return all, err
}

// addDerivedFields adds the LUNs, the data center and the status. Only the data center reports an
// attached domain's status.
func (s domainStore) addDerivedFields(ctx context.Context, req *generic.Request, domain wire.Object) error {
	readLUNs(domain, req.Values)
	location := s.locationOf(domain)
	if location.dataCenterID == "" {
		domain.Set("maintenance", req.Values.Bool("maintenance")) // It has no meaning for a detached domain.
		return nil
	}
	domain.Set("data_center.id", location.dataCenterID)
	attached, err := location.watcher().get(ctx)
	if err != nil {
		// A 404 from the data center does not mean that the domain is gone.
		return engine.IgnoreNotFound(err)
	}
	domain.Set("status", attached.String("status"))
	setMaintenanceField(domain)
	return nil
}

// Update orders its steps by what the engine allows. A domain's own fields can change only while it is
// active, and those of its connection only while it is not.
func (s domainStore) Update(ctx context.Context, req *generic.Request) error {
	moved := req.Take("data_center.id")
	toggled := req.Take("maintenance")
	connection := takeConnection(req)
	// An omitted id comes from the state, which may be stale.
	moved = moved && !req.Config.Null("data_center_id")
	steps := []func() error{
		func() error { return s.updateConnections(ctx, req, connection) },
		func() error { return s.relocate(ctx, req, moved, toggled) },
		func() error { return s.updateFields(ctx, req) },
	}
	if req.Current.String("status") == statusActive {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s domainStore) updateFields(ctx context.Context, req *generic.Request) error {
	addressLUNs(req)
	req.Take("storage.override_luns")
	if req.Body.Has(lunList) {
		if err := s.setHost(ctx, req); err != nil {
			return err
		}
		req.Body.Set("storage.override_luns", req.Values.Bool("storage_override_luns"))
	}
	if req.Empty() {
		return nil
	}
	return s.Store.Update(ctx, req)
}

func (s domainStore) relocate(ctx context.Context, req *generic.Request, moved, toggled bool) error {
	location := s.locationOf(req.Current)
	if moved {
		if err := location.detach(ctx, req.Values.Bool("force_detach")); err != nil {
			return err
		}
		location.dataCenterID = req.Values.String("data_center_id")
		toggled = req.Values.Bool("maintenance") // A domain is always attached as active.
		if err := location.attach(ctx); err != nil {
			return err
		}
	}
	if !toggled {
		return nil
	}
	return location.setMaintenance(ctx, req.Values.Bool("maintenance"))
}

func takeConnection(req *generic.Request) wire.Object {
	connection := wire.Object{}
	storage := engine.BodyOf(req).Object("storage")
	for _, field := range connectionFields {
		if req.Take("storage." + field) {
			connection.Set(field, storage.Get(field))
		}
	}
	return connection
}

func (s domainStore) updateConnections(ctx context.Context, req *generic.Request, changes wire.Object) error {
	if len(changes) == 0 {
		return nil
	}
	connections, err := engine.List(ctx, s.client, api.ListStorageDomainStorageConnections(req.Values.String("id")))
	for _, connection := range connections {
		update := api.UpdateStorageConnection(connection.GetID(), nil).WithBody(changes)
		if _, err := engine.Do(ctx, s.client, update); err != nil {
			return fmt.Errorf("mount options and credentials change only with maintenance = true: %w", err)
		}
	}
	return err
}

func (s domainStore) Delete(ctx context.Context, req *generic.Request) error {
	domain, err := s.Store.Read(ctx, req)
	if err != nil {
		return err
	}
	location := s.locationOf(domain)
	hostID, err := s.workingHost(ctx, req.Values.String("host_id"), location.dataCenterID)
	if err != nil {
		return err
	}
	params := api.RemoveStorageDomainParams{Host: &hostID, Format: new(req.Values.Bool("format"))}
	remove := api.RemoveStorageDomain(req.Values.String("id"), params).Call
	force := mayDetachWithDisks(req.Values)
	if location.isLocalAndAttached() {
		// Detaching a local domain formats it. Removing it detaches it too, but respects format.
		return location.leave(ctx, force, remove)
	}
	if err := location.detach(ctx, force); err != nil {
		return err
	}
	return s.client.Delete(ctx, remove)
}

// setHost adds to the request the host through which the engine reaches the storage.
func (s domainStore) setHost(ctx context.Context, req *generic.Request) (err error) {
	hostID := req.Values.String("host_id")
	if hostID == "" {
		hostID, err = s.workingHost(ctx, "", req.Values.String("data_center_id"))
	}
	req.Body.Set("host.id", hostID)
	return err
}

// workingHost returns the preferred host if it is up. Otherwise it returns another host that is up,
// from the data center if one is given.
func (s domainStore) workingHost(ctx context.Context, preferredID, dataCenterID string) (string, error) {
	all, err := engine.List(ctx, s.client, api.ListHosts())
	up := slices.DeleteFunc(all, func(host *api.Host) bool { return host.GetStatus() != api.HostStatusUp })
	switch {
	case err != nil:
		return "", err
	case len(up) == 0:
		return "", errNoHost
	case slices.ContainsFunc(up, func(host *api.Host) bool { return host.GetID() == preferredID }):
		return preferredID, nil
	}
	if dataCenterID == "" {
		return up[0].GetID(), nil
	}
	clusters, err := engine.List(ctx, s.client, api.ListDataCenterClusters(dataCenterID))
	for _, host := range up {
		hasHost := func(cluster *api.Cluster) bool { return cluster.GetID() == host.GetCluster().GetID() }
		if slices.ContainsFunc(clusters, hasHost) {
			return host.GetID(), nil
		}
	}
	return "", cmp.Or(err, errNoHost)
}

var errNoHost = errors.New("the engine reaches storage through a host, " +
	"and none is up in the data center; activate one")

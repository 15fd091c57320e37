package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const localStorage = "localfs"

// connectionFields are the storage's settings that the engine changes only on its connection.
var connectionFields = []string{"mount_options", "nfs_retrans", "nfs_timeo", "nfs_version", "username", "password"}

// domainStore takes storage domains into and out of their data center.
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
	current, err := s.client.Do(ctx, readDomain(domain.String("id")))
	if err != nil {
		return domain, err
	}
	location := s.locationOf(current)
	location.dataCenterID = cmp.Or(req.Values.String("data_center_id"), location.dataCenterID)
	if err = location.attach(ctx); err == nil && req.Values.Bool("maintenance") {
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

// addDerivedFields adds the status, which only the data center tells.
func (s domainStore) addDerivedFields(ctx context.Context, req *generic.Request, domain wire.Object) error {
	readLUNs(domain, req.Values)
	location := s.locationOf(domain)
	if location.dataCenterID == "" {
		domain.Set("maintenance", req.Values.Bool("maintenance")) // it means nothing here
		return nil
	}
	domain.Set("data_center.id", location.dataCenterID)
	attached, err := location.watcher().get(ctx)
	if err != nil {
		// A data center that hides the domain says nothing of whether it exists.
		return engine.IgnoreNotFound(err)
	}
	domain.Set("status", attached.String("status"))
	setMaintenanceField(domain)
	return nil
}

// Update orders its steps by what the engine allows: a domain's own members
// change while it is active, and those of its connection while it is not.
func (s domainStore) Update(ctx context.Context, req *generic.Request) error {
	moved, toggled, connection := req.Take("data_center.id"), req.Take("maintenance"), takeConnection(req)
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
	if addressLUNs(req); !req.Body.Has(lunList) {
		req.Take("storage.override_luns")
	} else {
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
		location.dataCenterID, toggled = req.Values.String("data_center_id"), req.Values.Bool("maintenance")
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
	connection, storage := wire.Object{}, engine.BodyOf(req).Object("storage")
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
	connections, err := s.client.List(ctx, engine.Call{Op: "ListStorageDomainStorageConnections", Args: []string{req.Values.String("id")}})
	for _, connection := range connections {
		if _, err := s.client.Do(ctx, engine.Call{Op: "UpdateStorageConnection", Args: []string{connection.String("id")}, Body: changes}); err != nil {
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
	hostID, err := s.workingHost(ctx, req.Values.String("host_id"), s.locationOf(domain).dataCenterID)
	if err != nil {
		return err
	}
	format := req.Values.Bool("format")
	remove := engine.CallOf(req.Type.Delete, req)
	remove.Query = url.Values{"host": {hostID}, "format": {strconv.FormatBool(format)}}
	location, force := s.locationOf(domain), mayDetachWithDisks(req.Values)
	if location.local {
		// Detaching would format it, whereas the removal detaches it and obeys format.
		return location.leave(ctx, force, remove)
	}
	if err := location.detach(ctx, force); err != nil {
		return err
	}
	return s.client.Delete(ctx, remove)
}

// setHost names in the request the host through which the engine reaches the storage.
func (s domainStore) setHost(ctx context.Context, req *generic.Request) (err error) {
	hostID := req.Values.String("host_id")
	if hostID == "" {
		hostID, err = s.workingHost(ctx, "", req.Values.String("data_center_id"))
	}
	req.Body.Set("host.id", hostID)
	return err
}

// workingHost returns the preferred host if that is up. Otherwise it returns another that is, from
// the data center if one is given.
func (s domainStore) workingHost(ctx context.Context, preferredID, dataCenterID string) (string, error) {
	all, err := s.client.List(ctx, engine.Call{Op: "ListHosts"})
	up := slices.DeleteFunc(all, func(host wire.Object) bool { return host.String("status") != statusUp })
	switch {
	case err != nil:
		return "", err
	case len(up) == 0:
		return "", errNoHost
	case slices.ContainsFunc(up, func(host wire.Object) bool { return host.String("id") == preferredID }):
		return preferredID, nil
	}
	if dataCenterID == "" {
		return up[0].String("id"), nil
	}
	clusters, err := s.client.List(ctx, engine.Call{Op: "ListDataCenterClusters", Args: []string{dataCenterID}})
	for _, host := range up {
		hasHost := func(cluster wire.Object) bool { return cluster.String("id") == host.String("cluster.id") }
		if slices.ContainsFunc(clusters, hasHost) {
			return host.String("id"), nil
		}
	}
	return "", cmp.Or(err, errNoHost)
}

var errNoHost = errors.New("the engine reaches storage through a host, and none is up in the data center; activate one")

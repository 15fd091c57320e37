package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const evacuationWarning = "The host goes into maintenance, " +
	"and its running VMs migrate to other hosts of the cluster. " +
	"If one cannot, the apply fails and no VM is stopped."

// hostStore installs hosts, and puts them into maintenance for the changes that require it.
type hostStore struct {
	generic.Store
	client *engine.Client
}

func watchHost(client *engine.Client, id string) statusWatcher {
	return statusWatcher{client: client, read: api.GetHost(id).Call, noun: "the host"}
}

func (s hostStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req.Take("maintenance")
	add := engine.CallOf(req.Type.Create, req)
	add.Body = engine.BodyOf(req)
	wanted := []string{statusUp, statusNonOperational}
	if req.Values.Bool("maintenance") {
		add.Query.Set("activate", "false")
		wanted = []string{statusMaintenance}
	}
	ctx = engine.TrackWrites(ctx)
	host, err := s.client.Add(ctx, add, engine.CallOf(req.Type.List, req))
	if err != nil {
		return nil, err
	}
	status, err := watchHost(s.client, host.String("id")).waitForStatus(ctx, wanted...)
	warnIfNonOperational(req, status)
	return host, err
}

// warnIfNonOperational only warns, because the usual fix is to attach a network, and that needs the
// host to exist.
func warnIfNonOperational(req *generic.Request, status string) {
	if status == statusNonOperational {
		req.Diagnostics.AddWarning(fmt.Sprintf("Host %q is not operational", req.Values.String("name")),
			"It runs no VMs until it has every network that its cluster requires (see ovirt_host_network) "+
				"and reaches the data center's storage. The engine's events tell what it lacks.")
	}
}

func (s hostStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	host, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	setMaintenanceField(host)
	return host, nil
}

func (s hostStore) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	all, err := s.Store.List(ctx, req)
	for _, host := range all {
		setMaintenanceField(host)
	}
	return all, err
}

func setMaintenanceField(object wire.Object) {
	object.Set("maintenance", object.String("status") == statusMaintenance)
}

func (s hostStore) Update(ctx context.Context, req *generic.Request) error {
	// The engine uses these fields only for the installation.
	for _, field := range []string{"root_password", "ssh.authentication_method", "override_iptables"} {
		req.Take(field)
	}
	id := req.Values.String("id")
	host := watchHost(s.client, id)
	toggled := req.Take("maintenance")
	moving := req.Body.Has("cluster")
	endsInMaintenance := req.Current.Bool("maintenance") != toggled
	return s.client.WithLock(ctx, id, func() (err error) {
		if moving || (toggled && endsInMaintenance) {
			if _, err := host.transition(ctx, api.DeactivateHost(id, nil), statusMaintenance); err != nil {
				return err
			}
		}
		if !req.Empty() {
			err = updateHost(ctx, s.client, req.Current, engine.BodyOf(req))
		}
		// If the engine refused the move, this activates the host in its old cluster.
		if (moving || toggled) && !endsInMaintenance {
			status, activateErr := host.transition(ctx, api.ActivateHost(id, nil), statusUp, statusNonOperational)
			warnIfNonOperational(req, status)
			err = errors.Join(err, activateErr)
		}
		return err
	})
}

// updateHost sends the changes together with the current port. The engine resets the port if an update
// omits it.
func updateHost(ctx context.Context, client *engine.Client, host, changes wire.Object) error {
	body := wire.Object{"port": host.Int("port")}
	body.Merge(changes)
	_, err := engine.Do(ctx, client, api.UpdateHost(host.String("id"), nil).WithBody(body))
	return err
}

func (s hostStore) Delete(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	host := watchHost(s.client, id)
	current, err := engine.Do(ctx, s.client, api.GetHost(id))
	if err != nil {
		return err
	}
	status := current.GetStatus()
	if hostRunsVMs(status) {
		if err := checkEffects(ctx, evacuationEffects(req.Values)); err != nil {
			return err
		}
	}
	// A cluster's hosts are removed one at a time, so that no VM migrates to a host that is being removed.
	return s.client.WithLock(ctx, current.GetCluster().GetID(), func() error {
		if status != api.HostStatusInstallFailed && status != api.HostStatusPendingApproval {
			if _, err := host.transition(ctx, api.DeactivateHost(id, nil), statusMaintenance); err != nil {
				return err
			}
		}
		return s.client.Remove(ctx, engine.CallOf(req.Type.Delete, req), host.read, host.noun)
	})
}

func planHost(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if plan.Prior == nil || plan.Prior.Bool("maintenance") || len(plan.Replace) > 0 {
		return
	}
	mayEnter, enters := entersMaintenance(plan)
	mayMove, moves := attributeChange(plan, "cluster_id")
	if !mayEnter && !mayMove {
		return
	}
	host := fmt.Sprintf("host %q into maintenance", plan.Prior.String("name"))
	addEffects(plan, enters || moves, ownEffect(effect.Stop, "host", plan.Prior))
	addEffects(plan, false, effect.Effect{Kind: effect.Migrate}) // This covers any VM that runs there by then.
	warnOfPlan(plan, enters || moves, "puts "+host, "may put "+host, evacuationWarning)
}

func hostRunsVMs(status api.HostStatus) bool {
	return status == api.HostStatusUp || status == api.HostStatusNonOperational
}

// evacuationEffects returns the effects of evacuating a host before it is destroyed. They name the
// host instead of its VMs, because the engine may move VMs at any time.
func evacuationEffects(values tfvalue.Object) effect.List {
	return effect.List{ownEffect(effect.Stop, "host", values), ownEffect(effect.Migrate, "the VMs of host", values)}
}

func hostRemovalEffects(values tfvalue.Object, _ wire.Object) effect.List {
	if values.Bool("maintenance") {
		return nil
	}
	return append(evacuationEffects(values), ownEffect(effect.Delete, "host", values))
}

func hostDestroyWarning(prior tfvalue.Object) string {
	if prior.Bool("maintenance") {
		return ""
	}
	return evacuationWarning
}

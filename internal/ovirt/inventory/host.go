package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const evacuationWarning = "The host goes into maintenance, and its running VMs migrate to other hosts of the cluster. If one cannot, the apply fails and no VM is stopped."

// hostStore installs hosts, and takes them through maintenance where the engine wants that.
type hostStore struct {
	generic.Store
	client *engine.Client
}

func watchHost(client *engine.Client, id string) statusWatcher {
	return statusWatcher{client, engine.Call{Op: "GetHost", Args: []string{id}}, "the host"}
}

func (s hostStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	req.Take("maintenance")
	add, wanted := engine.CallOf(req.Type.Create, req), []string{statusUp, statusNonOperational}
	if add.Body = engine.BodyOf(req); req.Values.Bool("maintenance") {
		add.Query.Set("activate", "false")
		wanted = []string{statusMaintenance}
	}
	ctx = engine.Track(ctx)
	host, err := s.client.Add(ctx, add, engine.CallOf(req.Type.List, req))
	if err != nil {
		return nil, err
	}
	status, err := watchHost(s.client, host.String("id")).waitForStatus(ctx, wanted...)
	warnIfNonOperational(req, status)
	return host, err
}

// warnIfNonOperational does not fail, since the usual cure is a network that can
// be attached only to a host that exists.
func warnIfNonOperational(req *generic.Request, status string) {
	if status == statusNonOperational {
		req.Diagnostics.AddWarning(fmt.Sprintf("Host %q is not operational", req.Values.String("name")),
			"It runs no VMs until it has every network that its cluster requires (see ovirt_host_network) and reaches the data center's storage. The engine's events tell what it lacks.")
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
	// These serve the installation alone.
	for _, field := range []string{"root_password", "ssh.authentication_method", "override_iptables"} {
		req.Take(field)
	}
	host := watchHost(s.client, req.Values.String("id"))
	toggled, moving := req.Take("maintenance"), req.Body.Has("cluster")
	endsInMaintenance := req.Current.Bool("maintenance") != toggled
	return withLock(ctx, s.client, req.Values.String("id"), func() (err error) {
		if moving || toggled && endsInMaintenance {
			if _, err := host.transition(ctx, "DeactivateHost", statusMaintenance); err != nil {
				return err
			}
		}
		if !req.Empty() {
			err = updateHost(ctx, s.client, req.Current, engine.BodyOf(req))
		}
		// A host whose move was refused goes back to work where it was.
		if (moving || toggled) && !endsInMaintenance {
			status, activateErr := host.transition(ctx, "ActivateHost", statusUp, statusNonOperational)
			warnIfNonOperational(req, status)
			err = errors.Join(err, activateErr)
		}
		return err
	})
}

// updateHost repeats the port, which the engine resets in an update without one.
func updateHost(ctx context.Context, client *engine.Client, host, changes wire.Object) error {
	body := wire.Object{"port": host.Int("port")}
	body.Merge(changes)
	_, err := client.Do(ctx, engine.Call{Op: "UpdateHost", Args: []string{host.String("id")}, Body: body})
	return err
}

func (s hostStore) Delete(ctx context.Context, req *generic.Request) error {
	host := watchHost(s.client, req.Values.String("id"))
	current, err := host.get(ctx)
	if err != nil {
		return err
	}
	if hostRunsVMs(current.String("status")) {
		if err := checkEffects(ctx, evacuationEffects(req.Values)); err != nil {
			return err
		}
	}
	// The hosts of a cluster leave one by one, so that none is sent another's VMs as it goes.
	return withLock(ctx, s.client, current.String("cluster.id"), func() error {
		if status := current.String("status"); status != "install_failed" && status != "pending_approval" {
			if _, err := host.transition(ctx, "DeactivateHost", statusMaintenance); err != nil {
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
	addEffects(plan, false, effect.Effect{Kind: effect.Migrate}) // whichever VMs run there by then
	warnOfPlan(plan, enters || moves, "puts "+host, "may put "+host, evacuationWarning)
}

func hostRunsVMs(status string) bool { return status == statusUp || status == statusNonOperational }

// evacuationEffects are those of a destroy. They name the host in place of its VMs, which the
// engine moves at any time.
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

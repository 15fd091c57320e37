package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// NetworkLock names the [Client.Lock] to hold while a node's network is staged and reloaded. Without it,
	// an SDN apply could mistake this run's staged network change for someone else's.
	NetworkLock = "network"

	// sdnBatchDelay is how long a change waits, so that changes that OpenTofu starts together are applied together.
	sdnBatchDelay = 100 * time.Millisecond
	// sdnSiblingTimeout is how long a guest waits for this run's VNet to be applied. OpenTofu may be starting
	// a subnet or an applier in parallel that will apply it.
	sdnSiblingTimeout = 2 * time.Second
	// leaseQuietPeriod is the time without a write or a task after which this run is assumed to free no more leases.
	// On a busy machine, OpenTofu takes seconds to reach the next guest.
	leaseQuietPeriod = 15 * time.Second
)

// SDNObject names a part of the SDN configuration.
type SDNObject struct {
	// Kind is "zone", "vnet", "subnet", "controller", "fabric" or "fabric node".
	// A fabric node's ID is "<fabric>/<node>".
	Kind, ID string
}

func (o SDNObject) String() string { return fmt.Sprintf("%s %q", o.Kind, o.ID) }

// sdnChanges tracks the SDN changes that this run has staged. The cluster can only apply all staged changes at
// once, including those of other users.
type sdnChanges struct {
	// open counts the calls of ChangeSDN and ApplySDN that have not returned. writing counts those that are
	// still staging their change.
	open, writing atomic.Int64
	staged        atomic.Uint64 // counts staged changes

	mu sync.Mutex
	// ours holds the fields that this run wrote, for each object. Nil means the whole object.
	ours map[SDNObject][]string

	// These are guarded by NetworkLock.
	attempted uint64   // the value of staged at the last attempt to apply
	others    []string // the changes of other users that blocked that attempt
	err       error
}

func (s *sdnChanges) markOurs(object SDNObject, fields []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ours == nil {
		s.ours = map[SDNObject][]string{}
	}
	if earlier, has := s.ours[object]; fields == nil || has && earlier == nil {
		s.ours[object] = nil
	} else {
		s.ours[object] = slices.Concat(earlier, fields)
	}
}

func (s *sdnChanges) owns(change StagedChange) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	fields, has := s.ours[change.SDNObject]
	return has && (fields == nil || change.Within(fields))
}

// ChangeSDN stages a change by calling write, and applies it together with the changes made in parallel.
// Fields are those that an update writes, and nil means the whole object. If someone else has staged a change,
// nothing is applied and a warning names that change. Staged is true if write succeeded.
func (c *Client) ChangeSDN(
	ctx context.Context, object SDNObject, fields []string, write func(context.Context) error,
) (staged bool, err error) {
	c.sdn.open.Add(1)
	defer c.sdn.open.Add(-1)
	if err := c.stage(ctx, object, fields, write); err != nil {
		return false, err
	}
	others, err := c.applyOurs(ctx, c.sdn.staged.Add(1))
	if len(others) > 0 {
		generic.Warn(ctx, fmt.Sprintf("The change to SDN %s stays staged", object), fmt.Sprintf(
			"Proxmox VE can only apply everything that is staged, and this run did not stage:\n  %s\n"+
				"Have those applied or reverted, then apply again. "+
				"A proxmox_sdn_applier applies everything, whoever staged it.",
			strings.Join(others, "\n  ")))
	}
	return true, err
}

// stage calls write, and retries while a subnet has leases and this run is still active. Guests depend only on
// the VNet, so OpenTofu destroys a subnet in parallel with the guests on it.
func (c *Client) stage(
	ctx context.Context, object SDNObject, fields []string, write func(context.Context) error,
) error {
	lastActive := time.Now()
	var seen uint64
	mayBeFreed := func(err error) bool { return errors.Is(err, ErrInUse) && time.Since(lastActive) < leaseQuietPeriod }
	return wait.Retry(ctx, "the guests on the subnet to go", mayBeFreed, func(ctx context.Context) error {
		if c.running.Load() > 0 || c.changes.Load() != seen {
			lastActive = time.Now()
		}
		c.sdn.writing.Add(1)
		defer c.sdn.writing.Add(-1)
		err := write(ctx)
		seen = c.changes.Load()
		if err == nil || errors.Is(err, ErrNotFound) {
			c.sdn.markOurs(object, fields)
		}
		return err
	})
}

// applyOurs applies the first count staged changes. If another caller has already tried that, it returns the
// result of that attempt.
func (c *Client) applyOurs(ctx context.Context, count uint64) (others []string, err error) {
	if err := wait.Sleep(ctx, sdnBatchDelay); err != nil {
		return nil, err
	}
	unlock, err := c.Lock(ctx, NetworkLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if s := &c.sdn; s.attempted < count {
		s.others, s.err = c.applyUnlessOthers(ctx)
	}
	return c.sdn.others, c.sdn.err
}

// applyUnlessOthers applies the staged changes if all of them are this run's. Otherwise it describes the others.
func (c *Client) applyUnlessOthers(ctx context.Context) (others []string, err error) {
	if err := c.awaitStaging(ctx); err != nil {
		return nil, err
	}
	c.sdn.attempted = c.sdn.staged.Load()
	changes, err := c.stagedSDN(ctx)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// The listing may show a change whose write has not returned yet. It is marked as ours only after that.
	if err := c.awaitStaging(ctx); err != nil {
		return nil, err
	}
	if others, err = c.stagedNetworks(ctx); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if !c.sdn.owns(change) {
			others = append(others, fmt.Sprintf("%s (%s)", change.SDNObject, change.State))
		}
	}
	if len(others) > 0 {
		return others, nil
	}
	return nil, c.applyAll(ctx)
}

func (c *Client) awaitStaging(ctx context.Context) error {
	return wait.Until(ctx, "other SDN changes to be staged", func(context.Context) (bool, error) {
		return c.sdn.writing.Load() == 0, nil
	})
}

// ApplySDN applies everything that is staged, whoever staged it.
func (c *Client) ApplySDN(ctx context.Context) error {
	c.sdn.open.Add(1)
	defer c.sdn.open.Add(-1)
	unlock, err := c.Lock(ctx, NetworkLock)
	if err != nil {
		return err
	}
	defer unlock()
	return c.applyAll(ctx)
}

func (c *Client) applyAll(ctx context.Context) error {
	if err := c.Run(transport.Repeatable(ctx), api.PutClusterSdn().Call); err != nil {
		// The error is not wrapped, so that no caller takes it to mean that its object is gone.
		return fmt.Errorf("applying the SDN configuration: %s", err.Error())
	}
	// The task succeeds even if a node could not bring a zone up. This check only adds a warning, so it skips
	// a node that cannot be read.
	nodes, _ := c.Nodes(ctx)
	for _, node := range slices.DeleteFunc(nodes, func(n Node) bool { return !n.Online }) {
		zones, _ := List(ctx, c, api.GetNodeSdnZones(node.Name))
		for _, zone := range zones {
			if zone.GetStatus() == "error" {
				generic.Warn(ctx, fmt.Sprintf("SDN zone %q is not up on node %q", zone.GetZone(), node.Name),
					"The configuration was applied, but the node reports an error. "+
						"Its latest srvreload task has the reason.")
			}
		}
	}
	return nil
}

// hostBridge matches the usual names of a node's own bridges. In practice no VNet has such a name, so they
// need no check.
var hostBridge = regexp.MustCompile(`^vmbr\d+$`)

// RequireBridge fails if a bridge is a VNet that has not been applied, or that has such a subnet. It first
// waits for this run's own SDN changes.
func (c *Client) RequireBridge(ctx context.Context, bridge string) error {
	if hostBridge.MatchString(bridge) {
		return nil
	}
	deadline := time.Now().Add(sdnSiblingTimeout)
	return wait.Until(ctx, "SDN changes to be applied", func(ctx context.Context) (bool, error) {
		if c.sdn.open.Load() > 0 {
			return false, nil
		}
		change, err := c.blockingChange(ctx, bridge)
		switch {
		case err != nil || change.State == "":
			return true, err
		case c.sdn.owns(change) && time.Now().Before(deadline):
			return false, nil
		}
		return true, fmt.Errorf("bridge %q is not live yet: SDN %s is staged but not applied. "+
			"Apply SDN in the web interface, or add a proxmox_sdn_applier that this guest depends on",
			bridge, change.SDNObject)
	})
}

// blockingChange returns the staged change that keeps a bridge from being used. Its State is "" if there is none.
func (c *Client) blockingChange(ctx context.Context, bridge string) (StagedChange, error) {
	vnets, err := SharedList(ctx, c, pendingView(api.GetClusterSdnVnets().Call))
	at := slices.IndexFunc(vnets, func(vnet wire.Object) bool { return vnet.String("vnet") == bridge })
	if at < 0 {
		return StagedChange{}, ignoreUnavailable(err)
	}
	subnets, err := SharedList(ctx, c, pendingView(api.GetClusterSdnVnetSubnets(bridge).Call))
	for _, change := range slices.Concat(stagedIn(vnets[at:at+1], "vnet"), stagedIn(subnets, "subnet")) {
		// A new subnet that someone else staged does not block the guest, which was not meant to use it.
		if change.State == "new" && (change.Kind == "vnet" || c.sdn.owns(change)) {
			return change, nil
		}
	}
	return StagedChange{}, ignoreUnavailable(err)
}

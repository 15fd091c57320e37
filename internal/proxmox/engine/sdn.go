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
	// NetworkLock is the name for [Client.Lock] under which a node's network is
	// staged and reloaded, so that SDN takes no such change for someone else's.
	NetworkLock = "network"

	// sdnBatchDelay lets the changes that core starts together join one apply.
	sdnBatchDelay = 100 * time.Millisecond
	// sdnSiblingTimeout is how long a guest waits for a subnet or applier that core
	// starts beside it, and that may yet get this run's VNet applied.
	sdnSiblingTimeout = 2 * time.Second
	// leaseQuietPeriod without a write or a task means that this run will free no more leases.
	leaseQuietPeriod = 3 * time.Second
)

// SDNObject names a part of the SDN configuration.
type SDNObject struct {
	// Kind is "zone", "vnet", "subnet", "controller", "fabric" or "fabric node".
	// A fabric node's ID is "<fabric>/<node>".
	Kind, ID string
}

func (o SDNObject) String() string { return fmt.Sprintf("%s %q", o.Kind, o.ID) }

// sdnChanges holds what this run has staged. The cluster can only apply all that
// is staged, by anyone.
type sdnChanges struct {
	// open counts the changes that have not returned, and writing those of them
	// that are still being staged.
	open, writing atomic.Int64
	staged        atomic.Uint64 // counts staged changes

	mu sync.Mutex
	// ours holds the members that this run wrote of each object; nil stands for all.
	ours map[SDNObject][]string

	// These are guarded by NetworkLock.
	attempted uint64   // the count of staged changes that the last attempt covered
	others    []string // what kept that attempt from applying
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

// ChangeSDN stages a change with write, and applies it together with those made
// in parallel. Members are those that an update writes; nil claims the whole
// object. If someone else has staged a change, nothing is applied and [generic.Warn]
// names it. Staged reports whether write succeeded.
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

// stage tries again while a subnet has leases and this run is still at work:
// core destroys a subnet beside the guests on it, which depend only on the VNet.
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

// applyOurs covers the first count changes, unless another caller's attempt has.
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

func (c *Client) applyUnlessOthers(ctx context.Context) (others []string, err error) {
	if err := c.awaitStaging(ctx); err != nil {
		return nil, err
	}
	c.sdn.attempted = c.sdn.staged.Load()
	changes, err := c.stagedSDN(ctx)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// A change that the listing caught is claimed once its write returns.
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
	// The task ends well even if a node could not bring a zone up. This check
	// only adds to it, so a node that cannot be asked is passed over.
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

// hostBridge matches the names that need no question, since a VNet has none such in practice.
var hostBridge = regexp.MustCompile(`^vmbr\d+$`)

// RequireBridge fails if a bridge is a VNet that is not live, or has a subnet
// that is not. It first waits for this run's own SDN changes.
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

// blockingChange gives the change that a bridge waits for, or one without a state.
func (c *Client) blockingChange(ctx context.Context, bridge string) (StagedChange, error) {
	vnets, err := SharedList(ctx, c, pendingView(api.GetClusterSdnVnets().Call))
	at := slices.IndexFunc(vnets, func(vnet wire.Object) bool { return vnet.String("vnet") == bridge })
	if at < 0 {
		return StagedChange{}, ignoreUnavailable(err)
	}
	subnets, err := SharedList(ctx, c, pendingView(api.GetClusterSdnVnetSubnets(bridge).Call))
	for _, change := range slices.Concat(stagedIn(vnets[at:at+1], "vnet"), stagedIn(subnets, "subnet")) {
		// Someone else's new subnet is nothing that this guest was meant to use.
		if change.State == "new" && (change.Kind == "vnet" || c.sdn.owns(change)) {
			return change, nil
		}
	}
	return StagedChange{}, ignoreUnavailable(err)
}

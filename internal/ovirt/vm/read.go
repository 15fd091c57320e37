package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// collection is a part of a VM that has a URL of its own.
type collection struct {
	field string
	// list returns the request that reads the collection on its own.
	list      func(vmID string) api.Call
	adminOnly bool
}

// listByID adapts a generated function that lists a VM's collection, so that a table can hold it.
func listByID[P, T any](list func(string, ...P) api.ListRequest[T]) func(string) api.Call {
	return func(id string) api.Call { return list(id).Call }
}

// followedCollections lists the collections that are read together with the VM, in one request.
var followedCollections = []collection{
	{field: "nics", list: listByID(api.ListVmNics)},
	{field: "cdroms", list: listByID(api.ListVmCdroms)},
	{field: "reported_devices", list: listByID(api.ListVmReportedDevices)},
	{field: "watchdogs", list: listByID(api.ListVmWatchdogs)},
	{field: "graphics_consoles", list: listByID(api.ListVmGraphicsConsoles)},
	{field: "tags", list: listByID(api.ListVmTags), adminOnly: true},
	{field: "affinity_labels", list: listByID(api.ListVmAffinityLabels), adminOnly: true},
	{field: "host_devices", list: listByID(api.ListVmHostDevices), adminOnly: true},
}

// observation is what the engine reported about a VM at one moment.
type observation struct {
	// current has the running values, and next those of the next boot.
	current, next wire.Object
	admin         bool
	// marks holds the marks that were taken out of the comment.
	marks []string
}

// hasNextRun reports whether the engine has a next-run configuration for the VM.
func (r observation) hasNextRun() bool { return r.current.Bool("next_run_configuration_exists") }

// read reads a VM and updates its private state. It takes one request, unless a change is pending, a disk is
// missing, a rebuild is unfinished, or NUMA nodes are declared.
func read(
	ctx context.Context, client *engine.Client, values tfvalue.Object, private *privateState, from deviceSource,
) (observation, error) {
	info, err := client.Info(ctx)
	if err != nil {
		return observation{}, err
	}
	id := values.String("id")
	r := observation{admin: info.Admin}
	r.current, err = readCurrent(ctx, client, id, info.Admin)
	if err != nil {
		return r, err
	}
	if values.Known("numa_nodes") || from == foundAtImport {
		// The engine cannot follow this link.
		r.current[numaField], err = client.Do(ctx, api.ListVmNumaNodes(id).Call)
		if err != nil {
			return r, err
		}
	}
	r.marks = engine.TakeMarks(r.current)
	r.next = maps.Clone(r.current)
	// During a "run once", the current view has the boot order of that run only.
	if r.hasNextRun() || r.current.Bool("run_once") {
		r.next, err = client.Do(ctx, api.GetVm(id, api.GetVmParams{NextRun: new(true)}).Call)
		if err != nil {
			return r, err
		}
	}
	disks, err := readDisks(ctx, client, r.current, private, from)
	if err != nil {
		return r, err
	}
	private.Builder = nil
	if findFallback(disks) != nil {
		if private.Builder, err = readBuilder(ctx, client, id); err != nil {
			return r, err
		}
	}
	private.Seen = true
	private.Pooled = r.current.Has("vm_pool")
	private.Disks = disks
	private.RequestedByAlias = nil
	private.NICs = readNICs(r.current, private.NICs, from)
	private.Host = r.current.String("host.id")
	private.Secrets = storedSecrets(r.current)
	r.completeViews(private)
	return r, nil
}

func readCurrent(ctx context.Context, client *engine.Client, id string, admin bool) (wire.Object, error) {
	parts := slices.DeleteFunc(slices.Clone(followedCollections), func(c collection) bool { return c.adminOnly && !admin })
	follow := []string{"disk_attachments.disk"}
	for _, part := range parts {
		follow = append(follow, part.field)
	}
	params := api.GetVmParams{AllContent: new(true), Follow: new(strings.Join(follow, ","))}
	doc, err := client.Do(ctx, api.GetVm(id, params).Call)
	var fault *engine.Fault
	if errors.As(err, &fault) && fault.Status == http.StatusInternalServerError {
		// The whole request fails if one link is hidden from the login or disappears in the meantime.
		return readSeparately(ctx, client, id, parts)
	}
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return nil, fmt.Errorf("%w: %w", guest.ErrGone, err)
	case err == nil && !doc.Has("status"):
		return nil, fmt.Errorf("the answer for VM %s does not describe a VM", id)
	}
	return doc, err
}

// readSeparately builds the same document as readCurrent, with one request for each collection and disk.
func readSeparately(ctx context.Context, client *engine.Client, id string, parts []collection) (wire.Object, error) {
	doc, err := client.Do(ctx, api.GetVm(id, api.GetVmParams{AllContent: new(true)}).Call)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", guest.ErrGone, err)
	}
	if err != nil {
		return nil, err
	}
	attachments := collection{field: "disk_attachments", list: listByID(api.ListVmDiskAttachments)}
	for _, part := range append(parts, attachments) {
		doc[part.field], err = client.Do(ctx, part.list(id))
		if err != nil {
			return nil, err
		}
	}
	for _, attachment := range doc.Objects("disk_attachments.disk_attachment") {
		disk, err := client.Do(ctx, api.GetDisk(attachment.String("id")).Call)
		switch {
		case errors.Is(err, engine.ErrNotFound):
			delete(attachment, "disk")
		case err != nil:
			return nil, err
		default:
			attachment["disk"] = disk
		}
	}
	return doc, nil
}

// completeViews fills in what the engine omits for a pending change. For some fields it reports only the
// running value, and for others only the next one. The private state has the missing value, which is valid
// until the guest restarts.
func (r observation) completeViews(private *privateState) {
	boot := ""
	if powerOf(statusOf(r.current)) != powerStopped {
		boot = r.current.String("start_time")
	}
	if boot != private.Boot {
		private.Boot = boot
		private.Running = nil
		private.Queued = nil
	}
	if !r.hasNextRun() {
		private.Queued = nil
	}
	if !r.next.Has("display") {
		// A VM that becomes headless at the next boot has no display settings to compare.
		r.next["display"] = r.current["display"]
	}
	for _, s := range settings() {
		if s.reportedViews == bothViews {
			continue
		}
		r.next[s.rootField] = r.current[s.rootField]
		if queued, ok := private.Queued[s.rootField]; ok && s.reportedViews == runningOnly {
			r.next[s.rootField] = queued
		}
		if running, ok := private.Running[s.rootField]; ok && s.reportedViews == nextOnly {
			r.current[s.rootField] = running
		}
	}
}

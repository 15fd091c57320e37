package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// collection is a part of a VM that has a URL of its own.
type collection struct {
	member, listOp string
	adminOnly      bool
}

// followed are the collections that come with the VM in one request.
var followed = []collection{
	{member: "nics", listOp: "ListVmNics"},
	{member: "cdroms", listOp: "ListVmCdroms"},
	{member: "reported_devices", listOp: "ListVmReportedDevices"},
	{member: "watchdogs", listOp: opListWatchdogs},
	{member: "graphics_consoles", listOp: opListConsoles},
	{member: "tags", listOp: "ListVmTags", adminOnly: true},
	{member: "affinity_labels", listOp: "ListVmAffinityLabels", adminOnly: true},
	{member: "host_devices", listOp: opListHostDevices, adminOnly: true},
}

// reading is what the engine said of a VM at one moment.
type reading struct {
	// current has the running values, and next those of the next boot.
	current, next wire.Object
	admin         bool
	// marks are those that were taken out of the comment.
	marks []string
}

// hasCopy reports whether the engine keeps a configuration for the next boot.
func (r reading) hasCopy() bool { return r.current.Bool("next_run_configuration_exists") }

// read reads a VM and brings its record up to date. It takes one request,
// unless a change is pending, a disk is missing, or values declares NUMA nodes.
func read(ctx context.Context, client *engine.Client, values tfvalue.Object, rec *record, from arrival) (reading, error) {
	info, err := client.Info(ctx)
	if err != nil {
		return reading{}, err
	}
	id, r := values.String("id"), reading{admin: info.Admin}
	if r.current, err = readCurrent(ctx, client, id, info.Admin); err != nil {
		return r, err
	}
	if values.Known("numa_nodes") || from == found {
		// The engine cannot follow this link.
		if r.current[numaMember], err = client.Do(ctx, engine.Call{Op: opListNUMANodes, Args: []string{id}}); err != nil {
			return r, err
		}
	}
	r.marks = engine.TakeMarks(r.current)
	r.next = maps.Clone(r.current)
	// The current view of a "run once" has the boot order of that one run.
	if r.hasCopy() || r.current.Bool("run_once") {
		if r.next, err = client.VM(ctx, id, url.Values{"next_run": {"true"}}); err != nil {
			return r, err
		}
	}
	disks, err := readDisks(ctx, client, r.current, rec, from)
	if err != nil {
		return r, err
	}
	rec.Disks, rec.Making = disks, nil
	rec.NICs = readNICs(r.current, rec.NICs, from)
	rec.Seen, rec.Host, rec.Secrets = true, r.current.String("host.id"), storedSecrets(r.current)
	r.completeViews(rec)
	return r, nil
}

func readCurrent(ctx context.Context, client *engine.Client, id string, admin bool) (wire.Object, error) {
	parts := slices.DeleteFunc(slices.Clone(followed), func(c collection) bool { return c.adminOnly && !admin })
	follow := []string{"disk_attachments.disk"}
	for _, part := range parts {
		follow = append(follow, part.member)
	}
	doc, err := client.VM(ctx, id, url.Values{"all_content": {"true"}, "follow": {strings.Join(follow, ",")}})
	var fault *engine.Fault
	if errors.As(err, &fault) && fault.Status == http.StatusInternalServerError {
		// One link that is hidden from the login, or vanishes meanwhile, fails them all.
		return readPiecemeal(ctx, client, id, parts)
	}
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return nil, fmt.Errorf("%w: %w", guest.ErrGone, err)
	case err == nil && !doc.Has("status"):
		return nil, fmt.Errorf("the answer for VM %s does not describe a VM", id)
	}
	return doc, err
}

func readPiecemeal(ctx context.Context, client *engine.Client, id string, parts []collection) (wire.Object, error) {
	doc, err := client.VM(ctx, id, url.Values{"all_content": {"true"}})
	if errors.Is(err, engine.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", guest.ErrGone, err)
	}
	if err != nil {
		return nil, err
	}
	for _, part := range append(parts, collection{member: "disk_attachments", listOp: "ListVmDiskAttachments"}) {
		if doc[part.member], err = client.Do(ctx, engine.Call{Op: part.listOp, Args: []string{id}}); err != nil {
			return nil, err
		}
	}
	for _, attachment := range doc.Objects("disk_attachments.disk_attachment") {
		disk, err := client.Disk(ctx, attachment.String("id"))
		if engine.IgnoreNotFound(err) != nil {
			return nil, err
		}
		attachment["disk"] = disk
	}
	return doc, nil
}

// completeViews supplies, from the record, the half of a pending change that
// the engine does not show. The record's half holds only while the same guest runs.
func (r reading) completeViews(rec *record) {
	boot := ""
	if powerOf(r.current.String("status")) != powerStopped {
		boot = r.current.String("start_time")
	}
	if boot != rec.Boot {
		rec.Boot, rec.Running, rec.Queued = boot, nil, nil
	}
	if !r.hasCopy() {
		rec.Queued = nil
	}
	if !r.next.Has("display") {
		// A VM that is to be headless has no display settings to compare.
		r.next["display"] = r.current["display"]
	}
	for _, s := range settings() {
		if s.shows == bothViews {
			continue
		}
		r.next[s.member] = r.current[s.member]
		if queued, ok := rec.Queued[s.member]; ok && s.shows == runningOnly {
			r.next[s.member] = queued
		}
		if running, ok := rec.Running[s.member]; ok && s.shows == nextOnly {
			r.current[s.member] = running
		}
	}
}

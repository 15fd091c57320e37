package proxmox

import (
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func (c *cluster) recordGuest(kind server.EventKind, g *guest) {
	c.events.Record(server.Event{Kind: kind, Object: "guest", ID: g.vmid(), Guest: g.vmid()})
}

// recordPart records an event of a guest's NIC or snapshot.
func (c *cluster) recordPart(kind server.EventKind, object string, g *guest, name string) {
	c.events.Record(server.Event{Kind: kind, Object: object, ID: g.vmid() + "/" + name, Guest: g.vmid()})
}

// record adds an event about the volume to the journal. Call it while the guest's configuration still names the volume.
func (v *volume) record(kind server.EventKind) {
	c := v.storage.cluster
	event := server.Event{Kind: kind, Object: "disk", ID: v.id()}
	g := c.guests[v.owner]
	if kind != server.Created {
		g = c.userOfVolume(v)
	}
	if g != nil {
		event.Guest = g.vmid()
	}
	c.events.Record(event)
}

// userOfVolume returns a guest that names the volume, or nil. It prefers the volume's owner.
func (c *cluster) userOfVolume(v *volume) *guest {
	id := v.id()
	uses := func(g *guest) bool {
		for _, config := range g.configs() {
			for key, value := range config {
				if strings.Contains(value, id) && g.kind.volumeIn(key, value) == id {
					return c.volume(g.node, id) == v
				}
			}
		}
		return false
	}
	if owner := c.guests[v.owner]; owner != nil && uses(owner) {
		return owner
	}
	for _, g := range c.guestsInOrder() {
		if uses(g) {
			return g
		}
	}
	return nil
}

// watchDevices returns a function that records the disks and NICs that were detached since this call.
// It compares the configurations of the next boot, so a queued detach is recorded once, when it is queued.
func (c *cluster) watchDevices(g *guest) (recordDetached func()) {
	before := g.nextBoot()
	return func() {
		after := g.nextBoot()
		kept := attachedVolumes(g.kind, after)
		for _, id := range attachedVolumes(g.kind, before) {
			// Ejecting an ISO image detaches no disk.
			if ref, err := c.parseVolumeID(g.node, id); err == nil && ref.owner != 0 && !slices.Contains(kept, id) {
				c.events.Record(server.Event{Kind: server.Detached, Object: "disk", ID: id, Guest: g.vmid()})
			}
		}
		for _, key := range before.keys() {
			if baseKey(key) == "net" && !after.has(key) {
				c.recordPart(server.Detached, "nic", g, key)
			}
		}
	}
}

// attachedVolumes lists a configuration's volumes, without the unused ones.
func attachedVolumes(kind *guestKind, config values) []string {
	var ids []string
	for _, key := range config.keys() {
		if id := kind.volumeIn(key, config[key]); id != "" && baseKey(key) != "unused" {
			ids = append(ids, id)
		}
	}
	return ids
}

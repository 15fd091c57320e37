package proxmox

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() {
	register(routes{
		"GET /nodes/{node}/vzdump/extractconfig":               extractConfig,
		"PUT /nodes/{node}/storage/{storage}/content/{volume}": onAnyStorage(updateArchive),
	})
}

// archive is what a backup holds.
type archive struct {
	kind   *guestKind
	config values
	// disks holds a copy of each saved volume, by its key in the configuration.
	disks     map[string]volume
	notes     string
	protected bool
}

var archiveName = regexp.MustCompile(`^backup/vzdump-(qemu|lxc)-(\d+)-`)

// backedUpGuest returns the type and id that a backup's name holds, and zero values for any other volume.
func (ref volumeRef) backedUpGuest() (kind string, vmid int) {
	if parts := archiveName.FindStringSubmatch(ref.name); parts != nil {
		return parts[1], atoi(parts[2])
	}
	return "", 0
}

func (v *volume) isProtected() bool { return v.backup != nil && v.backup.protected }

// addArchiveFields adds a backup's notes and protection to a response.
func (v *volume) addArchiveFields(row object) {
	if v.backup != nil && v.backup.notes != "" {
		row["notes"] = v.backup.notes
	}
	if v.isProtected() {
		row["protected"] = 1
	}
}

// configText returns the archive's configuration file, in which the description is written as comment lines.
func (a *archive) configText() string {
	var text strings.Builder
	for line := range strings.Lines(a.config["description"]) {
		text.WriteString("#" + strings.TrimSuffix(line, "\n") + "\n")
	}
	for _, key := range a.config.without("description", rawKey).keys() {
		fmt.Fprintf(&text, "%s: %s\n", key, a.config[key])
	}
	for _, d := range drivesOf(a.config) {
		if disk, saved := a.disks[d.key]; saved {
			fmt.Fprintf(&text, "#qmdump#map:%[1]s:drive-%[1]s:%[2]s:%[3]s:\n", d.key, disk.storage.id, disk.format)
		}
	}
	return text.String()
}

// archiveNamed finds a backup that the caller may read.
func (r *request) archiveNamed(id string) (*volume, error) {
	ref, err := r.parseVolumeID(r.node, id)
	if err != nil {
		return nil, err
	}
	if ref.content != "backup" {
		return nil, failf("unable to use volume %s - content type needs to be 'backup'", id)
	}
	if err := r.authorizeVolume(ref, 0); err != nil {
		return nil, err
	}
	v, err := r.activeVolume(r.node, id)
	if err == nil && v.backup == nil {
		return nil, notModelled("reading an archive that the simulator did not write")
	}
	return v, err
}

func extractConfig(r *request) (any, error) {
	v, err := r.archiveNamed(r.params["volume"])
	if err != nil {
		return nil, err
	}
	return v.backup.configText(), nil
}

func updateArchive(r *request, s *storage) (any, error) {
	ref, err := r.volumeParam(s)
	if err != nil {
		return nil, err
	}
	v, err := r.archiveNamed(s.id + ":" + ref.nameInID())
	if err != nil {
		return nil, err
	}
	if r.params.has("notes") {
		v.backup.notes = r.params["notes"]
	}
	v.backup.protected = r.params.flagOr("protected", v.backup.protected)
	return nil, nil
}

// reserveForRestore reserves the request's guest id. With the force parameter, it returns the existing guest instead.
func (r *request) reserveForRestore(kind *guestKind) (g *guest, existed bool, err error) {
	if g, err := r.localGuest(kind); err == nil && r.params.flag("force") {
		return g, true, firstError(r.requireOnGuest("VM.Allocate", "VM.Backup"), r.checkUnlocked(g))
	}
	if err := r.authorizeCreate(); err != nil {
		return nil, false, err
	}
	g, err = r.reserveGuest(kind)
	return g, false, err
}

// replaceConfig completes a restore. It discards the guest's snapshots and pending changes.
func (c *cluster) replaceConfig(g *guest, config values) {
	defer c.watchDevices(g)()
	if g.config["lock"] != "create" {
		c.recordGuest(server.Overwritten, g)
	}
	for _, id := range g.allVolumeIDs() {
		if v := c.volume(g.node, id); v != nil && v.owner == g.id {
			v.snapshots = nil
		}
	}
	c.dropSnapshots(g)
	g.config = config
	g.pending = values{}
	g.deleting = map[string]bool{}
	c.leaseAddresses(g)
}

package proxmox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

func init() {
	register(routes{"POST /nodes/{node}/vzdump": backUpGuests})
}

// backUpGuests locks each guest in turn, for one task time. Only the task checks the guests and the storage.
func backUpGuests(r *request) (any, error) {
	if err := r.authorizeBackupOptions(); err != nil {
		return nil, err
	}
	ids := r.params.list("vmid")
	taskID := ""
	if len(ids) == 1 {
		taskID = ids[0]
	}
	for _, g := range r.guestsInOrder() {
		chosen := r.params.flag("all") || r.params.has("pool") && r.access.poolOfGuest[g.id] == r.params["pool"]
		if chosen && g.node == r.node && !slices.Contains(r.params.list("exclude"), g.vmid()) {
			ids = append(ids, g.vmid())
		}
	}
	return r.spawnTask("vzdump", taskID, func(t *task) error { return t.backUpAll(ids) }).upid, nil
}

func (r *request) authorizeBackupOptions() error {
	storagePath := "/storage/" + cmp.Or(r.params["storage"], "local")
	err := r.rootOnly("tmpdir", "dumpdir", "script")
	if slices.ContainsFunc([]string{"bwlimit", "performance", "ionice"}, r.params.has) {
		err = firstError(err, r.require("/", "Sys.Modify"))
	}
	if r.params.has("prune-backups") {
		err = firstError(err, r.require(storagePath, "Datastore.Allocate"))
	}
	return firstError(err, r.require(storagePath, "Datastore.AllocateSpace"))
}

func (t *task) backUpAll(ids []string) (outcome error) {
	storageID := cmp.Or(t.params["storage"], "local")
	s, err := t.activeStorage(t.node, storageID)
	if err == nil && !s.allowsContent("backup") {
		err = failf("can't use storage '%s' for backups - wrong content type", storageID)
	}
	err = prefixError("could not get storage information for '"+storageID+"': ", err)
	for _, id := range ids {
		err = firstError(err, t.require("/vms/"+id, "VM.Backup"))
	}
	if err != nil {
		return err
	}
	if s.root() == "" {
		return notModelled("a backup to a Proxmox Backup Server")
	}
	for _, id := range ids {
		if err := t.backUp(id, s); err != nil {
			t.logf("ERROR: Backup of VM %s failed - %v", id, err)
			outcome = failf("job errors")
		}
	}
	return outcome
}

func (t *task) backUp(id string, s *storage) error {
	g := t.guests[atoi(id)]
	if g == nil || g.node != t.node {
		return failf("unable to find VM '%s'", id)
	}
	t.logf("INFO: Starting Backup of VM %d (%s)", g.id, g.kind.name)
	keep := parseProperties(cmp.Or(t.params["prune-backups"], s.settings["prune-backups"]), "")
	prunes := t.params.flagOr("remove", true)
	limit := keep.number("keep-last")
	if !prunes && limit > 0 && len(keep) == 1 && len(s.prunableBackups(g)) >= limit {
		return failf("There is a max backup limit of %d enforced by the target storage or the vzdump parameters. "+
			"Either increase the limit or delete old backups.", limit)
	}
	if err := t.withGuestLock(g.kind, g.id, lockTimeout, func() error { return t.checkUnlocked(g) }); err != nil {
		return err
	}
	if err := t.writeArchiveLocked(g, s); err != nil || !prunes {
		return err
	}
	for _, v := range expiredBackups(s.prunableBackups(g), keep) {
		t.logf("INFO: removing backup '%s'", v.id())
		if err := v.free(); err != nil {
			return err
		}
	}
	return nil
}

// writeArchiveLocked holds the backup lock. In mode stop it shuts a running guest down, and starts it again.
func (t *task) writeArchiveLocked(g *guest, s *storage) error {
	g.config["lock"] = "backup"
	stops := g.running && t.params["mode"] == "stop"
	if stops {
		t.powerOff(g, PowerShutdown)
	}
	err := t.simulateWork()
	if err == nil {
		err = t.writeArchive(g, s)
	}
	delete(g.config, "lock")
	if stops {
		err = firstError(err, g.kind.start(t, g))
	}
	return err
}

func (t *task) writeArchive(g *guest, s *storage) error {
	saved := &archive{kind: g.kind, config: g.config.without("lock", "parent"), disks: map[string]volume{}}
	maps.DeleteFunc(saved.config, func(key, _ string) bool { return baseKey(key) == "unused" })
	for key, value := range saved.config {
		if !g.kind.backsUp(key, value) {
			continue
		}
		v, err := t.activeVolume(g.node, g.kind.volumeIn(key, value))
		if err != nil {
			return err
		}
		saved.disks[key] = *v
	}
	saved.protected = t.params.flag("protected")
	saved.notes = strings.NewReplacer(
		"{{guestname}}", cmp.Or(g.config["name"], g.config["hostname"]), "{{vmid}}", g.vmid(), "{{node}}", g.node.name,
		`\n`, "\n", `\\`, `\`,
	).Replace(t.params["notes-template"])

	format := "vma"
	if g.kind == lxc {
		format = "tar"
	}
	extensions := map[string]string{"1": ".lzo", "lzo": ".lzo", "gzip": ".gz", "zstd": ".zst"}
	format += extensions[t.params["compress"]]
	// File names have a resolution of one second, so a backup is dated at least a second after the previous one.
	at := time.Now().Truncate(time.Second)
	if earlier := s.backupsOf(g); len(earlier) > 0 && !at.After(earlier[0].created) {
		at = earlier[0].created.Add(time.Second)
	}
	name := fmt.Sprintf("backup/vzdump-%s-%d-%s.%s", g.kind.name, g.id, at.Format("2006_01_02-15_04_05"), format)
	v := volumeRef{storage: s, name: name, content: "backup", format: format}.write(newBlob([]byte(saved.configText())))
	v.backup = saved
	v.created = at
	t.logf("INFO: creating vzdump archive '%s'", v.path())
	return nil
}

// backsUp reports whether a backup includes the volume of a configuration entry. A container's mount points are
// included only with backup=1.
func (k *guestKind) backsUp(key, value string) bool {
	options := parseDrive(key, value)
	return k.volumeIn(key, value) != "" && !options.isCDROM() && options.flagOr("backup", k == qemu || key == "rootfs")
}

// backupsOf lists a guest's archives, newest first.
func (s *storage) backupsOf(g *guest) []*volume {
	backups := slices.DeleteFunc(s.volumesOf(0), func(v *volume) bool {
		kind, vmid := v.backedUpGuest()
		return kind != g.kind.name || vmid != g.id
	})
	slices.SortFunc(backups, func(a, b *volume) int { return b.created.Compare(a.created) })
	return backups
}

func (s *storage) prunableBackups(g *guest) []*volume {
	return slices.DeleteFunc(s.backupsOf(g), (*volume).isProtected)
}

// expiredBackups returns the backups that no option of prune-backups keeps. The backups must be sorted newest first.
func expiredBackups(backups []*volume, keep values) []*volume {
	periods := []struct {
		option string
		of     func(time.Time) string
	}{
		{"keep-last", time.Time.String},
		{"keep-hourly", func(t time.Time) string { return t.Format("2006-01-02 15") }},
		{"keep-daily", func(t time.Time) string { return t.Format(time.DateOnly) }},
		{"keep-weekly", func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) }},
		{"keep-monthly", func(t time.Time) string { return t.Format("2006-01") }},
		{"keep-yearly", func(t time.Time) string { return t.Format("2006") }},
	}
	var kept []*volume
	for _, period := range periods {
		left := keep.number(period.option)
		for _, v := range backups {
			covers := func(other *volume) bool { return period.of(other.created) == period.of(v.created) }
			if left > 0 && !slices.ContainsFunc(kept, covers) {
				kept = append(kept, v)
				left--
			}
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return slices.DeleteFunc(backups, func(v *volume) bool { return slices.Contains(kept, v) })
}

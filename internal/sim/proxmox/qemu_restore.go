package proxmox

import (
	"cmp"
	"slices"
	"strings"
)

// restoreVM leaves a VM with an empty configuration if a restore to a new id fails.
func restoreVM(r *request) (any, error) {
	options := r.vmOptionsIn()
	if drives := drivesOf(options); len(drives) > 0 {
		return nil, badParam(drives[0].key, "option conflicts with option 'archive'")
	}
	file, err := r.archiveNamed(r.params["archive"])
	if err := firstError(err, r.prepareOptions(options)); err != nil {
		return nil, err
	}
	if err := r.authorizeNewVM(options); err != nil {
		return nil, err
	}
	g, existed, err := r.reserveForRestore(qemu)
	if err != nil {
		return nil, failedToReserve("restore", r.params["vmid"], err)
	}
	return r.spawnTask("qmrestore", g.vmid(), func(t *task) error {
		err := t.withGuestLock(qemu, g.id, lockTimeout, func() error {
			if err := t.simulateWork(); err != nil {
				return err
			}
			return t.restoreVMFrom(g, file, options)
		})
		if err == nil {
			t.finishCreation(g)
		} else if !existed {
			g.config = values{}
		}
		return err
	}).upid, nil
}

func (t *task) restoreVMFrom(g *guest, file *volume, options values) error {
	errorPrefix := "unable to restore VM " + g.vmid() + " -"
	switch err := g.checkProtection(errorPrefix); {
	case err != nil:
		return err
	case g.running:
		return failf("%s vm is running", errorPrefix)
	case t.params.flag("live-restore"):
		return failf("live-restore is only compatible with backup images from a Proxmox Backup Server")
	case file.backup.kind != qemu:
		return failf("ERROR: file '%s' does not look like a QemuServer vzdump backup", file.path())
	}
	config := file.backup.config.clone()
	if err := t.restoreDrives(g, file.backup, config); err != nil {
		return err
	}
	if t.params.flag("unique") {
		t.renewIdentity(config)
	}
	renewGenerationID(config)
	config.merge(options)
	t.replaceConfig(g, config)
	// The engine ends with a rescan, which lists every other volume of the id as unused.
	for _, s := range t.storagesOn(g.node) {
		for _, v := range s.volumesOf(g.id) {
			if !slices.Contains(g.volumeIDs(), v.id()) {
				g.addUnused(v.id())
			}
		}
	}
	return nil
}

// restoreDrives frees the VM's own volumes in the slots that are restored, and creates new ones. The
// configuration line of a disk that was not saved is appended to the description.
func (t *task) restoreDrives(g *guest, saved *archive, config values) error {
	targets := map[string]*storage{}
	for _, d := range drivesOf(config) {
		if _, restored := saved.disks[d.key]; restored || d.isCloudInit() {
			from, _, _ := strings.Cut(d.file(), ":")
			s, err := t.imageStorage(g.node, cmp.Or(t.params["storage"], from))
			if err != nil {
				return err
			}
			targets[d.key] = s
		} else if !d.isCDROM() {
			config["description"] = strings.TrimPrefix(config["description"]+"\n"+d.key+": "+config[d.key], "\n")
			delete(config, d.key)
		}
	}
	for _, old := range drivesOf(g.config) {
		v := t.volume(g.node, old.file())
		if v != nil && v.owner == g.id && targets[old.key] != nil && !old.isPlainCDROM() {
			if err := v.free(); err != nil {
				return err
			}
			delete(g.config, old.key)
		}
	}
	for _, key := range sortedKeys(targets) {
		d := parseDrive(key, config[key])
		disk := saved.disks[key]
		v, err := copyDisk(d, &disk, targets[key], g.id, cmp.Or(disk.format, "qcow2"))
		if err != nil {
			return err
		}
		if config.flag("template") && !d.isCloudInit() {
			v.makeBase()
		}
		delete(d.values, "format")
		d.values["file"] = v.id()
		config[key] = d.String()
	}
	return nil
}

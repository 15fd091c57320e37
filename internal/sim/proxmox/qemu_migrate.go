package proxmox

import (
	"fmt"
	"slices"
	"strings"
)

func init() {
	register(routes{
		"GET " + vmPath + "/migrate":  onGuest(qemu, readMigrationPreconditions),
		"POST " + vmPath + "/migrate": onGuest(qemu, migrateVM),
	})
}

func migrateVM(r *request, g *guest) (any, error) {
	target, err := r.migrationTarget()
	if err := firstError(err, r.rootOnly("force", "migration_type", "migration_network"), r.checkUnlocked(g)); err != nil {
		return nil, err
	}
	replicatedElsewhere := len(r.replicationsOf(g.vmid())) > 0 && !r.replicatesTo(g, target)
	switch {
	case g.running && !r.params.flag("online"):
		return nil, failf("can't migrate running VM without --online")
	case g.running && replicatedElsewhere && !r.params.flag("force"):
		return nil, failf(
			"Cannot live-migrate replicated VM to node '%s' - not a replication target. Use 'force' to override.",
			target.name,
		)
	}
	storages, err := r.storageMapParam("targetstorage", g, target)
	if err == nil && storages == nil {
		err = r.checkTargetStorages(g, attachedVolumes(qemu, g.config), target, nil)
	}
	if err != nil {
		return nil, err
	}
	if r.goesToHA(g) {
		return r.forkHAMigration(g, target), nil
	}
	return r.forkMigration("qmigrate", g, migration{
		target: target, storages: storages, finish: func(*task, *guest) {},
		prepare: func(t *task, g *guest) error { return t.checkVMCanMove(g, target) },
	}), nil
}

func (t *task) checkVMCanMove(g *guest, target *node) error {
	if devices := localDevices(g.config); len(devices) > 0 && !t.params.flag("force") {
		return failf("can't migrate VM which uses local devices: %s", strings.Join(devices, ", "))
	}
	if err := t.scanLocalDisks(g, target); err != nil || !g.running {
		return prefixError("Problem found while scanning volumes - ", err)
	}
	return g.checkBridges(target)
}

func (t *task) scanLocalDisks(g *guest, target *node) (err error) {
	for _, id := range g.allVolumeIDs() {
		if problem := t.localDiskProblem(g, id, target); problem != "" {
			t.logf("can't migrate local disk '%s': %s", id, problem)
			err = failf("can't migrate VM - check log")
		}
	}
	for _, v := range t.localVolumes(g) {
		if v.base != nil && err == nil {
			return failf("can't migrate '%s' as it's a clone of '%s'", v.id(), v.base.name)
		}
	}
	return err
}

// localDiskProblem returns the reason why a volume prevents a migration, or "".
func (t *task) localDiskProblem(g *guest, id string, target *node) string {
	ref, err := t.parseVolumeID(g.node, id)
	if err != nil || ref.storage.shared() {
		return ""
	}
	v := ref.find()
	inSnapshot := g.inSnapshot(id)
	replicated := t.replicatesTo(g, target) && slices.Contains(t.volumesToReplicate(g), v)
	switch {
	case v == nil:
		return "unable to determine size for volume '" + id + "'"
	case cloudInitName.MatchString(id):
		return ""
	case g.hasAsCD(id):
		return "local cdrom image"
	case v.owner != g.id:
		return fmt.Sprintf("owned by other VM (owner = VM %d)", v.owner)
	case inSnapshot && g.running && !replicated:
		return "online storage migration not possible if non-replicated snapshot exists"
	case inSnapshot && !v.canMigrateSnapshots():
		return "non-migratable snapshot exists"
	case v.linkedClones > 0:
		return "referenced by linked clone(s)"
	case g.mirroredDrive(v) != "" && !t.params.flag("with-local-disks"):
		return "can't live migrate attached local disks without with-local-disks option"
	}
	return ""
}

func (v *volume) canMigrateSnapshots() bool { return v.format == "qcow2" || v.storage.is("zfspool") }

// hasAsCD reports whether the VM, or one of its snapshots, has the volume in a CD drive.
func (g *guest) hasAsCD(id string) bool {
	return slices.ContainsFunc(g.configs(), func(config values) bool {
		return slices.ContainsFunc(drivesOf(config), func(d drive) bool { return d.file() == id && d.isCDROM() })
	})
}

// localDevices lists the host devices that are passed through without a mapping.
func localDevices(config values) []string {
	devices := []string{}
	for _, key := range config.keys() {
		host := parseProperties(config[key], "host")["host"]
		switch baseKey(key) {
		case "usb", "hostpci", "serial", "parallel":
			if host != "" && host != "socket" && !strings.EqualFold(host, "spice") {
				devices = append(devices, key)
			}
		}
	}
	return devices
}

func readMigrationPreconditions(r *request, g *guest) (any, error) {
	disks, allowed, refused := []object{}, []string{}, object{}
	for _, v := range r.localVolumes(g) {
		disks = append(disks, localDiskRow(g, v))
	}
	for _, n := range r.nodes {
		if n == g.node {
			continue
		}
		if missing := r.storagesMissingOn(n, g); len(missing) > 0 {
			refused[n.name] = object{"unavailable_storages": missing}
		} else {
			allowed = append(allowed, n.name)
			refused[n.name] = object{}
		}
	}
	return object{
		"running": boolToInt(g.running), "allowed_nodes": allowed, "not_allowed_nodes": refused,
		"local_disks": disks, "local_resources": localDevices(g.config),
	}, nil
}

func localDiskRow(g *guest, v *volume) object {
	row := object{
		"volid": v.id(), "size": v.size, "shared": 0, "cdrom": boolToInt(g.hasAsCD(v.id())), "is_attached": 0, "is_unused": 0,
		"is_cloudinit": boolToInt(cloudInitName.MatchString(v.id())),
	}
	for key, value := range g.config {
		switch {
		case vmVolumeIn(key, value) != v.id():
		case baseKey(key) == "unused":
			row["is_unused"] = 1
		default:
			row["is_attached"], row["drivename"] = 1, key
		}
	}
	return row
}

// storagesMissingOn lists the storages of a guest's volumes that a node is not configured to use.
func (c *cluster) storagesMissingOn(n *node, g *guest) []string {
	var missing []string
	for _, id := range attachedVolumes(g.kind, g.config) {
		storageID, _, _ := strings.Cut(id, ":")
		if _, err := c.enabledStorage(n, storageID); err != nil {
			missing = append(missing, storageID)
		}
	}
	return sortedSet(missing)
}

package proxmox

import "strings"

func init() {
	serve(routes{
		"GET " + vmPath + "/migrate":  onGuest(qemu, readMigrationPreconditions),
		"POST " + vmPath + "/migrate": onGuest(qemu, migrateVM),
	})
}

func migrateVM(r *request, g *guest) (any, error) {
	target, err := r.migrationTarget()
	if err := firstError(err, r.rootOnly("force", "migration_type", "migration_network"), r.checkUnlocked(g)); err != nil {
		return nil, err
	}
	if g.running && !r.params.flag("online") {
		return nil, failf("can't migrate running VM without --online")
	}
	storages := parseStorageMap(r.params.list("targetstorage"))
	for _, v := range r.localVolumes(g) {
		if _, err := r.activeStorage(target, storages.target(v.storage.id)); err != nil {
			return nil, err
		}
	}
	if r.haState(g) != "" {
		return r.forkHAMigration(g, target), nil
	}
	return r.forkMigration("qmigrate", g, target, storages, func(g *guest) error { return r.migrationObstacle(g, target) }), nil
}

func (r *request) migrationObstacle(g *guest, target *node) error {
	if devices := localDevices(g.config); len(devices) > 0 && !r.params.flag("force") {
		return failf("can't migrate VM which uses local devices: %s", strings.Join(devices, ", "))
	}
	for _, v := range r.localVolumes(g) {
		switch {
		case v.owner == 0 || cloudInitName.MatchString(v.id()):
		case v.owner != g.id:
			return failf("can't migrate local disk '%s': owned by other VM (owner = VM %d)", v.id(), v.owner)
		case v.base != nil:
			return failf("can't migrate '%s' as it's a clone of '%s'", v.id(), v.base.name)
		case g.running && !r.params.flag("with-local-disks"):
			return failf("can't migrate local disk '%s': can't live migrate attached local disks without with-local-disks option", v.id())
		}
	}
	if err := r.checkNoLocalMedia(g); err != nil || !g.running {
		return err
	}
	return g.checkBridges(target)
}

// localDevices lists the host devices that are passed through without a mapping.
func localDevices(config values) []string {
	devices := []string{}
	for _, key := range config.keys() {
		host := parseProperties(config[key], "host")["host"]
		switch stem(key) {
		case "usb", "hostpci", "serial", "parallel":
			if host != "" && host != "socket" && !strings.EqualFold(host, "spice") {
				devices = append(devices, key)
			}
		}
	}
	return devices
}

func readMigrationPreconditions(r *request, g *guest) (any, error) {
	disks, allowed := []object{}, []string{}
	for _, v := range r.localVolumes(g) {
		disks = append(disks, object{"volid": v.id(), "size": v.size, "cdrom": bit(v.content == "iso")})
	}
	for _, n := range r.nodes {
		if n != g.node {
			allowed = append(allowed, n.name)
		}
	}
	return object{"running": bit(g.running), "local_disks": disks, "local_resources": localDevices(g.config), "allowed_nodes": allowed}, nil
}

package proxmox

import (
	"cmp"
	"slices"
	"strings"
)

func init() {
	register(routes{
		"PUT " + vmPath + "/config":  noData(updateVMNow),
		"POST " + vmPath + "/config": updateVMInTask,
		"PUT " + vmPath + "/unlink": noData(func(r *request) error {
			r.params["delete"] = r.params["idlist"]
			return updateVMNow(r)
		}),
	})
}

// vmUpdate is one change to a VM's configuration. Like the engine, it stages each key as pending and then
// applies what it can, so a failure halfway undoes nothing.
type vmUpdate struct {
	*request
	vm           *guest
	set          values
	drop, revert []string
	// touched lists the keys that this update tries to hot-plug into a running VM.
	touched []string
}

func updateVMNow(r *request) error {
	u, err := r.newVMUpdate()
	if err != nil {
		return err
	}
	return r.withGuestLock(qemu, u.vm.id, lockTimeout, u.run)
}

func updateVMInTask(r *request) (any, error) {
	u, err := r.newVMUpdate()
	if err != nil {
		return nil, err
	}
	upid := r.forkGuestTask("qmconfig", qemu, func(t *task, g *guest) error {
		t.logf("update VM %d: %s", g.id, strings.Join(append(u.set.keys(), u.drop...), " "))
		err := u.run()
		if err == nil {
			t.logNewDrives(g, u.set)
		}
		return err
	})
	errorPrefix := "failed to update VM " + u.vm.vmid() + ": "
	return r.respondWithin(r.params.number("background_delay"), r.tasks.byUPID[upid], errorPrefix)
}

// newVMUpdate runs the checks that come before any lock or task.
func (r *request) newVMUpdate() (*vmUpdate, error) {
	u := &vmUpdate{request: r, set: r.vmOptionsIn(), drop: r.params.list("delete"), revert: r.params.list("revert")}
	if i := slices.Index(u.drop, "cdrom"); i >= 0 {
		u.drop[i] = "ide2"
	}
	if len(u.set)+len(u.drop)+len(u.revert) == 0 {
		return nil, failf("no options specified")
	}
	if err := firstError(r.rootOnly("skiplock"), r.prepareOptions(u.set), u.checkKeyLists()); err != nil {
		return nil, err
	}
	return u, firstError(r.authorizeKeys(u.drop), r.authorizeKeys(u.set.keys()), r.authorizeValues(u.set), u.load())
}

func (u *vmUpdate) checkKeyLists() error {
	for _, list := range []struct {
		param string
		keys  []string
	}{{"revert", u.revert}, {"delete", u.drop}} {
		for _, key := range list.keys {
			switch {
			case u.set.has(key):
				return badParam("delete", "you can't use '-%[1]s' and -%[2]s %[1]s' at the same time", key, list.param)
			case list.param == "delete" && slices.Contains(u.revert, key):
				return badParam("revert", "you can't use '-delete %[1]s' and -revert %[1]s' at the same time", key)
			case u.vmOptions().Member(key) == nil && key != "meta" && key != "parent":
				return badParam(list.param, "unknown option '%s'", key)
			}
		}
	}
	return nil
}

// load finds the VM and validates the update against its current configuration.
func (u *vmUpdate) load() (err error) {
	if u.vm, err = u.localGuest(qemu); err != nil {
		return err
	}
	if err := firstError(u.checkVMDigest(u.vm), u.checkUnlocked(u.vm)); err != nil {
		return err
	}
	merged := u.vm.config.clone()
	merged.merge(u.vm.pending)
	merged.merge(u.set)
	if (u.set.has("memory") || u.set.has("balloon")) && merged.number("balloon") > memoryMB(merged) {
		return failf("balloon value too large (must be smaller than assigned memory)")
	}
	return nil
}

func (r *request) checkVMDigest(g *guest) error {
	if given := r.params["digest"]; given != "" && given != g.digest() {
		return failf("checksum mismatch (file change by other user?)")
	}
	return nil
}

func (u *vmUpdate) run() error {
	if err := u.load(); err != nil {
		return err
	}
	defer u.watchDevices(u.vm)()
	for _, key := range u.revert {
		if u.vm.config.has(key) {
			u.set[key] = u.vm.config[key]
		} else if u.vm.pending.has(key) {
			u.drop = append(u.drop, key)
		}
	}
	order := bootOrder(u.vm.config)
	for _, key := range u.drop {
		if err := u.stageDeletion(key, &order); err != nil {
			return err
		}
	}
	for _, key := range u.set.keys() {
		if err := u.stageValue(key, u.set[key], &order); err != nil {
			return err
		}
	}
	u.vm.dropNoOpPending()
	defer u.vm.dropAttachedUnused()
	if u.vm.running {
		return u.hotplug(u.vm, u.touched)
	}
	return u.applyColdChanges(u.vm)
}

func (u *vmUpdate) stageBootOrder(order []string) {
	u.vm.stage("boot", printBootOrder(order))
	u.touched = append(u.touched, "boot")
}

func (u *vmUpdate) stageDeletion(key string, order *[]string) error {
	g := u.vm
	value := cmp.Or(g.config[key], g.pending[key])
	if value == "" {
		return nil
	}
	d := parseDrive(key, value)
	if baseKey(key) == "unused" {
		return u.deleteUnused(d)
	}
	err := u.authorizeDevice(key, value)
	if isDriveKey(key) {
		err = firstError(g.checkProtection("can't remove drive '"+key+"'"), u.authorizeDriveChange(d))
	}
	if err == nil && isDriveKey(key) && g.pending.has(key) {
		err = u.dropPendingDrive(key, g.config[key])
	}
	if err != nil {
		return err
	}
	if i := slices.Index(*order, key); i >= 0 {
		*order = slices.Delete(*order, i, i+1)
		u.stageBootOrder(*order)
	}
	delete(g.pending, key)
	g.deleting[key] = u.params.flag("force")
	u.touched = append(u.touched, key)
	return nil
}

// dropPendingDrive detaches a volume that was only pending, unless the drive value kept refers to it too.
func (u *vmUpdate) dropPendingDrive(key, kept string) error {
	if d := parseDrive(key, u.vm.pending[key]); d.file() != parseDrive(key, kept).file() {
		return u.detachDrive(u.vm, d, false)
	}
	return nil
}

func (u *vmUpdate) deleteUnused(d drive) error {
	storageID, _, _ := strings.Cut(d.file(), ":")
	err := firstError(
		u.vm.checkProtection("can't remove unused disk '"+d.file()+"'"),
		u.requireOnGuest("VM.Config.Disk"), u.require("/storage/"+storageID, "Datastore.AllocateSpace"),
	)
	if err == nil {
		err = u.detachDrive(u.vm, d, true)
	}
	if err == nil {
		delete(u.vm.config, d.key)
	}
	return err
}

func (u *vmUpdate) stageValue(key, value string, order *[]string) (err error) {
	g := u.vm
	u.touched = append(u.touched, key)
	if g.pending.has(key) && g.pending[key] == value {
		return nil
	}
	switch {
	case isDriveKey(key):
		value, err = u.ensureUpdatedDrive(parseDrive(key, value), order)
	case key == "cipassword":
		value = hashPassword(g.config, value)
	case key == "boot":
		value, err = u.checkedBootOrder(value)
	case key == "ostype" && !u.set.has("machine") && !g.pending.has("machine") && !slices.Contains(u.drop, "machine"):
		if machine := u.pinnedMachine(values{"ostype": value, "machine": g.config["machine"]}); machine != "" {
			g.stage("machine", machine)
		}
	default:
		err = u.authorizeDevice(key, g.config[key])
	}
	if err == nil {
		g.stage(key, value)
	}
	return err
}

func (u *vmUpdate) ensureUpdatedDrive(d drive, order *[]string) (string, error) {
	g := u.vm
	if old := parseDrive(d.key, g.config[d.key]); g.config.has(d.key) {
		if err := u.authorizeDriveChange(old); err != nil {
			return "", err
		}
		versionChanged := cmp.Or(d.values["version"], "v1.2") != cmp.Or(old.values["version"], "v1.2")
		if d.key == "tpmstate0" && d.file() == old.file() && versionChanged {
			return "", failf("cannot change TPM state version after creation")
		}
	}
	err := u.authorizeDriveChange(d)
	if err == nil && g.pending.has(d.key) {
		err = u.dropPendingDrive(d.key, d.String())
	}
	if err == nil {
		d, err = u.ensureDrive(g, d)
	}
	if err == nil && d.isPlainCDROM() && len(*order) > 0 && !slices.Contains(*order, d.key) {
		*order = append(*order, d.key)
		u.stageBootOrder(*order)
	}
	return d.String(), err
}

func (u *vmUpdate) checkedBootOrder(value string) (string, error) {
	devices := bootOrder(values{"boot": value})
	for _, key := range devices {
		exists := u.vm.config.has(key) || u.vm.pending.has(key) || u.set.has(key)
		if !exists || slices.Contains(u.drop, key) {
			return "", failf("invalid bootorder: device '%s' does not exist'", key)
		}
	}
	if len(devices) == 0 {
		return value, nil
	}
	return printBootOrder(devices), nil
}

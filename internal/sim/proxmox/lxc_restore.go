package proxmox

import "cmp"

// restoreCT creates every volume again. The volumes that the backup did not save are empty.
func restoreCT(r *request) (any, error) {
	options := r.ctOptionsIn().without("unprivileged")
	if len(mountKeys(options)) > 0 {
		return nil, notModelled("a restore with mount points of its own")
	}
	file, err := r.archiveNamed(r.params["ostemplate"])
	if err != nil {
		return nil, err
	}
	target := values{}
	err = firstError(r.authorizeCT(file.backup.config, options, nil), r.placeMounts(target), r.prepareCTOptions(options))
	if err != nil {
		return nil, err
	}
	g, existed, err := r.reserveForRestore(lxc)
	if err != nil {
		return nil, err
	}
	errorPrefix := "unable to restore CT " + g.vmid() + " -"
	if err := g.checkProtection(errorPrefix); err != nil {
		return nil, err
	}
	return r.spawnTask("vzrestore", g.vmid(), func(t *task) error {
		err := t.withGuestLock(lxc, g.id, lockTimeout, func() error {
			if err := t.simulateWork(); err != nil {
				return err
			}
			return t.restoreCTFrom(g, file.backup, options)
		})
		if err == nil {
			t.finishCreation(g)
		} else if !existed {
			t.removeGuest(g)
		}
		return prefixError(errorPrefix+" ", err)
	}).upid, nil
}

func (t *task) restoreCTFrom(g *guest, saved *archive, options values) error {
	switch {
	case g.running:
		return failf("can't overwrite running container")
	case saved.kind != lxc:
		return failf("ERROR: archive contains no configuration file")
	}
	config := saved.config.clone()
	if err := t.restoreMounts(g, saved, config); err != nil {
		return err
	}
	for _, id := range g.volumeIDs() {
		if v := t.volume(g.node, id); v != nil && v.owner == g.id {
			if err := v.free(); err != nil {
				t.warnf("%v", err)
			}
		}
	}
	if t.params.flag("unique") {
		t.renewCTMACs(config)
	}
	if t.params.has("unprivileged") {
		config["unprivileged"] = t.params["unprivileged"]
	}
	config.merge(options)
	t.replaceConfig(g, config)
	return nil
}

func (t *task) restoreMounts(g *guest, saved *archive, config values) error {
	var made []*volume
	for _, key := range mountKeys(config) {
		m := parseMount(config[key])
		if m.kind() != volumeMount {
			continue
		}
		content := volume{size: parseSize(m.values["size"], 1), data: saved.disks[key].data}
		v, err := t.copyMount(g, &content, cmp.Or(t.params["storage"], "local"))
		if err != nil {
			freeAll(made)
			return err
		}
		made = append(made, v)
		config[key] = m.withVolume(v).String()
	}
	return nil
}

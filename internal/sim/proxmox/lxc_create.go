package proxmox

import (
	"cmp"
	"maps"
	"path"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
)

func init() {
	register(routes{
		"POST /nodes/{node}/lxc":       createCT,
		"POST " + ctPath + "/template": onGuest(lxc, convertCT),
	})
}

// RootAccount holds the credentials that a container's root user was created with. The API never returns them.
type RootAccount struct{ Password, Keys string }

type rootAccounts struct{ byGuest map[int]RootAccount }

// RootAccount returns the root account of the container that was last created from a template with this id.
func (s *Simulator) RootAccount(vmid int) RootAccount {
	defer s.cluster.lock()()
	return stateOf[rootAccounts](s.cluster).byGuest[vmid]
}

func createCT(r *request) (any, error) {
	if r.params.flag("restore") {
		return restoreCT(r)
	}
	options, err := r.newCTOptions()
	if err != nil {
		return nil, err
	}
	g, err := r.reserveGuest(lxc)
	if err != nil {
		return nil, err
	}
	return r.spawnTask("vzcreate", g.vmid(), func(t *task) error {
		err := t.withGuestLock(lxc, g.id, lockTimeout, func() error {
			if err := t.simulateWork(); err != nil {
				return err
			}
			return t.buildCT(g, options)
		})
		if err != nil {
			t.removeGuest(g)
			return failf("unable to create CT %d - %v", g.id, err)
		}
		t.finishCreation(g)
		return nil
	}).upid, nil
}

// newCTOptions validates a request to create a container, and returns the requested configuration.
func (r *request) newCTOptions() (values, error) {
	options := r.ctOptionsIn().without("unprivileged")
	maps.DeleteFunc(options, func(key, _ string) bool { return baseKey(key) == "unused" })
	// From version 9 on, containers are unprivileged by default, and a privileged one requires Sys.Modify.
	guarded := r.majorVersion() >= 9
	base := values{}
	if r.params.flagOr("unprivileged", guarded) {
		base["unprivileged"] = "1"
	} else if guarded {
		if err := r.require("/", "Sys.Modify"); err != nil {
			return nil, err
		}
	}
	if err := firstError(
		checkPublicKeys(r.params["ssh-public-keys"]),
		r.authorizeCreate(),
		r.authorizeCT(base, options, nil),
		r.checkOSTemplate(),
	); err != nil {
		return nil, err
	}
	if err := r.placeMounts(options); err != nil {
		return nil, err
	}
	err := r.prepareCTOptions(options)
	options.merge(base)
	return options, err
}

func checkPublicKeys(lines string) error {
	for line := range strings.Lines(lines) {
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil && strings.TrimSpace(line) != "" {
			return failf("SSH public key validation error")
		}
	}
	return nil
}

func (r *request) checkOSTemplate() error {
	ref, err := r.parseVolumeID(r.node, r.params["ostemplate"])
	switch {
	case err != nil:
		return err
	case ref.content != "vztmpl":
		return failf("unable to use volume %s - content type needs to be 'vztmpl'", r.params["ostemplate"])
	}
	return r.requireAny(ref.storage.aclPath(), "Datastore.AllocateSpace", "Datastore.Audit")
}

// placeMounts assigns the default storage to the volumes that name none, and checks each storage.
func (r *request) placeMounts(options values) error {
	fallback := cmp.Or(r.params["storage"], "local")
	if len(mountKeys(options)) == 0 {
		options["rootfs"] = "4"
	} else if !options.has("rootfs") {
		return failf("mount points configured, but 'rootfs' not set - aborting")
	}
	for _, key := range mountKeys(options) {
		if _, err := strconv.ParseFloat(options[key], 64); err == nil {
			options[key] = fallback + ":" + options[key]
		}
		m := parseMount(options[key])
		if m.kind() != volumeMount {
			continue
		}
		s, err := r.activeStorage(r.node, m.storageID())
		if err == nil && !s.allowsContent("rootdir") {
			err = badParam("storage", "storage '%s' does not support container directories", s.id)
		}
		if err := firstError(err, r.require("/storage/"+m.storageID(), "Datastore.AllocateSpace")); err != nil {
			return err
		}
	}
	return nil
}

// buildCT fills in a reserved container's configuration and creates its volumes. On failure it frees them again.
func (t *task) buildCT(g *guest, options values) error {
	archive := t.params["ostemplate"]
	if t.volume(g.node, archive) == nil {
		return failf("volume '%s' does not exist", archive)
	}
	config := values{
		"hostname": "CT" + g.vmid(), "memory": strconv.Itoa(defaultMemoryMB), "swap": strconv.Itoa(defaultSwapMB),
		"arch": "amd64", "ostype": guessOSType(archive),
	}
	config.merge(options)
	var made []*volume
	for _, key := range mountKeys(config) {
		wanted := parseMount(config[key])
		m, err := t.ensureMount(g, wanted)
		if err != nil {
			freeAll(made)
			return err
		}
		config[key] = m.String()
		if wanted.isNew() {
			made = append(made, t.volume(g.node, m.volume()))
		}
	}
	g.config = config
	accounts := stateOf[rootAccounts](t.cluster)
	if accounts.byGuest == nil {
		accounts.byGuest = map[int]RootAccount{}
	}
	accounts.byGuest[g.id] = RootAccount{t.params["password"], t.params["ssh-public-keys"]}
	t.leaseAddresses(g)
	return nil
}

// guessOSType guesses the distribution from a template's name. The engine inspects the archive instead.
func guessOSType(archive string) string {
	for _, system := range strings.Fields("alpine archlinux centos devuan fedora gentoo nixos opensuse ubuntu") {
		if strings.Contains(path.Base(archive), system) {
			return system
		}
	}
	return "debian"
}

// convertCT converts a container to a template. It returns no task ID, although a task does the work.
func convertCT(r *request, g *guest) (any, error) {
	if err := r.checkConvertible(g); err != nil {
		return nil, err
	}
	r.forkGuestTask("vztemplate", lxc, func(t *task, g *guest) error {
		for _, key := range mountKeys(g.config) {
			id := parseMount(g.config[key]).volume()
			if v := t.volume(g.node, id); v != nil {
				v.makeBase()
				g.renameVolume(id, v.id())
			}
		}
		g.config["template"] = "1"
		return nil
	})
	return nil, nil
}

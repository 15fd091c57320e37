package proxmox

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func init() {
	const content = "/nodes/{node}/storage/{storage}/content"
	register(routes{
		"GET /nodes/{node}/storage":                  listNodeStorages,
		"GET /nodes/{node}/storage/{storage}/status": readStorageStatus,
		"GET " + content:                             onStorage(listContent),
		"POST " + content:                            onStorage(allocateVolume),
		"GET " + content + "/{volume}":               onAnyStorage(readVolume),
		"POST " + content + "/{volume}":              onStorage(copyVolume),
		"DELETE " + content + "/{volume}":            onAnyStorage(deleteVolume),
	})
}

// onStorage adapts a handler that needs the storage which the path names.
func onStorage(handle func(r *request, s *storage) (any, error)) handler {
	return func(r *request) (any, error) {
		s, err := r.activeStorage(r.node, r.params["storage"])
		if err != nil {
			return nil, err
		}
		return handle(r, s)
	}
}

// onAnyStorage is onStorage for the calls that do not activate the storage.
func onAnyStorage(handle func(r *request, s *storage) (any, error)) handler {
	return func(r *request) (any, error) {
		s, err := r.storageOn(r.node, r.params["storage"])
		if err != nil {
			return nil, err
		}
		return handle(r, s)
	}
}

func readStorageStatus(r *request) (any, error) {
	s, err := r.storageOn(r.node, r.params["storage"])
	if err != nil {
		return nil, badParam("storage", "No such storage.")
	}
	return s.status(), nil
}

// authorizeVolume requires the privilege to use a volume. vmid is the guest that will use it, or 0.
func (r *request) authorizeVolume(ref volumeRef, vmid int) error {
	path := ref.storage.aclPath()
	switch _, backedUp := ref.backedUpGuest(); {
	case r.hasPrivilege(path, "Datastore.Allocate") || (ref.owner != 0 && ref.owner == vmid):
		return nil
	case slices.Contains([]string{"iso", "vztmpl", "import"}, ref.content):
		return r.requireAny(path, "Datastore.AllocateSpace", "Datastore.Audit")
	case backedUp != 0:
		return firstError(r.require(path, "Datastore.AllocateSpace"), r.require("/vms/"+strconv.Itoa(backedUp), "VM.Backup"))
	case ref.owner != 0:
		return firstError(r.require(path, "Datastore.Audit"), r.require("/vms/"+strconv.Itoa(ref.owner), "VM.Config.Disk"))
	}
	return failf("missing privileges to access %s:%s", ref.storage.id, ref.name)
}

func (s *storage) status() object {
	row := object{
		"type": s.settings["type"], "content": s.settings["content"], "shared": boolToInt(s.shared()),
		"active": 0, "enabled": boolToInt(s.checkEnabled() == nil), "total": 0, "used": 0, "avail": 0,
	}
	if used := s.used(); s.checkActive() == nil {
		row["active"] = 1
		maps.Copy(row, object{"total": storageCapacity, "used": used, "avail": max(0, storageCapacity-used)})
	}
	return row
}

func listNodeStorages(r *request) (any, error) {
	rows := []object{}
	for _, id := range sortedKeys(r.sectionsAt(storagesPath)) {
		s, err := r.storageOn(r.node, id)
		if err != nil {
			return nil, err
		}
		if r.matchesStorageFilter(s) {
			row := s.status()
			maps.Copy(row, object{"storage": id, "used_fraction": float64(s.used()) / float64(storageCapacity)})
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (r *request) matchesStorageFilter(s *storage) bool {
	visible := r.hasPrivilege(s.aclPath(), "Datastore.Audit", "Datastore.AllocateSpace")
	matchesID := cmp.Or(r.params["storage"], s.id) == s.id
	matchesContent := !r.params.has("content") || slices.ContainsFunc(r.params.list("content"), s.allowsContent)
	matchesEnabled := !r.params.flag("enabled") || s.checkEnabled() == nil
	matchesTarget := cmp.Or(r.params["target"], r.node.name) == r.node.name || s.shared()
	return visible && matchesID && matchesContent && matchesEnabled && matchesTarget
}

// listedContent returns a volume's content type. A disk is rootdir if its owner is a container; nothing else
// distinguishes it from a VM's disk.
func (c *cluster) listedContent(v *volume) string {
	if g := c.guests[v.owner]; g != nil && g.kind != qemu {
		return "rootdir"
	}
	return v.content
}

func listContent(r *request, s *storage) (any, error) {
	var listed []*volume
	switch wanted := r.params["content"]; {
	case r.params.has("vmid"):
		listed = slices.DeleteFunc(s.volumesOf(0), func(v *volume) bool {
			_, backedUp := v.backedUpGuest()
			return backedUp != r.params.number("vmid")
		})
		listed = append(listed, s.volumesOf(r.params.number("vmid"))...)
	case fileNames[wanted] != nil:
		listed = s.volumesOf(0)
	default:
		listed = s.volumes()
	}
	rows := []object{}
	for _, v := range listed {
		content := r.listedContent(v)
		selected := s.allowsContent(content) && cmp.Or(r.params["content"], content) == content
		if !selected || r.authorizeVolume(v.volumeRef, 0) != nil {
			continue
		}
		row := object{"volid": v.id(), "content": content, "format": v.format, "size": v.size, "ctime": v.created.Unix()}
		if v.owner != 0 {
			row["vmid"] = v.owner
		}
		if v.owner != 0 && s.root() != "" {
			row["used"], row["parent"] = 0, nil
		}
		if v.base != nil {
			row["parent"] = "../" + v.base.nameInID()
		}
		if kind, vmid := v.backedUpGuest(); vmid != 0 {
			row["subtype"], row["vmid"] = kind, vmid
		}
		v.addArchiveFields(row)
		rows = append(rows, row)
	}
	return rows, nil
}

// volumeParam reads the volume of the path, which may or may not start with its storage.
func (r *request) volumeParam(s *storage) (volumeRef, error) {
	return s.parseNameOrID(r.params["volume"])
}

func (s *storage) parseNameOrID(name string) (volumeRef, error) {
	if storageID, rest, qualified := strings.Cut(name, ":"); qualified {
		if storageID != s.id {
			return volumeRef{}, badParam("volume", "storage ID mismatch (%s != %s)", storageID, s.id)
		}
		name = rest
	}
	return s.parseName(name)
}

func readVolume(r *request, s *storage) (any, error) {
	ref, err := r.volumeParam(s)
	if err == nil {
		err = r.authorizeVolume(ref, 0)
	}
	if err != nil {
		return nil, err
	}
	v := ref.find()
	if v == nil || s.checkOnline() != nil {
		return nil, ref.notFoundError()
	}
	format := v.format
	if v.file != nil && v.content != "import" {
		format = "raw"
	}
	row := object{"path": v.path(), "format": format, "size": v.virtualSize(), "used": v.size}
	v.addArchiveFields(row)
	return row, nil
}

// notFoundError returns the error that the storage's type reports for a missing volume.
func (ref volumeRef) notFoundError() error {
	switch s := ref.storage; {
	case s.is("lvm", "lvmthin"):
		return failf(`can't get size of '%s':   Failed to find logical volume "%s/%s"`,
			ref.path(), s.settings["vgname"], ref.name)
	case s.is("rbd"):
		return failf("rbd error: rbd: error opening image %s: (2) No such file or directory", ref.name)
	case s.is("zfspool"):
		return failf("zfs error: cannot open '%s/%s': dataset does not exist", s.settings["pool"], ref.name)
	}
	return failf("volume_size_info on '%s:%s' failed - no format", ref.storage.id, ref.nameInID())
}

// copyVolume refuses a target on another storage, as the engine does.
func copyVolume(r *request, s *storage) (any, error) {
	if _, err := s.parseNameOrID(r.params["target"]); err != nil {
		return nil, err
	}
	return nil, notModelled("copying a volume within a storage")
}

func deleteVolume(r *request, s *storage) (any, error) {
	ref, err := r.volumeParam(s)
	if err != nil {
		return nil, err
	}
	_, backedUp := ref.backedUpGuest()
	if backedUp != 0 {
		err = r.authorizeVolume(ref, 0)
	} else {
		err = r.require(s.aclPath(), "Datastore.Allocate")
	}
	if err != nil {
		return nil, err
	}
	id := s.id
	if vmid := cmp.Or(ref.owner, backedUp); vmid != 0 {
		id = strconv.Itoa(vmid) + "@" + id
	}
	t := r.spawnTask("imgdel", id, func(t *task) error {
		if err := firstError(t.simulateWork(), s.checkActive()); err != nil {
			return err
		}
		switch v := ref.find(); {
		case v == nil:
			return nil
		case v.isProtected():
			return failf("cannot remove protected volume '%s' on '%s'", v.name, s.id)
		default:
			return v.free()
		}
	})
	return r.respondWithin(r.params.number("delay"), t, "")
}

func allocateVolume(r *request, s *storage) (any, error) {
	name, owner := r.params["filename"], r.params["vmid"]
	fullName := name
	prefix := "vm-" + owner + "-"
	if s.root() != "" {
		fullName = owner + "/" + name
	} else if !strings.HasPrefix(name, prefix) {
		return nil, failf("illegal name '%s' - should be '%s*'", name, prefix)
	}
	ref, err := s.parseName(fullName)
	if err != nil {
		return nil, failf("unable to parse volume filename '%s'", name)
	}
	if format := cmp.Or(r.params["format"], ref.format); format != ref.format && s.root() != "" {
		return nil, badParam("format", "different storage formats (%s != %s)", format, ref.format)
	}
	ref.format = cmp.Or(r.params["format"], ref.format)
	v, err := ref.allocate(parseSize(r.params["size"], kib))
	if err != nil {
		return nil, err
	}
	return v.id(), nil
}

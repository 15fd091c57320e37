package proxmox

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	storagesPath    = "/storage"
	storageCapacity = 1024 * tib
)

// contentDirs is where a storage with a path keeps each type of content.
var contentDirs = map[string]string{
	"images": "images", "iso": "template/iso", "vztmpl": "template/cache",
	"import": "import", "snippets": "snippets", "backup": "dump",
}

// storeKey identifies a store. The node is empty for a shared storage.
type storeKey struct{ storage, node string }

// store holds the volumes of one storage on one node, or of one shared storage, by owner and name. Files have owner 0.
type store struct {
	cluster *cluster
	byOwner map[int]map[string]*volume
}

// storage is a storage as one node sees it.
type storage struct {
	*store
	id       string
	settings values
	node     *node
}

// storageOn finds a storage, whether or not the node may use it.
func (c *cluster) storageOn(n *node, id string) (*storage, error) {
	s := &storage{id: id, settings: c.sectionsAt(storagesPath)[id], node: n}
	if s.settings == nil {
		return nil, failf("storage '%s' does not exist", id)
	}
	at := storeKey{id, n.name}
	if s.shared() {
		at.node = ""
	}
	if c.stores[at] == nil {
		c.stores[at] = &store{cluster: c, byOwner: map[int]map[string]*volume{}}
	}
	s.store = c.stores[at]
	return s, nil
}

// activeStorage finds a storage that the node may use.
func (c *cluster) activeStorage(n *node, id string) (*storage, error) {
	s, err := c.storageOn(n, id)
	if err != nil {
		return nil, err
	}
	return s, s.checkActive()
}

func (s *storage) checkActive() error { return firstError(s.checkEnabled(), s.checkOnline()) }

// enabledStorage finds a storage that the node is configured to use, whether or not it is online.
func (c *cluster) enabledStorage(n *node, id string) (*storage, error) {
	s, err := c.storageOn(n, id)
	if err != nil {
		return nil, err
	}
	return s, s.checkEnabled()
}

func (s *storage) checkEnabled() error {
	if s.settings.flag("disable") {
		return failf("storage '%s' is disabled", s.id)
	}
	if s.settings.has("nodes") && !slices.Contains(s.settings.list("nodes"), s.node.name) {
		return failf("storage '%s' is not available on node '%s'", s.id, s.node.name)
	}
	return nil
}

// storagesOn lists the storages that the node may use.
func (c *cluster) storagesOn(n *node) []*storage {
	var active []*storage
	for _, id := range sortedKeys(c.sectionsAt(storagesPath)) {
		if s, err := c.enabledStorage(n, id); err == nil {
			active = append(active, s)
		}
	}
	return active
}

// imageStorage finds a storage on which the caller may make VM disks.
func (r *request) imageStorage(n *node, id string) (*storage, error) {
	if err := r.require("/storage/"+id, "Datastore.AllocateSpace"); err != nil {
		return nil, err
	}
	s, err := r.enabledStorage(n, id)
	if err == nil && !s.allowsContent("images") {
		err = badParam("storage", "storage '%s' does not support vm images", id)
	}
	return s, err
}

func (s *storage) aclPath() string { return "/storage/" + s.id }

func (s *storage) is(types ...string) bool { return slices.Contains(types, s.settings["type"]) }

func (s *storage) shared() bool {
	return s.settings.flag("shared") || s.is("nfs", "cifs", "cephfs", "glusterfs", "rbd", "iscsi", "pbs")
}

func (s *storage) allowsContent(content string) bool {
	return slices.Contains(s.settings.list("content"), content)
}

// root returns the storage's directory, or "" for a storage that is not file-based.
func (s *storage) root() string {
	if s.is("nfs", "cifs", "cephfs", "glusterfs") {
		return cmp.Or(s.settings["path"], "/mnt/pve/"+s.id)
	}
	return s.settings["path"]
}

func (s *storage) dir(content string) string {
	return path.Join(s.root(), cmp.Or(parseProperties(s.settings["content-dirs"], "")[content], contentDirs[content]))
}

func (s *storage) supportsFormat(format string) bool {
	if s.root() != "" {
		return slices.Contains([]string{"raw", "qcow2", "vmdk", "subvol"}, format)
	}
	return format == "raw" || (format == "subvol" && s.is("zfspool"))
}

func (s *storage) defaultFormat() string { return cmp.Or(s.settings["format"], "raw") }

// formatFor picks the format of a copy: the wanted one if the storage has it.
func (s *storage) formatFor(wanted string) string {
	if s.supportsFormat(wanted) {
		return wanted
	}
	return s.defaultFormat()
}

// allocationUnit is what the size of a new or grown volume is rounded up to.
func (s *storage) allocationUnit() int64 {
	switch {
	case s.is("lvm", "lvmthin"):
		return 4 * mib
	case s.is("zfspool"):
		return mib
	}
	return kib
}

func byName(a, b *volume) int { return strings.Compare(a.name, b.name) }

func (s *store) volumesOf(owner int) []*volume {
	return slices.SortedFunc(maps.Values(s.byOwner[owner]), byName)
}

func (s *store) volumes() []*volume {
	var all []*volume
	for _, owner := range slices.Sorted(maps.Keys(s.byOwner)) {
		all = append(all, s.volumesOf(owner)...)
	}
	return all
}

func (s *store) used() (bytes int64) {
	for _, owned := range s.byOwner {
		for _, v := range owned {
			bytes += v.size
		}
	}
	return bytes
}

// volumeAtPath finds the storage and name that a path on the node stands for.
func (c *cluster) volumeAtPath(n *node, file string) (volumeRef, bool) {
	file = path.Clean(file)
	for _, s := range c.storagesOn(n) {
		for _, content := range sortedKeys(contentDirs) {
			name, inside := strings.CutPrefix(file, s.dir(content)+"/")
			if s.root() == "" || !inside {
				continue
			}
			if content != "images" {
				name = content + "/" + name
			}
			if ref, err := s.parseName(name); err == nil {
				return ref, true
			}
		}
	}
	return volumeRef{}, false
}

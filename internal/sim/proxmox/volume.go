package proxmox

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

var (
	// A linked clone's name starts with that of its base.
	fileImageName  = regexp.MustCompile(`^(?:\d+/[^/\s]+/)?(\d+)/([^/\s]+\.(raw|qcow2|vmdk|subvol))$`)
	blockImageName = regexp.MustCompile(`^(?:base(?:vol)?-\d+-[^/\s]+/)?((vm|base|subvol|basevol)-(\d+)-[^/\s]+)$`)

	// fileNames holds the pattern of valid file names for each content type.
	fileNames = map[string]*regexp.Regexp{
		"iso":      regexp.MustCompile(`(?i)^[^/]+\.(iso|img)$`),
		"vztmpl":   regexp.MustCompile(`(?i)^[^/]+\.tar(\.(gz|xz|zst|bz2))?$`),
		"import":   regexp.MustCompile(`^[\w.+=-]+\.(ova|ovf|qcow2|raw|vmdk)$`),
		"snippets": regexp.MustCompile(`^[^/]+$`),
		"backup":   regexp.MustCompile(`^[^/]+\.(tgz|(tar|vma)(\.(gz|lzo|zst|bz2))?)$`),
	}
)

// volumeRef is a parsed volume id. The volume need not exist.
type volumeRef struct {
	storage *storage
	// name is "iso/a.iso" for a file, and "vm-100-disk-0", with any extension, for a disk.
	name            string
	content, format string
	// owner is the guest id in a disk's name. It is 0 for a file.
	owner int
}

// volume is a disk or a file on a storage.
type volume struct {
	volumeRef
	// size is a disk's virtual size, and a file's length.
	size    int64
	created time.Time
	// file holds a file's bytes, and is nil for a disk.
	file *blob
	// base is the template's disk that this linked clone depends on.
	base         *volume
	linkedClones int
	// data represents a disk's content. It is copied whenever the engine copies the disk.
	data string
	// snapshots holds the states that are kept inside the volume, oldest first.
	snapshots []volumeSnapshot
	// backup is set for a file that vzdump wrote.
	backup *archive
}

func (s *storage) parseName(name string) (volumeRef, error) {
	if s.root() == "" {
		parts := blockImageName.FindStringSubmatch(name)
		if parts == nil {
			kind := strings.TrimSuffix(strings.TrimSuffix(s.settings["type"], "thin"), "pool")
			return volumeRef{}, failf("unable to parse %s volume name '%s'", kind, name)
		}
		if strings.HasSuffix(parts[2], "vol") {
			return volumeRef{s, parts[1], "images", "subvol", atoi(parts[3])}, nil
		}
		return volumeRef{s, parts[1], "images", "raw", atoi(parts[3])}, nil
	}
	if parts := fileImageName.FindStringSubmatch(name); parts != nil {
		return volumeRef{s, parts[2], "images", parts[3], atoi(parts[1])}, nil
	}
	if parts := ovaMemberName.FindStringSubmatch(name); parts != nil {
		return volumeRef{s, name, "import", "ova+" + parts[3], 0}, nil
	}
	content, file, _ := strings.Cut(name, "/")
	if admitted := fileNames[content]; admitted == nil || !admitted.MatchString(file) {
		return volumeRef{}, failf("unable to parse directory volume name '%s'", name)
	}
	return volumeRef{s, name, content, fileFormat(content, file), 0}, nil
}

func fileFormat(content, file string) string {
	extension := strings.TrimPrefix(path.Ext(file), ".")
	switch content {
	case "vztmpl":
		formats := map[string]string{"gz": "tgz", "xz": "txz", "zst": "tzst", "bz2": "tbz2"}
		return cmp.Or(formats[extension], "tar")
	case "snippets":
		return "snippet"
	case "iso":
		return "iso"
	case "backup":
		if inner := path.Ext(strings.TrimSuffix(file, "."+extension)); inner == ".vma" || inner == ".tar" {
			return inner[1:] + "." + extension
		}
	}
	return extension
}

// parseVolumeID reads an id such as local:iso/a.iso, as the node sees it.
func (c *cluster) parseVolumeID(n *node, id string) (volumeRef, error) {
	storageID, name, ok := strings.Cut(id, ":")
	if !ok {
		return volumeRef{}, failf("unable to parse volume ID '%s'", id)
	}
	s, err := c.storageOn(n, storageID)
	if err != nil {
		return volumeRef{}, err
	}
	return s.parseName(name)
}

// volume finds a volume that the node can reach, or returns nil.
func (c *cluster) volume(n *node, id string) *volume {
	ref, err := c.parseVolumeID(n, id)
	if err != nil {
		return nil
	}
	return ref.find()
}

func (ref volumeRef) find() *volume { return ref.storage.byOwner[ref.owner][ref.name] }

// create creates the volume, and replaces any volume with the same name.
func (ref volumeRef) create(size int64) *volume {
	if old := ref.find(); old != nil {
		old.record(server.Deleted)
	}
	return (&volume{volumeRef: ref, size: size, created: time.Now()}).link()
}

func (v *volume) link() *volume {
	if v.storage.byOwner[v.owner] == nil {
		v.storage.byOwner[v.owner] = map[string]*volume{}
	}
	v.storage.byOwner[v.owner][v.name] = v
	v.record(server.Created)
	return v
}

func (ref volumeRef) write(file *blob) *volume {
	if v := ref.find(); v != nil && v.file == file {
		v.size = file.length
		return v
	}
	v := ref.create(file.length)
	v.file = file
	return v
}

func (ref volumeRef) nameInID() string {
	if ref.owner != 0 && ref.storage.root() != "" {
		return strconv.Itoa(ref.owner) + "/" + ref.name
	}
	return ref.name
}

func (ref volumeRef) path() string {
	switch s := ref.storage; {
	case s.root() == "":
		return path.Join("/dev", cmp.Or(s.settings["vgname"], "zvol/"+s.settings["pool"]), ref.name)
	case ref.owner != 0:
		return path.Join(s.dir("images"), ref.nameInID())
	default:
		return path.Join(s.dir(ref.content), path.Base(ref.name))
	}
}

func (ref volumeRef) isBase() bool { return strings.HasPrefix(ref.name, "base") }

func (v *volume) id() string {
	if v.base != nil {
		return v.storage.id + ":" + v.base.nameInID() + "/" + v.nameInID()
	}
	return v.storage.id + ":" + v.nameInID()
}

// virtualSize is the size that a guest would see.
func (v *volume) virtualSize() int64 {
	switch {
	case v.file == nil:
		return v.size
	case v.content == "import" && v.format != "raw":
		return v.file.imageSize()
	}
	return roundUp(v.size, sectorSize)
}

// diskNamed completes a disk's bare name with the extension that the storage needs.
func (s *storage) diskNamed(owner int, name, format string) volumeRef {
	if s.root() != "" {
		name += "." + format
	}
	return volumeRef{s, name, "images", format, owner}
}

// nextDiskRef returns a reference with the owner's lowest unused disk number.
func (s *storage) nextDiskRef(owner int, format string) volumeRef {
	taken := map[int]bool{}
	for name := range s.byOwner[owner] {
		if _, number, ok := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "-disk-"); ok {
			taken[atoi(number)] = true
		}
	}
	number := 0
	for taken[number] {
		number++
	}
	prefix := "vm"
	if format == "subvol" {
		prefix = "subvol"
	}
	return s.diskNamed(owner, fmt.Sprintf("%s-%d-disk-%d", prefix, owner, number), format)
}

// allocate creates an empty disk.
func (ref volumeRef) allocate(size int64) (*volume, error) {
	s := ref.storage
	switch err := s.checkOnline(); {
	case err != nil:
		return nil, err
	case !s.supportsFormat(ref.format):
		return nil, failf("unsupported format '%s'", ref.format)
	case ref.find() != nil && s.root() != "":
		return nil, failf("disk image '%s' already exists", ref.path())
	case ref.find() != nil:
		return nil, failf(
			"lvcreate '%[1]s/%[2]s' error:   Logical Volume \"%[2]s\" already exists in volume group \"%[1]s\"",
			s.settings["vgname"], ref.name,
		)
	case size < 0 || size > storageCapacity:
		return nil, failf("not enough free space on storage '%s'", s.id)
	}
	return ref.create(roundUp(size, s.allocationUnit())), nil
}

// copyOf creates the disk as a full copy of source.
func (ref volumeRef) copyOf(source *volume) (*volume, error) {
	v, err := ref.allocate(source.virtualSize())
	if err != nil {
		return nil, err
	}
	v.data = source.data
	if ref.storage.root() != "" {
		// A file ends up exactly as large as the image that is converted into it.
		v.size = source.virtualSize()
	}
	return v, nil
}

func (v *volume) free() error {
	if err := v.storage.checkOnline(); err != nil {
		return err
	}
	if v.linkedClones > 0 {
		return failf("base volume '%s' is still in use by linked clones", v.nameInID())
	}
	if v.find() == v {
		v.record(server.Deleted)
		v.remove()
	}
	return nil
}

// freeMoved removes the source of a move without recording a deletion. It keeps a base that has linked clones.
func (v *volume) freeMoved() (freed bool) {
	if v.linkedClones > 0 {
		return false
	}
	v.remove()
	return true
}

func (v *volume) remove() {
	if v.base != nil {
		v.base.linkedClones--
	}
	v.unlink()
}

func (v *volume) unlink() {
	delete(v.storage.byOwner[v.owner], v.name)
	if len(v.storage.byOwner[v.owner]) == 0 {
		delete(v.storage.byOwner, v.owner)
	}
}

// rename stores the volume under another reference.
func (v *volume) rename(ref volumeRef) *volume {
	v.record(server.Moved)
	v.unlink()
	v.volumeRef = ref
	return v.link()
}

// moveTo moves a disk to a storage and an owner. The disk keeps its name if the owner is the same and the name is free.
func (v *volume) moveTo(s *storage, owner int) *volume {
	format := s.formatFor(v.format)
	ref := s.diskNamed(owner, strings.TrimSuffix(v.name, "."+v.format), format)
	if owner != v.owner || ref.find() != nil {
		ref = s.nextDiskRef(owner, format)
	}
	return v.rename(ref)
}

// makeBase turns a disk into a base for linked clones, if the storage supports them.
func (v *volume) makeBase() {
	if ref := v.volumeRef; !v.isBase() && !v.storage.is("lvm") {
		ref.name = strings.NewReplacer("vm-", "base-", "subvol-", "basevol-").Replace(ref.name)
		v.rename(ref)
	}
}

// linkClone creates a linked clone of a base disk. On LVM-thin it does not depend on the base.
func (v *volume) linkClone(owner int) *volume {
	format := v.format
	if v.storage.root() != "" {
		format = "qcow2"
	}
	clone := &volume{volumeRef: v.storage.nextDiskRef(owner, format), size: v.size, created: time.Now(), data: v.data}
	if !v.storage.is("lvmthin") {
		clone.base = v
		v.linkedClones++
	}
	return clone.link()
}

func (v *volume) canSnapshot() bool {
	return v.format == "qcow2" || v.storage.is("lvmthin", "zfspool", "rbd", "btrfs")
}

package proxmox

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// authorizeImport checks the import-from option of a drive, if it has one.
func (r *request) authorizeImport(d drive) error {
	source := d.values["import-from"]
	if source == "" {
		return nil
	}
	if strings.HasPrefix(source, "/") {
		return r.authorizeHostPath()
	}
	ref, err := r.parseVolumeID(r.node, source)
	switch {
	case err != nil:
		return err
	case ref.content == "images":
		return r.require("/vms/"+strconv.Itoa(ref.owner), "VM.Clone")
	case ref.content != "import":
		return badParam(d.key, "%s has wrong type '%s' - needs to be 'images' or 'import'", source, ref.content)
	case ref.format == "ova" || ref.format == "ovf":
		return failf("volume '%s' - not a QEMU image format '%s'", source, ref.format)
	case !ref.isInOVA():
		return r.authorizeVolume(ref, 0)
	}
	s, err := r.workingStorage(ref)
	if err != nil {
		return err
	}
	if !s.allowsContent("images") || s.root() == "" {
		return badParam(d.key,
			"import working storage '%s' does not support 'images' content type or is not file based.", s.id)
	}
	return firstError(r.require(s.aclPath(), "Datastore.AllocateSpace"), r.authorizeVolume(ref, 0))
}

// workingStorage returns the storage on which a disk of an OVA is unpacked.
func (r *request) workingStorage(member volumeRef) (*storage, error) {
	return r.activeStorage(r.node, cmp.Or(r.params["import-working-storage"], member.storage.id))
}

// importImage copies an image to a new disk. By default the disk has the format of a source volume, but not of a path.
func (r *request) importImage(g *guest, s *storage, source, format string) (*volume, error) {
	if strings.HasPrefix(source, "/") {
		return r.importPath(g, s, source, format)
	}
	ref, err := r.parseVolumeID(g.node, source)
	if err != nil {
		return nil, err
	}
	if err := ref.storage.checkActive(); err != nil {
		return nil, err
	}
	image := ref.find()
	if ref.isInOVA() {
		if image, err = r.extractDisk(g, ref); err != nil {
			return nil, err
		}
		defer freeAll([]*volume{image})
	}
	if err := r.checkImportable(ref, image); err != nil {
		return nil, err
	}
	disk, err := s.nextDiskRef(g.id, s.formatFor(cmp.Or(format, image.format))).copyOf(image)
	if err == nil && disk.data == "" && image.file != nil {
		const keptBytes = 4 << 10
		disk.data = string(image.file.head[:min(len(image.file.head), keptBytes)])
	}
	return disk, err
}

func (r *request) checkImportable(ref volumeRef, image *volume) error {
	id := ref.storage.id + ":" + ref.nameInID()
	errorPrefix := "cannot import from '" + id + "' - "
	switch owner := r.guests[ref.owner]; {
	case image == nil && ref.owner == 0:
		return failf("failed to stat '%s'", ref.path())
	case image == nil && ref.storage.root() == "":
		return prefixError(errorPrefix, ref.notFoundError())
	case image == nil:
		return failf("%scould not get size of %s", errorPrefix, id)
	case cloudInitName.MatchString(id):
		return failf("%scannot import from cloudinit disk", errorPrefix)
	case owner != nil && owner.node != r.node:
		return failf("%sowner VM %d not on local node", errorPrefix, owner.id)
	}
	return nil
}

func (r *request) importPath(g *guest, s *storage, source, format string) (*volume, error) {
	ref, known := r.volumeAtPath(g.node, source)
	if !known || ref.find() == nil {
		return nil, failf("unable to find file for '%s'", source)
	}
	target := s.nextDiskRef(g.id, s.formatFor(format))
	if file := ref.find().file; file != nil {
		return target.allocate(file.imageSize())
	}
	return target.copyOf(ref.find())
}

// extractDisk unpacks a disk of an OVA to a volume that the VM owns on the working storage.
func (r *request) extractDisk(g *guest, ref volumeRef) (*volume, error) {
	s, err := r.workingStorage(ref)
	if err != nil {
		return nil, err
	}
	parts := ovaMemberName.FindStringSubmatch(ref.name)
	ova := volumeRef{storage: ref.storage, name: parts[1], content: "import", format: "ova"}
	name, format := parts[2], parts[3]
	member := ova.member(func(other string) bool { return other == name })
	folder := fmt.Sprintf("%s/%d/tmp_%d_%[2]d", s.dir("images"), g.id, len(r.tasks.inOrder))
	if member == nil {
		const command = "tar -x --force-local --no-same-owner"
		return nil, failf(
			"error during extraction: command '%s -C %s -f %s %s' failed: exit code 2",
			command, folder, ova.path(), name,
		)
	}
	if err := member.checkImage(format, folder+"/"+name); err != nil {
		return nil, prefixError("error during extraction: ", err)
	}
	return s.nextDiskRef(g.id, format).allocate(member.imageSize())
}

// slotInOwner returns the key under which a volume is attached to its owner, followed by a space. It returns ""
// if the volume is not attached there.
func (r *request) slotInOwner(id string) string {
	if ref, err := r.parseVolumeID(r.node, id); err == nil && r.guests[ref.owner] != nil {
		for _, d := range drivesOf(r.guests[ref.owner].config) {
			if d.file() == id {
				return d.key + " "
			}
		}
	}
	return ""
}

package proxmox

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// buses lists the buses in the order in which the engine creates disks and picks the boot disk.
	buses = []string{"ide", "scsi", "virtio", "sata"}

	newDiskSyntax = regexp.MustCompile(`^([^/:\s]+):(\d+(?:\.\d+)?)$`)
	cloudInitName = regexp.MustCompile(`[:/](vm-\d+-)?cloudinit(\.\w+)?$`)
)

// drive is one entry such as scsi0, efidisk0 or unused2, with its sub-keys.
type drive struct {
	key string
	values
}

func isDriveKey(key string) bool {
	return key == "efidisk0" || key == "tpmstate0" || (key != baseKey(key) && slices.Contains(buses, baseKey(key)))
}

func parseDrive(key, text string) drive { return drive{key, parseProperties(text, "file")} }

// drivesOf lists a configuration's drives by key, without the unused ones.
func drivesOf(config values) []drive {
	var drives []drive
	for _, key := range config.keys() {
		if isDriveKey(key) {
			drives = append(drives, parseDrive(key, config[key]))
		}
	}
	return drives
}

func (d drive) String() string { return printProperties(d.values, "file") }

func (d drive) file() string { return d.values["file"] }

func (d drive) isCloudInit() bool { return cloudInitName.MatchString(d.file()) }

func (d drive) isCDROM() bool { return d.values["media"] == "cdrom" }

// isPlainCDROM is true for a CD drive other than the cloud-init drive, whose volume the VM owns.
func (d drive) isPlainCDROM() bool { return d.isCDROM() && !d.isCloudInit() }

// hasVolume is false for an empty drive, the host's CD drive, and a path.
func (d drive) hasVolume() bool { return strings.Contains(d.file(), ":") && d.file()[0] != '/' }

// newVolumeStorage returns the storage on which the drive asks for a new volume, or "".
func (d drive) newVolumeStorage() string {
	if id, found := strings.CutSuffix(d.file(), ":cloudinit"); found {
		return id
	}
	if parts := newDiskSyntax.FindStringSubmatch(d.file()); parts != nil && !d.isCDROM() {
		return parts[1]
	}
	return ""
}

// withVolume returns a copy of the drive that refers to the volume.
func (d drive) withVolume(v *volume) drive {
	keys := d.without("format", "import-from")
	keys["file"], keys["size"] = v.id(), formatSize(v.virtualSize())
	return drive{d.key, keys}
}

func vmVolumeIn(key, value string) string {
	if !isDriveKey(key) && baseKey(key) != "unused" {
		return ""
	}
	if d := parseDrive(key, value); d.hasVolume() {
		return d.file()
	}
	return ""
}

func cloudInitKey(config values) string {
	for _, d := range drivesOf(config) {
		if d.isCloudInit() {
			return d.key
		}
	}
	return ""
}

// prepareDrive turns a path within a storage into its volume id, and marks CD drives.
func (r *request) prepareDrive(d drive) (string, error) {
	if err := d.checkImportSyntax(); err != nil {
		return "", err
	}
	if strings.HasPrefix(d.file(), "/") && !strings.HasPrefix(d.file(), "/dev/") {
		ref, known := r.volumeAtPath(r.node, d.file())
		if !known {
			return "", badParam(d.key, "unable to associate path '%s' to any storage", d.file())
		}
		d.values["file"] = ref.storage.id + ":" + ref.nameInID()
		if ref.content == "iso" && !d.has("media") {
			d.values["media"] = "cdrom"
		}
	}
	if (d.file() == "none" || d.file() == "cdrom") && !d.has("media") {
		d.values["media"] = "cdrom"
	}
	if isDriveKey(d.key) && d.hasVolume() && d.newVolumeStorage() == "" {
		ref, err := r.parseVolumeID(r.node, d.file())
		if err != nil {
			return "", err
		}
		if ref.content == "iso" && !d.isCDROM() {
			return "", badParam(d.key, "explicit 'media=cdrom' is required for iso images")
		}
	}
	return d.String(), nil
}

func (d drive) checkImportSyntax() error {
	if !d.has("import-from") {
		return nil
	}
	if d.file() != d.newVolumeStorage()+":0" {
		return badParam(d.key, "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>")
	}
	requiredOptions := map[string][]string{"efidisk0": {"efitype", "pre-enrolled-keys"}, "tpmstate0": {"version"}}
	for _, required := range requiredOptions[d.key] {
		if !d.has(required) {
			return badParam(d.key, "need to specify '%s' when using 'import-from'", required)
		}
	}
	return nil
}

// authorizeDrive requires access to a drive's storage or volume. It returns nil for a key that is not a drive.
func (r *request) authorizeDrive(d drive) error {
	unused := baseKey(d.key) == "unused"
	switch {
	case !isDriveKey(d.key) && !unused, d.file() == "none", strings.HasSuffix(d.file(), ":cloudinit"):
		return nil
	case d.file() == "cdrom":
		return r.require("/", "Sys.Console")
	case !d.hasVolume():
		return r.authorizeHostPath()
	case d.newVolumeStorage() != "" && !unused:
		_, err := r.imageStorage(r.node, d.newVolumeStorage())
		return firstError(err, r.authorizeImport(d))
	}
	ref, err := r.parseVolumeID(r.node, d.file())
	switch {
	case err != nil:
		return err
	case unused && ref.content != "images":
		return failf("unable to use volume %s - content type needs to be 'images'", d.file())
	case ref.content != "images" && ref.content != "iso":
		return badParam(d.key, "content type needs to be 'images' or 'iso'")
	}
	return r.authorizeVolume(ref, r.params.number("vmid"))
}

func (r *request) authorizeHostPath() error {
	if !r.isRoot() {
		return failf("Only root can pass arbitrary filesystem paths.")
	}
	return nil
}

// authorizeDriveChange requires the privilege to change or remove the drive.
func (r *request) authorizeDriveChange(d drive) error {
	switch {
	case d.isCloudInit():
		return firstError(r.requireOnGuest("VM.Config.Cloudinit"), r.requireOnGuest("VM.Config.CDROM"))
	case d.isCDROM():
		return r.requireOnGuest("VM.Config.CDROM")
	}
	return r.requireOnGuest("VM.Config.Disk")
}

package proxmox

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/crypto/ssh"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
)

// maxCPUWeight is the limit of cgroup v2, to which the engine lowers cpuunits without a word.
const maxCPUWeight = 10000

var cloudInitKeys = strings.Fields("cicustom cipassword citype ciuser ciupgrade nameserver searchdomain sshkeys")

// optionPrivileges lists the keys, and the stems of indexed ones, that each privilege
// covers. Drives and devices have checks of their own, and any other key is root's alone.
var optionPrivileges = map[string][]string{
	"VM.Config.CPU":       strings.Fields("cores cpu cpulimit cpuunits numa smp sockets vcpus"),
	"VM.Config.Memory":    strings.Fields("memory balloon shares allow-ksm"),
	"VM.Config.HWType":    strings.Fields("acpi hotplug kvm machine scsihw smbios tablet vga watchdog audio rng"),
	"VM.Config.Options":   strings.Fields("agent autostart bios description keyboard localtime migrate_downtime migrate_speed name onboot ostype protection reboot startdate startup tdf template tags"),
	"VM.PowerMgmt":        {"freeze"},
	"VM.Config.Disk":      {"boot", "bootdisk", "vmstatestorage"},
	"VM.Config.Network":   {"net"},
	"VM.Config.Cloudinit": append([]string{"ipconfig"}, cloudInitKeys...),
}

// builtInCPU matches the families of QEMU's CPU models.
var builtInCPU = regexp.MustCompile(`^(host|max|486|athlon|phenom|core2?duo|pentium[23]?|(kvm|qemu)(32|64)|x86-64-v(2|2-AES|3|4)|Opteron_G[1-5]|(cortex|neoverse)-\w+|` +
	`(Broadwell|Cascadelake|ClearwaterForest|Conroe|Cooperlake|EPYC|EmeraldRapids|GraniteRapids|Haswell|Icelake|IvyBridge|KnightsMill|Nehalem|Penryn|SandyBridge|SapphireRapids|SierraForest|Skylake|Westmere)(-[\w-]+)?)$`)

// prepareOptions checks what the description cannot, and rewrites each value as the
// engine will store it.
func (r *request) prepareOptions(options values) error {
	if options.has("cdrom") {
		if options.has("ide2") {
			return badParam("cdrom", "conflicts with 'ide2'")
		}
		options["ide2"] = options["cdrom"]
		if delete(options, "cdrom"); !strings.Contains(options["ide2"], "media=") {
			options["ide2"] += ",media=cdrom"
		}
		if problem := schema.Check(r.vmOptions(), values{"ide2": options["ide2"]})["ide2"]; problem != "" {
			return badParam("cdrom", "%s", problem)
		}
	}
	for _, key := range options.keys() {
		value, err := r.prepareOption(key, options[key])
		if err != nil {
			return err
		}
		options[key] = value
	}
	return nil
}

func (r *request) prepareOption(key, value string) (string, error) {
	described := r.vmOptions().Member(key)
	switch {
	case key == "description":
		return strings.TrimRight(value, " \t\r\n"), nil
	case strings.ContainsAny(value, "\r\n"):
		return "", failf("unable to parse value of '%s' - property contains a line feed", key)
	case isDriveKey(key) || stem(key) == "unused":
		return r.prepareDrive(drive{key, mustParse(described, value)})
	case stem(key) == "net":
		return r.printNIC(mustParse(described, value)), nil
	case key == "cpuunits":
		return strconv.Itoa(min(atoi(value), maxCPUWeight)), nil
	case described.Type == "integer":
		return strconv.Itoa(atoi(value)), nil
	case key == "vmgenid" && value == "1":
		return uuid.NewString(), nil
	case key == "tags":
		value = normalTags(value)
	}
	// An empty value is stored as a line that reads back as one space.
	if value = strings.TrimSpace(value); value == "" {
		return " ", nil
	}
	return value, r.checkOption(key, value)
}

func (r *request) checkOption(key, value string) error {
	switch key {
	case "sshkeys":
		return checkSSHKeys(value)
	case "hookscript":
		return r.checkHookScript(value)
	case "cpu":
		model := parseProperties(value, "cputype")["cputype"]
		if custom, isCustom := strings.CutPrefix(model, "custom-"); isCustom {
			return badParam(key, "invalid format - Custom cputype '%s' not found", custom)
		}
		if model == "" {
			return badParam(key, "invalid format - CPU is missing cputype")
		}
		if !builtInCPU.MatchString(model) {
			return badParam(key, "invalid format - Built-in cputype '%s' is not defined (missing 'custom-' prefix?)", model)
		}
	}
	return nil
}

func sshKeyLines(encoded string) []string {
	text, err := url.PathUnescape(encoded)
	if err != nil {
		text = encoded
	}
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

func checkSSHKeys(encoded string) error {
	for _, line := range sshKeyLines(encoded) {
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil {
			return failf("SSH public key validation error")
		}
	}
	return nil
}

func (r *request) checkHookScript(id string) error {
	switch script := r.volume(r.node, id); {
	case script == nil:
		return badParam("hookscript", "script '%s' does not exist", id)
	case script.content != "snippets":
		return badParam("hookscript", "'%s' is not in the snippets directory", id)
	case script.file.mode&0o111 == 0:
		return badParam("hookscript", "script '%s' is not executable", id)
	}
	return nil
}

// parseNIC reads a stored netN value, which starts with model=MAC.
func parseNIC(text string) values {
	first, rest, _ := strings.Cut(text, ",")
	nic := parseProperties(rest, "")
	nic["model"], nic["macaddr"], _ = strings.Cut(first, "=")
	return nic
}

// printNIC gives a NIC without a MAC a new one.
func (c *cluster) printNIC(nic values) string {
	keys := nic.without("macaddr")
	if keys["model"] += "=" + nic["macaddr"]; nic["macaddr"] == "" {
		keys["model"] += c.randomMAC()
	}
	return printProperties(keys, "model")
}

// needForKeys asks for the privilege that covers each key, whatever its value.
func (r *request) needForKeys(keys []string) error {
	for _, key := range keys {
		if err := r.needForKey(key); err != nil {
			return err
		}
	}
	return nil
}

func (r *request) needForKey(key string) error {
	family := stem(key)
	if r.isRoot() || isDriveKey(key) || slices.Contains([]string{"unused", "serial", "usb", "hostpci", "virtiofs"}, family) {
		return nil
	}
	for privilege, covered := range optionPrivileges {
		switch {
		case !slices.Contains(covered, family):
		case privilege == "VM.Config.Cloudinit":
			return r.needOnGuest(privilege, "VM.Config.Network")
		case key == "startup":
			return firstError(r.needOnGuest(privilege), r.need("/", "Sys.Modify"))
		default:
			return r.needOnGuest(privilege)
		}
	}
	if r.api.IsUnmodelled("PUT "+vmPath+"/config", key) {
		return r.needOnGuest("VM.Config.Options")
	}
	return failf("only root can set '%s' config", key)
}

// needForDevice asks for what it takes to add, change or remove a device with this value.
func (r *request) needForDevice(key, value string) error {
	if r.isRoot() || value == "" {
		return nil
	}
	switch stem(key) {
	case "net":
		return r.needBridge(parseNIC(value))
	case "serial":
		if value != "socket" {
			return failf("only root can modify '%s' config for real devices", key)
		}
		return r.needOnGuest("VM.Config.HWType")
	case "usb", "hostpci":
		return r.needForHostDevice(key, parseProperties(value, "host"))
	case "virtiofs":
		return firstError(r.need("/mapping/dir/"+parseProperties(value, "dirid")["dirid"], "Mapping.Use"), r.needOnGuest("VM.Config.Disk"))
	}
	return nil
}

func (r *request) needForHostDevice(key string, device values) error {
	bus := strings.TrimPrefix(stem(key), "host")
	switch {
	case bus == "usb" && device.has("host") && !strings.EqualFold(device["host"], "spice"):
		return failf("only root can set '%s' config for real devices", key)
	case bus == "pci" && device.has("host"):
		return failf("only root can set '%s' config for non-mapped devices", key)
	case device.has("romfile"):
		return failf("only root can set the 'romfile' option of '%s'", key)
	case device.has("mapping"):
		return firstError(r.need("/mapping/"+bus+"/"+device["mapping"], "Mapping.Use"), r.needOnGuest("VM.Config.HWType"))
	}
	return r.needOnGuest("VM.Config.HWType")
}

// needForValues asks for the storages, volumes, bridges and devices that the options use.
func (r *request) needForValues(options values) error {
	for _, key := range options.keys() {
		if err := firstError(r.needForDrive(parseDrive(key, options[key])), r.needForDevice(key, options[key])); err != nil {
			return err
		}
	}
	return nil
}

// pinnedMachine gives the machine value of a Windows VM, whose version must not drift.
// It is empty if the value is to stay as it is.
func (c *cluster) pinnedMachine(config values) string {
	machine := parseProperties(config["machine"], "type")
	prefix := map[string]string{"": "pc-i440fx-", "pc": "pc-i440fx-", "q35": "pc-q35-"}[machine["type"]]
	if !isWindows(config) || prefix == "" {
		return ""
	}
	machine["type"] = prefix + release(c.qemuVersion)
	return printProperties(machine, "type")
}

// release cuts the last number off a version such as 9.1.0.
func release(version string) string { return version[:strings.LastIndex(version, ".")] }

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

// maxCPUWeight is the limit of cgroup v2. The engine silently lowers cpuunits to it.
const maxCPUWeight = 10000

var cloudInitKeys = strings.Fields("cicustom cipassword citype ciuser ciupgrade nameserver searchdomain sshkeys")

// builtInCPU matches the families of QEMU's CPU models.
var builtInCPU = regexp.MustCompile(`^(host|max|486|athlon|phenom|core2?duo|pentium[23]?|(kvm|qemu)(32|64)|` +
	`x86-64-v(2|2-AES|3|4)|Opteron_G[1-5]|(cortex|neoverse)-\w+|` +
	`(Broadwell|Cascadelake|ClearwaterForest|Conroe|Cooperlake|EPYC|EmeraldRapids|GraniteRapids|Haswell|Icelake|` +
	`IvyBridge|KnightsMill|Nehalem|Penryn|SandyBridge|SapphireRapids|SierraForest|Skylake|Westmere)(-[\w-]+)?)$`)

// prepareOptions runs the checks that the schema cannot express, and rewrites values as the engine stores them.
func (r *request) prepareOptions(options values) error {
	if options.has("cdrom") {
		if options.has("ide2") {
			return badParam("cdrom", "conflicts with 'ide2'")
		}
		options["ide2"] = options["cdrom"]
		delete(options, "cdrom")
		if !strings.Contains(options["ide2"], "media=") {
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
	paramSchema := r.vmOptions().Member(key)
	switch {
	case key == "description":
		return strings.TrimRight(value, " \t\r\n"), nil
	case strings.ContainsAny(value, "\r\n"):
		return "", failf("unable to parse value of '%s' - property contains a line feed", key)
	case isDriveKey(key) || baseKey(key) == "unused":
		return r.prepareDrive(drive{key, mustParse(paramSchema, value)})
	case baseKey(key) == "net":
		return r.printNIC(mustParse(paramSchema, value)), nil
	case key == "cpuunits":
		return strconv.Itoa(min(atoi(value), maxCPUWeight)), nil
	case paramSchema.Type == "integer":
		return strconv.Itoa(atoi(value)), nil
	case key == "vmgenid" && value == "1":
		return uuid.NewString(), nil
	case key == "tags":
		value = normalizeTags(value)
	}
	// An empty value is stored as a line that reads back as one space.
	value = strings.TrimSpace(value)
	if value == "" {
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

// printNIC formats a VM's NIC, and generates a MAC address if it has none.
func (c *cluster) printNIC(nic values) string {
	keys := nic.without("macaddr")
	keys["model"] += "=" + nic["macaddr"]
	if nic["macaddr"] == "" {
		keys["model"] += c.randomMAC()
	}
	return printProperties(keys, "model")
}

// pinnedMachine returns the machine value with a fixed version, as the engine sets it for a Windows VM. It
// returns "" if the value needs no change.
func (c *cluster) pinnedMachine(config values) string {
	machine := parseProperties(config["machine"], "type")
	prefixes := map[string]string{"": "pc-i440fx-", "pc": "pc-i440fx-", "q35": "pc-q35-"}
	prefix := prefixes[machine["type"]]
	if !isWindows(config) || prefix == "" {
		return ""
	}
	machine["type"] = prefix + release(c.qemuVersion)
	return printProperties(machine, "type")
}

// release cuts the last number off a version such as 9.1.0.
func release(version string) string { return version[:strings.LastIndex(version, ".")] }

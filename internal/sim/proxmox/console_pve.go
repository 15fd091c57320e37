package proxmox

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/shell"
)

// parseCommandLine splits the arguments of a Proxmox VE tool into words and options.
// An option is -key value, --key value or --key=value.
func parseCommandLine(call shell.Call) (words []string, options values, err error) {
	if !call.Root {
		return nil, nil, failf("ipcc_send_rec[1] failed: Unknown error -1\n" +
			"Unable to load access control list: Unknown error -1")
	}
	options = values{}
	for args := call.Args; len(args) > 0; args = args[1:] {
		key, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		switch {
		case !strings.HasPrefix(args[0], "-"):
			words = append(words, args[0])
		case !joined && len(args) > 1:
			args = args[1:]
			options[key] = args[0]
		default:
			options[key] = value
		}
	}
	return words, options, nil
}

func runPVESM(c *console, call shell.Call) (string, error) {
	words, _, err := parseCommandLine(call)
	switch {
	case err != nil:
		return "", err
	case slices.Equal(words, []string{"apiinfo"}):
		return "APIVER 12\nAPIAGE 3\n", nil
	case len(words) != 2 || words[0] != "path":
		return "", call.Unsupported("pvesm")
	}
	ref, err := c.parseVolumeID(c.node, words[1])
	if err != nil {
		return "", err
	}
	return ref.path() + "\n", nil
}

func runQM(c *console, call shell.Call) (string, error) {
	words, options, err := parseCommandLine(call)
	switch {
	case err != nil:
		return "", err
	case options.has("help"):
		return "USAGE: qm <COMMAND> [ARGS] [OPTIONS]\n", nil
	case len(words) == 2 && words[0] == "set":
		_, err := c.call(http.MethodPut, "/nodes/"+c.node.name+"/qemu/"+words[1]+"/config", options)
		return "", err
	case len(words) == 5 && words[0] == "disk" && words[1] == "import", len(words) == 4 && words[0] == "importdisk":
		operands := words[len(words)-3:]
		return c.importDisk(atoi(operands[0]), operands[1], operands[2], options["format"])
	}
	return "", call.Unsupported("qm")
}

// importDisk copies an image to a new unused disk of the VM.
func (c *console) importDisk(vmid int, source, storageID, format string) (output string, err error) {
	r := &request{cluster: c.cluster, caller: RootUser, node: c.node}
	err = r.withGuestLock(qemu, vmid, lockTimeout, func() error {
		g, missing := r.guestOnNode(qemu, vmid)
		s, storageErr := r.imageStorage(c.node, storageID)
		if err := firstError(missing, storageErr); err != nil {
			return err
		}
		if err := r.checkUnlocked(g); err != nil {
			return err
		}
		v, err := r.importImage(g, s, source, format)
		if err != nil {
			return err
		}
		if g.config.flag("template") {
			v.makeBase()
		}
		key := g.addUnused(v.id())
		output = fmt.Sprintf("importing disk '%s' to VM %d ...\n%s: successfully imported disk '%s'\n",
			source, vmid, key, v.id())
		return nil
	})
	return output, err
}

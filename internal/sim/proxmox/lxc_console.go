package proxmox

import (
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/shell"
)

func init() { nodeCommands["sed"] = runSed }

var (
	ctConfigFile = regexp.MustCompile(`^/etc/pve/(?:nodes/[^/]+/)?lxc/(\d+)\.conf$`)
	// sedDeletion deletes matching lines, everywhere or only before the first section.
	sedDeletion = regexp.MustCompile(`^(?:1,/\^\\\[/\{)?/([^/]+)/d\}?$`)
	// sedInsertion puts a low-level line at the top.
	sedInsertion = regexp.MustCompile(`^1i (lxc\.[\w.]+: .+)$`)
)

// runSed edits a container's configuration file in place. Only its low-level lines are
// modelled, since no call of the API can change those.
func runSed(c *console, call shell.Call) (string, error) {
	words := operands(call)
	if len(words) < 2 || !slices.Contains(call.Args, "-i") {
		return "", call.Unsupported("sed")
	}
	scripts, file := words[:len(words)-1], words[len(words)-1]
	named := ctConfigFile.FindStringSubmatch(file)
	if named == nil {
		return "", call.Unsupported("sed")
	}
	g := c.guests[atoi(named[1])]
	if g == nil || g.kind != lxc || g.node != c.node {
		return "", failf("sed: can't read %s: No such file or directory", file)
	}
	if err := checkWritable(file, call.Root); err != nil {
		return "", err
	}
	var inserted []string
	lines := strings.FieldsFunc(g.config[rawKey], func(r rune) bool { return r == '\n' })
	for _, script := range scripts {
		if insertion := sedInsertion.FindStringSubmatch(script); insertion != nil {
			inserted = append(inserted, insertion[1])
			continue
		}
		pattern, err := regexp.Compile(sedDeletion.ReplaceAllString(script, "$1"))
		if err != nil || !sedDeletion.MatchString(script) {
			return "", call.Unsupported("sed")
		}
		lines = slices.DeleteFunc(lines, pattern.MatchString)
	}
	g.config.merge(values{rawKey: strings.Join(append(inserted, lines...), "\n")})
	return "", nil
}

package container

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

// idMapKey starts a range's line in the container's file, which the API can read
// and not write. Once Inspect has looked, it holds those lines in a [driver.Config] too.
const idMapKey = "lxc.idmap"

// Inspect implements [driver.Overlay]. The ranges cost a request, so they are read
// only for an import, whose state is still blank, and where state has some.
func (overlay) Inspect(ctx context.Context, m *driver.Machine, have *driver.Guest) error {
	if tfvalue.Empty(m.Values["idmap"]) && !m.Values.Null("started") {
		return nil
	}
	config, err := m.Client.Get(ctx, m.At("/config"), nil)
	lines := "\n" // not empty, which would mean that nobody looked
	for _, line := range config.Get("lxc").List() {
		if pair := line.List(); len(pair) == 2 {
			key, _ := pair[0].Text()
			if value, _ := pair[1].Text(); key == idMapKey {
				lines += value + "\n"
			}
		}
	}
	have.Config[idMapKey] = lines
	return err
}

func readIDMap(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	var ranges []tfvalue.Object
	for line := range strings.Lines(g.Config[idMapKey]) {
		var (
			kind                  string
			inside, outside, size int64
		)
		if _, err := fmt.Sscan(line, &kind, &inside, &outside, &size); err == nil {
			ranges = append(ranges, tfvalue.Object{
				"type": tfvalue.String(kind + "id"), "container_id": tfvalue.Int(inside), "host_id": tfvalue.Int(outside), "size": tfvalue.Int(size),
			})
		}
	}
	read := tfvalue.Objects(schemas.ContainerResource.Type().Fields.Get("idmap").Type, ranges...)
	if tfvalue.Known(prior) && (!g.Has(idMapKey) || tfvalue.SameItems(tfvalue.AsList(prior), tfvalue.AsList(read))) {
		return prior
	}
	return read
}

var errNoSSH = errors.New("the API cannot write id maps, so they need SSH to the node. Give the provider an ssh block, or the password of a PAM user")

func needsSSH(c *engine.Client) error {
	if _, ok := c.SSH(); !ok {
		return errNoSSH
	}
	return nil
}

func draftIDMap(d *driver.Draft) {
	const attribute = "idmap"
	planned := d.Values[attribute]
	switch {
	case !planned.IsFullyKnown():
		d.MayRestart(attribute)
	case tfvalue.SameItems(tfvalue.AsList(planned), tfvalue.AsList(d.Prior[attribute])):
		return
	case tfvalue.Empty(planned) && !d.Record.Confirmed:
		d.Notice(d.Name+" keeps its idmap, which is no longer managed", "State holds it from an import or from another provider, so it may never have been declared.")
		return
	default:
		d.Add(driver.Finish, driver.Step{
			Name: "change idmap", Attributes: []string{attribute}, Cost: guest.Offline,
			Run: func(ctx context.Context, m *driver.Machine) error {
				return writeIDMap(ctx, m, tfvalue.AsObjects(planned))
			},
		})
	}
	// Where ranges were declared before, a difference may be someone else's doing.
	d.Needs = append(d.Needs, driver.Need{Attribute: attribute, Repair: d.Have.Has(idMapKey), Check: needsSSH})
}

// writeIDMap replaces the ranges in one edit of the file. They go at its top, and
// only those before the first section go, since snapshots follow with their own.
func writeIDMap(ctx context.Context, m *driver.Machine, ranges []tfvalue.Object) error {
	command := []string{"/usr/bin/sed", "-i"}
	for _, r := range ranges {
		line := fmt.Sprintf("%s: %.1s %d %d %d", idMapKey, r.String("type"), r.Int("container_id"), r.Int("host_id"), r.Int("size"))
		command = append(command, "-e", "1i "+line)
	}
	command = append(command, "-e", `1,/^\[/{/^lxc\.idmap *[:=]/d}`, fmt.Sprintf("/etc/pve/lxc/%d.conf", m.ID))
	defer m.Forget()
	return m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		_, err := m.Client.RunOnNode(ctx, m.Node, command...)
		return err
	})
}

package container

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

// idMapKey is the key of an id range in the container's configuration file. The API can read these lines but
// not write them. Inspect also stores them under this key in the guest's [driver.Settings].
const idMapKey = "lxc.idmap"

// Inspect implements [driver.GuestType]. Reading the id ranges costs a request, so they are read only if state
// has some, or on import, when state is still blank.
func (containerType) Inspect(ctx context.Context, m *driver.Machine, current *driver.Guest) error {
	if tfvalue.Empty(m.Values["idmap"]) && !m.Values.Null("started") {
		return nil
	}
	// The response stays undecoded, because only its raw "lxc" lines are needed.
	config, err := engine.Do(ctx, m.Client, api.GetNodeGuestConfig(m.Ref()).Raw())
	lines := "\n" // An empty value would mean that the ranges were not read.
	for _, line := range config.Get("lxc").List() {
		if pair := line.List(); len(pair) == 2 {
			key, _ := pair[0].Text()
			if value, _ := pair[1].Text(); key == idMapKey {
				lines += value + "\n"
			}
		}
	}
	current.Settings[idMapKey] = lines
	return err
}

func readIDMap(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	var ranges []tfvalue.Object
	for line := range strings.Lines(g.Settings[idMapKey]) {
		var (
			kind                  string
			inside, outside, size int64
		)
		if _, err := fmt.Sscan(line, &kind, &inside, &outside, &size); err == nil {
			ranges = append(ranges, tfvalue.Object{
				"type":         tfvalue.String(kind + "id"),
				"container_id": tfvalue.Int(inside),
				"host_id":      tfvalue.Int(outside),
				"size":         tfvalue.Int(size),
			})
		}
	}
	read := tfvalue.Objects(schemas.ContainerResource.Type().Fields.Get("idmap").Type, ranges...)
	if tfvalue.Known(prior) && (!g.Has(idMapKey) || tfvalue.SameItems(tfvalue.AsList(prior), tfvalue.AsList(read))) {
		return prior
	}
	return read
}

var errNoSSH = errors.New("the API cannot write id maps, so they need SSH to the node. " +
	"Give the provider an ssh block, or the password of a PAM user")

func needsSSH(c *engine.Client) error {
	if _, ok := c.SSH(); !ok {
		return errNoSSH
	}
	return nil
}

func diffIDMap(cs *driver.ChangeSet) {
	const attribute = "idmap"
	planned := cs.Values[attribute]
	switch {
	case !planned.IsFullyKnown():
		cs.MayRestart(attribute)
	case tfvalue.SameItems(tfvalue.AsList(planned), tfvalue.AsList(cs.Prior[attribute])):
		return
	case tfvalue.Empty(planned) && !cs.PrivateState.Confirmed:
		cs.Notice(cs.Name+" keeps its idmap, which is no longer managed",
			"State holds it from an import or from another provider, so it may never have been declared.")
		return
	default:
		cs.Add(driver.Finish, driver.Step{
			Name: "change idmap", Attributes: []string{attribute}, Cost: guest.Offline,
			Run: func(ctx context.Context, m *driver.Machine) error {
				return writeIDMap(ctx, m, tfvalue.AsObjects(planned))
			},
		})
	}
	// If ranges were declared before, the difference may be drift.
	cs.Requirements = append(cs.Requirements, driver.Requirement{
		Attribute: attribute, Repair: cs.Current.Has(idMapKey), Check: needsSSH,
	})
}

// writeIDMap replaces the id ranges in a single edit of the file. It inserts the new ranges at the top, and
// deletes only the old ones before the first section, because each snapshot's section has its own.
func writeIDMap(ctx context.Context, m *driver.Machine, ranges []tfvalue.Object) error {
	command := []string{"/usr/bin/sed", "-i"}
	for _, r := range ranges {
		line := fmt.Sprintf("%s: %.1s %d %d %d",
			idMapKey, r.String("type"), r.Int("container_id"), r.Int("host_id"), r.Int("size"))
		command = append(command, "-e", "1i "+line)
	}
	command = append(command, "-e", `1,/^\[/{/^lxc\.idmap *[:=]/d}`, fmt.Sprintf("/etc/pve/lxc/%d.conf", m.ID))
	defer m.Invalidate()
	return m.Timeouts.Write.Run(ctx, func(ctx context.Context) error {
		_, err := m.Client.RunOnNode(ctx, m.Node, command...)
		return err
	})
}

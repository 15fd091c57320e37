package container

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/sshkey"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These count only while a container is made from a template.
const (
	templateAttribute = "operating_system.template_file_id"
	accountAttribute  = "initialization.user_account"
)

// originParams returns the parameters that only a create takes.
func originParams(want driver.Want) wire.Object {
	params := wire.Object{}
	// The engine's default for unprivileged depends on its version.
	params["ostemplate"], params["unprivileged"] = want.Values.String(templateAttribute), want.Values.Bool("unprivileged")
	for _, password := range []string{want.Values.String(accountAttribute + ".password"), want.Config.String(accountAttribute + ".password_wo")} {
		if password != "" {
			params["password"] = password
		}
	}
	if keys := publicKeys(want.Values); keys != "" {
		params["ssh-public-keys"] = keys
	}
	return params
}

func publicKeys(values tfvalue.Object) string {
	var lines strings.Builder
	for _, key := range sshkey.Lines(values.Strings(accountAttribute + ".keys")...) {
		lines.WriteString(key + "\n")
	}
	return lines.String()
}

// meetClone settles what the plan could not know of a clone.
func meetClone(ctx context.Context, m *driver.Machine, want driver.Want) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	maps.Copy(m.Values, bindClone(have, want))
	if want.Values.Known("unprivileged") && want.Values.Bool("unprivileged") != have.Is("unprivileged") {
		engine.Warn(ctx, fmt.Sprintf("%s has unprivileged = %t, like its source", m.Name, have.Is("unprivileged")),
			"A clone cannot differ from its source in that. Leave unprivileged out, or clone another source.")
	}
	return nil
}

// readUnprivileged hides a restore under the other setting: nothing can repair
// that, and a plan that fails blocks destroy too.
func readUnprivileged(g *driver.Guest, _ string, prior tftypes.Value) tftypes.Value {
	if tfvalue.Known(prior) {
		return prior
	}
	return tfvalue.Bool(g.Is("unprivileged"))
}

// completeOrigin replaces a container whose template changes. The engine cannot
// report a template, so one that state lacks is only recorded.
func completeOrigin(p *driver.Plan) {
	planned, prior := p.Values.Get(templateAttribute), p.Prior.Get(templateAttribute)
	if !tfvalue.Empty(planned) && !tfvalue.Empty(prior) && !tfvalue.Equal(planned, prior) && p.Record.Origin != driver.Cloned {
		p.Replaces = append(p.Replaces, "operating_system")
	}
}

// draftOrigin deals with edits of what only a create can set.
func draftOrigin(d *driver.Draft) {
	if d.Prior == nil {
		if d.New() && !driver.IsClone(d.Values) && tfvalue.Empty(d.Values["operating_system"]) {
			d.Refuse("Nothing to make "+d.Name+" from", "Write an operating_system block with template_file_id, or a clone block.")
		}
		if err := sshkey.Check(d.Values.Strings(accountAttribute + ".keys")...); err != nil && d.New() {
			d.Refuse("Invalid "+accountAttribute+".keys of "+d.Name, err.Error()+".")
		}
		if driver.IsClone(d.Values) && d.Values.Object(accountAttribute) != nil {
			d.Notice(d.Name+" keeps the root account of its source", "Proxmox VE sets a password and keys only as it unpacks a template, so "+accountAttribute+" has no effect on a clone.")
		}
		return
	}
	if planned := d.Values.Bool("unprivileged"); d.Values.Known("unprivileged") && planned != d.Prior.Bool("unprivileged") && planned != d.Have.Is("unprivileged") {
		refuseFixed(d, "unprivileged")
	}
	if d.Record.Origin != driver.Cloned {
		draftAccount(d)
	}
}

func draftAccount(d *driver.Draft) {
	for _, name := range []string{"keys", "password", "password_wo_version"} {
		attribute := accountAttribute + "." + name
		planned, prior := d.Values.Get(attribute), d.Prior.Get(attribute)
		switch {
		case tfvalue.Empty(planned), !planned.IsFullyKnown(), tfvalue.Equal(planned, prior):
		case name == "keys" && publicKeys(d.Values) == publicKeys(d.Prior):
		case tfvalue.Empty(prior) || name == "password" && strings.Trim(tfvalue.AsString(prior), "*") == "": // the peer's mask
			d.Notice(fmt.Sprintf("%s only records %s", d.Name, attribute), "Proxmox VE sets it only as it makes a container, so this one stays as it is.")
		default:
			refuseFixed(d, attribute)
		}
	}
}

func refuseFixed(d *driver.Draft, attribute string) {
	d.Refuse(fmt.Sprintf("%s cannot change %s", d.Name, attribute),
		"Proxmox VE sets it only as it makes a container. To keep this one, set the value back or add it to ignore_changes in the lifecycle block. "+
			"To make a new one, and lose this one's volumes, run `tofu taint` on it.")
}

package container

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/sshkey"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These attributes apply only when a container is created from a template.
const (
	templateAttribute = "operating_system.template_file_id"
	accountAttribute  = "initialization.user_account"
)

// originParams returns the parameters that only a create takes.
func originParams(want driver.Want) wire.Object {
	params := wire.Object{
		"ostemplate": want.Values.String(templateAttribute),
		// This is always sent, because the engine's default depends on its version.
		"unprivileged": want.Values.Bool("unprivileged"),
	}
	passwords := []string{
		want.Values.String(accountAttribute + ".password"),
		want.Config.String(accountAttribute + ".password_wo"),
	}
	for _, password := range passwords {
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

// meetClone reads a new clone, and fills in the slots that the plan had to leave unknown.
func meetClone(ctx context.Context, m *driver.Machine, want driver.Want) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	maps.Copy(m.Values, bindClone(have, want))
	if want.Values.Known("unprivileged") && want.Values.Bool("unprivileged") != have.Is("unprivileged") {
		generic.Warn(ctx, fmt.Sprintf("%s has unprivileged = %t, like its source", m.Name, have.Is("unprivileged")),
			"A clone cannot differ from its source in that. Leave unprivileged out, or clone another source.")
	}
	return nil
}

// readUnprivileged keeps the prior value, which hides a restore from backup with the other setting. That
// cannot be repaired, and a failing plan would also block destroy.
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
	changed := !tfvalue.Empty(planned) && !tfvalue.Empty(prior) && !tfvalue.Equal(planned, prior)
	if changed && p.Record.Origin != driver.Cloned {
		p.Replaces = append(p.Replaces, "operating_system")
	}
}

// draftOrigin checks the attributes that can be set only when the container is created.
func draftOrigin(d *driver.Draft) {
	if d.Prior == nil {
		if d.New() && !driver.IsClone(d.Values) && tfvalue.Empty(d.Values["operating_system"]) {
			d.Refuse("Nothing to make "+d.Name+" from",
				"Write an operating_system block with template_file_id, or a clone block.")
		}
		if err := sshkey.Check(d.Values.Strings(accountAttribute + ".keys")...); err != nil && d.New() {
			d.Refuse("Invalid "+accountAttribute+".keys of "+d.Name, err.Error()+".")
		}
		if driver.IsClone(d.Values) && d.Values.Object(accountAttribute) != nil {
			d.Notice(d.Name+" keeps the root account of its source",
				"Proxmox VE sets a password and keys only as it unpacks a template, so "+
					accountAttribute+" has no effect on a clone.")
		}
		return
	}
	planned := d.Values.Bool("unprivileged")
	edited := d.Values.Known("unprivileged") && planned != d.Prior.Bool("unprivileged")
	if edited && planned != d.Have.Is("unprivileged") {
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
		// The bpg provider stores asterisks in place of the password.
		masked := name == "password" && strings.Trim(tfvalue.AsString(prior), "*") == ""
		switch {
		case tfvalue.Empty(planned), !planned.IsFullyKnown(), tfvalue.Equal(planned, prior):
		case name == "keys" && publicKeys(d.Values) == publicKeys(d.Prior):
		case tfvalue.Empty(prior) || masked:
			d.Notice(fmt.Sprintf("%s only records %s", d.Name, attribute),
				"Proxmox VE sets it only as it makes a container, so this one stays as it is.")
		default:
			refuseFixed(d, attribute)
		}
	}
}

func refuseFixed(d *driver.Draft, attribute string) {
	d.Refuse(fmt.Sprintf("%s cannot change %s", d.Name, attribute),
		"Proxmox VE sets it only as it makes a container. "+
			"To keep this one, set the value back or add it to ignore_changes in the lifecycle block. "+
			"To make a new one, and lose this one's volumes, run `tofu taint` on it.")
}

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
func originParams(desired driver.Desired) wire.Object {
	params := wire.Object{
		"ostemplate": desired.Values.String(templateAttribute),
		// This is always sent, because the engine's default depends on its version.
		"unprivileged": desired.Values.Bool("unprivileged"),
	}
	passwords := []string{
		desired.Values.String(accountAttribute + ".password"),
		desired.Config.String(accountAttribute + ".password_wo"),
	}
	for _, password := range passwords {
		if password != "" {
			params["password"] = password
		}
	}
	if keys := publicKeys(desired.Values); keys != "" {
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

// inspectClone reads a new clone or restored container, and fills in the slots that the plan had to leave unknown.
func inspectClone(ctx context.Context, m *driver.Machine, desired driver.Desired) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	maps.Copy(m.Values, bindClone(current, desired))
	if desired.Values.Known("unprivileged") && desired.Values.Bool("unprivileged") != current.Is("unprivileged") {
		generic.Warn(ctx, fmt.Sprintf("%s has unprivileged = %t, like its source", m.Name, current.Is("unprivileged")),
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
	if changed && p.PrivateState.Origin != driver.Cloned {
		p.Replaces = append(p.Replaces, "operating_system")
	}
}

// diffOrigin checks the attributes that can be set only when the container is created.
func diffOrigin(cs *driver.ChangeSet) {
	if cs.Prior == nil {
		if cs.IsNew() && !driver.IsCopy(cs.Values) && tfvalue.Empty(cs.Values["operating_system"]) {
			cs.Refuse("Nothing to make "+cs.Name+" from",
				"Write an operating_system block with template_file_id, a clone block or a restore block.")
		}
		if err := sshkey.Check(cs.Values.Strings(accountAttribute + ".keys")...); err != nil && cs.IsNew() {
			cs.Refuse("Invalid "+accountAttribute+".keys of "+cs.Name, err.Error()+".")
		}
		if driver.IsCopy(cs.Values) && cs.Values.Object(accountAttribute) != nil {
			cs.Notice(cs.Name+" keeps the root account of its source",
				"Proxmox VE sets a password and keys only as it unpacks a template, so "+
					accountAttribute+" has no effect on a clone or a restored container.")
		}
		return
	}
	planned := cs.Values.Bool("unprivileged")
	edited := cs.Values.Known("unprivileged") && planned != cs.Prior.Bool("unprivileged")
	if edited && planned != cs.Current.Is("unprivileged") {
		refuseFixed(cs, "unprivileged")
	}
	if cs.PrivateState.Origin != driver.Cloned {
		diffAccount(cs)
	}
}

func diffAccount(cs *driver.ChangeSet) {
	for _, name := range []string{"keys", "password", "password_wo_version"} {
		attribute := accountAttribute + "." + name
		planned, prior := cs.Values.Get(attribute), cs.Prior.Get(attribute)
		// The bpg provider stores asterisks in place of the password.
		masked := name == "password" && strings.Trim(tfvalue.AsString(prior), "*") == ""
		switch {
		case tfvalue.Empty(planned), !planned.IsFullyKnown(), tfvalue.Equal(planned, prior):
		case name == "keys" && publicKeys(cs.Values) == publicKeys(cs.Prior):
		case tfvalue.Empty(prior) || masked:
			cs.Notice(fmt.Sprintf("%s only records %s", cs.Name, attribute),
				"Proxmox VE sets it only as it makes a container, so this one stays as it is.")
		default:
			refuseFixed(cs, attribute)
		}
	}
}

func refuseFixed(cs *driver.ChangeSet, attribute string) {
	cs.Refuse(fmt.Sprintf("%s cannot change %s", cs.Name, attribute),
		"Proxmox VE sets it only as it makes a container. "+
			"To keep this one, set the value back or add it to ignore_changes in the lifecycle block. "+
			"To make a new one, and lose this one's volumes, run `tofu taint` on it.")
}

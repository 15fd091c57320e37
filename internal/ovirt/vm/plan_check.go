package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/sshkey"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// checkWithEngine makes the checks that need the engine. They change no planned value.
func (p *plan) checkWithEngine(ctx context.Context, client *engine.Client, restarts bool) {
	info, err := client.Info(ctx)
	if err != nil {
		return // The version check reports this error.
	}
	if !info.Admin {
		p.checkPermitted()
	} else {
		p.checkGroups(ctx, client)
	}
	if info.Admin && restarts {
		p.warnOfBlockedRestart(ctx, client)
	}
	p.checkLinks(ctx, client, info.Admin)
	p.checkOSType(ctx, client)
	switch {
	case p.diags.HasError():
	case p.prior == nil:
		p.checkCreate(ctx, client)
	default:
		bound, _ := bindDisks(p.have, p.want) // Steps has reported its error.
		p.checkLayouts(ctx, client, bound, p.have)
		p.checkConflicts(ctx, client, p.prior)
		p.warnOfThinMoves(ctx, client)
		p.checkRebuild(ctx, client)
	}
}

// checkCreate checks a new VM together with what it gets from its template.
func (p *plan) checkCreate(ctx context.Context, client *engine.Client) {
	if !p.config.Null("snapshot_id") || p.config.Unknown("template_id") {
		p.checkConflicts(ctx, client, templateSettings(nil, nil))
		return
	}
	id := cmp.Or(p.config.String("template_id"), engine.BlankTemplateID)
	template, _ := templateKind.lookup(ctx, client, id) // Without it, fewer rules can be checked.
	p.checkConflicts(ctx, client, templateSettings(template, p.cluster(ctx, client)))
	guest.Warn(p.diags, inheritedAddressNotice(template, p.want)...)

	if p.config.Unknown(overrideBlock) || len(p.want.Disks) == 0 && tfvalue.Empty(p.config[overrideBlock]) {
		return
	}
	inherited, err := templateDisks(ctx, client, id)
	if err != nil {
		p.diags.AddAttributeError(path.Root("template_id"), "Cannot read the template of "+p.want.label(), err.Error())
		return
	}
	inherited.check(p.want, p.planned, p.diags)
	have := VM{Disks: inherited.disks}
	if bound, err := bindDisks(have, p.want); err == nil && !inherited.hidden {
		p.checkLayouts(ctx, client, bound, have)
	}
}

// checkPermitted refuses changes to settings that the engine hides from this login. The engine would silently
// drop some of them.
func (p *plan) checkPermitted() {
	var hidden []string
	for _, s := range settings() {
		if s.adminOnly && !p.config.Null(s.Name) && p.changes(s.Name) {
			hidden = append(hidden, s.Name)
		}
	}
	if !p.config.Null("host_id") && p.changes("host_id") {
		hidden = append(hidden, "host_id")
	}
	if len(hidden) > 0 {
		summary := fmt.Sprintf("Only an administrator can set %s of %s", strings.Join(hidden, ", "), p.want.label())
		p.diags.AddAttributeError(path.Root(hidden[0]), summary,
			"The engine hides these from other logins, so they could be neither checked nor repaired. "+
				"Leave them out, or log in with an administrator's role.")
	}
}

// checkOSType refuses a name that the engine would silently replace with "other".
func (p *plan) checkOSType(ctx context.Context, client *engine.Client) {
	if !p.setsNewValue("os_type") {
		return
	}
	// If the list cannot be read, the apply reports a wrong name instead.
	catalog, _ := engine.Lookup(ctx, client, api.ListOperatingSystems().Call.Raw())
	known := distinctValues(catalog.Objects("operating_system"), "name")
	if name := p.config.String("os_type"); len(known) > 0 && !slices.Contains(known, name) {
		p.refuse(path.Root("os_type"), fmt.Sprintf("The engine does not know the os_type of %s", p.want.label()),
			fmt.Sprintf("It would take %q for \"other\". It knows: %s.", name, strings.Join(known, ", ")))
	}
}

// checkKeys warns if a new authorized_ssh_keys holds something other than public SSH keys.
func (p *plan) checkKeys() {
	const name = "authorized_ssh_keys"
	keys := p.config.String(initializationBlock + "." + name)
	if slices.Equal(sshkey.Lines(keys), sshkey.Lines(p.prior.String(initializationBlock+"."+name))) {
		return
	}
	// The engine takes any text, and examples often abbreviate a key.
	notKeys := slices.DeleteFunc(sshkey.Lines(keys), func(line string) bool { return strings.Contains(line, " AAAA") })
	if len(notKeys) == 0 {
		return
	}
	if err := sshkey.Check(keys); err != nil {
		at := path.Root(initializationBlock).AtListIndex(0).AtName(name)
		summary := fmt.Sprintf("%s of %s holds text that is no public key", name, p.want.label())
		p.diags.AddAttributeWarning(at, summary, "The guest cannot use it: "+err.Error()+".")
	}
}

package vm

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// checkWithEngine makes the checks that need the engine. They change no planned value.
func (p *plan) checkWithEngine(ctx context.Context, client *engine.Client) {
	info, err := client.Info(ctx)
	if err != nil {
		return // The version check says so.
	}
	if !info.Admin {
		p.checkPermitted()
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
	}
}

// checkCreate checks a new VM together with what it gets from its template.
func (p *plan) checkCreate(ctx context.Context, client *engine.Client) {
	if !p.config.Null("snapshot_id") || p.config.Unknown("template_id") {
		p.checkConflicts(ctx, client, templateSettings(nil, nil))
		return
	}
	id := cmp.Or(p.config.String("template_id"), engine.BlankTemplateID)
	template, _ := client.Lookup(ctx, templateKind.getOp, id) // Without it, fewer rules can be checked.
	p.checkConflicts(ctx, client, templateSettings(template, p.cluster(ctx, client)))
	guest.Warn(p.diags, inheritedAddressNotice(template, p.want)...)

	if p.config.Unknown(overrideBlock) || len(p.want.Disks) == 0 && tfvalue.Empty(p.config[overrideBlock]) {
		return
	}
	inherited, err := templateDisks(ctx, client, id)
	if err != nil {
		p.diags.AddAttributeError(path.Root("template_id"), "Cannot read the template of "+p.want.title(), err.Error())
		return
	}
	inherited.check(p.want, p.planned, p.diags)
	have := VM{Disks: inherited.disks}
	if bound, err := bindDisks(have, p.want); err == nil && !inherited.hidden {
		p.checkLayouts(ctx, client, bound, have)
	}
}

// checkPermitted refuses what the engine hides from the login, and would in part drop without a word.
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
		summary := fmt.Sprintf("Only an administrator can set %s of %s", strings.Join(hidden, ", "), p.want.title())
		p.diags.AddAttributeError(path.Root(hidden[0]), summary,
			"The engine hides these from other logins, so they could be neither checked nor repaired. "+
				"Leave them out, or log in with an administrator's role.")
	}
}

package firewall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/transport/wire"
)

// clusterID is the import id of the cluster's own rules.
const clusterID = "cluster"

// rulesStore manages all rules of one firewall.
type rulesStore struct {
	generic.Store
	client *engine.Client
}

func (s rulesStore) list(req *generic.Request) ruleList {
	return ruleList{s.client, ruleRequests(req.Values)}
}

func (s rulesStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	list := s.list(req)
	rules, err := list.read(ctx, req.Values.Objects("rule"))
	doc := wire.Object{"id": hashedID("rule", list.requests.list.Target(), req.Values)}
	doc.Set("rule", rules)
	return doc, err
}

// Create fails if it would have to remove an existing rule, because the plan showed no removal.
func (s rulesStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	list, wanted := s.list(req), req.Body.Objects("rule")
	present, err := list.list(ctx)
	if err != nil {
		return nil, err
	}
	if pos := slices.Index(matchRules(present, asRules(wanted)), obsolete); pos >= 0 {
		exists := &generic.ExistsError{Cause: fmt.Errorf("%s has rules already, and the one at position %d is not in "+
			"the configuration. Import this resource, so that a plan shows what would be removed",
			list.requests.list.Target(), pos)}
		if req.Values.String("node_name") == "" {
			exists.ImportID = clusterID
		}
		return nil, exists
	}
	if len(present) > 0 {
		// A failure stays out of state, since replacing a tainted resource would remove the adopted rules.
		return nil, list.write(ctx, wanted)
	}
	return wire.Object{}, list.write(ctx, wanted)
}

func (s rulesStore) Update(ctx context.Context, req *generic.Request) error {
	return s.list(req).write(ctx, req.Body.Objects("rule"))
}

func (s rulesStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.list(req).write(ctx, nil)
}

// importRules accepts the id "cluster" in addition to the templates in generator_config.yml.
func importRules(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	if id == clusterID {
		return tfvalue.Object{}, nil
	}
	values, err := schemas.FirewallRulesResource.Type().ParseImport(id)
	if err != nil {
		return nil, errors.Join(err, errors.New(`the cluster's own rules have the id "cluster"`))
	}
	return values, nil
}

// securityGroup is the rules of a security group.
type securityGroup struct{ client *engine.Client }

func (g securityGroup) list(req *generic.Request) ruleList {
	return ruleList{g.client, securityGroupRequests(req.Values.String("name"))}
}

func (g securityGroup) read(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	return g.list(req).read(ctx, req.Values.Objects("rule"))
}

func (g securityGroup) write(ctx context.Context, req *generic.Request, wanted []wire.Object) error {
	return g.list(req).write(ctx, wanted)
}

func (g securityGroup) destroy(ctx context.Context, req *generic.Request) error {
	if err := g.write(ctx, req, nil); err != nil {
		return err
	}
	return g.client.Run(ctx, g.list(req).requests.removeAll)
}

// conflictsWithGroup lists the attributes that a rule with security_group cannot have.
var conflictsWithGroup = []string{
	"type", "action", "source", "sport", "dest", "dport", "proto", "icmp_type", "macro", "log",
}

func validateRules(config tfvalue.Object, diags *diag.Diagnostics) {
	for i, rule := range config.Objects("rule") {
		at := path.Root("rule").AtListIndex(i)
		given := func(name string) bool { return rule.String(name) != "" }
		lacks := func(name string) bool { return !given(name) && !rule.Unknown(name) }
		if rule != nil && lacks("security_group") && (lacks("type") || lacks("action")) {
			diags.AddAttributeError(at, fmt.Sprintf("Incomplete %s", at), "Set type and action, or else security_group.")
		}
		if extra := slices.IndexFunc(conflictsWithGroup, given); extra >= 0 && given("security_group") {
			name := conflictsWithGroup[extra]
			diags.AddAttributeError(at.AtName(name), name+" conflicts with security_group",
				fmt.Sprintf("A rule that includes a security group takes only comment, enabled and iface. "+
					"Remove %s, or put it in the group's rules.", name))
		}
	}
}

// planPositions numbers the rules, so that the positions are known in the plan.
func planPositions(plan *generic.Planning) {
	rules := plan.Planned.Objects("rule")
	if len(rules) == 0 || slices.ContainsFunc(rules, func(rule tfvalue.Object) bool { return rule == nil }) {
		return
	}
	for pos, rule := range rules {
		rule["pos"] = tfvalue.Int(int64(pos))
	}
	plan.Planned["rule"] = plan.Type.Fields.Get("rule").Value(rules...)
}

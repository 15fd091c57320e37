package firewall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// groupType is the type of a rule that includes a security group, whose name is then its action.
const groupType = "group"

var errRulesChanged = errors.New("someone else changed the rules meanwhile; plan and apply again")

// ruleList is the rules of one firewall or security group.
type ruleList struct {
	client *engine.Client
	path   engine.Path
}

// read gives the rules as blocks have them.
func (l ruleList) read(ctx context.Context, blocks []tfvalue.Object) ([]wire.Object, error) {
	rules, err := l.client.List(ctx, l.path, nil)
	for pos, rule := range rules {
		if rule.String("type") == groupType {
			rule["security_group"] = rule["action"]
			delete(rule, "type")
			delete(rule, "action")
		}
		// Names keep the case in which they were written, by preference at this position.
		candidates := slices.Concat(blocks[min(pos, len(blocks)):], blocks)
		for _, name := range []string{"macro", "security_group"} {
			if i := slices.IndexFunc(candidates, func(block tfvalue.Object) bool { return strings.EqualFold(block.String(name), rule.String(name)) }); i >= 0 {
				rule[name] = candidates[i].String(name)
			}
		}
	}
	return rules, err
}

// asRules turns encoded blocks into the cluster's rules.
func asRules(blocks []wire.Object) []wire.Object {
	rules := make([]wire.Object, len(blocks))
	for i, block := range blocks {
		rule := block.Clone()
		rule["comment"] = strings.TrimSpace(rule.String("comment"))
		if group := rule.String("security_group"); group != "" {
			// In any other case the cluster would take the rule and find no group.
			rule["type"], rule["action"] = groupType, strings.ToLower(group)
		}
		maps.DeleteFunc(rule, func(member string, _ any) bool { return member == "security_group" || rule.String(member) == "" })
		rules[i] = rule
	}
	return rules
}

// write makes the list hold the encoded blocks and nothing else.
func (l ruleList) write(ctx context.Context, blocks []wire.Object) error {
	rules, err := l.client.List(ctx, l.path, nil)
	if err != nil {
		return err
	}
	for i, e := range planEdits(rules, asRules(blocks)) {
		if i > 0 && e.method != http.MethodPost {
			if rules, err = l.client.List(ctx, l.path, nil); err != nil {
				return err
			}
		}
		if err := l.send(ctx, e, rules); err != nil && e.rule != obsolete {
			return fmt.Errorf("rule[%d]: %w", e.rule, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// send makes sure that a position still means the rule that it was planned for:
// by the length of the latest listing, and from there on by its digest.
func (l ruleList) send(ctx context.Context, e edit, latest []wire.Object) error {
	at := l.path
	if e.method != http.MethodPost {
		if len(latest) != e.length {
			return errRulesChanged
		}
		at, e.params["digest"] = below(at, strconv.Itoa(e.pos)), latest[e.pos]["digest"]
	}
	_, err := l.client.Write(ctx, e.method, at, e.params)
	if errors.Is(err, engine.ErrDigest) {
		return errRulesChanged
	}
	return err
}

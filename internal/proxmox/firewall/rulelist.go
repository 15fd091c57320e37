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
	client   *engine.Client
	requests listRequests
}

func (l ruleList) list(ctx context.Context) ([]wire.Object, error) {
	return engine.List(ctx, l.client, l.requests.list)
}

// read returns the rules in the shape of rule blocks.
func (l ruleList) read(ctx context.Context, blocks []tfvalue.Object) ([]wire.Object, error) {
	rules, err := l.list(ctx)
	for pos, rule := range rules {
		if rule.String("type") == groupType {
			rule["security_group"] = rule["action"]
			delete(rule, "type")
			delete(rule, "action")
		}
		// A name keeps the case of the configuration, preferably that of the block at this position.
		candidates := slices.Concat(blocks[min(pos, len(blocks)):], blocks)
		for _, name := range []string{"macro", "security_group"} {
			i := slices.IndexFunc(candidates, func(block tfvalue.Object) bool {
				return strings.EqualFold(block.String(name), rule.String(name))
			})
			if i >= 0 {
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
			// The cluster would accept a name that is not in lower case, but never find the group.
			rule["type"], rule["action"] = groupType, strings.ToLower(group)
		}
		maps.DeleteFunc(rule, func(field string, _ any) bool {
			return field == "security_group" || rule.String(field) == ""
		})
		rules[i] = rule
	}
	return rules
}

// write makes the list hold the encoded blocks and nothing else.
func (l ruleList) write(ctx context.Context, blocks []wire.Object) error {
	rules, err := l.list(ctx)
	if err != nil {
		return err
	}
	for i, e := range planEdits(rules, asRules(blocks)) {
		if i > 0 && e.method != http.MethodPost {
			rules, err = l.list(ctx)
			if err != nil {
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

// send writes one edit. The length of the latest listing shows that a position still means the same
// rule, and the digest keeps that true until the write arrives.
func (l ruleList) send(ctx context.Context, e edit, latest []wire.Object) error {
	call := l.requests.add
	if e.method != http.MethodPost {
		if len(latest) != e.length {
			return errRulesChanged
		}
		request := l.requests.update
		if e.method == http.MethodDelete {
			request = l.requests.remove
		}
		call = request(strconv.Itoa(e.pos)).With(wire.Object{"digest": latest[e.pos]["digest"]})
	}
	err := l.client.Run(ctx, call.With(e.params))
	if errors.Is(err, engine.ErrDigest) {
		return errRulesChanged
	}
	return err
}

// Package affinity holds the overlay of affinity groups. In the configuration a rule is an optional
// block. On the engine it always exists, and may be disabled.
package affinity

import (
	"context"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	v0 "github.com/virtform/virtform/internal/ovirt/v0"
	"github.com/virtform/virtform/internal/transport/wire"
)

var rules = []string{"vms_rule", "hosts_rule"}

// Overlays returns this package's overlays.
func Overlays() engine.Overlays {
	return engine.Overlays{"affinity_group": {
		Store:   func(_ *engine.Client, base generic.Store) generic.Store { return store{base} },
		Upgrade: v0.Refuse("vm_positive"),
	}}
}

type store struct{ generic.Store }

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.Store.Create(ctx, withRules(req))
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	return s.Store.Update(ctx, withRules(req))
}

// withRules writes both rules in full into the request, because the engine ignores a partial rule.
func withRules(req *generic.Request) *generic.Request {
	for _, name := range rules {
		rule := wire.Object{"enabled": false}
		if block := req.Values.Object(name); block != nil {
			rule = wire.Object{
				"enabled":   true,
				"positive":  block.String("affinity") == "positive",
				"enforcing": block.Bool("enforcing"),
			}
		} else if name == "vms_rule" {
			rule.Set("enforcing", req.Values.Bool("enforcing"))
		}
		req.Body.Set(name, rule)
		req.Cleared = req.Cleared.Where(func(f attr.Field) bool {
			return f.Name != name+".affinity" && f.Name != name+".enforcing"
		})
	}
	req.Body.Delete("enforcing")
	return req
}

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	group, err := s.Store.Read(ctx, req)
	if err != nil {
		return nil, err
	}
	// The group's own "enforcing" is an older name for vms_rule.enforcing. If both are set, the rule wins.
	if req.Values.Object("vms_rule") != nil {
		group.Set("enforcing", req.Values.Bool("enforcing"))
	}
	return removeDisabledRules(group), nil
}

func (s store) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	groups, err := s.Store.List(ctx, req)
	for _, group := range groups {
		removeDisabledRules(group)
	}
	return groups, err
}

func removeDisabledRules(group wire.Object) wire.Object {
	for _, name := range rules {
		if !group.Bool(name + ".enabled") {
			group.Delete(name)
		}
	}
	return group
}

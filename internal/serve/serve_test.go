package serve_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/providers"
	"github.com/virtform/virtform/internal/generic"
)

// generator generates random values for a schema, both valid and invalid.
type generator struct {
	*rand.Rand
	// density is the chance that an optional attribute is set.
	density float64
	// config values may be unknown, and mostly leave computed attributes out.
	config bool
}

func pick[T any](d generator, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d generator) object(fields attr.Fields) tftypes.Value {
	object := tfvalue.Object{}
	for _, f := range fields {
		chance := d.density
		switch {
		case f.Mode == attr.Required:
			chance = 0.98
		case f.Mode == attr.Computed && d.config:
			chance = 0.002
		case f.WriteOnly && !d.config:
			chance = 0
		}
		if d.Float64() < chance {
			object[f.Name] = d.value(f.Type, f.Fields)
		} else if f.Block && f.Nesting != attr.Single {
			object[f.Name] = tfvalue.List(f.Type)
		}
	}
	return object.Value(fields.ObjectType())
}

func (d generator) value(typ tftypes.Type, fields attr.Fields) tftypes.Value {
	if d.config && d.IntN(12) == 0 {
		return tfvalue.UnknownOf(typ)
	}
	switch typ.(type) {
	case tftypes.Object:
		return d.object(fields)
	case tftypes.Map:
		return tfvalue.Object{pick(d, "a", "é.b"): d.value(tfvalue.ElementType(typ), fields)}.Value(typ)
	case tftypes.List, tftypes.Set:
		item := d.value(tfvalue.ElementType(typ), fields)
		if d.IntN(4) == 0 {
			return tfvalue.List(typ)
		}
		return tfvalue.List(typ, item)
	}
	switch {
	case typ.Is(tftypes.Bool):
		return tfvalue.Bool(d.IntN(2) == 0)
	case typ.Is(tftypes.Number) && d.config && d.IntN(20) == 0:
		return tfvalue.Float(0.1)
	case typ.Is(tftypes.Number):
		return tfvalue.Int(pick[int64](d, 0, 1, 2, 100, 1024, 1<<40))
	}
	return tfvalue.String(pick(d, "", "a", "web", "4GiB", "20m", "running", "never", "scsi0", "virtio", `"${é}"`))
}

// stored returns a value as a state file holds it.
func stored(v tftypes.Value) json.RawMessage {
	var data []byte
	if object := tfvalue.AsObject(v); object != nil {
		values := map[string]json.RawMessage{}
		for name, value := range object {
			values[name] = stored(value)
		}
		data, _ = json.Marshal(values)
	} else if list := tfvalue.AsList(v); list != nil {
		items := []json.RawMessage{}
		for _, item := range list {
			items = append(items, stored(item))
		}
		data, _ = json.Marshal(items)
	} else if tfvalue.Known(v) && v.Type().Is(tftypes.String) {
		data, _ = json.Marshal(tfvalue.AsString(v))
	} else if tfvalue.Known(v) {
		data = []byte(tfvalue.AsText(v))
	}
	return data
}

// The convergence tests compare the same calls for guests on a simulator, where
// plans have restarts and other warnings.
func TestDirectCallsMatchTheFramework(t *testing.T) {
	const draws = 12
	for _, p := range providers.All() {
		server := acctest.NewCrossCheck(p.Server("test"))
		server.On.Store(true)
		for _, definition := range p.Catalog.Resources {
			t.Run(definition.Names[0], func(t *testing.T) {
				t.Parallel()
				for seed := range uint64(draws) {
					compareOnce(t, server, definition.Type(), rand.New(rand.NewPCG(seed, 0)))
				}
			})
		}
	}
}

func compareOnce(t *testing.T, server tfprotov6.ProviderServer, typ *generic.Type, random *rand.Rand) {
	t.Helper()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	encode := func(v tftypes.Value) *tfprotov6.DynamicValue {
		encoded, err := tfprotov6.NewDynamicValue(v.Type(), v)
		must(nil, err)
		return &encoded
	}
	config := generator{random, pick(generator{Rand: random}, 0.02, 0.1, 0.4), true}.object(typ.Fields)
	state := generator{random, 0.5, false}.object(typ.Fields)
	capabilities := &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: random.IntN(2) == 0}
	validated, err := server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: typ.Name, Config: encode(config), ClientCapabilities: capabilities,
	})
	must(nil, err)
	must(server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: typ.Name, Version: generic.SchemaVersion, RawState: &tfprotov6.RawState{JSON: stored(state)}}))
	must(server.ReadResource(t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: typ.Name, CurrentState: encode(state),
	}))
	none := tfvalue.NullOf(state.Type())
	plans := [][2]tftypes.Value{{none, state}}
	if len(validated.Diagnostics) == 0 {
		// Core plans only what is valid.
		plans = append(plans, [2]tftypes.Value{config, none}, [2]tftypes.Value{config, state})
	}
	for _, plan := range plans {
		must(server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
			TypeName:         typ.Name,
			Config:           encode(plan[0]),
			ProposedNewState: encode(plan[0]),
			PriorState:       encode(plan[1]),
		}))
	}
}

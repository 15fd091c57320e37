package effect_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

func TestTheGuardPermitsOnlyWhatWasPlanned(t *testing.T) {
	if err := effect.Check(t.Context(), effect.Start, "100"); !errors.Is(err, effect.ErrNotPlanned) {
		t.Errorf("without a plan the guard returned %v", err)
	}
	ctx := effect.Allow(t.Context(),
		effect.Effect{Kind: effect.Restart, ID: "100"},
		effect.Effect{Kind: effect.Detach, ID: "kept"},
		effect.Effect{Kind: effect.Migrate, Possible: true},
	)
	for _, c := range []struct {
		kind      effect.Kind
		id        string
		permitted bool
	}{
		{effect.Stop, "100", true},
		{effect.Start, "100", true},
		{effect.Stop, "101", false},
		{effect.PowerOff, "100", false},
		{effect.Detach, "kept", true},
		{effect.Delete, "kept", false},
		{effect.Migrate, "any", true},
	} {
		if err := effect.Check(ctx, c.kind, c.id); (err == nil) != c.permitted {
			t.Errorf("%s of %s: got %v", c.kind, c.id, err)
		}
	}
}

func TestAPossibleEffectMakesItsKindUnknown(t *testing.T) {
	deletion := effect.Effect{Kind: effect.DeleteData, ID: "disk", Name: "data", Size: 1 << 30}
	values := tfvalue.Object{effect.PlannedAttribute: effect.List{
		deletion,
		{Kind: effect.Detach, ID: "other"},
		{Kind: effect.Detach, Possible: true},
		{Kind: effect.Restart, ID: "100", Reason: "cores"},
		{Kind: effect.Restart, ID: "100", Reason: "memory", Possible: true},
	}.PlannedValue()}

	// A restart that happens anyway stays certain, and only its reason is unknown.
	want := effect.List{deletion, {Kind: effect.Detach, Possible: true}, {Kind: effect.Restart, ID: "100"}}
	if got := effect.Planned(values); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

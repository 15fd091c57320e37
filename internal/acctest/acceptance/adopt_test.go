package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/cli"
)

// tryAdopt adopts the guest with the scenario's name into a scratch workspace, and expects a plan that only
// imports it. That plan is never applied.
func (ex *execution) tryAdopt(t *testing.T) {
	provider := ex.target.provider
	scratch := acctest.New(t, provider)
	args := []string{"adopt", provider.Name, "--out", scratch.Dir, "--name", ex.lookUp("name")}
	getenv := func(name string) string { return provider.Env[name] }
	var output strings.Builder
	if status := cli.Run(t.Context(), args, "test", &output, &output, getenv); status != 0 {
		t.Fatalf("adopt ended with status %d:\n%s", status, &output)
	}
	actions := scratch.Plan().Actions
	if !slices.Equal(slices.Collect(maps.Values(actions)), []string{"import"}) {
		t.Errorf("the plan is %v, want one import, of:\n%s", actions, scratch.ReadFile("guests.tf"))
	}
}

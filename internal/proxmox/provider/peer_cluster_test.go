package provider_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// The fixture is what bpg/proxmox 0.111.1 wrote for access control, the firewall,
// node interfaces and HA.
func TestClusterStateOfBpgOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 1})
	w := e.Workspace().Configure(fixture(t, "bpg_cluster.tf"))
	w.Apply().ExpectNoWarning("engine holds another")
	ours := w.Resources()

	w.WriteFile(acctest.StateFile, fixture(t, "bpg_cluster.tfstate"))
	for address, theirs := range w.Resources() {
		if got, want := ours[address].String("id"), theirs.String("id"); got != want {
			t.Errorf("%s has the id %q, and in bpg %q", address, got, want)
		}
	}
	w.Run("state", "replace-provider", "-auto-approve", "registry.opentofu.org/bpg/proxmox", w.Provider.Address())
	w.Plan().ExpectEmpty()
}

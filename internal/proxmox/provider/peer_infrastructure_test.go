package provider_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The fixture is what bpg/proxmox 0.111.1 wrote for storages, jobs, mappings, settings,
// certificates and fabrics, with the names of two files in place of their PEM text.
func TestInfrastructureStateOfBpgOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/storage", wire.Object{"storage": "zfs", "type": "zfspool", "pool": "zfs"})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 100, "scsi0": "zfs:1"})
	w := e.Workspace(pvetest.RootLogin).Configure(fixture(t, "bpg_infrastructure.tf"))
	writeCertificate(t, w, "pve2")
	w.Apply().ExpectNoWarning()
	ours := w.Resources()

	w.WriteFile(acctest.StateFile, acctest.Edit(t, fixture(t, "bpg_infrastructure.tfstate"),
		`"pve2.crt"`, strconv.Quote(w.ReadFile("pve2.crt")), `"pve2.key"`, strconv.Quote(w.ReadFile("pve2.key"))))
	for address, theirs := range w.Resources() {
		if got, want := ours[address].String("id"), theirs.String("id"); got != want {
			t.Errorf("%s has the id %q, and in bpg %q", address, got, want)
		}
	}
	w.Run("state", "replace-provider", "-auto-approve", "registry.opentofu.org/bpg/proxmox", w.Provider.Address())
	w.Plan().ExpectEmpty()
}

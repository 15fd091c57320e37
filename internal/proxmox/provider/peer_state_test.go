package provider_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func TestStateOfBpgOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.RootWorkspace()
	config := fixture(t, "bpg.tf")
	w.Configure(config).Apply()

	w.WriteFile("terraform.tfstate", fixture(t, "bpg_state.json"))
	w.Run("state", "replace-provider", "-auto-approve", "registry.opentofu.org/bpg/proxmox", w.Provider.Address())
	e.ResetRequests()
	w.Apply().ExpectEmpty().ExpectNoWarning()

	const long, short = "proxmox_virtual_environment_download_file", "proxmox_download_file"
	w.Configure(acctest.Edit(t, config, long, short)+"moved {\n  from = "+long+".image\n  to = "+short+".image\n}\n").
		Apply().ExpectOnly(short+".image", "move")
	e.ExpectNoWrites()
}

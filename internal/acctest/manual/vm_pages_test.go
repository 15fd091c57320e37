package manual

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

func TestCompleteVMExampleGivesAStaticAddressAndADataDisk(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f ops"
	t.Parallel()
	for name, start := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := start(t)
			r := reader{Workspace: e.workspace(), engine: e}
			r.WriteFile("terraform.tfvars", fmt.Sprintf("ssh_public_key = %q\n", key))
			r.Converge(acctest.File(t, "examples", "resources", e.words().vmType, "complete.tf"))
			if vm := r.expectRunning("web", 0); vm.BootDisk == "" || vm.DataDisk == "" {
				t.Errorf("the VM is %+v, want a boot disk and a data disk", vm)
			}
			if ip := r.Output("ip"); ip != "192.0.2.10" {
				t.Errorf("the VM has the address %q, want the static one", ip)
			}
		})
	}
}

package upgrade

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

func TestReleasedStateGetsIdentitiesWithoutAChange(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ovirt-disk", "proxmox-disk"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, e, w := restore(t, filepath.Join("testdata", "b0202f3", name))
			w.UseTerraform().Plan("-refresh=false").ExpectEmpty()
			w.Apply().ExpectEmpty().ExpectNoWarning()
			if writes := e.Writes(); len(writes) > 0 {
				t.Errorf("the upgrade wrote %v", writes)
			}
			state, err := wire.Decode([]byte(w.ReadFile("terraform.tfstate")))
			if err != nil {
				t.Fatal(err)
			}
			for _, resource := range state.Objects("resources") {
				ours := resource.String("mode") == "managed" && strings.Contains(resource.String("provider"), "virtform")
				if ours && len(resource.Objects("instances")[0].Object("identity")) == 0 {
					t.Errorf("%s has no identity", resource.String("type"))
				}
			}
		})
	}
}

package manual

import (
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/sim/database"
)

func TestGoldenImages(t *testing.T) {
	follow(t, "golden-images.md", func(t *testing.T, r reader) {
		fleet := r.engine.databases()
		t.Cleanup(fleet.Close)
		r.WriteFile("override.tf", fleet.Override(r.engine.words().vmType))
		use := func(image string) { r.WriteFile("terraform.tfvars", fleet.Variables(image)) }
		use("db-1.0")
		r.Apply().ExpectNoWarning("ready_check")
		fleet.TakeHistory()

		first := fleet.VMs()
		use("db-1.1")
		r.Apply().ExpectWarning("rebuild", "db-3")
		second := fleet.VMs()
		if err := database.CheckRollout(first, second, fleet.TakeHistory(), "db-1.1"); err != nil || len(first) != 3 {
			t.Fatalf("of %d VMs: %v", len(first), err)
		}

		use(database.BadImage)
		r.TryApply().ExpectError("ready_check", "503", "rolled back")
		third := fleet.VMs()
		if err := database.CheckRollback(second, third, fleet.TakeHistory()); err != nil {
			t.Fatal(err)
		}

		use("db-1.1")
		r.Apply()
		if now := fleet.VMs(); !slices.Equal(now, third) {
			t.Errorf("going back changed the VMs from %+v to %+v", third, now)
		}
		r.Plan().ExpectEmpty()
		r.Destroy()
		r.expectNoMachines()
	})
}

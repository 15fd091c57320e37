package manual

import (
	"strings"
	"testing"
)

// setCores changes the cores of the first VM to an expression.
func (r reader) setCores(expression string) {
	r.T.Helper()
	declared := r.engine.words().twoCores
	r.edit(declared, strings.TrimSuffix(declared, "2")+expression)
}

func TestFirstVM(t *testing.T) {
	follow(t, "first-vm.md", func(t *testing.T, r reader) {
		r.shell(r.Block("tofu init"), 0)
		first := r.expectRunning("web", 0)
		if first.Cores != "2" || !strings.HasPrefix(r.Output("ip"), "10.") {
			t.Errorf("the VM has %s cores and the address %q", first.Cores, r.Output("ip"))
		}

		r.setCores("4")
		r.Apply().ExpectOnly(r.engine.words().vmType+".web", "update").ExpectWarning("will restart")
		if vm := r.expectRunning("web", 1); vm.Cores != "4" || vm.BootDisk != first.BootDisk {
			t.Errorf("the VM went from %+v to %+v", first, vm)
		}

		r.Destroy()
		r.expectNoMachines()
	})
}

func TestRotatingAnImage(t *testing.T) {
	follow(t, "rotating-an-image.md", func(t *testing.T, r reader) {
		r.WriteFile("terraform.tfvars", r.Block(`image = "debian-12"`))
		if r.Provider.Name == "ovirt" {
			r.WriteFile("image.tf", r.Block(`"builder"`))
		}
		r.Apply()
		before := r.engine.machines()
		expectImages := func(want map[string]string) {
			t.Helper()
			for name, image := range want {
				vm := r.expectRunning(name, 0)
				if !r.engine.madeFrom(vm, image) {
					t.Errorf("%s was not made from %s", name, image)
				}
				if image == "debian-12" && vm != before[name] {
					t.Errorf("%s went from %+v to %+v", name, before[name], vm)
				}
			}
		}

		r.WriteFile("terraform.tfvars", r.Block(`image = "debian-13"`))
		r.Apply()
		expectImages(map[string]string{"app-1": "debian-12", "app-2": "debian-12", "app-3": "debian-13"})

		r.shell(r.Block("-replace", r.engine.words().vmType), 0)
		expectImages(map[string]string{"app-1": "debian-13", "app-2": "debian-12", "app-3": "debian-13"})
		old := before["app-1"]
		vm := r.engine.machines()["app-1"]
		if vm.DataDisk == "" || vm.DataDisk != old.DataDisk || vm.BootDisk == old.BootDisk {
			t.Errorf("want another boot disk and the same data disk, but the VM went from %+v to %+v", old, vm)
		}

		r.Destroy()
		r.expectNoMachines()
	})
}

func TestTestingModules(t *testing.T) {
	follow(t, "testing-modules.md", func(t *testing.T, r reader) {
		r.WriteFile("tests/vm.tftest.hcl", r.Block(`run "`))
		r.shell("tofu test -no-color", 0, "3 passed, 0 failed")
		if !r.sent(`"app"`) {
			t.Error("the tests made no VM")
		}
		r.expectNoMachines()
	})
}

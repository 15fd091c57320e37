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

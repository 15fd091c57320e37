package manual

import (
	"os/exec"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

// onFirstVM follows the pipelines guide in the folder of the first VM.
func onFirstVM(t *testing.T, test func(*testing.T, reader)) {
	t.Helper()
	follow(t, "first-vm.md", func(t *testing.T, r reader) {
		r.Page = acctest.ReadPage(t, "docs", "guides", "pipelines.md")
		r.WriteFile("check-drift.sh", r.Block("-detailed-exitcode"))
		r.WriteFile("check-plan.sh", r.Block("jq"))
		test(t, r)
	})
}

func TestDriftCheck(t *testing.T) {
	onFirstVM(t, func(t *testing.T, r reader) {
		r.Apply()
		state := r.ReadFile(acctest.StateFile)
		writes := len(r.engine.Writes())
		r.shell("sh check-drift.sh", 0, "No drift")

		r.engine.rename(r.expectRunning("web", 0), "renamed")
		r.shell("sh check-drift.sh", 2, "The engine differs")

		r.edit(`"web"`, `"web`)
		r.shell("sh check-drift.sh", 1, "itself failed")
		if r.ReadFile(acctest.StateFile) != state || len(r.engine.Writes()) != writes {
			t.Error("the check wrote to the state or the engine")
		}
	})
}

func TestPlanCheck(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("the guide's script needs jq")
	}
	onFirstVM(t, func(t *testing.T, r reader) {
		pipeline := r.Block("sh check-plan.sh")
		vm := r.engine.words().vmType + ".web"
		config := r.ReadFile("main.tf")
		r.shell(pipeline, 0)
		first := r.expectRunning("web", 0)
		writes := len(r.engine.Writes())

		r.shell("export TF_CLI_ARGS_plan=-replace="+vm+"\n"+pipeline, 1, vm+" would be replaced")
		r.shell("export TF_CLI_ARGS_plan=-destroy\n"+pipeline, 1, vm+" would be destroyed")
		r.setCores("4")
		r.shell(pipeline, 1, vm+" would restart")
		r.Configure(config + `resource "terraform_data" "cores" { input = 4 }`)
		r.setCores("terraform_data.cores.output")
		r.shell(pipeline, 1, vm+" may restart")
		if len(r.engine.Writes()) != writes {
			t.Fatal("a plan that failed the check was applied")
		}

		// Live changes pass, and so do those that wait for a maintenance window.
		r.Configure(config)
		r.setCores("4")
		r.edit(`= "web"`, "= \"www\"\nrestart = \"never\"\nrestart_triggers = { window = \"1\" }")
		r.shell(pipeline, 0)
		if now := r.expectRunning("www", 0); now != first || r.Attr(vm, "pending_changes.#") == "0" {
			t.Errorf("the VM went from %+v to %+v, with %s pending", first, now, r.Attr(vm, "pending_changes"))
		}

		r.edit(`restart = "never"`, "", `window = "1"`, `window = "2"`)
		r.shell(pipeline, 1, vm+" would restart")
		r.Apply("tfplan")
		if now := r.expectRunning("www", 1); now.Cores != "4" {
			t.Errorf("the VM has %s cores after the maintenance window", now.Cores)
		}
	})
}

package cli

import (
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func stoppedVM(label, id string, more ...string) string {
	arguments := []string{`node_name = "pve"`, "started = false", "vm_id = " + id}
	return acctest.Block(`resource "`+pveVM+`" "`+label+`"`, append(arguments, more...)...)
}

// expectReview reviews the saved plan as a pipeline would, and expects these lines in any order.
func expectReview(t *testing.T, w *acctest.Workspace, status int, want string) {
	t.Helper()
	plan, err := w.Command("show", "-json", acctest.PlanFile).Output()
	if err != nil {
		t.Fatal(err)
	}
	w.WriteFile("plan.json", string(plan))
	got := runCommand(t, "dev", nil, "review", filepath.Join(w.Dir, "plan.json"))
	lines := func(text string) (sorted []string) {
		text = deposedKey.ReplaceAllString(strings.ReplaceAll(text, pveVM, "vm"), "(deposed)")
		for line := range strings.Lines(strings.TrimSpace(text)) {
			if !strings.HasPrefix(line, "Total:") {
				sorted = append(sorted, strings.Join(strings.Fields(line), " "))
			}
		}
		slices.Sort(sorted)
		return sorted
	}
	if diff := cmp.Diff(lines(want), lines(got.stdout)); diff != "" || got.status != status {
		t.Errorf("the status is %d, want %d: %s\n%s", got.status, status, got.stderr, diff)
	}
}

var deposedKey = regexp.MustCompile(`\(deposed \w+\)`)

func TestReviewARealPlan(t *testing.T) {
	t.Parallel()
	const (
		createsFirst = "lifecycle { create_before_destroy = true }"
		keepsOthers  = "delete_unreferenced_disks_on_destroy = false"
	)
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 304, "name": "found"})
	w := e.Workspace()
	w.WriteFile("site/main.tf", `variable "size" {}
module "node" {
  source = "./node"
  count  = var.size
  number = 310 + count.index
}`)
	w.WriteFile("site/node/main.tf", w.ReadFile("versions.tf")+`variable "number" {}
resource "terraform_data" "other" {}
`+stoppedVM("this", "var.number", `name = "node"`, keepsOthers))
	site := func(size string) string {
		return acctest.Block(`module "site"`, `source = "./site"`, `for_each = toset(["a.b[0]"])`, "size = "+size)
	}
	w.Configure(site("2") + stoppedVM("old", "300") + stoppedVM("kept", "301") + stoppedVM("swap", "302", createsFirst))
	w.Run("get")
	w.Apply()

	// The provisioner leaves the old VM deposed, and the new one tainted.
	failing := stoppedVM("swap", "303", createsFirst, `provisioner "local-exec" { command = "exit 1" }`)
	w.Configure(site("2") + stoppedVM("old", "300") + stoppedVM("kept", "301") + failing)
	w.TryApply().ExpectError("provisioner")

	e.Send(http.MethodPost, "/nodes/pve/qemu/310/config", wire.Object{"name": "renamed"})
	w.Configure(site("1") + stoppedVM("new", "300") + stoppedVM("swap", "305", createsFirst) +
		stoppedVM("found", "304", `name = "found"`) + acctest.ImportBlock(pveVM+".found", "pve/304") +
		acctest.Block("moved", "from = "+pveVM+".old", "to = "+pveVM+".new") +
		acctest.Block("removed", "from = "+pveVM+".kept", "lifecycle { destroy = false }"))
	w.Plan()
	const denied = " (to keep those, first apply " + keepsOthers + ") [DENIED: data-loss]"
	expectReview(t, w, exitFailed, `
		import vm.found: VM "found"
		forget vm.kept: VM 301 (it stays on the engine)
		move vm.new: its address was vm.old
		replace vm.swap: VM 303 (it is tainted)
		destroy vm.swap (deposed): VM 302
		may delete data vm.swap (deposed): any other volume that is named with the id 302`+denied+`
		update module.site["a.b[0]"].module.node[0].vm.this: VM "renamed" (name)
		destroy module.site["a.b[0]"].module.node[1].vm.this: VM "node"
		Drift:
		module.site["a.b[0]"].module.node[0].vm.this: name: declared "node", found "renamed"
		Changes of other providers are not reviewed: 1.`)
}

package files_test

import (
	"bytes"
	"net/http"
	"os/exec"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestTheDefaultReviewDeniesOnlyAFileThatTakesOverAnother(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "nas", "type": "dir", "path": "/mnt/nas", "content": "iso", "shared": true,
	})
	w := e.Workspace()
	expectReview := func(status int) {
		t.Helper()
		w.Plan()
		plan, err := w.Command("show", "-json", acctest.PlanFile).Output()
		e.Must(err)
		review := exec.CommandContext(t.Context(), acctest.Binary(t), "review", "-")
		review.Stdin = bytes.NewReader(plan)
		if output, _ := review.CombinedOutput(); review.ProcessState.ExitCode() != status {
			t.Fatalf("the review ended with %s, want %d:\n%s", review.ProcessState, status, output)
		}
	}
	// Both nodes write one file, so the second finds it during the apply.
	config := acctest.Edit(t, rawFile("a", "a.iso"), `"local"`, `"nas"`) +
		acctest.Edit(t, rawFile("b", "a.iso"), `"local"`, "\"nas\"\ndepends_on = [proxmox_file.a]", `"pve"`, `"pve2"`)
	w.Configure(config)
	expectReview(0)
	w.ApplyPlan()
	expectFile(t, e, "nas:iso/a.iso", "x")

	e.Must(e.PutFile("pve", "local:iso/c.iso", []byte("someone's")))
	w.Configure(config + rawFile("c", "c.iso"))
	expectReview(1)
}

package files_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func rawFile(label, name string) string {
	return resource("file", label, fmt.Sprintf("source_raw {\nfile_name = %q\ndata = \"x\"\n}", name))
}

func TestPlanRefusesAPlaceThatCannotTakeTheFile(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	w.Configure(acctest.Edit(t, rawFile("a", "a.iso"), `"local"`, `"locl"`)+
		acctest.Edit(t, rawFile("b", "b.iso"), `"local"`, `"local-lvm"`)+
		acctest.Edit(t, rawFile("c", "c.iso"), `"pve"`, `"pve9"`)+
		rawFile("d", "файл.iso")+rawFile("e", "диск.iso")).TryPlan().
		ExpectError(`no storage "locl"`, "one of: local").
		ExpectError("does not take iso").ExpectError(`no node "pve9"`).
		ExpectError("file_name", "local:iso/____.iso")

	// A storage that the same plan creates is no mistake, and its files outlast its absence.
	w.Configure(acctest.Edit(t, rawFile("a", "a.iso"), `"local"`, "proxmox_storage_directory.new.id") + `
resource "proxmox_storage_directory" "new" {
  id      = "new"
  path    = "/srv/new"
  content = ["iso"]
}`).Apply()
	expectFile(t, e, "new:iso/a.iso", "x")
	e.Send(http.MethodPut, "/storage/new", wire.Object{"content": "vztmpl"})
	w.Plan().ExpectOnly("proxmox_storage_directory.new", "update").ExpectWarning("does not take iso")
}

func TestOverwritingIsAnnounced(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace().Configure(rawFile("a", "a.iso"))
	e.Must(e.PutFile("pve", "local:iso/a.iso", []byte("someone's")))
	w.Plan().ExpectWarning("local:iso/a.iso exists, and will be overwritten")
	w.ApplyPlan()
	w.Configure(acctest.Edit(t, rawFile("a", "a.iso"), `"x"`, `"new"`)).Apply()
	w.ExpectAttrs("proxmox_file.a", map[string]string{
		"planned_effects.overwrite.0.id": "local:iso/a.iso", "destroy_effects.0.kind": "delete_data",
	})
	expectFile(t, e, "local:iso/a.iso", "new")
}

func TestDownloadTakesNoFileThatSomeoneElseStored(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	const id = "local:iso/a.iso"
	config := resource("download_file", "a", "content_type = \"iso\"\nurl = \""+publish(t, "image").URL+"/a.iso\"")
	storeFile := func() { _ = e.PutFile("pve", id, []byte("image")) }
	e.Inject(server.Rule{Path: "/download-url$", Fault: server.Before(storeFile)})
	w := e.Workspace()
	w.Configure(config).TryApply().ExpectError("exists already")
	pinned := acctest.Edit(t, config, "url =", "checksum = md5(\"image\")\nchecksum_algorithm = \"md5\"\nurl =")
	w.Configure(pinned).TryApply().ExpectError("exists already")
	expectFile(t, e, id, "image")
}

func TestContentTypeFollowsTheSourceAndSudoSetsTheMode(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	_, err := e.AddUser("deploy@pam", "a-password", "Datastore.Audit")
	e.Must(err)
	w, provider := e.Workspace(), e.SSHProvider("username = \"deploy\"\npassword = \"a-password\"")
	w.Configure(provider + rawFile("a", "one.iso")).Apply()
	w.Configure(provider + acctest.Edit(t, rawFile("a", "two.yaml"), "source_raw", "file_mode = \"755\"\nsource_raw"))
	e.LimitSudo("/usr/bin/tee")
	w.TryApply().ExpectError("file_mode could not be set", "/usr/bin/chmod")
	w.ExpectAttrs("proxmox_file.a", map[string]string{"id": "local:snippets/two.yaml"})
	e.LimitSudo("/usr/bin/tee", "/usr/bin/chmod 0[0-7][0-7][0-7] /var/lib/vz/snippets/*")
	w.Apply()
	// The cluster refuses a hook script that is not executable.
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 100})
	e.Send(http.MethodPut, "/nodes/pve/qemu/100/config", wire.Object{"hookscript": "local:snippets/two.yaml"})
}

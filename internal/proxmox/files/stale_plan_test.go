package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func TestAStalePlanOverwritesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	e, source, vanishing := pvetest.New(t), publish(t, "image"), publish(t, gzipped("raw"))
	w := e.Workspace()
	w.WriteFile("local.img", "raw")
	local := filepath.Join(w.Dir, "local.img")
	w.Configure(rawFile("a", "a.iso") +
		resource("download_file", "b", fmt.Sprintf(
			"content_type = \"iso\"\noverwrite_unmanaged = true\nurl = \"%s/b.iso\"", source.URL)) +
		importOf("c", vanishing.URL+"/c.img.gz", "") +
		resource("file", "d", fmt.Sprintf("content_type = \"import\"\nsource_file { path = %q }", local)))
	w.Plan().ExpectNoWarning()

	stored := []string{"local:iso/a.iso", "local:iso/b.iso"}
	for _, id := range stored {
		e.Must(e.PutFile("pve", id, []byte("someone's")))
	}
	vanishing.content.Store("")
	e.Must(os.Remove(local))
	result := w.TryApply(acctest.PlanFile).ExpectError()
	result.ExpectWarning("url", "404", "plan again").ExpectWarning("source_file.path", "local.img", "plan again")
	for _, id := range stored {
		result.ExpectWarning(id+" exists", "plan again")
		expectFile(t, e, id, "someone's")
	}
	e.ExpectNoWrites()
}

func TestSourcesWorkAsPeoplePasteThem(t *testing.T) {
	t.Parallel()
	e, source := pvetest.New(t), publish(t, gzipped("raw"))
	redirect := httptest.NewServer(http.RedirectHandler(source.URL, http.StatusFound))
	t.Cleanup(redirect.Close)
	e.Workspace().Converge(
		resource("download_file", "a", fmt.Sprintf(
			"content_type = \"iso\"\nchecksum = \"\"\nurl = %q", source.URL+"/a.iso\n")) +
			importOf("b", redirect.URL+"/b.img.gz\r\n", "") +
			resource("file", "c", fmt.Sprintf("source_file { path = %q }", " "+redirect.URL+"/c.raw.gz\n")))
	expectFile(t, e, "local:iso/a.iso", gzipped("raw"))
	expectFile(t, e, "local:import/b.img.raw", "raw")
	expectFile(t, e, "local:import/c.raw", "raw")
}

func TestALoginPageIsNotTakenForAnISO(t *testing.T) {
	t.Parallel()
	e, page := pvetest.New(t), publish(t, "<html>Sign in</html>")
	e.Workspace().Configure(resource("file", "a", fmt.Sprintf(`source_file { path = "%s/a.iso" }`, page.URL))+
		resource("download_file", "b", fmt.Sprintf("content_type = \"iso\"\nurl = \"%s/b.iso\"", page.URL))).
		TryApply().ExpectError("a.iso", "web page").ExpectWarning("b.iso may be a web page")
	expectFile(t, e, "local:iso/a.iso", "")
}

package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// publisher serves one file under any name. It responds with 404 while the content is empty.
type publisher struct {
	*httptest.Server
	content atomic.Value
}

func publish(t *testing.T, content string) *publisher {
	t.Helper()
	p := &publisher{}
	p.content.Store(content)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, _ := p.content.Load().(string); content != "" {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func expectFile(t *testing.T, e *pvetest.Engine, id, want string) {
	t.Helper()
	if got, _ := e.File("pve", id); string(got) != want {
		t.Fatalf("%s holds %q, want %q", id, got, want)
	}
}

func resource(typ, name, body string) string {
	return fmt.Sprintf("resource %q %q {\n  node_name = \"pve\"\n  datastore_id = \"local\"\n%s\n}\n",
		"proxmox_"+typ, name, body)
}

func TestDownloadFollowsItsSource(t *testing.T) {
	t.Parallel()
	e, source := pvetest.New(t), publish(t, "first")
	w := e.Workspace()
	const address, id = "proxmox_download_file.image", "local:iso/my_image.img"
	config := resource("download_file", "image", `content_type = "iso"
url = "`+source.URL+`/latest/my%20image.img?mirror=1"`)

	e.Must(e.PutFile("pve", id, []byte("someone's")))
	if after, _ := w.Configure(config).Plan().Change(address).After.(map[string]any); after["id"] != id {
		t.Errorf("the plan has the id %v", after["id"])
	}
	w.TryApply().ExpectError("exists already", "overwrite_unmanaged")
	expectFile(t, e, id, "someone's")
	w.Configure(acctest.Edit(t, config, "url =", "overwrite_unmanaged = true\nurl =")).Apply()
	expectFile(t, e, id, "first")

	source.content.Store("the second")
	w.Apply().ExpectOnly(address, "update")
	expectFile(t, e, id, "the second")
	e.Must(e.PutFile("pve", id, []byte("damaged")))
	w.Apply().ExpectOnly(address, "update")
	expectFile(t, e, id, "the second")

	source.content.Store("")
	w.Plan().ExpectEmpty().ExpectWarning("Cannot tell", id)
	e.SetNodeDown("pve", true)
	w.Plan().ExpectEmpty()
}

func TestUploadFollowsItsSource(t *testing.T) {
	t.Parallel()
	e, remote := pvetest.New(t), publish(t, "template")
	w := e.Workspace()
	w.WriteFile("seed.iso", "one")
	config := resource("file", "local", `source_file { path = "`+w.Dir+`/seed.iso" }`) +
		resource("file", "remote", `source_file { path = "`+remote.URL+`/alpine.tar.xz" }`)
	w.Configure(config).Apply()
	expectFile(t, e, "local:iso/seed.iso", "one")
	expectFile(t, e, "local:vztmpl/alpine.tar.xz", "template")

	w.WriteFile("seed.iso", "one")
	w.Plan().ExpectEmpty()
	w.WriteFile("seed.iso", "two")
	remote.content.Store("a newer template")
	w.Apply().ExpectActions(map[string]string{"proxmox_file.local": "update", "proxmox_file.remote": "update"})
	expectFile(t, e, "local:iso/seed.iso", "two")
	expectFile(t, e, "local:vztmpl/alpine.tar.xz", "a newer template")

	w.WriteFile("seed.iso", "tampered")
	pinned := acctest.Edit(t, config,
		`seed.iso" }`, "seed.iso\"\nchecksum = sha256(\"three\")\n}",
		"source_file { path", "source_file {\npath",
		`tar.xz" }`, "tar.xz\"\n}")
	w.Configure(pinned).TryApply().ExpectError("source_file.checksum")
	expectFile(t, e, "local:iso/seed.iso", "two")
}

func TestSnippetsKeepTheirTextAndName(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.RootWorkspace()
	const name = "it's $(odd) & long.yaml"
	config := resource("file", "piped", "source_raw {\nfile_name = \""+name+"\"\ndata = \"a: '$HOME'\\n\"\n}") +
		resource("file", "copied", "content_type = \"snippets\"\nupload_mode = \"sftp\"\nfile_mode = \"0755\"\n"+
			"source_raw {\nfile_name = \"hook.sh\"\ndata = \"exit 0\"\nresize = 8\n}")
	w.Converge(config)
	expectFile(t, e, "local:snippets/"+name, "a: '$HOME'\n")
	expectFile(t, e, "local:snippets/hook.sh", "exit 0  ")

	e.Must(e.PutFile("pve", "local:snippets/"+name, []byte("edited by hand")))
	w.Configure(acctest.Edit(t, config, "hook.sh", "start.sh")).Apply().
		ExpectActions(map[string]string{"proxmox_file.piped": "update", "proxmox_file.copied": "replace"})
	expectFile(t, e, "local:snippets/"+name, "a: '$HOME'\n")
	expectFile(t, e, "local:snippets/hook.sh", "")

	// A snippet that a login may not see is not gone.
	token, err := e.AddUser("weak@pve", "a-password", "Datastore.Audit")
	e.Must(err)
	w.Provider.Env["PROXMOX_VE_API_TOKEN"] = token
	w.TryPlan().ExpectError("Datastore.Allocate on /storage/local")
	delete(w.Provider.Env, "PROXMOX_VE_API_TOKEN")
	w.Destroy()
	if len(e.Volumes()) > 0 {
		t.Errorf("destroy left %v", e.Volumes())
	}
}

func TestAnotherUserStoresSnippetsThroughSudo(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	_, err := e.AddUser("deploy@pam", "a-password", "Datastore.Audit")
	e.Must(err)
	e.Workspace().Converge(e.SSHProvider("username = \"deploy\"\npassword = \"a-password\"") +
		resource("file", "piped", "source_raw {\nfile_name = \"user.yaml\"\ndata = \"a: b\"\n}"))
	expectFile(t, e, "local:snippets/user.yaml", "a: b")
}

func TestLostResponsesCreateEachVolumeOnce(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	var faults []*server.Injection
	for _, rule := range []server.Rule{
		{Path: "/download-url$"}, {Path: "/upload$"}, {Method: http.MethodPost, Path: "/content$"},
		{Method: http.MethodDelete, Each: true},
	} {
		rule.Fault = server.LoseResponse()
		faults = append(faults, e.Inject(rule))
	}
	url := publish(t, "image").URL + "/a.iso"
	w.Converge(resource("download_file", "image", "content_type = \"iso\"\nurl = \""+url+"\"") +
		resource("file", "seed", "source_raw {\nfile_name = \"b.iso\"\ndata = \"x\"\n}") +
		acctest.Edit(t, resource("disk", "data", "size = 1"), `"local"`, `"local-lvm"`))
	if len(e.Volumes()) != 3 {
		t.Errorf("want three volumes: %v", e.Volumes())
	}
	w.Destroy()
	var fired []int
	for _, fault := range faults {
		fired = append(fired, fault.Fired())
	}
	if len(e.Volumes()) > 0 || !slices.Equal(fired, []int{1, 1, 1, 3}) {
		t.Errorf("destroy left %v, and the faults fired %v times", e.Volumes(), fired)
	}
}

func TestRefusedDownloadNamesThePrivileges(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	refusal := server.Respond(http.StatusForbidden, "application/json",
		`{"data":null,"message":"Permission check failed"}`)
	e.Inject(server.Rule{Path: "/download-url$", Fault: refusal})
	body := "content_type = \"iso\"\nurl = \"" + publish(t, "image").URL + "/a.iso\""
	e.Workspace().Configure(resource("download_file", "image", body)).TryApply().
		ExpectError("Datastore.AllocateTemplate on /storage/local", "Sys.AccessNetwork on /nodes/pve")
}

func TestSlowDownloadIsAborted(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{TaskTime: time.Hour})
	body := "content_type = \"iso\"\nupload_timeout = 1\nurl = \"" + publish(t, "image").URL + "/a.iso\""
	e.Workspace().Configure(resource("download_file", "image", body)).
		TryApply().ExpectError("timed out", "upload_timeout")
	isAbort := func(r server.Request) bool { return r.Method == http.MethodDelete && r.Status == http.StatusOK }
	if !slices.ContainsFunc(e.Writes(), isAbort) {
		t.Errorf("the task was left running: %v", e.Writes())
	}
}

func TestInvalidFilesAreRefusedBeforeAnyChange(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	raw := func(name string) string { return fmt.Sprintf("\nsource_raw {\nfile_name = %q\ndata = \"x\"\n}", name) }
	w := e.Workspace()
	w.Configure(resource("file", "snippet", raw("a.yaml"))+
		resource("file", "escape", `content_type = "snippets"`+raw("../a.yaml"))+
		resource("file", "untyped", raw("notes.txt"))).TryApply().
		ExpectError("needs SSH", "initialization.user_data").
		ExpectError("without a folder").
		ExpectError("Invalid content_type", "notes.txt")
	misnamed := "content_type = \"import\"\nfile_name = \"a.iso\"\nurl = \"http://127.0.0.1/a\""
	w.Configure(resource("download_file", "misnamed", misnamed)).TryApply().ExpectError("Invalid file_name", ".qcow2")
	w.Configure(resource("file", "empty", "")).TryApply().ExpectError("one source_file block")
	e.ExpectNoWrites()
}

package template_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const subject = "ovirt_template.golden"

// imageFile returns the compressed image whose content is its name.
func imageFile(name string) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(name)) // Writing to a buffer cannot fail.
	_ = writer.Close()
	return buffer.Bytes()
}

func checksum(name string) string { return fmt.Sprintf("%x", sha256.Sum256(imageFile(name))) }

type rig struct {
	*acctest.Rig
	engine *ovirttest.Engine
	url    string
}

func newRig(t *testing.T) rig {
	t.Parallel()
	images := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(imageFile(path.Base(r.URL.Path)))
	}))
	t.Cleanup(images.Close)
	e := ovirttest.New(t)
	r := rig{&acctest.Rig{Workspace: e.Workspace(), Subject: subject}, e, images.URL}
	r.Use(fmt.Sprintf(`
resource "ovirt_template" "golden" {
  name    = "golden"
  comment = "ours"
  memory  = "2GiB"
  image = {
    url               = "%s/v1"
    checksum          = %q
    storage_domain_id = %q
  }
}
`, r.url, checksum("v1"), e.IDs.FastDomain))
	return r
}

func (r rig) changeImage(from, to string) {
	r.T.Helper()
	r.Edit("/"+from, "/"+to, checksum(from), checksum(to))
}

func (r rig) latest() string { return r.Attr(subject, "latest_version_id") }

// expectVersions checks the content of each version, and that no builder or other disk is left.
func (r rig) expectVersions(want ...string) {
	r.T.Helper()
	r.engine.WaitIdle()
	var got []string
	for _, version := range r.engine.List("/templates?search=name=golden") {
		disk := r.engine.List("/templates/" + version.String("id") + "/diskattachments")[0]
		got = append(got, string(r.engine.DiskContent(disk.String("id"))))
	}
	vms := r.engine.List("/vms")
	disks := len(r.engine.List("/disks")) - 1 // One belongs to the simulator's own template.
	hasBuilder := slices.ContainsFunc(vms, func(vm wire.Object) bool { return vm.String("name") != "db" })
	if !slices.Equal(got, want) || hasBuilder || disks != len(want)+len(vms) {
		r.T.Fatalf("the engine has the versions %q, %d VMs and %d disks; want %q", got, len(vms), disks, want)
	}
}

func TestAnotherImageAddsAVersion(t *testing.T) {
	r := newRig(t)
	e := r.engine
	r.ApplyAndConverge()
	base := r.Attr(subject, "id")
	r.ExpectAttrs(subject, map[string]string{
		"latest_version_id": base, "cluster_id": e.IDs.Cluster, "os_type": "other_linux", "comment": "ours",
	})
	vm := e.Write(http.MethodPost, "/vms", wire.Object{
		"name": "db", "cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": base},
	}).String("id")

	r.changeImage("v1", "v2")
	r.Edit(`"2GiB"`, `"3GiB"`, `"ours"`, `"edited"`)
	if unknown, _ := r.Plan().Change(subject).AfterUnknown.(map[string]any); unknown["latest_version_id"] != true {
		t.Errorf("the plan knows latest_version_id: %v", unknown)
	}
	r.Update()
	r.expectVersions("v1", "v2")
	second := r.latest()
	if version := e.Get("/templates/" + second); second == base || version.Int("memory") != 3<<30 {
		t.Errorf("the latest version is %v", version)
	}

	// Going back, another mirror and another spelling all find the existing versions.
	r.changeImage("v2", "v1")
	r.ApplyWithoutWrites()
	r.ExpectAttrs(subject, map[string]string{"latest_version_id": base})
	r.Edit("/v1", "/mirror/v2", checksum("v1"), "SHA256:"+strings.ToUpper(checksum("v2"))).ApplyWithoutWrites()

	r.Forget(subject)
	r.Import(subject, base)
	r.ApplyWithoutWrites()
	r.ExpectAttrs(subject, map[string]string{"latest_version_id": second})

	r.TryApply("-destroy").ExpectError("used by the VMs db", "nothing was deleted")
	e.Send(http.MethodDelete, "/templates/"+second, nil)
	r.Update()
	r.expectVersions("v1", "v2")

	// A version that someone else adds is neither used nor deleted, and a deleted base is followed.
	third := r.latest()
	e.Send(http.MethodPost, "/templates", wire.Object{
		"name": "golden", "vm": wire.Object{"id": vm}, "version": wire.Object{"base_template": wire.Object{"id": base}},
	})
	e.Send(http.MethodDelete, "/vms/"+vm, nil)
	e.Send(http.MethodDelete, "/templates/"+base, nil)
	r.Apply().ExpectEmpty()
	r.ExpectAttrs(subject, map[string]string{"id": third, "latest_version_id": third})
	r.Edit("/v2", "/v3", strings.ToUpper(checksum("v2")), checksum("v3")).Apply()
	r.Destroy()
	r.expectVersions("v1")
}

func TestAFailedBuildLeavesNothingBehind(t *testing.T) {
	r := newRig(t)
	e := r.engine
	r.Edit("/v1", "/other").TryApply().ExpectError("image.url", "checksum does not match")
	e.ExpectNoWrites()
	r.Edit("/other", "/v1")
	full := server.Respond(http.StatusInternalServerError, "text/plain", "[Errno 28] No space left on device")
	e.Inject(server.Rule{Method: http.MethodPut, Path: "/images/", Fault: full})
	r.TryApply().ExpectError("no space left")
	r.expectVersions()

	for _, path := range []string{"/vms$", "/disks$", "/imagetransfers$", "/diskattachments$", "/templates$"} {
		e.Inject(server.Rule{Method: http.MethodPost, Path: path, Fault: server.LoseResponse()})
	}
	r.Apply()
	r.expectVersions("v1")

	r.changeImage("v1", "v2")
	e.FailNext(ovirt.CreateTemplate, "the storage is full")
	r.TryApply().ExpectError("the storage is full")
	r.expectVersions("v1")
	for _, path := range []string{"/vms$", "/imagetransfers$"} {
		e.Inject(server.Rule{Method: http.MethodPost, Path: path, Fault: r.CtrlC(acctest.AfterEngineActs)})
		r.TryApply().ExpectOnly(subject, "update").ExpectError()
		r.expectVersions("v1")
	}
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/templates$", Fault: server.LoseResponse()})
	r.Update()
	r.expectVersions("v1", "v2")
}

func TestTheNextApplyCleansUpAfterAKilledRun(t *testing.T) {
	r := newRig(t)
	kill := func(path string) {
		r.engine.Inject(server.Rule{Method: http.MethodPost, Path: path, Fault: r.Kill(acctest.AfterEngineActs)})
		r.TryApply().ExpectError()
	}
	kill("/imagetransfers$")
	kill("/templates$")
	r.Apply().ExpectWarning("left the builder")
	r.expectVersions("v1")

	r.changeImage("v1", "v2")
	kill("/templates$")
	r.Update()
	r.expectVersions("v1", "v2")

	r.changeImage("v2", "v3")
	kill("/diskattachments$")
	r.changeImage("v3", "v2")
	r.Update().ExpectWarning("left the builder")
	r.expectVersions("v1", "v2")

	// A finished template proves nothing about who manages it.
	r.Forget(subject)
	r.TryApply().ExpectError("import {")
	r.expectVersions("v1", "v2")
}

func TestAUserBuildsWithoutAChecksum(t *testing.T) {
	r := newRig(t)
	provider := r.engine.Provider()
	provider.Env = r.engine.AddUser("builder")
	r.Workspace = acctest.New(t, provider)
	r.Edit(fmt.Sprintf("%q", checksum("v1")), "null").Apply()
	r.Edit("/v1", "/v2").Apply()
	r.Edit("/v2", "/v1").Update()
	r.ExpectAttrs(subject, map[string]string{"latest_version_id": r.Attr(subject, "id")})
	r.expectVersions("v1", "v2")
}

func TestATemplateIsImportedFromAnOVA(t *testing.T) {
	r := newRig(t)
	e := r.engine
	r.Use(fmt.Sprintf(`
resource "ovirt_template" "golden" {
  name   = "golden"
  memory = "2GiB"
  ova    = { path = "/var/tmp/typo.ova", host_id = %q, storage_domain_id = %q }
}`, e.IDs.Host1, e.IDs.DataDomain)).TryApply().ExpectError("ova.path", "/var/tmp/typo.ova", "host1")
	e.FailNext(ovirt.ImportTemplate, "the storage is full")
	r.Edit("/var/tmp/typo.ova", ovirt.SampleOVA).TryApply().ExpectError("the storage is full")
	r.expectVersions()
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/externaltemplateimports$", Fault: server.LoseResponse()})
	r.ApplyAndConverge()
	r.expectVersions("the appliance's disk")
	if template := e.Get("/templates/" + r.latest()); template.Int("memory") != 2<<30 {
		t.Errorf("the template is %v", template)
	}

	e.Send(http.MethodPost, "/templates/"+e.IDs.Template+"/export", wire.Object{
		"host": wire.Object{"name": "host1"}, "directory": "/srv",
	})
	r.Edit(ovirt.SampleOVA, "/srv/debian-12.ova").Apply().ExpectOnly(subject, "replace")
	r.expectVersions("")
}

func TestADiskIsReplacedOnlyForAnotherImage(t *testing.T) {
	r := newRig(t)
	r.Subject = "ovirt_disk_from_image.a"
	r.Use(fmt.Sprintf(`
resource "ovirt_disk_from_image" "a" {
  storage_domain_id = %q
  format            = "cow"
  url               = "%s/v1"
  checksum          = %q
}`, r.engine.IDs.DataDomain, r.url, checksum("v1"))).ApplyAndConverge()
	r.Edit("/v1", "/v1?token=renewed").ApplyWithoutWrites()
	r.changeImage("v1", "v2")
	r.Apply().ExpectOnly(r.Subject, "replace")
	if got := string(r.engine.DiskContent(r.Attr(r.Subject, "id"))); got != "v2" {
		t.Errorf("the disk holds %q", got)
	}
}

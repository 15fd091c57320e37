package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func v2File(t *testing.T, name string) string {
	return acctest.File(t, "internal", "ovirt", "provider", "testdata", "v2", name)
}

// v2Workspace returns a workspace with the variables and the image that v2's configurations use.
func v2Workspace(t *testing.T, e *ovirttest.Engine) *acctest.Workspace {
	w := workspaceWithFile(t, e, "base.img", "a tiny raw image")
	w.WriteFile("terraform.tfvars", fmt.Sprintf(
		"cluster_id = %q\ntemplate_id = %q\nstorage_domain_id = %q\nvnic_profile_id = %q\n",
		e.IDs.Cluster, e.IDs.Template, e.IDs.DataDomain, e.IDs.BackendProfile))
	return w
}

func guide(t *testing.T, name string) acctest.Page {
	return acctest.ReadPage(t, "docs", "templates", "ovirt", "guides", name+".md")
}

// v2VMConfig returns the guide's VM as the five resources that v2 needs for it.
func v2VMConfig(t *testing.T) string {
	return v2Variables + guide(t, "moving-from-v2").Block(`resource "ovirt_vm_start"`)
}

// switchFromV2 replaces the workspace's state with the state that v2.2.0 stored for the same
// configuration, using this engine's ids. It then follows the guide's steps to switch providers.
func switchFromV2(t *testing.T, w *acctest.Workspace, fixture string) {
	ours := w.Resources()
	state := v2File(t, fixture)
	w.WriteFile(acctest.StateFile, state)
	var pairs []string
	for address, theirs := range w.Resources() {
		for name := range theirs {
			if id := theirs.String(name); strings.HasSuffix(name, "id") && uuid.Validate(id) == nil && ours[address].Has(name) {
				pairs = append(pairs, id, ours[address].String(name))
			}
		}
	}
	w.WriteFile(acctest.StateFile, strings.NewReplacer(pairs...).Replace(state))
	w.WriteFile("versions.tf", guide(t, "moving-from-v2").Block("required_providers"))
	handOver, _, _ := strings.Cut(guide(t, "moving-from-v2").Block("replace-provider"), "\n")
	w.Run(strings.Fields(handOver)[1:]...)
}

func TestV2StateOpensAndPlansClean(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := v2Workspace(t, e)
	w.Converge(v2File(t, "main.tf"))
	e.ResetRequests()
	switchFromV2(t, w, "main.state.json")
	w.Plan().ExpectEmpty()
	upgraded := regexp.MustCompile(`"schema_version": ?1`).MatchString
	planned := w.ReadFile(acctest.StateFile)
	w.Apply().ExpectEmpty()
	if upgraded(planned) || !upgraded(w.ReadFile(acctest.StateFile)) {
		t.Error("the way back must end with the first apply, as the guide says")
	}
	e.ExpectNoWrites()

	w.Destroy()
	if vms, disks := e.List("/vms"), e.List("/disks"); len(vms) != 0 || len(disks) != 1 {
		t.Errorf("destroy left %d VMs and %d disks; the template has one disk", len(vms), len(disks))
	}
}

func TestV2TypesSurviveLostResponsesOnTheOldestEngine(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{EngineVersion: "4.4.10"})
	w := v2Workspace(t, e)
	e.Inject(server.Rule{WritesOnly: true, Each: true, Fault: server.LoseResponse()})
	w.Converge(v2File(t, "main.tf"))
	// The disks are the two that are declared, the copy for "app", and one in each template.
	vms, disks, templates := e.List("/vms"), e.List("/disks"), e.List("/templates")
	if len(vms) != 2 || len(disks) != 5 || len(templates) != 3 {
		t.Errorf("%d VMs, %d disks and %d templates", len(vms), len(disks), len(templates))
	}
	w.Destroy()
	if vms, disks := e.List("/vms"), e.List("/disks"); len(vms) != 0 || len(disks) != 1 {
		t.Errorf("destroy left %d VMs and %d disks; the template has one disk", len(vms), len(disks))
	}
}

func TestV0StateIsRefused(t *testing.T) {
	t.Parallel()
	w := ovirttest.New(t).Workspace().Configure("")
	w.WriteFile(acctest.StateFile, `{"version": 4, "serial": 1, "lineage": "v0", "resources": [{
	  "mode": "managed", "type": "ovirt_disk", "name": "old", "provider": "provider[\"registry.local/virtform/ovirt\"]",
	  "instances": [{"schema_version": 0,
	    "attributes": {"id": "1", "name": "old", "size": 20, "format": "cow", "shareable": false}}]}]}`)
	w.TryPlan().ExpectError("v0.x", "virtform adopt")
}

func TestV0TagOpensAndKeepsItsVMs(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	tag := e.Write("POST", "/tags", wire.Object{"name": "blue"}).String("id")
	vm := e.AddBlankVM("web")
	e.Write("POST", "/vms/"+vm+"/tags", wire.Object{"id": tag})
	e.ResetRequests()
	w := e.Workspace().Configure(tagConfig)
	w.WriteFile(acctest.StateFile, fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "v0", "resources": [{
	  "mode": "managed", "type": "ovirt_tag", "name": "t", "provider": "provider[\"registry.local/virtform/ovirt\"]",
	  "instances": [{"schema_version": 0,
	    "attributes": {"id": %q, "name": "blue", "description": "",
	      "parent_id": %q, "vm_ids": [%q], "host_ids": []}}]}]}`,
		tag, uuid.Nil, vm))
	w.Apply().ExpectEmpty()
	e.ExpectNoWrites()
}

const v2Variables = `
variable "cluster_id" {}
variable "template_id" {}
variable "storage_domain_id" {}
variable "vnic_profile_id" {}
`

func TestGuideFoldsFiveResourcesWithoutAWrite(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := v2Workspace(t, e)
	w.Configure(v2VMConfig(t)).Apply()
	switchFromV2(t, w, "guide.state.json")
	disk := w.Attr("ovirt_disk.uploads", "id")
	e.ResetRequests()
	w.Converge(v2Variables + guide(t, "moving-from-v2").Block("removed {")).ExpectActions(fields{
		"ovirt_vm.web": "update", "ovirt_disk.uploads": "remove", "ovirt_disk_attachment.uploads": "remove",
		"ovirt_nic.backend": "remove", "ovirt_vm_start.web": "remove",
	})
	e.ExpectNoWrites()
	w.ExpectAttrs("ovirt_vm.web", fields{"disks.uploads.id": disk})
	w.Destroy()
	if e.Get("/disks/"+disk) != nil {
		t.Error("the VM did not come to own the disk")
	}
}

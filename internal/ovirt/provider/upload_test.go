package provider_test

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

// qcow2 returns the start of a qcow2 image with this virtual size.
func qcow2(virtualSize uint64) string {
	header := append([]byte("QFI\xfb\x00\x00\x00\x03"), make([]byte, 16)...)
	return string(binary.BigEndian.AppendUint64(header, virtualSize)) + strings.Repeat("\x00", 4064)
}

// workspaceWithFile returns a workspace that holds a file. It runs the provider as a separate process,
// because only then is the workspace the provider's working directory.
func workspaceWithFile(t *testing.T, e *ovirttest.Engine, name, content string) *acctest.Workspace {
	p := e.Provider()
	p.Binary = true
	w := acctest.New(t, p)
	w.WriteFile(name, content)
	return w
}

func imageWorkspace(t *testing.T, e *ovirttest.Engine, content string) (*acctest.Workspace, string) {
	config := acctest.File(t, "examples", "resources", "ovirt_disk_from_image", "resource.tf")
	return workspaceWithFile(t, e, "appliance.img", content).Configure(config), config
}

func TestAnUploadFallsBackToTheProxyAndLeavesNoLockedDisk(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w, config := imageWorkspace(t, e, qcow2(10<<30))
	w.Configure(acctest.Edit(t, config, `name = "data"`, `name = "fast"`))

	e.BlockTransferURLs(true, true)
	result := w.TryApply().ExpectError("could not send the image to https://", " or https://")
	transfer := e.List("/imagetransfers")[0]
	if disks := e.List("/disks"); len(disks) != 1 || !strings.HasPrefix(transfer.String("phase"), "finished_") {
		t.Errorf("%d disks beside the template's, and the transfer is %s", len(disks)-1, transfer.String("phase"))
	}
	if strings.Contains(strings.ReplaceAll(result.Errors[0], "/images/<ticket>", ""), "/images/") {
		t.Errorf("the error shows a ticket:\n%s", result.Errors)
	}

	e.BlockTransferURLs(true, false)
	w.Apply().ExpectOnly("ovirt_disk_from_image.appliance", "create")
	w.ExpectAttrs("ovirt_disk_from_image.appliance", fields{"size": tenGiB, "status": "ok"})
	var sent int64
	for _, request := range e.Requests() {
		if request.Method == http.MethodPut && request.Status == http.StatusOK {
			sent += request.RequestBytes
		}
	}
	if sent != 4096 {
		t.Errorf("sent %d bytes of 4096", sent)
	}

	w.Configure(acctest.Edit(t, config, "appliance.img", "typo.img")).TryPlan().ExpectError("source_file", "typo.img")
}

func TestAnUploadedISOGoesIntoADrive(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := workspaceWithFile(t, e, "install.iso", strings.Repeat("\x00", 3*2048))
	w.Converge(fmt.Sprintf(`
resource "ovirt_disk_from_image" "iso" {
  for_each          = { file = %q, block = %q }
  alias             = "install.iso"
  storage_domain_id = each.value
  content_type      = "iso"
  format            = "raw"
  source_file       = "install.iso"
}
resource "ovirt_vm" "web" {
  name       = "web"
  cluster_id = %q
  cd_iso     = ovirt_disk_from_image.iso["block"].id
}`, e.IDs.DataDomain, e.IDs.FastDomain, e.IDs.Cluster))
	inserted := e.List("/vms/" + w.Attr("ovirt_vm.web", "id") + "/cdroms")[0].String("file.id")
	if disk := e.Get("/disks/" + inserted); disk.String("content_type") != "iso" || disk.String("status") != "ok" {
		t.Errorf("the drive holds %v", disk)
	}
	w.Destroy()
}

func TestAnUnfitImageIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w, config := imageWorkspace(t, e, "")
	w.Configure(acctest.Edit(t, config, `"cow"`, `"raw"`))
	for content, want := range map[string]string{
		"": "is empty", "\xfd7zXZ\x00...": "cannot unpack", qcow2(1 << 30): `format = "cow"`,
	} {
		w.WriteFile("appliance.img", content)
		w.TryApply().ExpectError("source_file", want)
	}
	e.ExpectNoWrites()
}

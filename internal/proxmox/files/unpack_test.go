package files_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func qcow2(label string) string {
	header := append([]byte("QFI\xfb\x00\x00\x00\x03"), make([]byte, 16)...)
	return string(binary.BigEndian.AppendUint64(header, 1<<30)) + strings.Repeat("\x00", 480) + label
}

func gzipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(text)) // Writing to a buffer cannot fail.
	_ = writer.Close()
	return buffer.String()
}

func importOf(label, url, more string) string {
	return resource("download_file", label, fmt.Sprintf("content_type = \"import\"\nurl = %q\n%s", url, more))
}

func TestImagesAreStoredUnderTheFormatThatTheyHave(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	packed, plain := publish(t, gzipped(qcow2("first"))), publish(t, qcow2("plain"))
	w.WriteFile("router.img.gz", gzipped("raw"))
	line := fmt.Sprintf("checksum = \"%X  noble.img\"", sha512.Sum512([]byte(qcow2("plain"))))
	w.Configure(importOf("packed", packed.URL+"/flatcar.img.gz?token=1", "") +
		importOf("plain", plain.URL+"/noble.img", line) +
		resource("file", "local", `source_file { path = "`+w.Dir+`/router.img.gz" }`) +
		resource("file", "remote", `source_file { path = "`+packed.URL+`/a.qcow2.gz" }`))
	plan := w.Plan()
	for address, want := range map[string]string{
		"proxmox_download_file.packed": "local:import/flatcar.img.qcow2", "proxmox_file.local": "local:import/router.img.raw",
	} {
		if after, _ := plan.Change(address).After.(map[string]any); after["id"] != want {
			t.Errorf("the plan of %s has the id %v", address, after["id"])
		}
	}
	w.ApplyPlan()
	expectFile(t, e, "local:import/flatcar.img.qcow2", qcow2("first"))
	expectFile(t, e, "local:import/noble.img.qcow2", qcow2("plain"))
	expectFile(t, e, "local:import/router.img.raw", "raw")
	w.Plan().ExpectEmpty().ExpectNoWarning()

	// A source that has gone bad costs no stored file.
	packed.content.Store(gzipped(qcow2("a second image"))[:30])
	w.TryApply().ExpectError("url", "truncated").ExpectError("source_file.path", "truncated")
	expectFile(t, e, "local:import/flatcar.img.qcow2", qcow2("first"))
	packed.content.Store(gzipped(qcow2("a second image")))
	w.WriteFile("router.img.gz", gzipped("new"))
	w.Apply()
	expectFile(t, e, "local:import/flatcar.img.qcow2", qcow2("a second image"))
	expectFile(t, e, "local:import/a.qcow2", qcow2("a second image"))
	expectFile(t, e, "local:import/router.img.raw", "new")
	w.Plan().ExpectEmpty()
}

func TestAnUnfitImageIsNotStored(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	packed, page := publish(t, gzipped(qcow2(""))), publish(t, "<html>Sign in</html>")
	e.Workspace().Configure(importOf("a", packed.URL+"/a.img.gz", `file_name = "a.raw"`)+
		importOf("b", packed.URL+"/b.qcow2.gz", `checksum = "sha256:${sha256("other")}"`)+
		importOf("c", page.URL+"/c.img.xz", "")).TryApply().
		ExpectError("a.raw", "ends in .qcow2").ExpectError("checksum does not match").ExpectError("web page")
	e.ExpectNoWrites()
}

func TestACompressedNameIsNeverStoredAsARawDisk(t *testing.T) {
	t.Parallel()
	config := importOf("a", publish(t, gzipped("raw")).URL+"/latest", `file_name = "a.raw.gz"`)
	pvetest.New(t).Workspace().Configure(config).TryPlan().ExpectError("a.raw.gz", "decompression_algorithm")
}

func TestImportMetadataTellsWhatAnOVAHolds(t *testing.T) {
	t.Parallel()
	w := pvetest.New(t).Workspace()
	config := acctest.File(t, "examples", "data-sources", "proxmox_import_metadata", "data-source.tf")
	w.Configure(config).Apply()
	w.ExpectAttrs("data.proxmox_import_metadata.appliance", map[string]string{
		"name": "appliance", "memory": "1024", "bios": "seabios", "boot_order.0": "scsi0", "network_models.0": "vmxnet3",
		"disks.#": "1", "disks.0.size": "2", "disks.0.import_from": "local:import/appliance.ova/disk1.vmdk",
	})
	w.Configure(acctest.Edit(t, config, "proxmox_download_file.appliance.id", `"local:import/typo.ova"`)).
		TryPlan().ExpectError("has no file local:import/typo.ova")
}

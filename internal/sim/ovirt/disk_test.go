package ovirt_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
)

func TestDiskFormats(t *testing.T) {
	e := start(t)
	e.ok("POST /disks", diskBody("data", `"format":"raw"`)).has("sparse=true", "status=locked")
	e.ok("POST /disks", diskBody("fast", `"format":"cow","sparse":false,"backup":"incremental"`))
	e.ok("POST /disks", `{"format":"raw","sparse":false,"provisioned_size":1,`+
		`"storage_domains":{"storage_domain":[{"id":"<fast>"}]}}`).
		has("provisioned_size=134217728")
	lun := `{"alias":"lun","lun_storage":{"type":"fcp","logical_units":{"logical_unit":[{"id":"3600a"}]}}}`
	e.ok("POST /disks", lun).has("status=-", "storage_type=lun")
	e.refuses(
		refusal{"POST /disks", diskBody("fast", `"format":"raw"`), 409, "Disk configuration"},
		refusal{"POST /disks", diskBody("data", `"format":"cow","sparse":false`), 409, "Disk configuration"},
		refusal{"POST /disks", diskBody("data", `"format":"cow","shareable":true`), 409, "sharing"},
		refusal{"POST /disks", diskBody("data", `"alias":"x"`), 400, "Disk [format] required for add"},
		refusal{"POST /disks", lun, 409, "already in use"},
	)
	e.FailNext(ovirt.AddDisk, "no space")
	e.ok("POST /disks", diskBody("data", `"format":"cow"`)).as("failed")
	e.do("GET /disks/<failed>", "").is(404)
}

func TestDisksOfARunningVM(t *testing.T) {
	e := start(t)
	e.runVM("")
	const attachments = "/vms/<vm>/diskattachments"
	e.ok("POST "+attachments, `{"interface":"virtio","active":true,"disk":`+diskBody("data",
		`"format":"raw"`)+`}`).as("disk").has("active=false")
	e.ok("PUT "+attachments+"/<disk>", `{"disk":{"provisioned_size":2147483648,"format":"cow"}}`).has("active=true")
	e.get("/disks/<disk>").has("provisioned_size=2147483648", "format=raw", "status=ok")
	e.refuses(
		refusal{"PUT /disks/<disk>", `{"provisioned_size":1024}`, 400, "must be larger"},
		refusal{"PUT " + attachments + "/<disk>", `{"interface":"virtio_scsi"}`, 409, "VMs is not down"},
		refusal{"PUT " + attachments + "/<disk>", `{"bootable":true}`, 409, "already marked as boot"},
		refusal{"POST " + attachments, `{"interface":"virtio","disk":{"id":"<disk>"}}`, 409, "already attached"},
		refusal{"POST " + attachments, `{"interface":"ide","disk":{"id":"<disk>"}}`, 400, "not supported"},
		refusal{"DELETE /disks/<disk>", "", 409, "VMs is not down"},
		refusal{"POST /disks/<disk>/move", `{"storage_domain":{"name":"data"}}`, 400, "the same"},
		refusal{"POST /disks/<root>/move", `{"storage_domain":{"name":"fast"}}`, 400, "does not contain the VM Template"},
	)
	e.ok("POST /disks/<debian_disk>/copy", `{"storage_domain":{"name":"fast"}}`)
	e.ok("POST /disks/<root>/move", `{"storage_domain":{"name":"fast"}}`)
	e.get("/disks/<root>").has("storage_domains.storage_domain.0.id=<fast>")
	e.ok("DELETE "+attachments+"/<disk>", "")
	e.get("/disks/<disk>").has("status=ok")
}

func TestSnapshotAndRestore(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.ok("POST /vms/<vm>/diskattachments",
		`{"interface":"virtio","disk":`+diskBody("data", `"format":"raw"`)+`}`).as("disk")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"before"}`).as("snapshot").
		has("snapshot_status=locked", "persist_memorystate=false")
	e.get("/vms/<vm>/snapshots").has("snapshot.0.snapshot_type=active", "snapshot.1.snapshot_status=ok")
	e.get("/vms/<vm>/snapshots/<snapshot>/disks").has("disk.#=2")
	e.get("/disks/<disk>").has("format=cow")
	e.do("DELETE /vms/<vm>/diskattachments/<disk>", "").is(409).says("configured in a snapshot")

	e.ok("PUT /vms/<vm>", `{"memory":2147483648}`)
	e.ok("POST /vms/<vm>/previewsnapshot", `{"snapshot":{"id":"<snapshot>"}}`)
	e.do("PUT /disks/<disk>", `{"alias":"x"}`).is(409).says("previewing")
	e.ok("POST /vms/<vm>/undosnapshot", "{}")
	e.get("/vms/<vm>").has("memory=2147483648")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"later"}`)
	e.ok("POST /vms/<vm>/snapshots/<snapshot>/restore", "{}")
	e.get("/vms/<vm>?follow=snapshots,nics").has("memory=1073741824", "snapshots.snapshot.#=2", "nics.nic.#=1")

	e.ok("POST /vms", `{"name":"copy","snapshots":{"snapshot":[{"id":"<snapshot>"}]}}`).has("template.id=<blank>")
	e.ok("DELETE /vms/<vm>/snapshots/<snapshot>", "")
	e.get("/disks/<disk>").has("format=raw")
}

func TestBackupHoldsTheVM(t *testing.T) {
	e := start(t)
	e.runVM("")
	end, err := e.StartBackup(e.ids["vm"])
	if err != nil {
		t.Fatal(err)
	}
	e.refuses(
		refusal{"POST /vms/<vm>/shutdown", "{}", 409, "during a backup"},
		refusal{"PUT /disks/<root>", `{"alias":"x"}`, 409, "during a backup"},
	)
	expect(t, "ending the backup", end(), nil)
	e.WaitIdle()
	e.ok("POST /vms/<vm>/shutdown", "{}")
}

func TestTemplatesAndVersions(t *testing.T) {
	e := start(t)
	e.runVM(`"memory":2147483648`)
	const version = `{"name":"ignored","vm":{"name":"web"},` +
		`"version":{"base_template":{"id":"<debian>"},"version_name":"v2"}}`
	e.do("POST /templates", version).is(409).says("locked or still running")
	e.ok("POST /vms/<vm>/stop", "{}")
	e.ok("POST /templates", version).as("v2").has("name=debian-12", "status=locked", "version.version_number=2", "vm=-")
	e.ok("POST /vms", vmBody("newest", "")).as("newest").has("template.id=<v2>", "memory=2147483648", "vm=-")
	e.refuses(
		refusal{"POST /templates", `{"name":"debian-12","vm":{"id":"<vm>"}}`, 409, "already in use"},
		refusal{"PUT /templates/<v2>", `{"name":"other"}`, 400, "cannot be changed"},
		refusal{"DELETE /templates/<debian>", "", 409, "being used by the following VMs: web"},
		refusal{"DELETE /templates/<blank>", "", 409, "Blank"},
		refusal{
			"DELETE /templates/<debian>/diskattachments/<debian_disk>?storage_domain=<data>", "", 409,
			"last Storage Domain",
		},
	)
	e.ok("DELETE /vms/<vm>", "")
	e.ok("DELETE /templates/<debian>", "")
	e.get("/templates/<v2>").has("version.base_template.id=<v2>")
	e.do("GET /disks/<debian_disk>", "").is(404)
}

func TestImageUpload(t *testing.T) {
	e := start(t)
	begin := func(format string) (hostURL, proxyURL string) {
		e.ok("POST /disks", diskBody("data", `"format":"`+format+`"`)).as("disk")
		transfer := e.ok("POST /imagetransfers", `{"disk":{"id":"<disk>"}}`).as("transfer").
			has("phase=initializing", "image.id=<disk>")
		return transfer.value("transfer_url"), transfer.value("proxy_url")
	}
	hostURL, proxyURL := begin("raw")
	e.get("/disks/<disk>").has("status=locked")
	e.send("OPTIONS", hostURL, "").has("features.0=zero")
	e.send("PUT", hostURL, "hello").is(200)
	e.with("Content-Range", "bytes 5-10/*").send("PUT", proxyURL, " world").is(200)
	e.with("Content-Range", "bytes 1073741824-1073741824/*").send("PUT", hostURL, "x").is(416)
	e.send("PATCH", hostURL, `{"op":"zero","offset":0,"size":1}`).is(200)
	e.BlockTransferURLs(true, false)
	if response, err := e.client.Get(hostURL); err == nil {
		response.Body.Close()
		t.Error("a blocked URL answered")
	}
	e.ok("POST /imagetransfers/<transfer>/finalize", "{}")
	e.get("/imagetransfers/<transfer>").has("phase=finished_success")
	e.send("PUT", proxyURL, "late").is(http.StatusForbidden)
	expect(t, "content", string(e.DiskContent(e.ids["disk"])), "\x00ello world")
	for _, request := range e.Requests() {
		expect(t, "ticket in "+request.Path, strings.Contains(request.Path, hostURL[len(hostURL)-36:]), false)
	}

	for _, end := range []string{"finalize", "cancel"} {
		_, proxyURL = begin("cow")
		e.send("PUT", proxyURL, "no qcow2 header").is(200)
		e.ok("POST /imagetransfers/<transfer>/"+end, "{}")
		e.get("/imagetransfers/<transfer>").has("phase=finished_failure")
		e.do("GET /disks/<disk>", "").is(404)
	}
}

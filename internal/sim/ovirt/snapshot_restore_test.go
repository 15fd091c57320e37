package ovirt_test

import (
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
)

const previewBody = `{"snapshot":{"id":"<snapshot>"}}`

func (e *engine) attachNewDisk(name string) {
	e.t.Helper()
	disk := diskBody("data", `"format":"cow"`)
	e.ok("POST /vms/<vm>/diskattachments", `{"interface":"virtio","disk":`+disk+`}`).as(name)
}

func TestCommitDestroysWhatCameAfterTheSnapshot(t *testing.T) {
	e := start(t)
	e.newVM("")
	name := e.get("/vms/<vm>").value("name")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"before"}`).as("snapshot")
	e.attachNewDisk("added")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"later"}`).as("later")
	e.ok("PUT /vms/<vm>", `{"name":"renamed"}`)
	e.do("POST /vms/<vm>/commitsnapshot", "{}").is(400).says("Snapshot does not exist")

	e.do("POST /vms/<vm>/previewsnapshot", previewBody).is(202)
	e.get("/vms/<vm>?follow=disk_attachments").has("name="+name, "disk_attachments.disk_attachment.#=1")
	e.do("POST /vms/<vm>/snapshots/<snapshot>/restore", "{}").is(409).says("previewing")
	e.do("POST /vms/<vm>/undosnapshot", "{}").is(202)
	e.get("/vms/<vm>?follow=disk_attachments").has("name=renamed", "disk_attachments.disk_attachment.#=2")

	e.FailNext(ovirt.PreviewSnapshot, "the storage is gone")
	e.do("POST /vms/<vm>/snapshots/<snapshot>/restore", "{}").is(400).says("Snapshot does not exist")

	e.do("POST /vms/<vm>/previewsnapshot", previewBody).is(202)
	e.freeze()
	e.do("POST /vms/<vm>/commitsnapshot", "{}").is(202)
	e.get("/vms/<vm>").has("status=image_locked")
	e.get("/vms/<vm>/snapshots/<snapshot>").has("snapshot_status=ok")
	e.do("GET /disks/<added>", "").is(404)
	e.do("GET /vms/<vm>/snapshots/<later>", "").is(404)
}

func TestPartialRestoreKeepsADiskAndMemorySuspendsTheVM(t *testing.T) {
	e := start(t)
	e.runVM("")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"before"}`).as("snapshot")
	e.do("POST /vms/<vm>/snapshots/<snapshot>/restore", "{}").is(409).says("not down")
	e.ok("POST /vms/<vm>/stop", "{}")
	e.attachNewDisk("added")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"later"}`).as("later")
	e.ids["image"] = e.get("/disks/<added>").value("image_id")

	e.do("POST /vms/<vm>/snapshots/<snapshot>/restore",
		`{"disks":{"disk":[{"id":"<root>"},{"id":"<added>","image_id":"<image>"}]}}`).is(200)
	e.get("/vms/<vm>?follow=disk_attachments").has("status=suspended", "disk_attachments.disk_attachment.#=2")
	e.ok("POST /vms/<vm>/stop", "{}")
	e.do("POST /vms/<vm>/snapshots/<later>/restore", "{}").is(400).says("no configuration available")
}

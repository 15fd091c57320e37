package proxmox_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// qcow2Header starts an image that holds a disk of that many bytes.
func qcow2Header(size uint64) []byte {
	return binary.BigEndian.AppendUint64(append([]byte("QFI\xfb"), make([]byte, 20)...), size)
}

func TestUpload(t *testing.T) {
	c := start(t)
	c.wantProblem("", c.upload(local, "a b.iso", []byte("bytes"), "content=iso"))
	if content, _ := c.sim.File("pve", "local:iso/a_b.iso"); string(content) != "bytes" {
		t.Errorf("stored %q", content)
	}
	c.wantList("/nodes/pve2/storage/local/content", "volid")
	c.wantProblem("400 …enumeration", c.upload(local, "a.yaml", nil, "content=snippets"))
	c.wantProblem("400 …wrong file extension", c.upload(local, "a.qcow2", nil, "content=iso"))
	c.wantProblem("500 can't upload to storage type 'lvmthin'",
		c.upload("/nodes/pve/storage/local-lvm", "a.iso", nil, "content=iso"))
	c.wantProblem("task: …not in qcow2 format", c.upload(local, "a.qcow2", []byte("text"), "content=import"))
	c.wantProblem("task: checksum mismatch",
		c.upload(local, "b.iso", nil, "content=iso", "checksum-algorithm=md5", "checksum=00"))
	c.wantProblem("501", c.upload(local, "b.iso", nil, "checksum-algorithm=md5", "content=iso"))
	c.ok("DELETE " + local + "/content/local:iso/a_b.iso")
	c.wantVolumes()
}

func TestDownload(t *testing.T) {
	c := start(t)
	image := qcow2Header(3 << 30)
	files := http.NewServeMux()
	files.HandleFunc("/image", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(image) })
	origin := httptest.NewServer(files)
	defer origin.Close()
	const download = "POST " + local + "/download-url"
	wanted := []string{"content=import", "filename=a.qcow2", "url=" + origin.URL + "/image"}

	c.wantFields("/nodes/pve/query-url-metadata?url="+origin.URL+"/image", "size=32", "filename=image")
	c.fails("task: download failed: exit code 8", download, "content=iso", "filename=a.iso", "url="+origin.URL+"/missing")
	c.fails("task: checksum mismatch", download, append(wanted, "checksum-algorithm=sha1", "checksum=00")...)
	c.ok(download, wanted...)
	c.fails("task: refusing to override existing file", download, wanted...)
	c.ok(download, append(wanted, "checksum-algorithm=sha256", fmt.Sprintf("checksum=%x", sha256.Sum256(image)))...)
	c.wantFields(local+"/content/import/a.qcow2", "size=3221225472", "path=/var/lib/vz/import/a.qcow2")

	c.ok(download, "content=iso", "filename=far.img", "url=https://images.example.com/a",
		"checksum-algorithm=md5", "checksum=00")
	c.wantList(local+"/content?content=iso", "size", "2147483648")
}

func TestImportChecksTheSourceAndTheCaller(t *testing.T) {
	c := start(t)
	for _, id := range []string{"local:import/a.qcow2", "local:iso/a.img"} {
		c.must(c.sim.PutFile("pve", id, qcow2Header(1<<30)))
	}
	const from = "scsi0=local-lvm:0,import-from="
	c.fails("400 …has wrong type 'iso'", "POST "+vms, "vmid=100", from+"local:iso/a.img")
	c.fails("500 Only root can pass arbitrary filesystem paths",
		"POST "+vms, "vmid=100", from+"/var/lib/vz/template/iso/a.img")
	c.fails("400 …requires special syntax",
		"POST "+vms, "vmid=100", strings.Replace(from, ":0", ":4", 1)+"local:import/a.qcow2")
	c.ok("POST "+vms, "vmid=100", from+"local:import/a.qcow2")
	c.asRoot().ok("POST "+vms, "vmid=101", from+"/var/lib/vz/template/iso/a.img")
	c.wantList("/nodes/pve/storage/local-lvm/content", "size", "1073741824", "1073741824")
}

func TestAPTRepositories(t *testing.T) {
	c := start(t)
	const repositories = "/nodes/pve/apt/repositories"
	status := func(want string) {
		t.Helper()
		for _, row := range c.ok("GET " + repositories).(map[string]any)["standard-repos"].([]any) {
			if got := fieldsOf(row); got["handle"] == "no-subscription" && got["status"] != want {
				t.Errorf("status is %q, want %q", got["status"], want)
			}
		}
	}
	status("")
	c.ok("PUT "+repositories, "handle=no-subscription")
	status("1")
	c.ok("POST "+repositories, "path=/etc/apt/sources.list.d/proxmox.sources", "index=0", "enabled=0")
	status("0")
	c.fails("500 invalid index", "POST "+repositories, "path=/etc/apt/sources.list.d/proxmox.sources", "index=1")
}

package query_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const withoutUnreportedValues = `
resource "proxmox_download_file" "download" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "iso"
  file_name    = "a.iso"
}
resource "proxmox_file" "upload" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "iso"
}
resource "proxmox_storage_cifs" "share" {
  id       = "share"
  server   = "files.example.test"
  share    = "guests"
  username = "backup"
}
resource "proxmox_acme_dns_plugin" "plugin" {
  plugin = "dns"
  api    = "cf"
}
`

func TestOnlyAnImportedObjectMayOmitWhatTheEngineKeepsSecret(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.RootWorkspace().Configure(withoutUnreportedValues)
	w.TryPlan().ExpectError("Missing url").ExpectError("one source_file block").ExpectError("password or password_wo")

	e.Must(e.PutFile("pve", "local:iso/a.iso", []byte("a")))
	e.Must(e.PutFile("pve", "local:iso/b.iso", []byte("b")))
	e.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "share", "type": "cifs", "server": "files.example.test", "share": "guests", "username": "backup",
		"password": "made-up",
	})
	const data = "Q0ZfVG9rZW49bWFkZS11cA==" // CF_Token=made-up
	e.Send(http.MethodPost, "/cluster/acme/plugins", wire.Object{"id": "dns", "type": "dns", "api": "cf", "data": data})
	before := e.Get("/cluster/acme/plugins/dns").String("data")
	w.WriteFile("import.tf", acctest.ImportBlock("proxmox_download_file.download", "pve/local:iso/a.iso")+
		acctest.ImportBlock("proxmox_file.upload", "pve/local:iso/b.iso")+
		acctest.ImportBlock("proxmox_storage_cifs.share", "share")+
		acctest.ImportBlock("proxmox_acme_dns_plugin.plugin", "dns"))
	w.Apply()

	// A file that has no source cannot be written again, and an edit keeps the secret that it does not name.
	e.Must(e.PutFile("pve", "local:iso/a.iso", []byte("longer")))
	e.Must(e.PutFile("pve", "local:iso/b.iso", []byte("longer")))
	w.Converge(acctest.Edit(t, withoutUnreportedValues, `"cf"`, `"cf"`+"\nvalidation_delay = 60")).
		ExpectOnly("proxmox_acme_dns_plugin.plugin", "update")
	if after := e.Get("/cluster/acme/plugins/dns").String("data"); after != before || before == "" {
		t.Errorf("the plugin's data went from %q to %q", before, after)
	}
	w.TryPlan("-replace=proxmox_download_file.download").ExpectError("Missing url")
}

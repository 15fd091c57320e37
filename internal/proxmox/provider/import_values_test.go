package provider_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

const emptyAndSecretValues = `
resource "proxmox_acme_dns_plugin" "p" {
  plugin  = "dnsone"
  api     = "cf"
  data    = { CF_Token = "made-up" }
  disable = false
}
resource "proxmox_sdn_zone_simple" "z" { id = "zone1" }
resource "proxmox_sdn_vnet" "declared" {
  id            = "net1"
  zone          = proxmox_sdn_zone_simple.z.id
  vlan_aware    = false
  isolate_ports = false
}
resource "proxmox_sdn_vnet" "omitted" {
  id   = "net2"
  zone = proxmox_sdn_zone_simple.z.id
}
resource "proxmox_backup_job" "b" {
  id       = "nightly"
  schedule = "02:00"
  storage  = "local"
  all      = true
  pigz     = 0
  fleecing = { enabled = false }
}
resource "proxmox_cluster_options" "o" { crs_ha_rebalance_on_start = false }
`

func TestImportReadsFalseZeroAndReportedSecrets(t *testing.T) {
	t.Parallel()
	ids := map[string]string{
		"proxmox_acme_dns_plugin.p": "dnsone", "proxmox_sdn_vnet.declared": "net1", "proxmox_sdn_vnet.omitted": "net2",
		"proxmox_backup_job.b": "nightly", "proxmox_cluster_options.o": "cluster",
	}
	w := pvetest.New(t).Workspace(pvetest.RootLogin)
	w.Configure(emptyAndSecretValues).Apply()
	w.Forget(slices.Collect(maps.Keys(ids))...)
	imports, want := "", map[string]string{}
	for address, id := range ids {
		imports += acctest.ImportBlock(address, id)
		want[address] = "import"
	}
	w.WriteFile("import.tf", imports)
	w.Plan().ExpectActions(want)
}

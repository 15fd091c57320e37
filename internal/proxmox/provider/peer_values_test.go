package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestVMDataSourceReadsAMovedVM(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/nodes/pve2/qemu", wire.Object{
		"vmid": 100, "name": "gateway", "tags": "b;virtform-restart-1-abcdef;a",
		"cores": 2, "cpu": "host,flags=+aes;-pcid", "cpulimit": "1.5",
		"ide2": "none,media=cdrom", "scsi0": "local-lvm:1", "vga": "qxl,memory=32", "rng0": "/dev/urandom,period=500",
	})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 101})
	w := e.Workspace()
	w.Configure(acctest.File(t, "examples", "data-sources", "proxmox_vm", "data-source.tf") + `
data "proxmox_vm" "bare" {
  node_name = "pve"
  id        = 101
  timeouts  = { read = "1m" }
}`).Apply()
	w.ExpectAttrs("data.proxmox_vm.gateway", map[string]string{
		"name": "gateway", "status": "stopped", "tags": `["a","b"]`, "cdrom": `{"ide2":{"file_id":"none"}}`,
		"cpu.cores": "2", "cpu.type": "host", "cpu.flags": `["+aes","-pcid"]`, "cpu.limit": "1.5",
		"vga.type": "qxl", "vga.memory": "32", "rng.source": "/dev/urandom", "rng.period": "500",
	})
	w.ExpectAttrs("data.proxmox_vm.bare", map[string]string{"tags": "[]", "template": "false", "cpu": "", "cdrom": ""})
	w.Configure(`data "proxmox_vm" "missing" {
  node_name = "pve"
  id        = 4242
}`).TryPlan().ExpectError("VM 4242", "no VM with that id")
}

const omittedValues = `
resource "proxmox_realm_openid" "r" {
  realm      = "sso"
  issuer_url = "https://sso.example"
  client_id  = "pve"
}
resource "proxmox_sdn_zone_simple" "z" { id = "zone1" }
resource "proxmox_sdn_vnet" "n" {
  id   = "net1"
  zone = proxmox_sdn_zone_simple.z.id
}
resource "proxmox_virtual_environment_group" "g" { group_id = "empty" }
resource "proxmox_virtual_environment_pool" "p" { pool_id = "empty" }
data "proxmox_sdn_zones" "all" { depends_on = [proxmox_sdn_vnet.n] }
data "proxmox_sdn_vnets" "all" { depends_on = [proxmox_sdn_vnet.n] }
data "proxmox_node_config" "pve" { node_name = "pve" }
locals {
  realm = proxmox_realm_openid.r
  zone  = one(data.proxmox_sdn_zones.all.zones)
  vnet  = one(data.proxmox_sdn_vnets.all.vnets)
}
output "got" {
  value = jsonencode([
    [local.realm.autocreate, local.realm.default, local.realm.groups_overwrite, local.realm.query_userinfo],
    [proxmox_sdn_zone_simple.z.nodes, local.zone.nodes, local.zone.peers, local.zone.mtu, local.zone.bridge],
    [local.vnet.alias, local.vnet.tag, local.vnet.vlan_aware, data.proxmox_node_config.pve.description],
    [proxmox_virtual_environment_group.g.members, proxmox_virtual_environment_pool.p.members],
  ])
}
`

func TestOmittedValuesAreNotNullWhereBpgHasAValue(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	w.Configure(omittedValues).Apply()
	if got, want := w.Output("got"), `[[false,false,false,true],[[],[],[],0,""],["",0,false,""],[[],[]]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	// Earlier releases stored null for these.
	state := w.ReadFile(acctest.StateFile)
	for name, value := range map[string]string{"autocreate": "false", "query_userinfo": "true", "nodes": "[]"} {
		compact := strings.ReplaceAll(state, `": `, `":`)
		state = acctest.Edit(t, compact, fmt.Sprintf("%q:%s", name, value), fmt.Sprintf("%q:null", name))
	}
	w.WriteFile(acctest.StateFile, state)
	w.Plan().ExpectEmpty()
}

package inventory_test

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

// rareSettings holds settings that the examples lack and that the provider sends in an unusual way.
const rareSettings = `
resource "ovirt_external_provider" "ovn" {
  type         = "network"
  name         = "ovn"
  url          = "https://ovn.example.test:9696"
  network_type = "external"
  properties   = { zone = "a" }
}
resource "ovirt_external_provider" "cinder" {
  type           = "os_volume"
  name           = "cinder"
  url            = "https://cinder.example.test"
  data_center_id = local.data_center
}
resource "ovirt_qos" "share" {
  data_center_id             = local.data_center
  name                       = "share"
  type                       = "hostnetwork"
  outbound_average_linkshare = 50
}
resource "ovirt_network" "management" {
  name           = "management"
  data_center_id = local.data_center
  qos_id         = ovirt_qos.share.id
}
resource "ovirt_cluster" "c" {
  name                  = "c"
  data_center_id        = local.data_center
  management_network_id = ovirt_network.management.id
  required_rng_sources  = ["urandom"]
  # cpu_type            = "AMD EPYC"
}
resource "ovirt_vnic_profile" "direct" {
  name              = "direct"
  network_id        = ovirt_network.management.id
  pass_through_mode = "enabled"
  migratable        = false
  custom_properties = { queues = "4" }
}
resource "ovirt_host" "spare" {
  name                      = "spare"
  address                   = "spare.example.test"
  cluster_id                = local.cluster
  ssh_authentication_method = "publickey"
  ssh_port                  = 2222
  reboot                    = false
  maintenance               = true
}
resource "ovirt_host_network" "backend" {
  host_id            = ovirt_host.spare.id
  network_id         = local.backend
  interface          = "eth1"
  name_servers       = ["192.0.2.53"]
  ipv6_boot_protocol = "static"
  ipv6_address       = "2001:db8::1"
  ipv6_netmask       = "64"
  ipv6_gateway       = "2001:db8::ff"
}
resource "ovirt_affinity_label" "l" {
  name     = "l"
  host_ids = [ovirt_host.spare.id]
}`

func TestRareSettingsConverge(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.WriteFile("locals.tf", fmt.Sprintf("locals {\ndata_center = %q\ncluster = %q\nbackend = %q\n}",
		e.IDs.DataCenter, e.IDs.Cluster, e.Get("/vnicprofiles/"+e.IDs.BackendProfile).String("network.id")))
	w.Configure(rareSettings).Apply().ExpectNoWarning()
	host := "/hosts/" + w.Attr("ovirt_host.spare", "id")
	expect(t, e, host, fields{"status": "maintenance", "ssh.port": "2222"})

	w.Converge(acctest.Edit(t, rareSettings, "# cpu_type", "cpu_type", `{ zone = "a" }`, "{}",
		`{ queues = "4" }`, "{}", "2001:db8::ff", "",
		`["192.0.2.53"]`, "[]", `"urandom"`, `"urandom", "hwrng"`, "migratable        = false", "migratable = true",
		"maintenance               = true", "maintenance = false")).ExpectNoWarning()
	expect(t, e, host, fields{"status": "up"})
	expect(t, e, "/clusters/"+w.Attr("ovirt_cluster.c", "id"), fields{"cpu.architecture": "x86_64"})
	expect(t, e, "/vnicprofiles/"+w.Attr("ovirt_vnic_profile.direct", "id"), fields{"migratable": "true"})
}

func TestManagementNetworkIsImportedAndOnlyForgotten(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	network := e.Get("/vnicprofiles/" + e.IDs.ManagementProfile).String("network.id")
	w := e.Workspace().Configure(fmt.Sprintf(`
resource "ovirt_host_network" "m" {
  host_id     = %q
  network_id  = %q
  interface   = "bond0"
  bond_slaves = ["eth0", "eth2"]
}`, e.IDs.Host1, network))
	w.TryApply().ExpectError("already", "import")
	w.Import("ovirt_host_network.m", e.IDs.Host1+"/"+network)
	w.Apply()
	w.ExpectAttrs("ovirt_host_network.m", fields{"boot_protocol": "dhcp"})
	attachment := "/hosts/" + e.IDs.Host1 + "/networkattachments/" + w.Attr("ovirt_host_network.m", "id")
	w.Destroy().ExpectWarning("management network stays")
	expect(t, e, attachment+"?follow=host_nic", fields{"host_nic.name": "bond0"})
}

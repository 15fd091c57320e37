package provider_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestAccTag(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{EngineVersion: "4.4.10"})
	tag := func(name string) string { return fmt.Sprintf(`resource "ovirt_tag" "t" { name = %q }`, name) }
	engineHas := func(want int, name string) resource.TestCheckFunc {
		return func(*terraform.State) error {
			got := 0
			for _, tag := range e.List("/tags") {
				if tag.String("name") == name {
					got++
				}
			}
			if got != want {
				return fmt.Errorf("the engine has %d tags named %s, want %d", got, name, want)
			}
			return nil
		}
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: e.Provider().Factories(t),
		CheckDestroy:             engineHas(0, "green"),
		Steps: []resource.TestStep{
			{Config: tag("blue"), Check: engineHas(1, "blue")},
			{
				Config: tag("green"), Check: engineHas(1, "green"),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
					plancheck.ExpectResourceAction("ovirt_tag.t", plancheck.ResourceActionUpdate),
				}},
			},
			{ResourceName: "ovirt_tag.t", ImportState: true, ImportStateVerify: true},
		},
	})
}

func TestAccDataSources(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	vm := e.Write(http.MethodPost, "/vms", wire.Object{
		"name": "db", "cluster": engine.Ref(e.IDs.Cluster), "template": engine.Ref(e.IDs.Template),
	})
	version := e.Write(http.MethodPost, "/templates", wire.Object{
		"name": "debian-12", "vm": engine.Ref(vm.String("id")),
		"version": wire.Object{"base_template": engine.Ref(e.IDs.Template)},
	})
	e.Send(http.MethodPost, "/vms/"+vm.String("id")+"/start", nil)
	address := e.List("/vms/" + vm.String("id") + "/reporteddevices")[0].Objects("ips.ip")[0].String("address")
	const odd = `it's "odd" or *`
	oddProfile := e.Write(http.MethodPost, "/vnicprofiles", wire.Object{
		"name": "ovirtmgmt", "network": engine.Ref(e.Get("/vnicprofiles/" + e.IDs.BackendProfile).String("network.id")),
	})
	is := func(address, id string) resource.TestCheckFunc {
		return resource.TestCheckResourceAttr("data."+address, "id", id)
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: e.Provider().Factories(t),
		Steps: []resource.TestStep{
			{
				Config:      `data "ovirt_vnic_profile" "p" { name = "ovirtmgmt" }`,
				ExpectError: regexp.MustCompile(`(?s)2 objects match.*network_id.*` + oddProfile.String("id")),
			},
			{
				Config:      `data "ovirt_template" "t" { name = "debian*" }`,
				ExpectError: regexp.MustCompile(`(?s)nothing matches.*debian-12`),
			},
			{
				Config:      fmt.Sprintf(`data "ovirt_vm" "v" { name = %q }`, odd),
				ExpectError: regexp.MustCompile(`(?s)nothing matches.*"db"`),
			},
			{
				Config: fmt.Sprintf(`
					data "ovirt_cluster" "main"        { name = "Default" }
					data "ovirt_storage_domain" "data" { name = "data" }
					data "ovirt_vnic_profile" "by_id"  { id = %q }
					data "ovirt_template" "base"       { name = "debian-12" }
					data "ovirt_vm" "db"               { name = "db" }
					data "ovirt_template" "newest" {
					  name        = "debian-12"
					  most_recent = true
					}
					data "ovirt_template" "second" {
					  name           = "debian-12"
					  version_number = 2
					}`, e.IDs.BackendProfile),
				Check: resource.ComposeAggregateTestCheckFunc(
					is("ovirt_cluster.main", e.IDs.Cluster), is("ovirt_storage_domain.data", e.IDs.DataDomain),
					is("ovirt_template.base", e.IDs.Template), is("ovirt_vm.db", vm.String("id")),
					is("ovirt_template.newest", version.String("id")), is("ovirt_template.second", version.String("id")),
					resource.TestCheckResourceAttr("data.ovirt_vnic_profile.by_id", "name", "backend"),
					resource.TestCheckResourceAttr("data.ovirt_vm.db", "ip_address", address),
				),
			},
		},
	})
}

package inventory_test

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/ovirt/ovirttest"
)

func TestGeneratedConfigurationImportsWithoutChanges(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	add := func(path string, pairs ...any) string { return e.Write("POST", path, body(pairs...)).String("id") }
	dataCenter, cluster, host := e.IDs.DataCenter, e.IDs.Cluster, e.IDs.Host1
	network := e.Get("/vnicprofiles/" + e.IDs.BackendProfile).String("network.id")
	vm := e.AddBlankVM("v")
	user := add("/users", "user_name", "auditor@internal-authz")
	role := e.List("/roles")[1].String("id")
	agent := add("/hosts/"+host+"/fenceagents",
		"type", "ipmilan", "address", "192.0.2.1", "username", "u", "password", "p", "order", 1, "port", 623)
	qos := add("/datacenters/"+dataCenter+"/qoss", "name", "q", "type", "storage")
	ids := map[string][]string{
		"affinity_group":     {cluster + "/" + add("/clusters/"+cluster+"/affinitygroups", "name", "g")},
		"affinity_label":     {add("/affinitylabels", "name", "l")},
		"bookmark":           {add("/bookmarks", "name", "b", "value", "Vms:")},
		"cluster":            {cluster},
		"cluster_network":    {cluster + "/" + network},
		"datacenter":         {dataCenter},
		"disk":               {e.IDs.TemplateDisk},
		"disk_profile":       {e.List("/diskprofiles")[0].String("id")},
		"external_provider":  {"foreman/" + add("/externalhostproviders", "name", "f", "url", "https://f.example.test")},
		"group":              {add("/groups", "name", "operators@internal-authz")},
		"host":               {host},
		"host_network":       {host + "/" + network},
		"host_pm":            {host + "/" + agent},
		"instance_type":      {e.List("/instancetypes")[0].String("id")},
		"mac_pool":           {e.List("/macpools")[0].String("id")},
		"network":            {network},
		"nic":                {vm + "/" + add("/vms/"+vm+"/nics", "name", "n", "vnic_profile.id", e.IDs.BackendProfile)},
		"permission":         {add("/clusters/"+cluster+"/permissions", "role.id", role, "user.id", user)},
		"qos":                {dataCenter + "/" + qos},
		"quota":              {dataCenter + "/" + add("/datacenters/"+dataCenter+"/quotas", "name", "q")},
		"role":               {role},
		"scheduling_policy":  {e.List("/schedulingpolicies")[0].String("id")},
		"snapshot":           {vm + "/" + add("/vms/"+vm+"/snapshots", "description", "s")},
		"storage_connection": {e.List("/storageconnections")[0].String("id")},
		"storage_domain":     {e.IDs.DataDomain, e.IDs.FastDomain},
		"tag":                {add("/tags", "name", "t")},
		"template":           {e.IDs.Template},
		"user":               {user},
		"vm_pool":            {add("/vmpools", "name", "p", "cluster.id", cluster, "template.id", e.IDs.Template)},
		"vnic_profile":       {e.IDs.BackendProfile},
	}
	var config string
	for typeName, list := range ids {
		for i, id := range list {
			config += fmt.Sprintf("import {\nto = ovirt_%s.n%d\nid = %q\n}\n", typeName, i, id)
		}
	}
	w := e.Workspace().Configure(config)
	w.Run("plan", "-generate-config-out=generated.tf")
	w.Apply().ExpectNoWarning()
	e.ExpectNoWrites()
	w.Plan().ExpectEmpty()
}

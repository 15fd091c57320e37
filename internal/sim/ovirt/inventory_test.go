package ovirt_test

import (
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
)

func TestDataCenterIsBuiltAndTornDown(t *testing.T) {
	e := start(t)
	e.ok("POST /datacenters", `{"name":"lab","local":false}`).as("lab").has("status=uninitialized", "version.minor=8")
	e.get("/datacenters/<lab>?follow=networks,quotas").has("networks.network.0.name=ovirtmgmt",
		"quotas.quota.0.name=Default")
	e.ok("POST /clusters", `{"name":"lab","data_center":{"name":"lab"}}`).as("c").has("cpu.architecture=undefined")
	const vm = `{"name":"first","cluster":{"id":"<c>"},"template":{"name":"Blank"}}`
	e.do("POST /vms", vm).is(400).says("architecture")
	e.ok("POST /hosts", `{"name":"h","address":"192.0.2.1","root_password":"x","cluster":{"name":"lab"}}`).as("h").
		has("status=installing", "root_password=-")
	e.do("POST /vms", vm).is(409).says("Data Center status")
	const domain = `{"name":"lab","type":"data","host":{"name":"h"},` +
		`"storage":{"type":"nfs","address":"192.0.2.2","path":"/lab"}}`
	e.ok("POST /storagedomains", domain).as("sd").has("status=unattached")
	e.ok("POST /datacenters/<lab>/storagedomains", `{"name":"lab"}`).has("status=locked")
	e.get("/datacenters/<lab>/storagedomains/<sd>").has("status=active", "master=true")
	e.get("/storagedomains/<sd>").has("status=-", "data_centers.data_center.0.id=<lab>")

	e.ok("POST /networks", `{"name":"app","data_center":{"id":"<lab>"},"vlan":{"id":20}}`).as("net")
	e.ids["profile"] = e.get("/networks/<net>/vnicprofiles").value("vnic_profile.0.id")
	e.ok("POST /clusters/<c>/networks", `{"id":"<net>"}`).has("required=true")
	e.get("/hosts/<h>").has("status=non_operational")
	e.ok("POST /hosts/<h>/setupnetworks",
		`{"modified_network_attachments":{"network_attachment":[{"network":{"name":"app"},"host_nic":{"name":"eth0"}}]}}`)
	e.ok("POST /vms", vm).as("vm")
	e.ok("POST /vms/<vm>/nics", `{"name":"nic1","vnic_profile":{"id":"<profile>"}}`)
	e.ok("POST /vms/<vm>/diskattachments",
		`{"interface":"virtio","bootable":true,"disk":`+diskBody("lab", `"format":"cow"`)+`}`)
	e.ok("POST /vms/<vm>/start", "{}")
	e.get("/vms/<vm>?follow=reported_devices").has("status=up", "host.id=<h>", "reported_devices.reported_device.#=1")

	e.refuses(
		refusal{"DELETE /datacenters/<lab>", "", 409, "active Data Center"},
		refusal{"DELETE /clusters/<c>", "", 409, "still contains"},
		refusal{"DELETE /hosts/<h>", "", 409, "switch Host to Maintenance"},
		refusal{"DELETE /networks/<net>", "", 409, "logical network is used by"},
		refusal{"DELETE /datacenters/<lab>/storagedomains/<sd>", "", 409, "status is Active"},
		refusal{"POST /datacenters/<lab>/storagedomains/<sd>/deactivate", "{}", 409, "Active VMs"},
		refusal{"DELETE /storagedomains/<sd>", "", 400, "host parameter is missing"},
		refusal{"DELETE /storagedomains/<sd>?host=h", "", 409, "Detach it first"},
	)
	for _, request := range []string{
		"POST /vms/<vm>/stop", "DELETE /vms/<vm>", "DELETE /networks/<net>",
		"POST /datacenters/<lab>/storagedomains/<sd>/deactivate", "DELETE /datacenters/<lab>/storagedomains/<sd>",
		"DELETE /storagedomains/<sd>?host=h",
	} {
		e.ok(request, "{}")
	}
	e.ok("POST /storagedomains", domain).has("id=<sd>") // it was not formatted, so it is imported
	for _, request := range []string{
		"DELETE /storagedomains/<sd>?host=h&format=true", "POST /hosts/<h>/deactivate", "DELETE /hosts/<h>",
		"DELETE /clusters/<c>", "DELETE /datacenters/<lab>",
	} {
		e.ok(request, "{}")
	}
	e.get("/networks").has("network.#=2")
	e.get("/storageconnections").has("storage_connection.#=2")
}

func TestHostLifeCycle(t *testing.T) {
	e := start(t)
	e.runVM("")
	e.ok("POST /hosts/<host1>/deactivate", "{}")
	e.get("/hosts/<host1>").has("status=maintenance")
	e.get("/vms/<vm>").has("status=up", "host.id=<host2>")
	e.ok("POST /hosts/<host1>/install", `{"root_password":"x"}`)
	e.get("/hosts/<host1>").has("status=maintenance")
	e.ok("POST /hosts/<host1>/activate", "{}")
	e.FailNext(ovirt.InstallHost, "no repository")
	e.ok("POST /hosts", `{"name":"h","address":"192.0.2.1","ssh":{"authentication_method":"publickey"}}`).as("h").
		has("cluster.id=<cluster>")
	e.get("/hosts/<h>").has("status=install_failed")
	e.refuses(
		refusal{"POST /hosts", `{"name":"a","address":"a.invalid","root_password":"x"}`, 409, "via SSH has failed"},
		refusal{
			"POST /hosts", `{"name":"a","address":"192.0.2.9","root_password":"wrong"}`, 409,
			"SSH authentication failed",
		},
		refusal{"POST /hosts", `{"name":"a","address":"192.0.2.1","root_password":"x"}`, 409, "same address"},
		refusal{
			"POST /hosts/<host1>/iscsilogin", `{"iscsi":{"address":"san.invalid","target":"iqn.x"}}`, 400,
			"iSCSI connection",
		},
		refusal{"POST /hosts/<host1>/activate", "{}", 409, "already Up"},
		refusal{"PUT /hosts/<host1>", `{"address":"192.0.2.8"}`, 400, "can not be modified"},
		refusal{"PUT /hosts/<host1>", `{"power_management":{"enabled":true}}`, 400, "no Agent"},
		refusal{"POST /hosts/<host1>/fenceagents", `{"type":"ipmilan"}`, 400, "[address, order, username, password]"},
	)
	e.ok("POST /hosts/<host1>/fenceagents",
		`{"type":"ipmilan","address":"192.0.2.5","order":1,"username":"u","password":"p","port":623}`).
		has("password=-", "options.option.0.name=port")
	e.ok("PUT /hosts/<host1>", `{"power_management":{"enabled":true}}`)
	e.ok("POST /hosts/<host1>/fence", `{"fence_type":"status"}`).has("power_management.status=on")
}

func TestHostNetworks(t *testing.T) {
	e := start(t)
	e.ok("POST /networks", `{"name":"store","data_center":{"id":"<dc>"}}`).as("net")
	const setup = "POST /hosts/<host1>/setupnetworks"
	attach := func(nic, more string) string {
		return `"modified_network_attachments":{"network_attachment":[{"network":{"name":"store"},"host_nic":{"name":"` +
			nic + `"}` + more + `}]}`
	}
	bond := func(slave string) string {
		return `"modified_bonds":{"host_nic":[{"name":"bond0","bonding":{"slaves":{"host_nic":[{"name":"eth2"},{"name":"` +
			slave + `"}]}}}]}`
	}
	e.do(setup, "{"+attach("eth2", "")+"}").is(400).says("does not exist in the Host's cluster")
	e.ok("POST /clusters/<cluster>/networks", `{"name":"store","required":false,"usages":{"usage":["vm","migration"]}}`)
	e.get("/clusters/<cluster>/networks").has("network.0.usages.usage=[vm management display default_route]",
		"network.2.usages.usage=[vm migration]")
	e.ids["management"] = e.get("/hosts/<host1>/networkattachments").value("network_attachment.0.id")
	e.refuses(
		refusal{setup, "{" + attach("eth0", "") + "}", 400, "only one network without a VLAN"},
		refusal{setup, "{" + attach("eth9", "") + "}", 400, "does not exist"},
		refusal{
			setup,
			"{" + attach("eth2", `,"ip_address_assignments":{"ip_address_assignment":[{"assignment_method":"static"}]}`) + "}",
			400, "valid address",
		},
		refusal{setup, "{" + bond("eth0") + "}", 400, "be a slave"},
		refusal{"DELETE /hosts/<host1>/networkattachments/<management>", "", 400, "management network"},
	)
	e.FailNext(ovirt.SetupNetworks, "the host went silent")
	e.do(setup, "{"+bond("eth3")+","+attach("bond0", "")+"}").is(400).says("rolled back")
	e.get("/hosts/<host1>/nics").has("host_nic.#=4")
	e.ok(setup, "{"+bond("eth3")+","+attach("bond0", "")+"}")
	e.get("/hosts/<host1>/networkattachments?follow=host_nic").
		has("network_attachment.2.host_nic.name=bond0", "network_attachment.2.host_nic.bonding.slaves.host_nic.#=2")
	e.do(setup, `{"removed_bonds":{"host_nic":[{"name":"bond0"}]}}`).is(400).says("store")
}

// crudCase is a type whose whole life cycle is a POST, a PUT and a DELETE.
type crudCase struct {
	path, body string
	defaults   []string
	update     string
	// duplicate is the status of a second POST of the body.
	duplicate int
}

func TestSimpleTypesSupportCreateUpdateAndDelete(t *testing.T) {
	e := start(t)
	for _, plain := range []crudCase{
		{"/datacenters", `{"name":"x","local":false}`, []string{"quota_mode=disabled"}, `"quota_mode":"audit"`, 409},
		{
			"/clusters", `{"name":"x","data_center":{"id":"<dc>"},"cpu":{"type":"AMD EPYC"}}`,
			[]string{"bios_type=q35_ovmf", "switch_type=legacy"}, `"comment":"c"`, 409,
		},
		{
			"/networks", `{"name":"x","data_center":{"id":"<dc>"}}`, []string{"mtu=0", "usages.usage=[vm]"},
			`"mtu":"9000"`, 409,
		},
		{
			"/vnicprofiles", `{"name":"x","network":{"id":"00000000-0000-0000-0000-000000000009"}}`,
			[]string{"port_mirroring=false"}, `"port_mirroring":"true"`, 409,
		},
		{
			"/macpools", `{"name":"x","ranges":{"range":[{"from":"02:00:00:00:00:00","to":"02:00:00:00:00:ff"}]}}`,
			[]string{"default_pool=false"}, `"allow_duplicates":"true"`, 409,
		},
		{
			"/datacenters/<dc>/qoss", `{"name":"x","type":"cpu","cpu_limit":50,"max_iops":1}`,
			[]string{"max_iops=-", "data_center.id=<dc>"}, `"cpu_limit":"60"`, 400,
		},
		{
			"/datacenters/<dc>/quotas", `{"name":"x","cluster_hard_limit_pct":0}`,
			[]string{"cluster_hard_limit_pct=20"}, `"storage_soft_limit_pct":"70"`, 409,
		},
		{"/diskprofiles", `{"name":"x","storage_domain":{"id":"<data>"}}`, []string{"qos=-"}, `"description":"d"`, 400},
		{"/tags", `{"name":"x"}`, []string{"parent.id=<blank>"}, `"description":"d"`, 409},
		{
			"/clusters/<cluster>/affinitygroups", `{"name":"x","vms_rule":{"enabled":true}}`,
			[]string{"vms_rule.enabled=false", "priority=1"}, `"priority":2.5`, 400,
		},
		{"/affinitylabels", `{"name":"x"}`, []string{"read_only=false"}, `"name":"y"`, 409},
		{"/bookmarks", `{"name":"x","value":"Vms:"}`, nil, `"value":"Hosts:"`, 409},
		{"/schedulingpolicies", `{"name":"x"}`, []string{"locked=false"}, `"description":"d"`, 400},
		{
			"/instancetypes", `{"name":"x","memory":2147483648}`,
			[]string{"memory_policy.max=8589934592", "os.type=-"}, `"description":"d"`, 409,
		},
		{
			"/vmpools", `{"name":"x","cluster":{"id":"<cluster>"},"template":{"id":"<debian>"}}`,
			[]string{"size=1", "type=automatic"}, `"size":"2"`, 409,
		},
		{"/roles", `{"name":"x","permits":{"permit":[{"id":"1300"}]}}`, []string{"mutable=true"}, `"description":"d"`, 409},
		{
			"/storageconnections",
			`{"type":"iscsi","address":"192.0.2.3","port":3260,"target":"iqn.x","password":"p"}`,
			[]string{"password=-"}, `"port":"3261"`, 409,
		},
		{
			"/openstacknetworkproviders", `{"name":"x","url":"https://ovn.example.test","password":"p"}`,
			[]string{"password=-"}, `"auto_sync":"true"`, 409,
		},
		{
			"/externalhostproviders", `{"name":"x","url":"https://foreman.example.test"}`,
			[]string{"requires_authentication=false"}, `"description":"d"`, 409,
		},
	} {
		e.do("POST "+plain.path, "{}").is(400).says("Incomplete parameters")
		e.do("POST "+plain.path, plain.body).is(201).as("x").has(plain.defaults...)
		e.do("POST "+plain.path, plain.body).is(plain.duplicate)
		e.ok("PUT "+plain.path+"/<x>", "{"+plain.update+"}")
		e.get(plain.path + "/<x>").says(strings.Replace(plain.update, `":`, `" : `, 1))
		e.ok("DELETE "+plain.path+"/<x>", "")
		e.do("GET "+plain.path+"/<x>", "").is(404)
	}
	e.get("/vms").has("vm.#=0") // the pool deleted its VMs
}

func TestObjectsInUseOrBuiltInAreProtected(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.ids["profile"] = e.get("/storagedomains/<data>/diskprofiles").value("disk_profile.0.id")
	e.ids["quota"] = e.get("/vms/<vm>").value("quota.id")
	e.ok("POST /openstacknetworkproviders", `{"name":"ovn","url":"https://ovn.example.test"}`).as("ovn")
	e.ok("PUT /clusters/<cluster>", `{"external_network_providers":{"external_provider":[{"name":"ovn"}]}}`)
	e.get("/clusters/<cluster>/externalnetworkproviders").has("external_provider.0.id=<ovn>")
	e.ok("POST /affinitylabels", `{"name":"l"}`).as("label")
	e.ok("POST /affinitylabels/<label>/vms", `{"id":"<vm>"}`)
	e.ok("POST /vmpools", `{"name":"desk-??","size":2,`+
		`"cluster":{"id":"<cluster>"},"template":{"id":"<debian>"}}`).as("pool")
	e.ids["member"] = e.get("/vms?search=pool=desk*").has("vm.1.name=desk-02").value("vm.0.id")
	e.refuses(
		refusal{"DELETE /openstacknetworkproviders/<ovn>", "", 409, "used by: Default"},
		refusal{"DELETE /vnicprofiles/<mgmt>", "", 409, "used by"},
		refusal{"DELETE /networks/00000000-0000-0000-0000-000000000009", "", 400, "management network"},
		refusal{"DELETE /macpools/58ca604b-017d-0374-0220-00000000014e", "", 409, "default"},
		refusal{"DELETE /diskprofiles/<profile>", "", 400, "last profile"},
		refusal{"DELETE /datacenters/<dc>/quotas/<quota>", "", 400, "default"},
		refusal{"DELETE /affinitylabels/<label>", "", 409, "not empty"},
		refusal{"DELETE /roles/00000000-0000-0000-0000-000000000001", "", 409, "read-only"},
		refusal{"DELETE /schedulingpolicies/b4ed2332-a7ac-4d5f-9596-99a439cb2812", "", 400, "locked"},
		refusal{"DELETE /vms/<member>", "", 409, "attached to a VM-Pool"},
		refusal{"PUT /vmpools/<pool>", `{"size":1}`, 400, "cannot be decreased"},
		refusal{"PUT /clusters/<cluster>", `{"version":{"major":4,"minor":6}}`, 400, "lower than its Data Center"},
		refusal{"PUT /storagedomains/<data>", `{"storage":{"path":"/elsewhere"}}`, 400, "can be changed"},
		refusal{
			"POST /macpools",
			`{"name":"m","ranges":{"range":[{"from":"56:6f:00:00:00:00","to":"56:6f:ff:00:00:00"}]}}`, 409,
			"overlaps",
		},
		refusal{"POST /networks", `{"name":"bond1","data_center":{"id":"<dc>"}}`, 400, "bond"},
		refusal{"POST /roles", `{"name":"r","permits":{"permit":[{"id":"100"}]}}`, 400, "administrative permit"},
	)
}

func TestDeletingATagDeletesItsDescendants(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.ok("POST /tags", `{"name":"env"}`).as("env")
	e.ok("POST /tags", `{"name":"prod","parent":{"name":"env"}}`).as("prod")
	e.ok("POST /vms/<vm>/tags", `{"name":"prod"}`).has("id=<prod>", "vm.id=<vm>")
	e.get("/vms?search=tag=env").has("vm.#=1")
	e.do("PUT /tags/<env>", `{"parent":{"id":"<prod>"}}`).is(400)
	e.ok("DELETE /tags/<env>", "")
	e.get("/vms/<vm>/tags").has("tag.#=0")
}

func TestEnforcedPolicies(t *testing.T) {
	e := start(t)
	e.ok("POST /datacenters/<dc>/quotas", `{"name":"small"}`).as("quota")
	e.do("POST /datacenters/<dc>/quotas/<quota>/quotaclusterlimits", `{"vcpu_limit":1}`).is(200).has("id=<quota>")
	e.ok("PUT /datacenters/<dc>", `{"quota_mode":"enabled"}`)
	e.newVM(`"quota":{"id":"<quota>"},"cpu":{"topology":{"cores":2}}`)
	e.do("POST /vms/<vm>/start", "{}").is(409).says("insufficient cluster resources")

	e.ok("POST /clusters/<cluster>/affinitygroups",
		`{"name":"apart","vms_rule":{"positive":false,"enforcing":true}}`).as("group").has("vms_rule.enabled=true")
	for _, name := range []string{"a", "b"} {
		e.ok("POST /vms", vmBody(name, `"placement_policy":{"hosts":{"host":[{"id":"<host1>"}]}}`)).as(name)
		e.ok("POST /clusters/<cluster>/affinitygroups/<group>/vms", `{"id":"<`+name+`>"}`)
		e.ok("POST /vms/<"+name+">/start", "{}")
	}
	e.get("/hosts/<host2>").has("summary.active=1")
	e.do("POST /clusters/<cluster>/affinitygroups/<group>/vms", `{"id":"<a>"}`).is(400).says("Duplicate")
}

func TestUsersAndPermissions(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.ok("POST /users", `{"user_name":"developer@internal-authz"}`).as("user")
	e.ok("POST /users", `{"user_name":"developer","domain":{"name":"internal-authz"}}`).has("id=<user>")
	e.ok("POST /groups", `{"name":"developers@internal-authz"}`).as("group")
	const grant = `{"role":{"name":"UserRole"},"group":{"id":"<group>"}}`
	e.ok("POST /clusters/<cluster>/permissions", grant).as("permission").has("cluster.id=<cluster>")
	e.ok("POST /clusters/<cluster>/permissions", grant).has("id=<permission>")
	e.get("/permissions/<permission>").has("cluster.id=<cluster>")
	e.get("/vms/<vm>/permissions/<permission>").has("vm.id=<vm>", "cluster=-")

	developer := e.loggedInAs("developer@internal")
	developer.ok("POST /vms/<vm>/start", "{}")
	developer.do("PUT /vms/<vm>", `{"comment":"x"}`).is(403)
	e.ids["admin"] = e.get("").value("authenticated_user.id")
	e.ids["super"] = e.get("/permissions").value("permission.0.id")
	e.refuses(
		refusal{"POST /users", `{"user_name":"nobody@internal-authz"}`, 400, "No such user"},
		refusal{"POST /users", `{"user_name":"developer@internal"}`, 400, "No such user"},
		refusal{"DELETE /users/<admin>", "", 409, "own account"},
		refusal{"DELETE /permissions/<super>", "", 409, "last SuperUser"},
	)
	e.ok("DELETE /groups/<group>", "")
	developer.do("GET /vms", "").is(401)
}

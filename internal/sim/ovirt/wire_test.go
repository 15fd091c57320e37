package ovirt_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/spec"
)

func TestLogin(t *testing.T) {
	e := start(t)
	form := e.with("Content-Type", "application/x-www-form-urlencoded")
	url := e.URL() + "/ovirt-engine/sso/oauth/token"
	const login = "grant_type=password&username=admin@internal&password="
	form.send("POST", url, login+"no&scope=ovirt-app-api").is(400).has("error_code=access_denied")
	form.send("POST", url, login+"no&scope=other").is(400).has("error=access_denied", "error_code=-")
	form.send("POST", url, "grant_type=password&scope=ovirt-app-api&username=admin&password=x").is(400).
		says("No valid profile")
	form.with("Accept", "application/json, */*").send("POST", url, login+ovirt.Password+"&scope=ovirt-app-api").
		is(400).says("Accept Header")

	token := form.send("POST", url, login+ovirt.Password+"&scope=ovirt-app-api").has("exp=9223372036854775807").
		value("access_token")
	bearer := e.with("Authorization", "Bearer "+token)
	bearer.get("").has("product_info.version.minor=5", "summary.hosts.active=2")
	e.with("Authorization", "bearer "+token).do("GET ", "").is(401)
	e.ExpireTokens()
	expect(t, "challenge", bearer.do("GET /vms", "").is(401).says("<html>").header.Get("WWW-Authenticate"),
		`Basic realm="RESTAPI"`)
	e.loggedInAs("auditor@internal").do("GET ", "").is(401).says("not authorized to perform login")
	expect(t, "writes", len(e.Writes()), 0)
}

func TestJSONQuirks(t *testing.T) {
	e := start(t)
	e.get("/vms").says("{ }")
	e.ok("POST /vms", vmBody("a", `"memory":2147483649,"stateless":"1","type":"DESKTOP","comment":null,"status":"up"`)).
		as("vm").
		says(`"memory" : "2147483648"`).says(`"stateless" : "true"`).has("type=desktop",
		"cluster.href=/ovirt-engine/api/clusters/<cluster>", "cluster.name=-")
	e.get("/vms/<vm>").has("status=down", "console=-", "initialization=-").says(`"creation_time" : 1`)
	e.get("/vms/<vm>?all_content=yes").has("console.enabled=false", "initialization.configuration.type=ovf")
	e.get("/vms/<vm>?all_content=perhaps").has("console=-")
	e.refuses(
		refusal{"POST /vms", vmBody("b", `"colour":"red"`), 400, "Request syntactically incorrect."},
		refusal{"POST /vms", vmBody("b", `"type":"laptop"`), 400, "Request syntactically incorrect."},
		refusal{"POST /vms", vmBody("b", `"memory":"lots"`), 400, "Request syntactically incorrect."},
		refusal{"POST /vms", `{"cluster":{"id":"<cluster>"},"template":{"id":"<blank>"}}`, 400, "Vm [name] required for add"},
		refusal{"POST /vms", `{"name":"b","cluster":{"id":"x"},"template":{"id":"<blank>"}}`, 400, "Invalid UUID"},
		refusal{"POST /vms", `{"name":"b","cluster":{"name":"None"},"template":{"id":"<blank>"}}`, 404, "Entity not found"},
		refusal{"PUT /vms/<vm>", `{"id":"<blank>"}`, 409, "immutability constraint"},
		refusal{"GET /vms/<vm>/statistics", "", 501, "does not model"},
		refusal{"POST /vms/<vm>/export", "{}", 501, "does not model"},
		refusal{"GET /nothing", "", 404, ""},
		refusal{"GET /v3/vms", "", 400, ""},
		refusal{"DELETE /vms", "", 405, ""},
	)
	expect(t, "body of a 404", e.do("GET /vms/<blank>", "").is(404).text, "")
	e.ok("PUT /vms/<vm>?async=true", `{"name":"not valid"}`).has("name=a")
}

func TestXML(t *testing.T) {
	e := start(t).with("Accept", "*/*").with("Content-Type", "application/xml")
	e.do("POST /vms", `<vm><name>x</name><description>a &amp; b</description>`+
		`<cluster id="<cluster>"/><template><name>Blank</name></template>
		<os><boot><devices><device>cdrom</device><device>hd</device></devices></boot></os></vm>`).is(201).
		says(`<cluster href="/ovirt-engine/api/clusters/<cluster>" id="<cluster>"/>`).
		says("<device>cdrom</device>").says("a &amp; b")
	e.get("/schedulingpolicies").says("<scheduling_policies>")
	e.do("POST /tags", `<tag><colour/></tag>`).is(400).says("<fault>")
}

func TestOlderEngineLacksNewerFields(t *testing.T) {
	e := startWith(t, ovirt.Options{Options: server.Options{EngineVersion: "4.4"}})
	e.get("").has("product_info.version.minor=4")
	e.get("/clusters/<cluster>").has("version.minor=6", "bios_type=q35_sea_bios")
	e.newVM("")
	e.get("/vms/<vm>").has("cpu_pinning_policy=-", "display.disconnect_action_delay=-")
	e.refuses(
		refusal{"PUT /vms/<vm>", `{"cpu_pinning_policy":"none"}`, 400, "syntactically incorrect"},
		refusal{"POST /vms/<vm>/nics", `{"name":"n","interface":"e1000e"}`, 400, "syntactically incorrect"},
		refusal{"GET /vms/<vm>/mediateddevices", "", 404, ""},
	)
	_, err := ovirt.New(ovirt.Options{Options: server.Options{EngineVersion: "3.6"}})
	if err == nil || !strings.Contains(err.Error(), "4.4.10") {
		t.Errorf("an unknown version must list the known ones, got %v", err)
	}
}

func TestVendorFieldsAreStored(t *testing.T) {
	data, err := json.Marshal(spec.Ovirt())
	if err != nil {
		t.Fatal(err)
	}
	api, err := spec.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Tag", "Vm", "Disk"} {
		api.Components.Schemas[name].Properties["colour"] = &spec.Schema{Type: spec.String}
	}
	e := startWith(t, ovirt.Options{API: api, Product: "Vendor"})
	e.get("").has("product_info.name=Vendor")
	const red = `"colour":"red"`
	bodies := map[string]string{
		"/tags": `{"name":"t",` + red + "}", "/vms": vmBody("a", red),
		"/disks": diskBody("data", `"format":"cow",`+red),
	}
	for path, body := range bodies {
		e.ok("POST "+path, body).as("x").has("colour=red")
		e.ok("PUT "+path+"/<x>", `{"colour":"blue"}`)
		e.get(path + "/<x>").has("colour=blue")
	}
}

func TestSearch(t *testing.T) {
	e := startWith(t, ovirt.Options{Options: server.Options{VMs: 12}})
	for search, count := range map[string]string{
		"name=VM-0001": "1", "name=VM-0001&case_sensitive=true": "0", "name=vm-001*": "3", "name=vm_0001": "0",
		`name="vm-0002"`:               "1",
		"name=vm-0001 or name=vm-0002": "2", "status=up and name!=vm-0001": "11",
		"cluster=Default datacenter=Default": "12", "0003": "1",
		"name=it's": "0", "colour=red": "0", "name=": "0", "sortby name page 3&max=5": "2",
	} {
		e.get("/vms?search=" + search).has("vm.#=" + count)
	}
	e.get("/vms;max=1?search=sortby name desc").has("vm.#=1", "vm.0.name=vm-0012")
	e.get("/vnicprofiles?search=name=backend").has("vnic_profile.#=2")
}

func TestFollow(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.get("/vms?follow=disk_attachments.disk,nics.vnic_profile,tags").
		has("vm.0.disk_attachments.disk_attachment.0.disk.alias=debian-12", "vm.0.nics.nic.0.vnic_profile.name=ovirtmgmt",
			"vm.0.tags=map[]")
	for _, name := range []string{"host", "nothing", "disk_attachments.disk.storage_domains"} {
		e.do("GET /vms/<vm>?follow="+name, "").is(500).says("<html>")
	}
}

func TestJobsAndEventsExplainAFailure(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.FailNext(ovirt.StartVM, "no firmware")
	started := e.with("Correlation-Id", "my id!").ok("POST /vms/<vm>/start", `{"use_cloud_init":false}`).
		has("status=complete", "use_cloud_init=false")
	expect(t, "correlation id", started.header.Get("Correlation-Id"), "myid")
	e.get("/vms/<vm>").has("status=down")
	e.get("/jobs?search=correlation_id=myid").has("job.#=1", "job.0.status=failed", "job.0.id="+started.value("job.id"))
	e.get("/events?search=correlation_id=myid").has("event.0.code=54", "event.0.severity=error",
		"event.0.vm.name=web").says("no firmware")

	e.with("Correlation-Id", "refused").do("POST /vms/<vm>/suspend", "{}").is(409).
		has("status=failed", "fault.detail=[Cannot hibernate VM. VM is not up.]")
	e.get("/jobs?search=correlation_id=refused").has("job.0.status=failed")
}

func TestNonAdministratorHasLimitedAccess(t *testing.T) {
	e := start(t)
	e.newVM("")
	user := e.loggedInAs(e.AddUser("tenant")["OVIRT_USERNAME"])
	user.get("/vms").has("vm.#=0")
	user.get("/templates?follow=disk_attachments.disk").
		has("template.#=2", "template.1.disk_attachments.disk_attachment=-")
	user.ok("POST /vms", vmBody("mine", "")).as("mine").has("placement_policy=-")
	user.ok("POST /vms/<mine>/diskattachments", `{"interface":"virtio","disk":`+diskBody("data", `"format":"cow"`)+`}`)
	user.ok("POST /vms/<mine>/nics", `{"name":"nic2","vnic_profile":{"id":"<backend>"}}`)
	job := user.ok("POST /vms/<mine>/start", "{}").value("job.id")
	user.get("/jobs/" + job).has("status=finished")
	user.get("/vms/<mine>?follow=disk_attachments.disk").has("status=up", "host=-")
	user.refuses(
		refusal{"GET /vms/<vm>", "", 404, ""},
		refusal{"GET /tags", "", 400, "insufficient permissions"},
		refusal{"GET /jobs", "", 400, "insufficient permissions"},
		refusal{"GET /vms?filter=false", "", 400, "insufficient permissions"},
		refusal{"GET /vms/<mine>?follow=tags", "", 500, "<html>"},
		refusal{"POST /tags", `{"name":"t"}`, 403, "not authorized"},
		refusal{"POST /vms/<mine>/migrate", "{}", 403, "not authorized"},
	)
	e.ids["grant"] = e.get("/users/" + user.get("").value("authenticated_user.id") +
		"/permissions").value("permission.1.id")
	e.ok("DELETE /vms/<mine>/permissions/<grant>", "")
	user.do("GET /vms/<mine>", "").is(404)
}

func TestEngineFaults(t *testing.T) {
	e := start(t)
	e.Inject(server.Rule{Method: http.MethodPost, Fault: ovirt.Locked()})
	e.do("POST /tags", `{"name":"t"}`).is(409).says("Related operation is currently in progress")
	e.Inject(server.Rule{Fault: ovirt.InvalidGrantPage()})
	e.do("GET /tags", "").is(401).says("invalid_grant")
	e.get("/tags").has("tag.#=1")
}

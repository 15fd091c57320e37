package ovirt_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestClusterUpdateResetsOrIgnoresFieldsSentAlone(t *testing.T) {
	e := start(t)
	const update = "PUT /clusters/<cluster>"
	e.ok(update, `{"fencing_policy":{"enabled":false},"memory_policy":{"transparent_hugepages":{"enabled":false}}}`)
	e.ok(update, `{"fencing_policy":{"skip_if_gluster_bricks_up":true},`+
		`"memory_policy":{"over_commit":{"percent":150}}}`).
		has("fencing_policy.enabled=true", "memory_policy.transparent_hugepages.enabled=true")
	e.do(update, `{"fencing_policy":{"skip_if_connectivity_broken":{"threshold":25}}}`).is(500)
	e.ok(update, `{"log_max_memory_used_threshold":50,"migration":{"bandwidth":{"custom_value":5}}}`).
		has("log_max_memory_used_threshold=95", "migration.bandwidth.custom_value=-")
	e.ok(update, `{"custom_scheduling_policy_properties":{"property":[{"name":"Unknown","value":"1"}]}}`).
		has("custom_scheduling_policy_properties.property.#=2")
}

func TestPolicyTakesOnlyThePropertiesOfItsUnits(t *testing.T) {
	e := start(t)
	const tuned = `{"name":"p","properties":{"property":[{"name":"HighUtilization","value":"70"}]}}`
	e.do("POST /schedulingpolicies", tuned).is(400).says("The keys are: HighUtilization")
	e.ok("POST /schedulingpolicies", `{"name":"p"}`).as("policy")
	e.ids["unit"] = "7db4ab05-81ab-42e8-868a-aee2df483ed2"
	e.ok("POST /schedulingpolicies/<policy>/balances", `{"scheduling_policy_unit":{"id":"<unit>"}}`)
	e.ok("PUT /schedulingpolicies/<policy>", tuned)
	e.do("DELETE /schedulingpolicies/<policy>/balances/<unit>", "").is(400)
}

func TestChosenDiskIDsAndMissingSnapshotsDependOnTheVersion(t *testing.T) {
	const (
		diskID  = `"format":"cow","id":"11111111-1111-1111-1111-111111111111"`
		imageID = "22222222-2222-2222-2222-222222222222"
	)
	for version, want := range map[string]struct {
		repeatedID int
		hasFault   bool
	}{"4.4": {201, false}, "4.5": {409, true}} {
		t.Run(version, func(t *testing.T) {
			e := startWith(t, ovirt.Options{Options: server.Options{EngineVersion: version}})
			withBoth := diskBody("data", diskID+`,"image_id":"`+imageID+`"`)
			e.ok("POST /disks", withBoth).has("image_id=" + imageID)
			e.do("POST /disks", withBoth).is(409).says("Images already exists")
			e.do("POST /disks", diskBody("data", diskID)).is(want.repeatedID)
			e.newVM("")
			missing := e.do("GET /vms/<vm>/snapshots/"+imageID, "").is(404)
			expect(t, "the 404 has a fault", missing.text != "", want.hasFault)
			e.do("GET /clusters/<cluster>/affinitygroups/"+imageID+"/vms", "").is(404).says("Entity not found")
		})
	}
}

func TestWhoUsesADiskIsShownOnlyToAdministrators(t *testing.T) {
	e := start(t)
	e.newVM("")
	e.ok("POST /vms/<vm>/snapshots", `{"description":"backup"}`).as("snapshot")
	e.ok("POST /vms", vmBody("appliance", "")).as("appliance")
	e.ok("POST /vms/<appliance>/diskattachments",
		`{"interface":"virtio","disk":{"id":"<root>","snapshot":{"id":"<snapshot>"}}}`)
	e.get("/disks/<root>?all_content=true").has("vms.vm.#=2")
	e.get("/disks?all_content=true&search=id=<root>").has("disk.0.vms=-")

	filtered := e.with("Filter", "true")
	filtered.get("/disks/<root>?all_content=true").has("vms=-")
	filtered.get("/disks?search=id=<root> and number_of_vms%3E1").has("disk.#=1")
	filtered.get("/templates/<debian>/diskattachments").has("disk_attachment=-")
	filtered.get("/storagedomains/<data>").has("data_centers=-")

	e.do("DELETE /vms/<vm>", "").is(409).says("attached to other VMs")
	e.ok("DELETE /vms/<appliance>", "")
	e.get("/disks/<root>?all_content=true").has("vms.vm.#=1")
}

func TestBlockVolumeOverTheInitialSizeLimitDisappears(t *testing.T) {
	e := start(t)
	e.ok("POST /disks", diskBody("fast", `"format":"cow","initial_size":1207959552`)).as("fits")
	e.ok("POST /disks", diskBody("fast", `"format":"cow","initial_size":1207959553`)).as("over")
	e.get("/disks/<fits>").has("status=ok")
	e.do("GET /disks/<over>", "").is(404)
}

func TestSessionLimitRefusesATokenUntilAnotherLogsOut(t *testing.T) {
	e := start(t)
	e.SetSessionLimit(1)
	form := e.with("Content-Type", "application/x-www-form-urlencoded")
	logIn := func() string {
		values := url.Values{
			"grant_type": {"password"}, "scope": {"ovirt-app-api"},
			"username": {ovirt.Username}, "password": {ovirt.Password},
		}
		return form.send(http.MethodPost, e.URL()+"/ovirt-engine/sso/oauth/token", values.Encode()).value("access_token")
	}
	first, second := logIn(), e.with("Authorization", "Bearer "+logIn())
	e.with("Authorization", "Bearer "+first).get("/vms")
	second.do("GET /vms", "").is(401).says("maximum number of allowed sessions 1 is exceeded")
	for range 2 {
		form.send(http.MethodPost, e.URL()+"/ovirt-engine/services/sso-logout", "scope=&token="+first).has("error=-")
	}
	second.get("/vms")
	expect(t, "sessions", e.Sessions(), 1)
}

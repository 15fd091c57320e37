package vm_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
)

func example(t *testing.T) string {
	t.Helper()
	return acctest.File(t, "examples", "resources", "ovirt_vm", "resource.tf")
}

func TestExampleIsCreatedImportedAndDestroyed(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	const web = "ovirt_vm.web"
	// An import cannot know the configuration's keys, how it writes sizes, or what it waits for.
	notImported := []string{"disks", "owned_disk_ids", "destroy_effects", "nics", "memory", "wait_for_ip"}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: e.Provider().Factories(t),
		Steps: []resource.TestStep{
			{Config: example(t), Check: resource.ComposeAggregateTestCheckFunc(
				resource.TestMatchOutput("ip", regexp.MustCompile(`^10\.`)),
				resource.TestCheckResourceAttr(web, "memory", "2GiB"),
				resource.TestCheckResourceAttr(web, "disks.root.actual_size", fmt.Sprint(20*gib)),
				func(state *terraform.State) error {
					boots := e.History(state.RootModule().Resources[web].Primary.ID).Boots
					if len(boots) != 1 {
						return fmt.Errorf("the guest booted %d times", len(boots))
					}
					boot := boots[0]
					hasDisks := len(boot.DiskSizes) == 2 && boot.DiskSizes["web_data"] == 50*gib
					if boot.Cores != 2 || boot.Memory != 2*gib || !hasDisks {
						return fmt.Errorf("the guest booted with %+v", boots)
					}
					return nil
				},
			)},
			{
				ResourceName:            web,
				ImportState:             true,
				ImportStateId:           "web",
				ImportStateVerify:       true,
				ImportStateVerifyIgnore: notImported,
			},
		},
		CheckDestroy: func(*terraform.State) error {
			if vms, disks := e.List("/vms"), e.List("/disks"); len(vms) != 0 || len(disks) != 1 {
				return fmt.Errorf("%d VMs and %d disks are left, want only the template's disk", len(vms), len(disks))
			}
			return nil
		},
	})
}

func TestExampleWorksOnTheOldestEngineAndForAPlainUser(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, version string
		admin         bool
	}{{"oldest", "4.4", true}, {"non-administrator", "", false}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			e := ovirttest.New(t, server.Options{EngineVersion: c.version})
			provider := e.Provider()
			if !c.admin {
				provider.Env = e.AddUser("dana")
			}
			r := newRigWith(t, e, provider)
			r.Converge(example(t)).ExpectNoWarning()
			g := r.guest("web")
			g.expectEngine(fields{
				"status":                         "up",
				"cpu.topology.cores":             2,
				"disk.#":                         2,
				"disk.web_data.provisioned_size": 50 * gib,
				"nic.#":                          1,
			})
			if !strings.HasPrefix(r.Output("ip"), "10.") {
				t.Errorf("the address is %q", r.Output("ip"))
			}
			if c.admin {
				r.useWeb(`cpu_pinning_policy = "dedicated"`).TryPlan().ExpectError("lacks cpu_pinning_policy", "4.5")
			} else {
				r.useWeb(`placement_policy_affinity = "pinned"`).TryPlan().ExpectError("administrator", "placement_policy_affinity")
			}
			r.Configure(example(t)).Destroy().ExpectWarning(`Destroying VM "web"`, "web_data")
			r.engine.ExpectCount("/vms", 0)
			r.engine.ExpectCount("/disks", 1)
		})
	}
}

func TestMissingVMLooksLikeALostPermission(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	provider := e.Provider()
	provider.Env = e.AddUser("dana")
	r := newRigWith(t, e, provider)
	r.useWeb("").Apply()
	r.guest("web").request("DELETE", "", "")
	r.Plan().ExpectOnly("ovirt_vm.web", "create").ExpectWarning(`VM "web"`, "permission")
}

var anyID = regexp.MustCompile(`[0-9a-f-]{36}`)

// takeRequests returns the logged API requests, sorted and with "*" for each ID, and resets the log.
func (r *rig) takeRequests() []string {
	var requests []string
	for _, request := range r.engine.Requests() {
		if path, ok := strings.CutPrefix(request.Path, "/ovirt-engine/api"); ok {
			requests = append(requests, request.Method+" "+anyID.ReplaceAllString(path, "*"))
		}
	}
	r.engine.ResetRequests()
	slices.Sort(requests)
	return requests
}

func (r *rig) expectRequests(got []string, want ...string) {
	r.T.Helper()
	slices.Sort(want)
	if !slices.Equal(got, want) {
		r.T.Errorf("the requests were\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestRequestCounts(t *testing.T) {
	t.Parallel()
	// The other VMs cost nothing: none of the expected requests is a listing.
	r := newRig(t, server.Options{VMs: 1000})
	// Every read finds the engine's work done, so each wait takes one poll.
	r.engine.Inject(server.Rule{Method: "GET", Times: server.Always, Fault: server.Before(r.engine.WaitIdle)})
	r.useWeb(running + withNIC + `wait_for_ip = true
		disks = { root = { bootable = true, size = "20GiB" }, data = { size = "1GiB" } }`).Plan()
	planning := []string{
		"GET ", "GET /clusters/*", "GET /templates/*", "GET /templates/*/diskattachments", "GET /vnicprofiles/*",
	}
	r.expectRequests(r.takeRequests(), planning...)
	r.ApplyPlan()
	r.expectRequests(r.takeRequests(), append(planning, // Core plans again.
		"POST /vms", "GET /vms/*",
		"PUT /disks/*", "GET /disks/*",
		"POST /disks", "GET /disks/*", "POST /vms/*/diskattachments",
		"POST /vms/*/start", "GET /vms/*", "GET /vms/*/reporteddevices",
		"GET /vms/*")...)

	r.useWeb(running + `restart = "never"
		disks = { for i in range(6) : "d${i}" => { size = "1GiB" } }
		nics  = { for i in range(4) : "nic${i}" => { vnic_profile_id = "$mgmt" } }`).Apply()
	r.takeRequests()
	r.Plan().ExpectEmpty()
	r.expectRequests(r.takeRequests(), "GET ", "GET /vms/*")

	r.guest("web").request("PUT", "?next_run=true", `{"cpu": {"topology": {"cores": 4}}}`)
	r.Plan().ExpectEmpty()
	r.expectRequests(r.takeRequests(), "GET ", "GET /vms/*", "GET /vms/*")
}

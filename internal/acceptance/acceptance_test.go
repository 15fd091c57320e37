package acceptance

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/virtform/virtform/internal/acctest"
)

// callLimit bounds what a test itself asks of the engine.
const callLimit = 5 * time.Minute

// onRealEngine reports whether the tests were aimed at an engine.
func onRealEngine() bool { return os.Getenv("TF_ACC") != "" }

// aim gives the provider with the process's variables, or else that of a new simulator.
func aim(t *testing.T, live acctest.Provider, address string, simulated func() acctest.Provider) acctest.Provider {
	t.Helper()
	switch {
	case !onRealEngine():
		return simulated()
	case os.Getenv("OVIRT_URL") == "" && os.Getenv("PROXMOX_VE_ENDPOINT") == "":
		t.Fatal("TF_ACC is set, and neither OVIRT_URL nor PROXMOX_VE_ENDPOINT is; see docs/check.md")
	case os.Getenv(address) == "":
		t.Skip(address + " is not set")
	}
	live.Env = map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		live.Env[name] = value
	}
	return live
}

// connect gives the client with which a test looks at the engine, and meddles.
func connect[C any](t *testing.T, p acctest.Provider, connect func(getenv func(string) string, diags *diag.Diagnostics) C) C {
	t.Helper()
	var diags diag.Diagnostics
	client := connect(func(name string) string { return p.Env[name] }, &diags)
	if diags.HasError() {
		t.Fatal(diags)
	}
	return client
}

// inventory gives the name of something that the engine must have.
func inventory(p acctest.Provider, variable, simulated string) string {
	return cmp.Or(p.Env["VIRTFORM_ACC_"+variable], simulated)
}

func uniqueName() string { return "virtform-acc-" + strings.ToLower(rand.Text()[:8]) }

// shape is what the tests declare of a VM, and then expect on the engine.
type shape struct {
	description string
	diskGiB     int64
	running     bool
}

// mainJob is a VM's life on one engine. Each function gets the id from state,
// so a test can reach no other VM.
type mainJob struct {
	provider acctest.Provider
	address  string
	config   func(shape) string
	read     func(ctx context.Context, id string) (shape, error)
	// meddle changes the description and cuts the power.
	meddle func(ctx context.Context, id string) error
	gone   func(ctx context.Context, id string) (bool, error)
	// importID turns an id into the one to import by.
	importID func(id string) string
	// unimported lists the prefixes of attributes that only a configuration knows.
	unimported []string
}

// run creates, updates, repairs, imports and destroys the VM. The library expects an empty plan after each apply.
func (j mainJob) run(t *testing.T) {
	var id string
	bounded := func(call func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(t.Context(), callLimit)
		defer cancel()
		return call(ctx)
	}
	apply := func(want shape, action plancheck.ResourceActionType) resource.TestStep {
		return resource.TestStep{
			Config:           j.config(want),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(j.address, action)}},
			Check: resource.ComposeTestCheckFunc(
				resource.TestCheckResourceAttr(j.address, "restart_count", "0"),
				resource.TestCheckResourceAttrWith(j.address, "id", func(stored string) error {
					id = stored
					return bounded(func(ctx context.Context) error { return j.expect(ctx, id, want) })
				})),
		}
	}
	updated := shape{"updated by a test", 2, true}
	repair := apply(updated, plancheck.ResourceActionUpdate)
	repair.PreConfig = func() {
		if err := bounded(func(ctx context.Context) error { return j.meddle(ctx, id) }); err != nil {
			t.Fatal(err)
		}
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: j.provider.Factories(t),
		Steps: []resource.TestStep{
			apply(shape{"made by a test", 1, true}, plancheck.ResourceActionCreate),
			apply(updated, plancheck.ResourceActionUpdate),
			repair,
			{
				ResourceName: j.address, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: j.unimported,
				ImportStateIdFunc: func(*terraform.State) (string, error) { return j.importID(id), nil },
			},
		},
		CheckDestroy: func(*terraform.State) error {
			return bounded(func(ctx context.Context) error { return j.expectGone(ctx, id) })
		},
	})
}

func (j mainJob) expect(ctx context.Context, id string, want shape) error {
	got, err := j.read(ctx, id)
	if err == nil && got != want {
		err = fmt.Errorf("the engine has %+v, want %+v", got, want)
	}
	return err
}

func (j mainJob) expectGone(ctx context.Context, id string) error {
	if id == "" {
		return nil // the first apply failed, and has said why
	}
	gone, err := j.gone(ctx, id)
	if err == nil && !gone {
		err = fmt.Errorf("VM %s outlived destroy", id)
	}
	return err
}

package acceptance

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// This runs the package as "make testacc" does, with a simulator for the engine.
func TestRunOnAnEngineSkipsCleansUpAndEndsWithASafeTable(t *testing.T) {
	if onRealEngine() {
		t.Skip("it tests the runner, and needs no engine")
	}
	t.Parallel()
	e := pvetest.New(t)
	refusal := server.Respond(500, "application/json", `{"data":null,"message":"refused on secret-host"}`)
	e.Inject(server.Rule{Method: "POST", Path: "/firewall/rules$", Times: server.Always, Fault: refusal})
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestAcc/(firewall|container)")
	cmd.Env = []string{"TF_ACC=1", "TF_ACC_TERRAFORM_PATH=" + acctest.CLI(t)}
	for _, variable := range os.Environ() {
		// The developer's own engine must never be reached from here.
		if !engineVariable.MatchString(variable) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	private := []string{"secret-host", "127.0.0.1", "virtform-acc-", "admin@"}
	for name, value := range e.Provider().Env {
		if name != "HOME" {
			cmd.Env = append(cmd.Env, name+"="+value)
			private = append(private, value)
		}
	}
	output, err := cmd.CombinedOutput()
	log, table, _ := strings.Cut(string(output), "This table is safe")
	if err == nil || !strings.Contains(log, "secret-host") {
		t.Fatalf("the refusal must fail the run, and be in its log: %v\n%s", err, output)
	}
	rows := strings.Join(strings.Fields(table), " ")
	for _, want := range []string{
		"ovirt all all skipped: OVIRT_URL is not set",
		"container create skipped: VIRTFORM_ACC_CONTAINER_TEMPLATE_URL is not set",
		"rules of a VM FAIL", "insert a rule not run", "firewall destroy ok",
	} {
		if !strings.Contains(rows, want) {
			t.Errorf("the table lacks %q:\n%s", want, output)
		}
	}
	for _, text := range private {
		if strings.Contains(table, text) {
			t.Errorf("the table holds %q", text)
		}
	}
	if guests := e.Guests(); len(guests) > 0 {
		t.Errorf("the failed run left %v", guests)
	}
}

var engineVariable = regexp.MustCompile(`^(OVIRT_|PROXMOX_VE_|PM_VE_|VIRTFORM_ACC_)`)

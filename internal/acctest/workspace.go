package acctest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/effect"
)

const defaultCommandLimit = 4 * time.Minute

// Workspace is a folder in which tofu runs. Its methods fail the test when the
// command fails, except for those whose names start with Try.
type Workspace struct {
	T        testing.TB
	Dir      string
	Provider Provider
	// CommandLimit ends a command that hangs, so that its test fails with its output. Zero means 4 minutes.
	CommandLimit time.Duration

	// program is the path of the CLI to run instead of tofu; see [Workspace.UseTerraform].
	program  string
	attach   string
	server   *CrossCheck
	observer *observer
	// running is the command that Try is running, if any.
	running atomic.Pointer[run]
	// unfinished has the effects of the last apply, if it failed.
	unfinished effect.List
	// leftovers has a deletion for each object that failed rebuilds have created.
	leftovers effect.List
}

// New makes an empty workspace that requires the provider.
func New(t testing.TB, p Provider) *Workspace {
	t.Helper()
	w := &Workspace{T: t, Dir: t.TempDir(), Provider: p}
	w.startProvider()
	const versions = "terraform {\n  required_providers {\n    %s = { source = %q }\n  }\n}\n"
	w.WriteFile("versions.tf", fmt.Sprintf(versions, p.Name, p.Address()))
	return w
}

// startProvider serves a new provider to the commands that follow.
func (w *Workspace) startProvider() {
	w.T.Helper()
	w.server = NewCrossCheck(w.Provider.Server())
	w.observer = newObserver(w.server, &w.running)
	w.attach = w.Provider.attach(w.T, w.observer)
}

// WriteFile writes a file by its path in the workspace.
func (w *Workspace) WriteFile(name, content string) {
	w.T.Helper()
	path := filepath.Join(w.Dir, name)
	check(w.T, os.MkdirAll(filepath.Dir(path), 0o750))
	check(w.T, os.WriteFile(path, []byte(content), 0o600))
}

// ReadFile reads a file by its path in the workspace.
func (w *Workspace) ReadFile(name string) string {
	w.T.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	check(w.T, err)
	return string(data)
}

// Configure replaces the configuration. If it has a required_providers block, that block
// replaces the workspace's own.
func (w *Workspace) Configure(config string) *Workspace {
	w.T.Helper()
	if strings.Contains(config, "required_providers") {
		w.WriteFile("versions.tf", "")
	}
	w.WriteFile("main.tf", config)
	return w
}

// Command prepares a tofu command, for tests that need the process itself.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(w.CommandLimit, defaultCommandLimit))
	w.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, cmp.Or(w.program, CLI(w.T)), args...)
	cmd.Dir = w.Dir
	cmd.Env = append(os.Environ(), w.attach, "TF_IN_AUTOMATION=1", "TF_INPUT=0")
	for name, value := range w.Provider.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Try runs any tofu command. On a simulator, every apply and destroy is audited.
func (w *Workspace) Try(args ...string) *Result {
	w.T.Helper()
	r := newRun(w.Command(args...))
	var output string
	var err error
	if w.Provider.Simulator != nil && (args[0] == "apply" || args[0] == "destroy") {
		output, err = w.audited(r, args)
	} else {
		output, err = w.execute(r)
	}
	return parseResult(w, strings.Join(args, " "), output, err)
}

// Run is [Workspace.Try] for a command that must succeed.
func (w *Workspace) Run(args ...string) *Result {
	w.T.Helper()
	return w.Try(args...).ExpectSuccess()
}

// TryPlan plans, and saves the plan for [Result.Change] and [Workspace.ApplyPlan].
func (w *Workspace) TryPlan(args ...string) *Result {
	w.T.Helper()
	return w.Try(append([]string{"plan", "-json", "-out=" + PlanFile}, args...)...)
}

// Plan is [Workspace.TryPlan] for a plan that must succeed.
func (w *Workspace) Plan(args ...string) *Result {
	w.T.Helper()
	return w.TryPlan(args...).ExpectSuccess()
}

// TryApply plans and applies. The result covers both steps.
func (w *Workspace) TryApply(args ...string) *Result {
	w.T.Helper()
	if w.Provider.inProcess() || slices.Contains(args, PlanFile) {
		return w.Try(append([]string{"apply", "-json", "-auto-approve"}, args...)...)
	}
	// The audit cannot listen to another process, so it needs a saved plan.
	plan := w.TryPlan(args...)
	if plan.Err != nil {
		return plan
	}
	apply := w.TryApply(PlanFile)
	return parseResult(w, apply.command, plan.Output+apply.Output, apply.Err)
}

// Apply is [Workspace.TryApply] for an apply that must succeed.
func (w *Workspace) Apply(args ...string) *Result {
	w.T.Helper()
	return w.TryApply(args...).ExpectSuccess()
}

// ApplyPlan applies the last saved plan.
func (w *Workspace) ApplyPlan() *Result {
	w.T.Helper()
	return w.Apply(PlanFile)
}

// ApplyStalePlan applies the last saved plan after someone has changed the engine. The apply may
// fail, but only before its first write, and with an error that says to plan again.
func (w *Workspace) ApplyStalePlan() *Result {
	w.T.Helper()
	before := len(w.Provider.Simulator.Writes())
	result := w.TryApply(PlanFile)
	if result.Err == nil {
		return result
	}
	if writes := w.Provider.Simulator.Writes()[before:]; len(writes) > 0 {
		result.fail("the apply failed after it had sent %v", writes)
	}
	saysPlanAgain := anyContainsAll(result.Errors, []string{"lan again"}) // "Plan" or "plan"
	if !saysPlanAgain || anyContainsAll(result.Errors, []string{"bug in the provider"}) {
		result.fail("the error does not say to plan again")
	}
	return result
}

// Converge applies a configuration, and expects the next plan to be empty.
func (w *Workspace) Converge(config string) *Result {
	w.T.Helper()
	result := w.Configure(config).Apply()
	w.Plan().ExpectEmpty()
	return result
}

// Destroy destroys everything.
func (w *Workspace) Destroy(args ...string) *Result {
	w.T.Helper()
	return w.Apply(append([]string{"-destroy"}, args...)...)
}

// Forget removes resources from state.
func (w *Workspace) Forget(addresses ...string) {
	w.T.Helper()
	w.Run(append([]string{"state", "rm", "-no-color"}, addresses...)...)
}

// Import runs "tofu import".
func (w *Workspace) Import(address, id string) {
	w.T.Helper()
	w.Run("import", "-no-color", address, id)
}

package acceptance

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// requestTimeout bounds a request that the test itself sends.
	requestTimeout = 5 * time.Minute
	// commandTimeout leaves a real engine the time to copy disks.
	commandTimeout = 45 * time.Minute
	// addressRefreshes is how often a guest is asked again for an address that state lacks.
	addressRefreshes = 5
)

// scenario is a series of steps in one workspace, which is destroyed at the end.
type scenario struct {
	name  string
	needs []requirement
	// variables holds the initial values of the variables that the steps set.
	variables variables
	steps     []step
	// cleanUp, if set, deletes what the steps made that no resource manages.
	cleanUp func(*testing.T, *execution) error
}

// variables are a configuration's input variables.
type variables = map[string]any

// step is one row of the table. It applies, unless it changes nothing, and then checks the result.
type step struct {
	name string
	// needs lists requirements. If one is unmet, the step is skipped, so a later step may depend on
	// this one only if it has the same requirements.
	needs []requirement

	// add is more configuration, and set changes variables.
	add string
	set variables
	// outside holds requests that change the engine before the apply.
	outside []request

	// deletes lists the resources that the plan may delete. It may never replace one.
	deletes []string
	// restarts is true if the plan must announce a restart, and false if it must not.
	restarts bool
	// engine is what the engine must hold afterwards.
	engine []expectation
	// state maps "address:attribute" to a regular expression.
	state map[string]string

	// invoke, if set, is the address of an action that Terraform invokes instead of an apply.
	invoke string
	// reports is a text that the action's progress must have.
	reports string
	// imports, if set, runs instead of an apply.
	imports *importCheck
	// adopts, if set, runs "virtform adopt" for the scenario's guest instead of an apply.
	adopts bool
}

// request is a call of the engine's API. In its arguments and body, and in the regular
// expressions, "${name}" stands for a variable and "${address:attribute}" for a value in state.
type request struct {
	// operation is a method and a path template, whose parameters args fill in order.
	operation string
	args      []string
	body      wire.Object
}

// expectation maps fields of a response to regular expressions. A scalar must match
// as a whole. For a list or an object, any part of its JSON may match.
type expectation struct {
	request
	fields map[string]string
}

// importCheck imports a resource into a scratch state, and compares attributes with the original.
type importCheck struct {
	address, id string
	attributes  []string
}

// execution is a scenario that is running.
type execution struct {
	target    *target
	workspace *acctest.Workspace
	config    string
	variables variables
	// applied holds the last configuration that was applied without an error.
	applied *execution
	// seen holds the expectations that were checked. None of them may still hold after the destroy.
	seen []expectation
}

func (s scenario) run(t *testing.T, target *target) {
	if reason := target.unmetRequirement(t, s.needs); reason != "" {
		for _, step := range s.steps {
			results.add(target.name, s.name, step.name, skipped+reason)
		}
		t.Skip(reason)
	}
	ex := &execution{
		target:    target,
		workspace: acctest.New(t, target.provider),
		variables: maps.Clone(target.variables),
	}
	if onRealEngine() {
		ex.workspace.CommandLimit = commandTimeout
	}
	ex.variables["name"] = "virtform-acc-" + strings.ToLower(rand.Text()[:8])
	maps.Copy(ex.variables, s.variables)
	row := func(name string, do func(*testing.T)) bool {
		outcome := notRun
		passed := t.Run(name, func(t *testing.T) {
			outcome = skipped + acctest.TerraformVariable + " is not set"
			ex.workspace.T = t
			do(t)
			outcome = ok
		})
		if !passed {
			outcome = failed
		}
		results.add(target.name, s.name, name, outcome)
		return passed
	}
	proceed := true
	for _, step := range s.steps {
		if !proceed || interrupted.Load() {
			results.add(target.name, s.name, step.name, notRun)
		} else if reason := target.unmetRequirement(t, step.needs); reason != "" {
			results.add(target.name, s.name, step.name, skipped+reason)
		} else {
			proceed = row(step.name, func(t *testing.T) { ex.runStep(t, step) })
		}
	}
	// A -run pattern filters subtests, and must not filter the clean-up.
	ex.workspace.T = t
	outcome := failed
	defer func() { results.add(target.name, s.name, "destroy", outcome) }()
	var err error
	if s.cleanUp != nil {
		err = s.cleanUp(t, ex)
	}
	if err != nil {
		t.Errorf("the clean-up failed: %v", err)
	}
	if ex.destroy(t, proceed) && err == nil {
		outcome = ok
	}
}

func (ex *execution) runStep(t *testing.T, s step) {
	if s.imports != nil {
		ex.tryImport(t, *s.imports)
		return
	}
	if s.adopts {
		ex.tryAdopt(t)
		return
	}
	for _, r := range s.outside {
		if _, err := ex.send(t, ex.resolve(r)); err != nil {
			t.Fatalf("%s: %v", r.operation, err)
		}
	}
	if s.invoke != "" {
		ex.invokeAction(t, s)
	} else if s.add != "" || s.set != nil || s.outside != nil {
		ex.config += s.add + "\n"
		maps.Copy(ex.variables, s.set)
		ex.configure(t, ex.workspace)
		checkPlan(t, s, ex.workspace.Apply())
		ex.applied = &execution{config: ex.config, variables: maps.Clone(ex.variables)}
	}
	for reference, pattern := range s.state {
		if got := ex.readState(reference); !ex.compile(`^(?:` + pattern + `)$`).MatchString(got) {
			t.Errorf("%s is %q, want %s", reference, got, pattern)
		}
	}
	for _, e := range s.engine {
		resolved := expectation{request: ex.resolve(e.request), fields: map[string]string{}}
		for field, pattern := range e.fields {
			resolved.fields[field] = ex.compile(pattern).String()
		}
		if err := ex.verify(t, resolved); err != nil {
			t.Error(err)
		}
		ex.seen = append(ex.seen, resolved)
	}
	// On a simulator, other tests check that each edit converges, so one plan at the end is enough.
	if onRealEngine() {
		ex.workspace.Plan().ExpectEmpty()
	}
}

// readState returns a value in state. It refreshes an address that is missing, since the provider gives a guest's
// agent only a moment to respond.
func (ex *execution) readState(reference string) string {
	for range addressRefreshes {
		if !strings.HasSuffix(reference, "ip_address") || ex.lookUp(reference) != "" {
			break
		}
		ex.workspace.Apply("-refresh-only")
	}
	return ex.lookUp(reference)
}

func checkPlan(t *testing.T, s step, result *acctest.Result) {
	t.Helper()
	if len(result.Actions) == 0 {
		t.Error("the plan was empty")
	}
	for address, action := range result.Actions {
		if action == "replace" || (action == "delete") != slices.Contains(s.deletes, address) {
			t.Errorf("the plan would %s %s", action, address)
		}
	}
	if announced := result.Warned("will restart"); announced != s.restarts {
		t.Errorf("a restart was announced: %t, want %t; the warnings are %q", announced, s.restarts, result.Warnings)
	}
}

func (ex *execution) configure(t *testing.T, w *acctest.Workspace) {
	var declarations strings.Builder
	for name := range ex.variables {
		fmt.Fprintf(&declarations, "variable %q {}\n", name)
	}
	values, err := json.Marshal(ex.variables)
	if err != nil {
		t.Fatal(err)
	}
	w.WriteFile("variables.tf", declarations.String())
	w.WriteFile("terraform.tfvars.json", string(values))
	w.Configure(ex.config)
}

// tryImport imports into a scratch workspace, so that a failure cannot lose the resource.
func (ex *execution) tryImport(t *testing.T, check importCheck) {
	scratch := acctest.New(t, ex.target.provider)
	ex.configure(t, scratch)
	scratch.Import(check.address, reference.ReplaceAllStringFunc(check.id, ex.lookUp))
	for _, attribute := range check.attributes {
		got := scratch.Attr(check.address, attribute)
		want := ex.workspace.Attr(check.address, attribute)
		if got != want || want == "" {
			t.Errorf("%s is imported as %q, and was %q", attribute, got, want)
		}
	}
}

// destroy also runs after a failed step. If it fails itself, it keeps the workspace for another try.
func (ex *execution) destroy(t *testing.T, converged bool) bool {
	if ex.config == "" {
		return true
	}
	clean := true
	if converged && !onRealEngine() {
		if plan := ex.workspace.TryPlan(); plan.Err != nil || len(plan.Actions) > 0 {
			t.Errorf("the last plan is not empty: %v %q", plan.Actions, plan.Errors)
			clean = false
		}
	}
	result := ex.workspace.TryApply("-destroy")
	if result.Err != nil && ex.applied != nil {
		// The failed step's configuration may be the obstacle, for example if it names a missing object.
		ex.applied.configure(t, ex.workspace)
		result = ex.workspace.TryApply("-destroy")
	}
	if result.Err != nil {
		t.Errorf("destroy failed: %v: %q", result.Err, result.Errors)
		ex.keepWorkspace(t)
		return false
	}
	for _, e := range ex.seen {
		if err := ex.verify(t, e); err == nil || errors.As(err, new(*transport.Error)) {
			t.Errorf("%s %q is not proved gone after the destroy: %v", e.operation, e.args, err)
			clean = false
		}
	}
	return clean
}

func (ex *execution) keepWorkspace(t *testing.T) {
	if !onRealEngine() {
		return
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprint(ex.variables["name"]))
	err := errors.Join(os.Mkdir(dir, 0o700), os.CopyFS(dir, os.DirFS(ex.workspace.Dir)))
	if err != nil {
		t.Errorf("Delete what is named %s by hand, as its state cannot be kept: %v", ex.variables["name"], err)
		return
	}
	t.Errorf("To try again, run make install, and then tofu init and tofu destroy in %s", dir)
}

var reference = regexp.MustCompile(`\$\{[^}]+\}`)

// lookUp returns the value of a reference, with or without its braces.
func (ex *execution) lookUp(name string) string {
	name = strings.Trim(name, "${}")
	if address, attribute, inState := strings.Cut(name, ":"); inState {
		return ex.workspace.Attr(address, attribute)
	}
	value, ok := ex.variables[name]
	if !ok {
		ex.workspace.T.Fatalf("there is no variable %s", name)
	}
	return fmt.Sprint(value)
}

func (ex *execution) compile(pattern string) *regexp.Regexp {
	quote := func(name string) string { return regexp.QuoteMeta(ex.lookUp(name)) }
	return regexp.MustCompile(reference.ReplaceAllStringFunc(pattern, quote))
}

func (ex *execution) resolve(r request) request {
	r.args = slices.Clone(r.args)
	for i, arg := range r.args {
		r.args[i] = reference.ReplaceAllStringFunc(arg, ex.lookUp)
	}
	r.body = maps.Clone(r.body)
	for name, value := range r.body {
		if text, isText := value.(string); isText {
			r.body[name] = reference.ReplaceAllStringFunc(text, ex.lookUp)
		}
	}
	return r
}

// send makes a request. Its arguments come from state, so it can reach only what the scenario made.
func (ex *execution) send(t *testing.T, r request) (wire.Object, error) {
	ctx, cancel := context.WithTimeout(t.Context(), requestTimeout)
	defer cancel()
	for _, id := range r.args {
		ctx = effect.AllowOwn(ctx, id)
	}
	return ex.target.send(ctx, r)
}

func (ex *execution) verify(t *testing.T, e expectation) error {
	doc, err := ex.send(t, e.request)
	if err != nil {
		return fmt.Errorf("%s: %w", e.operation, err)
	}
	for field, pattern := range e.fields {
		got, isScalar := doc.Get(field).Text()
		if isScalar {
			got = strings.TrimSpace(got)
			pattern = `^(?:` + pattern + `)$`
		} else if data, err := json.Marshal(doc.Get(field)); err == nil {
			got = string(data)
		}
		if !regexp.MustCompile(pattern).MatchString(got) {
			return fmt.Errorf("%s %q: %s is %s, want %s", e.operation, e.args, field, got, pattern)
		}
	}
	return nil
}

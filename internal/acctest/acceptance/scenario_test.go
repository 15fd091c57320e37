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
	// callLimit bounds a request that the test itself sends.
	callLimit = 5 * time.Minute
	// commandLimit leaves a real engine the time to copy disks.
	commandLimit = 45 * time.Minute
)

// scenario is a series of steps in one workspace, which is destroyed at the end.
type scenario struct {
	name  string
	needs []requirement
	// variables are the first values of those that the steps set.
	variables variables
	steps     []step
}

// variables are a configuration's input variables.
type variables = map[string]any

// step is one row of the table. It applies, unless it changes nothing, and then checks the result.
type step struct {
	name string
	// needs skips the step. Later steps must not depend on it, unless they need the same.
	needs []requirement

	// add is more configuration, and set changes variables.
	add string
	set variables
	// meddle changes the engine before the apply.
	meddle []request

	// deletes lists the resources that the plan may delete. It may never replace one.
	deletes []string
	// restarts is true if the plan must announce a restart, and false if it must not.
	restarts bool
	// engine is what the engine must hold afterwards.
	engine []expectation
	// state maps "address:attribute" to a regular expression.
	state map[string]string

	// imports, if set, is tried in place of an apply.
	imports *importTrial
}

// request is a call of the engine's API. In its arguments, and in the regular
// expressions, "${name}" stands for a variable and "${address:attribute}" for a value in state.
type request struct {
	// operation is a method and a path template, whose parameters args fill in order.
	operation string
	args      []string
	body      wire.Object
}

// expectation maps fields of a response to regular expressions. One for a scalar
// must match all of it, and one for a list or an object any part of its JSON.
type expectation struct {
	request
	fields map[string]string
}

// importTrial imports a resource into a scratch state, and compares attributes with the original.
type importTrial struct {
	address, id string
	attributes  []string
}

// trial is a scenario that is running.
type trial struct {
	target    *target
	workspace *acctest.Workspace
	config    string
	variables variables
	// applied holds the last configuration that was applied without an error.
	applied *trial
	// seen holds the expectations that were met, none of which may outlive the destroy.
	seen []expectation
}

func (s scenario) run(t *testing.T, target *target) {
	if reason := target.lacks(t, s.needs); reason != "" {
		for _, step := range s.steps {
			results.add(target.name, s.name, step.name, skipped+reason)
		}
		t.Skip(reason)
	}
	tr := &trial{target: target, workspace: acctest.New(t, target.provider), variables: maps.Clone(target.variables)}
	if onRealEngine() {
		tr.workspace.CommandLimit = commandLimit
	}
	tr.variables["name"] = "virtform-acc-" + strings.ToLower(rand.Text()[:8])
	maps.Copy(tr.variables, s.variables)
	row := func(name string, do func(*testing.T)) bool {
		outcome := notRun
		passed := t.Run(name, func(t *testing.T) {
			outcome = ok
			tr.workspace.T = t
			do(t)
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
		} else if reason := target.lacks(t, step.needs); reason != "" {
			results.add(target.name, s.name, step.name, skipped+reason)
		} else {
			proceed = row(step.name, func(t *testing.T) { tr.take(t, step) })
		}
	}
	// A -run pattern filters subtests, and must not filter the clean-up.
	tr.workspace.T = t
	outcome := failed
	defer func() { results.add(target.name, s.name, "destroy", outcome) }()
	if tr.destroy(t, proceed) {
		outcome = ok
	}
}

func (tr *trial) take(t *testing.T, s step) {
	if s.imports != nil {
		tr.tryImport(t, *s.imports)
		return
	}
	for _, r := range s.meddle {
		if _, err := tr.send(t, tr.resolve(r)); err != nil {
			t.Fatalf("%s: %v", r.operation, err)
		}
	}
	if s.add != "" || s.set != nil || s.meddle != nil {
		tr.config += s.add + "\n"
		maps.Copy(tr.variables, s.set)
		tr.configure(t, tr.workspace)
		checkPlan(t, s, tr.workspace.Apply())
		tr.applied = &trial{config: tr.config, variables: maps.Clone(tr.variables)}
	}
	for reference, pattern := range s.state {
		if got := tr.lookUp(reference); !tr.compile(`^(?:` + pattern + `)$`).MatchString(got) {
			t.Errorf("%s is %q, want %s", reference, got, pattern)
		}
	}
	for _, e := range s.engine {
		resolved := expectation{request: tr.resolve(e.request), fields: map[string]string{}}
		for field, pattern := range e.fields {
			resolved.fields[field] = tr.compile(pattern).String()
		}
		if err := tr.verify(t, resolved); err != nil {
			t.Error(err)
		}
		tr.seen = append(tr.seen, resolved)
	}
	// On a simulator, other tests prove this of each edit, so once at the end is enough.
	if onRealEngine() {
		tr.workspace.Plan().ExpectEmpty()
	}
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

func (tr *trial) configure(t *testing.T, w *acctest.Workspace) {
	var declarations strings.Builder
	for name := range tr.variables {
		fmt.Fprintf(&declarations, "variable %q {}\n", name)
	}
	values, err := json.Marshal(tr.variables)
	if err != nil {
		t.Fatal(err)
	}
	w.WriteFile("variables.tf", declarations.String())
	w.WriteFile("terraform.tfvars.json", string(values))
	w.Configure(tr.config)
}

// tryImport leaves the scenario's own state alone, so that a failure cannot lose the resource.
func (tr *trial) tryImport(t *testing.T, trial importTrial) {
	scratch := acctest.New(t, tr.target.provider)
	tr.configure(t, scratch)
	scratch.Import(trial.address, reference.ReplaceAllStringFunc(trial.id, tr.lookUp))
	for _, attribute := range trial.attributes {
		got, want := scratch.Attr(trial.address, attribute), tr.workspace.Attr(trial.address, attribute)
		if got != want || want == "" {
			t.Errorf("%s is imported as %q, and was %q", attribute, got, want)
		}
	}
}

// destroy runs after failures too. If it fails itself, it keeps the workspace for another try.
func (tr *trial) destroy(t *testing.T, converged bool) bool {
	if tr.config == "" {
		return true
	}
	clean := true
	if converged && !onRealEngine() {
		if plan := tr.workspace.TryPlan(); plan.Err != nil || len(plan.Actions) > 0 {
			t.Errorf("the last plan is not empty: %v %q", plan.Actions, plan.Errors)
			clean = false
		}
	}
	result := tr.workspace.TryApply("-destroy")
	if result.Err != nil && tr.applied != nil {
		// The failed step's configuration may itself be the obstacle, as when it names nothing that exists.
		tr.applied.configure(t, tr.workspace)
		result = tr.workspace.TryApply("-destroy")
	}
	if result.Err != nil {
		t.Errorf("destroy failed: %v: %q", result.Err, result.Errors)
		tr.keepWorkspace(t)
		return false
	}
	for _, e := range tr.seen {
		if err := tr.verify(t, e); err == nil || errors.As(err, new(*transport.Error)) {
			t.Errorf("%s %q is not proved gone after the destroy: %v", e.operation, e.args, err)
			clean = false
		}
	}
	return clean
}

func (tr *trial) keepWorkspace(t *testing.T) {
	if !onRealEngine() {
		return
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprint(tr.variables["name"]))
	err := errors.Join(os.Mkdir(dir, 0o700), os.CopyFS(dir, os.DirFS(tr.workspace.Dir)))
	if err != nil {
		t.Errorf("Delete what is named %s by hand, as its state cannot be kept: %v", tr.variables["name"], err)
		return
	}
	t.Errorf("To try again, run make install, and then tofu init and tofu destroy in %s", dir)
}

var reference = regexp.MustCompile(`\$\{[^}]+\}`)

// lookUp returns the value of a reference, with or without its braces.
func (tr *trial) lookUp(name string) string {
	name = strings.Trim(name, "${}")
	if address, attribute, inState := strings.Cut(name, ":"); inState {
		return tr.workspace.Attr(address, attribute)
	}
	value, ok := tr.variables[name]
	if !ok {
		tr.workspace.T.Fatalf("there is no variable %s", name)
	}
	return fmt.Sprint(value)
}

func (tr *trial) compile(pattern string) *regexp.Regexp {
	quote := func(name string) string { return regexp.QuoteMeta(tr.lookUp(name)) }
	return regexp.MustCompile(reference.ReplaceAllStringFunc(pattern, quote))
}

func (tr *trial) resolve(r request) request {
	r.args = slices.Clone(r.args)
	for i, arg := range r.args {
		r.args[i] = reference.ReplaceAllStringFunc(arg, tr.lookUp)
	}
	return r
}

// send makes a request. Its arguments come from state, so it can reach only what the scenario made.
func (tr *trial) send(t *testing.T, r request) (wire.Object, error) {
	ctx, cancel := context.WithTimeout(t.Context(), callLimit)
	defer cancel()
	for _, id := range r.args {
		ctx = effect.AllowOwn(ctx, id)
	}
	return tr.target.send(ctx, r)
}

func (tr *trial) verify(t *testing.T, e expectation) error {
	doc, err := tr.send(t, e.request)
	if err != nil {
		return fmt.Errorf("%s: %w", e.operation, err)
	}
	for field, pattern := range e.fields {
		got, isScalar := doc.Get(field).Text()
		if isScalar {
			got, pattern = strings.TrimSpace(got), `^(?:`+pattern+`)$`
		} else if data, err := json.Marshal(doc.Get(field)); err == nil {
			got = string(data)
		}
		if !regexp.MustCompile(pattern).MatchString(got) {
			return fmt.Errorf("%s %q: %s is %s, want %s", e.operation, e.args, field, got, pattern)
		}
	}
	return nil
}

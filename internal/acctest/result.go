package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// PlanFile is where a workspace saves its plan.
const PlanFile = "saved.tfplan"

// Result is the outcome of a tofu command.
type Result struct {
	// Err is set when the command failed.
	Err error
	// Output is everything that the command printed.
	Output string
	// Actions maps each address that the plan touches to "create", "update",
	// "replace", "delete", "import", "move" or "remove".
	Actions map[string]string
	// Warnings and Errors hold "summary: detail".
	Warnings, Errors []string

	workspace *Workspace
	command   string
	// readable is the output as people see it.
	readable []string
}

// event is one line of the output of a command with -json.
type event struct {
	Message    string `json:"@message"`
	Type       string
	Diagnostic struct{ Severity, Summary, Detail, Address string }
	Change     struct {
		Action   string
		Resource struct{ Addr string }
	}
}

func parseResult(w *Workspace, command, output string, err error) *Result {
	r := &Result{Err: err, Output: output, Actions: map[string]string{}, workspace: w, command: command}
	for line := range strings.Lines(output) {
		var e event
		if json.Unmarshal([]byte(line), &e) != nil {
			r.readable = append(r.readable, strings.TrimRight(line, "\n"))
			continue
		}
		text := e.Diagnostic.Summary + ": " + e.Diagnostic.Detail
		switch {
		case e.Type == "planned_change" && e.Change.Action != "read":
			r.Actions[e.Change.Resource.Addr] = e.Change.Action
			r.readable = append(r.readable, e.Message)
		case e.Type != "diagnostic", strings.Contains(text, "development overrides"):
		case e.Diagnostic.Severity == "error":
			r.Errors = append(r.Errors, text)
			r.readable = append(r.readable, "Error: "+text+" "+e.Diagnostic.Address)
		default:
			r.Warnings = append(r.Warnings, text)
			r.readable = append(r.readable, "Warning: "+text)
		}
	}
	return r
}

func (r *Result) fail(format string, args ...any) {
	r.workspace.T.Helper()
	r.workspace.T.Fatalf("tofu %s: %s\n%s", r.command, fmt.Sprintf(format, args...), strings.Join(r.readable, "\n"))
}

// ExpectSuccess fails the test if the command failed.
func (r *Result) ExpectSuccess() *Result {
	r.workspace.T.Helper()
	if r.Err != nil {
		r.fail("%v", r.Err)
	}
	return r
}

// ExpectActions expects exactly these [Result.Actions].
func (r *Result) ExpectActions(want map[string]string) *Result {
	r.workspace.T.Helper()
	if !maps.Equal(r.Actions, want) {
		diff := ""
		if strings.HasPrefix(r.command, "plan") {
			diff = r.workspace.Try("show", "-no-color", PlanFile).Output
		}
		r.fail("planned %v, want %v\n%s", r.Actions, want, diff)
	}
	return r
}

// ExpectEmpty expects a plan that touches no resource.
func (r *Result) ExpectEmpty() *Result {
	r.workspace.T.Helper()
	return r.ExpectActions(nil)
}

// ExpectOnly expects a plan with one action.
func (r *Result) ExpectOnly(address, action string) *Result {
	r.workspace.T.Helper()
	return r.ExpectActions(map[string]string{address: action})
}

// ExpectError expects a failure with an error that has all the words.
func (r *Result) ExpectError(words ...string) *Result {
	r.workspace.T.Helper()
	texts := r.Errors
	if len(texts) == 0 {
		texts = []string{strings.Join(strings.Fields(r.Output), " ")}
	}
	if r.Err == nil || !anyContainsAll(texts, words) {
		r.fail("want an error with %q", words)
	}
	return r
}

// ExpectWarning expects a warning that has all the words.
func (r *Result) ExpectWarning(words ...string) *Result {
	r.workspace.T.Helper()
	if !r.Warned(words...) {
		r.fail("want a warning with %q", words)
	}
	return r
}

// ExpectNoWarning expects no warning that has all the words; without words, none at all.
func (r *Result) ExpectNoWarning(words ...string) *Result {
	r.workspace.T.Helper()
	if r.Warned(words...) {
		r.fail("want no warning with %q", words)
	}
	return r
}

// Warned reports whether a warning has all the words.
func (r *Result) Warned(words ...string) bool { return anyContainsAll(r.Warnings, words) }

// anyContainsAll reports whether one of the texts contains all the words.
func anyContainsAll(texts, words []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// Change returns a resource's change in the saved plan, as a pipeline would see it.
func (r *Result) Change(address string) *tfjson.Change {
	t := r.workspace.T
	t.Helper()
	for _, change := range r.workspace.savedPlan().ResourceChanges {
		if change.Address == address {
			return change.Change
		}
	}
	t.Fatalf("the plan has no %s", address)
	return nil
}

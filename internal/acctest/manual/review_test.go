package manual

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/acctest"
)

// githubScript returns the commands of some of the workflow's steps.
func githubScript(r reader, names ...string) string {
	r.T.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ Name, Run string }
		}
	}
	if err := yaml.Unmarshal([]byte(r.Block("runs-on")), &workflow); err != nil {
		r.T.Fatal(err)
	}
	commands := map[string]string{}
	for _, step := range workflow.Jobs["vms"].Steps {
		commands[step.Name] = step.Run
	}
	var script []string
	for _, name := range names {
		if commands[name] == "" {
			r.T.Fatalf("the workflow has no step %q", name)
		}
		script = append(script, commands[name])
	}
	return strings.Join(script, "\n")
}

// gitlabScript returns the commands of the job that applies.
func gitlabScript(r reader) string {
	r.T.Helper()
	var jobs struct {
		Review struct{ Script []string } `yaml:".review"`
		Apply  struct{ Script []yaml.Node }
	}
	if err := yaml.Unmarshal([]byte(r.Block("resource_group")), &jobs); err != nil {
		r.T.Fatal(err)
	}
	var script []string
	for _, command := range jobs.Apply.Script {
		if command.Tag == "!reference" {
			script = append(script, jobs.Review.Script...)
		} else {
			script = append(script, command.Value)
		}
	}
	return strings.Join(script, "\n")
}

func TestPipelinesWithReview(t *testing.T) {
	onFirstVM(t, func(t *testing.T, r reader) {
		run := func(deny, script string, status int, words ...string) {
			t.Helper()
			const setUp = "export PATH=%q:\"$PATH\" DENY=%s GITHUB_STEP_SUMMARY=summary.md\n"
			r.shell(fmt.Sprintf(setUp, filepath.Dir(acctest.Binary(t)), deny)+script, status, words...)
		}
		github := githubScript(r, "Plan", "Review", "Publish the review", "Apply")
		vm := r.engine.words().vmType + ".web"
		run("all", github, 0, "**Nothing is denied.**", "- create `"+vm+"`")

		r.engine.rename(r.expectRunning("web", 0), "renamed")
		run("", r.Block("--deny drift"), 1, vm+`: name: declared "web", found "renamed"`, "1 drifted")

		writes := len(r.engine.Writes())
		r.setCores("4")
		run("", r.Block("virtform review", "tofu apply"), 1, "[DENIED: restart]")
		run("restart", gitlabScript(r), 1, "[DENIED: restart]")
		if len(r.engine.Writes()) != writes || !strings.Contains(r.ReadFile("review.md"), "Denied: restart") {
			t.Fatalf("a denied plan was applied, or its review does not say so:\n%s", r.ReadFile("review.md"))
		}
		run("data-loss", gitlabScript(r), 0)
		r.expectRunning("web", 1)
	})
}

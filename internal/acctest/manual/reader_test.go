package manual

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// reader is a user who follows one guide, in a folder of their own, on one engine.
type reader struct {
	*acctest.Workspace
	acctest.Page
	engine engine
}

// follow runs a test once for each engine, with the guide's configuration for it in main.tf.
func follow(t *testing.T, guide string, test func(*testing.T, reader)) {
	t.Helper()
	t.Parallel()
	for name, start := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := start(t)
			r := reader{e.workspace(), acctest.ReadPage(t, "docs", "guides", guide), e}
			r.Configure(r.Block(r.Provider.Address()))
			test(t, r)
		})
	}
}

// edit changes main.tf by pairs of old and new text.
func (r reader) edit(pairs ...string) {
	r.T.Helper()
	r.Configure(acctest.Edit(r.T, r.ReadFile("main.tf"), pairs...))
}

// shell runs a script in which "tofu" is the program under test and every apply is
// approved. It expects an exit status, and words in the output.
func (r reader) shell(script string, status int, words ...string) {
	r.T.Helper()
	bin := r.T.TempDir()
	if err := os.Symlink(acctest.CLI(r.T), filepath.Join(bin, "tofu")); err != nil {
		r.T.Fatal(err)
	}
	cmd := exec.CommandContext(r.T.Context(), "sh", "-ec", script)
	cmd.Dir = r.Dir
	path := bin + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = r.Command().Env
	cmd.Env = append(cmd.Env, "PATH="+path, "TF_CLI_ARGS_apply=-auto-approve")
	output, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		r.T.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		r.T.Fatalf("%s\nended with status %d, want %d:\n%s", script, got, status, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			r.T.Fatalf("%s\ndid not print %q:\n%s", script, word, output)
		}
	}
}

// expectRunning returns the named VM. It fails the test unless the VM is running and has had that many restarts.
func (r reader) expectRunning(name string, restarts int) machine {
	r.T.Helper()
	vm := r.engine.machines()[name]
	if !vm.Running || vm.Restarts != restarts {
		r.T.Fatalf("VM %s is %+v, want it running after %d restarts", name, vm, restarts)
	}
	return vm
}

func (r reader) expectNoMachines() {
	r.T.Helper()
	if left := r.engine.machines(); len(left) > 0 {
		r.T.Errorf("the engine still has %+v", left)
	}
}

// sent reports whether the provider has written a text to the engine.
func (r reader) sent(text string) bool {
	return slices.ContainsFunc(r.engine.Writes(), func(write server.Request) bool {
		return strings.Contains(write.Body, text)
	})
}

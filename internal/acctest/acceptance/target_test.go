package acceptance

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// settingPrefix is the prefix of the environment variables that say what the tests may use.
const settingPrefix = "VIRTFORM_ACC_"

// onRealEngine reports whether the tests run against a real engine.
func onRealEngine() bool { return os.Getenv("TF_ACC") != "" }

// target is the engine that the scenarios run on.
type target struct {
	name     string
	provider acctest.Provider
	// variables are passed to every configuration.
	variables variables
	send      func(context.Context, request) (wire.Object, error)
}

// requirement returns why a step cannot run here, or "" if it can. The reason
// goes into the table, so it must be a fixed text.
type requirement func(context.Context, *target) (reason string, err error)

// setting requires an environment variable to be set.
func setting(name string) requirement {
	return func(_ context.Context, target *target) (string, error) {
		if target.variables[strings.ToLower(name)] == "" {
			return settingPrefix + name + " is not set", nil
		}
		return "", nil
	}
}

func (target *target) unmetRequirement(t *testing.T, needs []requirement) string {
	ctx, cancel := context.WithTimeout(t.Context(), requestTimeout)
	defer cancel()
	for _, need := range needs {
		reason, err := need(ctx, target)
		if err != nil {
			t.Error(err)
			return "the engine could not be asked what it provides"
		}
		if reason != "" && !onRealEngine() {
			t.Errorf("the simulator must provide everything, but %s", reason)
		}
		if reason != "" {
			return reason
		}
	}
	return ""
}

// realProvider returns the built provider with the process's variables, or skips the test.
func realProvider(t *testing.T, p acctest.Provider, addressVariable string) acctest.Provider {
	t.Helper()
	if os.Getenv("OVIRT_URL") == "" && os.Getenv("PROXMOX_VE_ENDPOINT") == "" {
		t.Fatal("TF_ACC is set, and neither OVIRT_URL nor PROXMOX_VE_ENDPOINT is; see docs/check.md")
	}
	if os.Getenv(addressVariable) == "" {
		results.add(p.Name, "all", "all", skipped+addressVariable+" is not set")
		t.Skip(addressVariable + " is not set")
	}
	p.Binary = true
	p.Env = map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		// The workspace sets tofu's own variables, and these must not undo that.
		if !strings.HasPrefix(name, "TF_") {
			p.Env[name] = value
		}
	}
	return p
}

// readSettings returns the variables of every configuration: each setting, by its
// name in lower case, and the disk image.
func readSettings(t *testing.T, p acctest.Provider, defaults map[string]string) variables {
	t.Helper()
	get := func(name string) string { return strings.TrimSpace(p.Env[settingPrefix+name]) }
	all := variables{"image": get("IMAGE")}
	for name, fallback := range defaults {
		all[strings.ToLower(name)] = cmp.Or(get(name), fallback)
	}
	// An empty disk has no operating system to respond to a shutdown, and no guest here has data to lose.
	all["shutdown_timeout"] = "5s"
	if !onRealEngine() {
		all["shutdown_timeout"] = "5m" // A simulated guest does respond, but a busy machine may stall.
	}
	image := get("IMAGE")
	if image == "" {
		image = blankImage(t)
	} else if !filepath.IsAbs(image) {
		image = filepath.Join(acctest.Root(t), image)
	}
	all["image_path"] = image
	all["image_format"] = "qcow2"
	if filepath.Ext(image) == ".raw" {
		all["image_format"] = "raw"
	}
	return all
}

func blankImage(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "blank.raw")
	if err := os.WriteFile(path, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// runAll runs one scenario at a time, since a spare engine may be small.
func (target *target) runAll(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.run(t, target) })
	}
}

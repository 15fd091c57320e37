package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/distribution"
)

// initWith runs tofu init on a configuration, with no variables but env, and
// returns the lock file.
func initWith(t *testing.T, configuration string, env map[string]string, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), acctest.CLI(t), append([]string{"init", "-no-color"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"CHECKPOINT_DISABLE=1"}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("init: %v\n%s", err, output)
	}
	lock, err := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(lock)
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestInstallServesPlainInit(t *testing.T) {
	t.Parallel()
	env := map[string]string{"HOME": t.TempDir()}
	first, again := runCommand(t, "dev", env, "install"), runCommand(t, "dev", env, "install")
	if first.status != exitOK || again != first {
		t.Fatalf("first run: %+v\nsecond run: %+v", first, again)
	}
	expectText(t, initWith(t, first.stdout, env), "registry.local/virtform/ovirt", "registry.local/virtform/proxmox", `"0.0.1"`)
}

func TestInstallElsewhere(t *testing.T) {
	t.Parallel()
	env, dir := map[string]string{"HOME": t.TempDir()}, filepath.Join(t.TempDir(), "my mirror")
	in := installation{mirror: dir, source: distribution.Source{Host: "registry.local", Namespace: "platform"}, version: "0.2.0-rc1"}
	if err := os.MkdirAll(filepath.Dir(in.path("ovirt")), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(in.path("ovirt"), []byte("another build"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runCommand(t, "0.2.0-rc1", env, "install", "--dir", dir, "--source", "Registry.Local/Platform/ovirt")
	expectText(t, got.stderr, "-plugin-dir=", "replaced another build")
	if entries, _ := os.ReadDir(env["HOME"]); len(entries) > 0 {
		t.Errorf("the home directory gained %v", entries)
	}
	expectText(t, initWith(t, got.stdout, env, "-plugin-dir="+dir), "registry.local/platform/proxmox", `"0.2.0-rc1"`)
}

func TestInstallLeavesXDGSettingsInForce(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has an XDG mirror")
	}
	home := t.TempDir()
	env := map[string]string{"HOME": home, "XDG_CONFIG_HOME": filepath.Join(home, ".config")}
	if err := os.MkdirAll(filepath.Join(home, ".config", "opentofu"), 0o755); err != nil {
		t.Fatal(err)
	}
	got := runCommand(t, "0.1.0", env, "install")
	if exists(filepath.Join(home, ".terraform.d")) {
		t.Error("~/.terraform.d was made, which hides the settings under ~/.config")
	}
	expectText(t, initWith(t, got.stdout, env), `"0.1.0"`)
}

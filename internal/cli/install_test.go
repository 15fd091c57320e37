package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/cli/distribution"
	"github.com/virtform/virtform/internal/cli/install"
)

// execute runs a program in dir, with no variables but env, and returns its standard output.
func execute(t *testing.T, dir string, env map[string]string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = []string{"CHECKPOINT_DISABLE=1"}
	cmd.Stderr = &stderr
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, stderr.String())
	}
	return string(stdout)
}

// configured returns a new folder that holds the configuration.
func configured(t *testing.T, configuration string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestInstalledProvidersOutliveTheCommand(t *testing.T) {
	t.Parallel()
	env := map[string]string{"HOME": t.TempDir()}
	bin := t.TempDir()
	virtform := filepath.Join(bin, "virtform")
	execute(t, bin, nil, "cp", acctest.Binary(t), virtform)
	block := execute(t, bin, env, virtform, "install")
	if again := execute(t, bin, env, virtform, "install"); again != block {
		t.Errorf("the second run printed:\n%s", again)
	}
	if err := os.Remove(virtform); err != nil {
		t.Fatal(err)
	}
	dir := configured(t, block)
	expectText(t, execute(t, dir, env, acctest.CLI(t), "init"),
		"registry.local/virtform/ovirt v", "registry.local/virtform/proxmox v")
	expectText(t, execute(t, dir, env, acctest.CLI(t), "providers", "schema", "-json"),
		`"ovirt_tag"`, `"proxmox_virtual_environment_file"`)
}

func TestInstallElsewhere(t *testing.T) {
	t.Parallel()
	env := map[string]string{"HOME": t.TempDir()}
	dir := filepath.Join(t.TempDir(), "my mirror")
	source := distribution.Source{Host: "registry.local", Namespace: "platform"}
	in := install.Installation{Mirror: dir, Source: source, Version: "0.2.0-rc1"}
	if err := os.MkdirAll(filepath.Dir(in.Path("ovirt")), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(in.Path("ovirt"), []byte("another build"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runCommand(t, "0.2.0-rc1", env, "install", "--dir", dir, "--source", "Registry.Local/Platform/ovirt")
	expectText(t, got.stderr, "-plugin-dir=", "replaced another build")
	if entries, _ := os.ReadDir(env["HOME"]); len(entries) > 0 {
		t.Errorf("the home directory gained %v", entries)
	}
	expectText(t, execute(t, configured(t, got.stdout), env, acctest.CLI(t), "init", "-plugin-dir="+dir),
		"registry.local/platform/proxmox v0.2.0-rc1")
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
	got := runCommand(t, "dev", env, "install")
	if _, err := os.Stat(filepath.Join(home, ".terraform.d")); err == nil {
		t.Error("~/.terraform.d was made, which hides the settings under ~/.config")
	}
	expectText(t, execute(t, configured(t, got.stdout), env, acctest.CLI(t), "init"),
		"registry.local/virtform/ovirt v0.0.1")
}

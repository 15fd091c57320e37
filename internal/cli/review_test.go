package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReviewExitStatus(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	plan := filepath.Join(dir, "plan.json")
	const destroysDisk = `{"format_version": "1.2", "resource_changes": [{"address": "ovirt_disk.d", "type": "ovirt_disk",
		"change": {"actions": ["delete"], "before": {"id": "d", "destroy_effects": [{"kind": "delete_data", "id": "d"}]}}}]}`
	if err := os.WriteFile(plan, []byte(destroysDisk), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		status int
		text   string
	}{
		{[]string{plan}, exitFailed, "[DENIED: data-loss]"},
		{[]string{plan, "--deny", " Restart, STOP,"}, exitOK, "Nothing is denied."},
		{[]string{"--deny=destroy", plan, "--deny", "stop"}, exitFailed, "Denied: destroy."},
		{[]string{plan, "--deny", "data_loss", "--format", "Markdown"}, exitFailed, "**Denied: data-loss.**"},
		{[]string{plan, "--deny", "all"}, exitFailed, "Denied: data-loss, destroy."},
		{[]string{plan, "--deny", "none", "--format=json"}, exitOK, `"denied": []`},
		{[]string{plan, "--deny", ""}, exitUsage, "--deny none"},
		{[]string{plan, "--deny", "none,stop"}, exitUsage, "cannot be combined"},
		{[]string{plan, "--deny", "dataloss"}, exitUsage, "it takes data-loss"},
		{[]string{plan, "--deny", "stop,", "destroy"}, exitUsage, "commas and no spaces"},
		{[]string{plan, "--format", "xml"}, exitUsage, "markdown"},
		{nil, exitUsage, "tofu show -json"},
		{[]string{dir}, exitUsage, "tofu show -json"},
		{[]string{plan + ".missing"}, exitUsage, "tofu show -json"},
	} {
		got := runCommand(t, "test", nil, append([]string{"review"}, c.args...)...)
		if got.status != c.status || !strings.Contains(got.stdout+got.stderr, c.text) {
			t.Errorf("virtform review %q: got %+v, want status %d and %q", c.args, got, c.status, c.text)
		}
	}
}

package cli

import (
	"strings"
	"testing"
)

// outcome is what a run of the command did.
type outcome struct {
	status         int
	stdout, stderr string
}

func runCommand(t *testing.T, version string, env map[string]string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), args, version, &stdout, &stderr, func(name string) string { return env[name] })
	return outcome{status, stdout.String(), stderr.String()}
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]outcome{
		"--version":                     {stdout: "virtform 1.2.3\n"},
		"version":                       {stdout: "virtform 1.2.3\n"},
		"--help":                        {stdout: "  install "},
		"-h":                            {stdout: "Usage: virtform <command>"},
		"help install":                  {stdout: "--source HOST/NAMESPACE"},
		"install -h":                    {stdout: "--dir DIR"},
		"":                              {status: exitUsage, stderr: "Usage:"},
		"instal":                        {status: exitUsage, stderr: `unknown command "instal"`},
		"install --force":               {status: exitUsage, stderr: "force"},
		"install here":                  {status: exitUsage, stderr: "--dir"},
		"install --source acme":         {status: exitUsage, stderr: "HOST/NAMESPACE"},
		"install --source a/ovirt":      {status: exitUsage, stderr: "HOST/NAMESPACE"},
		"install --source ../up":        {status: exitUsage, stderr: "HOST/NAMESPACE"},
		"install --source a.b/c/aw":     {status: exitUsage, stderr: "HOST/NAMESPACE"},
		"adopt --out x":                 {status: exitUsage, stderr: "ovirt or proxmox"},
		"adopt ovirt":                   {status: exitUsage, stderr: "--out"},
		"adopt ovirt --out x --node a":  {status: exitUsage, stderr: "use --cluster"},
		"adopt ovirt --out x --name [":  {status: exitUsage, stderr: "web-*"},
		"adopt ovirt --out x --types y": {status: exitUsage, stderr: "networks"},
		"adopt proxmox --out x":         {status: exitFailed, stderr: "PROXMOX_VE_ENDPOINT"},
		"check xen":                     {status: exitUsage, stderr: "ovirt or proxmox"},
		"install":                       {status: exitFailed, stderr: "is not set"},
	} {
		got := runCommand(t, "1.2.3", nil, strings.Fields(line)...)
		matches := func(got, want string) bool {
			if want == "" {
				return got == ""
			}
			return strings.Contains(got, want)
		}
		if got.status != want.status || !matches(got.stdout, want.stdout) || !matches(got.stderr, want.stderr) {
			t.Errorf("virtform %s: got %+v, want %+v", line, got, want)
		}
	}
}

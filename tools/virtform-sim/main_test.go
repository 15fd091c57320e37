package main

import (
	"context"
	"strings"
	"testing"
)

func TestPrintsExportsThenReady(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for engine, want := range map[string]string{
		"ovirt": "export OVIRT_URL=https://127.0.0.1:", "proxmox": "export PROXMOX_VE_API_TOKEN='",
	} {
		var out strings.Builder
		err := run(stopped, []string{engine, "--vms", "2"}, &out)
		if err != nil || !strings.Contains(out.String(), want) || !strings.HasSuffix(out.String(), "\n# ready\n") {
			t.Errorf("%s: %v\n%s", engine, err, &out)
		}
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	for args, want := range map[string]string{
		"":                           "must name an engine",
		"xen":                        "must name an engine",
		"ovirt extra":                `unexpected argument "extra"`,
		"ovirt --rtt fast":           "-rtt",
		"ovirt --vms -1":             "cannot be negative",
		"ovirt --inventory recorded": "proxmox alone",
		"ovirt --engine-version 3":   "known versions",
	} {
		if err := run(t.Context(), strings.Fields(args), new(strings.Builder)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

package keycheck

import (
	"testing"

	"github.com/virtform/virtform/internal/cli/check"
	ovirt "github.com/virtform/virtform/internal/ovirt/probe"
	proxmox "github.com/virtform/virtform/internal/proxmox/probe"
)

func TestEveryPathThatCheckReadsIsAnOperation(t *testing.T) {
	t.Parallel()
	for _, profile := range []check.Profile{ovirt.Probe{}.Profile(), proxmox.Probe{}.Profile()} {
		for _, path := range profile.Paths {
			if profile.Spec.Operation("GET", path) == nil {
				t.Errorf("%s has no GET %s", profile.Spec.Info.Title, path)
			}
		}
	}
}

package provider_test

import (
	"testing"

	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

func TestOneTimeCodeServesAWholeApply(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.RequireOTP(proxmox.RootUser, "123456")
	w := e.Workspace(pvetest.RootLogin, map[string]string{
		"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_OTP": "123456", "PROXMOX_VE_TMPDIR": t.TempDir(),
	})
	w.Converge(`resource "proxmox_virtual_environment_pool" "p" { pool_id = "web" }`)
	if e.Get("/pools/web") == nil {
		t.Error("the pool was not made")
	}
	w.Provider.Env["PROXMOX_VE_OTP"] = "654321"
	w.TryPlan().ExpectError("new otp")
}

package vm_test

import (
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/vm"
)

func TestTheManualsTableOfCosts(t *testing.T) {
	t.Parallel()
	rows := vm.Costs()
	for attribute, want := range map[string]string{
		"name":                   "live",
		"cpu.cores":              "restart",
		"cpu.limit":              "live",
		"disk.cache":             "restart",
		"disk.speed":             "live",
		"disk.size":              "live",
		"network_device":         "live",
		"cdrom.file_id":          "live",
		"initialization":         "live",
		"tpm_state.datastore_id": "restart",
		"vm_id":                  "replace",
		"agent.trim":             "live",
		"allow_ksm":              "restart",
		"usb":                    "live",
	} {
		i := slices.IndexFunc(rows, func(row guest.CostRow) bool { return row.Attribute == attribute })
		if i < 0 || rows[i].Cost.String() != want {
			t.Errorf("want %s to cost %q in %v", attribute, want, rows)
		}
	}
}

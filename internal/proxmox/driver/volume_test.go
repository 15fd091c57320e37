package driver_test

import (
	"testing"

	"github.com/virtform/virtform/internal/proxmox/driver"
)

func TestAGuestOwnsTheVolumesNamedWithItsID(t *testing.T) {
	t.Parallel()
	g := &driver.Guest{ID: 100}
	for volume, want := range map[string]bool{
		"local-lvm:vm-100-disk-0":                               true,
		"local-lvm:base-100-disk-0":                             true,
		"tank:subvol-100-disk-1":                                true,
		"nas:100/any-name.qcow2":                                true,
		"ceph:base-9000-disk-0/vm-100-disk-0":                   true,
		"nas:9000/base-9000-disk-0.qcow2/100/vm-100-disk.qcow2": true,
		"local-lvm:vm-1000-disk-0":                              false,
		"ceph:base-100-disk-0/vm-101-disk-0":                    false,
		"nas:100/base-100-disk-0.qcow2/101/vm-101-disk.qcow2":   false,
		"nas:900/vm-100-disk-0.raw":                             false,
		"/dev/pve/vm-100-disk-0":                                false,
		"":                                                      false,
	} {
		if g.Owns(volume) != want {
			t.Errorf("Owns(%q) is %t", volume, !want)
		}
	}
}

package database

import (
	"fmt"
	"slices"
	"strings"
)

// CheckRollout returns an error unless each VM was rebuilt from the image while the others were up, and has
// kept its id, MAC address and data disk.
func CheckRollout(before, after []VM, history []string, image string) error {
	if len(before) != len(after) || len(history) != 2*len(before) {
		return fmt.Errorf("the VMs went from %+v to %+v, by way of %q", before, after, history)
	}
	for i, old := range before {
		want := old
		want.Image, want.BootDisk, want.Boots = image, after[i].BootDisk, old.Boots+1
		if after[i] != want || want.BootDisk == old.BootDisk || old.MAC == "" || old.DataDisk == "" {
			return fmt.Errorf("%s went from %+v to %+v", old.Name, old, after[i])
		}
		booted := slices.Index(history, old.Name+" booted "+image)
		if booted < 0 || booted%2 != 0 || history[booted+1] != old.Name+" answers" {
			return fmt.Errorf("the VMs did not take turns: %q", history)
		}
	}
	return nil
}

// CheckRollback returns an error unless one VM tried [BadImage] and runs from its old boot disk again, and the
// others were not touched.
func CheckRollback(before, after []VM, history []string) error {
	want := slices.Clone(before)
	var wantHistory []string
	for i, vm := range before {
		if len(history) > 0 && strings.HasPrefix(history[0], vm.Name+" ") {
			want[i].Boots += 2
			wantHistory = []string{vm.Name + " booted " + BadImage, vm.Name + " booted " + vm.Image, vm.Name + " answers"}
		}
	}
	if wantHistory == nil || !slices.Equal(after, want) || !slices.Equal(history, wantHistory) {
		return fmt.Errorf("the VMs went from %+v to %+v, by way of %q", before, after, history)
	}
	return nil
}

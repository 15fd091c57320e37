package vm

import (
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

func bootOrder(g *driver.Guest) []string { return property.SplitList(g.Text("boot", "order")) }

// isBootDisk reports whether a slot holds the first disk that the VM boots from.
func isBootDisk(g *driver.Guest, slot string) bool {
	order := append(bootOrder(g), g.Settings["bootdisk"])
	first := slices.IndexFunc(order, func(key string) bool { return isDisk(g, key) })
	return first >= 0 && order[first] == slot
}

// completeBootOrder plans boot_order when it is omitted. The engine removes a deleted device from the order,
// so a device that is recreated must get its place back.
func completeBootOrder(p *driver.Plan) {
	unknownSlots := func(name string) bool { return !slotsKnown(p.Config, name) }
	switch {
	case !p.Config.Null("boot_order"), p.Prior == nil && driver.IsCopy(p.Values):
	case slices.ContainsFunc([]string{"disk", "network_device", "cdrom", "initialization"}, unknownSlots):
		p.MarkUnknown("boot_order")
	case p.Prior == nil:
		p.Values["boot_order"] = tfvalue.Strings(defaultBootOrder(p.Values))
	default:
		p.Values["boot_order"] = tfvalue.Strings(keptBootOrder(p.Diff()))
	}
}

func slotsKnown(config tfvalue.Object, name string) bool {
	return !config.Unknown(name) && !slices.ContainsFunc(config.Objects(name), func(block tfvalue.Object) bool {
		return block == nil || block.Unknown("interface") || block.Unknown("enabled")
	})
}

// defaultBootOrder returns the CD drive, the first slot of each bus, and the first NIC.
func defaultBootOrder(values tfvalue.Object) []string {
	var order []string
	for _, bus := range buses {
		if diskAt(values, bus+"0") != nil {
			order = append(order, bus+"0")
		}
	}
	if first := values.String("disk.interface"); len(order) == 0 && first != "" {
		order = []string{first}
	}
	if slot := values.String("cdrom.interface"); slot != "" {
		order = slices.Insert(order, 0, slot)
	}
	isFirstNIC := func(nic tfvalue.Object) bool { return nic.String("interface") == "net0" && nic.Bool("enabled") }
	if slices.ContainsFunc(values.Objects("network_device"), isFirstNIC) {
		order = append(order, "net0")
	}
	return order
}

// keptBootOrder returns the current order, adjusted for the devices that are added, moved or removed.
func keptBootOrder(cs *driver.ChangeSet) []string {
	order := bootOrder(cs.Current)
	if len(order) == 0 && cs.Current.Has("boot") {
		return nil // The VM uses the legacy format, which names no slots.
	}
	after := cs.After()
	exists := func(slot string) bool { return after.Has(slot) || diskAt(cs.Values, slot).Bool("active") }
	for place, slot := range bootOrder(cs.Applied()) {
		if (!cs.Current.Has(slot) || cs.PrivateState.Unfinished) && exists(slot) && !slices.Contains(order, slot) {
			order = slices.Insert(order, min(place, len(order)), slot)
		}
	}
	for place, slot := range order {
		// A disk that moves to another slot keeps its place.
		for _, block := range cs.Values.Objects("disk") {
			if cs.Removes(slot) && isDisk(cs.Current, slot) && volumeOf(block) == volumeIn(cs.Current, slot) {
				order[place] = block.String("interface")
			}
		}
	}
	if slot := cs.Values.String("cdrom.interface"); cs.Creates(slot) && !slices.Contains(order, slot) {
		order = append(order, slot)
	}
	return slices.DeleteFunc(order, func(slot string) bool { return cs.Current.Has(slot) && !exists(slot) })
}

// diffBootOrder adds a step that writes the boot order last. The order may name only devices that exist, and
// the engine edits it whenever a device is added or removed.
func diffBootOrder(cs *driver.ChangeSet, late lateDisks) {
	if cs.IsNew() && len(late.slots) == 0 {
		return
	}
	edited := cs.Changes("boot")
	if !cs.Values["boot_order"].IsFullyKnown() {
		return
	}
	cs.Withdraw("boot")
	order := cs.Values.Strings("boot_order")
	touched := len(late.slots) > 0 || cs.Values.Unknown("initialization.iso_file_id") ||
		slices.ContainsFunc(cs.Edits(), func(e *driver.Edit) bool { return isDriveSlot(e.Key) })
	if !edited && (!touched || len(order) == 0) {
		return
	}
	edit := (&driver.Edit{Key: "boot"}).Put("boot_order", "order", strings.Join(order, ";"))
	step := driver.Step{
		Name: "change boot_order",
		Cost: late.cost,
		Run:  func(ctx context.Context, m *driver.Machine) error { return m.Write(ctx, edit) },
	}
	// The order needs no restart if it changes only because devices are added or removed.
	staying := func(order []string) []string {
		return slices.DeleteFunc(slices.Clone(order), func(slot string) bool {
			return cs.Creates(slot) || cs.Removes(slot) || slices.Contains(late.slots, slot) || !cs.Current.Has(slot)
		})
	}
	wanted := staying(order)
	matches := func(g *driver.Guest) bool { return slices.Equal(wanted, staying(bootOrder(g))) }
	if !cs.Config.Null("boot_order") && !matches(cs.Current) && !matches(cs.Current.Live()) {
		step.Attributes = edit.Attributes
		step.Cost = max(step.Cost, guest.NextBoot)
	}
	cs.Add(driver.Finish, step)
}

package ovirt

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// Guest is how the operating system in a VM behaves. The zero value shuts down when asked
// and reports its addresses one task time after it is up.
type Guest struct {
	// IgnoresACPI makes it ignore every request to shut down or reboot.
	IgnoresACPI bool
	// NoAddress makes it report nothing, like a guest without an agent.
	NoAddress bool
	// AddressDelay makes it report only link-local addresses for that long at first.
	AddressDelay time.Duration
}

// History is what happened to a VM. It outlives the VM.
type History struct {
	// Boots has an entry for each start from down, reboot and reset.
	Boots []Boot
	// CleanShutdowns counts the requests to shut down or reboot that the guest obeyed.
	CleanShutdowns int
	// PowerOffs counts the times that the power was cut.
	PowerOffs  int
	Migrations int
}

// Boot is what a guest found when it booted.
type Boot struct {
	Time time.Time
	// Initialized is "cloud_init", "sysprep" or "ignition" if this boot initialized the guest.
	Initialized string
	// Initialization is the JSON of the settings that initialized the guest, including the password.
	Initialization          string
	Memory                  int64
	Sockets, Cores, Threads int64
	BootOrder               []string
	CD                      string
	// DiskSizes maps each plugged disk's alias to its size. Profiles maps each NIC's name to its profile id.
	DiskSizes map[string]int64
	Profiles  map[string]string
}

func (e *engine) guestOf(vm *object) Guest {
	return cmp.Or(e.guests[vm.id], e.guests[vm.name()], e.guests[AllGuests])
}

func bootGuest(vm *object) {
	run := vm.state.run
	boot := Boot{
		Time:        time.Now(),
		Initialized: run.str("_method"),
		Memory:      vm.num("memory"),
		Sockets:     vm.num("cpu.topology.sockets"),
		Cores:       vm.num("cpu.topology.cores"),
		Threads:     vm.num("cpu.topology.threads"),
		BootOrder:   run.strs("os.boot.devices.device"),
		CD:          vm.state.insertedCD,
		DiskSizes:   map[string]int64{},
		Profiles:    map[string]string{},
	}
	if boot.Initialized != "" {
		var text bytes.Buffer
		writeJSON(&text, run.sub("initialization"), "")
		boot.Initialization = text.String()
		vm.state.delivered = run.sub("initialization")
	}
	for _, disk := range pluggedDisks(vm) {
		boot.DiskSizes[disk.name()] = disk.num("provisioned_size")
	}
	for _, nic := range vm.list(nics) {
		boot.Profiles[nic.name()] = nic.str("vnic_profile.id")
	}
	vm.state.history.Boots = append(vm.state.history.Boots, boot)
	vm.recordEvent(server.Started)
	removeAll(vm.list(reportedDevices))
}

// reportAddressesLater schedules the guest agent's report of its interfaces. The reported devices remain after a
// shutdown, until the next boot.
func (e *engine) reportAddressesLater(vm *object) {
	guest, boots := e.guestOf(vm), len(vm.state.history.Boots)
	if guest.NoAddress || !slices.ContainsFunc(vm.list(diskAttachments), isBootDisk) {
		return
	}
	report := func(leased bool) {
		if !vm.removed && vm.has("host") && len(vm.state.history.Boots) == boots {
			e.reportAddresses(vm, leased)
		}
	}
	delay := guest.AddressDelay - time.Since(vm.state.history.Boots[boots-1].Time)
	e.after(e.taskTime(), func() {
		report(delay <= 0)
		if delay > 0 {
			e.after(delay, func() { report(true) })
		}
	})
}

func isBootDisk(attachment *object) bool {
	return attachment.isTrue("bootable") && attachment.isTrue("active")
}

func (e *engine) reportAddresses(vm *object, leased bool) {
	removeAll(vm.list(reportedDevices))
	for i, nic := range having(vm.list(nics), "plugged", "true") {
		if !nic.has("vnic_profile") {
			continue
		}
		name, mac := fmt.Sprintf("eth%d", i), nic.str("mac.address")
		device := build(doc{
			"id": hexID(name + mac), "name": name, "description": "guest reported data", "type": "network",
			"mac.address": mac,
		})
		if nic.isTrue("linked") {
			device.set("ips.ip", e.addressesOf(vm, name, mac, leased))
		}
		vm.create(reportedDevices, device)
	}
	vm.update(doc{"fqdn": cmp.Or(vm.state.delivered.str("host_name"), vm.name())})
}

// addressesOf returns an interface's static addresses if it was initialized with any. Otherwise it returns a
// lease, which stays with the MAC address.
func (e *engine) addressesOf(vm *object, name, mac string, leased bool) []doc {
	digits := strings.ReplaceAll(mac, ":", "")
	linkLocal := doc{"address": "fe80::1" + digits[9:] + ":" + "f" + digits[6:9], "version": "v6"}
	if !leased {
		return []doc{linkLocal}
	}
	if e.leases[mac] == "" {
		n := len(e.leases)
		e.leases[mac] = fmt.Sprintf("10.%d.%d.%d", 20+n/240/256, n/240%256, 10+n%240)
	}
	addresses := []doc{{"address": e.leases[mac], "version": "v4"}, linkLocal}
	for _, configured := range vm.state.delivered.docs("nic_configurations.nic_configuration") {
		if configured.is("name", name) && configured.is("boot_protocol", "static") {
			addresses[0].set("address", configured.get("ip.address"))
		}
		if configured.is("name", name) && configured.is("ipv6_boot_protocol", "static") {
			addresses = append(addresses, doc{"address": configured.str("ipv6.address"), "version": "v6"})
		}
	}
	return addresses
}

func guestAddresses(vm *object) []string {
	var addresses []string
	for _, device := range vm.list(reportedDevices) {
		addresses = append(addresses, device.column("ips.ip", "address")...)
	}
	return addresses
}

// hexID returns the id that the engine derives for an object that has only a name.
func hexID(name string) string { return hex.EncodeToString([]byte(name)) }

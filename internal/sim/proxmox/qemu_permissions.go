package proxmox

import (
	"slices"
	"strings"
)

// optionPrivileges lists the keys, without their indexes, that each privilege covers. Drives and devices have
// their own checks. Only root may set any other key.
var optionPrivileges = map[string][]string{
	"VM.Config.CPU":    strings.Fields("cores cpu cpulimit cpuunits numa smp sockets vcpus"),
	"VM.Config.Memory": strings.Fields("memory balloon shares allow-ksm"),
	"VM.Config.HWType": strings.Fields("acpi hotplug kvm machine scsihw smbios tablet vga watchdog audio rng"),
	"VM.Config.Options": strings.Fields(`agent autostart bios description keyboard localtime migrate_downtime
		migrate_speed name onboot ostype protection reboot startdate startup tdf template tags`),
	"VM.PowerMgmt":        {"freeze"},
	"VM.Config.Disk":      {"boot", "bootdisk", "vmstatestorage"},
	"VM.Config.Network":   {"net"},
	"VM.Config.Cloudinit": append([]string{"ipconfig"}, cloudInitKeys...),
}

// needForKeys requires the privilege that covers each key, whatever its value.
func (r *request) needForKeys(keys []string) error {
	for _, key := range keys {
		if err := r.needForKey(key); err != nil {
			return err
		}
	}
	return nil
}

func (r *request) needForKey(key string) error {
	family := stem(key)
	checkedByValue := slices.Contains([]string{"unused", "serial", "usb", "hostpci", "virtiofs"}, family)
	if r.isRoot() || isDriveKey(key) || checkedByValue {
		return nil
	}
	for privilege, covered := range optionPrivileges {
		switch {
		case !slices.Contains(covered, family):
		case privilege == "VM.Config.Cloudinit":
			return r.needOnGuest(privilege, "VM.Config.Network")
		case key == "startup":
			return firstError(r.needOnGuest(privilege), r.need("/", "Sys.Modify"))
		default:
			return r.needOnGuest(privilege)
		}
	}
	if r.api.IsUnmodelled("PUT "+vmPath+"/config", key) {
		return r.needOnGuest("VM.Config.Options")
	}
	return failf("only root can set '%s' config", key)
}

// needForDevice requires the privileges to add, change or remove a device with this value.
func (r *request) needForDevice(key, value string) error {
	if r.isRoot() || value == "" {
		return nil
	}
	switch stem(key) {
	case "net":
		return r.needBridge(parseNIC(value))
	case "serial":
		if value != "socket" {
			return failf("only root can modify '%s' config for real devices", key)
		}
		return r.needOnGuest("VM.Config.HWType")
	case "usb", "hostpci":
		return r.needForHostDevice(key, parseProperties(value, "host"))
	case "virtiofs":
		mapping := "/mapping/dir/" + parseProperties(value, "dirid")["dirid"]
		return firstError(r.need(mapping, "Mapping.Use"), r.needOnGuest("VM.Config.Disk"))
	}
	return nil
}

func (r *request) needForHostDevice(key string, device values) error {
	bus := strings.TrimPrefix(stem(key), "host")
	switch {
	case bus == "usb" && device.has("host") && !strings.EqualFold(device["host"], "spice"):
		return failf("only root can set '%s' config for real devices", key)
	case bus == "pci" && device.has("host"):
		return failf("only root can set '%s' config for non-mapped devices", key)
	case device.has("romfile"):
		return failf("only root can set the 'romfile' option of '%s'", key)
	case device.has("mapping"):
		return firstError(
			r.need("/mapping/"+bus+"/"+device["mapping"], "Mapping.Use"),
			r.needOnGuest("VM.Config.HWType"),
		)
	}
	return r.needOnGuest("VM.Config.HWType")
}

// needForValues requires access to the storages, volumes, bridges and devices that the options use.
func (r *request) needForValues(options values) error {
	for _, key := range options.keys() {
		value := options[key]
		if err := firstError(r.needForDrive(parseDrive(key, value)), r.needForDevice(key, value)); err != nil {
			return err
		}
	}
	return nil
}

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

// authorizeKeys requires the privilege that covers each key, whatever its value.
func (r *request) authorizeKeys(keys []string) error {
	for _, key := range keys {
		if err := r.authorizeKey(key); err != nil {
			return err
		}
	}
	return nil
}

func (r *request) authorizeKey(key string) error {
	family := baseKey(key)
	checkedByValue := slices.Contains([]string{"unused", "serial", "usb", "hostpci", "virtiofs"}, family)
	if r.isRoot() || isDriveKey(key) || checkedByValue {
		return nil
	}
	for privilege, covered := range optionPrivileges {
		switch {
		case !slices.Contains(covered, family):
		case privilege == "VM.Config.Cloudinit":
			return r.requireOnGuest(privilege, "VM.Config.Network")
		case key == "startup":
			return firstError(r.requireOnGuest(privilege), r.require("/", "Sys.Modify"))
		default:
			return r.requireOnGuest(privilege)
		}
	}
	if r.api.IsUnmodelled("PUT "+vmPath+"/config", key) {
		return r.requireOnGuest("VM.Config.Options")
	}
	return failf("only root can set '%s' config", key)
}

// authorizeDevice requires the privileges to add, change or remove a device with this value.
func (r *request) authorizeDevice(key, value string) error {
	if r.isRoot() || value == "" {
		return nil
	}
	switch baseKey(key) {
	case "net":
		return r.authorizeBridge(parseNIC(value))
	case "serial":
		if value != "socket" {
			return failf("only root can modify '%s' config for real devices", key)
		}
		return r.requireOnGuest("VM.Config.HWType")
	case "usb", "hostpci":
		return r.authorizeHostDevice(key, parseProperties(value, "host"))
	case "virtiofs":
		mapping := "/mapping/dir/" + parseProperties(value, "dirid")["dirid"]
		return firstError(r.require(mapping, "Mapping.Use"), r.requireOnGuest("VM.Config.Disk"))
	}
	return nil
}

func (r *request) authorizeHostDevice(key string, device values) error {
	bus := strings.TrimPrefix(baseKey(key), "host")
	switch {
	case bus == "usb" && device.has("host") && !strings.EqualFold(device["host"], "spice"):
		return failf("only root can set '%s' config for real devices", key)
	case bus == "pci" && device.has("host"):
		return failf("only root can set '%s' config for non-mapped devices", key)
	case device.has("romfile"):
		return failf("only root can set the 'romfile' option of '%s'", key)
	case device.has("mapping"):
		return firstError(
			r.require("/mapping/"+bus+"/"+device["mapping"], "Mapping.Use"),
			r.requireOnGuest("VM.Config.HWType"),
		)
	}
	return r.requireOnGuest("VM.Config.HWType")
}

// authorizeValues requires access to the storages, volumes, bridges and devices that the options use.
func (r *request) authorizeValues(options values) error {
	for _, key := range options.keys() {
		value := options[key]
		if err := firstError(r.authorizeDrive(parseDrive(key, value)), r.authorizeDevice(key, value)); err != nil {
			return err
		}
	}
	return nil
}

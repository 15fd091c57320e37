package proxmox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The time zones must not depend on the machine.
)

const bridgeMTU = 1500

// prepareCTOptions runs the checks that the schema cannot express, and rewrites values as the engine stores them.
func (r *request) prepareCTOptions(options values) (err error) {
	for _, key := range options.keys() {
		switch value := options[key]; baseKey(key) {
		case "unprivileged":
			return failf("unable to modify read-only option: '%s'", key)
		case "hookscript":
			err = r.checkHookScript(value)
		case "nameserver", "searchdomain":
			options[key] = strings.Join(options.list(key), " ")
		case "cpuunits":
			options[key] = strconv.Itoa(min(atoi(value), maxCPUWeight))
		case "timezone":
			if _, unknown := time.LoadLocation(value); unknown != nil && value != "host" {
				err = badParam(key, "invalid format - invalid time zone '%s'", value)
			}
		case "tags":
			options[key] = normalizeTags(value)
		case "description":
			options[key] = asComment(value)
		case "net":
			options[key], err = r.prepareCTNIC(key, mustParse(r.ctOptions().Member(key), value))
		case "rootfs", "mp":
			m := mount{mustParse(r.ctOptions().Member(key), value)}
			options[key] = m.String()
			err = r.checkMountStorage(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) prepareCTNIC(key string, nic values) (string, error) {
	switch {
	case nic.number("mtu") > bridgeMTU:
		return "", failf("%s: MTU size '%s' is bigger than bridge MTU '%d'", key, nic["mtu"], bridgeMTU)
	case nic.flag("host-managed") && nic["ip6"] == "auto" && !nic.flag("link_down"):
		return "", failf("%s: SLAAC is not supported for host-managed network configuration.", key)
	}
	return c.printCTNIC(nic), nil
}

// printCTNIC formats a container's NIC, and generates a MAC address if it has none.
func (c *cluster) printCTNIC(nic values) string {
	keys := nic.without("name")
	keys["type"] = "veth"
	if keys["hwaddr"] == "" {
		keys["hwaddr"] = c.randomMAC()
	}
	return "name=" + nic["name"] + "," + printProperties(keys, "")
}

func (r *request) checkMountStorage(m mount) error {
	if m.kind() != volumeMount {
		return nil
	}
	if !strings.Contains(m.volume(), ":") {
		return failf("unable to parse volume ID '%s'", m.volume())
	}
	s, err := r.storageOn(r.node, m.storageID())
	if err == nil && !s.allowsContent("rootdir") {
		return failf("storage '%s' does not allow content type 'rootdir' (Container)", s.id)
	}
	return err
}

// ctPrivileges maps each key, without its index, to the privilege it requires. Other keys require
// VM.Config.Options.
var ctPrivileges = values{
	"cores": "VM.Config.CPU", "cpuunits": "VM.Config.CPU", "cpulimit": "VM.Config.CPU",
	"rootfs": "VM.Config.Disk", "mp": "VM.Config.Disk", "memory": "VM.Config.Memory", "swap": "VM.Config.Memory",
	"net": "VM.Config.Network", "nameserver": "VM.Config.Network", "searchdomain": "VM.Config.Network",
	"hostname": "VM.Config.Network",
	"features": "VM.Allocate",
}

// authorizeCT requires the privileges to set and to drop the keys on a container with this configuration.
func (r *request) authorizeCT(config, set values, drop []string) error {
	if r.caller == RootUser {
		return nil
	}
	for _, key := range append(set.keys(), drop...) {
		forValue := r.authorizeCTValue(config, key, set[key])
		forKey := r.requireOnGuest(cmp.Or(ctPrivileges[baseKey(key)], "VM.Config.Options"))
		err := firstError(forValue, forKey)
		if baseKey(key) == "net" {
			err = firstError(forKey, forValue)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// authorizeCTValue checks whether a caller other than root may set a value. The value is "" for a key that is dropped.
func (r *request) authorizeCTValue(config values, key, value string) error {
	rootOnly := func(what string) error { return forbidden(what + " is only allowed for root@pam") }
	switch baseKey(key) {
	case "dev":
		return rootOnly("configuring device passthrough")
	case "hookscript":
		return rootOnly("changing the hookscript")
	case "net":
		return firstError(r.authorizeBridge(parseProperties(config[key], "")), r.authorizeBridge(parseProperties(value, "")))
	case "features":
		before := parseProperties(config[key], "").without("nesting")
		after := parseProperties(value, "").without("nesting")
		if !config.flag("unprivileged") {
			return rootOnly("changing feature flags for privileged container")
		}
		changed := func(name string) bool { return before[name] != after[name] }
		if slices.ContainsFunc(append(before.keys(), after.keys()...), changed) {
			return rootOnly("changing feature flags (except nesting)")
		}
	case "rootfs", "mp":
		switch m := parseMount(value); {
		case m.kind() != volumeMount:
			return rootOnly("mount point type " + m.kind())
		case m.isNew():
			return r.require("/storage/"+m.storageID(), "Datastore.AllocateSpace")
		}
	}
	return nil
}

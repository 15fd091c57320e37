package vm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// These functions check the formats that the engine accepts.
var (
	isVMName       = func(text string) bool { return isDiskAlias(text) && utf8.RuneCountInString(text) <= longestName }
	isDiskAlias    = matcher(`^[\p{L}\p{Nd}._-]+$`)
	isNICName      = matcher(`^[0-9A-Za-z._-]+$`)
	isID           = matcher(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	isClusterLevel = matcher(`^([1-9]\d*\.(0|[1-9]\d*))?$`)
)

const longestName = 64

// matcher compiles a pattern on first use, which keeps the provider's start quick.
func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

// validation checks a configuration beyond what its schema can say.
type validation struct {
	config tfvalue.Object
	diags  *diag.Diagnostics
}

// Validate implements [guest.Driver].
func (driver) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	if diags.HasError() {
		return // The checks below assume that every value can be encoded.
	}
	v := validation{config, diags}
	v.settings()
	v.memory()
	v.disks()
	v.nics()
}

func (v validation) refuse(invalid bool, at path.Path, detail string, args ...any) {
	if invalid {
		v.diags.AddAttributeError(at, fmt.Sprintf("Invalid %s", at), fmt.Sprintf(detail, args...))
	}
}

// checkFormat checks the format of one attribute. The values are those of the object at the path parent.
func (v validation) checkFormat(
	values tfvalue.Object, parent path.Path, name string, valid func(string) bool, advice string,
) {
	text := values.String(name)
	v.refuse(values.Known(name) && !valid(text), parent.AtName(name), "%q is not %s.", text, advice)
}

func (v validation) ids(values tfvalue.Object, parent path.Path, names ...string) {
	for _, name := range names {
		v.checkFormat(values, parent, name, isID,
			"an id, which is a UUID in lower case. A data source gives the id for a name")
	}
}

// links checks ids for which "" means none.
func (v validation) links(values tfvalue.Object, parent path.Path, names ...string) {
	v.ids(values, parent, slices.DeleteFunc(names, func(name string) bool { return values.String(name) == "" })...)
}

func (v validation) settings() {
	c := v.config
	root := path.Empty()
	v.checkFormat(c, root, "name", isVMName, `a VM's name, which has 1 to 64 letters, digits, ".", "_" and "-"`)
	v.checkFormat(c, root, "custom_compatibility_version", isClusterLevel,
		`a cluster level such as "4.7", or "" for the cluster's own`)
	v.ids(c, root, "cluster_id", "template_id", "snapshot_id", "host_id", "cpu_profile_id")
	for _, id := range tfvalue.AsList(c[groupsName]) {
		v.ids(tfvalue.Object{groupsName: id}, root, groupsName)
	}
	v.links(c, root, "instance_type_id", "quota_id", "lease")

	hasOverrides := c.Known(overrideBlock) && !tfvalue.Empty(c[overrideBlock])
	usesTemplate := c.Known("template_id") || c.Known("clone") || hasOverrides
	v.refuse(c.Known("snapshot_id") && usesTemplate, path.Root("snapshot_id"),
		"A VM comes from a snapshot or from a template. Leave out template_id, clone and %s.", overrideBlock)
	v.refuse(c.Known("boot_devices") && tfvalue.Empty(c["boot_devices"]), path.Root("boot_devices"),
		"The engine cannot clear the boot order. Name a device, or leave it out.")
	v.refuse(!c.Object("custom_properties").Null(hugePagesProperty), path.Root("custom_properties"),
		"Set huge_pages instead of the property %q.", hugePagesProperty)
	v.refuse(c.String("lease") != "" && c.Known("high_availability") && !c.Bool("high_availability"), path.Root("lease"),
		"A lease needs high_availability = true.")
	v.refuse(c.Known("watchdog") && c.Null("watchdog.model") != c.Null("watchdog.action"), path.Root("watchdog"),
		"Set both model and action, or neither for no watchdog.")
	v.refuse(c.Null(scriptName+"_wo") != c.Null(scriptName+"_wo_version"), path.Root(scriptName+"_wo"),
		"Set both %s_wo and %[1]s_wo_version.", scriptName)
}

func (v validation) memory() {
	var smaller string
	for _, name := range []string{"memory_guaranteed", "memory", "maximum_memory"} {
		if !v.config.Known(name) {
			continue
		}
		size := memoryOf(v.config[name])
		v.refuse(size == 0 && (name != "memory_guaranteed" || bytesOf(v.config[name]) != 0), path.Root(name),
			`A bare number counts bytes, and %s bytes is less than 1 MiB. Write a unit, as in "2GiB".`, v.config.String(name))
		v.refuse(smaller != "" && size != 0 && memoryOf(v.config[smaller]) > size, path.Root(name),
			"%s (%s) cannot be more than %s (%s). Change one, or leave the limit out to have it follow memory.",
			smaller, v.config.String(smaller), name, v.config.String(name))
		smaller = name
	}
}

// each visits the known entries of a map of devices, in order.
func (v validation) each(attribute string, visit func(key string, entry tfvalue.Object, at path.Path)) {
	devices := v.config.Object(attribute)
	for _, key := range slices.Sorted(maps.Keys(devices)) {
		at := path.Root(attribute).AtMapKey(key)
		v.refuse(key == "" || strings.HasPrefix(key, unmanagedPrefix), at,
			"A key can neither be empty nor start with %q.", unmanagedPrefix)
		v.refuse(tfvalue.Null(devices[key]), at, "An entry cannot be null. Leave its key out instead.")
		if entry := tfvalue.AsObject(devices[key]); entry != nil {
			visit(key, entry, at)
		}
	}
}

// checkUnique refuses a value that an earlier entry has too.
func (v validation) checkUnique(seen map[string]string, key, attribute, value string, at path.Path) {
	if value == "" {
		return
	}
	other, repeated := seen[attribute+"="+value]
	v.refuse(repeated, at.AtName(attribute),
		"The entries %q and %q both have %s = %s, which only one can have.", other, key, attribute, value)
	seen[attribute+"="+value] = key
}

func (v validation) disks() {
	seen := map[string]string{}
	v.each("disks", func(key string, entry tfvalue.Object, at path.Path) {
		v.ids(entry, at, "disk_id", "storage_domain_id")
		v.checkFormat(entry, at, "alias", isDiskAlias, `an alias, which has letters, digits, ".", "_" and "-"`)
		v.refuse(entry.Null("alias") && entry.Null("disk_id") && !entry.Bool("bootable") && !isDiskAlias(key), at,
			`The key is part of the disk's alias, so it may have only letters, digits, ".", "_" and "-". `+
				`Rename it, or set alias.`)
		v.refuse(entry.Known("size") && bytesOf(entry["size"]) < mebibyte, at.AtName("size"),
			`A bare number counts bytes, and %s is less than 1 MiB. Write a unit, as in "20GiB".`, entry.String("size"))
		v.refuse(!entry.Null("disk_id") && entry.Bool("delete_on_remove"), at.AtName("delete_on_remove"),
			"A disk given by disk_id is not the VM's own, so the VM never deletes it.")
		bus := entry.String("interface")
		v.refuse(entry.Bool("read_only") && (bus == "ide" || bus == "sata"), at.AtName("read_only"),
			"A disk on %s cannot be read-only. Set interface to %q or %q.", bus, interfaceVirtioSCSI, interfaceVirtio)
		v.checkUnique(seen, key, "disk_id", entry.String("disk_id"), at)
		if entry.Bool("bootable") {
			v.checkUnique(seen, key, "bootable", "true", at)
		}
	})
}

func (v validation) nics() {
	seen := map[string]string{}
	v.each("nics", func(key string, entry tfvalue.Object, at path.Path) {
		v.refuse(!isNICName(key), at,
			`The key is the NIC's name, so it may have only ASCII letters, digits, ".", "_" and "-".`)
		v.links(entry, at, "vnic_profile_id")
		v.checkUnique(seen, key, "mac", mac.Normalize(entry.String("mac")), at)
	})
}

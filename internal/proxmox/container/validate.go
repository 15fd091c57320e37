package container

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
)

const shortestPassword = 5

var (
	variableName = regexp.MustCompile(`^\w+$`)
	mountOptions = []string{"discard", "lazytime", "noatime", "nodev", "noexec", "nosuid"}
)

// Validate implements [driver.GuestType].
func (containerType) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	driver.ValidateName(config, "initialization.hostname", diags)
	driver.ValidateIPConfig(config, diags, "manual")
	driver.ValidateMACAddresses(config, "network_interface", diags)
	validateNames(config, diags)
	validateMounts(config, diags)
	for _, attribute := range []string{accountAttribute + ".password", accountAttribute + ".password_wo"} {
		if password := config.String(attribute); password != "" && len(password) < shortestPassword {
			driver.Invalid(diags, attribute, "Proxmox VE needs at least %d characters.", shortestPassword)
		}
	}
	server := config.String("initialization.dns.server")
	if server != "" && len(config.Strings("initialization.dns.servers")) > 0 {
		diags.AddWarning("initialization.dns.server has no effect beside servers",
			"Remove it, and list "+strings.Join(property.SplitList(server), ", ")+" in servers.")
	}
	isControl := func(r rune) bool { return r != '\t' && unicode.IsControl(r) }
	for name, value := range config.Object("environment_variables") {
		if !variableName.MatchString(name) {
			driver.Invalid(diags, "environment_variables",
				"%q is not a variable's name. Use letters, digits and underscores.", name)
		} else if tfvalue.Null(value) || strings.ContainsFunc(tfvalue.AsString(value), isControl) {
			driver.Invalid(diags, "environment_variables", "The value of %s must be one line of text.", name)
		}
	}
}

// validateNames refuses two blocks with the same slot, or with the same name or path.
func validateNames(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, n := range deviceNamings {
		for _, attribute := range []string{slotAttribute, n.attribute} {
			seen := map[string]bool{}
			for _, block := range config.Objects(n.block) {
				text := block.String(attribute)
				if text != "" && seen[absolute(text)] {
					driver.Invalid(diags, n.block+"."+attribute, "Two blocks have %q. Give each its own.", text)
				}
				seen[absolute(text)] = true
			}
		}
	}
}

func validateMounts(config tfvalue.Object, diags *diag.Diagnostics) {
	for _, name := range []string{"disk", "mount_point"} {
		for _, block := range config.Objects(name) {
			for _, option := range block.Strings("mount_options") {
				if option != "" && !slices.Contains(mountOptions, option) {
					driver.Invalid(diags, name+".mount_options", "%q is none of %q.", option, mountOptions)
				}
			}
			if block.Bool("quota") && config.Bool("unprivileged") {
				driver.Invalid(diags, name+".quota",
					"An unprivileged container cannot start with quotas. Remove quota, or set unprivileged = false.")
			}
		}
	}
	for _, block := range config.Objects("mount_point") {
		if _, err := parseSize(block.String("size")); err != nil && block.String("size") != "" {
			driver.Invalid(diags, "mount_point.size", "%v.", err)
		}
		for attribute, wanted := range map[string]string{
			"volume": "a storage, a volume's id, or a path on the node",
			"path":   "a folder in the container",
		} {
			if block.Known(attribute) && block.String(attribute) == "" {
				driver.Invalid(diags, "mount_point."+attribute, "It is empty. Name %s.", wanted)
			}
		}
	}
}

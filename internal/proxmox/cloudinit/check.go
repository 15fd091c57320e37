package cloudinit

import (
	"errors"
	"fmt"
	"strings"
)

// Check returns an error if no image with these settings can work.
func (s Settings) Check() error {
	s, err := s.withDecodedTexts()
	switch {
	case err != nil:
		return err
	case s.Format != NoCloud && s.Format != ConfigDrive:
		return fmt.Errorf("initialization.type is %q, a format that has no room for user_data, vendor_data or "+
			`network_data. Use "nocloud" or "configdrive2"`, s.Format)
	case s.Format == ConfigDrive:
		_, err := customNetworkPath(s.NetworkData)
		return err
	case s.Windows && !s.Account.isEmpty():
		return errors.New(`initialization.user_account cannot reach Windows with type = "nocloud", because ` +
			`Cloudbase-Init reads the account from a config drive. Leave type out, or make the account in user_data`)
	}
	return nil
}

// Warning describes an input that the guest will ignore. It never quotes the user's data.
type Warning struct {
	// Attribute is the name of an attribute of the initialization block.
	Attribute string
	Detail    string
}

// Warnings lists the inputs that the guest is going to ignore.
func (s Settings) Warnings() []Warning {
	s, err := s.withDecodedTexts()
	if err != nil {
		return nil // Check reports it.
	}
	var warnings []Warning
	add := func(attribute, detail string) {
		if detail != "" {
			warnings = append(warnings, Warning{attribute, detail})
		}
	}
	add("user_data", s.problemWith(s.UserData))
	if s.Windows && s.VendorData != "" {
		add("vendor_data", "Cloudbase-Init reads no vendor data. Move the text to user_data.")
	} else {
		add("vendor_data", s.problemWith(s.VendorData))
	}
	if s.Format == NoCloud && !isYAMLMapping(s.NetworkData) {
		add("network_data", "It is not a YAML mapping. Check its indentation and quotes.")
	}
	if !s.hasCloudInit() && !s.Account.isEmpty() {
		add("user_account", "A guest that is configured by Ignition or Talos takes its users from user_data alone.")
	}
	return warnings
}

func (s Settings) problemWith(text string) string {
	firstLine, _, _ := strings.Cut(text, "\n")
	switch kind := kindOf(text); {
	case kind == unknownText:
		return `Cloud-init tells what a text is by its first line, and this one has no header that it knows. ` +
			`Start the text with "#cloud-config", or a script with "#!".`
	case kind == cloudConfigText && !isYAMLMapping(text):
		return "It starts with #cloud-config, but is not a YAML mapping. Check its indentation and quotes."
	case kind == shellScript && !strings.HasPrefix(text, "#!"):
		return `The script does not run, because there is white space before its "#!". Remove that, or use "<<-".`
	case kind == shellScript && !s.Windows && strings.HasSuffix(firstLine, "\r"):
		return "The script does not run, because its lines end in CR LF. Save it with LF line endings."
	}
	return ""
}

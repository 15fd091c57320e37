package ovirt

import (
	"cmp"
	"net/http"
	"strings"
)

// lostInNextRun are the fields of an initialization that the next-run copy cannot hold.
var lostInNextRun = []string{
	"user_name", "cloud_init_network_protocol", "input_locale", "ui_language", "system_locale", "user_locale",
	"org_name",
}

// mergeInitialization merges an initialization field by field. A stored password wins over the one sent. Only {}
// removes it, together with everything else.
func mergeInitialization(d, body doc) {
	sent := body.sub("initialization")
	if sent == nil {
		return
	}
	if len(sent) == 0 {
		d.drop("initialization")
		return
	}
	merged := build(doc{"regenerate_ssh_keys": false, "nic_configurations.nic_configuration": []doc{}})
	merged.merge(d.sub("initialization")).merge(sent).drop("configuration", "cloud_init", "regenerate_ids")
	if d.has("initialization.root_password") {
		merged.copyFrom(d.sub("initialization"), "root_password")
	}
	if merged.str("root_password") == "" {
		merged.drop("root_password")
	}
	for _, nic := range merged.docs("nic_configurations.nic_configuration") {
		nic.merge(doc{"ip": doc{}, "ipv6": doc{}})
	}
	d["initialization"] = merged
}

func checkInitialization(d doc) error {
	if d.is("initialization.cloud_init_network_protocol", "eni") || isWindows(d) {
		return nil
	}
	for _, nic := range d.docs("initialization.nic_configurations.nic_configuration") {
		err := cmp.Or(
			badRequestIf(!nic.isTrue("on_boot"), "Start On Boot must be true for every cloud-init network."),
			badRequestIf(nic.is("boot_protocol", "static") && nic.str("ip.address") == "",
				"A static IPv4 configuration is missing its address."),
			badRequestIf(nic.is("ipv6_boot_protocol", "static") && nic.str("ipv6.address") == "",
				"A static IPv6 configuration is missing its address."),
			badRequestIf(nic.is("ipv6_boot_protocol", "autoconf"),
				"IPv6 autoconf is not supported with this cloud-init protocol."),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// initializationMethod decides how a start initializes the guest: "cloud_init", "sysprep",
// "ignition", or "" for not at all.
func initializationMethod(start, settings doc, hasRun bool) (string, error) {
	var chosen []string
	suppressed := false
	for _, method := range []string{"cloud_init", "sysprep", "ignition"} {
		if start.isTrue("use_" + method) {
			chosen = append(chosen, method)
		}
		suppressed = suppressed || start.isFalse("use_"+method)
	}
	switch {
	case len(chosen) > 1:
		return "", &fault{
			status: http.StatusConflict, reason: operationFailed,
			detail: "Only one of cloud-init, sysprep and Ignition can be used.",
		}
	case len(chosen) == 1:
		return chosen[0], nil
	case !start.isTrue("use_initialization") && (suppressed || hasRun || !settings.has("initialization")):
		return "", nil
	case isWindows(settings):
		return "sysprep", nil
	case strings.HasPrefix(settings.str("os.type"), "rhcos"):
		return "ignition", nil
	}
	return "cloud_init", nil
}

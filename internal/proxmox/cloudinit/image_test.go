package cloudinit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kdomanski/iso9660"
	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/proxmox/cloudinit"
)

const (
	// YAML 1.1 would read this MAC address as a number if it were not quoted.
	mac           = "52:54:00:12:34:56"
	publicKey     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops: #1"
	password      = "it's: secret"
	cloudConfig   = "#cloud-config\npackages: [vim]\n"
	ignition      = `{"ignition":{"version":"3.4.0"}}`
	talos         = "version: v1alpha1\nmachine:\n  type: worker\n"
	multipartData = "Content-Type: multipart/mixed; boundary=\"B\"\nMIME-Version: 1.0\n\n" +
		"--B\nContent-Type: text/cloud-config\n\ntimezone: Europe/Vienna\n" +
		"--B\nContent-Type: text/x-shellscript; charset=utf-8\nContent-Transfer-Encoding: base64\n\n" +
		"IyEvYmluL3NoCmVjaG8gZ3LDvMOfCg==\n--B--\n"
)

func plainSettings() cloudinit.Settings {
	return cloudinit.Settings{
		InstanceID: "instance", Format: cloudinit.NoCloud, Name: "web", Upgrade: true,
		NICs: []cloudinit.NIC{{MAC: mac}}, UserData: cloudConfig,
	}
}

func withAccount(s *cloudinit.Settings) {
	s.Account = cloudinit.Account{Name: "no", Password: password, Keys: []string{publicKey}}
}

func withStaticAddresses(s *cloudinit.Settings) {
	s.NICs[0].IPv4 = cloudinit.Addressing{Address: "192.0.2.50/24", Gateway: "192.0.2.1"}
	s.NICs[0].IPv6 = cloudinit.Addressing{Address: "2001:db8::50/64", Gateway: "2001:db8::1"}
	s.NodeDNS = cloudinit.DNS{Servers: []string{"192.0.2.77"}, Search: []string{"node.example"}}
}

func packed(text string) string {
	var data bytes.Buffer
	writer := gzip.NewWriter(&data)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return base64.StdEncoding.EncodeToString(data.Bytes())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesOf(t *testing.T, settings cloudinit.Settings) map[string]string {
	t.Helper()
	files, err := settings.Files()
	must(t, err)
	return files
}

func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in:\n%s", want, text)
		}
	}
}

func TestTheImageCarriesWhatTheEnginesDriveDoes(t *testing.T) {
	settings := plainSettings()
	withAccount(&settings)
	withStaticAddresses(&settings)
	settings.Account.Name = "root"
	files := filesOf(t, settings)
	expectText(t, files["vendor-data"],
		"disable_root: false", "manage_etc_hosts: true", "package_upgrade: true", "password: $5$", publicKey)
	expectText(t, files["network-config"], "192.0.2.50/24", "2001:db8::1", "192.0.2.77", "node.example")
	if strings.Contains(fmt.Sprint(files), password) {
		t.Error("the password is in clear")
	}
}

func TestNameServersSurviveDHCP(t *testing.T) {
	settings := plainSettings()
	settings.DNS.Servers = []string{"192.0.2.53"}
	expectText(t, filesOf(t, settings)["network-config"], "version: 2", "dhcp4: true", "192.0.2.53")
}

func TestAfterburnAndTalosFindTheirFiles(t *testing.T) {
	for _, userData := range []string{ignition, talos, ""} {
		for _, edit := range []func(*cloudinit.Settings){
			withAccount,
			withStaticAddresses,
			func(s *cloudinit.Settings) { s.NICs = nil },
			func(s *cloudinit.Settings) {
				if s.UserData != "" {
					s.DNS.Servers = []string{"192.0.2.53"}
				}
			},
		} {
			settings := plainSettings()
			settings.UserData = userData
			edit(&settings)
			files := filesOf(t, settings)
			for name, key := range map[string]string{
				"meta-data": "hostname", "vendor-data": "", "network-config": "config",
			} {
				var document map[string]any
				err := yaml.Unmarshal([]byte(files[name]), &document)
				if err != nil || document == nil || key != "" && document[key] == nil {
					t.Errorf("with the user data %q, %s is no mapping with %q:\n%s", userData, name, key, files[name])
				}
			}
			if userData == "" {
				expectText(t, files["user-data"], "#cloud-config\n", "hostname: web")
			} else if files["user-data"] != userData {
				t.Errorf("the user data %q became %q", userData, files["user-data"])
			}
		}
	}
}

func TestWindowsGetsItsAccountWhereCloudbaseInitLooks(t *testing.T) {
	settings := plainSettings()
	settings.Windows, settings.Format, settings.Name = true, cloudinit.ConfigDrive, "web.example.com"
	settings.UserData = "#ps1_sysnative\r\nRestart-Service sshd\r\n"
	withAccount(&settings)
	withStaticAddresses(&settings)
	files := filesOf(t, settings)
	for path, wanted := range map[string]map[string]string{
		"openstack/latest/meta_data.json": {
			"uuid": "instance", "hostname": "web", "admin_pass": password, "meta.admin_username": "no",
			"public_keys.key-0": publicKey,
		},
		"openstack/latest/network_data.json": {"services": "[map[address:192.0.2.77 type:dns]]"},
	} {
		var document any
		must(t, json.Unmarshal([]byte(files[path]), &document))
		for field, want := range wanted {
			if got := lookUp(document, field); got != want {
				t.Errorf("%s in %s is %q, want %q", field, path, got, want)
			}
		}
	}
	expectText(t, files["openstack/latest/network_data.json"], mac, `"netmask":"255.255.255.0"`)
	if files["openstack/latest/user_data"] != settings.UserData || settings.Warnings() != nil {
		t.Errorf("the files are %q, and the warnings %v", files, settings.Warnings())
	}
	data, err := settings.Image()
	must(t, err)
	image, err := iso9660.OpenImage(bytes.NewReader(data))
	must(t, err)
	if label, _ := image.Label(); label != "config-2" {
		t.Errorf("the image is labelled %q", label)
	}
}

func TestEncodedTextsGiveTheSameImageAsPlainOnes(t *testing.T) {
	for _, text := range []string{
		"\ufeff" + cloudConfig,
		packed(cloudConfig) + "\n",
		packed("\ufeff" + cloudConfig),
		base64.StdEncoding.EncodeToString([]byte(cloudConfig)),
	} {
		settings := plainSettings()
		settings.UserData = text
		user := filesOf(t, settings)["user-data"]
		settings.UserData, settings.VendorData = "", text
		if vendor := filesOf(t, settings)["vendor-data"]; user != cloudConfig || vendor != cloudConfig {
			t.Errorf("%q gives the user data %q and the vendor data %q", text, user, vendor)
		}
	}
}

func TestWhatTheGuestWouldIgnoreIsNamed(t *testing.T) {
	for want, edit := range map[string]func(*cloudinit.Settings){
		"user_data Cloud-init tells":   func(s *cloudinit.Settings) { s.UserData = "packages: [secret]\n" },
		"vendor_data Cloud-init tells": func(s *cloudinit.Settings) { s.VendorData = "# cloud-config\nsecret: 1\n" },
		"user_data It starts with":     func(s *cloudinit.Settings) { s.UserData = "#cloud-config\nsecret: [\n" },
		"CR LF":                        func(s *cloudinit.Settings) { s.UserData = "#!/bin/sh\r\nsecret\r\n" },
		"white space before":           func(s *cloudinit.Settings) { s.UserData = "  #!/bin/sh\nsecret\n" },
		"network_data It is not":       func(s *cloudinit.Settings) { s.NetworkData = "secret" },
		"vendor_data Cloudbase-Init":   func(s *cloudinit.Settings) { s.Windows, s.VendorData = true, cloudConfig },
		"user_account A guest":         func(s *cloudinit.Settings) { s.UserData, s.Account.Name = talos, "core" },
	} {
		settings := plainSettings()
		edit(&settings)
		if got := fmt.Sprint(settings.Warnings()); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("the warnings are %s, want %q", got, want)
		}
	}
	for _, text := range []string{
		cloudConfig, "#cloud-config\n", "#!/bin/sh\n", "## template: jinja\n#cloud-config\na: {{ b }}\n",
		"#cloud-config-archive\n- a\n", multipartData, packed(multipartData), ignition, talos,
	} {
		settings := plainSettings()
		settings.UserData = text
		if warnings := settings.Warnings(); warnings != nil {
			t.Errorf("%q gives the warnings %v", text, warnings)
		}
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	for want, edit := range map[string]func(*cloudinit.Settings){
		"initialization.type":         func(s *cloudinit.Settings) { s.Format = "opennebula" },
		"initialization.user_account": func(s *cloudinit.Settings) { s.Windows, s.Account.Password = true, password },
		"initialization.network_data": onConfigDrive(func(s *cloudinit.Settings) { s.NetworkData = "version: 2\n" }),
		"initialization.vendor_data":  func(s *cloudinit.Settings) { s.VendorData = packed(cloudConfig)[:24] },
		"more than 16 MiB":            func(s *cloudinit.Settings) { s.UserData = packed(strings.Repeat("#", 17<<20)) },
	} {
		settings := plainSettings()
		edit(&settings)
		if err := settings.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestTheNodesResolversAreReadFromEitherFormat(t *testing.T) {
	for _, rendered := range []string{
		"version: 1\nconfig:\n    - type: nameserver\n      address:\n      - '192.0.2.77'\n      - '2001:db8::77'\n" +
			"      search:\n      - 'node.example'\n",
		"auto lo\niface lo inet loopback\n\n        dns_nameservers 192.0.2.77 2001:db8::77\n" +
			"        dns_search node.example\n",
	} {
		if got := fmt.Sprint(cloudinit.ParseDNS(rendered)); got != "{[192.0.2.77 2001:db8::77] [node.example]}" {
			t.Errorf("got %s from:\n%s", got, rendered)
		}
	}
}

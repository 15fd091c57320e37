package cloudinit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kdomanski/iso9660"

	"github.com/virtform/virtform/internal/proxmox/cloudinit"
)

// parserCase is an image, and what cloud-init must make of it.
type parserCase struct {
	name string
	edit func(*cloudinit.Settings)
	// want maps a dotted path in the parser's result to text that its value contains,
	// or to "<nil>" if there must be no value.
	want map[string]string
}

var (
	staticWant = map[string]string{
		"netplan.eth0.match.macaddress":      mac,
		"netplan.eth0.addresses":             "[192.0.2.50/24 2001:db8::50/64]",
		"netplan.eth0.nameservers.addresses": "[192.0.2.77]",
		"netplan.eth0.nameservers.search":    "[node.example]",
		"netplan.eth0":                       "192.0.2.1",
		"interfaces":                         "dns-nameservers 192.0.2.77",
	}
	accountWant = map[string]string{
		"config.user.name":           "no",
		"config.password":            "$5$",
		"config.chpasswd.expire":     "false",
		"config.ssh_authorized_keys": publicKey,
		"config.manage_etc_hosts":    "true",
		"config.package_upgrade":     "true",
		"config.disable_root":        "<nil>",
		"config.packages":            "[vim]",
		"metadata.instance-id":       "instance",
		"metadata.local-hostname":    "web",
		"metadata.public-keys":       publicKey,
	}
	vimWant = map[string]string{"config.packages": "[vim]"}
)

func onConfigDrive(edit func(*cloudinit.Settings)) func(*cloudinit.Settings) {
	return func(s *cloudinit.Settings) {
		s.Format = cloudinit.ConfigDrive
		edit(s)
	}
}

func withMultipartVendorData(s *cloudinit.Settings) {
	s.VendorData = multipartData
	s.Account.Name = "ops"
}

var multipartWant = map[string]string{
	"config.user.name": "ops", "config.timezone": "Europe/Vienna", "scripts": "echo grüß",
}

var parserCases = []parserCase{
	{"an account", withAccount, accountWant},
	{"an account on a config drive", onConfigDrive(withAccount), accountWant},
	{"root", func(s *cloudinit.Settings) {
		s.Account.Name = "root"
	}, map[string]string{"config.disable_root": "false"}},
	{"static addresses", withStaticAddresses, staticWant},
	{"static addresses on a config drive", onConfigDrive(withStaticAddresses), staticWant},
	{"DHCP with name servers", func(s *cloudinit.Settings) {
		s.NICs[0].IPv4.Address = "dhcp"
		s.NICs[0].IPv6.Address = "auto"
		s.DNS = cloudinit.DNS{Servers: []string{"192.0.2.53"}, Search: []string{"example.com"}}
	}, map[string]string{
		"netplan.eth0.match.macaddress":      mac,
		"netplan.eth0.dhcp4":                 "true",
		"netplan.eth0.accept-ra":             "true",
		"netplan.eth0.nameservers.addresses": "[192.0.2.53]",
		"interfaces":                         "dns-nameservers 192.0.2.53",
		"metadata.local-hostname":            "web.example.com",
	}},
	{"a static and a dynamic NIC", func(s *cloudinit.Settings) {
		withStaticAddresses(s)
		s.NICs = append(s.NICs, cloudinit.NIC{Index: 2, MAC: "52:54:00:00:00:02"})
		s.NICs[1].IPv4.Address = "dhcp"
		s.DNS.Servers = []string{"192.0.2.53"}
	}, map[string]string{
		"netplan.eth0.nameservers.addresses": "[192.0.2.53]",
		"netplan.eth0.nameservers.search":    "[node.example]",
		"netplan.eth2.dhcp4":                 "true",
	}},
	{"no addressing", func(*cloudinit.Settings) {}, map[string]string{"netplan.eth0.dhcp4": "true"}},
	{"no NIC", func(s *cloudinit.Settings) { s.NICs = nil }, map[string]string{"netplan": "<nil>"}},
	{"a template", func(s *cloudinit.Settings) { s.Template = true }, map[string]string{"fallback": "true"}},
	{"network data", func(s *cloudinit.Settings) {
		s.NetworkData = "\ufeffversion: 2\nethernets: {lan: {dhcp6: true}}\n"
	}, map[string]string{"netplan.lan.dhcp6": "true"}},
	{"network data on a config drive", onConfigDrive(func(s *cloudinit.Settings) {
		s.NetworkData = "auto eth0\niface eth0 inet dhcp\n"
	}), map[string]string{"netplan.eth0.dhcp4": "true"}},
	{"multipart vendor data", withMultipartVendorData, multipartWant},
	{"multipart vendor data on a config drive", onConfigDrive(withMultipartVendorData), multipartWant},
	{"vendor data alone", func(s *cloudinit.Settings) {
		s.UserData, s.VendorData = "", cloudConfig
	}, map[string]string{"config.packages": "[vim]", "config.hostname": "web"}},
	{"user data over the generated settings", func(s *cloudinit.Settings) {
		s.UserData = "#cloud-config\nhostname: mine\npackage_upgrade: false\n"
	}, map[string]string{"config.hostname": "mine", "config.fqdn": "<nil>", "config.package_upgrade": "false"}},
	{"a byte order mark and CR LF", func(s *cloudinit.Settings) {
		s.UserData = "\ufeff" + strings.ReplaceAll(cloudConfig, "\n", "\r\n")
	}, vimWant},
	{"gzip and base64", func(s *cloudinit.Settings) { s.UserData = packed(cloudConfig) }, vimWant},
}

func TestRealCloudInitReadsTheImages(t *testing.T) {
	t.Parallel()
	packages := os.Getenv("VIRTFORM_CLOUD_INIT")
	if packages == "" {
		t.Skip(`VIRTFORM_CLOUD_INIT does not name Debian's unpacked cloud-init; "make test-cloud-init" sets it`)
	}
	command := exec.CommandContext(t.Context(), "/usr/bin/python3", "-B", "testdata/read_image.py")
	command.Env = []string{
		"PYTHONPATH=" + filepath.Join(packages, "usr/lib/python3/dist-packages"),
		"PYTHONUTF8=1",
	}
	for _, c := range parserCases {
		settings := plainSettings()
		c.edit(&settings)
		command.Args = append(command.Args, unpackImage(t, settings))
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("cloud-init failed: %v\n%s", err, &stderr)
	}
	var results []any
	must(t, json.Unmarshal(output, &results))

	for i, c := range parserCases {
		if complaints := lookUp(results[i], "complaints"); complaints != "[]" {
			t.Errorf("%s: cloud-init complains: %s", c.name, complaints)
		}
		for path, want := range c.want {
			if got := lookUp(results[i], path); !strings.Contains(got, want) {
				t.Errorf("%s: %s is %s, want %s", c.name, path, got, want)
			}
		}
	}
}

func lookUp(value any, path string) string {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return fmt.Sprint(value)
}

// unpackImage builds the ISO image and returns a directory with its files.
func unpackImage(t *testing.T, settings cloudinit.Settings) string {
	t.Helper()
	data, err := settings.Image()
	must(t, err)
	image, err := iso9660.OpenImage(bytes.NewReader(data))
	must(t, err)
	root, err := image.RootDir()
	must(t, err)
	target := t.TempDir()
	unpackDirectory(t, root, target)
	return target
}

func unpackDirectory(t *testing.T, directory *iso9660.File, target string) {
	t.Helper()
	must(t, os.MkdirAll(target, 0o700))
	children, err := directory.GetChildren()
	must(t, err)
	for _, child := range children {
		path := filepath.Join(target, child.Name())
		if child.IsDir() {
			unpackDirectory(t, child, path)
			continue
		}
		content, err := io.ReadAll(child.Reader())
		must(t, err)
		must(t, os.WriteFile(path, content, 0o600))
	}
}

package vm

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"mime/multipart"
	"net/netip"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"

	"github.com/kdomanski/iso9660"
	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/shacrypt"
)

// seed is what a VM's NoCloud image carries.
type seed struct {
	vm   *driver.Guest
	want driver.Want
}

func digest(length int, texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:length])
}

// fingerprint covers what a plan can compare with the image in the drive.
func (s seed) fingerprint() string {
	texts := []string{s.vm.Config["name"], s.vm.Config["ciuser"], strings.Join(sshKeys(s.vm), "\n"), s.vm.Config["ciupgrade"]}
	for _, name := range seedTexts {
		texts = append(texts, s.want.Values.String("initialization."+name))
	}
	if !hasSecret(s.want.Values.Object("initialization"), "network_data") {
		texts = append(texts, fmt.Sprint(s.network()))
	}
	return digest(5, texts...)
}

// instanceID changes with the contents, which is how cloud-init learns of them.
// Write-only values count by their versions alone.
func (s seed) instanceID() string {
	values := s.want.Values
	texts := []string{values.String(passwordPath), values.String(account + ".password_wo_version")}
	for _, name := range seedTexts {
		texts = append(texts, values.String("initialization."+name+"_wo_version"))
	}
	return fmt.Sprintf("vm-%d-cidata-%s-%s", s.vm.ID, s.fingerprint(), digest(3, texts...))
}

type metaData struct {
	InstanceID string `yaml:"instance-id"`
	Hostname   string `yaml:"local-hostname,omitempty"`
	// Keys here reach the guest even if user data overrides those of the vendor data.
	Keys []string `yaml:"public-keys,omitempty"`
}

// cloudConfig is what user_account and upgrade come to.
type cloudConfig struct {
	User     *cloudUser    `yaml:"user,omitempty"`
	Password string        `yaml:"password,omitempty"`
	Expiry   *passwordRule `yaml:"chpasswd,omitempty"`
	Keys     []string      `yaml:"ssh_authorized_keys,omitempty"`
	Upgrade  bool          `yaml:"package_upgrade,omitempty"`
}

type cloudUser struct {
	Name string `yaml:"name"`
}

type passwordRule struct {
	Expire bool `yaml:"expire"`
}

type networkConfig struct {
	Version int            `yaml:"version"`
	Config  []networkEntry `yaml:"config"`
}

type networkEntry struct {
	Type    string   `yaml:"type"`
	Name    string   `yaml:"name,omitempty"`
	MAC     string   `yaml:"mac_address,omitempty"`
	Subnets []subnet `yaml:"subnets,omitempty"`
	Servers []string `yaml:"address,omitempty"`
	Search  []string `yaml:"search,omitempty"`
}

type subnet struct {
	Type    string `yaml:"type"`
	Address string `yaml:"address,omitempty"`
	Gateway string `yaml:"gateway,omitempty"`
}

// network renders ip_config and dns. Without either it is empty, and cloud-init
// uses DHCP on the first NIC.
func (s seed) network() []networkEntry {
	var entries []networkEntry
	nics := s.vm.Keys(driver.IsNIC)
	for _, slot := range nics {
		_, index := driver.SplitKey(slot)
		if subnets := subnetsOf(s.vm.Props("ipconfig" + strconv.Itoa(index))); subnets != nil {
			entries = append(entries, s.physical(slot, subnets))
		}
	}
	dns := networkEntry{Type: "nameserver", Servers: property.SplitList(s.vm.Config["nameserver"]), Search: property.SplitList(s.vm.Config["searchdomain"])}
	if len(dns.Servers)+len(dns.Search) == 0 {
		return entries
	}
	if entries == nil && len(nics) > 0 {
		entries = append(entries, s.physical(nics[0], []subnet{{Type: "dhcp4"}}))
	}
	return append(entries, dns)
}

func (s seed) physical(slot string, subnets []subnet) networkEntry {
	_, index := driver.SplitKey(slot)
	return networkEntry{Type: "physical", Name: "eth" + strconv.Itoa(index), MAC: strings.ToLower(s.vm.Text(slot, "macaddr")), Subnets: subnets}
}

func subnetsOf(config driver.Props) []subnet {
	var subnets []subnet
	for _, family := range []struct{ address, gateway, static, dhcp string }{{"ip", "gw", "static", "dhcp4"}, {"ip6", "gw6", "static6", "dhcp6"}} {
		address := config[family.address]
		if _, err := netip.ParsePrefix(address); err == nil {
			subnets = append(subnets, subnet{family.static, address, config[family.gateway]})
		} else if kind := map[string]string{"dhcp": family.dhcp, "auto": "ipv6_slaac"}[address]; kind != "" {
			subnets = append(subnets, subnet{Type: kind})
		}
	}
	return subnets
}

var cryptHash = regexp.MustCompile(`^\$(1|2[aby]|5|6|y)\$.+\$.+`)

// account renders user_account, or gives "". The password is hashed, as on the
// engine's own drive, except for Windows, which cannot use a hash.
func (s seed) account() (string, error) {
	config := cloudConfig{Keys: sshKeys(s.vm), Password: secret(s.want, passwordPath), Upgrade: s.vm.Is("ciupgrade")}
	if name := s.vm.Config["ciuser"]; name != "" {
		config.User = &cloudUser{name}
	}
	if config.Password != "" {
		config.Expiry = &passwordRule{}
		if !cryptHash.MatchString(config.Password) && !isWindows(s.vm) {
			config.Password = shacrypt.Hash(config.Password, rand.Text())
		}
	}
	if config.User == nil && config.Password == "" && config.Keys == nil && !config.Upgrade {
		return "", nil
	}
	text, err := yaml.Marshal(config)
	return "#cloud-config\n" + string(text), err
}

// files gives the image's files. The user's texts stay as they are: user_account
// goes into the user or vendor data that is free, or else beside the vendor data.
func (s seed) files() (map[string]string, error) {
	user, vendor, network := secret(s.want, "initialization.user_data"), secret(s.want, "initialization.vendor_data"), secret(s.want, "initialization.network_data")
	own, ownErr := s.account()
	var partsErr, networkErr error
	switch {
	case user == "" && own == "":
		user = "#cloud-config\n{}\n" // NoCloud takes no image without user data
	case user == "":
		user = own
	case vendor == "":
		vendor = own
	case own != "":
		vendor, partsErr = mimeParts(own, vendor)
	}
	if entries := s.network(); network == "" && entries != nil {
		var text []byte
		text, networkErr = yaml.Marshal(networkConfig{Version: 1, Config: entries})
		network = string(text)
	}
	meta, metaErr := yaml.Marshal(metaData{s.instanceID(), s.vm.Config["name"], sshKeys(s.vm)})
	return map[string]string{"meta-data": string(meta), "user-data": user, "vendor-data": vendor, "network-config": network},
		errors.Join(ownErr, partsErr, networkErr, metaErr)
}

// mimeParts joins texts into one message. Cloud-init tells each one's kind by its first line.
func mimeParts(texts ...string) (string, error) {
	var body bytes.Buffer
	message := multipart.NewWriter(&body)
	fmt.Fprintf(&body, "Content-Type: multipart/mixed; boundary=%q\r\nMIME-Version: 1.0\r\n\r\n", message.Boundary())
	for _, text := range texts {
		part, err := message.CreatePart(textproto.MIMEHeader{"Content-Type": {`text/plain; charset="utf-8"`}, "Content-Transfer-Encoding": {"base64"}})
		if err != nil {
			return "", err
		}
		if _, err := part.Write([]byte(base64.StdEncoding.EncodeToString([]byte(text)))); err != nil {
			return "", err
		}
	}
	err := message.Close()
	return body.String(), err
}

// image builds the ISO 9660 image, with the label by which cloud-init finds it.
func (s seed) image() (data []byte, err error) {
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	writer, err := iso9660.NewWriter()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, writer.Cleanup()) }()
	for name, text := range files {
		if text == "" {
			continue
		}
		if err := writer.AddFile(strings.NewReader(text), name); err != nil {
			return nil, err
		}
	}
	var image bytes.Buffer
	err = writer.WriteTo(&image, "cidata")
	return image.Bytes(), err
}

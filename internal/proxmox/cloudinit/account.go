package cloudinit

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/attr/shacrypt"
)

// cloudConfig holds the settings that the engine's drive puts into its user data.
type cloudConfig struct {
	Hostname       string        `yaml:"hostname,omitempty"`
	FQDN           string        `yaml:"fqdn,omitempty"`
	ManageEtcHosts bool          `yaml:"manage_etc_hosts"`
	User           *cloudUser    `yaml:"user,omitempty"`
	DisableRoot    *bool         `yaml:"disable_root,omitempty"`
	Password       string        `yaml:"password,omitempty"`
	PasswordRule   *passwordRule `yaml:"chpasswd,omitempty"`
	Keys           []string      `yaml:"ssh_authorized_keys,omitempty"`
	Upgrade        bool          `yaml:"package_upgrade,omitempty"`
}

type cloudUser struct {
	Name string `yaml:"name"`
}

type passwordRule struct {
	Expire bool `yaml:"expire"`
}

var cryptHash = regexp.MustCompile(`^\$(1|2[aby]|5|6|y)\$.+\$.+`)

func (s Settings) cloudConfig() cloudConfig {
	config := cloudConfig{ManageEtcHosts: true, Keys: s.Account.Keys, Upgrade: s.Upgrade}
	if s.Account.Name != "" {
		config.User = &cloudUser{s.Account.Name}
	}
	if s.Account.Name == "root" {
		// Otherwise cloud-init ties root's keys to a command that only prints a refusal.
		config.DisableRoot = new(bool)
	}
	if password := s.Account.Password; password != "" {
		if !cryptHash.MatchString(password) {
			password = shacrypt.Hash(password, rand.Text())
		}
		config.Password = password
		config.PasswordRule = &passwordRule{Expire: false}
	}
	return config
}

// userAndVendorData adds the generated settings to the user's texts without editing those. The
// settings become the user data if there is none. Otherwise they go into the vendor data, which
// the user data overrides.
func (s Settings) userAndVendorData() (user, vendor string, err error) {
	config := s.cloudConfig()
	if s.UserData == "" {
		// Afterburn requires the host name here. Beside other user data it is only in the metadata,
		// because our "fqdn" would win over the user's "hostname" on some distributions.
		config.Hostname, config.FQDN = s.hostNames()
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return "", "", err
	}
	generated := "#cloud-config\n" + string(text)
	switch {
	case s.UserData == "":
		return generated, s.VendorData, nil
	case !s.hasCloudInit():
		return s.UserData, s.VendorData, nil
	case s.VendorData == "":
		return s.UserData, generated, nil
	}
	vendor, err = joinParts(generated, s.VendorData)
	return s.UserData, vendor, err
}

// joinParts returns a MIME message with one part for each text.
func joinParts(texts ...string) (string, error) {
	var message bytes.Buffer
	writer := multipart.NewWriter(&message)
	fmt.Fprintf(&message, "Content-Type: multipart/mixed; boundary=%q\r\nMIME-Version: 1.0\r\n\r\n", writer.Boundary())
	for _, text := range texts {
		header, body, err := asPart(text)
		if err != nil {
			return "", err
		}
		part, err := writer.CreatePart(header)
		if err != nil {
			return "", err
		}
		if _, err := io.Copy(part, body); err != nil {
			return "", err
		}
	}
	err := writer.Close()
	return message.String(), err
}

// asPart keeps the headers of a text that is a MIME message itself, so that cloud-init finds its
// parts. Any other text is sent as plain text, which cloud-init identifies by its first line.
func asPart(text string) (textproto.MIMEHeader, io.Reader, error) {
	if kindOf(text) == mimeMessage {
		message, err := mail.ReadMessage(strings.NewReader(text))
		if err != nil {
			return nil, nil, err
		}
		return textproto.MIMEHeader(message.Header), message.Body, nil
	}
	header := textproto.MIMEHeader{
		"Content-Type":              {`text/plain; charset="utf-8"`},
		"Content-Transfer-Encoding": {"base64"},
	}
	return header, strings.NewReader(base64.StdEncoding.EncodeToString([]byte(text))), nil
}

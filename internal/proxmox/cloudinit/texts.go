package cloudinit

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// textKind says which program reads a text of user or vendor data, and as what.
type textKind int

const (
	unknownText textKind = iota
	noText
	cloudConfigText
	shellScript
	mimeMessage
	// otherHeader covers the remaining headers of cloud-init and Cloudbase-Init.
	otherHeader
	ignitionConfig
	talosConfig
)

var (
	otherHeaders = regexp.MustCompile(`^(#cloud-config-|#include|#cloud-boothook|#part-handler|## *template: *jinja|` +
		`#ps1|rem cmd|<powershell>|<script>|-----begin certificate)`)
	talosHeader = regexp.MustCompile(`(?m)^(version|apiVersion): *["']?v1alpha1\b|"version": *"v1alpha1"`)
)

func kindOf(text string) textKind {
	// Cloud-init ignores the header's case and any white space before it.
	start := strings.ToLower(strings.TrimSpace(text))
	switch {
	case start == "":
		return noText
	case otherHeaders.MatchString(start):
		return otherHeader
	case strings.HasPrefix(start, "#cloud-config"):
		return cloudConfigText
	case strings.HasPrefix(start, "#!"):
		return shellScript
	case isMIME(text):
		return mimeMessage
	case isIgnition(text):
		return ignitionConfig
	case talosHeader.MatchString(text):
		return talosConfig
	}
	return unknownText
}

func isMIME(text string) bool {
	message, err := mail.ReadMessage(strings.NewReader(text))
	return err == nil && message.Header.Get("MIME-Version") != ""
}

func isIgnition(text string) bool {
	var config struct {
		Ignition json.RawMessage `json:"ignition"`
	}
	return json.Unmarshal([]byte(text), &config) == nil && config.Ignition != nil
}

// hasCloudInit reports whether the guest runs cloud-init, judging by its user data.
func (s Settings) hasCloudInit() bool {
	kind := kindOf(s.UserData)
	return kind != ignitionConfig && kind != talosConfig
}

const (
	byteOrderMark = "\ufeff"
	gzipMagic     = "\x1f\x8b"
	maxUnpacked   = 16 << 20
)

// withDecodedTexts returns the settings with the user's texts in the form that a guest can read.
func (s Settings) withDecodedTexts() (Settings, error) {
	var userErr, vendorErr error
	s.UserData, userErr = decode("user_data", s.UserData)
	s.VendorData, vendorErr = decode("vendor_data", s.VendorData)
	s.NetworkData = strings.TrimPrefix(s.NetworkData, byteOrderMark)
	return s, errors.Join(userErr, vendorErr)
}

// decode removes what would hide a text's header from the guest: a byte order mark, or the base64
// and gzip that the cloudinit_config data source applies by default. Other texts stay as they are.
func decode(attribute, text string) (string, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return text, nil //nolint:nilerr // The text is not base64.
	}
	decoded := string(data)
	if strings.HasPrefix(decoded, gzipMagic) {
		if decoded, err = gunzip(decoded); err != nil {
			return "", fmt.Errorf("initialization.%s is gzip in base64, and cannot be unpacked: %w", attribute, err)
		}
	} else if kindOf(strings.TrimPrefix(decoded, byteOrderMark)) == unknownText {
		return text, nil
	}
	return strings.TrimPrefix(decoded, byteOrderMark), nil
}

func gunzip(packed string) (string, error) {
	reader, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxUnpacked+1))
	if len(data) > maxUnpacked {
		return "", fmt.Errorf("it holds more than %d MiB", maxUnpacked>>20)
	}
	return string(data), err
}

// isYAMLMapping accepts an empty document too.
func isYAMLMapping(text string) bool {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return false
	}
	return len(document.Content) == 0 || document.Content[0].Kind == yaml.MappingNode
}

// Package cloudinit renders the CD image that gives a VM its user data. The image takes the place
// of Proxmox VE's own cloud-init drive, which accepts user data only as a snippet, so it has to
// carry everything that the drive does.
//
// Several programs read such images: cloud-init, Cloudbase-Init on Windows, Ignition and Afterburn
// on Flatcar and Fedora CoreOS, and Talos.
package cloudinit

import (
	"bytes"
	"errors"
	"strings"

	"github.com/kdomanski/iso9660"
)

// Format is the layout of an image, as Proxmox VE's "citype" names it.
type Format string

// The formats that can be rendered.
const (
	NoCloud     Format = "nocloud"
	ConfigDrive Format = "configdrive2"
)

// Settings are the inputs of an image.
type Settings struct {
	// InstanceID tells the guest when to run its first-boot set-up: whenever the id is new to it.
	InstanceID string
	Format     Format
	Windows    bool
	// Template is true if only clones will boot the image. They have other MAC addresses.
	Template bool
	// Name is the host name, with or without its domain.
	Name    string
	Account Account
	Upgrade bool
	NICs    []NIC
	// DNS is what the VM declares. NodeDNS fills its gaps when [Settings.NeedsNodeDNS] is true.
	DNS, NodeDNS DNS
	// UserData, VendorData and NetworkData are the user's own texts. Each may be empty.
	UserData, VendorData, NetworkData string
}

// Account is the guest's first user.
type Account struct {
	// Name is empty for the default user of the guest's operating system.
	Name string
	// Password is in clear, or a crypt hash.
	Password string
	Keys     []string
}

func (a Account) isEmpty() bool { return a.Name == "" && a.Password == "" && len(a.Keys) == 0 }

// Files returns the content of each of the image's files, by path.
func (s Settings) Files() (map[string]string, error) {
	s, err := s.withDecodedTexts()
	if err != nil {
		return nil, err
	}
	if s.Format == ConfigDrive {
		return s.configDriveFiles()
	}
	return s.noCloudFiles()
}

// Image returns the ISO 9660 image.
func (s Settings) Image() (data []byte, err error) {
	files, err := s.Files()
	if err != nil {
		return nil, err
	}
	writer, err := iso9660.NewWriter()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, writer.Cleanup()) }()
	for path, content := range files {
		if err := writer.AddFile(strings.NewReader(content), path); err != nil {
			return nil, err
		}
	}
	// The guest finds the image by its label.
	label := "cidata"
	if s.Format == ConfigDrive {
		label = "config-2"
	}
	var image bytes.Buffer
	err = writer.WriteTo(&image, label)
	return image.Bytes(), err
}

// hostNames returns the short and the fully qualified host name, by the rule of the engine's drive.
func (s Settings) hostNames() (short, qualified string) {
	short, _, hasDomain := strings.Cut(s.Name, ".")
	if hasDomain || len(s.DNS.Search) == 0 {
		return short, s.Name
	}
	return short, short + "." + s.DNS.Search[0]
}

package vm

import (
	"encoding/base64"
	"slices"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

func formatOf(key string) (driver.Format, bool) {
	format, ok := property.VM(key)
	switch key {
	case "smbios1":
		return smbiosFormat{format}, ok
	case "startup":
		return driver.StartupFormat{Format: format}, ok
	}
	return format, ok
}

// smbiosTexts are stored in base64, and so may hold any character.
var smbiosTexts = []string{"family", "manufacturer", "product", "serial", "sku", "version"}

// smbiosFormat decodes and encodes [smbiosTexts], so that the driver sees plain text.
type smbiosFormat struct{ property.Format }

func (f smbiosFormat) Parse(text string) (wire.Object, error) {
	members, err := f.Format.Parse(text)
	if err != nil || !members.Bool("base64") {
		return members, err
	}
	delete(members, "base64")
	for _, name := range smbiosTexts {
		if plain, err := base64.StdEncoding.DecodeString(members.String(name)); err == nil && len(plain) > 0 {
			members[name] = string(plain)
		}
	}
	return members, nil
}

func (f smbiosFormat) Print(members wire.Object) (string, error) {
	members = members.Clone()
	for _, name := range smbiosTexts {
		if members.Has(name) {
			members[name] = base64.StdEncoding.EncodeToString([]byte(members.String(name)))
			members["base64"] = true
		}
	}
	return f.Format.Print(members)
}

// hasSMBIOSText reports whether a VM has more than the UUID that every VM has.
func hasSMBIOSText(g *driver.Guest) bool {
	return slices.ContainsFunc(smbiosTexts, func(name string) bool { return g.Text("smbios1", name) != "" })
}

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
	fields, err := f.Format.Parse(text)
	if err != nil || !fields.Bool("base64") {
		return fields, err
	}
	delete(fields, "base64")
	for _, name := range smbiosTexts {
		if plain, err := base64.StdEncoding.DecodeString(fields.String(name)); err == nil && len(plain) > 0 {
			fields[name] = string(plain)
		}
	}
	return fields, nil
}

func (f smbiosFormat) Print(fields wire.Object) (string, error) {
	fields = fields.Clone()
	for _, name := range smbiosTexts {
		if fields.Has(name) {
			fields[name] = base64.StdEncoding.EncodeToString([]byte(fields.String(name)))
			fields["base64"] = true
		}
	}
	return f.Format.Print(fields)
}

// hasSMBIOSText reports whether a VM has more than the UUID that every VM has.
func hasSMBIOSText(g *driver.Guest) bool {
	return slices.ContainsFunc(smbiosTexts, func(name string) bool { return g.Text("smbios1", name) != "" })
}

package property_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

func format(t *testing.T, key string) property.Format {
	t.Helper()
	f, ok := property.VM(key)
	if !ok {
		t.Fatalf("%s is no property string", key)
	}
	return f
}

func TestMerge(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key, current string
		changes      wire.Object
		want         string
	}{
		{
			"net0", "virtio=BC:24:11:00:00:01,tag=5,bridge=vmbr0", wire.Object{"tag": nil, "firewall": true},
			"virtio=BC:24:11:00:00:01,bridge=vmbr0,firewall=1",
		},
		{"net31", "e1000=BC:24:11:00:00:01", wire.Object{"model": "virtio"}, "virtio=BC:24:11:00:00:01"},
		{"net1", "", wire.Object{"model": "virtio", "trunks": []string{"1", "2-4"}}, "virtio,trunks=1;2-4"},
		{
			"scsi1", "volume=local-lvm:vm-1-disk-0,from-the-future=yes,ssd=on", wire.Object{"cache": ""},
			"local-lvm:vm-1-disk-0,from-the-future=yes,ssd=1",
		},
		{"scsi1", "", wire.Object{"file": "/dev/a=b"}, "file=/dev/a=b"},
		{"agent", "1,type=isa", wire.Object{"enabled": false}, "0,type=isa"},
		{"smbios1", "uuid=1,serial=dHJ1ZQ==", wire.Object{"sku": "true"}, "serial=dHJ1ZQ==,sku=true,uuid=1"},
		{"ipconfig0", "ip=dhcp", wire.Object{"ip": nil}, ""},
	} {
		if got, err := format(t, c.key).Merge(c.current, c.changes); err != nil || got != c.want {
			t.Errorf("%s %q with %v = %q, %v; want %q", c.key, c.current, c.changes, got, err, c.want)
		}
	}
}

func TestAmbiguousTextIsRefused(t *testing.T) {
	t.Parallel()
	net := format(t, "net0")
	for _, values := range []wire.Object{
		{"bridge": "hunter2,firewall=0"}, {"bridge": "hunter2\nargs: x"}, {"a=b": "hunter2"},
		{"trunks": []string{"hunter2;3"}},
	} {
		if text, err := net.Print(values); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v printed as %q, %v; want an error without the value", values, text, err)
		}
	}
	for _, text := range []string{"bridge=a,bridge=b", "virtio,e1000", "=x"} {
		if values, err := net.Parse(text); err == nil {
			t.Errorf("%q parsed as %v", text, values)
		}
	}
}

// Whatever Print accepts, for any format of a guest, reads back as the same sub-keys.
func TestParseUndoesPrint(t *testing.T) {
	t.Parallel()
	var fields api.Members
	for _, operation := range []string{"PutNodeQemuConfig", "PutNodeLxcConfig"} {
		for _, field := range api.SignatureOf(operation).Parameters {
			if len(field.Keys) > 0 {
				fields = append(fields, field)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.SampledFrom(fields).Draw(t, "member")
		field.Indexed = false
		f, _ := property.Of(api.Members{field}, field.Name)
		values, injects := wire.Object{}, false
		anyKey := rapid.SampledFrom(append(api.Members{{Name: "unheard-of"}}, field.Keys...))
		for _, key := range rapid.SliceOfN(anyKey, 0, 6).Draw(t, "keys") {
			switch {
			case key.Alias != "" || values[key.Name] != nil:
			case key.Kind == api.Boolean:
				values[key.Name] = rapid.SampledFrom([]string{"0", "1"}).Draw(t, key.Name)
			default:
				anyText := rapid.OneOf(rapid.StringMatching(`[a-zé0-9=:;/ ]{1,8}[,\n]{0,1}`), rapid.Just("virtio"))
				text := anyText.Draw(t, key.Name)
				values[key.Name] = text
				injects = injects || strings.ContainsAny(text, ",\n")
			}
		}
		text, err := f.Print(values)
		if (err != nil) != injects {
			t.Fatalf("printed %q, %v", text, err)
		}
		if parsed, parseErr := f.Parse(text); err == nil && (parseErr != nil || !cmp.Equal(parsed, values)) {
			t.Fatalf("%q reads as %v, %v", text, parsed, parseErr)
		}
	})
}

func TestSizes(t *testing.T) {
	t.Parallel()
	sizes := map[string]int64{
		"20G": 20 << 30, "528K": 528 << 10, "1025": 1025, "1536M": 3 << 29, "1024T": 1 << 50, "0": 0,
	}
	for text, bytes := range sizes {
		if got, err := property.ParseSize(text); err != nil || got != bytes || property.PrintSize(bytes) != text {
			t.Errorf("%q reads as %d, %v, and %d prints as %q", text, got, err, bytes, property.PrintSize(bytes))
		}
	}
}

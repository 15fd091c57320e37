package attr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// decodeKeys decodes a list that is sent as joined text but returned as the keys of an object.
func decodeKeys(f Field, member wire.Value) tftypes.Value {
	if object := member.Object(); object != nil {
		return decodePlain(f.Type, wire.Of(slices.Sorted(maps.Keys(object))), "")
	}
	return joined(",").decode(f, member)
}

func sortItems(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, ",")), ",")
}

// separates returns a test for the characters that end an item of a joined list. The engines accept commas,
// semicolons and white space alike, whichever of them they write themselves.
func separates(separator string) func(rune) bool {
	if separator == "\n" {
		return func(r rune) bool { return r == '\n' || r == '\r' }
	}
	return func(r rune) bool {
		return r == ',' || r == ';' || unicode.IsSpace(r) || strings.ContainsRune(separator, r)
	}
}

func joinItems(items []string, separator string) (wire.Value, error) {
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
		if strings.ContainsFunc(items[i], separates(separator)) {
			return wire.Value{}, fmt.Errorf("%q would be read as several items; give each on its own", item)
		}
	}
	return wire.Of(strings.Join(items, separator)), nil
}

// joined returns the codec for a list that the API holds as one string.
func joined(separator string) codec {
	if separator == "" {
		separator = ","
	}
	return codec{
		func(_ Field, v tftypes.Value) (wire.Value, error) { return joinItems(tfvalue.AsStrings(v), separator) },
		func(f Field, member wire.Value) tftypes.Value {
			if text, ok := member.Text(); ok {
				member = wire.Of(append([]string{}, strings.FieldsFunc(text, separates(separator))...))
			}
			return decodePlain(f.Type, member, "")
		},
	}
}

// pairs returns the codec for a map that the API holds as "key<sign>value,key". A bare key has a null value.
func pairs(sign string) codec {
	return codec{
		func(_ Field, v tftypes.Value) (wire.Value, error) {
			var items []string
			for key, value := range tfvalue.AsObject(v) {
				if strings.Contains(key, sign) {
					return wire.Value{}, fmt.Errorf("the key %q cannot hold %q", key, sign)
				}
				if tfvalue.Known(value) {
					key += sign + tfvalue.AsText(value)
				}
				items = append(items, key)
			}
			slices.Sort(items)
			return joinItems(items, ",")
		},
		func(f Field, member wire.Value) tftypes.Value {
			text, ok := member.Text()
			if !ok {
				return decodePlain(f.Type, member, "")
			}
			entries := wire.Object{}
			for _, item := range strings.FieldsFunc(text, separates(",")) {
				if key, value, valued := strings.Cut(item, sign); valued {
					entries[key] = value
				} else {
					entries[key] = nil
				}
			}
			return decodePlain(f.Type, wire.Of(entries), "")
		},
	}
}

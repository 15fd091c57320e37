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
func decodeKeys(f Field, apiValue wire.Value) tftypes.Value {
	if object := apiValue.Object(); object != nil {
		return decodePlain(f.Type, wire.Of(slices.Sorted(maps.Keys(object))), "")
	}
	return listCodec(",").decode(f, apiValue)
}

func sortItems(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, ",")), ",")
}

// separatorTest returns a test for the characters that end an item of a joined list. The engines accept commas,
// semicolons and white space alike, whichever of them they write themselves.
func separatorTest(separator string) func(rune) bool {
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
		if strings.ContainsFunc(items[i], separatorTest(separator)) {
			return wire.Value{}, fmt.Errorf("%q would be read as several items; give each on its own", item)
		}
	}
	return wire.Of(strings.Join(items, separator)), nil
}

// listCodec returns the codec for a list that the API holds as one string.
func listCodec(separator string) codec {
	if separator == "" {
		separator = ","
	}
	return codec{
		func(_ Field, v tftypes.Value) (wire.Value, error) { return joinItems(tfvalue.AsStrings(v), separator) },
		func(f Field, apiValue wire.Value) tftypes.Value {
			if text, ok := apiValue.Text(); ok {
				apiValue = wire.Of(append([]string{}, strings.FieldsFunc(text, separatorTest(separator))...))
			}
			return decodePlain(f.Type, apiValue, "")
		},
	}
}

// pairsCodec returns the codec for a map that the API holds as "key<sign>value,key". A bare key has a null value.
func pairsCodec(sign string) codec {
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
		func(f Field, apiValue wire.Value) tftypes.Value {
			text, ok := apiValue.Text()
			if !ok {
				return decodePlain(f.Type, apiValue, "")
			}
			entries := wire.Object{}
			for _, item := range strings.FieldsFunc(text, separatorTest(",")) {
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

package attr

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/attr/sshkey"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// codec converts between an attribute and an API field that represent a value differently. Two values are
// considered the same if they are equal after a round trip. A value that cannot be encoded fails validation.
type codec struct {
	encode func(Field, tftypes.Value) (wire.Value, error)
	decode func(Field, wire.Value) tftypes.Value
}

// flagCodec is for a boolean that is true whenever the API field is present.
const flagCodec = "flag"

// codecs holds the codecs by the names that the generator's configuration uses. Some take an argument after a
// colon, as in "list:;".
var codecs = map[string]func(argument string) codec{
	"duration": func(string) codec { return codec{encodeDuration, decodeAsIs} },
	flagCodec:  func(string) codec { return codec{Field.encodePlain, decodeAsIs} },
	"except":   exceptCodec,
	"named":    func(string) codec { return codec{encodeNamed, decodeNamed} },
	"version":  func(string) codec { return codec{encodeVersion, decodeVersion} },
	"invert":   func(string) codec { return codec{encodeInverse, decodeInverse} },
	"keys":     func(string) codec { return codec{listCodec(",").encode, decodeKeys} },
	"list":     listCodec,
	"lower":    func(string) codec { return normalisingCodec(strings.ToLower) },
	"mac":      func(string) codec { return codec{encodeMAC, normalisingCodec(mac.Normalize).decode} },
	"plus":     plusCodec,
	"pairs":    pairsCodec,
	"percent":  func(string) codec { return codec{encodePercent, decodePercent} },
	"size":     func(string) codec { return codec{encodeSize, decodeAsIs} },
	"sorted":   func(string) codec { return normalisingCodec(sortItems) },
	"sshkeys":  func(string) codec { return codec{encodeSSHKeys, normalisingCodec(keyLines).decode} },
	"time":     func(string) codec { return codec{encodeTime, decodeTime} },
	"trim":     func(string) codec { return normalisingCodec(strings.TrimSpace) },
	"upper":    func(string) codec { return normalisingCodec(strings.ToUpper) },
	"values":   valuesCodec,
}

// CheckCodec returns an error if spec does not name a codec.
func CheckCodec(spec string) error {
	if name, _, _ := strings.Cut(spec, ":"); codecs[name] == nil {
		return fmt.Errorf("no codec %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(codecs)), ", "))
	}
	return nil
}

func codecOf(spec string) codec {
	name, argument, _ := strings.Cut(spec, ":")
	return codecs[name](argument)
}

func decodeAsIs(f Field, apiValue wire.Value) tftypes.Value {
	return decodePlain(f.Type, apiValue, f.Item)
}

func encodeDuration(_ Field, v tftypes.Value) (wire.Value, error) {
	text := tfvalue.AsText(v)
	if d, err := time.ParseDuration(text); err != nil || d < 0 {
		return wire.Value{}, fmt.Errorf(`%q is not a duration; write one such as "90s", "20m" or "1h30m"`, text)
	}
	return wire.Of(text), nil
}

func encodeSize(_ Field, v tftypes.Value) (wire.Value, error) {
	bytes, err := ParseSize(tfvalue.AsText(v))
	return wire.Of(bytes), err
}

func encodeMAC(_ Field, v tftypes.Value) (wire.Value, error) {
	if Blank(v) {
		return wire.Of(""), nil
	}
	address, err := mac.Parse(tfvalue.AsText(v))
	return wire.Of(address), err
}

func encodeSSHKeys(_ Field, v tftypes.Value) (wire.Value, error) {
	return wire.Of(keyLines(tfvalue.AsText(v))), nil
}

func keyLines(text string) string { return strings.Join(sshkey.Lines(text), "\n") }

func encodeInverse(_ Field, v tftypes.Value) (wire.Value, error) {
	return wire.Of(!tfvalue.AsBool(v)), nil
}

func decodeInverse(_ Field, apiValue wire.Value) tftypes.Value {
	b, _ := apiValue.Bool()
	return tfvalue.Bool(!b)
}

func encodeTime(_ Field, v tftypes.Value) (wire.Value, error) {
	t, err := time.Parse(time.RFC3339, tfvalue.AsText(v))
	if err != nil {
		return wire.Value{}, fmt.Errorf(`%q is not a time; write one such as "2030-01-31T12:00:00Z"`, tfvalue.AsText(v))
	}
	return wire.Of(t.Unix()), nil
}

func decodeTime(_ Field, apiValue wire.Value) tftypes.Value {
	seconds, _ := apiValue.Int()
	return tfvalue.String(time.Unix(seconds, 0).UTC().Format(time.RFC3339))
}

// encodePercent escapes every byte that is not printable ASCII, and the characters that end a value in a
// property string.
func encodePercent(_ Field, v tftypes.Value) (wire.Value, error) {
	var text strings.Builder
	for _, b := range []byte(tfvalue.AsText(v)) {
		if b < ' ' || b > '~' || strings.ContainsRune("%,=", rune(b)) {
			fmt.Fprintf(&text, "%%%02X", b)
		} else {
			text.WriteByte(b)
		}
	}
	return wire.Of(text.String()), nil
}

// decodePercent undoes encodePercent. Text that someone stored without escapes is returned unchanged.
func decodePercent(_ Field, apiValue wire.Value) tftypes.Value {
	text, _ := apiValue.Text()
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		text = plain
	}
	return tfvalue.String(text)
}

// normalisingCodec returns the codec for text that the engine stores in a normal form, such as lower case.
func normalisingCodec(normalise func(string) string) codec {
	return codec{Field.encodePlain, func(f Field, apiValue wire.Value) tftypes.Value {
		text, _ := apiValue.Text()
		return DecodeScalar(f.Type, wire.Of(normalise(text)))
	}}
}

// valuesCodec returns the codec for values that have other names in the API. The argument has the form
// "ours=theirs,ours=theirs". Values that it does not list are unchanged.
func valuesCodec(argument string) codec {
	toWire, fromWire := map[string]string{}, map[string]string{}
	for pair := range strings.SplitSeq(argument, ",") {
		ours, theirs, _ := strings.Cut(pair, "=")
		toWire[ours], fromWire[theirs] = theirs, ours
	}
	translate := func(table map[string]string, text string) string {
		if other, ok := table[text]; ok {
			return other
		}
		return text
	}
	return codec{
		func(f Field, v tftypes.Value) (wire.Value, error) {
			return f.Kind.encode(translate(toWire, tfvalue.AsText(v)))
		},
		func(f Field, apiValue wire.Value) tftypes.Value {
			text, _ := apiValue.Text()
			if apiValue, err := f.Kind.encode(text); err == nil {
				text, _ = apiValue.Text()
			}
			return DecodeScalar(f.Type, wire.Of(translate(fromWire, text)))
		},
	}
}

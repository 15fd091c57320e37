package attr

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

var (
	textList  = tftypes.List{ElementType: tftypes.String}
	numberMap = tftypes.Map{ElementType: tftypes.Number}
)

func texts(items ...string) tftypes.Value { return tfvalue.Strings(items) }

func jsonOf[T any](t *testing.T, v T) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCodecsKeepTheSpellingOfAnEqualValue(t *testing.T) {
	for _, c := range []struct {
		field  Field
		value  tftypes.Value
		member string
	}{
		{Field{Codec: "size"}, tfvalue.String("1.5 gib"), `1610612736`},
		{Field{Codec: "time"}, tfvalue.String("1970-01-01T02:00:00+01:00"), `3600`},
		{Field{Codec: "invert"}, tfvalue.Bool(true), `false`},
		{Field{Codec: "list:;"}, texts("b", "a"), `"b;a"`},
		{Field{Codec: "list:\n"}, texts("ssh-ed25519 AAAA me\n"), `"ssh-ed25519 AAAA me"`},
		{
			Field{Codec: "pairs::"},
			tfvalue.Object{"b": tfvalue.Int(2), "a": tfvalue.NullOf(tftypes.Number)}.Value(numberMap),
			`"a,b:2"`,
		},
		{Field{Codec: "values:positive=true,negative=false", Kind: Boolean}, tfvalue.String("negative"), `false`},
		{Field{Codec: "percent"}, tfvalue.String("5% é, a=b"), `"5%25 %C3%A9%2C a%3Db"`},
		{Field{Codec: "upper"}, tfvalue.String("aa:bb"), `"aa:bb"`},
		{Field{Repeated: true, Item: "id"}, texts("x"), `[{"id":"x"}]`},
		{Field{Kind: Decimal}, tfvalue.Float(0.1), `0.1`},
	} {
		f := c.field
		f.Wire = "m"
		f.Type = c.value.Type()
		apiValue, err := f.Encode(c.value)
		if got := jsonOf(t, apiValue); err != nil || got != c.member {
			t.Errorf("%s encodes as %s, %v; want %s", c.value, got, err, c.member)
		}
		if got := f.Decode(wire.Object{"m": apiValue}, c.value); !got.Equal(c.value) {
			t.Errorf("%s reads back as %s", c.value, got)
		}
	}
}

func TestListItemWithTheSeparatorIsRejected(t *testing.T) {
	if _, err := (Field{Codec: "list", Type: textList}).Encode(texts("a,b")); err == nil {
		t.Error("an item with the separator was accepted")
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"4GiB": 4 << 30, "4 gib": 4 << 30, "4G": 4 << 30, "4Gi": 4 << 30, "1.5GiB": 3 << 29, "512": 512, "512B": 512,
	} {
		if got, err := ParseSize(text); err != nil || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
	for text, word := range map[string]string{
		"4GB": `"4GiB"`, "4 mb": "ambiguous", "": "not a size", "-1": "not a size", "1,5G": "not a size",
		"1.5": "possible", "99999999P": "possible",
	} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%q: got %v, want an error with %s", text, err, word)
		}
	}
}

func TestParseSizeUndoesFormatSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		size := random.Int64N(1<<20) << random.IntN(41)
		if got, err := ParseSize(FormatSize(size)); err != nil || got != size {
			t.Fatalf("%d is spelled %s, which reads as %d, %v", size, FormatSize(size), got, err)
		}
	}
}

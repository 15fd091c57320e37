package adopt

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// texts returns every string made of up to length pieces.
func texts(length int, pieces ...string) []string {
	all := []string{""}
	if length > 0 {
		for _, rest := range texts(length-1, pieces...) {
			for _, piece := range pieces {
				all = append(all, piece+rest)
			}
		}
	}
	return all
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	odd := []string{"for", "null", "a-b", "веб 名前", "\x00\x1b\u2028\r\n", "${var.x}", "%{ if true }", "<<EOT\n"}
	for _, text := range append(texts(4, "$", "%", "{", `"`, `\`, "\n", "~"), odd...) {
		value := tfvalue.Object{text: tfvalue.String(text)}.Value(tftypes.Map{ElementType: tftypes.String})
		source := hclwrite.Format(literal(value, noReference).Bytes())
		expression, diags := hclsyntax.ParseExpression(source, "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%q was written as %s: %v", text, source, diags)
		}
		got, _ := expression.Value(nil)
		if !got.RawEquals(cty.ObjectVal(map[string]cty.Value{text: cty.StringVal(text)})) {
			t.Fatalf("%q was written as %s, which reads %#v", text, source, got)
		}
	}
}

func TestLabelsAreDistinctInAnyOrder(t *testing.T) {
	t.Parallel()
	want := map[named]string{
		{"web", "100", "vm"}:          "web_100_100",
		{"Web", "101", "vm"}:          "web_101",
		{"web-100", "102", "vm"}:      "web_100",
		{"", "103", "vm"}:             "vm_103",
		{"9lives", "104", "vm"}:       "vm_9lives",
		{`"${x}"`, "105", "vm"}:       "x",
		{"Веб.1", "106", "vm"}:        "веб_1",
		{"db", "5f0c1e0a-8d3b", "vm"}: "db_5f0c1e0a",
		{"db", "5f0c1e0a-9999", "vm"}: "db_5f0c1e0a_5f0c1e0a",
	}
	var objects []named
	for o := range want {
		objects = append(objects, o)
	}
	for range 2 {
		slices.Reverse(objects)
		for o, got := range labels(objects) {
			if got != want[o] || !hclsyntax.ValidIdentifier(got) {
				t.Errorf("%v is labelled %s, want %s", o, got, want[o])
			}
		}
	}
}

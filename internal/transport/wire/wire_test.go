package wire_test

import (
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

type scalars struct {
	B bool
	I int64
	F float64
	S string
}

// readScalars reads the fields that the JSON text has, and reports whether all of them could be read.
func readScalars(t *testing.T, text string) (scalars, bool) {
	t.Helper()
	o, err := wire.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	b, okB := o.Get("B").Bool()
	i, okI := o.Get("I").Int()
	f, okF := o.Get("F").Float()
	s, okS := o.Get("S").Text()
	for name, ok := range map[string]bool{"B": okB, "I": okI, "F": okF, "S": okS} {
		if o.Has(name) && !ok {
			return scalars{}, false
		}
	}
	return scalars{b, i, f, s}, true
}

func TestScalarsReadEverySpelling(t *testing.T) {
	for text, want := range map[string]scalars{
		`{"B":"true","I":"17179869184","F":"1.5","S":100}`:  {true, 17179869184, 1.5, "100"},
		`{"B":1,"I":1e+15,"F":2803,"S":true}`:               {true, 1e15, 2803, "true"},
		`{"B":"0","I":"","F":null,"S":"a\"b"}`:              {false, 0, 0, `a"b`},
		`{"B":true,"I":"9223372036854775807","F":0,"S":""}`: {true, 9223372036854775807, 0, ""},
	} {
		if got, ok := readScalars(t, text); !ok || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, ok, want)
		}
	}
}

func TestScalarsRejectOtherValues(t *testing.T) {
	for _, text := range []string{`{"B":"word"}`, `{"I":"word"}`, `{"F":"NaN"}`, `{"S":{"a":1}}`, `{"I":1e30}`} {
		if got, ok := readScalars(t, text); ok {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestDecodeTakesOneWholeObject(t *testing.T) {
	o, err := wire.Decode([]byte(" {\"a\": 9007199254740993}\r\n"))
	if err != nil || o.String("a") != "9007199254740993" {
		t.Errorf("got %v, %v", o, err)
	}
	for _, text := range []string{"", `{"a":1`, `{"a":1}<html>`, `{"a":1}{}`, `[1]`} {
		if o, err := wire.Decode([]byte(text)); err == nil || o != nil {
			t.Errorf("%q gave %v, %v", text, o, err)
		}
	}
}

func TestObjectPaths(t *testing.T) {
	const text = `{"cpu":{"cores":"2"},"size":9007199254740993,"nics":{"nic":[{"up":1}]},"tags":["a",2],"none":null}`
	o, err := wire.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if o.Int("cpu.cores") != 2 || o.Int("size") != 9007199254740993 || !o.Objects("nics.nic")[0].Bool("up") ||
		!slices.Equal(o.Strings("tags"), []string{"a", "2"}) || o.Has("none") || o.Has("size.below") {
		t.Errorf("misread %v", o)
	}
	clone := o.Clone()
	clone.Set("cpu.topology.sockets", 4)
	clone.Delete("nics.nic")
	clone.Merge(wire.Object{"cpu": wire.Object{"cores": 8}})
	if o.Has("cpu.topology") || !o.Has("nics.nic") || o.Int("cpu.cores") != 2 {
		t.Errorf("editing the clone changed the original: %v", o)
	}
	want := wire.Object{"cores": "8", "topology": wire.Object{"sockets": "4"}}
	if !clone.Get("cpu").Equal(wire.Of(want)) {
		t.Errorf("cpu is %v, want %v", clone.Object("cpu"), want)
	}
}

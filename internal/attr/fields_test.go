package attr

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

func sampleFields() Fields {
	text := func(name string, mode Mode) Field {
		return Field{Name: name, Wire: name, Type: tftypes.String, Mode: mode}
	}
	fields := Fields{
		text("owned", Inherited), text("note", Clears),
		{Name: "enabled", Wire: "enabled", Type: tftypes.Bool, Kind: Boolean, Default: tfvalue.Bool(true)},
		{Name: "password", Wire: "password", Type: tftypes.String, Mode: Clears, Unread: true, Secret: true},
		{Name: "password_wo", Type: tftypes.String, Mode: Clears, Local: true, WriteOnly: true},
		{Name: "password_wo_version", Type: tftypes.Number, Mode: Clears, Local: true},
		{Name: "cpu", Wire: "cpu", Nesting: List, Block: true, One: true, Fields: Fields{text("type", Inherited)}},
		{
			Name: "disk", Wire: "disks", Nesting: List, Block: true, Mode: Clears, Repeated: true,
			Key: "slot", Unordered: true, Fields: Fields{text("slot", Required), text("volume", Computed)},
		},
	}
	fields.Bind()
	return fields
}

func document(t *testing.T, text string) wire.Object {
	t.Helper()
	doc, err := wire.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// values reads attributes from JSON, leaving the others omitted.
func values(t *testing.T, text string) tfvalue.Object {
	t.Helper()
	doc := document(t, text)
	object := tfvalue.Object{}
	for _, f := range sampleFields() {
		object[f.Name] = f.None()
		if doc.Has(f.Name) {
			object[f.Name] = f.FromState(doc.Get(f.Name), false)
		}
	}
	return object
}

func TestPlanPairsElementsByKey(t *testing.T) {
	prior := values(t, `{"owned":"x","note":"n","disk":[{"slot":"a","volume":"1"},{"slot":"b","volume":"2"}]}`)
	planned := sampleFields().Plan(values(t, `{"disk":[{"slot":"b"},{"slot":"c"}]}`), prior)
	disks := planned.Objects("disk")
	if disks[0].String("volume") != "2" || !disks[1].Unknown("volume") {
		t.Errorf("planned the disks %v", disks)
	}
	if planned.String("owned") != "x" || !planned.Null("note") || !planned.Bool("enabled") {
		t.Errorf("planned %v", planned)
	}
}

func TestDecodeFollowsPriorOrderAndBlocks(t *testing.T) {
	doc := document(t, `{"note":"","cpu":{"type":"host"},"disks":[{"slot":"a"},{"slot":"new"},{"slot":"b"}]}`)
	prior := values(t, `{"password":"p","disk":[{"slot":"b"},{"slot":"gone"},{"slot":"a"}]}`)
	read := sampleFields().Decode(doc, prior)
	var slots []string
	for _, disk := range read.Objects("disk") {
		slots = append(slots, disk.String("slot"))
	}
	if !slices.Equal(slots, []string{"b", "a", "new"}) {
		t.Errorf("read the slots %v", slots)
	}
	if !read.Null("note") || read.Object("cpu") != nil || read.String("password") != "p" || !read.Bool("enabled") {
		t.Errorf("read %v", read)
	}
}

func TestChangesHoldOnlyWhatDiffers(t *testing.T) {
	have := values(t, `{"owned":"x","note":"n","enabled":true,"cpu":[{"type":"host"}]}`)
	body, cleared, err := sampleFields().Changes(values(t, `{"enabled":true,"cpu":[{"type":"max"}]}`), have).Encode()
	got := jsonOf(t, body)
	if err != nil || got != `{"cpu":{"type":"max"}}` || len(cleared) != 1 || cleared[0].Wire != "note" {
		t.Errorf("got %s, cleared %v, %v", got, cleared, err)
	}
}

func TestWriteOnlySecretIsSentOnCreateAndNewVersion(t *testing.T) {
	fields := sampleFields()
	config := values(t, `{"password_wo":"s","password_wo_version":2}`)
	for _, c := range []struct {
		prior tfvalue.Object
		want  string
	}{{nil, "s"}, {values(t, `{"password_wo_version":1}`), "s"}, {values(t, `{"password_wo_version":2}`), ""}} {
		planned := fields.Plan(config, c.prior)
		got := fields.WithSecrets(planned, config, c.prior).String("password")
		if got != c.want || !planned.Null("password_wo") || !planned.Null("password") {
			t.Errorf("after %v the engine gets %q, and the plan is %v", c.prior, got, planned)
		}
	}
}

func TestValidate(t *testing.T) {
	for config, want := range map[string]int{
		`{"password":"a","cpu":[{}]}`:        0,
		`{"password":"a","password_wo":"b"}`: 1,
		`{"cpu":[{},{}]}`:                    1,
	} {
		var diags diag.Diagnostics
		sampleFields().Validate(values(t, config), &diags)
		if diags.ErrorsCount() != want {
			t.Errorf("%s: got %v", config, diags)
		}
	}
}

func TestPeerStateWithOtherAttributesIsDecoded(t *testing.T) {
	state := sampleFields().FromState(document(t, `{"owned":7,"note":"","removed":true,"cpu":null}`), true)
	if state.String("owned") != "7" || !state.Null("note") || !state.Bool("enabled") {
		t.Errorf("opened as %v", state)
	}
}

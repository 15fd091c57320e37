package generic

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

type engineOfVersion string

func (engineOfVersion) Store() Store { return nil }

func (e engineOfVersion) Version(context.Context) (string, error) { return string(e), nil }

// typeWithDroppedFields has fields that version 2.0 drops, and one that it adds.
func typeWithDroppedFields() *Type {
	flag := func(name, version string) attr.Field {
		return attr.Field{
			Name: name, Wire: name, Type: tftypes.Bool, Kind: attr.Boolean,
			Default: tfvalue.Bool(true), Versions: []string{version},
		}
	}
	t := &Type{Described: []string{"1.0", "2.0"}, Fields: attr.Fields{
		flag("old", "1.0"),
		flag("new", "2.0"),
		{Name: "rules", Wire: "rules", Nesting: attr.List, Repeated: true, Fields: attr.Fields{flag("log", "1.0")}},
	}}
	t.Fields.Bind()
	return t
}

func TestDefaultsOfFieldsThatTheEngineLacksAreNotSent(t *testing.T) {
	t.Parallel()
	typ := typeWithDroppedFields()
	for _, row := range []struct {
		version string
		value   bool
		want    string
	}{
		{"1.0.3", true, `{"old":true,"rules":[{"log":true}]}`},
		{"2.0.1", true, `{"new":true,"rules":[{}]}`},
		{"0.9", true, `{"old":true,"rules":[{"log":true}]}`},
		{"1.5", true, `{"new":true,"old":true,"rules":[{"log":true}]}`},
		{"3.0", true, `{"new":true,"rules":[{}]}`},
		{"3.0", false, `{"new":false,"old":false,"rules":[{"log":false}]}`},
	} {
		value := tfvalue.Bool(row.value)
		rules := typ.Fields.Get("rules").Value(tfvalue.Object{"log": value})
		changes := typ.Fields.Changes(tfvalue.Object{"old": value, "new": value, "rules": rules}, nil)
		changes, err := typ.Supported(t.Context(), engineOfVersion(row.version), changes)
		if err != nil {
			t.Fatal(err)
		}
		body, _, err := changes.Encode()
		if got, _ := json.Marshal(body); err != nil || string(got) != row.want {
			t.Errorf("version %s is sent %s (%v), want %s", row.version, got, err, row.want)
		}
	}
}

func TestAttributeThatAnUpgradeDroppedFailsNoPlanUntilItChanges(t *testing.T) {
	t.Parallel()
	typ := typeWithDroppedFields()
	engine := engineOfVersion("2.0")
	declared := tfvalue.Object{"old": tfvalue.Bool(false)}
	read := tfvalue.Object{"old": tfvalue.Bool(true)}
	var diags diag.Diagnostics
	typ.KeepUnsupported(t.Context(), engine, read, declared, &diags)
	typ.CheckVersionSince(t.Context(), engine, declared, read, &diags)
	if diags.HasError() || diags.WarningsCount() != 1 {
		t.Errorf("want one warning, got %v", diags)
	}
	typ.CheckVersionSince(t.Context(), engine, declared, tfvalue.Object{"old": tfvalue.Bool(true)}, &diags)
	if !diags.HasError() {
		t.Error("setting an attribute that the engine lacks passes the plan")
	}
}

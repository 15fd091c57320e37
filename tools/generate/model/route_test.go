package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/model"
)

func TestRouteOrCollectionThatMatchesNothingFails(t *testing.T) {
	for options, want := range map[string]string{
		"parents: ['/vms/{vm_id}']":                 "no path /vms/{vm_id}/bookmarks",
		"kinds: {old: /marks}":                      "no path /marks",
		"attributes: {value: {collection: values}}": "no collection /bookmarks/{id}/values",
		"one_of: [name, nick]":                      `"nick" is named, but is no attribute`,
	} {
		if _, err := build(t, spec.Ovirt(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %s", options, err, want)
		}
	}
}

func TestNewFieldOfOneKindIsRefusedForTheOthers(t *testing.T) {
	doc := spec.Ovirt().At("4.5.7")
	tag := doc.Components.Schemas["Tag"]
	tag.Properties["shade"] = &spec.Schema{Type: spec.String, Versions: spec.Versions{"zvirt-4.4"}}
	p, err := build(t, doc, "members: listed, kinds: {bookmark: /bookmarks, tag: /tags}")
	if err != nil {
		t.Fatal(err)
	}
	typ := p.Types[0]
	if a := model.Find(typ.Attributes, "shade"); a == nil || a.Mode != attr.Inherited {
		t.Errorf("shade is %+v", a)
	}
	for _, route := range typ.Routes {
		if slices.Contains(route.Lacks, "shade") == (route.Kind == "tag") {
			t.Errorf("the kind %s lacks %v", route.Kind, route.Lacks)
		}
	}
}

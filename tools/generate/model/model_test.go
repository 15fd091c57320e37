package model_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
	"github.com/virtform/virtform/tools/generate/model"
)

// build resolves an entry for oVirt's bookmarks, with more options.
func build(t *testing.T, doc *spec.Document, options string) (*model.Provider, error) {
	t.Helper()
	root := t.TempDir()
	text := "ovirt:\n  prefixes: [ovirt_]\n  curated: [4.5.7]\n  computed: [id]\n  resources:\n" +
		"    bookmark: {path: /bookmarks, item: '/bookmarks/{id}', " + options + "}\n"
	if err := os.WriteFile(filepath.Join(root, config.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	engines, err := config.Load(root)
	if err != nil {
		return nil, err
	}
	return model.Build("ovirt", engines["ovirt"], doc)
}

func TestOptionThatMatchesNothingFails(t *testing.T) {
	for options, want := range map[string]string{
		"required: [nick]":                         `no field "nick"`,
		"ignore: [nick]":                           "nick: it is ignored, but matches no field",
		"attributes: {title: nick}":                `no field "nick"`,
		"attributes: {a.name: {}}":                 "a.name: its parent is missing",
		"attributes: {name: {requierd: true}}":     `no option "requierd"`,
		"attributes: {name: {codec: rot13}}":       `no codec "rot13"`,
		"attributes: {name: {type: text}}":         `no type "text"`,
		"requierd: [name]":                         "requierd not found",
		"constants: {kind: x}":                     "the constant matches no field",
		"lookup: [nick]":                           `"nick" is named, but is no attribute`,
		"together: [[name, nick]]":                 `"nick" is named, but is no attribute`,
		"needs: {nick=x: [name]}":                  `"nick" is named, but is no attribute`,
		"id: '{nick}'":                             `"nick" is named, but is no attribute`,
		"read: GET /bookmark":                      "no operation",
		"delete: 'DELETE /bookmarks/{id}?force=1'": `no parameter "force"`,
	} {
		if _, err := build(t, spec.Ovirt(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %s", options, err, want)
		}
	}
}

func TestNewFieldBecomesAnOptionalAttribute(t *testing.T) {
	doc := spec.Ovirt().At("4.5.7")
	bookmark := doc.Components.Schemas["Bookmark"]
	bookmark.Properties["colour"] = &spec.Schema{Type: spec.String, Versions: spec.Versions{"zvirt-4.4"}}
	bookmark.Required = []string{"colour"}
	p, err := build(t, doc, "members: listed, required: [name]")
	if err != nil {
		t.Fatal(err)
	}
	attributes := p.Types[0].Attributes
	a := model.Find(attributes, "colour")
	if a == nil || a.Mode != attr.Inherited || !slices.Equal(a.Versions, []string{"zvirt-4.4"}) {
		t.Errorf("colour is %+v", a)
	}
	if model.Find(attributes, "comment") != nil {
		t.Error("a field that the entry left out is an attribute")
	}
	p, err = build(t, doc, "members: fixed")
	if err != nil || model.Find(p.Types[0].Attributes, "colour") != nil {
		t.Errorf("a type with fixed members gained one, or failed with %v", err)
	}
}

package main

import (
	"fmt"
	"testing"
)

func describeRule(parameters string) []byte {
	return fmt.Appendf(nil, `[{"path": "/rules", "info": {"POST": {"parameters": %s}}}]`, parameters)
}

func TestComposedParametersBecomeOneObject(t *testing.T) {
	t.Parallel()
	doc, err := convertProxmox("../..", describeRule(`{"allOf": [
		{"properties": {"rule": {"type": "string"}}},
		{"type-property": "type", "type-property-schema": {"type": "string", "enum": ["a", "b"]}, "oneOf": [
			{"instance-type": "a", "properties": {
				"nodes": {"type": "string"},
				"guests": {"type": "string"},
				"weight": {"type": "integer", "maximum": 5}}},
			{"instance-type": "b", "allOf": [{"properties": {
				"guests": {"type": "string"},
				"weight": {"type": "integer", "maximum": 9, "optional": 1}}}]}]}]}`))
	must(t, err)
	input := doc.Operation("POST", "/rules").Input()
	expectJSON(t, input.Required, `["guests","rule","type"]`)
	expectJSON(t, input.Member("type"), `{"type":"string","enum":["a","b"]}`)
	expectJSON(t, input.Member("guests"), `{"type":"string"}`)
	expectJSON(t, input.Member("nodes"), `{"type":"string","x-type-property":"type","x-instance-types":["a"]}`)
	expectJSON(t, input.Member("weight"), `{"type":"integer","format":"int64","maximum":9}`)
}

func TestUnknownProxmoxShapesAreErrors(t *testing.T) {
	t.Parallel()
	for parameters, want := range map[string]string{
		`{"anyOf": [{"properties": {}}]}`:                             `the keyword "anyOf" is unknown`,
		`{"properties": {"a": {"$ref": "b"}}}`:                        `a: the keyword "$ref" is unknown`,
		`{"properties": {"a": {"format": {"b": {"not": {}}}}}}`:       `a: b: the keyword "not" is unknown`,
		`{"properties": {"a": {"items": {"const": 1}}}}`:              `a: the keyword "const" is unknown`,
		`{"properties": {"a": {"type": "tuple"}}}`:                    `a: the type "tuple" is unknown`,
		`{"properties": {"a": {"type": "string", "items": {}}}}`:      "has items",
		`{"type": "string", "properties": {}}`:                        "has properties",
		`{"type": "array"}`:                                           "not an object",
		`{"oneOf": [{"type": "string"}]}`:                             "not an object",
		`{"allOf": [{"type": "string"}]}`:                             "not an object",
		`{"oneOf": [{"properties": {}}, {"type": "string"}]}`:         "mixes objects",
		`{"oneOf": [{"properties": {}}], "type-property-schema": {}}`: "without type-property",

		`{"allOf": [{"properties": {"a": {}}}, {"properties": {"a": {"type": "string"}}}]}`: "differently",
		`{}, "body": {}`: `the keyword "body" is unknown`,
	} {
		_, err := convertProxmox("../..", describeRule(parameters))
		expectError(t, err, "/rules: POST", want)
	}
}

func TestUnknownOvirtShapesAreErrors(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "ovirt")
	c.add("4.5", c.sample())
	before := c.text()
	for _, edit := range []struct{ from, to, want string }{
		{`"kind": "primitive"`, `"kind": "union"`, `unknown kind "union"`},
		{`"name": "vm", "doc"`, `"name": "vm", "base": "tag", "doc"`, `the keyword "base" is unknown`},
		{`"name": "remove"`, `"name": "remove", "body": "vm"`, `the keyword "body" is unknown`},
		{`"parameters": [{"name": "id"`, `"parameters": [{"name": "site"}, {"name": "id"`, "more than one parameter"},
		{`"type": "integer", "in": true`, `"type": "integer"`, "neither input nor output"},
	} {
		_, err := c.try("4.6", c.sample(edit.from, edit.to))
		expectError(t, err, edit.want, "tools/spec")
	}
	if c.text() != before {
		t.Error("a refused description changed the document")
	}
}

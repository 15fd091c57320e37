package ovirt

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"time"
)

// xmlAttributes are the fields that XML writes as attributes.
var xmlAttributes = []string{"href", "id", "rel"}

// sentFields returns the names of the fields that are sent, in a stable order. An empty list is omitted, so its
// wrapper is sent as {}.
func sentFields(d doc) []string {
	names := make([]string, 0, len(d))
	for name, value := range d {
		if _, nested := value.(doc); name[0] != '_' && (nested || !isBlank(value)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// writeJSON writes a value in the engine's own layout, so that responses have real sizes.
func writeJSON(out *bytes.Buffer, value any, indent string) {
	switch v := value.(type) {
	case doc:
		writeJSONObject(out, v, indent)
	case []doc:
		writeJSONList(out, v, indent)
	case []string:
		writeJSONList(out, v, indent)
	case string:
		writeJSONString(out, v)
	default:
		fmt.Fprint(out, v)
	}
}

func writeJSONObject(out *bytes.Buffer, d doc, indent string) {
	names, inner := sentFields(d), indent+"  "
	if len(names) == 0 {
		out.WriteString("{ }")
		return
	}
	separator := "{\n"
	for _, name := range names {
		writeAll(out, separator, inner, `"`, name, `" : `)
		writeJSON(out, d[name], inner)
		separator = ",\n"
	}
	writeAll(out, "\n", indent, "}")
}

func writeJSONList[T any](out *bytes.Buffer, items []T, indent string) {
	separator := "[ "
	for _, item := range items {
		out.WriteString(separator)
		writeJSON(out, item, indent)
		separator = ", "
	}
	out.WriteString(" ]")
}

func writeJSONString(out *bytes.Buffer, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		writeAll(out, `"`, text, `"`)
		return
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	out.Write(quoted)
}

const xmlHeader = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"

func writeXML(out *bytes.Buffer, name string, value any, indent string) {
	switch v := value.(type) {
	case doc:
		writeXMLElement(out, name, v, indent)
	case []doc:
		for _, item := range v {
			writeXML(out, name, item, indent)
		}
	case []string:
		for _, item := range v {
			writeXML(out, name, item, indent)
		}
	case timestamp:
		writeXML(out, name, time.UnixMilli(int64(v)).UTC().Format("2006-01-02T15:04:05.000Z07:00"), indent)
	case string:
		writeAll(out, indent, "<", name, ">")
		writeXMLText(out, v)
		writeAll(out, "</", name, ">\n")
	default:
		writeXML(out, name, fmt.Sprint(v), indent)
	}
}

func writeXMLElement(out *bytes.Buffer, name string, d doc, indent string) {
	writeAll(out, indent, "<", name)
	var elements []string
	for _, field := range sentFields(d) {
		if !slices.Contains(xmlAttributes, field) {
			elements = append(elements, field)
			continue
		}
		writeAll(out, " ", field, `="`)
		writeXMLText(out, d.str(field))
		out.WriteByte('"')
	}
	if len(elements) == 0 {
		out.WriteString("/>\n")
		return
	}
	out.WriteString(">\n")
	for _, field := range elements {
		writeXML(out, field, d[field], indent+"    ")
	}
	writeAll(out, indent, "</", name, ">\n")
}

func writeXMLText(out *bytes.Buffer, text string) {
	_ = xml.EscapeText(out, []byte(text)) // a Buffer takes every write
}

func writeAll(out *bytes.Buffer, texts ...string) {
	for _, text := range texts {
		out.WriteString(text)
	}
}

// plural returns the root element of an XML list.
func plural(element string) string {
	if stem, ok := strings.CutSuffix(element, "y"); ok {
		return stem + "ies"
	}
	if element == osTypes.element {
		return "operation_systems" // the engine's spelling
	}
	return element + "s"
}

package main

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/virtform/virtform/spec"
)

const (
	jsonMedia      = "application/json"
	multipartMedia = "multipart/form-data"
)

func newDocument(title, prefix string) *spec.Document {
	return &spec.Document{
		OpenAPI:    "3.0.3",
		Info:       spec.Info{Title: title},
		Servers:    []spec.Server{{URL: prefix}},
		Components: spec.Components{Schemas: map[string]*spec.Schema{}},
	}
}

func payload(mediaType string, schema *spec.Schema) *spec.Payload {
	return &spec.Payload{Content: map[string]spec.Media{mediaType: {Schema: schema}}}
}

// responses returns an operation's one response. The schema is nil for one without a body.
func responses(schema *spec.Schema) map[string]*spec.Payload {
	response := &spec.Payload{}
	if schema != nil {
		response = payload(jsonMedia, schema)
	}
	response.Description = "OK"
	return map[string]*spec.Payload{spec.Success: response}
}

// validate checks that data is OpenAPI which the generators can load.
func validate(ctx context.Context, data []byte) error {
	doc, err := openapi3.NewLoader().LoadFromData(data)
	if err != nil {
		return err
	}
	return doc.Validate(ctx)
}

// lineWidth is the longest value that encode keeps on one line.
const lineWidth = 160

// encode writes JSON with small values on one line, so that a diff shows about
// a line for each member that changed.
func encode(doc *spec.Document) ([]byte, error) {
	var compact, out bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	if err := writeValue(&out, bytes.TrimSpace(compact.Bytes()), "\n"); err != nil {
		return nil, err
	}
	return append(out.Bytes(), '\n'), nil
}

func writeValue(out *bytes.Buffer, value json.RawMessage, newline string) error {
	if len(value) <= lineWidth || (value[0] != '{' && value[0] != '[') {
		out.Write(value)
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for separator := value[0]; decoder.More(); separator = ',' {
		out.WriteByte(separator)
		out.WriteString(newline + "\t")
		if value[0] == '{' {
			start := decoder.InputOffset()
			if _, err := decoder.Token(); err != nil {
				return err
			}
			out.Write(bytes.TrimPrefix(value[start:decoder.InputOffset()], []byte(",")))
			out.WriteString(": ")
		}
		var child json.RawMessage
		if err := decoder.Decode(&child); err != nil {
			return err
		}
		if err := writeValue(out, child, newline+"\t"); err != nil {
			return err
		}
	}
	out.WriteString(newline)
	out.WriteByte(value[len(value)-1])
	return nil
}

package proxmox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
	"github.com/virtform/virtform/spec"
)

const maxBodyBytes = 512 << 10

// input is what a request carries, whatever its encoding.
type input struct {
	params values
	upload *blob
	// booleans and nulls name the fields of a JSON body that had those types, which params cannot represent.
	booleans, nulls []string
}

func readInput(r *http.Request) (input, error) {
	in := input{params: values{}}
	if len(r.TransferEncoding) > 0 {
		return in, httpError(http.StatusNotImplemented, "chunked transfer encoding not supported")
	}
	if r.ContentLength > 0 {
		if err := in.readBody(r); err != nil {
			return in, err
		}
	}
	maps.Copy(in.params, parseForm(r.URL.RawQuery))
	return in, nil
}

func (in *input) readBody(r *http.Request) error {
	if r.Method != http.MethodPost && r.Method != http.MethodPut {
		return httpError(http.StatusNotImplemented, fmt.Sprintf("Unexpected content for method '%s'", r.Method))
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType == "multipart/form-data" {
		return in.readUpload(r)
	}
	if r.ContentLength > maxBodyBytes {
		return httpError(http.StatusNotImplemented, "for data too large")
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	switch mediaType {
	case "application/json":
		return in.readJSON(body)
	case "", "application/x-www-form-urlencoded":
		in.params = parseForm(string(body))
		return nil
	}
	return httpError(http.StatusVariantAlsoNegotiates, fmt.Sprintf("upload 'Content-Type '%s' not implemented", mediaType))
}

// parseForm splits on semicolons too, as the engine does and net/url does not.
func parseForm(form string) values {
	params := values{}
	for pair := range strings.FieldsFuncSeq(form, func(r rune) bool { return r == '&' || r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		key, value = unescape(key), unescape(value)
		if params.has(key) {
			value = params[key] + schema.ArraySeparator + value
		}
		params[key] = value
	}
	return params
}

// unescape decodes URL-encoded text. It returns text with an invalid escape unchanged.
func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func (in *input) readJSON(body []byte) error {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return failf("malformed JSON string: %v", err)
	}
	for name, field := range fields {
		switch field := field.(type) {
		case nil:
			in.nulls = append(in.nulls, name)
			continue
		case bool:
			in.booleans = append(in.booleans, name)
		case map[string]any:
			return badParam(name, "type check ('string') failed - got HASH")
		case []any:
			if len(field) == 0 {
				continue
			}
		}
		in.params[name] = jsonText(field)
	}
	return nil
}

func jsonText(field any) string {
	switch field := field.(type) {
	case bool:
		return strconv.Itoa(boolToInt(field))
	case []any:
		items := make([]string, len(field))
		for i, item := range field {
			items[i] = jsonText(item)
		}
		return strings.Join(items, schema.ArraySeparator)
	}
	return fmt.Sprint(field)
}

// check validates the parameters against the operation's schema.
func (in *input) check(paramSchema *spec.Schema) error {
	problems := schema.Check(paramSchema, in.params)
	for name, value := range in.params {
		property := paramSchema.Member(name)
		switch {
		case property == nil:
		case property.Type != "boolean" && slices.Contains(in.booleans, name):
			problems[name] = fmt.Sprintf("type check ('%s') failed - got JSON::PP::Boolean", property.Type)
		case strings.HasSuffix(property.NamedFormat, "-list") && property.Type != "array":
			in.params[name] = strings.ReplaceAll(value, schema.ArraySeparator, ",")
		}
	}
	if len(problems) == 0 && len(in.nulls) > 0 {
		return failf("unable to parse value of '%s' - got undefined value", slices.Min(in.nulls))
	}
	return badParams(problems)
}

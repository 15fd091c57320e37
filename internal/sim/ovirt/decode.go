package ovirt

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"time"
)

// decodeJSON reads a body as strictly as the engine does. Every mistake gets the same fault, which names no
// field.
func decodeJSON(data []byte, s *shape) (doc, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var raw map[string]any
	if decoder.Decode(&raw) != nil {
		return nil, errSyntax
	}
	return decodeObject(raw, s)
}

func decodeXML(data []byte, s *shape) (doc, error) {
	var root xmlElement
	if xml.Unmarshal(data, &root) != nil {
		return nil, errSyntax
	}
	return decodeObject(root.fields(s), s)
}

func decodeObject(raw map[string]any, s *shape) (doc, error) {
	d := doc{}
	if s.listKey != "" {
		// An empty list must replace the stored one, whereas an empty doc would be merged into it.
		d[s.listKey], _ = decodeList(nil, s.fields[s.listKey].shape.items)
	}
	for name, rawValue := range raw {
		field, known := s.fields[name]
		if !known {
			return nil, errSyntax
		}
		if rawValue == nil {
			continue
		}
		value, err := decodeValue(rawValue, field.shape)
		if err != nil {
			return nil, err
		}
		d[name] = value
	}
	return d, nil
}

func decodeValue(raw any, s *shape) (any, error) {
	switch v := raw.(type) {
	case map[string]any:
		if s.fields != nil {
			return decodeObject(v, s)
		}
	case []any:
		if s.items != nil {
			return decodeList(v, s.items)
		}
	case string:
		return decodeScalar(v, s)
	case json.Number:
		return decodeScalar(v.String(), s)
	case bool:
		return decodeScalar(strconv.FormatBool(v), s)
	}
	return nil, errSyntax
}

func decodeList(raw []any, item *shape) (any, error) {
	if item.fields != nil {
		return decodeItems[doc](raw, item)
	}
	return decodeItems[string](raw, item)
}

func decodeItems[T any](raw []any, s *shape) ([]T, error) {
	items := make([]T, len(raw))
	for i, rawItem := range raw {
		value, err := decodeValue(rawItem, s)
		item, ok := value.(T)
		if err != nil || !ok {
			return nil, errSyntax
		}
		items[i] = item
	}
	return items, nil
}

func decodeScalar(text string, s *shape) (any, error) {
	trimmed := strings.ToLower(strings.TrimSpace(text))
	switch s.scalar {
	case scalarString:
		return text, nil
	case scalarEnum:
		if slices.Contains(s.enum, trimmed) {
			return trimmed, nil
		}
	case scalarBoolean:
		if i := slices.Index([]string{"false", "true", "0", "1"}, trimmed); i >= 0 {
			return strconv.FormatBool(i%2 == 1), nil
		}
	case scalarInteger:
		if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil || trimmed == "" {
			return strconv.FormatInt(n, 10), nil
		}
	case scalarDecimal:
		if n, err := strconv.ParseFloat(trimmed, 64); err == nil && !strings.ContainsAny(trimmed, "ni") {
			return n, nil
		}
	case scalarDate:
		return parseDate(strings.TrimSpace(text))
	}
	return nil, errSyntax
}

func parseDate(text string) (any, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return timestamp(n), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	return timestamp(t.UnixMilli()), errIf(err != nil, errSyntax)
}

// xmlElement is any element of an XML body.
type xmlElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr   `xml:",any,attr"`
	Children   []xmlElement `xml:",any"`
	Text       string       `xml:",chardata"`
}

// fields returns the element in the form that decoding JSON produces.
func (x xmlElement) fields(s *shape) map[string]any {
	raw := map[string]any{}
	for _, attribute := range x.Attributes {
		if slices.Contains(xmlAttributes, attribute.Name.Local) {
			raw[attribute.Name.Local] = attribute.Value
		}
	}
	for _, child := range x.Children {
		name := child.XMLName.Local
		if field := s.fields[name].shape; field != nil && field.items != nil {
			items, _ := raw[name].([]any)
			raw[name] = append(items, child.value(field.items))
		} else {
			raw[name] = child.value(field)
		}
	}
	return raw
}

func (x xmlElement) value(s *shape) any {
	if s != nil && s.fields != nil {
		return x.fields(s)
	}
	return x.Text
}

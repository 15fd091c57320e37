package schema

import (
	"errors"
	"fmt"
	"strings"

	"github.com/virtform/virtform/spec"
)

// Parse splits a property string into its sub-keys. Aliases become the keys that they
// stand for, a bare value gets its key, and booleans become 0 or 1.
func Parse(s *spec.Schema, text string) (map[string]string, error) {
	keys := map[string]string{}
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		key, value, err := splitPart(s.PropertyString, part)
		if err != nil {
			return nil, err
		}
		if property := s.PropertyString.Member(key); property != nil && property.Alias != "" {
			if property.KeyAlias != "" {
				keys[property.KeyAlias] = key
			}
			key = property.Alias
		}
		if _, twice := keys[key]; twice {
			return nil, fmt.Errorf("duplicate key in comma-separated list property: %s", key)
		}
		if property := s.PropertyString.Member(key); property != nil && property.Type == "boolean" {
			value = Boolean(value)
		}
		keys[key] = value
	}
	return keys, nil
}

func splitPart(s *spec.Schema, part string) (key, value string, err error) {
	key, value, named := strings.Cut(part, "=")
	if named && (key == "" || value == "") {
		return "", "", errors.New("missing key in comma-separated list property")
	}
	if named {
		return key, value, nil
	}
	for name, property := range s.Properties {
		if property.DefaultKey {
			return name, part, nil
		}
	}
	return "", "", errors.New("value without key, but schema does not define a default key")
}

// Boolean turns the spellings that a property string allows into 0 or 1, and leaves
// any other text as it is.
func Boolean(text string) string {
	switch strings.ToLower(text) {
	case "on", "yes", "true":
		return "1"
	case "off", "no", "false":
		return "0"
	}
	return text
}

// SplitList splits a "-list" value, whose items are separated by commas, semicolons or spaces.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \t\r\n"+ArraySeparator, r) })
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ignored is the type of a keyword that is known and has no place in the
// document, such as the publisher's prose.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// unknownShapeError reports a keyword or a construction that the converter does
// not know. Skipping it would make the new version seem to lack what it describes.
type unknownShapeError struct{ error }

func unknownShape(format string, args ...any) error {
	return unknownShapeError{fmt.Errorf(format, args...)}
}

// decodeStrictly decodes JSON, and fails on a keyword that target has no field for.
func decodeStrictly(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	if err == nil {
		return nil
	}
	if keyword, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return unknownShape("the keyword %s is unknown", keyword)
	}
	return err
}

// decodeEach strictly decodes the values of a JSON object, and adds the key to an error.
func decodeEach[T any](data []byte) (map[string]*T, error) {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil || raw == nil {
		return nil, err
	}
	values := make(map[string]*T, len(raw))
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		values[key] = new(T)
		if err := decodeStrictly(raw[key], values[key]); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return values, nil
}

// Package wire holds what both engines' JSON needs: scalars that accept every
// spelling the engines use, and a document type for members that are addressed
// by path instead of by a Go field.
package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Bool is a boolean that also reads "true", 1, "0", "yes" and the like.
type Bool bool

// Int is an integer that also reads a quoted number.
type Int int64

// Float is a decimal that also reads a quoted number.
type Float float64

// String is text that also reads a bare number or boolean.
type String string

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bool) UnmarshalJSON(data []byte) error {
	return unmarshal(data, (*bool)(b), parseBool, "a boolean")
}

// UnmarshalJSON implements [json.Unmarshaler].
func (i *Int) UnmarshalJSON(data []byte) error {
	return unmarshal(data, (*int64)(i), parseInt, "an integer")
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Float) UnmarshalJSON(data []byte) error {
	return unmarshal(data, (*float64)(f), parseFloat, "a number")
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *String) UnmarshalJSON(data []byte) error {
	return unmarshal(data, (*string)(s), func(text string) (string, bool) { return text, true }, "text")
}

// unmarshal never quotes the offending value, which may be a secret.
func unmarshal[T any](data []byte, into *T, parse func(string) (T, bool), want string) error {
	text := string(data)
	switch {
	case text == "null":
		return nil
	case bytes.HasPrefix(data, []byte(`"`)):
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	case bytes.HasPrefix(data, []byte("{")), bytes.HasPrefix(data, []byte("[")):
		return fmt.Errorf("expected %s, got an object or a list", want)
	}
	value, ok := parse(text)
	if !ok {
		return fmt.Errorf("expected %s, got other text", want)
	}
	*into = value
	return nil
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, true
	case "", "0", "false", "no", "off":
		return false, true
	}
	return false, false
}

func parseInt(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	// Perl prints large or computed integers as 1e+15 or 3.0.
	f, ok := parseFloat(text)
	if !ok || math.Abs(f) >= math.MaxInt64 {
		return 0, false
	}
	return int64(f), true
}

func parseFloat(text string) (float64, bool) {
	if text == "" {
		return 0, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Package wire holds the engines' JSON documents, whose fields are addressed by path. Its readers accept every
// spelling of a scalar that the engines use, such as 1, "1" and "yes" for true.
package wire

import (
	"math"
	"strconv"
	"strings"
)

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

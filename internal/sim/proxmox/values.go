package proxmox

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
	"github.com/virtform/virtform/spec"
)

// values holds parameters, a configuration, or the sub-keys of a property string. As in
// the engine's files, every value is text.
type values map[string]string

// object is a JSON object in a response.
type object map[string]any

func (v values) has(key string) bool {
	_, ok := v[key]
	return ok
}

func (v values) flag(key string) bool { return schema.Boolean(v[key]) == "1" }

// flagOr is flag for a key whose default may be true.
func (v values) flagOr(key string, fallback bool) bool {
	return v.flag(key) || (fallback && !v.has(key))
}

func (v values) number(key string) int { return atoi(v[key]) }

func (v values) numberOr(key string, fallback int) int {
	if v.has(key) {
		return v.number(key)
	}
	return fallback
}

// list splits a "-list" value.
func (v values) list(key string) []string { return schema.SplitList(v[key]) }

// array returns the items of an array parameter.
func (v values) array(key string) []string {
	if v[key] == "" {
		return []string{}
	}
	return strings.Split(v[key], schema.ArraySeparator)
}

func (v values) keys() []string { return sortedKeys(v) }

// clone returns a copy, which is never nil.
func (v values) clone() values {
	copied := values{}
	maps.Copy(copied, v)
	return copied
}

// without returns a copy that lacks the keys.
func (v values) without(keys ...string) values {
	rest := v.clone()
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// merge copies other into v. An empty value in other deletes the key.
func (v values) merge(other values) {
	for key, value := range other {
		v[key] = value
		if value == "" {
			delete(v, key)
		}
	}
}

// typed converts the values for a response, as the engine does after reading its file. Integers and booleans
// become numbers, arrays become arrays, and the rest stay text. The schema supplies the types.
func (v values) typed(paramSchema *spec.Schema) object {
	rendered := make(object, len(v))
	for key, value := range v {
		rendered[key] = value
		property := paramSchema.Member(key)
		if property == nil {
			continue
		}
		switch property.Type {
		case "integer", "boolean":
			rendered[key] = atoi(value)
		case "array":
			rendered[key] = v.array(key)
		}
	}
	return rendered
}

// parseProperties splits a property string that has already been validated. A value without a
// name goes under defaultKey.
func parseProperties(text, defaultKey string) values {
	keys := values{}
	for part := range strings.SplitSeq(text, ",") {
		if key, value, named := strings.Cut(part, "="); named {
			keys[key] = value
		} else if strings.TrimSpace(part) != "" {
			keys[defaultKey] = part
		}
	}
	return keys
}

// mustParse is like parseProperties, but uses the schema to resolve aliases and booleans. The text must already
// have been validated against that schema.
func mustParse(paramSchema *spec.Schema, text string) values {
	keys, err := schema.Parse(paramSchema, text)
	if err != nil {
		panic(fmt.Sprintf("property string %q was not checked: %v", text, err))
	}
	return keys
}

// printProperties prints defaultKey's value bare and first, then the rest by name.
func printProperties(keys values, defaultKey string) string {
	var parts []string
	if keys.has(defaultKey) {
		parts = append(parts, keys[defaultKey])
	}
	for _, key := range keys.without(defaultKey).keys() {
		parts = append(parts, key+"="+keys[key])
	}
	return strings.Join(parts, ",")
}

// digestOf simulates the checksum of the file that would hold the parts. The parts must be plain maps, slices
// and scalars, so that equal values print the same.
func digestOf(parts ...any) string {
	sum := sha1.Sum(fmt.Append(nil, parts...))
	return hex.EncodeToString(sum[:])
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

func boolToInt(on bool) int {
	if on {
		return 1
	}
	return 0
}

const (
	kib int64 = 1 << (10 * (iota + 1))
	mib
	gib
	tib
)

var sizeUnits = []struct {
	suffix string
	bytes  int64
}{{"T", tib}, {"G", gib}, {"M", mib}, {"K", kib}}

// parseSize parses a validated size such as 1.5G. A number without a suffix is multiplied by unit.
func parseSize(text string, unit int64) int64 {
	for _, candidate := range sizeUnits {
		if digits, ok := strings.CutSuffix(text, candidate.suffix); ok {
			text, unit = digits, candidate.bytes
		}
	}
	number, _ := strconv.ParseFloat(text, 64)
	return int64(number * float64(unit))
}

// formatSize prints a size in the largest unit that is exact.
func formatSize(bytes int64) string {
	for _, unit := range sizeUnits {
		if bytes%unit.bytes == 0 {
			return strconv.FormatInt(bytes/unit.bytes, 10) + unit.suffix
		}
	}
	return strconv.FormatInt(bytes, 10)
}

func roundUp(bytes, step int64) int64 { return (bytes + step - 1) / step * step }

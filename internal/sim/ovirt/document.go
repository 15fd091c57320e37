package ovirt

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// doc is an API object in the shape it has on the wire. A field is a string (as the
// engine also writes integers and booleans), a float64, a timestamp, a doc, a []doc or a
// []string. Fields whose name starts with "_" are the simulator's own and never sent.
//
// A path names a field at any depth: "cpu.topology.cores".
type doc map[string]any

// timestamp is a date in epoch milliseconds.
type timestamp int64

func now() timestamp { return timestamp(time.Now().UnixMilli()) }

// Sizes in bytes.
const (
	mib int64 = 1 << 20
	gib int64 = 1 << 30
	tib int64 = 1 << 40
)

// build creates a doc from paths and Go values.
func build(fields doc) doc { return doc{}.with(fields) }

// with sets several paths and returns d.
func (d doc) with(fields doc) doc {
	for path, value := range fields {
		d.set(path, value)
	}
	return d
}

func (d doc) get(path string) any {
	for {
		name, rest, nested := strings.Cut(path, ".")
		if !nested {
			return d[name]
		}
		d, _ = d[name].(doc)
		path = rest
	}
}

func (d doc) has(path string) bool    { return d.get(path) != nil }
func (d doc) isTrue(path string) bool { return d.str(path) == "true" }

// isFalse reports whether a boolean is present and false.
func (d doc) isFalse(path string) bool { return d.str(path) == "false" }

func (d doc) is(path string, values ...string) bool { return slices.Contains(values, d.str(path)) }

func (d doc) str(path string) string    { return fieldAs[string](d, path) }
func (d doc) sub(path string) doc       { return fieldAs[doc](d, path) }
func (d doc) docs(path string) []doc    { return fieldAs[[]doc](d, path) }
func (d doc) strs(path string) []string { return fieldAs[[]string](d, path) }

func (d doc) num(path string) int64 {
	n, _ := strconv.ParseInt(d.str(path), 10, 64) // absent is zero
	return n
}

func fieldAs[T any](d doc, path string) T {
	value, _ := d.get(path).(T)
	return value
}

// column returns one field of each doc in a list.
func (d doc) column(list, path string) []string {
	var values []string
	for _, item := range d.docs(list) {
		values = append(values, item.str(path))
	}
	return values
}

// set stores a value at path, and creates the docs above it. A nil value removes the field.
func (d doc) set(path string, value any) {
	value = toDocValue(value)
	name, rest, nested := strings.Cut(path, ".")
	switch {
	case !nested && value == nil:
		delete(d, name)
	case !nested:
		d[name] = value
	case d.sub(name) != nil:
		d.sub(name).set(rest, value)
	case value != nil:
		d[name] = build(doc{rest: value})
	}
}

// toDocValue returns a copy of a Go value in the form that a doc holds.
func toDocValue(value any) any {
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v)
	case int:
		return strconv.Itoa(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case []string:
		return append([]string{}, v...)
	case []doc:
		items := make([]doc, len(v))
		for i, item := range v {
			items[i] = item.clone()
		}
		return items
	case doc:
		if v == nil {
			return nil
		}
		return v.clone()
	}
	return value
}

func (d doc) clone() doc {
	copied := make(doc, len(d))
	for name, value := range d {
		copied[name] = toDocValue(value)
	}
	return copied
}

// drop removes paths and returns d.
func (d doc) drop(paths ...string) doc {
	for _, path := range paths {
		d.set(path, nil)
	}
	return d
}

// copyFrom copies the paths from source, removes those that source lacks, and returns d.
func (d doc) copyFrom(source doc, paths ...string) doc {
	for _, path := range paths {
		d.set(path, source.get(path))
	}
	return d
}

// only returns a new doc with just these paths.
func (d doc) only(paths ...string) doc { return doc{}.copyFrom(d, paths...) }

// merge merges other into d and returns d. As in the engine's PUT, docs merge field by field and lists are
// replaced whole.
func (d doc) merge(other doc) doc {
	for name, value := range other {
		if theirs, ok := value.(doc); ok && d.sub(name) != nil {
			d.sub(name).merge(theirs)
		} else {
			d[name] = toDocValue(value)
		}
	}
	return d
}

// differs reports whether any of the paths has another value in other.
func (d doc) differs(other doc, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return !reflect.DeepEqual(d.get(path), other.get(path)) })
}

// isBlank reports whether a value holds nothing but empty docs and lists, like the {} that
// clears a field.
func isBlank(value any) bool {
	switch v := value.(type) {
	case doc:
		for _, inner := range v {
			if !isBlank(inner) {
				return false
			}
		}
		return true
	case []doc:
		return len(v) == 0
	case []string:
		return len(v) == 0
	}
	return value == nil
}

// clearBlank removes each of the paths that body sends as {}.
func (d doc) clearBlank(body doc, paths ...string) {
	for _, path := range paths {
		if body.has(path) && isBlank(body.get(path)) {
			d.drop(path)
		}
	}
}

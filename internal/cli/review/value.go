package review

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/cli/tfaddress"
	"github.com/virtform/virtform/internal/effect"
)

// A plan's values are decoded JSON, in which these two types stand for sensitive and unknown values.
type (
	secret  struct{ value any }
	unknown struct{}
)

// These texts stand for values that are not shown.
const (
	secretText  = "(sensitive)"
	unknownText = "(known after apply)"
	noneText    = "none"
)

func markSecret(value, mask any) any {
	return mark(value, mask, false, func(value any) any { return secret{reveal(value)} })
}

func markUnknown(value, mask any) any {
	return mark(value, mask, true, func(any) any { return unknown{} })
}

// mark returns a copy of a value in which the parts for which the mask is true are wrapped. A plan leaves
// unknown attributes out, so adds says whether the mask can add a part.
func mark(value, mask any, adds bool, wrap func(any) any) any {
	switch mask := mask.(type) {
	case bool:
		if mask {
			return wrap(value)
		}
	case map[string]any:
		if object, ok := value.(map[string]any); ok && marksAny(mask) {
			object = maps.Clone(object)
			for key, inner := range mask {
				if child, found := object[key]; found || adds {
					object[key] = mark(child, inner, adds, wrap)
				}
			}
			return object
		}
	case []any:
		if list, ok := value.([]any); ok && marksAny(mask) {
			list = slices.Clone(list)
			for i := range min(len(list), len(mask)) {
				list[i] = mark(list[i], mask[i], adds, wrap)
			}
			return list
		}
	}
	return value
}

func marksAny(mask any) bool {
	for _, inner := range asObject(mask) {
		if marksAny(inner) {
			return true
		}
	}
	return mask == true || slices.ContainsFunc(asList(mask), marksAny)
}

func reveal(value any) any {
	if s, ok := value.(secret); ok {
		return s.value
	}
	return value
}

func isSecret(value any) bool {
	_, ok := value.(secret)
	return ok
}

func isUnknown(value any) bool {
	_, ok := reveal(value).(unknown)
	return ok
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

// asText returns a scalar as it may be shown, and "" for null.
func asText(value any) string {
	switch value.(type) {
	case nil, unknown:
		return ""
	case secret:
		return secretText
	}
	return fmt.Sprint(value)
}

// isEmpty reports whether a value is null, or an empty text or collection.
func isEmpty(value any) bool {
	switch value := reveal(value).(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == ""
	}
}

// render returns a value as the report shows it. An object shows what is set in it, without computed attributes.
func render(value any, fields attr.Fields) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return noneText
	case unknown:
		return unknownText
	case string:
		return strconv.Quote(value)
	case []any:
		for _, element := range value {
			parts = append(parts, render(element, fields))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field, _ := fields.Find(key)
			child := value[key]
			isDefault := len(fields) > 0 && (isEmpty(child) || isUnknown(child) || child == false || asText(child) == "0")
			if field.Mode != attr.Computed && !isDefault {
				parts = append(parts, key+" = "+render(child, field.Fields))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return asText(value)
}

// difference is one place in which two versions of a resource differ.
type difference struct {
	// path is as in `disks["data"].size`, and parent is that of the object that has the attribute.
	path, parent string
	// from and to are rendered.
	from, to string
	computed bool
	// whole is true if an object or a block is missing on one side, or unknown.
	whole bool
}

// root returns the name of the top-level attribute.
func (d difference) root() string {
	return d.path[:strings.IndexAny(d.path+".", ".[")]
}

// overlaps reports whether one of the differences lies within the other.
func (d difference) overlaps(other difference) bool {
	return tfaddress.IsWithin(d.path, other.path) || tfaddress.IsWithin(other.path, d.path)
}

type differences []difference

// differencesOf compares a resource before and after a change, without the attributes that hold effects.
func differencesOf(res *resource) differences {
	var found differences
	found.compareObjects("", res.before, res.after, attr.Field{Fields: res.fields()})
	return found
}

func (ds *differences) compareObjects(path string, from, to map[string]any, owner attr.Field) {
	for _, name := range differingKeys(from, to) {
		if name == effect.PlannedAttribute || name == effect.DestroyAttribute {
			continue
		}
		field, _ := owner.Fields.Find(name)
		if owner.Mode == attr.Computed {
			field.Mode = attr.Computed
		}
		ds.compare(difference{path: strings.TrimPrefix(path+"."+name, "."), parent: path}, from[name], to[name], field)
	}
}

func (ds *differences) compare(at difference, from, to any, field attr.Field) {
	if isEmpty(from) && isEmpty(to) {
		return
	}
	fromItems, fromOK := itemsOf(from, field)
	toItems, toOK := itemsOf(to, field)
	switch {
	case fromOK && toOK:
		element := field
		element.Nesting = attr.Single
		for _, key := range differingKeys(fromItems, toItems) {
			ds.compare(difference{path: at.path + key, parent: at.parent}, fromItems[key], toItems[key], element)
		}
	case field.Nesting == attr.Single && asObject(from) != nil && asObject(to) != nil:
		ds.compareObjects(at.path, asObject(from), asObject(to), field)
	default:
		at.from, at.to = render(from, field.Fields), render(to, field.Fields)
		at.computed = field.Mode == attr.Computed
		at.whole = field.Nesting != attr.Leaf
		*ds = append(*ds, at)
	}
}

// itemsOf returns the items of a map or of a list of objects, each under the step that a path takes to it.
// It returns false for a value that is compared as a whole.
func itemsOf(value any, field attr.Field) (map[string]any, bool) {
	if isSecret(value) || isUnknown(value) || field.Nesting == attr.Single {
		return nil, false
	}
	items := map[string]any{}
	if object := asObject(value); object != nil || field.Nesting == attr.Map {
		for key, item := range object {
			items[fmt.Sprintf("[%q]", key)] = item
		}
		return items, true
	}
	if field.Nesting == attr.Leaf || field.Nesting == attr.Set && field.Key == "" && !field.One {
		return nil, false
	}
	for i, item := range asList(value) {
		step := fmt.Sprintf("[%d]", i)
		// A list's key may be unknown or left out, while its position holds. The slots of a set have no position.
		key, isText := asObject(item)[field.Key].(string)
		switch keyed := fmt.Sprintf("[%q]", key); {
		case field.One && i == 0:
			step = ""
		case isText && (field.Unordered || field.Nesting == attr.Set) && items[keyed] == nil:
			step = keyed
		}
		items[step] = item
	}
	return items, true
}

func differingKeys(a, b map[string]any) []string {
	var keys []string
	for key, value := range a {
		if !reflect.DeepEqual(value, b[key]) {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, found := a[key]; !found {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

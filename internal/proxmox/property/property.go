// Package property parses and prints Proxmox VE's property strings, such as
// "virtio=BC:24:11:00:00:01,bridge=vmbr0". The formats come from the API's description.
package property

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Format describes the sub-keys of one kind of property string. Unknown sub-keys are preserved. The zero
// Format treats all sub-keys as unknown.
type Format struct{ keys api.Members }

// Of returns the format of a field, and whether the field is a property string.
func Of(fields api.Members, name string) (Format, bool) {
	field, _ := fields.Find(name)
	return Format{field.Keys}, len(field.Keys) > 0
}

// VM returns the format of a key of a VM's configuration, such as "net0".
func VM(key string) (Format, bool) { return Of(api.SignatureOf("PutNodeQemuConfig").Parameters, key) }

// Container returns the format of a key of a container's configuration.
func Container(key string) (Format, bool) {
	return Of(api.SignatureOf("PutNodeLxcConfig").Parameters, key)
}

func (f Format) key(name string) api.Member {
	field, _ := f.keys.Find(name)
	return field
}

func (f Format) defaultKey() string {
	if i := slices.IndexFunc(f.keys, func(m api.Member) bool { return m.DefaultKey }); i >= 0 {
		return f.keys[i].Name
	}
	return ""
}

// Parse returns the sub-keys of a property string, with text values. Aliases are replaced by the sub-keys' own names.
func (f Format) Parse(text string) (wire.Object, error) {
	values := wire.Object{}
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		name, value, named := strings.Cut(part, "=")
		if !named {
			name, value = f.defaultKey(), part
		}
		if name == "" {
			return nil, errors.New("a property string has a value without a key")
		}
		key := f.key(name)
		if key.KeyAlias != "" {
			values[key.KeyAlias] = name
		}
		name = cmp.Or(key.Alias, name)
		if values[name] != nil {
			return nil, fmt.Errorf("a property string has %q twice", name)
		}
		if value != "" {
			values[name] = value
		}
	}
	return values, nil
}

// Print writes sub-keys in the engine's order, leaving out those that are nil or "". The syntax has no
// escapes, so Print refuses a value that would be parsed as another sub-key.
func (f Format) Print(values wire.Object) (string, error) {
	texts := make(map[string]string, len(values))
	for name, value := range values {
		name = cmp.Or(f.key(name).Alias, name)
		text, err := f.formatValue(name, wire.Of(value))
		if err != nil {
			return "", err
		}
		if text != "" {
			texts[name] = text
		}
	}
	parts := f.takeDefaultKey(texts)
	for _, name := range slices.SortedFunc(maps.Keys(texts), f.requiredFirst) {
		parts = append(parts, name+"="+texts[name])
	}
	return strings.Join(parts, ","), nil
}

// takeDefaultKey removes the default key from texts and returns its printed form. That is usually its bare
// value, but the value may also serve as the name of another sub-key, as in "virtio=<MAC>".
func (f Format) takeDefaultKey(texts map[string]string) []string {
	name := f.defaultKey()
	lead, has := texts[name]
	if !has {
		return nil
	}
	delete(texts, name)
	if pair := f.key(lead); pair.KeyAlias == name && texts[pair.Alias] != "" {
		lead += "=" + texts[pair.Alias]
		delete(texts, pair.Alias)
	} else if strings.Contains(lead, "=") || strings.TrimSpace(lead) == "" {
		lead = name + "=" + lead
	}
	return []string{lead}
}

func (f Format) requiredFirst(a, b string) int {
	switch first, second := f.key(a).Required, f.key(b).Required; {
	case first == second:
		return strings.Compare(a, b)
	case first:
		return -1
	}
	return 1
}

// formatValue returns the text of a sub-key's value. Its errors never quote the value, which may be a secret.
func (f Format) formatValue(name string, value wire.Value) (string, error) {
	endsName := func(r rune) bool { return r == '=' || endsValue(r) || unicode.IsSpace(r) }
	if name == "" || strings.ContainsFunc(name, endsName) {
		return "", fmt.Errorf("%q cannot be the name of an option", name)
	}
	text, _ := value.Text()
	if items := value.List(); items != nil {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i], _ = item.Text()
			if strings.Contains(texts[i], ";") {
				return "", fmt.Errorf("an item of %s holds a semicolon, which would split it; "+
					"give each item on its own", name)
			}
		}
		text = strings.Join(texts, ";")
	}
	if strings.ContainsFunc(text, endsValue) {
		return "", fmt.Errorf("the value of %s holds a comma or a line break, "+
			"which Proxmox VE cannot store there", name)
	}
	on, readsAsBool := value.Bool()
	isFlag := f.key(name).Kind == api.Boolean || isBool(value)
	switch {
	case !readsAsBool || !isFlag || text == "":
		return text, nil
	case on:
		return "1", nil
	}
	return "0", nil
}

func endsValue(r rune) bool { return r == ',' || unicode.IsControl(r) }

// isBool reports whether a value is a real boolean, and not text such as "true".
func isBool(value wire.Value) bool {
	data, _ := value.MarshalJSON()
	return string(data) == "true" || string(data) == "false"
}

// Merge returns current with changes applied. A change to nil or "" removes the sub-key.
func (f Format) Merge(current string, changes wire.Object) (string, error) {
	values, err := f.Parse(current)
	if err != nil {
		return "", err
	}
	for name, value := range changes {
		values[cmp.Or(f.key(name).Alias, name)] = value
	}
	return f.Print(values)
}

// Equal reports whether two strings differ at most in order, aliases and the
// spelling of booleans.
func (f Format) Equal(a, b string) bool {
	first, firstErr := f.Merge(a, nil)
	second, secondErr := f.Merge(b, nil)
	return a == b || firstErr == nil && secondErr == nil && first == second
}

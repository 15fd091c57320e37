package review

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/cli/display"
	"github.com/virtform/virtform/internal/effect"
)

// texts rewrites what a report shows: names take the place of ids, and secrets are taken out. The providers
// cannot tell which values are sensitive, so the name of an effect may contain one.
type texts struct {
	// names has the name of each id.
	names map[string]string
	// secrets has every sensitive text, and shortSecrets has the short ones and the numbers, by address.
	secrets      map[string]bool
	shortSecrets map[string][]string
	// secretSizes has the addresses of the resources with a sensitive size.
	secretSizes map[string]bool
}

// A shorter secret is too common to be looked for inside words, or in other resources.
const minSecretLength = 4

var uuidPattern = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func newTexts() texts {
	return texts{
		names: map[string]string{}, secrets: map[string]bool{},
		shortSecrets: map[string][]string{}, secretSizes: map[string]bool{},
	}
}

// learn records the names and secrets in a marked value.
func (t texts) learn(address string, value any, fields attr.Fields) {
	switch value := value.(type) {
	case secret:
		t.addSecrets(address, value.value, fields)
	case []any:
		for _, element := range value {
			t.learn(address, element, fields)
		}
	case map[string]any:
		id, _ := value["id"].(string)
		name, _ := cmp.Or(asScalar(value["alias"]), asScalar(value["name"])).(string)
		if id != "" && name != "" {
			t.names[id] = name
		}
		for key, child := range value {
			if key == "size" && isSecret(child) {
				t.secretSizes[address] = true
			}
			if key != effect.PlannedAttribute && key != effect.DestroyAttribute {
				t.learn(address, child, fields)
			}
		}
	}
}

func asScalar(value any) any {
	if text, ok := value.(string); ok {
		return text
	}
	return nil
}

// addSecrets records every part of a sensitive value. The keys of a map are among them, unless they are the
// names of attributes. Fields is nil if those names are not known.
func (t texts) addSecrets(address string, value any, fields attr.Fields) {
	switch value := reveal(value).(type) {
	case string:
		if value != "" && len(value) < minSecretLength {
			t.shortSecrets[address] = append(t.shortSecrets[address], regexp.QuoteMeta(value))
		}
		t.secrets[value] = true
	case json.Number:
		t.shortSecrets[address] = append(t.shortSecrets[address], regexp.QuoteMeta(value.String()))
	case []any:
		for _, element := range value {
			t.addSecrets(address, element, fields)
		}
	case map[string]any:
		for key, child := range value {
			if key == "size" {
				t.secretSizes[address] = true
			}
			if fields != nil && !hasAttribute(fields, key) {
				t.addSecrets(address, key, nil)
			}
			t.addSecrets(address, child, fields)
		}
	}
}

func hasAttribute(fields attr.Fields, name string) bool {
	return slices.ContainsFunc(fields, func(f attr.Field) bool { return f.Name == name || hasAttribute(f.Fields, name) })
}

// withNames puts names in the place of oVirt's ids. Those of Proxmox VE are readable as they are.
func (t texts) withNames(text string, quote func(string) string) string {
	return uuidPattern.ReplaceAllStringFunc(text, func(id string) string {
		if name := t.names[id]; name != "" && !t.secrets[id] && !t.secrets[name] {
			return quote(name)
		}
		return id
	})
}

// redactor returns a function that takes the secrets out of texts about one resource.
func (t texts) redactor() func(address string, texts ...*string) {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(t.secrets), longestFirst) {
		if len(text) >= minSecretLength {
			pairs = append(pairs, display.Escaped(text), secretText, text, secretText)
		}
	}
	long := strings.NewReplacer(pairs...)
	return func(address string, texts ...*string) {
		var short *regexp.Regexp
		if words := t.shortSecrets[address]; len(words) > 0 {
			short = regexp.MustCompile(`(^|[^\pL\pN])(?:` + strings.Join(words, "|") + `)($|[^\pL\pN])`)
		}
		for _, text := range texts {
			*text = long.Replace(*text)
			if short != nil {
				*text = short.ReplaceAllString(*text, "${1}"+secretText+"${2}")
			}
		}
	}
}

func (t texts) rewrite(report *Report) {
	redact := t.redactor()
	for i := range report.Lines {
		line := &report.Lines[i]
		line.Object = t.withNames(line.Object, strconv.Quote)
		line.Reason = t.withNames(line.Reason, strconv.Quote)
		redact(line.Address, &line.ID, &line.Object, &line.Group, &line.Reason)
		if t.secretSizes[line.Address] {
			line.Size = 0
		}
	}
	for i := range report.Drift {
		drift := &report.Drift[i]
		drift.Attribute = t.withNames(drift.Attribute, display.Escaped)
		// Two objects may have the same name, such as the vNIC profiles of two networks.
		declared, found := t.withNames(drift.Declared, display.Escaped), t.withNames(drift.Found, display.Escaped)
		if declared != found {
			drift.Declared, drift.Found = declared, found
		}
		redact(drift.Address, &drift.Attribute, &drift.Declared, &drift.Found)
	}
}

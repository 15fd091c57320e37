package generic

import (
	"regexp"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Template is text with attribute names in braces: "{node_name}:{name}".
type Template string

var placeholder = regexp.MustCompile(`\{([a-z0-9_.]+)\}`)

// Names lists the attributes that the template uses.
func (t Template) Names() []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(string(t), -1) {
		names = append(names, match[1])
	}
	return names
}

// Expand fills the template in, and reports whether every value was known.
func (t Template) Expand(values tfvalue.Object) (text string, complete bool) {
	complete = true
	text = placeholder.ReplaceAllStringFunc(string(t), func(match string) string {
		name := strings.Trim(match, "{}")
		complete = complete && values.Known(name)
		return values.String(name)
	})
	return text, complete
}

// Match is the inverse of Expand. It returns nil if the text does not match the template.
func (t Template) Match(text string) map[string]string {
	literals := placeholder.Split(string(t), -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	match := regexp.MustCompile("^" + strings.Join(literals, "(.+?)") + "$").FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	values := map[string]string{}
	for i, name := range t.Names() {
		values[name] = match[i+1]
	}
	return values
}

// Form formats the template for a message, as in "<node_name>:<name>".
func (t Template) Form() string { return placeholder.ReplaceAllString(string(t), "<$1>") }

// setID sets the id attribute from the template, if there is a template and its values are known.
func (t Template) setID(values tfvalue.Object) {
	if id, complete := t.Expand(values); t != "" && complete {
		values["id"] = tfvalue.String(id)
	}
}

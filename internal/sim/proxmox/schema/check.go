package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/virtform/virtform/spec"
)

// ArraySeparator joins the items of an array parameter, so that every value is text.
const ArraySeparator = "\x00"

var (
	integerText = regexp.MustCompile(`^[+-]?\d+$`)
	numberText  = regexp.MustCompile(`^[+-]?(\d+\.\d+|\d+\.|\.\d+|\d+)([eE][+-]?\d+)?$`)
)

// patterns caches the compiled patterns of the schema.
var patterns sync.Map

func matchesPattern(pattern, value string) bool {
	compiled, _ := patterns.Load(pattern)
	expression, known := compiled.(*regexp.Regexp)
	if !known {
		expression = regexp.MustCompile(pattern)
		patterns.Store(pattern, expression)
	}
	return expression.MatchString(value)
}

// Check returns the engine's error message for each field that is invalid or missing.
func Check(s *spec.Schema, fields map[string]string) map[string]string {
	problems := map[string]string{}
	for _, name := range s.Required {
		if _, given := fields[name]; !given {
			problems[name] = "property is missing and it is not optional"
		}
	}
	for name, value := range fields {
		property := s.Member(name)
		if property == nil {
			problems[name] = "property is not defined in schema and the schema does not allow additional properties"
			continue
		}
		if err := checkValue(property, name, value); err != nil {
			problems[name] = err.Error()
		}
		if _, given := fields[property.Requires]; property.Requires != "" && !given {
			problems[property.Requires] = fmt.Sprintf("missing property required by '%s'", name)
		}
	}
	return problems
}

func checkValue(s *spec.Schema, name, value string) error {
	if s.Type == "array" && s.Items != nil {
		for item := range strings.SplitSeq(value, ArraySeparator) {
			if err := checkValue(s.Items, name, item); err != nil {
				return err
			}
		}
		return nil
	}
	if err := checkType(s, value); err != nil {
		return err
	}
	if len(s.Enum) > 0 && s.Type != "boolean" && !slices.Contains(s.Enum, value) {
		return fmt.Errorf("value '%s' does not have a value in the enumeration '%s'", value, strings.Join(s.Enum, ", "))
	}
	if err := checkFormat(s, name, value); err != nil {
		return fmt.Errorf("invalid format - %w", err)
	}
	if s.Pattern != "" && !matchesPattern(s.Pattern, value) {
		return errors.New("value does not match the regex pattern")
	}
	return checkBounds(s, value)
}

func checkType(s *spec.Schema, value string) error {
	kind := cmp.Or(s.EngineType, s.Type)
	switch {
	case kind == "array":
		return nil
	case strings.Contains(value, ArraySeparator) && !strings.HasSuffix(s.NamedFormat, "-list") && s.Pattern == "":
		return fmt.Errorf("type check ('%s') failed - got ARRAY", kind)
	case kind == "boolean" && value != "0" && value != "1",
		kind == "integer" && !integerText.MatchString(value),
		kind == "number" && !numberText.MatchString(value):
		return fmt.Errorf("type check ('%s') failed - got '%s'", kind, value)
	}
	return nil
}

func checkBounds(s *spec.Schema, value string) error {
	number, err := strconv.ParseFloat(value, 64)
	length := utf8.RuneCountInString(value)
	switch {
	case s.MaxLength != nil && length > *s.MaxLength:
		return fmt.Errorf("value may only be %d characters long", *s.MaxLength)
	case s.MinLength != nil && length < *s.MinLength:
		return fmt.Errorf("value must be at least %d characters long", *s.MinLength)
	case err == nil && s.Maximum != nil && number > *s.Maximum:
		return fmt.Errorf("value must have a maximum value of %.10g", *s.Maximum)
	case err == nil && s.Minimum != nil && number < *s.Minimum:
		return fmt.Errorf("value must have a minimum value of %.10g", *s.Minimum)
	}
	return nil
}

func checkFormat(s *spec.Schema, name, value string) error {
	if s.PropertyString != nil {
		if err := checkKeys(s, name, value); err != nil {
			return err
		}
	}
	return checkNamedFormat(s.NamedFormat, value)
}

func checkKeys(s *spec.Schema, name, value string) error {
	keys, err := Parse(s, value)
	if err != nil {
		return err
	}
	problems := Check(s.PropertyString, keys)
	if len(problems) == 0 {
		return nil
	}
	lines := []string{"format error"}
	for _, key := range slices.Sorted(maps.Keys(problems)) {
		lines = append(lines, name+"."+key+": "+problems[key])
	}
	return errors.New(strings.Join(lines, "\n"))
}

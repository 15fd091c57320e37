package model

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
)

// Shape is a leaf attribute's type: a scalar, or list(...), set(...) or map(...) of a shape.
type Shape string

// The scalar shapes.
const (
	String Shape = "string"
	Int    Shape = "int"
	Number Shape = "number"
	Bool   Shape = "bool"
)

var kinds = map[Shape]attr.Kind{String: attr.Text, Int: attr.Integer, Number: attr.Decimal, Bool: attr.Boolean}

// Split returns "list", "set" or "map" and the elements' shape, or "" and the scalar itself.
func (s Shape) Split() (collection string, element Shape) {
	collection, rest, ok := strings.Cut(string(s), "(")
	if !ok {
		return "", s
	}
	return collection, Shape(strings.TrimSuffix(rest, ")"))
}

func (s Shape) in(collection string) Shape { return Shape(collection + "(" + string(s) + ")") }

func (s Shape) scalar() Shape {
	if collection, element := s.Split(); collection != "" {
		return element.scalar()
	}
	return s
}

func (s Shape) check() error {
	switch collection, element := s.Split(); collection {
	case "list", "set", "map":
		return element.check()
	case "":
		if _, ok := kinds[s]; ok {
			return nil
		}
	}
	return fmt.Errorf("there is no type %q; use string, int, number, bool, "+
		"or list(...), set(...) or map(...) of one", s)
}

func shapeOf(s *spec.Schema) Shape {
	typ := s.Type
	if s.EngineType != "" {
		typ = s.EngineType
	}
	switch typ {
	case spec.Integer:
		return Int
	case spec.Number:
		return Number
	case spec.Boolean:
		return Bool
	}
	return String
}

// Literal is a default: one scalar, or a collection's items.
type Literal struct{ Items []string }

func parseLiteral(node yaml.Node, shape Shape) (*Literal, error) {
	collection, element := shape.Split()
	literal := &Literal{}
	if collection == "" {
		literal.Items = []string{node.Value}
	} else if err := node.Decode(&literal.Items); err != nil {
		return nil, fmt.Errorf("the default is no %s: %w", shape, err)
	}
	for _, item := range literal.Items {
		if !element.accepts(item) {
			return nil, fmt.Errorf("the default %q is no %s", item, element)
		}
	}
	return literal, nil
}

// accepts reports whether a text is a value of this scalar shape.
func (s Shape) accepts(text string) bool {
	var err error
	switch s {
	case Int:
		_, err = strconv.ParseInt(text, 10, 64)
	case Number:
		_, err = strconv.ParseFloat(text, 64)
	case Bool:
		return text == "true" || text == "false"
	default:
	}
	return err == nil
}

// HCL returns the value as it is written in a configuration.
func (l *Literal) HCL(shape Shape) string {
	collection, element := shape.Split()
	items := make([]string, len(l.Items))
	for i, item := range l.Items {
		items[i] = item
		if element == String {
			items[i] = strconv.Quote(item)
		}
	}
	if collection == "" {
		return items[0]
	}
	return "[" + strings.Join(items, ", ") + "]"
}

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

// Split gives "list", "set" or "map" and the elements' shape, or "" and the scalar itself.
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
	return fmt.Errorf("there is no type %q; use string, int, number, bool, or list(...), set(...) or map(...) of one", s)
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
		_, notInt := strconv.ParseInt(item, 10, 64)
		_, notNumber := strconv.ParseFloat(item, 64)
		if element == Int && notInt != nil || element == Number && notNumber != nil || element == Bool && item != "true" && item != "false" {
			return nil, fmt.Errorf("the default %q is no %s", item, element)
		}
	}
	return literal, nil
}

// HCL writes the value as a configuration would.
func (l *Literal) HCL(shape Shape) string {
	collection, element := shape.Split()
	items := make([]string, len(l.Items))
	for i, item := range l.Items {
		if items[i] = item; element == String {
			items[i] = strconv.Quote(item)
		}
	}
	if collection == "" {
		return items[0]
	}
	return "[" + strings.Join(items, ", ") + "]"
}

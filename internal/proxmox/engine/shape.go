package engine

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

// shape converts between the API's documents and the runtime's, in which a
// property string is an object wherever a type's fields look inside it.
type shape struct {
	typ *generic.Type
	// opened holds the names of the members that fields look inside.
	opened map[string]bool
}

func newShape(t *generic.Type) shape {
	s := shape{t, map[string]bool{}}
	s.open(t.Fields)
	if t.Listing != nil {
		s.open(t.Listing.Fields)
	}
	return s
}

func (s shape) open(fields attr.Fields) {
	for _, f := range fields {
		member, _, below := strings.Cut(cmp.Or(f.ReadWire, f.Wire), ".")
		_, isMap := f.Type.(tftypes.Map)
		looksInside := below || f.Nesting != attr.Leaf || f.Item != "" || isMap && f.Codec == ""
		if member == "" {
			s.open(f.Fields)
		} else if looksInside {
			s.opened[member] = true
		}
	}
}

// format looks at every operation on the type's paths, since answers are often
// not described, and a data source names no write.
func (s shape) format(member string) property.Format {
	t := s.typ
	for _, op := range []*generic.Operation{t.Update, t.Create, t.Read, t.List} {
		if op == nil {
			continue
		}
		for _, method := range []string{op.Method, http.MethodPut, http.MethodPost} {
			signature := api.SignatureAt(method, string(op.Path))
			if format, ok := property.Of(slices.Concat(signature.Parameters, signature.Answer), member); ok {
				return format
			}
		}
	}
	return property.Format{}
}

// unfold gives a copy of an answer with its opened property strings parsed.
func (s shape) unfold(answer wire.Object) (wire.Object, error) {
	doc := make(wire.Object, len(answer))
	maps.Copy(doc, answer)
	for member := range s.opened {
		if doc[member] == nil {
			continue
		}
		parsed, err := eachItem(wire.Of(doc[member]), func(item wire.Value) (wire.Value, error) {
			text, isText := item.Text()
			if !isText {
				return item, nil // some answers come parsed
			}
			values, err := s.format(member).Parse(text)
			return wire.Of(values), err
		})
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", member, err)
		}
		doc.Set(member, parsed)
	}
	return doc, nil
}

// eachItem converts a value, or each item of a list.
func eachItem(value wire.Value, convert func(wire.Value) (wire.Value, error)) (wire.Value, error) {
	items := slices.Clone(value.List())
	if items == nil {
		return convert(value)
	}
	for i := range items {
		var err error
		if items[i], err = convert(items[i]); err != nil {
			return wire.Value{}, err
		}
	}
	return wire.Of(items), nil
}

// fold gives an operation's parameters. A write replaces a whole property
// string, so changed sub-keys are put onto the current ones.
func (s shape) fold(
	op *generic.Operation, body wire.Object, cleared attr.Fields, current wire.Object,
) (wire.Object, error) {
	params := body.Clone()
	var unset []string
	for _, f := range cleared {
		if strings.Contains(f.Wire, ".") {
			params.Set(f.Wire, nil)
		} else {
			unset = append(unset, f.Wire)
		}
	}
	for member, value := range params {
		printed, err := s.print(member, wire.Of(value), wire.Of(current[member]).Object())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", member, err)
		}
		if text, isText := printed.Text(); isText && text == "" && wire.Of(value).Object() != nil {
			delete(params, member)
			unset = append(unset, member)
		} else {
			params.Set(member, printed)
		}
	}
	if current != nil {
		clearMembers(params, api.SignatureOf(op.ID).Parameters, unset)
	}
	return params, nil
}

func (s shape) print(member string, value wire.Value, current wire.Object) (wire.Value, error) {
	return eachItem(value, func(item wire.Value) (wire.Value, error) {
		if item.Object() == nil {
			return item, nil
		}
		values := current.Clone()
		maps.Copy(values, item.Object())
		text, err := s.format(member).Print(values)
		return wire.Of(text), err
	})
}

// clearMembers unsets members: by "delete" where the operation has it, and
// otherwise with an empty value.
func clearMembers(params wire.Object, parameters api.Members, members []string) {
	slices.Sort(members)
	deletion, deletes := parameters.Find("delete")
	switch {
	case len(members) == 0:
	case deletes && deletion.Array:
		params["delete"] = members
	case deletes && deletion.Kind == api.String:
		params["delete"] = strings.Join(members, ",")
	default:
		for _, name := range members {
			switch parameter, _ := parameters.Find(name); {
			case parameter.Array:
				params[name] = []string{}
			case parameter.Kind == api.String:
				params[name] = ""
			default:
				params[name] = 0
			}
		}
	}
}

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

// converter converts between the API's documents and those of package generic. In the latter, a property
// string is an object if any of the type's attributes maps to one of its sub-keys.
type converter struct {
	typ *generic.Type
	// parsedFields holds the names of the API fields whose property strings are parsed.
	parsedFields map[string]bool
}

func newConverter(t *generic.Type) converter {
	c := converter{t, map[string]bool{}}
	c.collectParsedFields(t.Fields)
	if t.Listing != nil {
		c.collectParsedFields(t.Listing.Fields)
	}
	return c
}

func (c converter) collectParsedFields(fields attr.Fields) {
	for _, f := range fields {
		field, _, below := strings.Cut(cmp.Or(f.ReadWire, f.Wire), ".")
		_, isMap := f.Type.(tftypes.Map)
		looksInside := below || f.Nesting != attr.Leaf || f.Item != "" || isMap && f.Codec == ""
		if field == "" {
			c.collectParsedFields(f.Fields)
		} else if looksInside {
			c.parsedFields[field] = true
		}
	}
}

// format returns the format of a property string. It searches every operation on the type's paths, because the
// API often does not describe its responses, and a data source has no write operation.
func (c converter) format(field string) property.Format {
	t := c.typ
	for _, op := range []*generic.Operation{t.Update, t.Create, t.Read, t.List} {
		if op == nil {
			continue
		}
		for _, method := range []string{op.Method, http.MethodPut, http.MethodPost} {
			signature := api.SignatureAt(method, string(op.Path))
			if format, ok := property.Of(slices.Concat(signature.Parameters, signature.Answer), field); ok {
				return format
			}
		}
	}
	return property.Format{}
}

// decode returns a copy of a response with its property strings parsed.
func (c converter) decode(response wire.Object) (wire.Object, error) {
	doc := make(wire.Object, len(response))
	maps.Copy(doc, response)
	for field := range c.parsedFields {
		if doc[field] == nil {
			continue
		}
		parsed, err := eachItem(wire.Of(doc[field]), func(item wire.Value) (wire.Value, error) {
			text, isText := item.Text()
			if !isText {
				return item, nil // Some responses are already parsed.
			}
			values, err := c.format(field).Parse(text)
			return wire.Of(values), err
		})
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", field, err)
		}
		doc.Set(field, parsed)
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

// encode returns the parameters of a write. The cluster replaces a whole property string, so the changed
// sub-keys are merged into the current ones.
func (c converter) encode(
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
	for field, value := range params {
		printed, err := c.print(field, wire.Of(value), wire.Of(current[field]).Object())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field, err)
		}
		if text, isText := printed.Text(); isText && text == "" && wire.Of(value).Object() != nil {
			delete(params, field)
			unset = append(unset, field)
		} else {
			params.Set(field, printed)
		}
	}
	if current != nil {
		clearFields(params, api.SignatureOf(op.ID).Parameters, unset)
	}
	return params, nil
}

func (c converter) print(field string, value wire.Value, current wire.Object) (wire.Value, error) {
	return eachItem(value, func(item wire.Value) (wire.Value, error) {
		if item.Object() == nil {
			return item, nil
		}
		values := current.Clone()
		maps.Copy(values, item.Object())
		text, err := c.format(field).Print(values)
		return wire.Of(text), err
	})
}

// clearFields adds the parameters that unset fields. It uses "delete" if the operation has that parameter, and
// empty values otherwise.
func clearFields(params wire.Object, parameters api.Members, fields []string) {
	slices.Sort(fields)
	deletion, deletes := parameters.Find("delete")
	switch {
	case len(fields) == 0:
	case deletes && deletion.Array:
		params["delete"] = fields
	case deletes && deletion.Kind == api.String:
		params["delete"] = strings.Join(fields, ",")
	default:
		for _, name := range fields {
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

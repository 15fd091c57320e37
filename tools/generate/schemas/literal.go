package schemas

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/model"
)

// literal is the fields of a Go composite literal.
type literal []string

// code adds a field whose value is Go source, unless that is empty.
func (l literal) code(name, source string) literal {
	if source == "" {
		return l
	}
	return append(l, name+": "+source)
}

// add adds a field of a plain type, unless it is zero or empty.
func (l literal) add(name string, value any) literal {
	if v := reflect.ValueOf(value); v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 {
		return l
	}
	return l.code(name, fmt.Sprintf("%#v", value))
}

func (l literal) line() string  { return "{" + strings.Join(l, ", ") + "}" }
func (l literal) lines() string { return "{\n" + strings.Join(l, ",\n") + ",\n}" }

func typeLiteral(t *model.Type) literal {
	l := literal{}.add("Name", t.Name).
		code("Create", operation(t.Create)).
		code("Read", operation(t.Read)).
		code("Update", operation(t.Update)).
		code("Delete", operation(t.Delete)).
		code("List", operation(t.List)).
		code("Routes", routes(t.Routes)).
		add("Background", t.Background).
		add("OneOf", t.OneOf).
		add("DestroyWarning", t.DestroyWarning).
		add("Effects", t.Effects).
		add("Together", t.Together).
		add("Constants", t.Constants).
		add("UpdateConstants", t.UpdateConstants).
		add("Find", t.Find).
		add("Reset", t.Reset).
		add("ID", t.ID).
		add("Import", t.Import).
		code("Timeout", fmt.Sprintf("%d * time.Second", t.Timeout/time.Second)).
		add("By", t.By).
		add("Reread", t.Reread).
		add("Revisions", t.Revisions).
		add("Versions", t.Versions).
		code("Described", "versions").
		code("Fields", fields(t.Attributes))
	if listing := t.Listing; listing != nil {
		l = l.code("Listing", "&generic.Listing"+literal{}.add("Items", listing.Items).add("Columns", listing.Columns).
			add("Order", listing.Order).add("Name", listing.Name).add("ID", listing.ID).
			code("Fields", fields(t.ListedAttributes)).lines())
	}
	return l
}

func routes(all []generic.Route) string {
	if len(all) == 0 {
		return ""
	}
	var l literal
	for _, r := range all {
		l = append(l, literal{}.add("Kind", r.Kind).add("Lacks", r.Lacks).
			code("Create", operation(r.Create)).code("Read", operation(r.Read)).
			code("Update", operation(r.Update)).code("Delete", operation(r.Delete)).
			code("List", operation(r.List)).lines())
	}
	return "[]generic.Route" + l.lines()
}

func operation(op *generic.Operation) string {
	if op == nil {
		return ""
	}
	return "&generic.Operation" + literal{}.add("ID", op.ID).add("Method", op.Method).add("Path", op.Path).
		add("Query", op.Query).add("List", op.List).line()
}

var (
	modeNames = map[attr.Mode]string{
		attr.Required: "attr.Required", attr.Clears: "attr.Clears", attr.Computed: "attr.Computed",
	}
	kindNames = map[attr.Kind]string{
		attr.Integer: "attr.Integer", attr.Decimal: "attr.Decimal", attr.Boolean: "attr.Boolean",
	}
	nestingNames = map[attr.Nesting]string{
		attr.Single: "attr.Single", attr.List: "attr.List", attr.Set: "attr.Set", attr.Map: "attr.Map",
	}
	typeNames = map[model.Shape]string{
		model.String: "tftypes.String", model.Int: "tftypes.Number",
		model.Number: "tftypes.Number", model.Bool: "tftypes.Bool",
	}
	builders = map[model.Shape]string{
		model.String: "tfvalue.String", model.Int: "tfvalue.Int",
		model.Number: "tfvalue.Float", model.Bool: "tfvalue.Bool",
	}
)

func fields(attributes []*model.Attribute) string {
	if len(attributes) == 0 {
		return ""
	}
	var all literal
	for _, a := range attributes {
		all = append(all, fieldLiteral(a).line())
	}
	return "attr.Fields" + all.lines()
}

func fieldLiteral(a *model.Attribute) literal {
	return literal{}.
		add("Name", a.Name).
		code("Type", goType(a.Shape)).
		code("Mode", modeNames[a.Mode]).
		code("Default", defaultValue(a)).
		add("Absent", a.Absent).
		add("Wire", a.Wire).
		add("ReadWire", a.ReadWire).
		code("Kind", kindNames[a.Kind]).
		add("Repeated", a.Repeated).
		add("Item", a.Item).
		add("Codec", a.Codec).
		code("Nesting", nestingNames[a.Nesting]).
		add("Block", a.Block).
		add("One", a.One).
		add("Key", a.Key).
		add("Local", a.Local).
		add("ByHand", a.ByHand).
		add("Unread", a.Unread).
		add("Path", a.Path).
		add("Replace", a.Replace).
		add("NoCreate", a.NoCreate).
		add("NoUpdate", a.NoUpdate).
		add("Always", a.Always).
		add("Volatile", a.Volatile).
		add("Exact", a.Exact).
		add("Needs", a.Needs).
		add("RequiredToCreate", a.RequiredToCreate).
		add("CreateOnly", a.CreateOnly).
		add("ReplaceToUnset", a.ReplaceToUnset).
		add("Merged", a.Merged).
		add("Unordered", a.Unordered).
		add("WriteOnly", a.WriteOnly).
		add("Secret", a.Secret).
		add("Collection", a.Collection).
		add("Cost", a.Cost).
		add("Versions", a.Versions).
		code("Fields", fields(a.Children))
}

func goType(shape model.Shape) string {
	collection, element := shape.Split()
	if collection == "" {
		return typeNames[shape]
	}
	return fmt.Sprintf("tftypes.%s%s{ElementType: %s}", strings.ToUpper(collection[:1]), collection[1:], goType(element))
}

func defaultValue(a *model.Attribute) string {
	if a.Literal == nil {
		return ""
	}
	collection, element := a.Shape.Split()
	var items []string
	for _, item := range a.Literal.Items {
		if element == model.String {
			item = strconv.Quote(item)
		}
		items = append(items, builders[element]+"("+item+")")
	}
	if collection == "" {
		return items[0]
	}
	return "tfvalue.List(" + strings.Join(append([]string{goType(a.Shape)}, items...), ", ") + ")"
}

package model

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/spec"
	"github.com/virtform/virtform/tools/generate/config"
)

func (a *Attribute) setNesting(options *config.Attribute) error {
	a.Block = options.Block != ""
	form := cmp.Or(options.Block, options.Object)
	a.One = strings.HasPrefix(form, "one")
	switch form {
	case "":
	case "single":
		a.Nesting = attr.Single
	case "list", "one":
		a.Nesting = attr.List
	case "set", "one_set":
		a.Nesting = attr.Set
	case "map":
		a.Nesting = attr.Map
	default:
		return fmt.Errorf("%q is none of single, one, one_set, list, set and map", form)
	}
	if a.Block && a.Nesting == attr.Map {
		return errors.New("a block cannot be a map")
	}
	return nil
}

// codecShapes holds the type that each codec implies, for attributes without the option "type".
var codecShapes = map[string]Shape{
	"size": String, "time": String, "duration": String, "version": String,
	"list": String.in("list"), "keys": String.in("set"), "pairs": String.in("map"), "named": String.in("map"),
}

// setShape sets a leaf's type, validators and default. The field is nil if the API description
// has none.
func (a *Attribute) setShape(options *config.Attribute, field *spec.Schema) (err error) {
	described := String
	if field != nil {
		described = shapeOf(field)
	}
	if a.Repeated {
		described = described.in("list")
	}
	codec, _, _ := strings.Cut(a.Codec, ":")
	a.Shape = cmp.Or(Shape(options.Type), codecShapes[codec], described)
	collection, _ := a.Shape.Split()
	a.Kind = kinds[described.scalar()]
	switch {
	case field == nil:
		a.Kind = kinds[a.Shape.scalar()]
	case a.Codec == "" && !a.Repeated && (collection == "list" || collection == "set"):
		// Proxmox VE describes most lists as one text.
		a.Codec = "list"
	case a.Shape == described && a.Codec == "" && !options.Unchecked && collection == "":
		a.Enum, a.Min, a.Max = field.Enum, field.Minimum, field.Maximum
	}
	if options.Enum != nil {
		a.Enum = options.Enum
	}
	a.Min, a.Max = cmp.Or(options.Min, a.Min), cmp.Or(options.Max, a.Max)
	a.Pattern = options.Pattern
	if _, err := regexp.Compile(a.Pattern); err != nil {
		return err
	}
	if a.Codec != "" {
		err = attr.CheckCodec(a.Codec)
	}
	err = cmp.Or(err, a.Shape.check())
	if err == nil && options.HasDefault() {
		a.Literal, err = parseLiteral(options.Default, a.Shape)
	}
	a.allowDefault()
	return err
}

// hasNonZeroDefault reports whether the engine's default for a field is true, or a number other than 0.
func hasNonZeroDefault(field *spec.Schema) bool {
	return field != nil && shapeOf(field) != String && !slices.Contains([]any{nil, false, 0.0, "0"}, field.Default)
}

// allowDefault widens the validators so that spelling out the default is no error.
func (a *Attribute) allowDefault() {
	if collection, _ := a.Shape.Split(); a.Literal == nil || collection != "" {
		return
	}
	text := a.Literal.Items[0]
	if len(a.Enum) > 0 && !slices.Contains(a.Enum, text) {
		a.Enum = append(slices.Clone(a.Enum), text)
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && a.Min != nil {
		a.Min = new(min(n, *a.Min))
	}
}

// setMode decides whether the attribute is required, computed, inherited or cleared when omitted. The
// options come first, and then the API description.
func (b *builder) setMode(a *Attribute, path string, options *config.Attribute, found apiFields, listed, isNew bool) {
	a.Path = b.parameters[path] != nil
	switch {
	case options.Required:
		a.Mode = attr.Required
	case options.Computed:
		a.Mode = attr.Computed
	case options.Clears:
		a.Mode = attr.Clears
	case options.Inherit || options.RequiredToCreate || options.HasDefault():
		a.Mode = attr.Inherited
	case slices.Contains(b.engine.Computed, path) && !found[inCreate].required:
		a.Mode = attr.Computed
	case a.Path, found[inCreate].required && !isNew && a.Nesting == attr.Leaf:
		a.Mode = attr.Required
	case found.best().schema != nil && found[inCreate].schema == nil && found[inUpdate].schema == nil:
		a.Mode = attr.Computed
	case !a.Mapped(), a.Unread, listed && b.entry.Omitted == "clears", a.Block && !a.One && a.Nesting != attr.Single:
		a.Mode = attr.Clears
	}
}

// setWrites decides which writes carry the value, and whether a change replaces.
func (b *builder) setWrites(a *Attribute, path string, options *config.Attribute, found apiFields) {
	created, updated := found[inCreate].schema != nil, found[inUpdate].schema != nil
	a.Replace = options.Replace
	a.Always = options.Always
	a.CreateOnly = options.CreateOnly
	a.ReplaceToUnset = options.ReplaceToUnset
	a.Merged = options.Merged
	a.RequiredToCreate = options.RequiredToCreate
	a.Needs = requirements(options.Needs)
	switch {
	case a.Mode == attr.Computed:
		Walk(a.Children, func(_ string, child *Attribute) { child.makeComputed() })
		a.makeComputed()
	case options.InPlace || b.entry.Custom:
		// Hand-written code decides how the value is written.
	case a.Path:
		a.Replace = true
	case created || updated:
		a.NoCreate = b.ops.create.call != nil && updated && !created
		a.Replace = a.Replace || created && !updated
		a.Always = a.Always || found[inUpdate].required && !strings.Contains(path, ".")
	}
	a.NoCreate = a.NoCreate || options.AfterCreate
	a.NoUpdate = a.Replace && !a.Always
}

// requirements reads texts of the forms "name" and "name=a|b".
func requirements(texts []string) []attr.Requirement {
	var all []attr.Requirement
	for _, text := range texts {
		name, values, hasValues := strings.Cut(text, "=")
		requirement := attr.Requirement{Attribute: name}
		if hasValues {
			requirement.Values = strings.Split(values, "|")
		}
		all = append(all, requirement)
	}
	return all
}

// makeComputed makes an attribute read-only, and drops the options that concern writing it.
func (a *Attribute) makeComputed() {
	a.Mode = attr.Computed
	a.Block = false
	a.Replace, a.Always, a.NoCreate, a.NoUpdate = false, false, false, false
	a.Enum, a.Min, a.Max, a.Pattern = nil, nil, nil, ""
	a.RequiredToCreate, a.CreateOnly, a.ReplaceToUnset, a.Merged, a.Needs = false, false, false, false, nil
}

// withWriteOnly returns a secret and the two attributes that keep it out of state. The write-only one
// is never shown, so it is sensitive only if the secret is. A single sensitive attribute at the root
// makes core copy the whole object several times in each plan.
func (a *Attribute) withWriteOnly() []*Attribute {
	if a.Mode == attr.Required {
		a.Mode = attr.Clears
	}
	return []*Attribute{a, {
		Field: attr.Field{Name: a.Name + "_wo", Mode: attr.Clears, Local: true, WriteOnly: true},
		Shape: a.Shape, Sensitive: a.Sensitive,
		Description: fmt.Sprintf("Write-only form of `%s`, which reaches neither plan nor state. "+
			"It is sent at creation, and whenever `%[1]s_wo_version` changes.", a.Name),
	}, {
		Field: attr.Field{Name: a.Name + "_wo_version", Mode: attr.Clears, Local: true, Replace: a.Replace},
		Shape: Int, Description: fmt.Sprintf("Change this number to send `%s_wo` again.", a.Name),
	}}
}

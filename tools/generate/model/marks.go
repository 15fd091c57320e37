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

func (a *Attribute) nest(marks *config.Attribute) error {
	a.Block = marks.Block != ""
	form := cmp.Or(marks.Block, marks.Object)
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

// codecShapes are the types that codecs give an attribute without the mark "type".
var codecShapes = map[string]Shape{
	"size": String, "time": String, "duration": String, "list": String.in("list"), "keys": String.in("set"), "pairs": String.in("map"),
	"named": String.in("map"), "version": String,
}

// shape sets a leaf's type, validators and default. The member is nil where the
// description has none.
func (a *Attribute) shape(marks *config.Attribute, member *spec.Schema) (err error) {
	described := String
	if member != nil {
		described = shapeOf(member)
	}
	if a.Repeated {
		described = described.in("list")
	}
	codec, _, _ := strings.Cut(a.Codec, ":")
	a.Shape = cmp.Or(Shape(marks.Type), codecShapes[codec], described)
	collection, _ := a.Shape.Split()
	a.Kind = kinds[described.scalar()]
	switch {
	case member == nil:
		a.Kind = kinds[a.Shape.scalar()]
	case a.Codec == "" && !a.Repeated && (collection == "list" || collection == "set"):
		// Proxmox VE describes most lists as one text.
		a.Codec = "list"
	case a.Shape == described && a.Codec == "" && !marks.Unchecked && collection == "":
		a.Enum, a.Min, a.Max = member.Enum, member.Minimum, member.Maximum
	}
	if marks.Enum != nil {
		a.Enum = marks.Enum
	}
	a.Min, a.Max, a.Pattern = cmp.Or(marks.Min, a.Min), cmp.Or(marks.Max, a.Max), marks.Pattern
	if _, err := regexp.Compile(a.Pattern); err != nil {
		return err
	}
	if a.Codec != "" {
		err = attr.CheckCodec(a.Codec)
	}
	if err = cmp.Or(err, a.Shape.check()); err == nil && marks.HasDefault() {
		a.Literal, err = parseLiteral(marks.Default, a.Shape)
	}
	a.admitDefault()
	return err
}

// assumesOtherThanZero reports whether the engine takes an absent member for true,
// or for a number other than 0.
func assumesOtherThanZero(member *spec.Schema) bool {
	return member != nil && shapeOf(member) != String && !slices.Contains([]any{nil, false, 0.0, "0"}, member.Default)
}

// admitDefault widens the validators so that spelling out the default is no error.
func (a *Attribute) admitDefault() {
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

// setMode decides who owns the value: by the marks first, and then by what the
// description says of the member.
func (b *builder) setMode(a *Attribute, path string, marks *config.Attribute, found members, listed, isNew bool) {
	a.Path = b.parameters[path] != nil
	switch {
	case marks.Required:
		a.Mode = attr.Required
	case marks.Computed:
		a.Mode = attr.Computed
	case marks.Clears:
		a.Mode = attr.Clears
	case marks.Inherit || marks.RequiredToCreate || marks.HasDefault():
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
func (b *builder) setWrites(a *Attribute, path string, marks *config.Attribute, found members) {
	created, updated := found[inCreate].schema != nil, found[inUpdate].schema != nil
	a.Replace, a.Always = marks.Replace, marks.Always
	a.CreateOnly, a.ReplaceToUnset, a.Merged = marks.CreateOnly, marks.ReplaceToUnset, marks.Merged
	a.RequiredToCreate, a.Needs = marks.RequiredToCreate, requirements(marks.Needs)
	switch {
	case a.Mode == attr.Computed:
		Walk(a.Children, func(_ string, child *Attribute) { child.report() })
		a.report()
	case marks.InPlace || b.entry.Custom:
	case a.Path:
		a.Replace = true
	case created || updated:
		a.NoCreate = b.ops.create.call != nil && updated && !created
		a.Replace = a.Replace || created && !updated
		a.Always = a.Always || found[inUpdate].required && !strings.Contains(path, ".")
	}
	a.NoCreate = a.NoCreate || marks.AfterCreate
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

// report makes an attribute one that is only read.
func (a *Attribute) report() {
	a.Mode, a.Block, a.Replace, a.Always, a.NoCreate, a.NoUpdate = attr.Computed, false, false, false, false, false
	a.Enum, a.Min, a.Max, a.Pattern = nil, nil, nil, ""
	a.RequiredToCreate, a.CreateOnly, a.ReplaceToUnset, a.Merged, a.Needs = false, false, false, false, nil
}

// withWriteOnly gives a secret and the two attributes that keep it out of state. The
// write-only one is never shown, and is not marked sensitive without need: one such mark
// at the root makes core copy the whole object several times in each plan.
func (a *Attribute) withWriteOnly() []*Attribute {
	if a.Mode == attr.Required {
		a.Mode = attr.Clears
	}
	return []*Attribute{a, {
		Field: attr.Field{Name: a.Name + "_wo", Mode: attr.Clears, Local: true, WriteOnly: true},
		Shape: a.Shape, Sensitive: a.Sensitive,
		Description: fmt.Sprintf("Write-only form of `%s`, which reaches neither plan nor state. It is sent at creation, and whenever `%[1]s_wo_version` changes.", a.Name),
	}, {
		Field: attr.Field{Name: a.Name + "_wo_version", Mode: attr.Clears, Local: true, Replace: a.Replace},
		Shape: Int, Description: fmt.Sprintf("Change this number to send `%s_wo` again.", a.Name),
	}}
}

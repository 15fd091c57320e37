package adopt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

func (j Job) render(guests []adopted) Files {
	versions, imports, resources := hclwrite.NewEmptyFile(), hclwrite.NewEmptyFile(), hclwrite.NewEmptyFile()
	versions.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body().
		SetAttributeValue(j.Name, cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(j.Source)}))

	refs := references{fleet: j.Fleet, uses: map[named]*reference{}}
	var blocks []*hclwrite.Block
	for _, g := range guests {
		typ := g.Kind.Definition.Type()
		statement := hclwrite.NewBlock("import", nil)
		statement.Body().SetAttributeRaw("to", identifier(typ.Name+"."+g.label))
		statement.Body().SetAttributeRaw("id", quoted(g.ImportID))
		appendSpaced(imports.Body(), statement)

		j.Fleet.Trim(g.values)
		block := hclwrite.NewBlock("resource", []string{typ.Name, g.label})
		writer{g.Kind, refs}.body(block.Body(), "", typ.Fields, g.values)
		blocks = append(blocks, block)
	}
	appendSpaced(resources.Body(), append(refs.resolve(), blocks...)...)
	return Files{versionsFile: versions.Bytes(), importsFile: tidy(imports), guestsFile: tidy(resources)}
}

// appendSpaced appends blocks, each followed by an empty line.
func appendSpaced(body *hclwrite.Body, blocks ...*hclwrite.Block) {
	for _, block := range blocks {
		body.AppendBlock(block)
		body.AppendNewline()
	}
}

// emptyBlock cannot match inside a string, whose line breaks are escaped.
var emptyBlock = regexp.MustCompile(`\{\n *\}`)

// tidy formats a file that appendSpaced filled, and removes its last empty line.
func tidy(file *hclwrite.File) []byte {
	text := emptyBlock.ReplaceAllLiteral(file.Bytes(), []byte("{}"))
	return text[:len(text)-1]
}

// references collects the data sources that the resources use.
type references struct {
	fleet Fleet
	uses  map[named]*reference
}

// reference is one data source, and the tokens that will hold its address.
type reference struct {
	Lookup
	expressions hclwrite.Tokens
}

// to returns an expression that refers to the id through a data source. The expression stays empty until
// resolve is called, because a label depends on which other objects are looked up.
func (r references) to(path, id string) (hclwrite.Tokens, bool) {
	lookup, ok := r.fleet.Lookup(path, id)
	if !ok {
		return nil, false
	}
	key := named{lookup.Arguments.String("name"), lookup.ID, lookup.Type}
	if r.uses[key] == nil {
		r.uses[key] = &reference{Lookup: lookup}
	}
	expression := identifier("")
	r.uses[key].expressions = append(r.uses[key].expressions, expression...)
	return expression, true
}

// resolve fills in the expressions, and returns the data blocks that they refer to.
func (r references) resolve() []*hclwrite.Block {
	byType := map[string][]named{}
	for key, use := range r.uses {
		byType[use.Type] = append(byType[use.Type], key)
	}
	var blocks []*hclwrite.Block
	for _, typ := range slices.Sorted(maps.Keys(byType)) {
		keys := byType[typ]
		chosen := labels(keys)
		slices.SortFunc(keys, func(a, b named) int { return cmp.Compare(chosen[a], chosen[b]) })
		for _, key := range keys {
			use := r.uses[key]
			block := hclwrite.NewBlock("data", []string{typ, chosen[key]})
			for _, name := range slices.Sorted(maps.Keys(use.Arguments)) {
				block.Body().SetAttributeRaw(name, literal(use.Arguments[name], quoted))
			}
			for _, expression := range use.expressions {
				expression.Bytes = []byte("data." + typ + "." + chosen[key] + ".id")
			}
			blocks = append(blocks, block)
		}
	}
	return blocks
}

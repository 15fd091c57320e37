package adopt

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// These files are written besides those that the types name.
const (
	versionsFile  = "versions.tf"
	importsFile   = "imports.tf"
	guestsFile    = "guests.tf"
	dataFile      = "data.tf"
	variablesFile = "variables.tf"
)

// markPrefix starts the comment by which a later run knows a block, whatever its name and place are by then.
const markPrefix = "# adopted: "

// printer writes the chosen objects as changes to the folder's files.
type printer struct {
	*run
	changes changes
	// lookups holds the address of the data source for a type and an id, or "" if there can be none.
	lookups map[key]string
	// dataBlocks holds the text of each new data source by its address.
	dataBlocks map[string][]byte
	// err is the first failure to list the objects of an earlier run.
	err error
}

func (r *run) render(ctx context.Context, objects []*object) (changes, error) {
	p := &printer{run: r, changes: changes{}, lookups: map[key]string{}, dataBlocks: map[string][]byte{}}
	for _, o := range objects {
		p.write(ctx, o)
	}
	var data [][]byte
	for _, address := range slices.Sorted(maps.Keys(p.dataBlocks)) {
		data = append(data, p.dataBlocks[address])
	}
	if file := r.fileFor(dataFile); len(data) > 0 {
		p.changes.of(file).blocks = slices.Concat(data, p.changes.of(file).blocks)
	}
	return p.changes, cmp.Or(p.err, p.requireProvider())
}

// fileFor returns the file for what the resources need. A run without --types keeps that beside the guests.
func (r *run) fileFor(usual string) string {
	if r.Types == nil {
		return guestsFile
	}
	return usual
}

// write adds an object's resource, its variables and its import block.
func (p *printer) write(ctx context.Context, o *object) {
	rewrite := o.claim != nil && o.claim.block != nil
	if rewrite && o.claim.block.holdsMoreThan(o) {
		p.report.Held++
		p.report.warn("%s is not rewritten, because it has settings that the engine cannot report.", o.address())
		return
	}
	if !rewrite && o.claim != nil && len(o.claim.instances) > 0 {
		p.report.warn("%s is written again without any settings that the engine cannot report. "+
			"If it had some, the plan may replace it and lose its data.", o.address())
	}
	p.declareVariables(o)
	if text := p.resourceText(ctx, o); rewrite {
		p.changes.replace(o.claim.block.file, o.claim.block.syntax.Range(), bytes.TrimSpace(text))
		p.report.Rewritten++
	} else {
		p.changes.add(o.kind.fileName(), text)
	}
	p.report.Written++
	if o.claim == nil || len(o.claim.importIDs) == 0 && len(o.claim.instances) == 0 {
		block := hclwrite.NewBlock("import", nil)
		block.Body().SetAttributeRaw("to", identifier(o.address()))
		block.Body().SetAttributeRaw("id", quoted(o.ImportID))
		p.changes.add(importsFile, format(block))
	}
}

func (p *printer) resourceText(ctx context.Context, o *object) []byte {
	block := hclwrite.NewBlock("resource", []string{o.kind.Name, o.label})
	body := block.Body()
	body.AppendUnstructuredTokens(hclwrite.Tokens{
		{Type: hclsyntax.TokenComment, Bytes: []byte(markPrefix + o.mark + "\n")},
	})
	refer := func(path, text string) hclwrite.Tokens { return p.refer(ctx, o, path, text) }
	writer{o.kind.Style, refer}.body(body, "", o.kind.Fields, o.values, o.secrets...)
	var ignored []hclwrite.Tokens
	for _, item := range o.ignoredChanges() {
		ignored = append(ignored, identifier(item))
	}
	if len(ignored) > 0 {
		body.AppendNewline()
		body.AppendNewBlock("lifecycle", nil).Body().SetAttributeRaw("ignore_changes", hclwrite.TokensForTuple(ignored))
	}
	return format(block)
}

// declareVariables names the variables of an object's secrets. A block that is written again keeps its own.
func (p *printer) declareVariables(o *object) {
	for i := range o.secrets {
		s := &o.secrets[i]
		_, name := s.place()
		attribute := strings.TrimSuffix(name, "_wo")
		s.variable = o.kind.Noun + "_" + o.label + "_" + attribute
		if o.claim != nil && p.folder.taken["var."+s.variable] {
			continue
		}
		s.variable = p.folder.take("var.", s.variable, o.named().shortID())
		block := hclwrite.NewBlock("variable", []string{s.variable})
		description := fmt.Sprintf("The %s of %s. It is sent only if the object is created again.", attribute, o.address())
		block.Body().SetAttributeValue("description", cty.StringVal(description))
		block.Body().SetAttributeValue("sensitive", cty.True)
		if s.required {
			p.report.Required = append(p.report.Required, s.variable)
		} else {
			block.Body().SetAttributeRaw("default", identifier("null"))
		}
		p.report.Variables++
		p.changes.add(p.fileFor(variablesFile), format(block))
	}
}

// requireProvider adds the provider to required_providers, of which a module can have only one.
func (p *printer) requireProvider() error {
	requirement := fmt.Sprintf("    %s = {\n      source = %s\n    }", p.Name, quoted(p.Source).Bytes())
	switch f := p.folder; {
	case f.source != nil && p.NewSource && textOf(f.source) != p.Source:
		if !p.Force || !isNative(f.source.Range().Filename) {
			p.report.warn("%s keeps the source that it has. Edit it, or use --force.", f.source.Range().Filename)
			return nil
		}
		p.changes.replace(f.source.Range().Filename, f.source.Range(), quoted(p.Source).Bytes())
	case f.requiresProvider:
	case f.requirements == nil:
		p.changes.add(versionsFile, []byte("terraform {\n  required_providers {\n"+requirement+"\n  }\n}\n"))
	default:
		body, ok := f.requirements.Body.(*hclsyntax.Body)
		if !ok || body.Range().Start.Line == body.Range().End.Line {
			return fmt.Errorf("add %s = { source = %q } to required_providers in %s, and try again",
				p.Name, p.Source, f.requirements.DefRange.Filename)
		}
		afterBrace := body.Range()
		afterBrace.Start.Byte++
		afterBrace.End = afterBrace.Start
		p.changes.replace(afterBrace.Filename, afterBrace, []byte("\n"+requirement))
	}
	return nil
}

// emptyBlock cannot match inside a string, whose line breaks are escaped.
var emptyBlock = regexp.MustCompile(`\{\n *\}`)

// format returns a block's text.
func format(block *hclwrite.Block) []byte {
	file := hclwrite.NewEmptyFile()
	file.Body().AppendBlock(block)
	return emptyBlock.ReplaceAllLiteral(file.Bytes(), []byte("{}"))
}

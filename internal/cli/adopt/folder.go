package adopt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/tfaddress"
)

// folder is what the output directory holds already: its files, its local modules and its state.
type folder struct {
	dir, provider string
	// files holds the text of the root module's files, as it was read.
	files map[string][]byte
	// discarded lists the files that are not valid, and that --force overwrites.
	discarded []string

	// entries holds every resource's address, without instance keys. byType has them in the order of reading.
	entries map[string]*entry
	byType  map[string][]*entry
	// taken holds the root module's addresses, those of data sources and variables included.
	taken map[string]bool
	// lookups holds the addresses of the root module's data sources by [lookupSignature].
	lookups map[string]string

	moves []move
	// removed holds the addresses in removed blocks, and forgotten those of them that are not to be destroyed.
	removed, forgotten []string
	// unreadModules holds the modules whose source is not local, and unsure the addresses that a module moves.
	unreadModules, unsure []string

	// requirements is the root module's required_providers block, and source the provider's source in it.
	requirements     *hcl.Block
	requiresProvider bool
	source           hcl.Expression

	// hasBackend is true if only the CLI can read the state. stateErr says why it could not be read.
	hasBackend bool
	stateErr   error
}

// entry is all that the folder says of one resource's address.
type entry struct {
	address, typ, label string
	// block is nil if no file declares the resource.
	block     *block
	importIDs []string
	// instances holds the scalar attributes of each instance in state.
	instances []tfvalue.Object
	// keyed is true if an instance in state or in an import block has a key.
	keyed, tainted bool
	// identified is true if the address is known to manage some object on the engine.
	identified bool
}

// move is a moved block.
type move struct{ from, to string }

// module is a directory of the configuration.
type module struct {
	// path leads from the folder to the directory, and prefix starts the addresses in it.
	path, prefix string
	repeated     bool
}

func readFolder(ctx context.Context, dir, provider string, force bool) (*folder, error) {
	f := &folder{
		dir: dir, provider: provider, files: map[string][]byte{}, entries: map[string]*entry{},
		byType: map[string][]*entry{}, taken: map[string]bool{}, lookups: map[string]string{},
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err := f.readModule(module{path: "."}, force); err != nil {
		return nil, err
	}
	f.stateErr = f.readState(ctx)
	return f, nil
}

var configurationFile = regexp.MustCompile(`^[^.].*\.(tf|tofu)(\.json)?$`)

func isNative(name string) bool { return !strings.HasSuffix(name, ".json") }

// maxModuleDepth ends the reading of a module that calls itself.
const maxModuleDepth = 20

func (f *folder) readModule(m module, force bool) error {
	listed, err := os.ReadDir(filepath.Join(f.dir, m.path))
	if err != nil {
		return err
	}
	for _, item := range listed {
		if !configurationFile.MatchString(item.Name()) || item.IsDir() {
			continue
		}
		name := filepath.Join(m.path, item.Name())
		text, err := os.ReadFile(filepath.Join(f.dir, name))
		if err != nil {
			return err
		}
		if m.prefix == "" {
			f.files[name] = text
		}
		blocks, diags := parseFile(name, text)
		if diags.HasErrors() && force && slices.Contains([]string{versionsFile, guestsFile, importsFile}, name) {
			f.discarded = append(f.discarded, name)
			continue
		}
		if diags.HasErrors() {
			return fmt.Errorf("cannot tell what %s manages, because a file is not valid: %w", f.dir, diags)
		}
		for _, b := range blocks {
			f.readBlock(m, b, text)
		}
	}
	return nil
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}}, {Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}}, {Type: "variable", LabelNames: []string{"name"}},
	{Type: "import"}, {Type: "moved"}, {Type: "removed"}, {Type: "terraform"},
}}

func parseFile(name string, text []byte) (hcl.Blocks, hcl.Diagnostics) {
	var file *hcl.File
	var diags hcl.Diagnostics
	if isNative(name) {
		file, diags = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	} else {
		file, diags = hcljson.Parse(text, name)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	content, _, diags := file.Body.PartialContent(fileSchema)
	return content.Blocks, diags
}

// nestedBlocks returns the blocks of one type inside a block.
func nestedBlocks(b *hcl.Block, typ string, labels ...string) hcl.Blocks {
	content, _, _ := b.Body.PartialContent(&hcl.BodySchema{
		Blocks: []hcl.BlockHeaderSchema{{Type: typ, LabelNames: labels}},
	})
	return content.Blocks
}

func (f *folder) readBlock(m module, b *hcl.Block, text []byte) {
	attributes := attributesOf(b)
	switch b.Type {
	case "resource":
		// An override file may declare the resource a second time.
		e := f.entry(m.prefix + b.Labels[0] + "." + b.Labels[1])
		if block := newBlock(b, text, m.repeated); e.block == nil || block.mark != "" {
			e.block = block
		}
	case "data":
		f.readData(m, b, text)
	case "variable":
		f.taken[m.prefix+"var."+b.Labels[0]] = true
	case "module":
		f.readCall(m, b)
	case "import":
		if to := addressIn(attributes["to"]); to != "" && attributes["id"] != nil {
			e := f.entry(m.prefix + to)
			e.importIDs = append(e.importIDs, textOf(attributes["id"].Expr))
		}
	case "moved":
		from := m.prefix + addressIn(attributes["from"])
		f.moves = append(f.moves, move{from, m.prefix + addressIn(attributes["to"])})
		f.taken[tfaddress.WithoutKeys(from)] = true
		if m.repeated {
			f.unsure = append(f.unsure, tfaddress.WithoutKeys(from))
		}
	case "removed":
		f.readRemoval(m.prefix+addressIn(attributes["from"]), b)
	case "terraform":
		if m.prefix == "" {
			f.readSettings(b)
		}
	}
}

func (f *folder) readData(m module, b *hcl.Block, text []byte) {
	address := m.prefix + "data." + b.Labels[0] + "." + b.Labels[1]
	f.taken[address] = true
	expressions := map[string]string{}
	for name, attribute := range attributesOf(b) {
		expressions[name] = string(attribute.Expr.Range().SliceBytes(text))
	}
	if m.prefix == "" {
		f.lookups[lookupSignature(b.Labels[0], expressions)] = address
	}
}

func (f *folder) readCall(parent module, b *hcl.Block) {
	attributes := attributesOf(b)
	address, source := parent.prefix+"module."+b.Labels[0], ""
	if attributes["source"] != nil {
		source = textOf(attributes["source"].Expr)
	}
	m := module{filepath.Join(parent.path, source), address + ".", parent.repeated || isRepeated(attributes)}
	isLocal := strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
	if !isLocal || strings.Count(address, "module.") > maxModuleDepth || f.readModule(m, false) != nil {
		f.unreadModules = append(f.unreadModules, address)
	}
}

func (f *folder) readRemoval(address string, b *hcl.Block) {
	f.taken[address] = true
	f.removed = append(f.removed, address)
	for _, lifecycle := range nestedBlocks(b, "lifecycle") {
		if destroy := attributesOf(lifecycle)["destroy"]; destroy != nil && textOf(destroy.Expr) == "false" {
			f.forgotten = append(f.forgotten, address)
		}
	}
}

func (f *folder) readSettings(b *hcl.Block) {
	f.hasBackend = f.hasBackend || len(nestedBlocks(b, "backend", "type"))+len(nestedBlocks(b, "cloud")) > 0
	for _, requirements := range nestedBlocks(b, "required_providers") {
		f.requirements = requirements
		requirement := attributesOf(requirements)[f.provider]
		if requirement == nil {
			continue
		}
		f.requiresProvider = true
		pairs, _ := hcl.ExprMap(requirement.Expr)
		for _, pair := range pairs {
			if textOf(pair.Key) == "source" {
				f.source = pair.Value
			}
		}
	}
}

// entry returns the entry of an address, which may have instance keys.
func (f *folder) entry(instance string) *entry {
	address := tfaddress.WithoutKeys(instance)
	e := f.entries[address]
	if e == nil {
		steps := append([]string{""}, strings.Split(address, ".")...)
		e = &entry{address: address, typ: steps[len(steps)-2], label: steps[len(steps)-1]}
		f.entries[address] = e
		f.byType[e.typ] = append(f.byType[e.typ], e)
		f.taken[address] = true
	}
	e.keyed = e.keyed || instance != address
	return e
}

// take reserves a name that is free after a prefix. It appends the suffix as often as that takes.
func (f *folder) take(prefix, name, suffix string) string {
	for f.taken[prefix+name] {
		name += "_" + suffix
	}
	f.taken[prefix+name] = true
	return name
}

func (f *folder) isRemoved(address string) bool { return covers(f.removed, address) }

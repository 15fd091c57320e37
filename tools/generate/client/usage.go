package client

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/transport/rest"
)

// usage is what the Go source names of one engine's API. It is found without type checking, because
// the code does not compile until its names are generated.
type usage struct {
	// all stands for source that names everything.
	all bool
	// names holds the position of each X in "api.X", unless package api declares X by hand.
	names map[string]token.Position
	// members holds every name that follows a dot or is a key in a literal.
	members map[string]bool
	// routes holds every string literal, with the parameters of paths unnamed.
	routes map[string]bool
}

func (u *usage) hasName(name string) bool {
	_, found := u.names[name]
	return u.all || found
}

func (u *usage) hasMember(name string) bool { return u.all || u.members[name] }

// findUsage reads the engine's own packages, and any other file that imports its API.
func findUsage(root, engine string) (*usage, error) {
	u := &usage{names: map[string]token.Position{}, members: map[string]bool{}, routes: map[string]bool{}}
	engineDir := filepath.Join(root, "internal", engine)
	apiDir := filepath.Join(engineDir, "api")
	files := token.NewFileSet()
	var declared []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go", filepath.Dir(path) == apiDir && strings.HasSuffix(path, "_gen.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		if filepath.Dir(path) == apiDir {
			declared = append(declared, declaredNames(file)...)
		}
		qualifier := importName(file, "/internal/"+engine+"/api")
		if qualifier != "" || strings.HasPrefix(path, engineDir+string(filepath.Separator)) {
			u.addFile(files, file, qualifier)
		}
		return nil
	})
	for _, name := range declared {
		delete(u.names, name)
	}
	return u, err
}

func (u *usage) addFile(files *token.FileSet, file *ast.File, qualifier string) {
	isGenerated := strings.HasSuffix(files.File(file.Pos()).Name(), "_gen.go")
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			u.routes[rest.Route(text)] = true
		}
		if isGenerated {
			continue // The generated schemas hold the paths of the plain types, and name no model.
		}
		switch node := node.(type) {
		case *ast.SelectorExpr:
			// The parser resolves a local variable that hides the import.
			if owner, ok := node.X.(*ast.Ident); ok && owner.Name == qualifier && owner.Obj == nil {
				u.names[node.Sel.Name] = files.Position(node.Pos())
			} else {
				u.members[node.Sel.Name] = true
			}
		case *ast.KeyValueExpr:
			if key, ok := node.Key.(*ast.Ident); ok {
				u.members[key.Name] = true
			}
		}
	}
}

// importName returns the name under which a file imports the package whose path has a suffix, or "".
func importName(file *ast.File, suffix string) string {
	i := slices.IndexFunc(file.Imports, func(imported *ast.ImportSpec) bool {
		return strings.HasSuffix(imported.Path.Value, suffix+`"`)
	})
	switch {
	case i < 0:
		return ""
	case file.Imports[i].Name != nil:
		return file.Imports[i].Name.Name
	}
	return "api"
}

func declaredNames(file *ast.File) []string {
	var names []string
	for name := range file.Scope.Objects { // Top-level names need no type checking.
		names = append(names, name)
	}
	return names
}

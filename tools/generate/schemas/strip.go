package schemas

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strconv"
	"strings"
)

// strip returns the body of the schema function in codegen-framework's output, and
// the paths that the file imports. The model structs and custom types beside that
// function are twenty times its size, and do not compile when two nested objects
// share a name. It also marks the write-only attributes, which the provider code
// specification cannot express.
func strip(path string, writeOnly map[string]bool) (body string, imports []string, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return "", nil, err
	}
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, `"`))
	}
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && strings.HasSuffix(f.Name.Name, "Schema") {
			return rewrite(source, files.File(f.Pos()), f.Body, writeOnly), imports, nil
		}
	}
	return "", nil, errors.New("codegen-framework wrote no schema function")
}

func rewrite(source []byte, file *token.File, body *ast.BlockStmt, writeOnly map[string]bool) string {
	var out strings.Builder
	copied := file.Offset(body.Pos())
	copyUpTo := func(pos token.Pos) {
		out.Write(source[copied:file.Offset(pos)])
		copied = file.Offset(pos)
	}
	ast.Inspect(body, func(node ast.Node) bool {
		pair, ok := node.(*ast.KeyValueExpr)
		if !ok {
			return true
		}
		switch key := pair.Key.(type) {
		case *ast.Ident:
			// Description repeats MarkdownDescription.
			if key.Name == "CustomType" || key.Name == "Description" {
				copyUpTo(pair.Pos())
				copied = file.Offset(pair.End()) + len(",\n")
				return false
			}
		case *ast.BasicLit:
			name, _ := strconv.Unquote(key.Value)
			if attribute, ok := pair.Value.(*ast.CompositeLit); ok && writeOnly[name] {
				copyUpTo(attribute.Lbrace + 1)
				out.WriteString("\nWriteOnly: true,")
			}
		}
		return true
	})
	copyUpTo(body.End())
	return out.String()
}
